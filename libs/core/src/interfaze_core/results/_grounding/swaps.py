"""Sees when two neighbouring items fit the page better with one field's values exchanged."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from statistics import median

from .anchors import ItemValue
from .document import Occurrence, SearchText

_SAMPLES = 15
_NEAR = 6


class Swaps:
    """Catches what rows alone do not: a value that is also in another column, or on a sub-line."""

    def __init__(
        self,
        items: Sequence[Sequence[ItemValue]],
        anchors: Sequence[int | None],
        document: SearchText,
    ) -> None:
        self._items, self._anchors, self._document = items, anchors, document
        self._anchor_rows = set(anchors)
        self._spans: dict[str, tuple[float, float] | None] = {}
        # For each column, the items that have it, in order.
        self._columns: dict[str, list[tuple[int, ItemValue]]] = defaultdict(list)
        self._positions: dict[str, int] = {}
        for index, item in enumerate(items):
            for cell in item:
                if anchors[index] is not None and cell.places:
                    self._positions[cell.path] = len(self._columns[cell.column])
                    self._columns[cell.column].append((index, cell))

    def true_row(self, index: int, cell: ItemValue) -> int | None:
        """Return the neighbour's row in which a value stands, if it plainly belongs there."""
        at, row = self._positions.get(cell.path), self._anchors[index]
        if at is None or row is None or cell.column.endswith("]"):
            return None
        for other, theirs in self._columns[cell.column][max(0, at - 1) : at + 2]:
            their_row = self._anchors[other]
            if theirs.places is cell.places or their_row is None or their_row == row:
                continue
            if row in cell.places:
                is_crossed = row in theirs.places and their_row in cell.places
                if is_crossed and self._is_displaced(cell, theirs, row, their_row):
                    return their_row
            elif not self._shared_rows(cell, index, row):
                found = self._shared_rows(cell, other, their_row)
                if (nearer := self._nearer_to(theirs, their_row, found, row)) is not None:
                    return nearer
        return None

    def _nearer_to(
        self, theirs: ItemValue, their_row: int, found: Iterable[int], own_row: int
    ) -> int | None:
        """Return the first of some rows that is a neighbour's, and lacks the neighbour's value."""
        for row in found:
            # A row halfway between two items goes with the upper one.
            is_nearer = (abs(row - their_row), their_row) < (abs(row - own_row), own_row)
            is_a_thirds = row != their_row and row in self._anchor_rows
            if is_nearer and row not in theirs.places and not is_a_thirds:
                return row
        return None

    def fits(self, column: str, place: Occurrence) -> bool:
        """Say whether a place is under the other values of its column, as far as boxes show."""
        if column not in self._spans:
            self._spans[column] = self._span_of(column)
        span, own = self._spans[column], self._span(place)
        return not span or not own or (own[0] < span[1] and span[0] < own[1])

    def _is_displaced(self, cell: ItemValue, theirs: ItemValue, row: int, their_row: int) -> bool:
        def is_under(one: ItemValue, at: int) -> bool:
            return any(self.fits(cell.column, place) for place in one.places[at])

        return not is_under(cell, row) and is_under(theirs, row) and is_under(cell, their_row)

    def _shared_rows(self, cell: ItemValue, index: int, row: int) -> list[int]:
        """Return the rows near an item in which a value stands with one of its other fields."""
        others = [c.places for c in self._items[index] if c.column != cell.column]
        near = (at for at in range(row - _NEAR, row + _NEAR + 1) if at in cell.places)
        return [at for at in near if any(at in places for places in others)]

    def _span_of(self, column: str) -> tuple[float, float] | None:
        cells = self._columns[column]
        spread = cells[:: 1 + len(cells) // _SAMPLES]
        found = (cell.places.get(self._anchors[index] or 0, []) for index, cell in spread)
        spans = [span for places in found if len(places) == 1 and (span := self._span(places[0]))]
        if len(spans) < 2:
            return None
        return median(left for left, _ in spans), median(right for _, right in spans)

    def _span(self, place: Occurrence) -> tuple[float, float] | None:
        boxes = [box for token in place.tokens if (box := self._document.edges(token))]
        return (min(box[0] for box in boxes), max(box[2] for box in boxes)) if boxes else None
