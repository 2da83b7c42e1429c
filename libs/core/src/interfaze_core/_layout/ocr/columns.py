"""Parts a page into regions in reading order: its columns, and what stands above and below them.

1. Follow each gap between two runs up and down the page, for as long as no word crosses it.
2. Take it for a gutter if prose flows past it, and its two sides do not start their paragraphs in
   the same rows, as a table's cells do.
3. Do the same inside each side, which may have more columns.
"""

from collections.abc import Iterable, Iterator
from itertools import pairwise
from typing import NamedTuple

from ..wording import HYPHENS, LIST_MARK, ends_a_sentence, is_figure, starts_small, word_count
from .rows import Runs, height_of, level_of
from .runs import ALIGNED, Run, middle

_NARROWEST_GUTTER = 0.5
_WIDEST_LEADING = 2.3
"""No sentence goes on across a larger step."""
_APART = 2.6
"""A step down that is blank on both sides, and so parts the columns from what is above or below."""
_PARAGRAPH_STEP = 1.2
"""A step of this many times the leading starts a paragraph."""
_MOST_COLUMNS = 8
"""Bounds the depth of the search inside columns."""
_WORDS_IN_A_LINE = 3
"""The fewest that a line of prose has."""
_FULL = 0.7
"""The share of its column's width that a line fills if the sentence goes on."""
_PLAINLY_PROSE = 6
"""So many lines that run on are prose, whatever else their column holds."""
_PROSE_SHARE = 0.4
"""A shorter column is prose if this share of its lines run on."""
_SAME_OPENING = 8
"""In characters. Lines that open alike are a list's entries, however even their ends are."""
_MOST_MARGIN_ROWS = 2
"""So few rows that stand apart from the columns are a header or a footer."""
_IN_STEP = 0.7
"""The share of rows that are level on both sides, from which they are a table's."""
_BEYOND_CHANCE = 0.4
"""The same for the side that begins anew more often, which meets the other's rows by chance."""


class _Gutter(NamedTuple):
    left: float
    right: float


class _Channel(NamedTuple):
    """A gap that was followed up and down: what is left of it, and the rows that it passes."""

    gutter: _Gutter
    start: int
    stop: int


class _TwoColumns(NamedTuple):
    """The indexes of the rows that stand in two columns, and each column's part of them."""

    rows: range
    sides: list[list[Runs]]


def regions_of(rows: list[Runs], depth: int = 1) -> list[list[Runs]]:
    """Return the rows of each region."""
    if depth > _MOST_COLUMNS:
        return [rows]
    regions: list[list[Runs]] = []
    done = 0
    refused: list[_Channel] = []
    for index in range(len(rows)):
        if index < done:
            continue
        refused = [channel for channel in refused if channel.stop > index]
        if found := _columns_at(rows, index, done, refused):
            regions.append(rows[done : found.rows.start])
            for side in found.sides:
                regions += regions_of(side, depth + 1)
            done = found.rows.stop
    regions.append(rows[done:])
    return [region for region in regions if region]


def _columns_at(
    rows: list[Runs], index: int, first: int, refused: list[_Channel]
) -> _TwoColumns | None:
    """Return the columns on the two sides of one of a row's gaps, if there are any.

    Args:
        rows: All the rows.
        index: That of the row.
        first: The first row that is in no region yet.
        refused: Gaps that are no gutter, which are not followed twice. This adds to them.
    """
    for gap in _gaps(rows[index : index + 2]):
        if any(gap.left < old.right and old.left < gap.right for old, _, _ in refused):
            continue
        gutter, start, stop = _follow_gap(rows, gap, index, first)
        sides = _Sides(rows[start:stop], gutter)
        if kept := sides.extent():
            return _TwoColumns(range(start + kept.start, start + kept.stop), sides.within(kept))
        refused.append(_Channel(gutter, start, max(stop, index + 1)))
    return None


def _gaps(rows: list[Runs]) -> Iterator[_Gutter]:
    """Yield the gaps beside a phrase. It takes two rows, as columns' lines need not be level."""
    runs = sorted((run for row in rows for run in row), key=lambda run: run.left)
    before = runs[0]
    for after in runs[1:]:
        is_wide = after.left - before.right >= _NARROWEST_GUTTER * after.height
        if is_wide and (_is_phrase(before) or _is_phrase(after)):
            yield _Gutter(before.right, after.left)
        if after.right > before.right:
            before = after


