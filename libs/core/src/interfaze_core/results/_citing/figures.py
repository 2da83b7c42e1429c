"""Finds the figures of a statement: its numbers, dates, times and codes.

1. Each of the readers that `ground` uses reads the whole text, so their spans overlap.
2. Spans that do not overlap are chosen by precedence, so that "5 May 2024" is one figure.
3. Each figure keeps every reading that covers it, since a source may confirm any of them.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from typing import Literal, NamedTuple, TypeAlias

from ..._layout.wording import YEAR
from .._grounding import codes, dates, numbers, times
from .._matching import folded
from .amounts import decimal_marks_in
from .measures import units_of_amount

FigureKind: TypeAlias = Literal["iban", "date", "time", "phone", "code", "amount"]
FigureValue: TypeAlias = Decimal | dates.Day | times.TimeOfDay | str

_CODE = re.compile(r"[a-z0-9]+(?:[-/_.:][a-z0-9]+|(?<=\d),\d{3})*")
_LETTERED_CODE = re.compile(r"[A-Z][-/_]\d|\d[-/_][A-Z](?![a-z])")
_PHONE_START = re.compile(r"\+\d|\(\d+\) ?\d|0\d")
# In "4 March 12 people", the 12 is no year.
_SHORT_YEAR = re.compile(r"[^\W\d].*\s\d\d$")
_PAGE_BEFORE = re.compile(r"\b(?:pages?|pp?\.|slides?) ?(?:\d+(?:-|, | and | to ))?\Z")
_LONGEST_PAGE_PREFIX = 20
"""In characters. It is room enough for "pages 100 and "."""
_PERIOD = re.compile(rf"(?i)(?:fy)?{YEAR.pattern}|fy\d\d|[qh][1-4]")
# "$4B" and "4.2B" are billions, but "4B" may be a flat or a seat.
_BILLIONS = re.compile(r"(?:[$\u00a3\u20ac]\d[\d.,]*|\d\.\d+)B\b")


class FigureReading(NamedTuple):
    """One way to read a stretch of a folded text."""

    kind: FigureKind
    text: str
    values: tuple[FigureValue, ...]
    """All that it can mean."""
    units: frozenset[str]
    """What an amount's unit of measure can be, if it has one."""


class _FigureSpan(NamedTuple):
    reading: FigureReading
    start: int
    end: int

    def overlaps(self, other: "_FigureSpan") -> bool:
        return self.start < other.end and other.start < self.end


class Figure(NamedTuple):
    """A number, a date or a code. It is verified if any of its readings is."""

    written: str
    readings: tuple[FigureReading, ...]
    page: int | None
    """Its value if it follows "page": the number of a page need not be printed on it."""

    @property
    def is_a_day(self) -> bool:
        """Whether it is a date that has its day."""
        values = (value for reading in self.readings for value in reading.values)
        return any(isinstance(value, dates.Day) and value.day for value in values)

    @property
    def is_a_period(self) -> bool:
        """Whether it is a year, a quarter or a date, as a table's header has."""
        is_a_date = any(reading.kind == "date" for reading in self.readings)
        return is_a_date or bool(_PERIOD.fullmatch(self.written))


def figures_in(words: str) -> list[Figure]:
    """Return the figures of a statement, in order."""
    if not re.search(r"\d", words):
        return []
    text, origins = _folded_with_origins(words)
    found = list(_all_spans(text))

    def written(one: _FigureSpan) -> str:
        return words[origins[one.start] : origins[one.end - 1] + 1]

    unmistakable = [one for one in found if _is_unmistakable(one.reading, written(one))]
    code_spans = [one for one in found if one.reading.kind == "code"]
    figures = []
    for one in _choose_spans(unmistakable, code_spans):
        readings = tuple(other.reading for other in found if _covers(other, one))
        figures.append(Figure(_trim(written(one)), readings, _page_number(text, one)))
    return figures


