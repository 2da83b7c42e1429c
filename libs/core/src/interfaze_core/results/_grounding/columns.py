"""Sees when an item takes its figure from another item's column, such as another year's."""

from collections import defaultdict
from collections.abc import Sequence

from ..._layout.model import Block, text_of
from ..._layout.wording import YEAR
from .anchors import ItemValue
from .document import Occurrence, SearchText
from .finding import written
from .leaves import Leaf


class Columns:
    """The columns that the items of a list name: by a year, or by a column's whole name.

    Args:
        leaves: All of the list's, with those that are not checked, such as a period's label.
    """

    def __init__(self, leaves: Sequence[Leaf], document: SearchText) -> None:
        self._document = document
        self._item_of = {leaf.path: leaf.item for leaf in leaves}
        # For each field, the name that each item gives in it.
        self._names: dict[str, dict[str, str]] = defaultdict(dict)
        for leaf in leaves:
            if leaf.value is not None and not isinstance(leaf.value, float):
                field = leaf.path.removeprefix(leaf.item)
                self._names[field][leaf.item] = _name(written(leaf.value))
        self._keys: dict[int, list[tuple[dict[str, str], dict[int, set[str]]]]] = {}

    def is_anothers(self, cell: ItemValue, place: Occurrence) -> bool:
        """Say whether a place is in a column that the list names, and its own item does not."""
        token = self._document.tokens[place.tokens[0]]
        table = self._document.tables.get(token.row)
        if not table or not table.header_rows or token.word.start < _body_start(table):
            return False
        if id(table) not in self._keys:
            self._keys[id(table)] = self._keys_of(table)
        item = self._item_of[cell.path]
        return any(
            item in names and headed.get(token.cell) and names[item] not in headed[token.cell]
            for names, headed in self._keys[id(table)]
        )

    def _keys_of(self, table: Block) -> list[tuple[dict[str, str], dict[int, set[str]]]]:
        """Return each field by which the items choose a column, and its names over each column."""
        headers = _headers(table)
        known = {name for names in headers.values() for name in names}
        keys = []
        for names in self._names.values():
            given = set(names.values())
            # Fiscal years may be named a year off the dates that are printed, so all must be there.
            if given <= known and (len(given) > 1 or all(map(YEAR.fullmatch, given))):
                rivals = given | {name for name in known if YEAR.fullmatch(name)}
                rivals = rivals if all(map(YEAR.fullmatch, given)) else given
                headed = {column: own & rivals for column, own in headers.items()}
                keys.append((names, headed))
        return keys


def _name(text: str) -> str:
    """A text with one year in it, such as "FY2024", names that year."""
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
                name = _name(written(text_of(cell)))
            if name:
                headers[column].add(name)
    return headers
