"""Finds the figures of a statement, with the readers of numbers, dates and codes of `ground`."""

import re
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from typing import Literal, NamedTuple, TypeAlias

from ..._layout.wording import YEAR
from .._grounding import codes, dates, numbers, times
from .._matching import folded
from .amounts import decimal_marks_in

FigureKind: TypeAlias = Literal["iban", "date", "time", "phone", "code", "amount"]
FigureValue: TypeAlias = Decimal | dates.Day | times.TimeOfDay | str

_CODE = re.compile(r"[a-z0-9]+(?:[-/_.:][a-z0-9]+|(?<=\d),\d{3})*")
_LETTERED_CODE = re.compile(r"[A-Z][-/_]\d|\d[-/_][A-Z](?![a-z])")
_PLAINLY_A_PHONE = re.compile(r"\+\d|\(\d+\) ?\d|0\d")
_SHORT_YEAR = re.compile(r"[^\W\d].*\s\d\d$")
_PAGE = re.compile(r"\b(?:pages?|pp?\.|slides?) ?(?:\d+(?:-|, | and | to ))?\Z")
_PERIOD = re.compile(rf"(?i)(?:fy)?{YEAR.pattern}|fy\d\d|[qh][1-4]")
_BILLIONS = re.compile(r"(?:[$\u00a3\u20ac]\d[\d.,]*|\d\.\d+)B\b")


class FigureReading(NamedTuple):
    """One way to read a stretch of a folded text."""

    kind: FigureKind
    text: str
    values: tuple[FigureValue, ...]
    """All that it can mean."""


class _FigureSpan(NamedTuple):
    reading: FigureReading
    start: int
    end: int

    def overlaps(self, other: "_FigureSpan") -> bool:
        return self.start < other.end and other.start < self.end


class Figure(NamedTuple):
    """A number, a date or a code. It is borne out if any of its readings is."""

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
    found = list(_readings(text))

    def written(one: _FigureSpan) -> str:
        return words[origins[one.start] : origins[one.end - 1] + 1]

    plain = [one for one in found if _is_plain(one.reading, written(one))]
    figures = []
    for one in _apart(plain, [one for one in found if one.reading.kind == "code"]):
        readings = tuple(other.reading for other in found if _covers(other, one))
        figures.append(Figure(_bare(written(one)), readings, _page(text, one)))
    return figures


def _apart(plain: list[_FigureSpan], codes: list[_FigureSpan]) -> list[_FigureSpan]:
    """Return stretches that do not overlap, in order, and that hold every digit between them."""
    taken: list[_FigureSpan] = []
    for one in plain:
        if not any(map(one.overlaps, taken)):
            taken.append(one)
    for code in codes:
        if _has_a_digit_left(code, taken):
            taken = [*(one for one in taken if not one.overlaps(code)), code]
    return sorted(taken, key=lambda one: one.start)


def _folded_with_origins(words: str) -> tuple[str, list[int]]:
    """Return a folded text, and for each of its characters the index of the one that it is from."""
    pieces = ["" if character in "*`" else folded(character) for character in words]
    for found in _BILLIONS.finditer(words):
        pieces[found.end() - 1] = "bn"
    return "".join(pieces), [at for at, piece in enumerate(pieces) for _ in piece]


def _readings(text: str) -> Iterator[_FigureSpan]:
    """Yield them in order of precedence, so that "5" is no figure of its own in "5 May 2024"."""
    phones = [(start, end) for start, end, _ in codes.phones(text)]
    found: dict[FigureKind, Iterable[tuple[int, int, Sequence[FigureValue]]]] = {
        "iban": codes.ibans(text),
        "date": dates.days(text),
        "time": times.times(text),
        "phone": ((start, end, codes.phone_keys(text[start:end])) for start, end in phones),
        "code": ((*c.span(), [c[0]]) for c in _CODE.finditer(text) if re.search(r"\d", c[0])),
        "amount": numbers.amounts(text, decimal_marks_in(text)),
    }
    for kind, spans in found.items():
        for start, end, values in sorted(spans, key=lambda span: span[0] - span[1]):
            yield _FigureSpan(FigureReading(kind, text[start:end], tuple(values)), start, end)


def _is_plain(reading: FigureReading, written: str) -> bool:
    """Whether it is surely of its kind, unlike the date in "clause 5 may apply"."""
    if reading.kind == "date":
        is_whole = all(isinstance(d, dates.Day) and d.year and d.day for d in reading.values)
        return not _SHORT_YEAR.search(written) and (is_whole or not written.islower())
    if reading.kind == "phone":
        return bool(_PLAINLY_A_PHONE.match(written))
    if reading.kind == "code":
        return bool(_LETTERED_CODE.search(written))
    return reading.kind != "iban" or written.isupper()


def _has_a_digit_left(code: _FigureSpan, taken: list[_FigureSpan]) -> bool:
    digits = (code.start + digit.start() for digit in re.finditer(r"\d", code.reading.text))
    return any(not any(one.start <= at < one.end for one in taken) for at in digits)


def _covers(other: _FigureSpan, figure: _FigureSpan) -> bool:
    """Whether it is another way to read all of a figure. An amount is more than its digits."""
    is_just_digits = other.reading.kind == "code" and not re.search("[a-z]", other.reading.text)
    if figure.reading.kind == "amount" and is_just_digits:
        return False
    return other.start <= figure.start and figure.end <= other.end


def _page(text: str, figure: _FigureSpan) -> int | None:
    digits = figure.reading.text
    is_a_page = _PAGE.search(text, max(0, figure.start - 20), figure.start)
    return int(digits) if is_a_page and re.fullmatch(r"\d{1,5}", digits) else None


def _bare(written: str) -> str:
    """Drop the brackets of an aside, and the full stop that a date may share with its sentence."""
    if written.startswith("(") and written.endswith(")"):
        return written[1:-1].strip()
    return written if written.lower().endswith(".m.") else written.rstrip(". ")
