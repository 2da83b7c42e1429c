"""Tells which rows of a table name its columns."""

import re
from collections.abc import Sequence

from .wording import YEAR, is_figure

MOST_HEADER_ROWS = 8
"""The most printed lines that a header has. The search for the first value ends there."""

# Figures that may name a column: "2024", "Q3", "18-24", "65+", a note's "(1)", and "000s".
_PERIOD = re.compile(
    rf"{YEAR.pattern}|\b(?:FY|Q|H) ?\d|\d ?(?:-|\u2013|to) ?\$?\d|\d ?(?:\+|or )|^\(\d\)$|000s"
)


def header_size(rows: Sequence[Sequence[str]]) -> int:
    """Return how many rows stand above the first that has a value.

    A table with no figures has no such row, and its first row is taken for its header.
    """
    first = _first_row_with_values(rows)
    if first is None:
        return 1
    value_columns = _columns_with_values(rows[first : first + MOST_HEADER_ROWS])
    # A row with nothing over the values, such as "Assets:", belongs to the body.
    size = first
    while size and not _fills_any(rows[size - 1], value_columns):
        size -= 1
    return size


def _first_row_with_values(rows: Sequence[Sequence[str]]) -> int | None:
    for index, row in enumerate(rows[: MOST_HEADER_ROWS + 1]):
        if has_values(row):
            return index
    return None


def _fills_any(row: Sequence[str], columns: set[int]) -> bool:
    return any(cell for column, cell in enumerate(row) if column in columns)


def has_values(row: Sequence[str]) -> bool:
    """Say whether a row has a value after its first cell."""
    return any(map(is_value, row[1:]))


def _columns_with_values(rows: Sequence[Sequence[str]]) -> set[int]:
    return {column for row in rows for column, cell in enumerate(row[1:], 1) if is_value(cell)}


def is_value(cell: str) -> bool:
    """Say whether a cell is a figure, and not a year, date or range, which may name a column."""
    return bool(cell) and is_figure(cell) and not _PERIOD.search(cell)
