"""Reads the dates in a folded text, however they are written.

A date may have several readings: 03/04/2027 is in March or in April, unless another date in the
text shows the order. Months are known in English, and in other languages if Babel is installed.
"""

import re
from collections.abc import Iterator
from datetime import date
from functools import cache
from typing import NamedTuple, TypeAlias

from ..._layout.wording import UNSPACED
from .._matching import folded, unaccented


class Day(NamedTuple):
    """A date. Its year or its day is `None` if that is not written."""

    year: int | None
    month: int
    day: int | None


_ENGLISH = "january february march april may june july august september october november december"
_LANGUAGES = (
    "ar ar_SY bg ca cs da de de_AT el es fi fr he hi hu id it ms nb nl pl pt ro ru sk sv th tr uk"
)
# What to add to a year of a Japanese or Taiwanese era.
_ERAS = {"令和": 2018, "平成": 1988, "昭和": 1925, "民國": 1911}
_BUDDHIST_ERA = 543
"""How far Thai years are ahead. One after `_LAST_COMMON_YEAR` is taken to be of that era."""
_LAST_COMMON_YEAR = 2400
_CENTURY_PIVOT = 69
"""A year of two digits from this one on is in the 1900s, as for `strptime`."""
_LEAP_YEAR = 2000
"""Stands in for a year that is not written, so that 29 February is a date."""

# A date neither starts nor ends within a longer figure.
_BEGIN, _END = r"(?<!\d)(?<!\d[.,/-])", r"(?!\d|[.,/-]\d|:\d\d)"
_DAY = r"(?P<d>[0-3]?\d)(?:st|nd|rd|th|er|o|\.|°)?"
_NAME = r"(?P<name>[^\W\d_][^\s\d.,/'():;-]{1,14})\.?"
_YEAR = r"(?P<y>[12]\d{3}|\d\d)"
_GAP = r"[\s,./-]{0,3}"
_LINK = rf"{_GAP}(?:(?:day of|of|del?)\s)?"
# "05/03/2024" and "2024-03-05". It is a lookahead, so that two matches may overlap.
_NUMERIC = re.compile(
    r"(?<!\d)(?<!\d[.,/])(?=((\d{1,4}) ?([./-]) ?(\d\d?) ?\3 ?(\d{4}|\d\d?))"
    r"(?!\d|\3\d{1,2}(?![\d./-])))"
)
# "20240305" and "05 03 2024".
_UNMARKED = re.compile(rf"{_BEGIN}(?:\d{{8}}|\d\d \d\d \d{{4}}|\d{{4}} \d\d \d\d){_END}")
# "5th of March, 2024".
_DAY_MONTH_YEAR = re.compile(rf"{_BEGIN}{_DAY}{_LINK}{_NAME}{_LINK}'?{_YEAR}(?!\d|[.,:]\d)")
_WITH_YEAR = [
    _DAY_MONTH_YEAR,
    # "March 5, 2024".
    re.compile(rf"(?<![^\W\d]){_NAME}{_GAP}{_DAY}[\s,./-]{{1,3}}'?{_YEAR}(?!\d|[.,:]\d)"),
    # "2024 Mar 5".
    re.compile(rf"{_BEGIN}(?P<y>[12]\d{{3}}){_GAP}{_NAME}{_GAP}{_DAY}{_END}"),
    # "2024年3月5日" and "令和6年3月5日".
    re.compile(
        rf"(?:(?P<era>{'|'.join(_ERAS)}) ?|(?<!\d)(?=\d{{4}}))(?P<y>\d{{1,4}}) ?[年년] ?"
        r"(?P<m>\d\d?) ?[月월] ?(?P<d>\d\d?) ?[日일号]?(?!\d)",
    ),
    # "5 tháng 3 năm 2024".
    re.compile(r"(?<!\d)(?P<d>\d\d?) tháng (?P<m>\d\d?)(?: năm|,) (?P<y>\d{4})(?!\d)"),
]
_PARTIAL = [
    # "5 March", "March 5" and "March 2024".
    re.compile(rf"{_BEGIN}{_DAY}[ -]?(?:of |de )?{_NAME}"),
    re.compile(rf"(?<![^\W\d]){_NAME} ?{_DAY}{_END}"),
    re.compile(rf"(?<![^\W\d]){_NAME}{_LINK}(?P<y>[12]\d{{3}}){_END}"),
    # "03/2024" and "2024-03".
    re.compile(rf"{_BEGIN}(?P<m>[01]?\d)[/-](?P<y>[12]\d{{3}}){_END}"),
    re.compile(rf"{_BEGIN}(?P<y>[12]\d{{3}})[/-](?P<m>[01]\d){_END}"),
    # "2024年3月" and "3月5日".
    re.compile(r"(?<!\d)(?P<y>\d{4}) ?[年년] ?(?P<m>\d\d?) ?[月월]"),
    re.compile(r"(?<!\d)(?<![年년])(?<![年년] )(?P<m>\d\d?) ?[月월] ?(?P<d>\d\d?) ?[日일]"),
]
# "05/03" and "05.03.".
_YEARLESS = re.compile(r"(?<![^\s(])(\d\d)(?:/(\d\d)|\.(\d\d)\.)(?![^\s)])")
_LONGEST_DATE = 40
"""In characters. A longer text is not searched for being one date."""

