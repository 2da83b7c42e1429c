"""Finds the rows of a later window that only repeat what an earlier one has given.

A party's name or a period's revenue may stand on many pages, and is one thing. Two equal rows of a
table are two.
"""

from collections import defaultdict
from typing import NamedTuple

from ..schema.shape import Shape
from ..windows.lines import PromptTable
from ..windows.window import Window
from .comparison import contents_key, is_part_of, is_set_like, lacks_a_field
from .readings import Node, values_in

# A row of a table takes in at least this share of its line, and a figure from it takes less.
_SHARE_OF_A_WHOLE_ROW = 0.5
# So many of the latest rows show what kind of list it is.
_SAMPLED_ROWS = 200


class _Keys(NamedTuple):
    row: Node
    """It is held so that its id is not used again."""
    whole: str
    fields: frozenset[str]


class RowKeys:
    """Works out each row's keys once, since every later window looks among the same rows."""

    def __init__(self) -> None:
        self._known: dict[int, _Keys] = {}

    def of(self, row: Node) -> _Keys:
        """Return a key for the whole row, and one for each of its fields."""
        if id(row) not in self._known:
            self._known[id(row)] = _Keys(row, contents_key(row), frozenset(_field_keys(row)))
        return self._known[id(row)]


class DuplicateFinder:
    """The rows that a list has so far, among which to look for those of the next window."""

    def __init__(
        self, before: list[Node], after: list[Node], shape: Shape, window: Window, keys: RowKeys
    ) -> None:
        self._before, self._shape, self._window, self._keys = before, shape, window, keys
        self._is_set_like = is_set_like(before[-_SAMPLED_ROWS:], after, shape)
        self._equal: dict[str, list[int]] = defaultdict(list)
        self._sharing: dict[str, list[int]] = defaultdict(list)
        wanted = {key for row in after for key in keys.of(row).fields}
        for index, row_keys in enumerate(map(keys.of, before)):
            self._equal[row_keys.whole].append(index)
            for key in row_keys.fields & wanted:
                self._sharing[key].append(index)

    def is_from_the_opening(self, row: Node) -> bool:
        """Whether a row was read from the opening, which the first window saw whole."""
        lines = _lines(row)
        if not lines or not all(line in self._window.opening for line in lines):
            return False
        if lacks_a_field(row, self._shape.item):
            return True
        return any(is_part_of(row, self._before[index]) for index in self._similar(row))

    def original_of(self, row: Node) -> int | None:
        """Return the index of the earlier row that this one repeats, if any."""
        if equal := self._equal.get(self._keys.of(row).whole):
            is_another = not self._is_set_like and self._are_two_rows(self._before[equal[-1]], row)
            return None if is_another else equal[0]
        if self._tables(row):
            return None
        # A mention in passing may give fewer fields of a thing, or more.
        for index in self._similar(row):
            old = self._before[index]
            if is_part_of(row, old) or (is_part_of(old, row) and not self._tables(old)):
                return index
        return None

    def _similar(self, row: Node) -> list[int]:
        """Return the earlier rows that have the rarest of a row's values that any of them has."""
        found = [self._sharing[key] for key in self._keys.of(row).fields if key in self._sharing]
        return min(found, key=lambda rows: (len(rows), rows[0]), default=[])

    def _are_two_rows(self, old: Node, new: Node) -> bool:
        """Whether equal rows are two rows of a table, and not one thing that is mentioned twice."""
        if not (_lines(old) and _lines(new)):
            # With no positions to go by, it depends on whether a table runs into this window.
            return bool(self._window.lines[self._window.start].table)
        old_tables, new_tables = self._tables(old), self._tables(new)
        if old_tables & new_tables:
            return True
        has_one_header = bool({t.header for t in old_tables} & {t.header for t in new_tables})
        return has_one_header and self._is_a_whole_row(old) and self._is_a_whole_row(new)

    def _tables(self, row: Node) -> set[PromptTable]:
        return {table for line in _lines(row) if (table := self._window.lines[line].table)}

    def _is_a_whole_row(self, row: Node) -> bool:
        positions = {position for value in values_in(row) for position in value.positions}
        lines = self._window.lines
        own = [
            line for line, _ in positions if lines[line].table and line not in lines[line].heading
        ]
        words = sum(len(lines[line].row.words) for line in set(own))
        return len(own) > _SHARE_OF_A_WHOLE_ROW * words


def _lines(row: Node) -> set[int]:
    return {line for value in values_in(row) for line, _ in value.positions}


def _field_keys(row: Node) -> list[str]:
    if isinstance(row, dict):
        return [contents_key({name: child}) for name, child in row.items() if any(values_in(child))]
    return [contents_key(row)]
