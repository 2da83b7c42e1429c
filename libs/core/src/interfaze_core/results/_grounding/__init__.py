"""Traces extracted data to the document, with no further request.

sources -> document -> finding (texts, numbers, dates, codes) -> placing and tables
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypeAlias, cast

from .._ocr import Match
from .anchors import Cell
from .document import Document, Place
from .finding import Finder
from .labels import Labels
from .leaves import Leaf, leaves_of
from .placing import place_alone
from .sources import sheets_of
from .tables import Table

Status: TypeAlias = Literal[
    "exact", "equivalent", "approximate", "misplaced", "not_found", "unchecked"
]
_SIBLINGS = 4


@dataclass(frozen=True, slots=True)
class Evidence:
    """What a document shows of one extracted value."""

    value: Any
    """As it is in the data."""
    status: Status
    """How it stands in the document, if at all."""
    match: Match | None = None
    """Where. `None` if it is `not_found` or `unchecked`."""

    @property
    def verified(self) -> bool:
        """Whether it is `exact` or `equivalent`: OCR read this there, rightly or not."""
        return self.status in ("exact", "equivalent")


def ground(data: object, results: object, *, schema: object = None) -> dict[str, Evidence]:
    """Return the evidence for each leaf of the data, by its path, such as `lines[2].qty`.

    Args:
        data: A Pydantic model, a dataclass, a dict or a list.
        results: A `Results` or whatever `get_results` takes, one of its OCR results or
            transcripts, a loader's result, passages, LangChain documents, LlamaIndex nodes or a
            query engine's response; or a list of those.
        schema: For plain data, the class or JSON Schema that it follows. It shows which fields
            are enums, and which are marked `"inferred": true`. Those are not checked.
    """
    leaves = leaves_of(data, schema)
    document = Document(sheets_of(results))
    places = dict(_places([leaf for leaf in leaves if leaf.checked], document))
    return {
        leaf.path: Evidence(leaf.value, cast("Status", place.status), document.match(place))
        if (place := places.get(leaf.path))
        else Evidence(leaf.value, "not_found" if leaf.checked else "unchecked")
        for leaf in leaves
    }


def _places(leaves: Sequence[Leaf], document: Document) -> Iterator[tuple[str, Place]]:
    finder, labels = Finder(document, (leaf.value for leaf in leaves)), Labels(document)
    # The lists of all items of a list count as one, as the sections of a table do.
    lists: dict[str, dict[str, list[Cell]]] = defaultdict(lambda: defaultdict(list))
    objects: dict[str, list[Cell]] = defaultdict(list)
    for leaf in leaves:
        column = _without_indexes(leaf.path.removeprefix(leaf.item))
        cell = Cell(
            leaf.path, column, leaf.label, leaf.value, finder.places(leaf.value, leaf.label)
        )
        if leaf.item:
            lists[_without_indexes(leaf.item)][leaf.item].append(cell)
        else:
            objects[leaf.parent].append(cell)
    item_rows: set[int] = set()
    for items in lists.values():
        table = Table(list(items.values()), document, finder, labels)
        item_rows.update(table.rows)
        yield from table.place()
    for cells in objects.values():
        for at, cell in enumerate(cells):
            siblings = [*cells[max(0, at - _SIBLINGS) : at], *cells[at + 1 : at + 1 + _SIBLINGS]]
            found = cell if cell.places else cell._replace(places=finder.misread(cell.value))
            if place := place_alone(found, siblings, item_rows, labels):
                yield cell.path, place


def _without_indexes(path: str) -> str:
    return re.sub(r"\[\d+\]", "[]", path)
