"""Finds a table's columns, and puts each run of its printed lines in one."""

from bisect import bisect_left, bisect_right
from itertools import pairwise
from typing import NamedTuple

from ...wording import is_figure, starts_small
from ..rows import Runs, height_of, level_of
from ..runs import Run

_MOST_ROWS = 120
"""Columns are found from so many rows, evenly spread."""
_ALIGNED = 0.15
"""In heights of the text, from the left of a column."""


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


class _Piece(NamedTuple):
    left: float
    right: float
    row: int


def grid_of(rows: list[Runs]) -> Grid:
    """Return the grid for some rows, of which at least one has several runs."""
    across = [row for row in rows if len(row) > 1]
    sample = across[:: 1 + len(across) // _MOST_ROWS]
    pieces = [_Piece(run.left, run.right, n) for n, row in enumerate(sample) for run in row]
    groups = _merged([part for band in _bands(pieces) for part in _divided(band)], len(sample))
    columns = [Column(min(p.left for p in g), max(p.right for p in g)) for g in groups]
    return Grid(columns, [_placed(row, columns) for row in rows])


def _bands(pieces: list[_Piece]) -> list[list[_Piece]]:
    """Group the pieces between the gaps that none crosses."""
    bands: list[list[_Piece]] = []
    edge = float("-inf")
    for piece in sorted(pieces):
        if piece.left > edge:
            bands.append([])
        bands[-1].append(piece)
        edge = max(edge, piece.right)
    return bands


def _divided(band: list[_Piece]) -> list[list[_Piece]]:
    """Part a band that only a few pieces hold together, such as a header over several columns."""
    by_row = sorted(band, key=lambda piece: (piece.row, piece.left))
    gaps = [(a.right, b.left) for a, b in pairwise(by_row) if a.row == b.row and a.right < b.left]
    if not gaps:
        return [band]
    lefts, rights = sorted(p.left for p in band), sorted(p.right for p in band)
    gap_starts, gap_ends = sorted(g[0] for g in gaps), sorted(g[1] for g in gaps)
    best, best_score = None, (0, 0)
    for x in set(rights):
        before = bisect_right(rights, x)
        after = len(band) - bisect_right(lefts, x)
        crossing = len(band) - before - after
        parted = bisect_right(gap_starts, x) - bisect_right(gap_ends, x)
        score = (2 * parted + min(before, after) - 2 * crossing, -crossing)
        if parted and crossing <= min(before, after) and (best is None or score > best_score):
            best, best_score = x, score
    if best is None or best_score[0] <= 0:
        return [band]
    sides = [p for p in band if p.right <= best], [p for p in band if p.left > best]
    return [part for side in sides for inner in _bands(side) for part in _divided(inner)]


def _merged(groups: list[list[_Piece]], rows: int) -> list[list[_Piece]]:
    """Join a lone piece to the column beside it, as a header that is not over its figures."""
    index = 0
    while index < len(groups) and rows > 2:
        own = {piece.row for piece in groups[index]}
        free = [
            other
            for other in (index - 1, index + 1)
            if 0 <= other < len(groups) and own.isdisjoint(piece.row for piece in groups[other])
        ]
        if len(own) > max(1, rows // 10) or not free:
            index += 1
            continue
        nearest = min(free, key=lambda other: _distance(groups[index], groups[other]))
        groups[nearest] += groups[index]
        del groups[index]
    return groups


def _distance(one: list[_Piece], other: list[_Piece]) -> float:
    left = max(min(p.left for p in one), min(p.left for p in other))
    right = min(max(p.right for p in one), max(p.right for p in other))
    return left - right


def _placed(row: Runs, columns: list[Column]) -> GridLine:
    cells: list[Runs] = [[] for _ in columns]
    spans = {}
    last_used = 0
    for whole in row:
        for run in _parted(whole, columns):
            first, last = _covered(run.left, run.right, columns)
            # Never to the left of the run before it, so that the row keeps its order.
            if last > first and cells[first]:
                first += 1
            first = last_used = max(first, last_used)
            cells[first].append(run)
            if last > first:
                spans[first] = last
    return GridLine(cells, spans, level_of(row), height_of(row))


def _covered(left: float, right: float, columns: list[Column]) -> tuple[int, int]:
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


def _parted(run: Run, columns: list[Column]) -> list[Run]:
    """Cut a run of cells that stand so close that they seem one, at the columns' borders."""
    first, last = _covered(run.left, run.right, columns)
    if first == last or len(run.words) == 1:
        return [run]
    places = [_covered(extent.left, extent.right, columns) for extent in run.extents]
    cuts = [
        index
        for index in range(1, len(places))
        if places[index - 1][1] < places[index][0]
        and _starts_a_cell(run, index, columns[places[index][0]], places[index - 1][0])
    ]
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
