"""Finds the quotes that bear a figure out. Only those that have its digits are read closely."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from decimal import Decimal
from functools import cache, cached_property, lru_cache

from ..._layout.wording import YEAR
from .._grounding import codes, dates, numbers, times
from .._grounding.dates import Day
from .._matching import folded
from .amounts import Amount, amount_of, bears_out, decimal_marks_in, ordinal, spelled_out
from .figures import Figure, FigureReading, FigureValue
from .index import Index, digits_in, significant
from .quotes import Quote

_READERS: dict[str, Callable[[str], Iterable[tuple[int, int, Sequence[FigureValue]]]]] = {
    "time": times.times,
    "phone": codes.phones,
    "iban": codes.ibans,
}
_NUMERIC_DATE = re.compile(r"\d\d?[./-]\d\d?[./-]\d{2,4}")
_STATED_UNIT = re.compile(r"\bin (?:thousand|million|billion|lakh|crore)s\b")
_SHORTEST_PART_OF_A_CODE = 3
"""In digits. "1001" may be said of "INV-1001-B", but "19" is not said of "2004-10-19"."""
_SAMPLE = 100_000
"""The characters of a source that show how it writes its numbers and dates."""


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
        """How it means "1,012"."""
        return decimal_marks_in(self.text[:_SAMPLE])

    @cached_property
    def numeric_dates(self) -> str:
        """Some of its dates, of which one 25/12/2024 shows how it means 03/04/2024."""
        found = dict.fromkeys(_NUMERIC_DATE.findall(self.text[:_SAMPLE]))
        telling = [day for day in found if len(dates.days_in(day)) == 1]
        return "\n".join(telling[:3])

    @cached_property
    def units(self) -> str:
        """Such as "in millions", which a report may say once for all its tables."""
        return " ".join(set(_STATED_UNIT.findall(self.text)))


class FigureChecker:
    """Checks the figures of one answer, and reads no quote twice."""

    def __init__(self, index: Index) -> None:
        self._index = index
        self._sources: dict[str | None, SourceFacts] = defaultdict(SourceFacts)
        for quote in index.quotes:
            self._sources[quote.page.source].texts.append(quote.text)
        self._digits = cache(digits_in)
        self._amounts = cache(self._read_amounts)
        self._days = cache(self._read_days)
        self.candidates = cache(self._candidates)
        self.is_borne_out = cache(self._is_borne_out)

    def _is_borne_out(self, figure: Figure) -> bool:
        """Say whether any source has a figure, in its text or in its name."""
        if figure.page and any(page.number == figure.page for page in self._index.pages):
            return True
        for reading in figure.readings:
            if reading.kind == "code" and _pattern_of(reading).search(self._everything):
                return True
        if all(reading.kind == "code" for reading in figure.readings):
            return False
        quotes = (self._index.quotes[at] for at in self.candidates(figure))
        return any(self.has(quote, figure, quote.text) for quote in quotes)

    @cached_property
    def _everything(self) -> str:
        names = [folded(name) for name in self._sources if name and "." in name]
        return "\n".join([*names, *(source.text for source in self._sources.values())])

    def has(self, quote: Quote, figure: Figure, text: str) -> bool:
        """Say whether a text bears a figure out. It is a quote's own, a cell or a header."""
        return any(self._has_reading(quote, text, reading) for reading in figure.readings)

    def _candidates(self, figure: Figure) -> list[int]:
        found: set[int] = set()
        for reading in figure.readings:
            for digits in _digits_of(reading):
                found.update(self._index.with_digits(digits))
            if reading.kind in ("iban", "phone", "code"):
                found.update(self._index.with_ending(reading.text))
        return sorted(found)

    def _has_reading(self, quote: Quote, text: str, reading: FigureReading) -> bool:
        if reading.kind == "code":
            return bool(_pattern_of(reading).search(text))
        if reading.kind == "amount":
            return _is_spelled_out(reading, text) or self._has_amount(quote, text, reading)
        if reading.kind == "date":
            return self._has_date(quote, text, reading)
        read = _READERS[reading.kind]
        return any(value in reading.values for _, _, values in read(text) for value in values)

    def _has_amount(self, quote: Quote, text: str, reading: FigureReading) -> bool:
        if self._digits(text).isdisjoint(_digits_of(reading)):
            return False
        ours = amount_of(reading.text, (v for v in reading.values if isinstance(v, Decimal)))
        source = self._sources[quote.page.source]
        around = _units_around(quote, source)
        if any(bears_out(theirs, ours, around) for theirs in self._amounts(source, text)):
            return True
        digits = reading.text.strip("()")
        if not digits.isdecimal() or len(digits) < _SHORTEST_PART_OF_A_CODE:
            return False
        if re.search(rf"(?<!\d)(?<!\d[.,]){digits}(?![.,]?\d)", text):
            return True
        return len(digits) == 4 and any(day.year == int(digits) for day in self._days(source, text))

    def _has_date(self, quote: Quote, text: str, reading: FigureReading) -> bool:
        source = self._sources[quote.page.source]
        meant = [day for day in reading.values if isinstance(day, Day)]
        if self._digits(text).isdisjoint(_digits_of(reading)):
            return False
        if _pattern_of(reading).search(text):
            return True
        printed = self._days(source, text)
        return any(_is_the_day(theirs, ours, source) for theirs in printed for ours in meant)

    def _read_amounts(self, source: SourceFacts, text: str) -> list[Amount]:
        found = numbers.amounts(text, source.decimal_marks)
        return [amount_of(text[start:end], values) for start, end, values in found]

    def _read_days(self, source: SourceFacts, text: str) -> list[Day]:
        others = source.numeric_dates if _NUMERIC_DATE.search(text) else ""
        found = dates.days(f"{text}\n\n\n\n{others}")
        return [day for start, _, meant in found if start < len(text) for day in meant]