def _follow_gap(rows: list[Runs], gutter: _Gutter, index: int, first: int) -> _Channel:
    """Follow a gap down from a row, and then up as far as the row `first`."""
    start = stop = index
    while stop < len(rows) and (narrower := _narrow_by_row(rows[stop], gutter)):
        gutter, stop = narrower, stop + 1
    while start > first and (narrower := _narrow_by_row(rows[start - 1], gutter)):
        gutter, start = narrower, start - 1
    return _Channel(gutter, start, stop)


def _narrow_by_row(row: Runs, gutter: _Gutter) -> _Gutter | None:
    """Return what a row leaves free of a gap, or `None` if it closes the gap."""
    left, right = gutter
    if len(row) == 1 and row[0].text.isdecimal() and left < row[0].left < right:
        return None  # A page's number, under the gutter.
    for run in row:
        if run.right > left and run.left < right:
            # Keep the wider of the two strips beside the run.
            if run.left - left > right - run.right:
                right = run.left
            else:
                left = run.right
            if right - left < _NARROWEST_GUTTER * run.height:
                return None
    return _Gutter(left, right)


def _is_phrase(run: Run) -> bool:
    return word_count(run.text) >= _WORDS_IN_A_LINE and not is_figure(run.text)


def _ends_in_a_value(row: Runs) -> bool:
    """Whether a figure stands apart at its end, as in a table."""
    return len(row) > 1 and is_figure(row[-1].text)


class _Side:
    """What stands on one side of a gap, by the index of its row."""

    def __init__(self, rows: list[Runs], *, is_left: bool) -> None:
        self.rows = {index: row for index, row in enumerate(rows) if row}
        beside = {index: _run_at_gap(row, is_left) for index, row in self.rows.items()}
        phrases = self._phrases(beside)
        self._width = _full_width(phrases.values())
        self.flowing = {
            below
            for above, below in pairwise(self.rows)
            if above in phrases and self._continues(phrases[above], beside[below])
        }
        """The rows that go on with the sentence above them."""

    def _phrases(self, beside: dict[int, Run]) -> dict[int, Run]:
        return {
            index: run
            for index, run in beside.items()
            if _is_phrase(run) and not _ends_in_a_value(self.rows[index])
        }

    def _continues(self, above: Run, below: Run) -> bool:
        """Whether a line goes on with the sentence of the line above."""
        if below.y - above.y > _WIDEST_LEADING * above.height:
            return False
        if above.right - above.left < _FULL * self._width:
            return False
        if starts_small(below.text) or above.text[-1] in f",{HYPHENS}":
            return True
        is_justified = abs(above.right - below.right) < ALIGNED * above.height
        is_long = word_count(above.text) >= 2 * _WORDS_IN_A_LINE
        opens_alike = above.text[:_SAME_OPENING] == below.text[:_SAME_OPENING]
        return is_justified and is_long and not opens_alike

    @property
    def is_prose(self) -> bool:
        """Whether enough of its lines run on."""
        enough = max(1, _PROSE_SHARE * (len(self.rows) - 1))
        return len(self.flowing) >= min(enough, _PLAINLY_PROSE)

    def paragraphs(self) -> set[int]:
        """Return the rows whose sentence runs on."""
        return {above for above, below in pairwise(self.rows) if below in self.flowing}

    def starts(self) -> set[int]:
        """Return the rows that begin something: after a blank, or after a sentence's end."""
        steps = {
            below: level_of(self.rows[below]) - level_of(self.rows[above])
            for above, below in pairwise(self.rows)
        }
        if self.is_prose:
            return self._paragraph_starts(steps)
        leading = middle(steps.values()) if steps else 0
        return {index for index, step in steps.items() if step > _PARAGRAPH_STEP * leading}

    def _paragraph_starts(self, steps: dict[int, float]) -> set[int]:
        leading = middle(steps[index] for index in self.flowing)
        found = set()
        for above, below in pairwise(self.rows):
            is_spaced = steps[below] > _PARAGRAPH_STEP * leading
            has_ended = ends_a_sentence(self.rows[above][-1].text) or above not in self.flowing
            if below not in self.flowing and (is_spaced or has_ended):
                found.add(below)
        return found


