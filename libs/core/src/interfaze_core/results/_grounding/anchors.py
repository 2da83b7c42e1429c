"""Gives each item of a list its row: where most of its values stand, in the order of the list."""

import math
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from .finding import OccurrencesByRow
from .labels import Labels

# What a row scores for an item. Each value that stands in it counts 1.
_NEARBY = {1: 0.28, -1: 0.27, 2: 0.26, -2: 0.25, 3: 0.24}
"""For a value so many rows below it, on a further line of the item."""
_LABELLED = 0.4
"""For a row that has the list's name, as "Revenue" does for `revenue`."""
_IN_ORDER = 0.45
"""For the row right after that of the item before. This is what tells equal items apart."""
_FOR_A_GAP = 0.06
"""Lost for the logarithm of the distance from that row."""
_SAME_ROW = 0.3
"""For the row of the item before, as a figure's periods share one."""
_OTHER_LINE = 0.15
"""Lost if none of the same fields stand in it: items of several lines should all go by one."""

# What a value weighs, in place of 1.
_CONSTANT = 0.1
"""A value that every item has, such as a currency, says little about any of them."""
_COMMON = 0.5
"""A value that the document has far more often than the list, such as a 1, may be chance."""

# Bounds that keep the work linear.
_FEW = 8
_PATHS = 4
_MOST_TRIED = 50
_MOST_ROWS_FOR_THE_FIRST_ITEM = 400
_NEXT_ROWS = 3


class ItemValue(NamedTuple):
    """One checked value of a list's item."""

    path: str
    column: str
    """Its path within the item."""
    label: str
    value: object
    places: OccurrencesByRow


class _Path(NamedTuple):
    """One way to give rows to the items so far."""

    score: float
    row: int
    before: "_Path | None"
    columns: frozenset[str] = frozenset()
    """Those of the last item that stand in its row."""


def anchors_of(items: Sequence[Sequence[ItemValue]], labels: Labels) -> list[int | None]:
    """Return each item's row, or `None` if none of its values stands anywhere."""
    uses = Counter((cell.column, id(cell.places)) for item in items for cell in item)
    rows_of = {id(cell.places): cell.places for item in items for cell in item}
    sorted_rows = {key: list(places) for key, places in rows_of.items()}
    paths, placed = [_Path(0, -1, None)], []
    for index, item in enumerate(items):
        if cells := [cell for cell in item if cell.places]:
            weights = _weights(cells, uses, len(items))
            rows = {
                row
                for cell, weight in zip(cells, weights, strict=True)
                if weight >= 1
                for row in _worth_trying(sorted_rows[id(cell.places)], paths)
            }
            paths = _extended(paths, cells, weights, rows, labels)
            placed.append(index)
    anchors: list[int | None] = [None] * len(items)
    path = paths[0]
    for index in reversed(placed):
        anchors[index], path = path.row, path.before or path
    _spread(items, anchors, sorted_rows)
    _order_equal_items(items, anchors)
    return anchors


def _weights(cells: Sequence[ItemValue], uses: Counter[tuple[str, int]], items: int) -> list[float]:
    """Return how much each value says of its item's row. The most telling weighs 1."""
    weights = [_weight(len(c.places), uses[c.column, id(c.places)], items) for c in cells]
    return [weight / max(weights) for weight in weights]


def _extended(
    paths: list[_Path],
    cells: Sequence[ItemValue],
    weights: list[float],
    rows: set[int],
    labels: Labels,
) -> list[_Path]:
    """Return the best paths that go on to one of some rows for the next item: a beam search."""
    list_name = cells[0].label.partition(" ")[0]
    extended = []
    for row in sorted(rows):
        score = sum(w * _support(c.places, row) for c, w in zip(cells, weights, strict=True))
        if len(rows) > 1:
            score += _LABELLED * labels.in_row(list_name, row)
        columns = frozenset(cell.column for cell in cells if row in cell.places)
        scores = [path.score + _step(path, row, columns) for path in paths]
        best = max(scores)
        extended.append(_Path(best + score, row, paths[scores.index(best)], columns))
    return sorted(extended, key=lambda path: -path.score)[:_PATHS]


def _spread(
    items: Sequence[Sequence[ItemValue]],
    anchors: list[int | None],
    sorted_rows: dict[int, list[int]],
) -> None:
    """Move an item that shares its row to a free one with most of its values, if there is one."""
    taken = set(anchors)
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


def _order_equal_items(items: Sequence[Sequence[ItemValue]], anchors: list[int | None]) -> None:
    equals = defaultdict(list)
    for index, item in enumerate(items):
        if anchors[index] is not None:
            equals[tuple((cell.column, id(cell.places)) for cell in item)].append(index)
    for indexes in equals.values():
        for index, row in zip(indexes, sorted(anchors[i] or 0 for i in indexes), strict=True):
            anchors[index] = row


def intruders(items: Sequence[Sequence[ItemValue]], anchors: Sequence[int | None]) -> set[int]:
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
    if len(rows) <= _FEW or (paths[0].row < 0 and len(rows) <= _MOST_ROWS_FOR_THE_FIRST_ITEM):
        return rows
    starts = {bisect_left(rows, path.row) for path in paths}
    return [row for start in starts for row in rows[max(0, start - 1) : start + _NEXT_ROWS]]


def _support(places: OccurrencesByRow, row: int) -> float:
    if row in places:
        return 1
    return next((score for step, score in _NEARBY.items() if row + step in places), 0)


def _step(path: _Path, row: int, columns: frozenset[str]) -> float:
    if path.row < 0:
        return 0
    if row <= path.row:
        return _SAME_ROW if row == path.row else 0
    score = _IN_ORDER - _FOR_A_GAP * math.log(row - path.row)
    return score - _OTHER_LINE if columns.isdisjoint(path.columns) else score
