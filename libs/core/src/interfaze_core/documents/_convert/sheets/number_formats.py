"""Applies Excel's number formats (`numFmt` in ECMA-376), as far as they carry meaning.

A format such as `"$"#,##0.00;("$"#,##0.00)` has sections, parted by semicolons: by default the
first is for positive numbers and the second for negative ones. We choose the section, parse it,
and keep its text, its leading and trailing zeros and its percent sign. Unlike Excel we never round
or group thousands, and always write a minus, so that a model reads the true value.
"""

import operator
import re
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

_TOKEN = re.compile(
    r"""
      "([^"]*)"                 # quoted text
    | \\(.)                     # an escaped character
    | \[\$([^\]-]*)[^\]]*\]     # a currency, before its locale: [$€-407]
    | \[[^\]]*\]                # a colour or a condition, which shows nothing
    | [_*].                     # padding, which we leave out
    | (?P<code>General|.)
    """,
    re.IGNORECASE | re.VERBOSE,
)
# The codes that stand for a digit. Only "0" shows a zero where the number has no digit.
_DIGITS = ("0", "#", "?")
# Exponents, fractions, and numbers shown in thousands.
_SCALED = re.compile(r"[0#][Ee][+-]|\?/|[0#],(?![0#?])")
# A number that would need more is written with an exponent.
_MOST_ZEROS = 25
# Up to here a float holds every whole number exactly.
_EXACT_INTEGERS = 2**53
_CONDITION = re.compile(r"\[(?P<signs>[<>=]+)(?P<bound>-?\d+(?:\.\d+)?)\]")
_COMPARISONS = {"<": operator.lt, ">": operator.gt, "=": operator.eq}
# How formats show a negative number. The triangles are usual in Japan.
_NEGATIVE_SIGN = re.compile(r"[-(\u2212▲△]")
_PLUS_SIGN = re.compile(r"\\?\+")


class _FormatToken(NamedTuple):
    """A piece of a format: one of its codes, or text to be shown as it is."""

    text: str
    is_code: bool


_PLACES = [_FormatToken(digit, is_code=True) for digit in _DIGITS]
_ZERO = _FormatToken("0", is_code=True)
_POINT = _FormatToken(".", is_code=True)
_THOUSANDS = _FormatToken(",", is_code=True)


class _NumberFormat(NamedTuple):
    """One section of a format, parsed."""

    before: str
    whole: tuple[str, ...]
    """The places for digits before the point, and any text between them."""
    decimals: int
    """How many digits after the point are always shown."""
    after: str
    is_percent: bool


def format_number(value: float, number_format: str) -> str:
    """Return a number with all its digits, and with what its format adds to them."""
    number = _to_decimal(value)
    form = _parse(_section_for(value, number_format))
    if form is None:
        return f"{number:f}" if abs(number.adjusted()) < _MOST_ZEROS else str(number)
    magnitude = abs(number).scaleb(2 if form.is_percent else 0)
    whole, _, decimals = f"{magnitude:f}".partition(".")
    decimals = decimals.rstrip("0").ljust(form.decimals, "0")
    fraction = f".{decimals}" if decimals else ""
    text = f"{form.before}{_fill_places(whole, form.whole)}{fraction}{form.after}".strip()
    return f"-{text}" if number < 0 else text


def _to_decimal(value: float) -> Decimal:
    if isinstance(value, int) or (value.is_integer() and abs(value) < _EXACT_INTEGERS):
        return Decimal(int(value))
    return Decimal(f"{value:.15g}")  # Excel keeps 15 digits, and any more are noise.


def _fill_places(whole: str, places: tuple[str, ...]) -> str:
    """Fill a format's places from the right. Digits that are left over go in front."""
    digits = list(whole.lstrip("0") or "0")
    shown = []
    for place in reversed(places):
        if place not in _DIGITS:
            shown.append(place)
        elif digits:
            shown.append(digits.pop())
        elif place == "0":
            shown.append("0")
    return "".join([*digits, *reversed(shown)])


def _section_for(value: float, number_format: str) -> str:
    """Return the section of a format that applies to a value."""
    sections = _split_sections(number_format)
    if _CONDITION.search(number_format):
        for section in sections:
            if _meets_condition(value, section):
                return section
    if value >= 0 or len(sections) == 1:
        return sections[0]
    # The second section's words count, such as "Cr" in place of "Dr". But if it has its own way
    # to show the sign, the first serves, since we add a minus.
    negative = _parse(sections[1])
    if negative is None or _NEGATIVE_SIGN.search(negative.before + negative.after):
        return _PLUS_SIGN.sub("", sections[0])
    return sections[1]


def _meets_condition(value: float, section: str) -> bool:
    """Whether a section's condition, such as `[>=100]`, holds. One with none takes any value."""
    condition = _CONDITION.search(section)
    if condition is None:
        return True
    bound = float(condition["bound"])
    return any(_COMPARISONS[sign](value, bound) for sign in condition["signs"])


@lru_cache(maxsize=256)
def _split_sections(number_format: str) -> tuple[str, ...]:
    sections = [""]
    for found in _TOKEN.finditer(number_format):
        if found["code"] == ";":
            sections.append("")
        else:
            sections[-1] += found[0]
    return tuple(sections)


@lru_cache(maxsize=256)
def _parse(section: str) -> _NumberFormat | None:
    """Parse a section. If it has no digits or scales them, return `None` for the bare value."""
    tokens = list(map(_token, _TOKEN.finditer(section)))
    codes = "".join(token.text if token.is_code else " " for token in tokens)
    span = _span_of_digits(tokens)
    if span is None or _SCALED.search(codes):
        return None
    digits = tokens[span]
    # Several points are only separators, as in a telephone number.
    point = digits.index(_POINT) if digits.count(_POINT) == 1 else len(digits)
    return _NumberFormat(
        before=_prefix(tokens[: span.start]),
        whole=tuple(token.text for token in digits[:point] if token != _THOUSANDS),
        decimals=digits[point:].count(_ZERO),
        after=_join(tokens[span.stop :]),
        is_percent="%" in codes,
    )


def _span_of_digits(tokens: list[_FormatToken]) -> slice | None:
    """Return where the number stands among the tokens: from its first place to its last."""
    places = [index for index, token in enumerate(tokens) if token in _PLACES]
    if not places:
        return None
    start = places[0]
    if start > 0 and tokens[start - 1] == _POINT:  # As in ".00".
        start -= 1
    return slice(start, places[-1] + 1)


def _token(found: re.Match[str]) -> _FormatToken:
    text = found[found.lastindex] if found.lastindex else ""
    return _FormatToken(text, is_code=bool(found["code"]))


def _join(tokens: list[_FormatToken]) -> str:
    return "".join(token.text for token in tokens)


def _prefix(tokens: list[_FormatToken]) -> str:
    text = _join(tokens)
    # "Rs.50" would look like a half.
    if text.endswith(".") and not text[-2:-1].isdigit():
        return f"{text} "
    return text
