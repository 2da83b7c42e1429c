"""Finds a table's columns, and puts each run of its printed lines in one.

1. Project the runs onto the x axis. The gaps that no run crosses part them into bands.
2. Divide a band that only a few wide runs hold together.
3. Merge a band that has only a stray run or two into its neighbour. The rest are the columns.
4. Put each run in the column that it is over, after cutting those that hold several cells.
"""

from bisect import bisect_left, bisect_right
from itertools import pairwise
from typing import NamedTuple, TypeAlias

from ...wording import is_figure, starts_small
from ..rows import Runs, height_of, level_of
from ..runs import Run

TableRow: TypeAlias = list[Runs]
"""The runs of each cell, line after line."""

_MOST_ROWS = 120
"""Columns are found from so many rows, evenly spread."""
_ALIGNED = 0.15
"""A word that starts this close to the left of a column is aligned with it."""
_ROWS_FOR_A_STRAY = 10
"""What fills only one row in so many is no column of its own, if its neighbour has room."""


class Rule(NamedTuple):
    """A horizontal line that is drawn on the page."""

    left: float
    right: float
    y: float


class Column(NamedTuple):
    """From the left of its leftmost run to the right of its rightmost."""

    left: float
    right: float


class GridLine(NamedTuple):
    """A printed line of a table."""

    cells: list[Runs]
    """What stands in each column. A run over several is in the first."""
    spans: dict[int, int]
    """For each column in which such a run starts, the last that it covers."""
    y: float
    height: float


class Grid(NamedTuple):
    """A table's columns and its printed lines."""

    columns: list[Column]
    lines: list[GridLine]


class _Interval(NamedTuple):
    """What a run covers from left to right."""

    left: float
    right: float
    row: int


