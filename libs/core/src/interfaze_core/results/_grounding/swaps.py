"""Detects two neighbouring items that have one field's values swapped.

Rows alone miss two kinds of swap. The wrong value may also be in the item's row, in another column.
Or it may be on a line between the two items, which could belong to either.
"""

from collections import defaultdict
from collections.abc import Sequence
from statistics import median
from typing import NamedTuple

from .document import Occurrence, SearchText
from .values import FieldValue

_SAMPLES = 15
"""How many of a column's values show where it lies. The bound keeps the work linear."""
_REACH = 6
"""How many rows from its anchor a further line of an item is looked for."""


class _Entry(NamedTuple):
    """One item's value in a column."""

    item: Sequence[FieldValue]
    anchor: int
    field: FieldValue


class _Edges(NamedTuple):
    """How far something reaches across the page."""

    left: float
    right: float


class Swaps:
    """Compares each value of a list with the same field of the items before and after."""

    def __init__(
        self,
        items: Sequence[Sequence[FieldValue]],
        anchors: Sequence[int | None],
        document: SearchText,
    ) -> None:
        self._document = document
        self._anchor_rows = set(anchors)
        self._extents: dict[str, _Edges | None] = {}
        self._columns: dict[str, list[_Entry]] = defaultdict(list)
        self._positions: dict[str, int] = {}
        """By a value's path, its index in its column."""
        for item, anchor in zip(items, anchors, strict=True):
            for field in item:
                if anchor is not None and field.places:
                    column = self._columns[field.column]
                    self._positions[field.path] = len(column)
                    column.append(_Entry(item, anchor, field))

    def swapped_row(self, field: FieldValue) -> int | None:
        """Return the neighbour's row in which a value is printed, if it plainly belongs there."""
        at = self._positions.get(field.path)
        if at is None or field.is_a_tag:
            return None
        column = self._columns[field.column]
        ours = column[at]
        for theirs in column[max(0, at - 1) : at + 2]:
            if theirs.field.places is field.places or theirs.anchor == ours.anchor:
                continue
            if ours.anchor in field.places:
                if self._are_crossed(ours, theirs):
                    return theirs.anchor
            elif (row := self._neighbours_line(ours, theirs)) is not None:
                return row
        return None

    def fits(self, column: str, place: Occurrence) -> bool:
        """Say whether a place is under the other values of its column, as far as boxes show."""
        if column not in self._extents:
            self._extents[column] = self._column_extent(column)
        usual, own = self._extents[column], self._extent(place)
        if usual is None or own is None:
            return True
        return own.left < usual.right and usual.left < own.right

    def _are_crossed(self, ours: _Entry, theirs: _Entry) -> bool:
        """Whether each value is under the column in the other's row, and ours is not in its own."""
        if ours.anchor not in theirs.field.places or theirs.anchor not in ours.field.places:
            return False
        return (
            not self._is_under_column(ours.field, ours.anchor)
            and self._is_under_column(theirs.field, ours.anchor)
            and self._is_under_column(ours.field, theirs.anchor)
        )

    def _is_under_column(self, field: FieldValue, row: int) -> bool:
        return any(self.fits(field.column, place) for place in field.places[row])

    def _neighbours_line(self, ours: _Entry, theirs: _Entry) -> int | None:
        """Return a line of the neighbour that has our value in place of the neighbour's."""
        if _shared_rows(ours.field, ours):
            return None
        for row in _shared_rows(ours.field, theirs):
            # A row halfway between two items goes with the upper one.
            to_theirs = abs(row - theirs.anchor), theirs.anchor
            to_ours = abs(row - ours.anchor), ours.anchor
            is_a_third_items = row != theirs.anchor and row in self._anchor_rows
            if to_theirs < to_ours and row not in theirs.field.places and not is_a_third_items:
                return row
        return None

    def _column_extent(self, column: str) -> _Edges | None:
        """Return the median extent of a column's values, of those that their row has just once."""
        entries = self._columns[column]
        extents = []
        for entry in entries[:: 1 + len(entries) // _SAMPLES]:
            places = entry.field.places.get(entry.anchor, [])
            if len(places) == 1 and (extent := self._extent(places[0])):
                extents.append(extent)
        if len(extents) < 2:
            return None
        lefts, rights = zip(*extents, strict=True)
        return _Edges(median(lefts), median(rights))

    def _extent(self, place: Occurrence) -> _Edges | None:
        boxes = [box for token in place.tokens if (box := self._document.edges(token))]
        if not boxes:
            return None
        lefts, _, rights, _ = zip(*boxes, strict=True)
        return _Edges(min(lefts), max(rights))


def _shared_rows(field: FieldValue, entry: _Entry) -> list[int]:
    """Return the rows near an item that have both a value and one of the item's other fields."""
    others = [other.places for other in entry.item if other.column != field.column]
    return [
        row
        for row in range(entry.anchor - _REACH, entry.anchor + _REACH + 1)
        if row in field.places and any(row in places for places in others)
    ]
