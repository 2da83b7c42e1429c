"""Finds all the places where each value stands."""

import re
import warnings
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from datetime import date, time
from decimal import Decimal
from functools import cached_property
from typing import Any, TypeAlias

from ..._extras import how_to_install
from .._matching import folded
from . import codes, dates, numbers
from .dates import Day
from .document import Occurrence, SearchText
from .texts import Misreadings, exact_places, key_of
from .unpunctuated import Unpunctuated

OccurrencesByRow: TypeAlias = dict[int, list[Occurrence]]
"""The places of one value, by row, from the top."""
_SpansByValue: TypeAlias = dict[Hashable, list[tuple[int, int]]]
_ValueReader: TypeAlias = Callable[[str], Iterable[tuple[int, int, Sequence[Hashable]]]]

# Accounts print money that goes out in brackets, and a field with such a name holds its size.
_OUTLAY = re.compile(
    r"(?i)(?<!un)paid|payment|purchase|capex|addition|expen[ds]|cost|dividend|depreciat|amorti[sz]"
    r"|discount|deduct"
)
# No amount, date, time or IBAN is longer.
_LONGEST_FIGURE = 42
_SHORTEST_CODE = 5
# A place that is longer has jumped to a later row, and covers none of the text between.
_LONGEST_UNBROKEN_PLACE = 1000
_MOMENT = re.compile(r"(\d{4}-\d\d-\d\d)[t ](\d\d:\d\d(?::\d\d)?)(?:\.\d+)?(?:z|[+-]\d\d:?\d\d)?")


def written(value: Any) -> str:
    """Return a value as folded text."""
    if isinstance(value, date | time):
        text = value.isoformat()
        return (
            text.removesuffix(":00") if isinstance(value, time) and len(text) == 8 else text.lower()
        )
    if isinstance(value, float):
        # 0.1 + 0.2 stands for 0.3.
        value = Decimal(f"{value:.15g}")
    return " ".join(folded(f"{value:f}" if isinstance(value, Decimal) else str(value)).split())