def _choose_spans(
    unmistakable: list[_FigureSpan], code_spans: list[_FigureSpan]
) -> list[_FigureSpan]:
    """Return stretches that do not overlap, in order, and that hold every digit between them."""
    taken: list[_FigureSpan] = []
    for one in unmistakable:
        if not any(map(one.overlaps, taken)):
            taken.append(one)
    # A digit that no other reading explains makes its whole word a code.
    for code in code_spans:
        if _has_a_digit_left(code, taken):
            taken = [*(one for one in taken if not one.overlaps(code)), code]
    return sorted(taken, key=lambda one: one.start)


def _folded_with_origins(words: str) -> tuple[str, list[int]]:
    """Return a folded text, and for each of its characters the index of the one that it is from."""
    pieces = ["" if character in "*`" else folded(character) for character in words]
    for found in _BILLIONS.finditer(words):
        pieces[found.end() - 1] = "bn"
    origins = [at for at, piece in enumerate(pieces) for _ in piece]
    return "".join(pieces), origins


def _all_spans(text: str) -> Iterator[_FigureSpan]:
    """Yield every reading in order of precedence: by kind, and then the longest first."""
    found: dict[FigureKind, Iterable[tuple[int, int, Sequence[FigureValue]]]] = {
        "iban": codes.ibans(text),
        "date": dates.days(text),
        "time": times.times(text),
        "phone": _phones(text),
        "code": _codes(text),
        "amount": numbers.amounts(text, decimal_marks_in(text)),
    }
    for kind, spans in found.items():
        for start, end, values in sorted(spans, key=lambda span: span[0] - span[1]):
            units = units_of_amount(text, start, end) if kind == "amount" else frozenset()
            reading = FigureReading(kind, text[start:end], tuple(values), units)
            yield _FigureSpan(reading, start, end)


def _phones(text: str) -> Iterator[tuple[int, int, list[str]]]:
    for start, end, _ in codes.phones(text):
        yield start, end, codes.phone_keys(text[start:end])


def _codes(text: str) -> Iterator[tuple[int, int, list[str]]]:
    for found in _CODE.finditer(text):
        if re.search(r"\d", found[0]):
            yield *found.span(), [found[0]]


def _is_unmistakable(reading: FigureReading, written: str) -> bool:
    """Whether it is surely of its kind, unlike the date in "clause 5 may apply"."""
    if reading.kind == "date":
        if _SHORT_YEAR.search(written):
            return False
        return all(map(_is_a_full_date, reading.values)) or not written.islower()
    if reading.kind == "phone":
        return bool(_PHONE_START.match(written))
    if reading.kind == "code":
        return bool(_LETTERED_CODE.search(written))
    if reading.kind == "iban":
        return written.isupper()
    return True


def _is_a_full_date(value: FigureValue) -> bool:
    return isinstance(value, dates.Day) and bool(value.year and value.day)


def _has_a_digit_left(code: _FigureSpan, taken: list[_FigureSpan]) -> bool:
    """Whether a code has a digit that is in none of the spans taken."""
    for digit in re.finditer(r"\d", code.reading.text):
        at = code.start + digit.start()
        if not any(one.start <= at < one.end for one in taken):
            return True
    return False


def _covers(other: _FigureSpan, figure: _FigureSpan) -> bool:
    """Whether it is another way to read all of a figure."""
    # As a code, "950" would match whatever its sign or scale in the source.
    is_just_digits = other.reading.kind == "code" and not re.search("[a-z]", other.reading.text)
    if figure.reading.kind == "amount" and is_just_digits:
        return False
    return other.start <= figure.start and figure.end <= other.end


def _page_number(text: str, figure: _FigureSpan) -> int | None:
    digits = figure.reading.text
    is_a_page = _PAGE_BEFORE.search(text, max(0, figure.start - _LONGEST_PAGE_PREFIX), figure.start)
    return int(digits) if is_a_page and re.fullmatch(r"\d{1,5}", digits) else None


def _trim(written: str) -> str:
    """Drop the brackets of an aside, and the full stop that a date may share with its sentence."""
    if written.startswith("(") and written.endswith(")"):
        return written[1:-1].strip()
    return written if written.lower().endswith(".m.") else written.rstrip(". ")