def grid_of(rows: list[Runs]) -> Grid:
    """Return the grid for some rows, of which at least one has several runs."""
    across = [row for row in rows if len(row) > 1]
    sample = across[:: 1 + len(across) // _MOST_ROWS]
    intervals = [_Interval(run.left, run.right, n) for n, row in enumerate(sample) for run in row]
    bands = [part for band in _bands(intervals) for part in _divide(band)]
    groups = _merge_strays(bands, len(sample))
    columns = [_column(group) for group in groups]
    return Grid(columns, [_place_row(row, columns) for row in rows])


def _column(group: list[_Interval]) -> Column:
    return Column(min(one.left for one in group), max(one.right for one in group))


def _bands(intervals: list[_Interval]) -> list[list[_Interval]]:
    """Group the intervals between the gaps that none crosses."""
    bands: list[list[_Interval]] = []
    edge = float("-inf")
    for interval in sorted(intervals):
        if interval.left > edge:
            bands.append([])
        bands[-1].append(interval)
        edge = max(edge, interval.right)
    return bands


def _divide(band: list[_Interval]) -> list[list[_Interval]]:
    """Part a band that only a few runs hold together, such as a header over several columns."""
    cut = _best_cut(band)
    if cut is None:
        return [band]
    left = [interval for interval in band if interval.right <= cut]
    right = [interval for interval in band if interval.left > cut]
    return [part for inner in _bands(left) + _bands(right) for part in _divide(inner)]


def _best_cut(band: list[_Interval]) -> float | None:
    """Return the place that passes the most rows' gaps and crosses the fewest runs, if any pays."""
    gap_starts, gap_ends = _gap_edges(band)
    lefts = sorted(interval.left for interval in band)
    rights = sorted(interval.right for interval in band)
    best, best_score = None, (0, 0)
    for x in set(rights):
        before = bisect_right(rights, x)
        after = len(band) - bisect_right(lefts, x)
        crossing = len(band) - before - after
        parted = bisect_right(gap_starts, x) - bisect_right(gap_ends, x)
        smaller_side = min(before, after)
        # Gaps that are passed count for a cut, and runs that are crossed against it.
        score = (2 * (parted - crossing) + smaller_side, -crossing)
        if parted and crossing <= smaller_side and score > best_score:
            best, best_score = x, score
    return best


def _gap_edges(band: list[_Interval]) -> tuple[list[float], list[float]]:
    """Return where the gaps inside rows start, and where they end, each from the left."""
    starts, ends = [], []
    for one, following in pairwise(sorted(band, key=lambda one: (one.row, one.left))):
        if one.row == following.row and one.right < following.left:
            starts.append(one.right)
            ends.append(following.left)
    return sorted(starts), sorted(ends)


def _merge_strays(groups: list[list[_Interval]], rows: int) -> list[list[_Interval]]:
    """Join a lone interval to the column beside it, as a header that is not over its figures."""
    index = 0
    while index < len(groups) and rows > 2:
        own = {interval.row for interval in groups[index]}
        is_stray = len(own) <= max(1, rows // _ROWS_FOR_A_STRAY)
        free = _free_neighbours(groups, index, own) if is_stray else []
        if not free:
            index += 1
            continue
        nearest = min(free, key=lambda other: _distance(groups[index], groups[other]))
        groups[nearest] += groups[index]
        del groups[index]
    return groups


def _free_neighbours(groups: list[list[_Interval]], index: int, rows: set[int]) -> list[int]:
    """Return the indexes of the groups beside one that have nothing in some rows."""
    beside = [other for other in (index - 1, index + 1) if 0 <= other < len(groups)]
    return [other for other in beside if rows.isdisjoint(one.row for one in groups[other])]


def _distance(one: list[_Interval], other: list[_Interval]) -> float:
    first, second = _column(one), _column(other)
    return max(first.left, second.left) - min(first.right, second.right)


def _place_row(row: Runs, columns: list[Column]) -> GridLine:
    cells: list[Runs] = [[] for _ in columns]
    spans = {}
    last_used = 0
    for whole in row:
        for run in _split_at_columns(whole, columns):
            first, last = _columns_under(run.left, run.right, columns)
            # A wide run that only reaches back into a filled cell starts in the next.
            if last > first and cells[first]:
                first += 1
            # Never to the left of the run before it, so that the row keeps its order.
            first = last_used = max(first, last_used)
            cells[first].append(run)
            if last > first:
                spans[first] = last
    return GridLine(cells, spans, level_of(row), height_of(row))


def _columns_under(left: float, right: float, columns: list[Column]) -> tuple[int, int]:
    """Return the first and the last column that a stretch is over, or else the nearest."""
    first = bisect_right(columns, left, key=lambda column: column.right)
    last = bisect_left(columns, right, key=lambda column: column.left) - 1
    if first <= last:
        return first, last
    if first == len(columns):
        return last, last
    if last < 0 or columns[first].left - right <= left - columns[last].right:
        return first, first
    return last, last


def _split_at_columns(run: Run, columns: list[Column]) -> list[Run]:
    """Cut a run of cells that stand so close that they seem one, at the columns' borders."""
    first, last = _columns_under(run.left, run.right, columns)
    if first == last or len(run.words) == 1:
        return [run]
    places = [_columns_under(extent.left, extent.right, columns) for extent in run.extents]
    cuts = []
    for index, (before, place) in enumerate(pairwise(places), 1):
        (first_before, last_before), (column, _) = before, place
        if last_before < column and _starts_a_cell(run, index, columns[column], first_before):
            cuts.append(index)
    if not cuts:
        return [run]
    bounds = pairwise([0, *cuts, len(places)])
    parts = [Run(run.words[a:b], run.extents[a:b], run.is_bold) for a, b in bounds]
    parts[-1].followers = run.followers
    return parts


def _starts_a_cell(run: Run, index: int, column: Column, column_before: int) -> bool:
    """Whether a word that is the first in a column is no part of a name over several."""
    before, extent = run.words[index - 1].text, run.extents[index]
    if before[-1] in ",-\u2013$":
        return False
    if all(is_figure(word.text) for word in run.words[index:]):
        return not column_before or is_figure(before)
    is_aligned = abs(extent.left - column.left) < _ALIGNED * extent.height
    return is_aligned and not starts_small(run.words[index].text)
