"""A workbook's values as text. A number takes its format's zeros and signs, but is not rounded."""

import operator
import re
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

_TOKEN = re.compile(r'"([^"]*)"|\\(.)|\[\$([^\]-]*)[^\]]*\]|\[[^\]]*\]|[_*].|(General|.)', re.I)
_DIGITS = ("0", "#", "?")
# Exponents, fractions, and numbers shown in thousands.
_SCALED = re.compile(r"[0#][Ee][+-]|\?/|[0#],(?![0#?])")
# A number that would need more is written with an exponent.
_MOST_ZEROS = 25
_SHOWS_NOTHING = ";;;"
_LAST_MOMENT = datetime.max.replace(microsecond=0)
_CONDITION = re.compile(r"\[([<>=]+)(-?\d+(?:\.\d+)?)\]")
_COMPARISONS = {"<": operator.lt, ">": operator.gt, "=": operator.eq}


class _FormatToken(NamedTuple):
    """A piece of a format: one of its codes, or text to be shown as it is."""

    text: str
    is_code: bool


_PLACES = [_FormatToken(digit, is_code=True) for digit in _DIGITS]
_POINT, _THOUSANDS = _FormatToken(".", is_code=True), _FormatToken(",", is_code=True)


class _NumberFormat(NamedTuple):
    before: str
    whole: tuple[str, ...]
    """The places for digits before the point, and any text between them."""
    decimals: int
    after: str
    is_percent: bool


def cell_text(value: object, number_format: str | None) -> str:
    """Return a cell's value. Dates and times are in ISO form."""
    if number_format == _SHOWS_NOTHING:
        return ""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return _number(value, number_format or "")
    if isinstance(value, datetime):
        # A time is kept as a fraction of a day, and may lie just short of its second.
        moment = (min(value, _LAST_MOMENT) + timedelta(seconds=0.5)).replace(microsecond=0)
        return str(moment.date() if moment.time() == time() else moment)
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(abs(value.total_seconds())), 60)
        return f"{'-' * (value.days < 0)}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    if isinstance(value, date | time):
        return value.isoformat()
    return "" if value is None else str(value)


def _number(value: float, number_format: str) -> str:
    # Excel keeps 15 digits, and any more are noise.
    is_exact = isinstance(value, int) or (value.is_integer() and abs(value) < 2**53)
    number = Decimal(int(value) if is_exact else f"{value:.15g}")
    form = _parse(_section_for(value, number_format))
    if form is None:
        return f"{number:f}" if abs(number.adjusted()) < _MOST_ZEROS else str(number)
    whole, _, decimals = f"{abs(number).scaleb(2 * form.is_percent):f}".partition(".")
    decimals = decimals.rstrip("0").ljust(form.decimals, "0")
    fraction = f".{decimals}" if decimals else ""
    text = f"{form.before}{_in_places(whole, form.whole)}{fraction}{form.after}".strip()
    return f"-{text}" if number < 0 else text


def _in_places(whole: str, places: tuple[str, ...]) -> str:
    """Fill a format's places from the right. Digits that are left over go in front."""
    digits, shown = list(whole.lstrip("0") or "0"), []
    for place in reversed(places):
        if place not in _DIGITS:
            shown.append(place)
        elif digits or place == "0":
            shown.append(digits.pop() if digits else "0")
    return "".join([*digits, *reversed(shown)])


def _section_for(value: float, number_format: str) -> str:
    """Return the part of a format that applies. A number below zero is always given a minus."""
    sections = _sections(number_format)
    for section in sections if _CONDITION.search(number_format) else ():
        found = _CONDITION.search(section)
        if not found or any(_COMPARISONS[sign](value, float(found[2])) for sign in found[1]):
            return section
    if value >= 0 or len(sections) == 1:
        return sections[0]
    # Its own words count, such as "Cr" in place of "Dr", but not its own way to show the sign.
    own = _parse(sections[1])
    is_signed = not own or re.search(r"[-(\u2212▲△]", own.before + own.after)
    return re.sub(r"\\?\+", "", sections[0]) if is_signed else sections[1]


@lru_cache(maxsize=256)
def _sections(number_format: str) -> tuple[str, ...]:
    sections = [""]
    for found in _TOKEN.finditer(number_format):
        if found[4] == ";":
            sections.append("")
        else:
            sections[-1] += found[0]
    return tuple(sections)


@lru_cache(maxsize=256)
def _parse(section: str) -> _NumberFormat | None:
    """Read a section of a format. With `None`, the bare value says more."""
    tokens = list(map(_token, _TOKEN.finditer(section)))
    codes = "".join(token.text if token.is_code else " " for token in tokens)
    places = [index for index, token in enumerate(tokens) if token in _PLACES]
    if not places or _SCALED.search(codes):
        return None
    start, end = places[0], places[-1] + 1
    if tokens[start - 1 : start] == [_POINT]:
        start -= 1
    inner = tokens[start:end]
    point = inner.index(_POINT) if inner.count(_POINT) == 1 else len(inner)
    return _NumberFormat(
        before=_prefix(tokens[:start]),
        whole=tuple(token.text for token in inner[:point] if token != _THOUSANDS),
        decimals=inner[point:].count(_FormatToken("0", is_code=True)),
        after="".join(token.text for token in tokens[end:]),
        is_percent="%" in codes,
    )


def _token(found: re.Match[str]) -> _FormatToken:
    return _FormatToken(found[found.lastindex] if found.lastindex else "", is_code=bool(found[4]))


def _prefix(tokens: list[_FormatToken]) -> str:
    text = "".join(token.text for token in tokens)
    # "Rs.50" would look like a half.
    return f"{text} " if text.endswith(".") and not text[-2:-1].isdigit() else text
