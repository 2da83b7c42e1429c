"""A workbook's values as text. A number takes its format's zeros and signs, but is not rounded."""

import re
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

_TOKEN = re.compile(r'"([^"]*)"|\\(.)|\[\$([^\]-]*)[^\]]*\]|\[[^\]]*\]|[_*].|(General|.)', re.I)
_DIGITS = ("0", "#", "?")


class _Format(NamedTuple):
    before: str
    whole: tuple[str, ...]
    """The places for digits before the point, and any text between them."""
    decimals: int
    after: str
    is_percent: bool


def cell_text(value: object, number_format: str | None) -> str:
    """Return a cell's value. Dates and times are in ISO form."""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, int | float):
        return _number(value, _parse(number_format or ""))
    if isinstance(value, datetime):
        return str(value.date() if value.time() == time() else value.replace(microsecond=0))
    if isinstance(value, timedelta):
        minutes, seconds = divmod(round(abs(value.total_seconds())), 60)
        return f"{'-' * (value.days < 0)}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    if isinstance(value, date | time):
        return value.isoformat()
    return "" if value is None else str(value)


def _number(value: float, form: _Format | None) -> str:
    # Excel keeps 15 digits, and any more are noise.
    is_exact = isinstance(value, int) or (value.is_integer() and abs(value) < 2**53)
    number = Decimal(int(value) if is_exact else f"{value:.15g}")
    if form is None:
        return f"{number:f}" if abs(number.adjusted()) < 25 else str(number)
    whole, _, decimals = f"{abs(number).scaleb(2 * form.is_percent):f}".partition(".")
    decimals = decimals.rstrip("0").ljust(form.decimals, "0")
    digits, shown = list(whole.lstrip("0") or "0"), []
    for place in reversed(form.whole):
        if place not in _DIGITS:
            shown.append(place)
        elif digits or place == "0":
            shown.append(digits.pop() if digits else "0")
    whole = "".join([*digits, *reversed(shown)])
    sign = "-" if number < 0 else ""
    return f"{sign}{form.before}{whole}{'.' if decimals else ''}{decimals}{form.after}".strip()


@lru_cache(maxsize=256)
def _parse(number_format: str) -> _Format | None:
    """Read a format's section for positive numbers. With `None`, the bare value says more."""
    tokens: list[tuple[str, bool]] = []  # Each with whether it is a code rather than text.
    for found in _TOKEN.finditer(number_format):
        if found[4] == ";":
            # After a condition, the last section is the general one, as for postal codes.
            if not re.search(r"\[[<>=]", number_format):
                break
            tokens = []
        else:
            tokens.append((found[found.lastindex] if found.lastindex else "", bool(found[4])))
    codes = "".join(text if is_code else " " for text, is_code in tokens)
    places = [index for index, (text, is_code) in enumerate(tokens) if is_code and text in _DIGITS]
    # Exponents, fractions, and numbers shown in thousands.
    if not places or re.search(r"[0#][Ee][+-]|\?/|[0#],(?![0#?])", codes):
        return None
    inner = tokens[places[0] : places[-1] + 1]
    before = "".join(text for text, _ in tokens[: places[0]])
    if before.endswith("."):
        before, inner = before[:-1], [(".", True), *inner]
    point = inner.index((".", True)) if inner.count((".", True)) == 1 else len(inner)
    return _Format(
        before,
        tuple(text for text, is_code in inner[:point] if not (is_code and text == ",")),
        inner[point:].count(("0", True)),
        "".join(text for text, _ in tokens[places[-1] + 1 :]),
        "%" in codes,
    )
