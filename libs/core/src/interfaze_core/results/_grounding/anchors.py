"""Gives each item of a list its anchor: the row in which most of its values are printed.

It is a beam search over the items, in order. A row scores for the item's values in and near it, and
for following the row of the item before. Two repairs follow: an item that only repeats another's
row moves to a free one, and equal items take their rows from the top down.

Equal values share one `places` object (see `Finder.places`), so its `id` stands for the value.
"""

import math
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import chain
from typing import NamedTuple

from .labels import Labels
from .values import FieldValue, OccurrencesByRow

# What a row scores for an item. Each of the item's values in the row counts 1.
_NEARBY_SCORES = {1: 0.28, -1: 0.27, 2: 0.26, -2: 0.25, 3: 0.24}
"""For a value that is this many rows below, on a further line of the item. The nearest wins."""
_LABEL_BONUS = 0.4
"""For a row that has the list's name, as "Revenue" does for `revenue`."""
_NEXT_ROW_BONUS = 0.45
"""For the row right after that of the item before. This is what tells equal items apart."""
_GAP_PENALTY = 0.06
"""Multiplied by the logarithm of the distance from the row of the item before."""
_SAME_ROW_BONUS = 0.3
"""For the row of the item before, since one row may hold a figure for several periods."""
_OTHER_FIELDS_PENALTY = 0.15
"""For a row with none of the fields of the anchor before: items should anchor on like lines."""

# What a value weighs, in place of 1.
_CONSTANT_WEIGHT = 0.1
"""A value that every item has, such as a currency, says little about any of them."""
_COMMON_WEIGHT = 0.5
"""A value that the document has far more often than the list, such as a 1, may be chance."""
_FAR_MORE_OFTEN = 2
"""The factor from which a value gets that weight."""

# Bounds that keep the work linear.
_BEAM_WIDTH = 4
_FEW_ROWS = 8
"""A value that is in no more rows than this is tried in all of them."""
_MOST_ROWS_FOR_THE_FIRST_ITEM = 400
"""The first item has no row to start from, so it may try many more."""
_NEXT_ROWS = 3
"""A commoner value is tried in this many of its rows, from the end of each path on."""
_MOST_FREE_ROWS = 50
"""How many of a value's rows, on each side, are tried for an item that has to move."""

_NO_ROW = -1


class _Path(NamedTuple):
    """One way to give rows to the items so far, as a linked list from the last item back."""

    score: float
    row: int
    previous: "_Path | None"
    columns: frozenset[str] = frozenset()
    """The fields of the last item that are in its row."""


def choose_anchors(items: Sequence[Sequence[FieldValue]], labels: Labels) -> list[int | None]:
    """Return each item's row, or `None` if none of its values is printed anywhere."""
    rows_by_value: dict[int, list[int]] = {}
    for field in chain.from_iterable(items):
        if id(field.places) not in rows_by_value:
            rows_by_value[id(field.places)] = list(field.places)
    anchors = _beam_search(items, rows_by_value, labels)
    _move_intruders(items, anchors, rows_by_value)
    _order_equal_items(items, anchors)
    return anchors


def find_intruders(
    items: Sequence[Sequence[FieldValue]], anchors: Sequence[int | None]
) -> set[int]:
    """Return the indexes of the items that have nothing of their own in their row.

    Other items account for all of an intruder's values there, as when a model repeats an item.
    """
    sharing = defaultdict(list)
    for index, row in enumerate(anchors):
        if row is not None:
            sharing[row].append(index)
    intruders = set()
    for row, indexes in sharing.items():
        in_row = {index: _values_in_row(items[index], row) for index in indexes}
        claimed = Counter[int]()
        # The item with the most values in the row claims them first.
        for index in sorted(indexes, key=lambda index: -len(in_row[index])):
            if all(claimed[id(places)] >= len(places[row]) for places in in_row[index]):
                intruders.add(index)
            claimed.update(map(id, in_row[index]))
    return intruders


def _values_in_row(item: Sequence[FieldValue], row: int) -> list[OccurrencesByRow]:
    return [field.places for field in item if row in field.places]


def _beam_search(
    items: Sequence[Sequence[FieldValue]], rows_by_value: dict[int, list[int]], labels: Labels
) -> list[int | None]:
    uses = Counter(map(_column_and_value, chain.from_iterable(items)))
    paths = [_Path(0, _NO_ROW, None)]
    placed = []
    for index, item in enumerate(items):
        fields = [field for field in item if field.places]
        if not fields:
            continue
        weights = _weights(fields, uses, len(items))
        rows: set[int] = set()
        for field, weight in zip(fields, weights, strict=True):
            if weight >= 1:  # Only the most telling values propose rows.
                rows.update(_rows_to_try(rows_by_value[id(field.places)], paths))
        paths = _extend_paths(paths, fields, weights, rows, labels)
        placed.append(index)

    # Walk the best path back from its last item.
    anchors: list[int | None] = [None] * len(items)
    path = paths[0]
    for index in reversed(placed):
        anchors[index] = path.row
        path = path.previous or path
    return anchors