_Readings: TypeAlias = dict[str, Day]
"""What a date in digits means in each order that is possible: "dmy", "mdy" or "ymd"."""
_AMBIGUOUS_ORDERS = {"dmy", "mdy"}


class _NumericDate(NamedTuple):
    span: tuple[int, int]
    readings: _Readings


def days(text: str) -> Iterator[tuple[int, int, list[Day]]]:
    """Yield the start and end of each date in a folded text, and each day that it can mean."""
    with_year = list(_numeric_dates(text))
    yearless = list(_yearless_dates(text))
    # One 25/12 shows how the document means 03/04.
    shown = _orders_shown(with_year) or _orders_shown(yearless)
    ruled_out = _AMBIGUOUS_ORDERS - shown if shown else set()
    for (start, end), readings in [*with_year, *yearless, *_unseparated_dates(text)]:
        if possible := [day for order, day in readings.items() if order not in ruled_out]:
            yield start, end, possible
    yield from _dates_with_clear_months(text)


def days_in(text: str) -> list[Day]:
    """Return what a folded text can mean if it is one date, and nothing else."""
    if len(text) > _LONGEST_DATE or text.isdigit() or not re.search(r"\d\d", text):
        return []
    if iso := re.fullmatch(r"(\d{4})-(\d\d)-(\d\d)", text):
        return [Day(*map(int, iso.groups()))]
    found = []
    for start, end, possible in days(text):
        if (start, end) == (0, len(text)):
            found += possible
    return list(dict.fromkeys(found))


def has_unknown_month(text: str, day: Day) -> bool:
    """Say whether a date may be in the text, under a month's name that only Babel would know."""
    if _other_months():
        return False
    return any(
        (int(found["d"]), int(found["y"])) == (day.day, day.year) and not _months(found["name"])
        for found in _DAY_MONTH_YEAR.finditer(text)
    )


def _numeric_dates(text: str) -> Iterator[_NumericDate]:
    for found in _NUMERIC.finditer(text):
        _, first, _, second, third = found.groups()
        yield _NumericDate(found.span(1), _readings(first, second, third))


def _yearless_dates(text: str) -> Iterator[_NumericDate]:
    for found in _YEARLESS.finditer(text):
        first, second = found[1], found[2] or found[3]
        readings = {}
        for order, month, day in (("dmy", second, first), ("mdy", first, second)):
            if valid := _valid_day(None, int(month), day):
                readings[order] = valid
        yield _NumericDate(found.span(), readings)


def _unseparated_dates(text: str) -> Iterator[_NumericDate]:
    for found in _UNMARKED.finditer(text):
        digits = found[0].replace(" ", "")
        year_first = _readings(digits[:4], digits[4:6], digits[6:])
        year_last = _readings(digits[:2], digits[2:4], digits[4:])
        yield _NumericDate(found.span(), year_first | year_last)


