"""Traces extracted data to the document, with no further request.

The steps, and the file that does each:

1. `leaves` flattens the data into its single values, and asks `schemas` which can be checked.
2. `sources` turns what the caller gave into page models. `document` joins their words into one
   searchable text, which knows the page, row and cell of each position.
3. `finding` lists every place where each value is printed, by the value's kind (`values`). It uses
   `texts` and `unpunctuated` for words, and `numbers` (with `affixes`), `dates`, `times` and
   `codes` for values with several notations. `misreadings` finds what OCR got slightly wrong.
4. `choosing` picks one of those places for each value, or marks the value as misplaced:
   - The values of a list go by their rows (`tables`). `anchors` gives each item its main row, and
     `swaps` and `columns` catch a value that was taken from another row or column.
   - Any other value goes by the label beside it (`placing`, with `labels` and `roles`).
   - A currency or a scale goes by the nearest place that names one (`units`).
5. This file turns each chosen place into `Evidence`.

Two terms recur. A *folded* text has one case and one Unicode form (`_matching.folded`), and all
searching is done in folded text. A *place* is an `Occurrence` of a value in that text.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, TypeAlias, cast

from ..._layout.model import PageModel, PlacedWord
from .._ocr import Match
from .choosing import choose_places
from .document import VERIFIED, Occurrence, SearchText
from .leaves import Leaf, leaves_of
from .sources import pages_of
from .units import is_a_scale

Status: TypeAlias = Literal[
    "exact", "equivalent", "approximate", "misplaced", "not_found", "unchecked"
]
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
        return self.status in VERIFIED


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
    return _trace_leaves(leaves, pages_of(results)).evidence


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
    """Ground data in pages that are laid out already, and keep the words of each match."""
    return _trace_leaves(leaves_of(data, schema), pages)


def _trace_leaves(leaves: Sequence[Leaf], pages: Sequence[PageModel]) -> Traced:
    document = SearchText(pages)
    places = choose_places(leaves, document)
    evidence, words = {}, {}
    for leaf in leaves:
        place = places.get(leaf.path)
        if _is_unchecked(leaf, place):
            evidence[leaf.path] = Evidence(leaf.value, "unchecked")
        elif place is None:
            evidence[leaf.path] = Evidence(leaf.value, "not_found")
        else:
            status = cast("Status", place.status)
            evidence[leaf.path] = Evidence(leaf.value, status, document.match(place))
            tokens = [document.tokens[token] for token in place.tokens]
            words[leaf.path] = [(token.page, token.word) for token in tokens]
    return Traced(evidence, words)


def _is_unchecked(leaf: Leaf, place: Occurrence | None) -> bool:
    if not leaf.checked:
        return True
    if place is not None and place.is_verified:
        return False
    return _is_placeholder(leaf)


def _is_placeholder(leaf: Leaf) -> bool:
    """Whether a value means "none", as "N/A" or a scale of 1 does. No document need print it."""
    if isinstance(leaf.value, str):
        return bool(_PLACEHOLDER.fullmatch(leaf.value))
    return leaf.value == 1 and is_a_scale(leaf.path, leaf.value)