class Finder:
    """Reads a document once for each kind of value, and only if such a value is asked for."""

    def __init__(self, document: SearchText, values: Iterable[Any]) -> None:
        self._document = document
        texts = {written(value) for value in values if not _is_number(value)}
        self._exact = exact_places(document, filter(None, map(key_of, texts)))
        self._known: dict[tuple[bool, bool, str], OccurrencesByRow] = {}
        self._misread: dict[str, OccurrencesByRow] = {}
        self._misreadings = Misreadings(document)
        self._unpunctuated = Unpunctuated(document)
        self._has_warned = False

    def places(self, value: Any, label: str = "") -> OccurrencesByRow:
        """Return where a value stands, as it is or written otherwise."""
        is_number, text = _is_number(value), written(value)
        key = is_number, is_number and bool(_OUTLAY.search(label)), text
        if key not in self._known:
            found = self._of_number(text) if is_number else self._of_text(text)
            if key[1] and not text.startswith("-"):
                found += filter(self._is_an_outlay, self._of_number(f"-{text}"))
            self._known[key] = self._by_row(found)
        return self._known[key]

    def misread(self, value: Any, row: int | None = None) -> OccurrencesByRow:
        """Return where a text stands approximately: in a row, or anywhere."""
        text = written(value)
        if _is_number(value) or not re.search(r"[^\W\d_]", text) or _is_figure(text):
            return {}
        if row is None:
            if text not in self._misread:
                self._misread[text] = self._by_row(self._misreadings.anywhere(text))
            return self._misread[text]
        near = self._by_row(self._misreadings.near(text, [row])).get(row, [])
        # What is exactly another of the values is no misreading of this one.
        near = [p for p in near if not self._exact.get(key_of(self._document.words(p.tokens)))]
        return {row: near} if near else {}

    def dated_row(self, value: Any, row: int) -> int | None:
        """Return the last row up to this one that has any date, if the value is a date."""
        if _is_number(value) or not dates.days_in(written(value)):
            return None
        at = bisect_right(self._dated_rows, row)
        return self._dated_rows[at - 1] if at else None

    def _is_an_outlay(self, place: Occurrence) -> bool:
        """The row must say so too: in a list of purchases, brackets show a refund."""
        document = self._document
        row = document.words(document.rows[document.row_of(place)])
        return "(" in document.text[place.start : place.end] and bool(_OUTLAY.search(row))

    def _by_row(self, places: Iterable[Occurrence]) -> OccurrencesByRow:
        rows: OccurrencesByRow = defaultdict(list)
        end = -1
        for place in sorted(places, key=lambda p: (p.start, p.status != "exact")):
            if place.start >= end:
                rows[self._document.row_of(place)].append(place)
                is_unbroken = place.end - place.start < _LONGEST_UNBROKEN_PLACE
                end = place.end if is_unbroken else place.start + 1
        return dict(sorted(rows.items()))

    def _of_number(self, text: str) -> list[Occurrence]:
        value = Decimal(text)
        if not value.is_finite():
            return []
        found = self._of_amounts([value], text, f"{text}.0")
        if not found and re.fullmatch(r"[12]\d{3}", text):
            return self._look_up(self._days, [int(text)], text)
        if not found and text.isdecimal():
            return self._look_up(self._phones, [text, f"+{text}"], text)
        return found

    def _of_text(self, text: str) -> list[Occurrence]:
        exact = self._exact.get(key_of(text), [])
        if moment := _MOMENT.fullmatch(text):
            return exact or self._of_moment(*moment.groups())
        if iban := codes.iban_key(text):
            return exact + self._look_up(self._ibans, [iban], text)
        if not re.search(r"\d", text) or len(text) > _LONGEST_FIGURE:
            return exact or self._unpunctuated.places(text)
        if meant := dates.days_in(text):
            # 03/04/2027 could be either day, so only the same figures show that it is right.
            return exact + (self._of_day(meant[0], text) if len(meant) == 1 else [])
        if clock := dates.clock_in(text):
            return exact + self._look_up(self._clocks, [clock], text)
        phones = codes.phone_keys(text)
        found = self._look_up(self._phones, phones, text) if phones else []
        # Leading zeros make it a code.
        if not re.match(r"0\d", text) and (values := numbers.amount_in(text)):
            return self._of_written_amount(text, values, exact) + found
        return (exact or self._unpunctuated.places(text)) + found

    def _of_written_amount(
        self, text: str, values: list[Decimal], exact: list[Occurrence]
    ) -> list[Occurrence]:
        is_plain = bool(re.fullmatch(r"-?\d+(\.\d+)?", text))
        meant = [Decimal(text)] if is_plain else values[:1] if "%" in text else values
        amounts = [
            place
            for place in self._of_amounts(meant, text)
            if not numbers.currencies_differ(text, self._document.text[place.start : place.end])
        ]
        is_a_code = text.isdecimal() and len(text) >= _SHORTEST_CODE
        if is_plain and not is_a_code:
            # The same figures may stand in brackets, or in a date.
            starts = {token for place in amounts for token in place.tokens}
            exact = [place for place in exact if place.tokens[0] in starts]
        # Of "1,012", only the same figures show which reading is right.
        return exact + amounts if len(meant) == 1 else exact

    def _of_amounts(self, values: list[Decimal], *forms: str) -> list[Occurrence]:
        found = self._look_up(self._amounts, values, *forms)
        return list(filter(self._document.is_one_figure, found))

    def _of_day(self, day: Day, text: str) -> list[Occurrence]:
        found = self._look_up(self._days, [day], text)
        # A statement names the year once, and not in each row.
        if day.day and day.year and (day.year in self._days or day.year in self._amounts):
            found += self._look_up(self._days, [day._replace(year=None)], text)
        if not found and not self._has_warned and dates.has_unknown_month(self._document.text, day):
            self._has_warned = True
            warnings.warn(
                f"The date {text} may be written with a month's name that is not English. "
                f"Checking such dates needs babel. {how_to_install('dates')}",
                stacklevel=2,
            )
        return found

    def _of_moment(self, day: str, clock: str) -> list[Occurrence]:
        days, times = (
            self.places(day),
            self.places(clock.removesuffix(":00") if clock[5:] else clock),
        )
        found = []
        for row, places in days.items():
            near = [other for at in (row, row + 1, row - 1) for other in times.get(at, ())]
            for place in places if near or not clock.strip("0:") else ():
                tokens = sorted({*place.tokens, *(near[0].tokens if near else ())})
                found.append(place._replace(tokens=tokens, status="equivalent"))
        return found

    def _look_up(
        self, index: _SpansByValue, keys: Iterable[Hashable], *forms: str
    ) -> list[Occurrence]:
        text, place = self._document.text, self._document.place
        found = [
            place(start, end, "exact" if text[start:end] in forms else "equivalent")
            for key in keys
            for start, end in index.get(key, ())
        ]
        found = [p for p in found if not self._document.spans_cells(p)]
        return [p._replace(status="equivalent") if self._has_other_digits(p) else p for p in found]

    def _has_other_digits(self, place: Occurrence) -> bool:
        return bool(re.search(r"[^\D0-9]", self._document.tokens[place.tokens[0]].word.text))

    def _index(self, read: _ValueReader) -> _SpansByValue:
        index: _SpansByValue = defaultdict(list)
        for offset, stop in self._document.parts:
            for start, end, keys in read(self._document.text[offset:stop]):
                for key in set(keys):
                    index[key].append((offset + start, offset + end))
        return index

    @cached_property
    def _amounts(self) -> _SpansByValue:
        return self._index(lambda text: numbers.amounts(text, numbers.decimal_marks(text)))

    @cached_property
    def _days(self) -> _SpansByValue:
        return self._index(_days_and_years)

    @cached_property
    def _dated_rows(self) -> list[int]:
        document = self._document
        spans = (s for key, found in self._days.items() if isinstance(key, Day) for s in found)
        return sorted({document.tokens[document.token_at(start)].row for start, _ in spans})

    @cached_property
    def _clocks(self) -> _SpansByValue:
        return self._index(dates.clocks)

    @cached_property
    def _phones(self) -> _SpansByValue:
        return self._index(codes.phones)

    @cached_property
    def _ibans(self) -> _SpansByValue:
        return self._index(codes.ibans)


def _days_and_years(text: str) -> Iterator[tuple[int, int, list[Hashable]]]:
    for start, end, meant in dates.days(text):
        months = [day._replace(day=None) for day in meant]
        yield start, end, [*meant, *months, *(day.year for day in meant)]


def is_amount(value: Any) -> bool:
    """Say whether a value is a number, or a text that is one."""
    return _is_number(value) or (isinstance(value, str) and bool(numbers.amount_in(written(value))))


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float | Decimal)


def _is_figure(text: str) -> bool:
    """Whether a text with letters is an amount, a date, a time or an IBAN all the same."""
    if len(text) > _LONGEST_FIGURE or not re.search(r"\d", text):
        return False
    readers = (_MOMENT.fullmatch, numbers.amount_in, dates.days_in, dates.clock_in, codes.iban_key)
    return any(read(text) for read in readers)
