"""Joins the printed lines of cells that wrap, so that each row of the table is one.

Two lines that each have a figure in the same column are never joined. Where the signs are weak,
a line stays a row of its own, with its words in their columns.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import TypeAlias

from ...headers import has_values, header_size
from ...wording import BULLET, HYPHENS, is_figure, starts_small
from ..rows import Runs, text_in
from ..runs import middle
from .extents import is_fields
from .grid import Grid, GridLine

TableRow: TypeAlias = list[Runs]
"""The runs of each cell, line after line."""

_WIDEST_LEADING = 1.6
"""In heights of the text, between two lines of one cell."""
_OVERLAPPING = 0.75
_TIGHT = 0.85
"""Of the usual step between two rows. A line that is closer belongs to the row above."""
_MOST_LINES = 8
"""Of a row, that a new line is held against."""
_CONNECTIVES = frozenset(("and", "or", "of", "for", "to", "in", "on", "the", "from", "with", "by"))


def rows_of_table(
    grid: Grid, rules: Sequence[tuple[float, float, float]]
) -> tuple[list[TableRow], int]:
    """Return a table's rows, and how many of them are its header."""
    texts = [[text_in(cell) for cell in line.cells] for line in grid.lines]
    figures = [[bool(text) and is_figure(text) for text in line] for line in texts]
    size = header_size(texts)
    if size > 1 and not _is_wrapped_header(grid.lines[:size], texts):
        size = 0 if is_fields(_runs(grid.lines[0])) else 1
    header = _header(grid.lines[:size]) if size > 1 else []
    first = size if header else 0
    rows = _Body(grid, texts, figures, rules).rows(first, has_header=size == 1)
    return [*header, *rows], len(header) or size


def _runs(line: GridLine) -> Runs:
    return [run for cell in line.cells for run in cell]


def _is_wrapped_header(lines: list[GridLine], texts: list[list[str]]) -> bool:
    """Whether the lines above the first value are names, and not rows that happen to lack one."""
    names, body = texts[: len(lines)], texts[len(lines) :]
    if any(is_fields(_runs(line)[1:] or _runs(line)) for line in lines[:-1]):
        return False
    if any(row[0] and is_figure(row[0]) for row in names) or any(0 in x.spans for x in lines[1:]):
        return False
    is_full = all(all(row) for row in names)
    valued = sum(map(has_values, body))
    return not is_full or (len(names[0]) > 2 and valued > len(names))


def _header(lines: list[GridLine]) -> list[TableRow]:
    """Return a row for each level of names over several columns, and one for the columns' own."""
    width = len(lines[0].cells)
    levels: list[GridLine] = []
    own: TableRow = [[] for _ in range(width)]
    for index, line in enumerate(lines):
        spans = line.spans if index < len(lines) - 1 else {}
        spanning: TableRow = [[] for _ in range(width)]
        for column, cell in enumerate(line.cells):
            (spanning if column in spans else own)[column] += cell
        if not spans:
            continue
        if levels and _is_same_level(levels[-1], spans):
            for cell, more in zip(levels[-1].cells, spanning, strict=True):
                cell += more
        else:
            levels.append(line._replace(cells=spanning))
    return [*(level.cells for level in levels), *([own] if any(own) else [])]


def _is_same_level(above: GridLine, spans: dict[int, int]) -> bool:
    """Whether each name is either the rest of the one above it, or has none above."""
    return all(
        (first, last) == other or last < other[0] or other[1] < first
        for first, last in spans.items()
        for other in above.spans.items()
    )