def _full_width(phrases: Iterable[Run]) -> float:
    """Return the 90th percentile, which one stray line does not widen."""
    widths = sorted(run.right - run.left for run in phrases)
    return widths[len(widths) * 9 // 10] if widths else 0


def _run_at_gap(row: Runs, is_left: bool) -> Run:
    """Return the run that is next to the gap. A list's mark does not count."""
    if is_left:
        return row[-1]
    return row[1] if len(row) > 1 and LIST_MARK.fullmatch(row[0].text) else row[0]


class _Sides:
    """The rows that a gap passes, on its two sides."""

    def __init__(self, rows: list[Runs], gutter: _Gutter) -> None:
        self._rows = rows
        self._left_rows = [[run for run in row if run.left < gutter.left] for row in rows]
        self._right_rows = [[run for run in row if run.left >= gutter.left] for row in rows]
        self._left = _Side(self._left_rows, is_left=True)
        self._right = _Side(self._right_rows, is_left=False)

    def extent(self) -> range | None:
        """Return the rows that stand in two columns, if any do."""
        flowing = self._left.flowing | self._right.flowing
        if not flowing:
            return None
        kept = self._trim(min(flowing), max(flowing))
        left = _Side(self._left_rows[kept.start : kept.stop], is_left=True)
        right = _Side(self._right_rows[kept.start : kept.stop], is_left=False)
        return kept if _are_columns(left, right) else None

    def within(self, kept: range) -> list[list[Runs]]:
        """Return the left column's rows, and the right one's."""
        sides = self._left_rows, self._right_rows
        return [list(filter(None, side[kept.start : kept.stop])) for side in sides]

    def _trim(self, first: int, last: int) -> range:
        """Leave out what stands apart from the prose, such as a footer or a table across both."""
        breaks = [index for index in range(1, len(self._rows)) if self._is_apart(index)]
        parts = [range(*pair) for pair in pairwise([0, *breaks, len(self._rows)])]
        while parts[0].stop <= first and self._is_outside(parts[0]):
            del parts[0]
        while parts[-1].start > last and self._is_outside(parts[-1]):
            del parts[-1]
        return range(parts[0].start, parts[-1].stop)

    def _is_apart(self, index: int) -> bool:
        above, below = self._rows[index - 1 : index + 1]
        return level_of(below) - level_of(above) > _APART * min(height_of(above), height_of(below))

    def _is_outside(self, part: range) -> bool:
        """Whether some rows that stand apart are a margin or a table, and not in the columns."""
        level = sum(index in self._left.rows and index in self._right.rows for index in part)
        return len(part) <= _MOST_MARGIN_ROWS or level >= _IN_STEP * len(part)


def _are_columns(left: _Side, right: _Side) -> bool:
    if not (left.rows and right.rows):
        return False
    is_prose = left.is_prose and right.is_prose
    if not (is_prose or _is_prose_beside_a_column(left, right)):
        return False
    return not _are_in_step(left, right)


def _is_prose_beside_a_column(left: _Side, right: _Side) -> bool:
    """Whether one side is plainly prose, and the other a column of something else."""
    prose, other = (left, right) if len(left.flowing) > len(right.flowing) else (right, left)
    if len(prose.flowing) < max(_PLAINLY_PROSE, len(prose.rows) / 2):
        return False
    # A table's other cells come once for each paragraph. Another column has no regard for them.
    is_dense = len(other.rows) > 2 * (len(prose.starts()) + 1)
    is_marks = all(LIST_MARK.fullmatch(row[-1].text) for row in other.rows.values())
    return is_dense and not is_marks


def _are_in_step(left: _Side, right: _Side) -> bool:
    """Whether the two sides begin anew in the same rows, as the cells of a table do."""
    paragraphs = left.paragraphs() | right.paragraphs()
    ours, theirs = left.starts() & paragraphs, right.starts() & paragraphs
    shared = len(ours & theirs)
    fewer, more = sorted((len(ours), len(theirs)))
    # One start that both sides share may be chance.
    if shared == fewer:
        return shared >= 2
    return shared >= max(2, _IN_STEP * fewer, _BEYOND_CHANCE * more)
