"""Places the values of a list's items, and marks those that are only in another item's rows.

Each item has an anchor row (`anchors`), and may have further lines above or below it. A value is
looked for in those rows, then as a misreading in the anchor row, and last in the whole document.
"""

from bisect import bisect_left, bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Sequence

from .anchors import choose_anchors, find_intruders
from .columns import Columns
from .document import Occurrence, SearchText
from .finding import Finder
from .labels import Labels
from .swaps import Swaps
from .values import FieldValue, OccurrencesByRow

_REACH = 8
"""How many rows an item may take up, above or below its main one."""
_MOST_IN_ROWS = 0.75
"""If this share of a field's values are in their rows, one that is not is misplaced."""
_MANY_IN_ROWS = 1 / 3
"""If this share are, the field is a column, and no heading that holds for all rows."""

# The side of its item's anchor row on which a value is printed.
_ABOVE, _IN_ROW, _BELOW = -1, 0, 1


class ItemRows:
    """The items of one list, each with its row. Rows between two items may belong to either."""

    def __init__(
        self,
        items: Sequence[Sequence[FieldValue]],
        document: SearchText,
        finder: Finder,
        labels: Labels,
        columns: Columns,
    ) -> None:
        self._items = items
        self._finder = finder
        self._columns = columns
        self._anchors = choose_anchors(items, labels)
        self._intruders = find_intruders(items, self._anchors)
        self._swaps = Swaps(items, self._anchors, document)
        self._owners = {
            row: items[index]
            for index, row in enumerate(self._anchors)
            if row is not None and index not in self._intruders
        }
        self.rows = sorted(self._owners)
        """The anchor rows, from the top."""
        self._taken: set[int] = set()
        """The starts of the places that were chosen so far."""
        self._split_cache: dict[int, tuple[list[int], list[int]]] = {}
        self._sizes = Counter[str]()
        """For each column, how many of its values are printed anywhere."""
        self._sides: dict[str, Counter[int]] = defaultdict(Counter)
        """For each column, how many of its values are on each side of their anchor."""
        self._count_sides()
        self._has_further_lines = any(
            sides[_ABOVE] + sides[_BELOW] > sides[_IN_ROW] for sides in self._sides.values()
        )

    def _count_sides(self) -> None:
        for item, row in zip(self._items, self._anchors, strict=True):
            for field in item:
                if row is not None and field.places:
                    self._sizes[field.column] += 1
                    near = self._rows_around(field.places, row)
                    self._sides[field.column].update({_side(at, row) for at in near})

    def place(self) -> Iterator[tuple[str, Occurrence]]:
        """Yield the path and the place of each value that is printed anywhere."""
        for index, item in enumerate(self._items):
            phrase_tokens: set[int] = set()
            # Phrases go first, so that the 7 of "Mario Kart 7" is not taken for a quantity.
            for field in sorted(item, key=lambda field: not _is_phrase(field.value)):
                if place := self._place_field(index, field, phrase_tokens):
                    yield field.path, place

    def _place_field(
        self, index: int, field: FieldValue, phrase_tokens: set[int]
    ) -> Occurrence | None:
        if (above := self._carried_date_row(index, field)) is not None:
            return field.places[above][0]
        if (swapped := self._swaps.swapped_row(field)) is not None:
            return field.places[swapped][0].as_misplaced()
        place = self._place_by_row(index, field, phrase_tokens)
        if place and self._columns.is_wrong_column(field, place):
            return place.as_misplaced()
        return place

    def _carried_date_row(self, index: int, field: FieldValue) -> int | None:
        """Return the row of a date that is printed once for several items, as in a statement."""
        row = self._anchors[index]
        if index == 0 or index in self._intruders:
            return None
        if row is None or row in field.places:
            return None
        is_repeated = any(before.places is field.places for before in self._items[index - 1])
        sides = self._sides[field.column]
        is_usually_below = sides[_BELOW] > max(sides[_IN_ROW], sides[_ABOVE])
        if not is_repeated or is_usually_below:
            return None
        above = self._finder.dated_row(field.value, row)
        return above if above in field.places else None

    def _place_by_row(
        self, index: int, field: FieldValue, phrase_tokens: set[int]
    ) -> Occurrence | None:
        row = self._anchors[index]
        if row is None or not field.places:
            return self._place_misread(field, row)
        if index in self._intruders and row in field.places:
            return field.places[row][0].as_misplaced()
        if own := self._place_in_own_rows(field, row, phrase_tokens):
            return own
        if near := self._finder.misread(field.value, row):
            return near[row][0]
        return self._place_elsewhere(field, row)

    def _place_misread(self, field: FieldValue, row: int | None) -> Occurrence | None:
        """Return the nearest place that has a value approximately."""
        if row is not None and (in_row := self._finder.misread(field.value, row)):
            return in_row[row][0]
        anywhere = self._finder.misread(field.value)
        if not anywhere:
            return None
        return anywhere[_nearest(list(anywhere), row or 0)][0]

    def _place_in_own_rows(
        self, field: FieldValue, row: int, phrase_tokens: set[int]
    ) -> Occurrence | None:
        """Take the best place in an item's rows, and add a phrase's tokens to `phrase_tokens`."""
        places = [place for at in self._own_rows(field, row) for place in field.places[at]]
        # Each is only a preference: two fields, such as a price and a total, may be printed once.
        preferences: list[Callable[[Occurrence], bool]] = [
            lambda place: not self._columns.is_wrong_column(field, place),
            lambda place: self._swaps.fits(field.column, place),
            lambda place: place.start not in self._taken,
            lambda place: place.tokens[0] not in phrase_tokens,
        ]
        for is_preferred in preferences:
            if len(places) > 1:
                places = list(filter(is_preferred, places)) or places
        if not places:
            return None
        self._taken.add(places[0].start)
        if _is_phrase(field.value):
            phrase_tokens.update(places[0].tokens)
        return places[0]

    def _place_elsewhere(self, field: FieldValue, row: int) -> Occurrence:
        """Return the nearest place of a value that is in none of its item's rows."""
        inside, outside = self._split_rows(field.places)
        is_column = len(self._owners) > 1 and self._is_column(field.column)
        if inside and (is_column or not outside):
            return field.places[_nearest(inside, row)][0].as_misplaced()
        at = _nearest(outside, row)
        place = field.places[at][0]
        return place.as_misplaced() if self._is_stray(field, row, at) else place

    def _is_stray(self, field: FieldValue, row: int, at: int) -> bool:
        """Whether a value is far from its item, though the others of its column are near theirs."""
        others = self._sizes[field.column] - 1
        in_rows = self._sides[field.column].total()
        if others < 2 or in_rows < _MOST_IN_ROWS * others or field.is_a_tag:
            return False
        # A page break may stretch an item, so any row before the next item is still its own.
        following = bisect_right(self.rows, row)
        is_before_the_next = following < len(self.rows) and row < at < self.rows[following]
        return not is_before_the_next

    def _is_column(self, column: str) -> bool:
        """Whether its values belong in the rows, unlike a currency that stands in the heading."""
        return self._sides[column].total() >= _MANY_IN_ROWS * self._sizes[column]

    def _own_rows(self, field: FieldValue, row: int) -> list[int]:
        """Return the rows of an item that have a value, the likeliest first."""
        if row in field.places:
            return [row]
        sides = self._sides[field.column]
        usual = max((_IN_ROW, _BELOW, _ABOVE), key=lambda side: sides[side])
        rows = self._rows_around(field.places, row)
        rows.sort(key=lambda at: (_side(at, row) != usual, abs(at - row)))
        return [
            at
            for at in rows
            if _side(at, row) == usual or not self._belongs_to_a_neighbour(field, row, at, usual)
        ]

    def _belongs_to_a_neighbour(self, field: FieldValue, row: int, at: int, usual: int) -> bool:
        """Whether a value on the unusual side of its row is better explained as another item's.

        It is if that item's own value is missing from the usual side of that item's row.
        """
        neighbour = self._neighbour_row(field, row, at, usual)
        if neighbour is None or neighbour not in self._owners:
            return False
        for theirs in self._owners[neighbour]:
            if theirs.column == field.column:
                their_rows = set(self._rows_around(theirs.places, neighbour)) - {at}
                return all(_side(other, neighbour) != usual for other in their_rows)
        return False

    def _neighbour_row(self, field: FieldValue, row: int, at: int, usual: int) -> int | None:
        """Return the row of the other item that could claim the value in row `at`."""
        if usual == _IN_ROW:
            inside, _ = self._split_rows(field.places)
            return _nearest(inside, row) if inside else None
        index = bisect_left(self.rows, row) + _side(at, row)
        return self.rows[index] if 0 <= index < len(self.rows) else None

    def _rows_around(self, places: OccurrencesByRow, row: int) -> list[int]:
        """Return the item's row if the value is there, else its rows short of the next items."""
        if row in places:
            return [row]
        first, last = row - _REACH, row + _REACH
        before, after = bisect_left(self.rows, row), bisect_right(self.rows, row)
        if before > 0:
            first = max(first, self.rows[before - 1] + 1)
        if after < len(self.rows):
            last = min(last, self.rows[after] - 1)
        return [at for at in range(first, last + 1) if at in places]

    def _split_rows(self, places: OccurrencesByRow) -> tuple[list[int], list[int]]:
        """Return a value's rows that are some item's, and the others."""
        if id(places) not in self._split_cache:
            inside = [row for row in places if self._is_in_an_item(row)]
            self._split_cache[id(places)] = inside, sorted(places.keys() - inside)
        return self._split_cache[id(places)]

    def _is_in_an_item(self, row: int) -> bool:
        """Whether a row is an item's anchor, or one of the further lines below it."""
        following = bisect_right(self.rows, row)
        if following == 0:
            return False
        anchor = self.rows[following - 1]
        if row == anchor:
            return True
        # An item's further lines go down to the next item. The last has as many as the one before.
        if following < len(self.rows):
            height = self.rows[following] - anchor
        else:
            height = anchor - self.rows[max(0, following - 2)]
        return self._has_further_lines and row - anchor < height <= _REACH


def _side(row: int, anchor: int) -> int:
    if row == anchor:
        return _IN_ROW
    return _BELOW if row > anchor else _ABOVE


def _nearest(rows: list[int], row: int) -> int:
    at = bisect_left(rows, row)
    return min(rows[max(0, at - 1) : at + 1], key=lambda other: abs(other - row))


def _is_phrase(value: object) -> bool:
    return isinstance(value, str) and " " in value
