"""Detects a figure that an item took from another item's column, such as another year's.

An item may name its column in one of its fields, as `{"year": 2024, "revenue": 120}` does. Its
figure is in the wrong column if the header above it has a rival name, here another year.
"""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from ..._layout.model import Block, text_of
from ..._layout.wording import YEAR
from .document import Occurrence, SearchText
from .leaves import Leaf
from .values import FieldValue, folded_value


class _KeyField(NamedTuple):
    """A field by which the items of a list choose their column in one table."""

    name_by_item: dict[str, str]
    names_by_column: dict[int, set[str]]
    """The names over each column, of those that the field could hold."""

    def rules_out(self, item: str, column: int) -> bool:
        """Say whether an item names a column, and this one has a rival name."""
        names = self.names_by_column.get(column)
        if not names or item not in self.name_by_item:
            return False
        return self.name_by_item[item] not in names


class Columns:
    """The columns that the items of a list name: by a year, or by a column's whole name.

    Args:
        leaves: All of the list's leaves, including those that are not checked.
    """

    def __init__(self, leaves: Sequence[Leaf], document: SearchText) -> None:
        self._document = document
        self._item_by_path = {leaf.path: leaf.item for leaf in leaves}
        # For each field, the name that each item gives in it.
        self._names: dict[str, dict[str, str]] = defaultdict(dict)
        for leaf in leaves:
            if leaf.value is not None and not isinstance(leaf.value, float):
                field = leaf.path.removeprefix(leaf.item)
                self._names[field][leaf.item] = _column_name(leaf.value)
        self._keys_by_table: dict[int, list[_KeyField]] = {}

    def is_wrong_column(self, field: FieldValue, place: Occurrence) -> bool:
        """Say whether a place is in a column that the list names, and its own item does not."""
        token = self._document.tokens[place.tokens[0]]
        table = self._document.tables.get(token.row)
        if not table or not table.header_rows or token.word.start < _body_start(table):
            return False
        if id(table) not in self._keys_by_table:
            self._keys_by_table[id(table)] = self._key_fields(table)
        item = self._item_by_path[field.path]
        return any(key.rules_out(item, token.cell) for key in self._keys_by_table[id(table)])

    def _key_fields(self, table: Block) -> list[_KeyField]:
        headers = _headers(table)
        printed = set[str]().union(*headers.values())
        keys = []
        for name_by_item in self._names.values():
            if rivals := _rival_names(set(name_by_item.values()), printed):
                names_by_column = {column: names & rivals for column, names in headers.items()}
                keys.append(_KeyField(name_by_item, names_by_column))
        return keys


def _rival_names(given: set[str], printed: set[str]) -> set[str]:
    """Return the headers among which a field's values choose, or none if they name no columns."""
    # A fiscal year may be named a year off the dates that are printed, so all must be there.
    if not given <= printed:
        return set()
    if all(map(YEAR.fullmatch, given)):
        return set(filter(YEAR.fullmatch, printed))
    return given if len(given) > 1 else set()


def _column_name(value: object) -> str:
    """Return a value as folded text. One with a single year, such as "FY2024", names that year."""
    text = folded_value(value)
    years = YEAR.findall(text)
    return years[0] if len(years) == 1 else text


def _body_start(table: Block) -> int:
    return table.rows[table.header_rows - 1].end


def _headers(table: Block) -> dict[int, set[str]]:
    """Return the names over each column. An upper one also holds for the blanks to its right."""
    headers: dict[int, set[str]] = defaultdict(set)
    for index, row in enumerate(table.rows[: table.header_rows], 1):
        name = ""
        for column, cell in enumerate(row.cells[1:], 1):
            if cell or index == table.header_rows:
                name = _column_name(text_of(cell))
            if name:
                headers[column].add(name)
    return headers
