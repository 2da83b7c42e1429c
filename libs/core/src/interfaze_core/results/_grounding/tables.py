"""Places the values of a list's items, and sees which stand only in another item's row."""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence

from .anchors import ItemValue, anchors_of, intruders
from .columns import Columns
from .document import Occurrence, SearchText
from .finding import Finder, OccurrencesByRow
from .labels import Labels
from .swaps import Swaps

_REACH = 8
"""How many rows an item may take up, above or below its main one."""
_MOSTLY = 0.75
"""If this share of a field's values are in their rows, one that is not is misplaced."""
_OFTEN = 1 / 3
"""If this share are, the field is a column, and no heading that holds for all rows."""


class ItemRows:
    """The items of one list, each with its row. Rows between two items may belong to either."""

    def __init__(
        self,
        items: Sequence[Sequence[ItemValue]],
        document: SearchText,
        finder: Finder,
        labels: Labels,
        columns: Columns,
    ) -> None:
        self._columns = columns
        self._items, self._document, self._finder = items, document, finder
        self._anchors = anchors_of(items, labels)
        self._intruders = intruders(items, self._anchors)
        self._owners = {
            row: item
            for index, (row, item) in enumerate(zip(self._anchors, items, strict=True))
            if row is not None and index not in self._intruders
        }
        self.rows = sorted(self._owners)
        self._swaps = Swaps(items, self._anchors, document)
        self._taken: set[int] = set()
        self._sorted: dict[int, tuple[list[int], list[int]]] = {}
        # For each column, how often it stands in the item's row (0), below it (1) or above it (-1).
        self._sides: dict[str, Counter[int]] = defaultdict(Counter)
        self._sizes = Counter[str]()
        for item, row in zip(items, self._anchors, strict=True):
            for cell in item:
                if row is not None and cell.places:
                    self._sizes[cell.column] += 1
                    near = self._around(cell.places, row)
                    self._sides[cell.column].update({(n > row) - (n < row) for n in near})
        self._has_further_lines = any(s[1] + s[-1] > s[0] for s in self._sides.values())

    def place(self) -> Iterator[tuple[str, Occurrence]]:
        """Yield the path and the place of each value that stands anywhere."""
        for index, (item, row) in enumerate(zip(self._items, self._anchors, strict=True)):
            # Longer values go first, so that the 7 of "Mario Kart 7" is not taken for a quantity.
            mine: set[int] = set()
            for cell in sorted(item, key=lambda cell: not _is_phrase(cell.value)):
                if (above := self._carried_down(index, cell)) is not None:
                    yield cell.path, cell.places[above][0]
                elif (swapped := self._swaps.true_row(index, cell)) is not None:
                    yield cell.path, cell.places[swapped][0]._replace(status="misplaced")
                elif place := self._place(cell, row, mine, index in self._intruders):
                    is_astray = self._columns.is_anothers(cell, place)
                    yield cell.path, place._replace(status="misplaced") if is_astray else place

    def _carried_down(self, index: int, cell: ItemValue) -> int | None:
        """Return the row of a date that is printed once for several items, as in a statement."""
        row, sides = self._anchors[index], self._sides[cell.column]
        if not index or row is None or row in cell.places or index in self._intruders:
            return None
        is_repeated = any(before.places is cell.places for before in self._items[index - 1])
        if not is_repeated or sides[1] > max(sides[0], sides[-1]):
            return None
        above = self._finder.dated_row(cell.value, row)
        return above if above in cell.places else None

    def _place(
        self, cell: ItemValue, row: int | None, mine: set[int], intrudes: bool
    ) -> Occurrence | None:
        if row is None or not cell.places:
            return self._misread(cell, row)
        if intrudes and row in cell.places:
            return cell.places[row][0]._replace(status="misplaced")
        if own := self._in_own_rows(cell, row, mine):
            return own
        if near := self._finder.misread(cell.value, row):
            return near[row][0]
        return self._elsewhere(cell, row)

    def _misread(self, cell: ItemValue, row: int | None) -> Occurrence | None:
        """Return the nearest place where a value stands approximately."""
        near = self._finder.misread(cell.value, row) if row is not None else {}
        near = near or self._finder.misread(cell.value)
        return near[min(near, key=lambda at: abs(at - (row or 0)))][0] if near else None

    def _in_own_rows(self, cell: ItemValue, row: int, mine: set[int]) -> Occurrence | None:
        """Take the best place in an item's rows. `mine` has the tokens of its phrases so far."""
        places = [place for at in self._own_rows(cell, row) for place in cell.places[at]]
        # Each is only a preference: two fields, such as a price and a total, may be printed once.
        preferences: list[Callable[[Occurrence], bool]] = [
            lambda place: not self._columns.is_anothers(cell, place),
            lambda place: self._swaps.fits(cell.column, place),
            lambda place: place.start not in self._taken,
            lambda place: place.tokens[0] not in mine,
        ]
        for is_preferred in preferences:
            if len(places) > 1:
                places = list(filter(is_preferred, places)) or places
        if not places:
            return None
        self._taken.add(places[0].start)
        if _is_phrase(cell.value):
            mine.update(places[0].tokens)
        return places[0]

    def _elsewhere(self, cell: ItemValue, row: int) -> Occurrence:
        """Return the nearest place of a value that is in none of its item's rows."""
        inside, outside = self._split(cell.places)
        is_column = len(self._owners) > 1 and self._is_column(cell.column)
        if inside and (is_column or not outside):
            return cell.places[_nearest(inside, row)][0]._replace(status="misplaced")
        at = _nearest(outside, row)
        place = cell.places[at][0]
        return place._replace(status="misplaced") if self._strays(cell, row, at) else place

    def _strays(self, cell: ItemValue, row: int, at: int) -> bool:
        """Whether a value is beyond its neighbours, though the others of its column are in rows."""
        size, in_rows = self._sizes[cell.column] - 1, self._sides[cell.column].total()
        if size < 2 or in_rows < _MOSTLY * size or cell.column.endswith("]"):
            return False
        # A footer and a header may stand in the middle of an item.
        following = bisect_right(self.rows, row)
        return following == len(self.rows) or not row < at < self.rows[following]

    def _is_column(self, column: str) -> bool:
        """Whether its values belong in the rows, unlike a currency that stands in the heading."""
        return self._sides[column].total() >= _OFTEN * self._sizes[column]

    def _own_rows(self, cell: ItemValue, row: int) -> list[int]:
        if row in cell.places:
            return [row]
        sides = self._sides[cell.column]
        usual = max((0, 1, -1), key=lambda side: sides[side])
        rows = self._around(cell.places, row)
        rows.sort(key=lambda at: ((at > row) - (at < row) != usual, abs(at - row)))
        return [
            at
            for at in rows
            if (at > row) - (at < row) == usual or not self._is_neighbours(cell, row, at, usual)
        ]

    def _is_neighbours(self, cell: ItemValue, row: int, at: int, usual: int) -> bool:
        """Whether a value on the unusual side of its row is better explained as another item's."""
        if usual == 0:
            inside, _ = self._split(cell.places)
            other = _nearest(inside, row) if inside else None
        else:
            index = bisect_left(self.rows, row) + (1 if at > row else -1)
            other = self.rows[index] if 0 <= index < len(self.rows) else None
        if other is None or other not in self._owners:
            return False
        theirs = next((c.places for c in self._owners[other] if c.column == cell.column), None)
        if theirs is None:
            return False
        return not any(
            n != at and (n > other) - (n < other) == usual for n in self._around(theirs, other)
        )

    def _around(self, places: OccurrencesByRow, row: int) -> list[int]:
        """Return the item's row if the value is there, else its rows short of the next items."""
        if row in places:
            return [row]
        before, after = bisect_left(self.rows, row), bisect_right(self.rows, row)
        first = max(row - _REACH, self.rows[before - 1] + 1 if before else 0)
        last = min([row + _REACH, *(next_row - 1 for next_row in self.rows[after : after + 1])])
        return [at for at in range(first, last + 1) if at in places]

    def _split(self, places: OccurrencesByRow) -> tuple[list[int], list[int]]:
        """Return a value's rows that are some item's, and the others."""
        if id(places) not in self._sorted:
            inside = [row for row in places if self._is_inside(row)]
            self._sorted[id(places)] = inside, sorted(places.keys() - inside)
        return self._sorted[id(places)]

    def _is_inside(self, row: int) -> bool:
        at = bisect_right(self.rows, row)
        if not at or row == self.rows[at - 1]:
            return bool(at)
        # An item's further lines go down to the next item. The last has as many as the one before.
        pair = self.rows[at - 1 : at + 1] if at < len(self.rows) else self.rows[-2:]
        height = pair[-1] - pair[0]
        return height <= _REACH and row - self.rows[at - 1] < height and self._has_further_lines


def _nearest(rows: list[int], row: int) -> int:
    at = bisect_left(rows, row)
    return min(rows[max(0, at - 1) : at + 1], key=lambda other: abs(other - row))


def _is_phrase(value: object) -> bool:
    return isinstance(value, str) and " " in value
