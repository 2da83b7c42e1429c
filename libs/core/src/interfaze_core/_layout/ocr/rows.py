"""Joins runs into the rows that were printed, allowing for curled paper.

It is a sweep from left to right. Each run joins the row that points at it, when that row is
followed along the local slope of the paper, or else starts a new row.
"""

import math
from collections import defaultdict
from itertools import product
from typing import NamedTuple, TypeAlias

from .runs import STEEPEST, Extent, Run, middle

Runs: TypeAlias = list[Run]
"""One printed row, from the left."""

_PATCH = 4
"""The side of the squares in which the paper's slope is measured."""
_STIFFNESS = 10
"""How much level text a slope is averaged with, so that one short word cannot bend a row."""
_MOST_CANDIDATES = 8
"""Rows tried at one height, which keeps a heap of boxes from taking quadratic time."""
_TOUCHING = 0.3
"""Runs of two lines that are closer than this are one, as a word and its footnote's mark are."""
_RAISED = 0.85
"""A superscript's height is under this share of its word's."""
_MOST_DRIFT = 0.55
"""How far apart in height two runs of one row can be, as a share of the taller one.

It is a little over half, so that their boxes must overlap.
"""


class _RowEnd(NamedTuple):
    """The run that ends a row so far."""

    run: Run
    point: complex
    row: Runs


def rows_of(runs: list[Run]) -> list[Runs]:
    """Return the rows, from the top."""
    if not runs:
        return []
    rows = _OpenRows(runs)
    for run in sorted(runs, key=lambda run: run.left):
        rows.add(run)
    return [_join_touching(row) for row in sorted(rows.rows, key=level_of)]


class _OpenRows:
    """The rows so far, with their ends indexed by height on the page."""

    def __init__(self, runs: list[Run]) -> None:
        self.rows: list[Runs] = []
        self._unit = middle(run.height for run in runs)
        self._slopes = _Slopes(runs, self._unit)
        self._ends: defaultdict[int, list[_RowEnd]] = defaultdict(list)

    def add(self, run: Run) -> None:
        """Put a run in the row that points at it, or else in a new one."""
        start, end = _ends(run)
        if nearest := self._nearest(run, start):
            row = nearest.row
            row.append(run)
            if run.right <= nearest.run.right:
                return  # The row still ends where it did.
            self._ends[self._band(nearest.point)].remove(nearest)
        else:
            row = [run]
            self.rows.append(row)
        self._ends[self._band(end)].append(_RowEnd(run, end, row))

    def _nearest(self, run: Run, start: complex) -> _RowEnd | None:
        """Return the end of the row that points most nearly at a run, if any is near enough."""
        band = self._band(start)
        reach = 2 if self._slopes.is_curled or run.height > self._unit else 1
        best, least = None, 1.0
        for near in range(band - reach, band + reach + 1):
            for end in self._ends[near][-_MOST_CANDIDATES:]:
                drift = self._slopes.drift(end.point, start)
                if drift < run.height:
                    miss = _miss(end.run, run, drift)
                    if miss < least:
                        best, least = end, miss
        return best

    def _band(self, point: complex) -> int:
        return int(point.imag // self._unit)


def level_of(row: Runs) -> float:
    """Return the height on the page at which a row stands."""
    if len(row) == 1:
        return row[0].y
    return sum(run.y for run in row) / len(row)


def height_of(row: Runs) -> float:
    """Return the height of a row's text, by its longest run."""
    if len(row) == 1:
        return row[0].height
    return max(row, key=lambda run: len(run.text)).height


def text_in(row: Runs) -> str:
    """Return what a row says."""
    return " ".join([run.text for run in row])


def _ends(run: Run) -> tuple[complex, complex]:
    """Return the points at which a run starts and ends."""
    extents = sorted(run.extents)
    return _centre(extents[:3]), _centre(extents[-3:])


def _centre(extents: list[Extent]) -> complex:
    """Return the median of up to three words, of which one may be raised or have a wrong box."""
    first, last = extents[0], extents[-1]
    if len(extents) < 3:
        return complex((first.left + last.right) / 2, (first.y + last.y) / 2)
    inner = extents[1]
    return complex((inner.left + inner.right) / 2, middle((first.y, inner.y, last.y)))


def _miss(last: Run, run: Run, drift: float) -> float:
    """Return how far a run is from where a row points. From 1 on it is not in that row."""
    small, large = sorted((last.height, run.height))
    if last.right - run.left <= small / 2:
        return drift / min(_MOST_DRIFT * large, small)
    # Only a tick box may lie over the words beside it.
    if _is_tick_box(last) or _is_tick_box(run):
        return drift / (small / 3)
    return math.inf


def _is_tick_box(run: Run) -> bool:
    return len(run.words) == 1 and run.right - run.left < 2 * run.height


def _join_touching(row: Runs) -> Runs:
    """Join the runs that touch, and were apart only because OCR put them on different lines."""
    joined = row[:1]
    for run in row[1:]:
        last = joined[-1]
        is_another_line = run.words[0].line != last.words[-1].line
        is_touching = run.left - last.right < _TOUCHING * max(run.height, last.height)
        # OCR pads a line's box, so that those of two cells may touch. A mark is smaller.
        is_raised = min(run.height, last.height) < _RAISED * max(run.height, last.height)
        if is_another_line and is_touching and (is_raised or not run.text[0].isdigit()):
            joined[-1] = last.joined_with(run)
        else:
            joined.append(run)
    return joined


class _Slopes:
    """The slope that is left in each part of a levelled page."""

    def __init__(self, runs: list[Run], unit: float) -> None:
        self._unit = unit
        self._sums: dict[tuple[int, int], complex] = {}
        extents = [extent for run in runs for extent in run.extents]
        self.is_curled = any(extent.slope for extent in extents)
        if not self.is_curled:
            return
        # Each word adds its direction, weighted by its width, to its patch and the eight around it.
        for left, right, y, _, slope in extents:
            if abs(slope) <= STEEPEST:
                column, level = self._patch(complex((left + right) / 2, y))
                for near in product(range(column - 1, column + 2), range(level - 1, level + 2)):
                    self._sums[near] = self._sums.get(near, 0) + (right - left) * complex(1, slope)

    def drift(self, start: complex, end: complex) -> float:
        """Return how far above or below a point is from where a row through another would be."""
        step = end - start
        if not self.is_curled:
            return abs(step.imag)
        return abs(step.imag - step.real * (self._slope_at(start) + self._slope_at(end)) / 2)

    def _slope_at(self, point: complex) -> float:
        total = self._sums.get(self._patch(point), 0j)
        return total.imag / (total.real + _STIFFNESS * self._unit)

    def _patch(self, point: complex) -> tuple[int, int]:
        size = _PATCH * self._unit
        return int(point.real // size), int(point.imag // size)
