"""Tells which rows of a table name its columns."""

import re
from collections.abc import Sequence

from .wording import YEAR, is_figure

MOST_HEADER_ROWS = 8

_PERIOD = re.compile(
    rf"{YEAR.pattern}|\b(?:FY|Q|H) ?\d|\d ?(?:-|\u2013|to) ?\$?\d|\d ?(?:\+|or )|^\(\d\)$|000s"
)


def header_size(rows: Sequence[Sequence[str]]) -> int:
    """Return how many rows stand above the first that has a value.

    A table with no figures has no such row, and its first row is taken for its header.
    """
    first = next((n for n, row in enumerate(rows[: MOST_HEADER_ROWS + 1]) if has_values(row)), None)
    if first is None:
        return 1
    valued = _columns_with_values(rows[first : first + MOST_HEADER_ROWS])
    # A row with nothing over the values, such as "Assets:", belongs to the body.
    size = first
    while size and not any(cell and n in valued for n, cell in enumerate(rows[size - 1])):
        size -= 1
    return size


def has_values(row: Sequence[str]) -> bool:
    """Say whether a row has a figure after its first cell."""
    return any(map(is_value, row[1:]))


def _columns_with_values(rows: Sequence[Sequence[str]]) -> set[int]:
    return {column for row in rows for column, cell in enumerate(row[1:], 1) if is_value(cell)}


def is_value(cell: str) -> bool:
    """Say whether a cell is a figure, and not a year, date or range, which may name a column."""
    return bool(cell) and is_figure(cell) and not _PERIOD.search(cell)
