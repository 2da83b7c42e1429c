"""Finds the tables among a region's rows, by how their runs line up.

extents (which rows) -> grid (which columns) -> wrapping (which lines make one row)
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ...wording import LIST_MARK, SECTION_NUMBER, is_figure
from ..rows import Runs
from .extents import extents_of, with_signs_attached
from .grid import Rule, grid_of
from .wrapping import TableRow, rows_of_table

_LEAST_FILLED = 0.4
"""Of its cells. The labels of a chart line up by chance, and fill fewer."""


class FoundTable(NamedTuple):
    """A table, and the printed rows that it takes up."""

    printed: range
    rows: list[TableRow]
    header_rows: int


def tables_in(rows: list[Runs], rules: Sequence[Rule]) -> Iterator[FoundTable]:
    """Yield the tables of one region, from the top."""
    rows = [with_signs_attached(row) for row in rows]
    for printed in extents_of(rows):
        grid = grid_of(rows[printed.start : printed.stop])
        if len(grid.columns) < 2:
            continue
        joined, header_rows = rows_of_table(grid, rules)
        if _is_table(joined):
            yield FoundTable(printed, joined, header_rows)


def _is_table(rows: list[TableRow]) -> bool:
    filled = [sum(map(bool, row)) for row in rows]
    across = [count for count in filled if count > 1]
    if len(across) < 2 or len(across) < len(rows) / 3:
        return False
    if sum(across) < _LEAST_FILLED * len(across) * len(rows[0]):
        return False
    return not _is_list(rows)


def _is_list(rows: list[TableRow]) -> bool:
    """Whether it is only marks or numbers, each before its text."""
    filled = ([cell for cell in row if cell] for row in rows)
    return all(_is_list_item(cells) for cells in filled if len(cells) > 1)


def _is_list_item(cells: list[Runs]) -> bool:
    if len(cells) != 2:
        return False
    mark, text = cells[0][0].text, cells[1][0].text
    is_mark = LIST_MARK.fullmatch(mark) or SECTION_NUMBER.fullmatch(mark)
    return bool(is_mark) and not is_figure(text)
