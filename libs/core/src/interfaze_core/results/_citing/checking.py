"""Tells whether a quote, or any source, has a figure in some notation.

Reading a quote's amounts and dates is slow, so only quotes with a figure's digits are read.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from decimal import Decimal
from functools import cache, cached_property, lru_cache

from ..._layout.wording import YEAR
from .._grounding import codes, dates, numbers, times
from .._grounding.dates import Day
from .._matching import folded
from .amounts import Amount, decimal_marks_in, is_same_amount, make_amount, ordinal, spelled_out
from .figures import Figure, FigureReading, FigureValue
from .index import QuoteIndex, digits_in, significant_digits
from .measures import units_at, units_differ, units_of_amount
from .quotes import Quote

_READERS: dict[str, Callable[[str], Iterable[tuple[int, int, Sequence[FigureValue]]]]] = {
    "time": times.times,
    "phone": codes.phones,
    "iban": codes.ibans,
}
_NUMERIC_DATE = re.compile(r"\d\d?[./-]\d\d?[./-]\d{2,4}")
_STATED_SCALE = re.compile(r"\bin (?:thousand|million|billion|lakh|crore)s\b")
_SHORTEST_PART_OF_A_CODE = 3
"""In digits. "1001" may refer to "INV-1001-B", but "19" does not refer to "2004-10-19"."""
_SAMPLE = 100_000
"""The characters of a source that show how it writes its numbers and dates."""
_SAMPLE_DATES = 3
"""How many of a source's unambiguous dates are read along with each quote."""


class SourceFacts:
    """What holds for all the quotes of one file or web page."""

    def __init__(self) -> None:
        self.texts: list[str] = []

    @cached_property
    def text(self) -> str:
        """Its folded text."""
        return "\n".join(self.texts)

    @cached_property
    def decimal_marks(self) -> dict[str, str]:
        """The decimal mark to assume for a figure such as "1,012"."""
        return decimal_marks_in(self.text[:_SAMPLE])

    @cached_property
    def numeric_dates(self) -> str:
        """Some of its dates, of which one 25/12/2024 shows how it means 03/04/2024."""
        found = dict.fromkeys(_NUMERIC_DATE.findall(self.text[:_SAMPLE]))
        unambiguous = [day for day in found if len(dates.days_in(day)) == 1]
        return "\n".join(unambiguous[:_SAMPLE_DATES])

    @cached_property
    def stated_scales(self) -> str:
        """Such as "in millions", which a report may say once for all its tables."""
        return " ".join(set(_STATED_SCALE.findall(self.text)))


class FigureChecker:
    """Checks the figures of one answer, and reads no quote twice."""

    def __init__(self, index: QuoteIndex) -> None:
        self._index = index
        self._sources: dict[str | None, SourceFacts] = defaultdict(SourceFacts)
        for quote in index.quotes:
            self._sources[quote.page.source].texts.append(quote.text)
        self._page_numbers = {page.number for page in index.pages}
        self._digits = cache(digits_in)
        self._amounts = cache(self._read_amounts)
        self._days = cache(self._read_days)
        self.candidates = cache(self._candidates)
        self.is_verified = cache(self._is_verified)

    def _is_verified(self, figure: Figure) -> bool:
        """Say whether any source has a figure, in its text or in its name."""
        if figure.page and figure.page in self._page_numbers:
            return True
        as_codes = [reading for reading in figure.readings if reading.kind == "code"]
        if any(_code_pattern(code).search(self._names_and_texts) for code in as_codes):
            return True
        if len(as_codes) == len(figure.readings):
            return False
        quotes = (self._index.quotes[at] for at in self.candidates(figure))
        return any(self.has(quote, figure, quote.text) for quote in quotes)

    @cached_property
    def _names_and_texts(self) -> str:
        names = [folded(name) for name in self._sources if name and "." in name]
        return "\n".join([*names, *(source.text for source in self._sources.values())])

    def has(self, quote: Quote, figure: Figure, text: str) -> bool:
        """Say whether a text has a figure. The text is a quote, or a cell or header of its row."""
        return any(self._has_reading(quote, text, reading) for reading in figure.readings)

    def _candidates(self, figure: Figure) -> list[int]:
        """Return the positions of the quotes whose digits could be those of a figure."""
        found: set[int] = set()
        for reading in figure.readings:
            for digits in _index_keys(reading):
                found.update(self._index.with_digits(digits))
            if reading.kind in ("iban", "phone", "code"):
                found.update(self._index.with_ending(reading.text))
        return sorted(found)

    def _has_reading(self, quote: Quote, text: str, reading: FigureReading) -> bool:
        if reading.kind == "code":
            return bool(_code_pattern(reading).search(text))
        if reading.kind == "amount":
            return _is_spelled_out(reading, text) or self._has_amount(quote, text, reading)
        if reading.kind == "date":
            return self._has_date(quote, text, reading)
        read = _READERS[reading.kind]
        return any(value in reading.values for _, _, values in read(text) for value in values)

    def _has_amount(self, quote: Quote, text: str, reading: FigureReading) -> bool:
        if self._digits(text).isdisjoint(_index_keys(reading)):
            return False
        values = (value for value in reading.values if isinstance(value, Decimal))
        ours = make_amount(reading.text, values, reading.units)
        source = self._sources[quote.page.source]
        around = _scale_context(quote, source)
        if any(is_same_amount(theirs, ours, around) for theirs in self._amounts(source, text)):
            return True
        return self._has_as_a_part(source, text, reading)

    def _has_as_a_part(self, source: SourceFacts, text: str, amount: FigureReading) -> bool:
        """Whether a whole number is a part of a code in a text, or the year of a date."""
        digits = amount.text.strip("()")
        if not digits.isdecimal() or len(digits) < _SHORTEST_PART_OF_A_CODE:
            return False
        if _occurs_in_units(rf"(?<!\d)(?<!\d[.,]){digits}(?![.,]?\d)", text, amount.units):
            return True
        return len(digits) == 4 and any(day.year == int(digits) for day in self._days(source, text))

    def _has_date(self, quote: Quote, text: str, reading: FigureReading) -> bool:
        source = self._sources[quote.page.source]
        our_days = [day for day in reading.values if isinstance(day, Day)]
        if self._digits(text).isdisjoint(_index_keys(reading)):
            return False
        if _code_pattern(reading).search(text):
            return True
        printed = self._days(source, text)
        return any(_is_same_day(theirs, ours, source) for theirs in printed for ours in our_days)

    def _read_amounts(self, source: SourceFacts, text: str) -> list[Amount]:
        found = numbers.amounts(text, source.decimal_marks)
        return [
            make_amount(text[start:end], values, units_of_amount(text, start, end))
            for start, end, values in found
        ]

    def _read_days(self, source: SourceFacts, text: str) -> list[Day]:
        # Other dates of the source show the order of day and month. No date spans four line breaks.
        others = source.numeric_dates if _NUMERIC_DATE.search(text) else ""
        found = dates.days(f"{text}\n\n\n\n{others}")
        return [day for start, _, our_days in found if start < len(text) for day in our_days]


