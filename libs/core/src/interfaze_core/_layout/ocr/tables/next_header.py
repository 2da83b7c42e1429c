"""Tells where a table ends because the header of another begins, right below it."""

import re

from ...headers import MOST_HEADER_ROWS, has_values, is_value
from ...wording import is_figure, starts_small
from ..rows import Runs, text_in
from ..runs import Run

# A colon, but not that of a time such as 10:30.
_FIELD = re.compile(r"(?<!\d)[:\uff1a]")
_RECENT_ROWS = 3
"""A table's last rows, which show whether it has reached its fields or values."""


def is_fields(row: Runs) -> bool:
    """Say whether a row is of a form, as "Date: 4 May" is. It names no columns."""
    return any(_FIELD.search(run.text) for run in row)


def has_figures(row: Runs) -> bool:
    """Say whether a row has a figure after its first run, be it only a year."""
    return any(is_figure(run.text) for run in row[1:])


def starts_a_header(rows: list[Runs], index: int, table: list[Runs]) -> bool:
    """Say whether a row is the first of another table's header.

    Args:
        rows: Those of the region.
        index: That of the row.
        table: The rows of the table so far that have several runs.
    """
    names = _rows_above_values(rows[index : index + MOST_HEADER_ROWS + 1])
    if not names:
        return False
    return _has_more_columns(names, table) or _stands_under_figures(names, table)


def _rows_above_values(rows: list[Runs]) -> list[Runs]:
    """Return the rows before the first that has values, or none if no row has."""
    for index, row in enumerate(rows):
        if _has_values(row):
            return rows[:index]
    return []


def _has_more_columns(names: list[Runs], table: list[Runs]) -> bool:
    """Whether names start a wider table, as an invoice's items do below its number and date."""
    row, last = names[0], table[-1]
    if len(row) <= 2 or len(names) > 2:
        return False
    if is_fields(row) or has_figures(row):
        return False
    if len(row) <= len(last) and not is_fields(last):
        return False
    return any(is_fields(other) or _has_values(other) for other in table[-_RECENT_ROWS:])


def _stands_under_figures(names: list[Runs], table: list[Runs]) -> bool:
    """Whether names stand right under figures, as when a table repeats for another year."""
    last = table[-1]
    if not _has_values(last):
        return False
    if text_in(names[0]) == text_in(table[0]):
        return True
    # A row with a label is data, even if its cells are words such as "Free".
    texts = [last[0], *(run for run in last[1:] if not is_figure(run.text))]
    if not all(_is_a_name(run, texts) for run in names[0]):
        return False
    return any(sum(_is_a_name(run, texts) for run in row) > 1 for row in names)


def _is_a_name(run: Run, texts: list[Run]) -> bool:
    """Whether a run is neither the rest of a text above it, nor a note such as "(est.)"."""
    if any(text.left < run.right and run.left < text.right for text in texts):
        return False
    return run.text[0].isalnum() and not (starts_small(run.text) or is_value(run.text))


def _has_values(row: Runs) -> bool:
    return has_values([run.text for run in row])
