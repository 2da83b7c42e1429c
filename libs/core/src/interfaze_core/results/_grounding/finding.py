"""Finds all the places where each value is printed, as it is or in another notation.

Texts are found in one pass over the document (`texts`). For each other kind of value, the document
is read once into an index, from what a figure means to where it is printed.
"""

import re
import warnings
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from decimal import Decimal
from functools import cached_property
from typing import Any, TypeAlias

from ..._extras import how_to_install
from . import codes, dates, numbers, times
from .dates import Day
from .document import Occurrence, SearchText
from .misreadings import Misreadings
from .texts import exact_places, search_key
from .unpunctuated import Unpunctuated
from .values import (
    TIMESTAMP,
    OccurrencesByRow,
    folded_value,
    is_a_figure,
    is_a_number,
    may_be_a_figure,
)

_SpansByValue: TypeAlias = dict[Hashable, list[tuple[int, int]]]
_ValueReader: TypeAlias = Callable[[str], Iterable[tuple[int, int, Sequence[Hashable]]]]

# Accounts print money that goes out in brackets, and a field with such a name holds its size.
_OUTLAY = re.compile(
    r"(?i)(?<!un)paid|payment|purchase|capex|addition|expen[ds]|cost|dividend|depreciat|amorti[sz]"
    r"|discount|deduct"
)
# A string of this many digits may be a code, which matches wherever it is printed.
_SHORTEST_CODE = 5
# A place that is longer has jumped to a later row, and covers none of the text between.
_LONGEST_UNBROKEN_PLACE = 1000


