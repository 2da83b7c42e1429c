"""A value of the data as the search sees it: its folded text, its kind and its places."""

import re
from datetime import date, time
from decimal import Decimal
from typing import Any, NamedTuple, TypeAlias

from .._matching import folded
from . import codes, dates, numbers, times
from .document import Occurrence

OccurrencesByRow: TypeAlias = dict[int, list[Occurrence]]
"""The places of one value, by row, from the top."""

# No amount, date, time or IBAN is longer.
_LONGEST_FIGURE = 42
TIMESTAMP = re.compile(r"(\d{4}-\d\d-\d\d)[t ](\d\d:\d\d(?::\d\d)?)(?:\.\d+)?(?:z|[+-]\d\d:?\d\d)?")


class FieldValue(NamedTuple):
    """One checked value of the data, with all its places."""

    path: str
    column: str
    """Its path within its list item, without indexes."""
    label: str
    value: object
    places: OccurrencesByRow

    @property
    def is_a_tag(self) -> bool:
        """Whether it is in an inner list of plain values, which has no column of its own."""
        return self.column.endswith("]")


def folded_value(value: Any) -> str:
    """Return a value as folded text."""
    if isinstance(value, time) and len(value.isoformat()) == len("hh:mm:ss"):
        return value.isoformat().removesuffix(":00")
    if isinstance(value, date | time):
        return value.isoformat().lower()
    if isinstance(value, float):
        # A float has 15 reliable digits, so 0.1 + 0.2 stands for 0.3.
        value = Decimal(f"{value:.15g}")
    text = f"{value:f}" if isinstance(value, Decimal) else str(value)
    return " ".join(folded(text).split())


def is_amount(value: Any) -> bool:
    """Say whether a value is a number, or a text that is one."""
    if isinstance(value, str):
        return bool(numbers.amount_in(folded_value(value)))
    return is_a_number(value)


def is_a_number(value: Any) -> bool:
    return isinstance(value, int | float | Decimal)


def may_be_a_figure(text: str) -> bool:
    return len(text) <= _LONGEST_FIGURE and bool(re.search(r"\d", text))


def is_a_figure(text: str) -> bool:
    """Whether a text with letters is an amount, a date, a time or an IBAN all the same."""
    if not may_be_a_figure(text):
        return False
    readers = (
        TIMESTAMP.fullmatch,
        numbers.amount_in,
        dates.days_in,
        times.time_in,
        codes.iban_key,
    )
    return any(read(text) for read in readers)