@lru_cache(maxsize=1024)
def _digits_of(reading: FigureReading) -> frozenset[str]:
    """Return significant digits, of which any quote that bears a reading out has at least one."""
    return frozenset(map(significant, _numbers_of(reading)))


def _numbers_of(reading: FigureReading) -> Iterator[str]:
    runs = re.findall(r"\d+", reading.text)
    if reading.kind == "amount":
        yield reading.text
        yield from (year[2:] for year in YEAR.findall(reading.text))
    elif reading.kind == "code":
        yield max(runs, key=len)
    elif reading.kind in ("date", "time"):
        yield from (max(runs, key=len), "".join(runs))
    for value in reading.values:
        if isinstance(value, Day):
            yield str(value.day or value.year)
        elif isinstance(value, tuple):
            yield from (str(value[0]), str(value[0] % 12 or 12))


def _is_spelled_out(amount: FigureReading, text: str) -> bool:
    small = re.fullmatch(r"(\d\d?)(%?)", amount.text)
    if not small or not (words := spelled_out(int(small[1]))):
        return False
    return bool(re.search(rf"\b{words}{' per ?cent' if small[2] else ''}\b", text))


@lru_cache(maxsize=1024)
def _pattern_of(code: FigureReading) -> re.Pattern[str]:
    """Spaces and hyphens do not count, except that they part one run of digits from the next."""
    atoms = re.findall(r"\d+|[^\W\d_]+", code.text)
    forms = [r"[\s./_:,-]{0,2}".join(rf"{a}(?!\d)" if a.isdigit() else a for a in atoms)]
    if fiscal := re.fullmatch(r"fy(?:20)?(\d\d)", code.text):
        forms += [f"(?:fy ?)?20{fiscal[1]}", f"fy ?{fiscal[1]}"]
    if part := re.fullmatch(r"(?P<of>[qh])(?P<n>[1-4])|(?P<nth>\d\d?)(?:st|nd|rd|th)", code.text):
        noun = {"q": "[ -]quarter", "h": "[ -]half", None: ""}[part["of"]]
        forms += [word + noun for word in ordinal(int(part["n"] or part["nth"]))]
    return re.compile(rf"(?<![a-z0-9])(?:{'|'.join(forms)})(?![a-z0-9])")


def _is_the_day(theirs: Day, ours: Day, source: SourceFacts) -> bool:
    if theirs.month != ours.month or ours.day not in (None, theirs.day):
        return False
    if ours.year and not theirs.year:  # A statement names the year once, and not in each row.
        return str(ours.year) in source.text
    return ours.year in (None, theirs.year)


def _units_around(quote: Quote, source: SourceFacts) -> str:
    if not quote.table:
        return quote.text
    near = " ".join([quote.text, quote.above, *quote.table.columns, quote.table.caption])
    return near if _STATED_UNIT.search(near) else f"{near} {source.units}"
