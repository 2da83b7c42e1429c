"""Finds the tables among a region's rows, by how their runs line up.

1. `extents.py` finds the stretches of rows whose gaps line up. `next_header.py` tells it where a
   second table begins right below the first.
2. `grid.py` finds the columns of a stretch, and puts each run in one.
3. `header_rows.py` and `wrapping.py` join printed lines into the rows of the header and the body.
4. What turns out too sparse, or only a list, is dropped here.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from ...wording import LIST_MARK, SECTION_NUMBER, is_figure
from ..rows import Runs, text_in
from .extents import extents_of, with_signs_attached
from .grid import Grid, Rule, TableRow, grid_of
from .header_rows import count_header_lines, join_header_lines
from .wrapping import Body

_LEAST_FILLED = 0.4
"""The share of its cells that a table fills. A chart's labels line up too, but fill fewer."""
_MOST_ROWS_PER_ROW_ACROSS = 3
"""With more rows than this for each that has several cells, they are prose with a few gaps."""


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
        joined, header_rows = _join_lines(grid, rules)
        if _is_table(joined):
            yield FoundTable(printed, joined, header_rows)


def _join_lines(grid: Grid, rules: Sequence[Rule]) -> tuple[list[TableRow], int]:
    """Return a table's rows, and how many of them are its header."""
    texts = [list(map(text_in, line.cells)) for line in grid.lines]
    size = count_header_lines(grid.lines, texts)
    body = Body(grid, texts, rules)
    if size > 1:
        header = join_header_lines(grid.lines[:size])
        return header + body.rows(size, has_header=False), len(header)
    # A header of one line is joined like the body, since its names may wrap into the next line.
    return body.rows(0, has_header=size == 1), size


def _is_table(rows: list[TableRow]) -> bool:
    """Whether enough rows have several cells, and those rows are full enough."""
    filled = [sum(map(bool, row)) for row in rows]
    across = [count for count in filled if count > 1]
    if len(across) < 2 or len(rows) > _MOST_ROWS_PER_ROW_ACROSS * len(across):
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
