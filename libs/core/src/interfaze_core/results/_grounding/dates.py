"""Reads the dates and times in a text, however they are written."""

import re
from collections.abc import Iterator
from datetime import date
from functools import cache
from typing import NamedTuple, TypeAlias

from ..._layout.wording import UNSPACED
from .._matching import folded, unaccented

Clock: TypeAlias = tuple[int, int, int | None]
"""Hour, minute and second."""


class Day(NamedTuple):
    """A date. Its year or its day is `None` if that is not written."""

    year: int | None
    month: int
    day: int | None


_ENGLISH = "january february march april may june july august september october november december"
_LANGUAGES = (
    "ar ar_SY bg ca cs da de de_AT el es fi fr he hi hu id it ms nb nl pl pt ro ru sk sv th tr uk"
)
_ERAS = {"令和": 2018, "平成": 1988, "昭和": 1925, "民國": 1911}
_BUDDHIST_ERA = 543

_BEGIN, _END = r"(?<!\d)(?<!\d[.,/-])", r"(?!\d|[.,/-]\d|:\d\d)"
_DAY = r"(?P<d>[0-3]?\d)(?:st|nd|rd|th|er|o|\.|°)?"
_NAME = r"(?P<name>[^\W\d_][^\s\d.,/'():;-]{1,14})\.?"
_YEAR = r"(?P<y>[12]\d{3}|\d\d)"
_GAP = r"[\s,./-]{0,3}"
_LINK = rf"{_GAP}(?:(?:day of|of|del?)\s)?"
_NUMERIC = re.compile(
    r"(?<!\d)(?<!\d[.,/])(?=((\d{1,4}) ?([./-]) ?(\d\d?) ?\3 ?(\d{4}|\d\d?))"
    r"(?!\d|\3\d{1,2}(?![\d./-])))"
)
_UNMARKED = re.compile(rf"{_BEGIN}(?:\d{{8}}|\d\d \d\d \d{{4}}|\d{{4}} \d\d \d\d){_END}")
_WITH_YEAR = [
    re.compile(rf"{_BEGIN}{_DAY}{_LINK}{_NAME}{_LINK}'?{_YEAR}(?!\d|[.,:]\d)"),
    re.compile(rf"(?<![^\W\d]){_NAME}{_GAP}{_DAY}[\s,./-]{{1,3}}'?{_YEAR}(?!\d|[.,:]\d)"),
    re.compile(rf"{_BEGIN}(?P<y>[12]\d{{3}}){_GAP}{_NAME}{_GAP}{_DAY}{_END}"),
    re.compile(
        rf"(?:(?P<era>{'|'.join(_ERAS)}) ?|(?<!\d)(?=\d{{4}}))(?P<y>\d{{1,4}}) ?[年년] ?"
        r"(?P<m>\d\d?) ?[月월] ?(?P<d>\d\d?) ?[日일号]?(?!\d)",
    ),
    re.compile(r"(?<!\d)(?P<d>\d\d?) tháng (?P<m>\d\d?)(?: năm|,) (?P<y>\d{4})(?!\d)"),
]
_PARTIAL = [
    re.compile(rf"{_BEGIN}{_DAY}[ -]?(?:of |de )?{_NAME}"),
    re.compile(rf"(?<![^\W\d]){_NAME} ?{_DAY}{_END}"),
    re.compile(rf"(?<![^\W\d]){_NAME}{_LINK}(?P<y>[12]\d{{3}}){_END}"),
    re.compile(rf"{_BEGIN}(?P<m>[01]?\d)[/-](?P<y>[12]\d{{3}}){_END}"),
    re.compile(rf"{_BEGIN}(?P<y>[12]\d{{3}})[/-](?P<m>[01]\d){_END}"),
    re.compile(r"(?<!\d)(?P<y>\d{4}) ?[年년] ?(?P<m>\d\d?) ?[月월]"),
    re.compile(r"(?<!\d)(?<![年년])(?<![年년] )(?P<m>\d\d?) ?[月월] ?(?P<d>\d\d?) ?[日일]"),
]
_YEARLESS = re.compile(r"(?<![^\s(])(\d\d)(?:/(\d\d)|\.(\d\d)\.)(?![^\s)])")
_CLOCK = re.compile(
    r"(?:(?P<late>午後|下午|晚上|오후) ?)?(?<![\d:])(?<!\d[.,])(?P<h>[0-2]?\d)"
    r"(?:(?::| ?[h時时点시] ?|\.(?=\d\d ?(?:[ap]\.?m\b|uhr|uur)))"
    r"(?P<m>[0-5]\d)(?::(?P<s>[0-5]\d))?)?"
    r"(?: ?(?P<half>[ap])\.?m\b\.?|(?P<word> ?(?:uhr|uur|o'clock|h\b|[時시])))?(?!\d|[.:]\d)"
)


def days(text: str) -> Iterator[tuple[int, int, list[Day]]]:
    """Yield the start and end of each date in a folded text, and each day that it can mean."""
    numeric = [(f.span(1), _orders(f[2], f[4], f[5])) for f in _NUMERIC.finditer(text)]
    yearless = [(f.span(), _yearless(f[1], f[2] or f[3])) for f in _YEARLESS.finditer(text)]
    # One 25/12 shows how the document means 03/04.
    shown = _orders_shown(numeric) or _orders_shown(yearless)
    unused = {"dmy", "mdy"} - shown if shown else set()
    for (start, end), orders in [*numeric, *yearless, *_without_separators(text)]:
        if meant := [day for order, day in orders.items() if order not in unused]:
            yield start, end, meant
    yield from _with_month_names(text)