@lru_cache(maxsize=1024)
def _index_keys(reading: FigureReading) -> frozenset[str]:
    """Return the significant digits of which a quote with this reading must have at least one."""
    return frozenset(map(significant_digits, _numbers_to_look_up(reading)))


def _numbers_to_look_up(reading: FigureReading) -> Iterator[str]:
    runs = re.findall(r"\d+", reading.text)
    if reading.kind == "amount":
        yield reading.text
        # 2024 may be printed as the 24 of a date.
        yield from (year[2:] for year in YEAR.findall(reading.text))
    elif reading.kind == "code":
        yield max(runs, key=len)
    elif reading.kind in ("date", "time"):
        yield from (max(runs, key=len), "".join(runs))
    for value in reading.values:
        if isinstance(value, Day):
            yield str(value.day or value.year)
        elif isinstance(value, times.TimeOfDay):
            yield str(value.hour)
            yield str(value.hour % 12 or 12)


def _is_spelled_out(amount: FigureReading, text: str) -> bool:
    """Whether a text has a small number or percentage in words."""
    small = re.fullmatch(r"(?P<number>\d\d?)(?P<percent>%?)", amount.text)
    if not small:
        return False
    words = spelled_out(int(small["number"]))
    if not words:
        return False
    if small["percent"]:
        words += " per ?cent"
    return _occurs_in_units(rf"\b{words}\b", text, amount.units)


def _occurs_in_units(pattern: str, text: str, units: frozenset[str]) -> bool:
    """Whether a text has a number, with no other unit of measure after it."""
    matches = re.finditer(pattern, text)
    return any(not units_differ(units, units_at(text, found.end())) for found in matches)


@lru_cache(maxsize=1024)
def _code_pattern(code: FigureReading) -> re.Pattern[str]:
    """Return a pattern for a code. Spaces and marks count only to part two runs of digits."""
    atoms = re.findall(r"\d+|[^\W\d_]+", code.text)
    whole_atoms = [rf"{atom}(?!\d)" if atom.isdigit() else atom for atom in atoms]
    forms = [r"[\s./_:,-]{0,2}".join(whole_atoms), *_other_forms(code.text)]
    return re.compile(rf"(?<![a-z0-9])(?:{'|'.join(forms)})(?![a-z0-9])")


def _other_forms(code: str) -> list[str]:
    """Return patterns for the other ways to write "FY24", "Q3", "H1" or "3rd"."""
    if fiscal := re.fullmatch(r"fy(?:20)?(\d\d)", code):
        return [f"(?:fy ?)?20{fiscal[1]}", f"fy ?{fiscal[1]}"]
    if period := re.fullmatch(r"([qh])([1-4])", code):
        noun = "quarter" if period[1] == "q" else "half"
        return [f"{word}[ -]{noun}" for word in ordinal(int(period[2]))]
    if nth := re.fullmatch(r"(\d\d?)(?:st|nd|rd|th)", code):
        return ordinal(int(nth[1]))
    return []


def _is_same_day(theirs: Day, ours: Day, source: SourceFacts) -> bool:
    if theirs.month != ours.month or ours.day not in (None, theirs.day):
        return False
    if ours.year and not theirs.year:  # A statement names the year once, and not in each row.
        return str(ours.year) in source.text
    return ours.year in (None, theirs.year)


def _scale_context(quote: Quote, source: SourceFacts) -> str:
    """Return the text that may state the scale of a quote's numbers."""
    if not quote.table:
        return quote.text
    near = " ".join([quote.text, quote.above, *quote.table.columns, quote.table.caption])
    # A table's own scale overrides the one that the report states elsewhere.
    return near if _STATED_SCALE.search(near) else f"{near} {source.stated_scales}"