class _Body:
    """Decides, line by line, whether a new row begins."""

    def __init__(
        self,
        grid: Grid,
        texts: list[list[str]],
        figures: list[list[bool]],
        rules: Sequence[tuple[float, float, float]],
    ) -> None:
        self._columns, self._lines = grid
        self._texts, self._figures = texts, figures
        self._steps = [0.0, *(below.y - above.y for above, below in pairwise(grid.lines))]
        self._valued = [any(line[1:]) for line in figures]
        self._numeric = {
            column
            for column in self._each
            if 2 * sum(line[column] for line in figures) >= sum(bool(t[column]) for t in texts)
        }
        self._ruled = self._lines_under_rules(rules)
        self._is_boxed = len(self._ruled) >= max(3, 0.7 * sum(self._valued))
        starts = [n for n, line in enumerate(texts) if n and line[0] and any(line[1:])]
        self._row_step = middle([self._steps[n] for n in starts] or [0])
        self._is_keyed = all(line[0] for line, v in zip(texts, self._valued, strict=True) if v)

    def rows(self, first: int, *, has_header: bool) -> list[TableRow]:
        """Return the rows for the lines from one on."""
        groups: list[list[int]] = []
        for index in range(first, len(self._lines)):
            is_first_values = has_header and len(groups) == 1 and self._valued[index]
            if groups and not is_first_values and self._goes_on(groups[-1], index):
                groups[-1].append(index)
            else:
                groups.append([index])
        return [
            [[run for n in group for run in self._lines[n].cells[column]] for column in self._each]
            for group in groups
        ]

    @property
    def _each(self) -> range:
        return range(len(self._columns))

    def _lines_under_rules(self, rules: Sequence[tuple[float, float, float]]) -> set[int]:
        """Return the lines with a rule above them."""
        x = (self._columns[-1].left + self._columns[-1].right) / 2
        levels = [y for left, right, y in rules if left <= x <= right]
        return {
            index
            for index, (above, below) in enumerate(pairwise(self._lines), 1)
            if any(above.y < y < below.y for y in levels)
        }

    def _goes_on(self, group: list[int], index: int) -> bool:
        line = self._lines[index]
        if index in self._ruled or self._clashes(group, index):
            return False
        if self._is_boxed_with(group, index):
            return True
        if self._steps[index] > _WIDEST_LEADING * line.height:
            return False
        # The lines of a cell that is centred beside another's overlap them.
        if self._steps[index] < _OVERLAPPING * min(line.height, self._row_step or line.height):
            return True
        if self._leads_the_next(index):
            return False
        if self._texts[index][0] and any(
            is_fields(self._lines[n].cells[0]) for n in (group[-1], index)
        ):
            return sum(self._signs(group, index)) > 1
        has_values = any(self._valued[n] for n in group)
        if self._steps[index] < _TIGHT * self._row_step and not (
            has_values and self._valued[index]
        ):
            return True
        if not self._texts[index][0] and has_values and not self._valued[index]:
            return self._is_keyed or self._runs_on(group, index)
        return self._runs_on(group, index)

    def _leads_the_next(self, index: int) -> bool:
        """Whether a line with no value is nearer to the values below, as in cells that sit low."""
        if self._valued[index]:
            return False
        for below in range(index + 1, min(index + _MOST_LINES, len(self._lines))):
            if self._steps[below] >= _TIGHT * self._steps[index]:
                return False
            if self._valued[below]:
                return True
        return False

    def _clashes(self, group: list[int], index: int) -> bool:
        """Whether a line has a value of its own where the row has something."""
        for column, text in enumerate(self._texts[index]):
            above = [n for n in group[-_MOST_LINES:] if text and self._texts[n][column]]
            has_a_figure = any(self._figures[n][column] for n in above)
            if self._figures[index][column]:
                if has_a_figure or (above and column in self._numeric):
                    return True
            elif has_a_figure and column in self._numeric and text[0].isupper():
                return True
        return False

    def _is_boxed_with(self, group: list[int], index: int) -> bool:
        """Whether each row has its own rules, so that what is between two is one row."""
        if not self._is_boxed:
            return False
        is_label = not any(self._texts[n][column] for n in group for column in self._each[1:])
        if is_label and self._texts[group[-1]][0].endswith(":"):
            return False
        is_whole = all(self._texts[index]) and all(self._texts[group[0]])
        return not is_whole or self._runs_on(group, index) or len(self._ruled) > 4

    def _runs_on(self, group: list[int], index: int) -> bool:
        """Whether the words show that the line's cells go on with those above."""
        signs = self._signs(group, index)
        if not self._texts[index][0]:
            return any(signs)
        return signs[:1] == [True] or sum(signs) > 1

    def _signs(self, group: list[int], index: int) -> list[bool]:
        """For each cell of a line that stands under another, whether it goes on with that."""
        signs = []
        for column, text in enumerate(self._texts[index]):
            above = next((n for n in reversed(group) if self._texts[n][column]), None)
            if text and above is not None:
                signs.append(self._cell_runs_on(above, index, column))
        return signs

    def _cell_runs_on(self, above: int, index: int, column: int) -> bool:
        before, text = self._texts[above][column], self._texts[index][column]
        if self._figures[above][column]:
            return False
        if before[-1] in f",/&{HYPHENS}" or before.rpartition(" ")[2] in _CONNECTIVES:
            return True
        if column and BULLET.match(text):
            return True
        is_full = self._is_full(above, index, column)
        if starts_small(text) or text[0] == "(":
            is_sparse = not all(self._texts[index]) or not all(self._texts[above])
            is_long = before.count(" ") >= (1 if is_sparse else 3)
            return before[0].isupper() or (is_full and is_long)
        return bool(column) and is_full and before.count(" ") >= 2

    def _is_full(self, above: int, index: int, column: int) -> bool:
        """Whether the next word would not have fitted on the cell's line above."""
        word = self._lines[index].cells[column][0].extents[0]
        end = self._lines[above].cells[column][-1].right
        return end + word.right - word.left + word.height / 4 > self._columns[column].right
