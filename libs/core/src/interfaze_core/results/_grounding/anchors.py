"""Gives each item of a list its row: where most of its values stand, in the order of the list."""

import math
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from .finding import Places
from .labels import Labels

# A value in the row counts 1.
_NEARBY = 0.3
_IN_ORDER = 0.45
_SAME_ROW = 0.3
_LABELLED = 0.4
_OTHER_LINE = 0.15
"""Items of several lines should all go by the same one."""
_CONSTANT = 0.1
"""A value that every item has, such as a currency, says little about any of them."""
_COMMON = 0.5
"""A value that the document has far more often than the list, such as a 1, may be chance."""
_FEW = 8
_PATHS = 4
_MOST_TRIED = 50


class Cell(NamedTuple):
    """One checked value of a list's item."""

    path: str
    column: str
    """Its path within the item."""
    label: str
    value: object
    places: Places


class _Path(NamedTuple):
    """One way to give rows to the items so far."""

    score: float
    row: int
    before: "_Path | None"
    columns: frozenset[str] = frozenset()
    """Those of the last item that stand in its row."""


def anchors_of(items: Sequence[Sequence[Cell]], labels: Labels) -> list[int | None]:
    """Return each item's row, or `None` if none of its values stands anywhere."""
    uses = Counter((cell.column, id(cell.places)) for item in items for cell in item)
    rows_of = {id(cell.places): cell.places for item in items for cell in item}
    sorted_rows = {key: list(places) for key, places in rows_of.items()}
    paths, placed = [_Path(0, -1, None)], []
    for index, item in enumerate(items):
        cells = [cell for cell in item if cell.places]
        if not cells:
            continue
        weights = [
            _weight(len(cell.places), uses[cell.column, id(cell.places)], len(items))
            * (1 + 0.05 / len(cell.places) + 0.15 / (1 + position))
            for position, cell in enumerate(cells)
        ]
        weights = [weight / min(1, max(weights)) for weight in weights]
        candidates = set[int]()
        for cell, weight in zip(cells, weights, strict=True):
            if weight >= 1:
                candidates.update(_worth_trying(sorted_rows[id(cell.places)], paths))
        extended, name = [], cells[0].label.partition(" ")[0]
        for row in sorted(candidates):
            score = sum(w * _support(c.places, row) for c, w in zip(cells, weights, strict=True))
            if len(candidates) > 1:
                score += _LABELLED * labels.in_row(name, row)
            columns = frozenset(cell.column for cell in cells if row in cell.places)
            scores = [path.score + _step(path, row, columns) for path in paths]
            best = max(scores)
            extended.append(_Path(best + score, row, paths[scores.index(best)], columns))
        paths = sorted(extended, key=lambda path: -path.score)[:_PATHS]
        placed.append(index)
    anchors: list[int | None] = [None] * len(items)
    path = paths[0]
    for index in reversed(placed):
        anchors[index], path = path.row, path.before or path
    _spread(items, anchors, sorted_rows)
    return anchors


def _spread(
    items: Sequence[Sequence[Cell]], anchors: list[int | None], sorted_rows: dict[int, list[int]]
) -> None:
    """Move an item that shares its row to a free one with most of its values, if there is one."""
    taken, equals = set(anchors), defaultdict(list)
    for index in sorted(intruders(items, anchors)):
        row, found = anchors[index] or 0, [cell.places for cell in items[index] if cell.places]
        votes = Counter[int]()
        for rows in (sorted_rows[id(places)] for places in found):
            at = bisect_left(rows, row)
            votes.update(set(rows[max(0, at - _MOST_TRIED) : at + _MOST_TRIED]) - taken)
        best = max(votes, key=lambda free: (votes[free], -abs(free - row)), default=None)
        if best is not None and 2 * votes[best] > len(found):
            anchors[index] = best
            taken.add(best)
    for index, item in enumerate(items):
        if anchors[index] is not None:
            equals[tuple((cell.column, id(cell.places)) for cell in item)].append(index)
    # Equal items take their rows in order.
    for indexes in equals.values():
        for index, row in zip(indexes, sorted(anchors[i] or 0 for i in indexes), strict=True):
            anchors[index] = row


def intruders(items: Sequence[Sequence[Cell]], anchors: Sequence[int | None]) -> set[int]:
    """Return the items that have nothing of their own in their row, as when a model repeats one."""
    sharing = defaultdict(list)
    for index, row in enumerate(anchors):
        if row is not None:
            sharing[row].append(index)
    found = set()
    for row, indexes in sharing.items():
        held = {i: [cell.places for cell in items[i] if row in cell.places] for i in indexes}
        used = Counter[int]()
        for index in sorted(indexes, key=lambda i: -len(held[i])):
            if all(used[id(places)] >= len(places[row]) for places in held[index]):
                found.add(index)
            used.update(map(id, held[index]))
    return found


def _weight(rows: int, uses: int, items: int) -> float:
    if uses == items > 1:
        return _CONSTANT
    return _COMMON if rows > 2 * (uses + _FEW) else 1


def _worth_trying(rows: list[int], paths: list[_Path]) -> list[int]:
    """Of a common value, only the next few rows are tried, which keeps the work linear."""
    if len(rows) <= _FEW or (paths[0].row < 0 and len(rows) <= 50 * _FEW):
        return rows
    starts = {bisect_left(rows, path.row) for path in paths}
    return [row for start in starts for row in rows[max(0, start - 1) : start + 3]]


def _support(places: Places, row: int) -> float:
    if row in places:
        return 1
    for distance in (1, -1, 2, -2, 3):
        if row + distance in places:
            return _NEARBY - 0.02 * abs(distance) - 0.01 * (distance < 0)
    return 0


def _step(path: _Path, row: int, columns: frozenset[str]) -> float:
    if path.row < 0:
        return -0.001 * math.log1p(row)
    if row <= path.row:
        return _SAME_ROW if row == path.row else 0
    score = max(0.1, _IN_ORDER - 0.06 * math.log(row - path.row))
    return score - _OTHER_LINE if columns.isdisjoint(path.columns) else score
