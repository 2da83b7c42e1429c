"""Traces extracted data to the document, with no further request.

sources -> document -> finding (texts, numbers, dates, codes) -> placing and tables -> units
"""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, TypeAlias, cast

from ..._layout.model import PageModel, PlacedWord
from .._ocr import Match
from .anchors import ItemValue
from .columns import Columns
from .document import Occurrence, SearchText
from .finding import Finder, is_amount
from .labels import Labels
from .leaves import Leaf, leaves_of
from .placing import place_alone
from .sources import pages_of
from .tables import ItemRows
from .units import Units, is_a_currency, is_a_scale

Status: TypeAlias = Literal[
    "exact", "equivalent", "approximate", "misplaced", "not_found", "unchecked"
]
_SIBLINGS = 4
_VERIFIED = ("exact", "equivalent")
# What a model writes where a schema leaves it no null.
_PLACEHOLDER = re.compile(
    r"(?i)[\W_]*(?:n\W?a|none|null|nil|unknown|unspecified|tbd|missing|"
    r"not[\W_]?(?:found|available|applicable|specified|stated|provided|given|mentioned))[\W_]*"
    r"|[-\u2013\u2014?]+"
)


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
        return self.status in _VERIFIED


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
    return _traced(leaves, pages_of(results)).evidence


class Traced(NamedTuple):
    """The evidence for some data, and the words behind it."""

    evidence: dict[str, Evidence]
    words: dict[str, list[tuple[int, PlacedWord]]]
    """For each path that has a match, its words, each with the index of its page."""

    def spans(self) -> dict[str, tuple[int, int, int]]:
        """Return the index of each match's first page, and its start and end in that Markdown."""
        spans = {}
        for path, words in self.words.items():
            page = words[0][0]
            own = [word for index, word in words if index == page]
            spans[path] = page, min(word.start for word in own), max(word.end for word in own)
        return spans


def trace(data: object, pages: Sequence[PageModel], schema: object = None) -> Traced:
    """Do as `ground`, for pages whose models are at hand."""
    return _traced(leaves_of(data, schema), pages)


def _traced(leaves: Sequence[Leaf], pages: Sequence[PageModel]) -> Traced:
    document = SearchText(pages)
    places = dict(_places(leaves, document))
    places |= _places_of_units(leaves, places, document)
    traced = Traced({}, {})
    for leaf in leaves:
        place = places.get(leaf.path)
        if not leaf.checked or (_says_nothing(leaf) and not _is_verified(place)):
            traced.evidence[leaf.path] = Evidence(leaf.value, "unchecked")
        elif place is None:
            traced.evidence[leaf.path] = Evidence(leaf.value, "not_found")
        else:
            status = cast("Status", place.status)
            traced.evidence[leaf.path] = Evidence(leaf.value, status, document.match(place))
            tokens = [document.tokens[token] for token in place.tokens]
            traced.words[leaf.path] = [(token.page, token.word) for token in tokens]
    return traced


def _is_verified(place: Occurrence | None) -> bool:
    return place is not None and place.status in _VERIFIED


def _says_nothing(leaf: Leaf) -> bool:
    """Whether a value stands for the lack of one, which no document need print."""
    if isinstance(leaf.value, str):
        return bool(_PLACEHOLDER.fullmatch(leaf.value))
    return leaf.value == 1 and is_a_scale(leaf.path, leaf.value)


def _places_of_units(
    leaves: Sequence[Leaf], places: Mapping[str, Occurrence], document: SearchText
) -> dict[str, Occurrence]:
    """Look for each currency and scale from the row of its object's first figure."""
    scales = [leaf for leaf in leaves if is_a_scale(leaf.path, leaf.value)]
    currencies = [
        leaf
        for leaf in leaves
        if is_a_currency(leaf.value) and not _is_verified(places.get(leaf.path))
    ]
    parents = {leaf.parent for leaf in (*scales, *currencies)}
    rows: dict[str, int] = {}
    for leaf in leaves:
        place = places.get(leaf.path) if leaf.parent in parents else None
        if place and is_amount(leaf.value) and not is_a_scale(leaf.path, leaf.value):
            rows.setdefault(leaf.parent, document.row_of(place))
    units = Units(document)
    found = {leaf.path: units.scale(leaf.value, rows.get(leaf.parent)) for leaf in scales}
    found |= {leaf.path: units.currency(leaf.value, rows.get(leaf.parent)) for leaf in currencies}
    return {path: place for path, place in found.items() if place}


def _places(leaves: Sequence[Leaf], document: SearchText) -> Iterator[tuple[str, Occurrence]]:
    checked = [leaf for leaf in leaves if leaf.checked]
    finder, labels = Finder(document, (leaf.value for leaf in checked)), Labels(document)
    listed: dict[str, list[Leaf]] = defaultdict(list)
    for leaf in leaves:
        listed[_without_indexes(leaf.item)].append(leaf)
    # The lists of all items of a list count as one, as the sections of a table do.
    lists: dict[str, dict[str, list[ItemValue]]] = defaultdict(lambda: defaultdict(list))
    objects: dict[str, list[ItemValue]] = defaultdict(list)
    for leaf in checked:
        column = _without_indexes(leaf.path.removeprefix(leaf.item))
        cell = ItemValue(
            leaf.path, column, leaf.label, leaf.value, finder.places(leaf.value, leaf.label)
        )
        if leaf.item:
            lists[_without_indexes(leaf.item)][leaf.item].append(cell)
        else:
            objects[leaf.parent].append(cell)
    item_rows: set[int] = set()
    for name, items in lists.items():
        columns = Columns(listed[name], document)
        table = ItemRows(list(items.values()), document, finder, labels, columns)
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
