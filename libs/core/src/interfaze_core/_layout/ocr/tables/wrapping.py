"""Joins the printed lines of cells that wrap, so that each row of the table is one.

Two lines that each have a figure in the same column are never joined. Where the signs are weak,
a line stays a row of its own, with its words in their columns.
"""

from collections.abc import Sequence
from itertools import compress, pairwise
from typing import TypeAlias

from ...headers import has_values, header_size
from ...wording import BULLET, HYPHENS, is_figure, starts_small
from ..rows import Runs, text_in
from ..runs import middle
from .grid import Grid, GridLine, Rule
from .next_header import is_fields

TableRow: TypeAlias = list[Runs]
"""The runs of each cell, line after line."""

_WIDEST_LEADING = 1.6
"""In heights of the text, between two lines of one cell."""
_OVERLAPPING = 0.75
"""The lines of a cell that is centred beside another's are closer than this to them."""
_TIGHT = 0.85
"""Of the usual step between two rows. A line that is closer belongs to the row above."""
_MOST_LINES = 8
"""Of a row, that a new line is held against."""
_MOSTLY_RULED = 0.7
"""Of the lines with values. With a rule above so many, each row has its own."""
_FEWEST_RULES = 3
_MOST_FRAMING_RULES = 4
"""A table may have so many around its header and its totals, and none between its rows."""
_CONNECTIVES = frozenset(("and", "or", "of", "for", "to", "in", "on", "the", "from", "with", "by"))


def rows_of_table(grid: Grid, rules: Sequence[Rule]) -> tuple[list[TableRow], int]:
    """Return a table's rows, and how many of them are its header."""
    texts = [[text_in(cell) for cell in line.cells] for line in grid.lines]
    size = _header_lines(grid.lines, texts)
    body = _Body(grid, texts, rules)
    if size > 1:
        header = _header(grid.lines[:size])
        return header + body.rows(size, has_header=False), len(header)
    return body.rows(0, has_header=size == 1), size


def _header_lines(lines: list[GridLine], texts: list[list[str]]) -> int:
    size = header_size(texts)
    if size <= 1 or _is_wrapped_header(lines[:size], texts):
        return size
    return 0 if is_fields(_runs(lines[0])) else 1


def _holds_a_figure(cell: str) -> bool:
    return bool(cell) and is_figure(cell)


def _runs(line: GridLine) -> Runs:
    return [run for cell in line.cells for run in cell]


def _is_wrapped_header(lines: list[GridLine], texts: list[list[str]]) -> bool:
    """Whether the lines above the first value are names, and not rows that happen to lack one."""
    names, body = texts[: len(lines)], texts[len(lines) :]
    if any(is_fields(_runs(line)[1:] or _runs(line)) for line in lines[:-1]):
        return False
    if any(_holds_a_figure(row[0]) for row in names):
        return False
    if any(0 in line.spans for line in lines[1:]):
        return False
    is_full = all(map(all, names))
    valued = sum(map(has_values, body))
    return not is_full or (len(names[0]) > 2 and valued > len(names))


def _header(lines: list[GridLine]) -> list[TableRow]:
    """Return a row for each level of names over several columns, and one for the columns' own."""
    levels: list[GridLine] = []
    own: TableRow = [[] for _ in lines[0].cells]
    for index, line in enumerate(lines):
        spans = line.spans if index < len(lines) - 1 else {}
        spanning = _share_out(line, spans, own)
        if not spans:
            continue
        if levels and _is_same_level(levels[-1], spans):
            for cell, more in zip(levels[-1].cells, spanning, strict=True):
                cell += more
        else:
            levels.append(line._replace(cells=spanning))
    rows = [level.cells for level in levels]
    return [*rows, own] if any(own) else rows


def _share_out(line: GridLine, spans: dict[int, int], own: TableRow) -> TableRow:
    """Return a line's names over several columns, and add the others to the columns' `own`."""
    spanning: TableRow = [[] for _ in own]
    for column, cell in enumerate(line.cells):
        row = spanning if column in spans else own
        row[column] += cell
    return spanning


def _is_same_level(above: GridLine, spans: dict[int, int]) -> bool:
    """Whether each name is either the rest of the one above it, or has none above."""
    return all(
        (first, last) == other or last < other[0] or other[1] < first
        for first, last in spans.items()
        for other in above.spans.items()
    )