def _column_and_value(field: FieldValue) -> tuple[str, int]:
    return field.column, id(field.places)


def _weights(
    fields: Sequence[FieldValue], uses: Counter[tuple[str, int]], item_count: int
) -> list[float]:
    """Return how much each value says of its item's row. The most telling weighs 1."""
    weights: list[float] = []
    for field in fields:
        items_with_it = uses[_column_and_value(field)]
        if items_with_it == item_count > 1:
            weights.append(_CONSTANT_WEIGHT)
        elif len(field.places) > _FAR_MORE_OFTEN * (items_with_it + _FEW_ROWS):
            weights.append(_COMMON_WEIGHT)
        else:
            weights.append(1)
    heaviest = max(weights)
    return [weight / heaviest for weight in weights]


def _rows_to_try(rows: list[int], paths: list[_Path]) -> list[int]:
    """Return all the rows of a rare value, and of a common one those where the paths end."""
    is_first_item = paths[0].row == _NO_ROW
    if len(rows) <= (_MOST_ROWS_FOR_THE_FIRST_ITEM if is_first_item else _FEW_ROWS):
        return rows
    nearby = []
    for start in {bisect_left(rows, path.row) for path in paths}:
        nearby += rows[max(0, start - 1) : start + _NEXT_ROWS]
    return nearby


def _extend_paths(
    paths: list[_Path],
    fields: Sequence[FieldValue],
    weights: list[float],
    rows: set[int],
    labels: Labels,
) -> list[_Path]:
    """Return the best paths that give the next item one of some rows, the best first."""
    list_name = fields[0].label.partition(" ")[0]
    extended = []
    for row in sorted(rows):
        score = sum(
            weight * _value_score(field.places, row)
            for field, weight in zip(fields, weights, strict=True)
        )
        if len(rows) > 1:
            score += _LABEL_BONUS * labels.in_row(list_name, row)
        columns = frozenset(field.column for field in fields if row in field.places)
        totals = [path.score + _transition_score(path, row, columns) for path in paths]
        best = max(totals)
        extended.append(_Path(best + score, row, paths[totals.index(best)], columns))
    return sorted(extended, key=lambda path: -path.score)[:_BEAM_WIDTH]


def _value_score(places: OccurrencesByRow, row: int) -> float:
    if row in places:
        return 1
    for distance, score in _NEARBY_SCORES.items():
        if row + distance in places:
            return score
    return 0


def _transition_score(path: _Path, row: int, columns: frozenset[str]) -> float:
    """Return how well a row follows the row of the item before."""
    if path.row == _NO_ROW or row < path.row:
        return 0
    if row == path.row:
        return _SAME_ROW_BONUS
    score = _NEXT_ROW_BONUS - _GAP_PENALTY * math.log(row - path.row)
    if columns.isdisjoint(path.columns):
        score -= _OTHER_FIELDS_PENALTY
    return score


def _move_intruders(
    items: Sequence[Sequence[FieldValue]],
    anchors: list[int | None],
    rows_by_value: dict[int, list[int]],
) -> None:
    """Move each intruder to a free row that has most of its values, if there is one."""
    taken = set(anchors)
    for index in sorted(find_intruders(items, anchors)):
        row = anchors[index] or 0
        values = [rows_by_value[id(field.places)] for field in items[index] if field.places]
        votes = Counter[int]()
        for rows in values:
            at = bisect_left(rows, row)
            nearby = rows[max(0, at - _MOST_FREE_ROWS) : at + _MOST_FREE_ROWS]
            votes.update(set(nearby) - taken)
        best = max(votes, key=lambda free: (votes[free], -abs(free - row)), default=None)
        if best is not None and votes[best] > len(values) / 2:
            anchors[index] = best
            taken.add(best)


def _order_equal_items(items: Sequence[Sequence[FieldValue]], anchors: list[int | None]) -> None:
    """Give items with the same values their rows from the top down."""
    equals = defaultdict(list)
    for index, item in enumerate(items):
        if anchors[index] is not None:
            equals[tuple(map(_column_and_value, item))].append(index)
    for indexes in equals.values():
        rows = sorted(anchors[index] or 0 for index in indexes)
        for index, row in zip(indexes, rows, strict=True):
            anchors[index] = row