class Finder:
    """Reads a document once for each kind of value, and only if such a value is asked for."""

    def __init__(self, document: SearchText, values: Iterable[Any]) -> None:
        self._document = document
        texts = {folded_value(value) for value in values if not is_a_number(value)}
        self._exact = exact_places(document, filter(None, map(search_key, texts)))
        self._known: dict[tuple[bool, bool, str], OccurrencesByRow] = {}
        self._misread: dict[str, OccurrencesByRow] = {}
        self._misreadings = Misreadings(document)
        self._unpunctuated = Unpunctuated(document)
        self._has_warned = False

    def places(self, value: Any, label: str = "") -> OccurrencesByRow:
        """Return where a value is printed. Equal values get the very same object."""
        text = folded_value(value)
        is_number = is_a_number(value)
        is_an_outlay = is_number and bool(_OUTLAY.search(label))
        key = is_number, is_an_outlay, text
        if key not in self._known:
            found = self._find_number(text) if is_number else self._find_text(text)
            if is_an_outlay and not text.startswith("-"):
                found += filter(self._is_an_outlay, self._find_number(f"-{text}"))
            self._known[key] = self._group_by_row(found)
        return self._known[key]

    def misread(self, value: Any, row: int | None = None) -> OccurrencesByRow:
        """Return where a text stands approximately: in a row, or anywhere."""
        text = folded_value(value)
        has_letters = re.search(r"[^\W\d_]", text)
        # A figure that is nearly right is wrong.
        if is_a_number(value) or not has_letters or is_a_figure(text):
            return {}
        if row is None:
            if text not in self._misread:
                self._misread[text] = self._group_by_row(self._misreadings.anywhere(text))
            return self._misread[text]
        near = self._group_by_row(self._misreadings.near(text, [row])).get(row, [])
        near = [place for place in near if not self._is_another_value(place)]
        return {row: near} if near else {}

    def dated_row(self, value: Any, row: int) -> int | None:
        """Return the last row up to this one that has any date, if the value is a date."""
        if is_a_number(value) or not dates.days_in(folded_value(value)):
            return None
        at = bisect_right(self._dated_rows, row)
        return self._dated_rows[at - 1] if at else None

    def _is_another_value(self, place: Occurrence) -> bool:
        """Whether a place is exactly one of the data's texts, and so no misreading of another."""
        return bool(self._exact.get(search_key(self._document.words(place.tokens))))

    def _is_an_outlay(self, place: Occurrence) -> bool:
        """Whether it is in brackets in a row that names an outlay. Elsewhere it may be a refund."""
        document = self._document
        row = document.words(document.rows[document.row_of(place)])
        return "(" in document.text_at(place) and bool(_OUTLAY.search(row))

    def _group_by_row(self, places: Iterable[Occurrence]) -> OccurrencesByRow:
        """Group places by row. Of two that overlap the first is kept, or else the exact one."""
        rows: OccurrencesByRow = defaultdict(list)
        end = -1
        for place in sorted(places, key=lambda p: (p.start, p.status != "exact")):
            if place.start >= end:
                rows[self._document.row_of(place)].append(place)
                is_unbroken = place.end - place.start < _LONGEST_UNBROKEN_PLACE
                end = place.end if is_unbroken else place.start + 1
        return dict(sorted(rows.items()))

    def _find_number(self, text: str) -> list[Occurrence]:
        value = Decimal(text)
        if not value.is_finite():
            return []
        if found := self._find_amounts([value], text, f"{text}.0"):
            return found
        # It may be the year of a date, or a phone number that the schema made a number.
        if re.fullmatch(r"[12]\d{3}", text):
            return self._look_up(self._days, [int(text)], text)
        if text.isdecimal():
            return self._look_up(self._phones, [text, f"+{text}"], text)
        return []

    def _find_text(self, text: str) -> list[Occurrence]:
        """Find a text as it is, and in the other notations of the kind of value that it holds."""
        exact = self._exact.get(search_key(text), [])
        if timestamp := TIMESTAMP.fullmatch(text):
            return exact or self._find_timestamp(*timestamp.groups())
        if iban := codes.iban_key(text):
            return exact + self._look_up(self._ibans, [iban], text)
        if may_be_a_figure(text):
            return self._find_figure_text(text, exact)
        return exact or self._unpunctuated.places(text)

    def _find_figure_text(self, text: str, exact: list[Occurrence]) -> list[Occurrence]:
        """Find a short text with digits: as a date, a time, an amount or a phone number."""
        if days := dates.days_in(text):
            # 03/04/2027 could be either day, so only the same figures show that it is right.
            return exact + (self._find_day(days[0], text) if len(days) == 1 else [])
        if clock := times.time_in(text):
            return exact + self._look_up(self._times, [clock], text)
        phone_keys = codes.phone_keys(text)
        phones = self._look_up(self._phones, phone_keys, text) if phone_keys else []
        # Leading zeros make it a code.
        if not re.match(r"0\d", text) and (values := numbers.amount_in(text)):
            return self._find_amount_text(text, values, exact) + phones
        return (exact or self._unpunctuated.places(text)) + phones

    def _find_amount_text(
        self, text: str, values: list[Decimal], exact: list[Occurrence]
    ) -> list[Occurrence]:
        """Find an amount that the data gives as a string, such as "$1,200"."""
        is_plain = bool(re.fullmatch(r"-?\d+(\.\d+)?", text))
        if is_plain:
            values = [Decimal(text)]
        elif "%" in text:
            values = values[:1]  # As it is printed, and not as a fraction.
        amounts = [
            place
            for place in self._find_amounts(values, text)
            if not numbers.currencies_differ(text, self._document.text_at(place))
        ]
        is_a_code = text.isdecimal() and len(text) >= _SHORTEST_CODE
        if is_plain and not is_a_code:
            # The same digits may be in brackets or in a date, where they are another value.
            exact = _starting_within(exact, amounts)
        # Of "1,012", only the same figures show which reading is right.
        return exact + amounts if len(values) == 1 else exact

    def _find_amounts(self, values: list[Decimal], *forms: str) -> list[Occurrence]:
        found = self._look_up(self._amounts, values, *forms)
        return list(filter(self._document.is_one_figure, found))

    def _find_day(self, day: Day, text: str) -> list[Occurrence]:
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

    def _find_timestamp(self, day: str, clock: str) -> list[Occurrence]:
        """Find a date that has its time in the same row, or in the row below or above."""
        has_seconds = len(clock) > len("hh:mm")
        is_midnight = not clock.strip("0:")
        days = self.places(day)
        time_places = self.places(clock.removesuffix(":00") if has_seconds else clock)
        found = []
        for row, places in days.items():
            near = [time_places[at][0] for at in (row, row + 1, row - 1) if at in time_places]
            # A schema may force a time on a plain date, so midnight need not be printed.
            if not near and not is_midnight:
                continue
            time_tokens = near[0].tokens if near else ()
            for place in places:
                tokens = sorted({*place.tokens, *time_tokens})
                found.append(place._replace(tokens=tokens, status="equivalent"))
        return found

    def _look_up(
        self, index: _SpansByValue, keys: Iterable[Hashable], *exact_forms: str
    ) -> list[Occurrence]:
        """Return the places of some keys. Those printed in one of `exact_forms` are exact."""
        found = []
        for key in keys:
            for start, end in index.get(key, ()):
                place = self._document.place(start, end, "equivalent")
                if self._document.spans_cells(place):
                    continue
                is_the_same = self._document.text_at(place) in exact_forms
                if is_the_same and not self._has_non_ascii_digits(place):
                    place = place._replace(status="exact")
                found.append(place)
        return found

    def _has_non_ascii_digits(self, place: Occurrence) -> bool:
        return bool(re.search(r"[^\D0-9]", self._document.tokens[place.tokens[0]].word.text))

    def _build_index(self, read: _ValueReader) -> _SpansByValue:
        index: _SpansByValue = defaultdict(list)
        for offset, stop in self._document.parts:
            for start, end, keys in read(self._document.text[offset:stop]):
                for key in set(keys):
                    index[key].append((offset + start, offset + end))
        return index

    @cached_property
    def _amounts(self) -> _SpansByValue:
        return self._build_index(lambda text: numbers.amounts(text, numbers.decimal_marks(text)))

    @cached_property
    def _days(self) -> _SpansByValue:
        return self._build_index(_days_and_years)

    @cached_property
    def _dated_rows(self) -> list[int]:
        rows: set[int] = set()
        for key, spans in self._days.items():
            if isinstance(key, Day):
                tokens = (self._document.token_at(start) for start, _ in spans)
                rows.update(self._document.tokens[token].row for token in tokens)
        return sorted(rows)

    @cached_property
    def _times(self) -> _SpansByValue:
        return self._build_index(times.times)

    @cached_property
    def _phones(self) -> _SpansByValue:
        return self._build_index(codes.phones)

    @cached_property
    def _ibans(self) -> _SpansByValue:
        return self._build_index(codes.ibans)


def _days_and_years(text: str) -> Iterator[tuple[int, int, list[Hashable]]]:
    """Yield each date, which is also a place of its month and of its year."""
    for start, end, readings in dates.days(text):
        months = [day._replace(day=None) for day in readings]
        yield start, end, [*readings, *months, *(day.year for day in readings)]


def _starting_within(places: list[Occurrence], others: list[Occurrence]) -> list[Occurrence]:
    """Return the places whose first token belongs to one of the others."""
    tokens = {token for other in others for token in other.tokens}
    return [place for place in places if place.tokens[0] in tokens]
