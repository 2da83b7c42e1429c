"""Joins the printed lines of cells that wrap, so that each row of the table is one.

Two lines that each have a figure in the same column are never joined. Where the signs are weak,
a line stays a row of its own, with its words in their columns.
"""

from collections.abc import Sequence
from itertools import compress, pairwise

from ...wording import BULLET, HYPHENS, starts_small
from ..runs import middle
from .grid import Grid, Rule, TableRow
from .header_rows import holds_a_figure
from .next_header import is_fields

_WIDEST_LEADING = 1.6
"""The largest step between two lines of one cell."""
_OVERLAPPING = 0.75
"""The lines of a cell that is centred beside another's are closer than this to them."""
_TIGHT = 0.85
"""A line that is closer than this share of the usual step between rows joins the row above."""
_SPACE = 0.25
"""The usual width of a space."""
_MOST_LINES = 8
"""A line is compared with at most this many others, which keeps the work linear."""
_MOSTLY_RULED = 0.7
"""With rules for this share of the lines that have values, each row has its own rule."""
_FEWEST_RULES = 3
"""Fewer rules than this say nothing about the rows."""
_MOST_FRAMING_RULES = 4
"""A table may have so many around its header and its totals, and none between its rows."""
# A cell's line that ends with one of these words goes on in the next.
_CONNECTIVES = frozenset(("and", "or", "of", "for", "to", "in", "on", "the", "from", "with", "by"))