def _readings(first: str, second: str, third: str) -> _Readings:
    readings = {}
    for order, year, month, day in (
        ("dmy", third, second, first),
        ("mdy", third, first, second),
        ("ymd", first, second, third),
    ):
        has_the_right_lengths = len(year) in (2, 4) and len(month) <= 2 and len(day) <= 2
        if has_the_right_lengths and (valid := _valid_day(year, int(month), day)):
            readings[order] = valid
    return readings


def _orders_shown(dates: list[_NumericDate]) -> set[str]:
    """Return the orders of day and month that some date leaves no doubt about."""
    shown = set()
    for numeric in dates:
        possible = numeric.readings.keys() & _AMBIGUOUS_ORDERS
        if len(possible) == 1:
            shown |= possible
    return shown


def _dates_with_clear_months(text: str) -> Iterator[tuple[int, int, list[Day]]]:
    """Yield the dates whose month is told by its name, or by what is beside it."""
    # Where the months of dates with a year start. Those are not read again as partial dates.
    taken = set()
    for pattern in (*_WITH_YEAR, *_PARTIAL):
        for found in pattern.finditer(text):
            month_start = found.start("name" if "name" in pattern.groupindex else "m")
            if month_start in taken and pattern in _PARTIAL:
                continue
            if possible := _days_of_match(found):
                # In "4 Mar 12 items" the year may be something else.
                if "y" in pattern.groupindex and not re.search(r"\s\d\d$", found[0]):
                    taken.add(month_start)
                yield *found.span(), possible


def _days_of_match(found: re.Match[str]) -> list[Day]:
    parts = found.groupdict()
    months = _months(parts["name"]) if "name" in parts else {int(parts["m"])}
    year = _common_era_year(parts)
    return [day for month in months if (day := _valid_day(year, month, parts.get("d")))]


def _common_era_year(parts: dict[str, str]) -> str | None:
    year = parts.get("y")
    if not year:
        return None
    if era := parts.get("era"):
        return str(_ERAS[era] + int(year))
    # Thai is the only language here that names its months in a script without spaces.
    if int(year) > _LAST_COMMON_YEAR and UNSPACED.match(parts.get("name", "")):
        return str(int(year) - _BUDDHIST_ERA)
    return year


def _valid_day(year: str | None, month: int, day: str | None) -> Day | None:
    """Return a date if the calendar has it."""
    full_year = _full_year(year) if year else None
    try:
        date(_LEAP_YEAR if full_year is None else full_year, month, int(day or 1))
    except ValueError:
        return None
    return Day(full_year, month, int(day) if day else None)


def _full_year(year: str) -> int:
    if len(year) != 2:
        return int(year)
    century = 2000 if int(year) < _CENTURY_PIVOT else 1900
    return century + int(year)


def _months(name: str) -> set[int]:
    """Return the months that a name can mean. Two languages may share an abbreviation."""
    # Hebrew joins "in" to the month.
    plain = unaccented(name).removeprefix("\u05d1")
    return _english_months().get(name) or _other_months().get(plain, set())


@cache
def _english_months() -> dict[str, set[int]]:
    months = {"sept": {9}}
    for month, name in enumerate(_ENGLISH.split(), 1):
        months[name] = months[name[:3]] = {month}
    return months


@cache
def _other_months() -> dict[str, set[int]]:
    try:
        from babel.dates import get_month_names
    except ImportError:
        return {}
    months = {"mrz": {3}}  # A German abbreviation that Babel does not list.
    for language in _LANGUAGES.split():
        for width in ("wide", "abbreviated"):
            for context in ("format", "stand-alone"):
                for month, name in get_month_names(width, context, language).items():
                    months.setdefault(_month_key(name), set()).add(month)
    return months


def _month_key(name: str) -> str:
    """Return a month's name without any word before it, as in the Catalan "d'abril"."""
    last_word = re.split(r"[ ']", folded(name))[-1]
    return unaccented(last_word.rstrip("."))