def _without_separators(text: str) -> Iterator[tuple[tuple[int, int], dict[str, Day]]]:
    for found in _UNMARKED.finditer(text):
        digits = found[0].replace(" ", "")
        year_first = _orders(digits[:4], digits[4:6], digits[6:])
        year_last = _orders(digits[:2], digits[2:4], digits[4:])
        yield found.span(), year_first | year_last


def _with_month_names(text: str) -> Iterator[tuple[int, int, list[Day]]]:
    """A month that belongs to a date with a year is not read again as one without."""
    taken = set()
    for pattern in (*_WITH_YEAR, *_PARTIAL):
        for found in pattern.finditer(text):
            month = found.start("name" if "name" in pattern.groupindex else "m")
            if (month not in taken or pattern in _WITH_YEAR) and (meant := _named(found)):
                # In "4 Mar 12 items" the year may be something else.
                if "y" in pattern.groupindex and not re.search(r"\s\d\d$", found[0]):
                    taken.add(month)
                yield *found.span(), meant


def days_in(text: str) -> list[Day]:
    """Return what a folded text can mean if it is one date, and nothing else."""
    if len(text) > 40 or text.isdigit() or not re.search(r"\d\d", text):
        return []
    if found := re.fullmatch(r"(\d{4})-(\d\d)-(\d\d)", text):
        return [Day(*map(int, found.groups()))]
    whole = (meant for start, end, meant in days(text) if (start, end) == (0, len(text)))
    return list(dict.fromkeys(day for meant in whole for day in meant))


def clocks(text: str) -> Iterator[tuple[int, int, list[Clock]]]:
    """Yield the start and end of each time of day in a folded text, and what it can stand for."""
    for found in _CLOCK.finditer(text):
        if found["m"] or found["half"] or found["word"]:
            hour, minute = int(found["h"]), int(found["m"] or 0)
            if (found["half"] or found["late"]) and hour <= 12:
                hour = hour % 12 + (0 if found["half"] == "a" else 12)
            yield *found.span(), [(hour, minute, int(found["s"] or 0)), (hour, minute, None)]


def clock_in(text: str) -> Clock | None:
    """Return the time that a folded text is, if it is nothing else but for its zone."""
    text = re.sub(r"(?<=:\d\d:\d\d)(?:z|[+-]\d\d:\d\d)$", "", text)
    for start, end, meant in clocks(text) if len(text) < 16 else ():
        if (start, end) == (0, len(text)):
            return meant[0 if text.count(":") == 2 else 1]
    return None


def has_unknown_month(text: str, day: Day) -> bool:
    """Whether the date may stand in the text, under a month's name that only Babel would know."""
    return not _other_months() and any(
        (int(found["d"]), int(found["y"])) == (day.day, day.year) and not _months(found["name"])
        for found in _WITH_YEAR[0].finditer(text)
    )


def _orders(first: str, second: str, third: str) -> dict[str, Day]:
    readings = {
        "dmy": (third, second, first),
        "mdy": (third, first, second),
        "ymd": (first, second, third),
    }
    return {
        order: found
        for order, (year, month, day) in readings.items()
        if len(year) in (2, 4) and len(month) < 3 and len(day) < 3
        if (found := _day(year, int(month), day))
    }


def _yearless(first: str, second: str) -> dict[str, Day]:
    readings = {"dmy": _day(None, int(second), first), "mdy": _day(None, int(first), second)}
    return {order: day for order, day in readings.items() if day}


def _orders_shown(dates: list[tuple[tuple[int, int], dict[str, Day]]]) -> set[str]:
    possible = (orders.keys() & {"dmy", "mdy"} for _, orders in dates)
    return {order for orders in possible if len(orders) == 1 for order in orders}


def _named(found: re.Match[str]) -> list[Day]:
    parts = found.groupdict()
    months = _months(parts["name"]) if "name" in parts else {int(parts["m"])}
    year = parts.get("y")
    if year and parts.get("era"):
        year = str(_ERAS[parts["era"]] + int(year))
    elif year and int(year) > 2400 and UNSPACED.match(parts.get("name", "")):  # In Thai.
        year = str(int(year) - _BUDDHIST_ERA)
    return [day for month in months if (day := _day(year, month, parts.get("d")))]


def _day(year: str | None, month: int, day: str | None) -> Day | None:
    full = int(year) if year else None
    if full is not None and len(year or "") == 2:
        full += 2000 if full < 69 else 1900
    try:
        date(2000 if full is None else full, month, int(day or 1))
    except ValueError:
        return None
    return Day(full, month, int(day) if day else None)


def _months(name: str) -> set[int]:
    # Hebrew joins "in" to the month.
    plain = unaccented(name).removeprefix("\u05d1")
    return _english_months().get(name) or _other_months().get(plain, set())


@cache
def _english_months() -> dict[str, set[int]]:
    names = enumerate(_ENGLISH.split(), 1)
    return {"sept": {9}} | {form: {month} for month, name in names for form in (name, name[:3])}


@cache
def _other_months() -> dict[str, set[int]]:
    try:
        from babel.dates import get_month_names
    except ImportError:
        return {}
    found = {"mrz": {3}}
    for language in _LANGUAGES.split():
        for width in ("wide", "abbreviated"):
            for context in ("format", "stand-alone"):
                for month, name in get_month_names(width, context, language).items():
                    last = re.split(r"[ ']", folded(name))[-1].rstrip(".")
                    found.setdefault(unaccented(last), set()).add(month)
    return found