class _Body:
    """Decides, line by line, whether a new row begins."""

    def __init__(self, grid: Grid, texts: list[list[str]], rules: Sequence[Rule]) -> None:
        self._columns, self._lines = grid
        self._each = range(len(grid.columns))
        self._texts = texts
        self._figures = [list(map(_holds_a_figure, line)) for line in texts]
        self._valued = [any(line[1:]) for line in self._figures]
        self._numeric = set(filter(self._is_numeric, self._each))
        self._lower_case = set(filter(self._is_lower_case, self._each))
        self._steps = [0.0, *(below.y - above.y for above, below in pairwise(grid.lines))]
        self._row_step = self._usual_row_step()
        self._ruled = self._lines_under_rules(rules)
        self._is_boxed = len(self._ruled) >= max(_FEWEST_RULES, _MOSTLY_RULED * sum(self._valued))
        self._is_keyed = all(line[0] for line in compress(texts, self._valued))
        """Whether each line with a value has a label."""

    def rows(self, first: int, *, has_header: bool) -> list[TableRow]:
        """Return the rows for the lines from one on."""
        groups: list[list[int]] = []
        for index in range(first, len(self._lines)):
            is_first_values = has_header and len(groups) == 1 and self._valued[index]
            if groups and not is_first_values and self._goes_on(groups[-1], index):
                groups[-1].append(index)
            else:
                groups.append([index])
        return [self._row(group) for group in groups]

    def _row(self, group: list[int]) -> TableRow:
        lines = [self._lines[index] for index in group]
        return [[run for line in lines for run in line.cells[column]] for column in self._each]

    def _is_numeric(self, column: int) -> bool:
        figures = sum(line[column] for line in self._figures)
        filled = sum(bool(line[column]) for line in self._texts)
        return figures >= filled / 2

    def _is_lower_case(self, column: int) -> bool:
        """Whether all cells under a column's name start small, so that it is no sign of a wrap."""
        cells = [line[column] for line in self._texts[1:] if line[column]]
        return len(cells) > 1 and all(map(starts_small, cells))

    def _usual_row_step(self) -> float:
        """By the lines that have a label and more, and so surely start a row."""
        lines = zip(self._steps[1:], self._texts[1:], strict=True)
        return middle([step for step, cells in lines if cells[0] and any(cells[1:])] or [0])

    def _lines_under_rules(self, rules: Sequence[Rule]) -> set[int]:
        """Return the lines with a rule above them."""
        x = (self._columns[-1].left + self._columns[-1].right) / 2
        levels = [y for left, right, y in rules if left <= x <= right]
        return {
            index
            for index, (above, below) in enumerate(pairwise(self._lines), 1)
            if any(above.y < y < below.y for y in levels)
        }

    def _goes_on(self, group: list[int], index: int) -> bool:
        """Whether a line belongs to the row above. Rules decide first, then spacing, then words."""
        if index in self._ruled or self._clashes(group, index):
            return False
        if self._is_boxed_with(group, index):
            return True
        step, height = self._steps[index], self._lines[index].height
        if step > _WIDEST_LEADING * height:
            return False
        if step < _OVERLAPPING * min(height, self._row_step or height):
            return True
        if self._leads_the_next(index) or self._both_have_amounts(group, index):
            return False
        if self._is_in_a_form(group[-1], index):
            return sum(self._signs(group, index)) > 1
        return self._completes(group, index) or self._runs_on(group, index)

    def _both_have_amounts(self, group: list[int], index: int) -> bool:
        """As a debit and the next row's credit do, though in different columns."""
        amounts = self._numeric - {0}
        in_the_line = any(self._figures[index][column] for column in amounts)
        return in_the_line and any(self._figures[n][column] for n in group for column in amounts)

    def _is_in_a_form(self, above: int, index: int) -> bool:
        if not self._texts[index][0]:
            return False
        return is_fields(self._lines[above].cells[0]) or is_fields(self._lines[index].cells[0])

    def _completes(self, group: list[int], index: int) -> bool:
        """Whether a line and the row above make only one row's worth of label and values."""
        row_has_values = any(self._valued[n] for n in group)
        if row_has_values and self._valued[index]:
            return False
        if self._steps[index] < _TIGHT * self._row_step:
            return True
        return row_has_values and self._is_keyed and not self._texts[index][0]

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
        recent = group[-_MOST_LINES:]
        return any(self._cell_clashes(recent, index, column) for column in self._each)

    def _cell_clashes(self, recent: list[int], index: int, column: int) -> bool:
        text = self._texts[index][column]
        if not text:
            return False
        has_a_figure = any(self._figures[n][column] for n in recent)
        if column not in self._numeric:
            return has_a_figure and self._figures[index][column]
        if self._figures[index][column]:
            return any(self._texts[n][column] for n in recent)
        return has_a_figure and text[0].isupper()  # Such as "None", in place of a figure.

    def _is_boxed_with(self, group: list[int], index: int) -> bool:
        """Whether each row has its own rules, so that what is between two is one row."""
        if not self._is_boxed:
            return False
        is_label = not any(self._texts[n][column] for n in group for column in self._each[1:])
        if is_label and self._texts[group[-1]][0].endswith(":"):
            return False
        is_whole = all(self._texts[index]) and all(self._texts[group[0]])
        return not is_whole or self._runs_on(group, index) or len(self._ruled) > _MOST_FRAMING_RULES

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
        if starts_small(text) or text[0] == "(":
            follows_a_capital = before[0].isupper() and column not in self._lower_case
            return follows_a_capital or self._is_long_and_full(above, index, column)
        # With a capital, only a long cell goes on, and never a label.
        return column > 0 and before.count(" ") >= 2 and self._is_full(above, index, column)

    def _is_long_and_full(self, above: int, index: int, column: int) -> bool:
        """Where all cells are in lower case, two full lines are likelier to be two rows."""
        are_both_whole = all(self._texts[index]) and all(self._texts[above])
        fewest_spaces = 3 if are_both_whole else 1
        is_long = self._texts[above][column].count(" ") >= fewest_spaces
        return is_long and self._is_full(above, index, column)

    def _is_full(self, above: int, index: int, column: int) -> bool:
        """Whether the next word would not have fitted on the cell's line above."""
        word = self._lines[index].cells[column][0].extents[0]
        end = self._lines[above].cells[column][-1].right
        return end + word.right - word.left + word.height / 4 > self._columns[column].right