class Body:
    """Decides, line by line, whether a new row begins.

    Lines are given by their indexes. A `group` is the lines of the row so far, and a "label" is
    the text in the first column.
    """

    def __init__(self, grid: Grid, texts: list[list[str]], rules: Sequence[Rule]) -> None:
        self._columns, self._lines = grid
        self._column_indexes = range(len(grid.columns))
        self._texts = texts
        self._figures = [list(map(holds_a_figure, line)) for line in texts]
        """For each cell of each line, whether it is a figure."""
        self._has_values = [any(line[1:]) for line in self._figures]
        """For each line, whether it has a figure after its label."""
        self._numeric = set(filter(self._is_numeric, self._column_indexes))
        self._lower_case = set(filter(self._is_lower_case, self._column_indexes))
        self._steps = [0.0, *(below.y - above.y for above, below in pairwise(grid.lines))]
        self._row_step = self._usual_row_step()
        self._under_rules = self._lines_under_rules(rules)
        self._is_ruled = len(self._under_rules) >= max(
            _FEWEST_RULES, _MOSTLY_RULED * sum(self._has_values)
        )
        """Whether each row has its own rule."""
        self._values_have_labels = all(line[0] for line in compress(texts, self._has_values))
        """Whether each line with a value has a label."""

    def rows(self, first: int, *, has_header: bool) -> list[TableRow]:
        """Return the rows for the lines from one on."""
        groups: list[list[int]] = []
        for index in range(first, len(self._lines)):
            is_first_values = has_header and len(groups) == 1 and self._has_values[index]
            if groups and not is_first_values and self._joins_row(groups[-1], index):
                groups[-1].append(index)
            else:
                groups.append([index])
        return [self._row(group) for group in groups]

    def _row(self, group: list[int]) -> TableRow:
        lines = [self._lines[index] for index in group]
        return [
            [run for line in lines for run in line.cells[column]] for column in self._column_indexes
        ]

    def _is_numeric(self, column: int) -> bool:
        figures = sum(line[column] for line in self._figures)
        filled = sum(bool(line[column]) for line in self._texts)
        return figures >= filled / 2

    def _is_lower_case(self, column: int) -> bool:
        """Whether all cells under a column's name start small, so that it is no sign of a wrap."""
        cells = [line[column] for line in self._texts[1:] if line[column]]
        return len(cells) > 1 and all(map(starts_small, cells))

    def _usual_row_step(self) -> float:
        """Return the median step to lines that surely start a row: they have a label and more."""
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

    def _joins_row(self, group: list[int], index: int) -> bool:
        """Whether a line belongs to the row above. Rules decide first, then spacing, then words."""
        if index in self._under_rules or self._clashes(group, index):
            return False
        if self._joins_by_rules(group, index):
            return True
        step, height = self._steps[index], self._lines[index].height
        if step > _WIDEST_LEADING * height:
            return False
        if step < _OVERLAPPING * min(height, self._row_step or height):
            return True
        return self._joins_by_content(group, index)

    def _joins_by_content(self, group: list[int], index: int) -> bool:
        """Whether a line belongs to the row above, where neither rules nor spacing settle it."""
        if self._belongs_below(index) or self._both_have_amounts(group, index):
            return False
        if self._is_in_a_form(group[-1], index):
            # Each line of a form is a field of its own, unless several cells say otherwise.
            return sum(self._continuing_cells(group, index)) > 1
        return self._completes_row(group, index) or self._text_continues(group, index)

    def _both_have_amounts(self, group: list[int], index: int) -> bool:
        """Whether the line and the row each have an amount, such as a debit and a credit."""
        amounts = self._numeric - {0}
        in_the_line = any(self._figures[index][column] for column in amounts)
        return in_the_line and any(self._figures[n][column] for n in group for column in amounts)

    def _is_in_a_form(self, above: int, index: int) -> bool:
        if not self._texts[index][0]:
            return False
        return is_fields(self._lines[above].cells[0]) or is_fields(self._lines[index].cells[0])

    def _completes_row(self, group: list[int], index: int) -> bool:
        """Whether a line and the row above make only one row's worth of label and values."""
        row_has_values = any(self._has_values[n] for n in group)
        if row_has_values and self._has_values[index]:
            return False
        if self._steps[index] < _TIGHT * self._row_step:
            return True
        return row_has_values and self._values_have_labels and not self._texts[index][0]

    def _belongs_below(self, index: int) -> bool:
        """Whether a line with no value is nearer to the values below, as in cells that sit low."""
        if self._has_values[index]:
            return False
        for below in range(index + 1, min(index + _MOST_LINES, len(self._lines))):
            if self._steps[below] >= _TIGHT * self._steps[index]:
                return False
            if self._has_values[below]:
                return True
        return False

    def _clashes(self, group: list[int], index: int) -> bool:
        """Whether a line has a value of its own where the row has something."""
        recent = group[-_MOST_LINES:]
        return any(self._cell_clashes(recent, index, column) for column in self._column_indexes)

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

    def _joins_by_rules(self, group: list[int], index: int) -> bool:
        """Whether each row has its own rules, so that what is between two is one row."""
        if not self._is_ruled:
            return False
        is_only_label = not any(any(self._texts[n][1:]) for n in group)
        if is_only_label and self._texts[group[-1]][0].endswith(":"):
            return False
        is_whole = all(self._texts[index]) and all(self._texts[group[0]])
        if not is_whole or len(self._under_rules) > _MOST_FRAMING_RULES:
            return True
        # The few rules may only frame the table, so two whole lines need a sign in their words.
        return self._text_continues(group, index)

    def _text_continues(self, group: list[int], index: int) -> bool:
        """Whether the words show that the line's cells go on with those above."""
        signs = self._continuing_cells(group, index)
        if not self._texts[index][0]:
            return any(signs)
        first_cell_continues = signs[:1] == [True]
        return first_cell_continues or sum(signs) > 1

    def _continuing_cells(self, group: list[int], index: int) -> list[bool]:
        """For each cell of a line that stands under another, whether it goes on with that."""
        signs = []
        for column, text in enumerate(self._texts[index]):
            above = next((n for n in reversed(group) if self._texts[n][column]), None)
            if text and above is not None:
                signs.append(self._cell_continues(above, index, column))
        return signs

    def _cell_continues(self, above: int, index: int, column: int) -> bool:
        before, text = self._texts[above][column], self._texts[index][column]
        if self._figures[above][column]:
            return False
        if _is_unfinished(before):
            return True
        if column and BULLET.match(text):
            return True
        if starts_small(text) or text[0] == "(":
            follows_a_capital = before[0].isupper() and column not in self._lower_case
            return follows_a_capital or self._is_long_and_full(above, index, column)
        # With a capital, only a long cell goes on, and never a label.
        return column > 0 and before.count(" ") >= 2 and self._is_full(above, index, column)

    def _is_long_and_full(self, above: int, index: int, column: int) -> bool:
        """Whether the cell above is full and has several words: more, if both lines are whole."""
        are_both_whole = all(self._texts[index]) and all(self._texts[above])
        fewest_spaces = 3 if are_both_whole else 1
        is_long = self._texts[above][column].count(" ") >= fewest_spaces
        return is_long and self._is_full(above, index, column)

    def _is_full(self, above: int, index: int, column: int) -> bool:
        """Whether the next word would not have fitted on the cell's line above."""
        word = self._lines[index].cells[column][0].extents[0]
        end = self._lines[above].cells[column][-1].right
        end_with_word = end + word.right - word.left + _SPACE * word.height
        return end_with_word > self._columns[column].right


def _is_unfinished(text: str) -> bool:
    """Whether a text ends with a mark or a word that something must follow."""
    last_word = text.rpartition(" ")[2]
    return text[-1] in f",/&{HYPHENS}" or last_word in _CONNECTIVES
