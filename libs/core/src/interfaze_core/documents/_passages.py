"""The texts and metadata that an index takes."""

import json
import uuid
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

from .._json import well_formed
from .._layout import PageModel, from_document
from .._layout.stored import as_json, entries_in

Metadata: TypeAlias = dict[str, str | int | float]

# LlamaIndex counts a title against the size of each chunk, and raises if no room is left. The limit
# is in bytes of UTF-8, which follow the count of tokens more closely than characters do.
_LONGEST_TITLE = 250


@dataclass(frozen=True, slots=True)
class Passage:
    """One document for an index: a page, a stretch of speech, a web page or a search hit."""

    id: str
    """A UUID that is the same on every run."""
    text: str
    """What to embed or show."""
    metadata: Metadata
    """Flat, with no `None`, and the same on every run."""


class Piece(NamedTuple):
    """A passage that does not yet know its source. `place` tells it from the source's others."""

    place: str
    text: str
    details: dict[str, Any]
    page: PageModel | None = None
    """Of a text that was laid out from boxes or segments."""

    def of(self, source: str, *, ambiguous: bool = False, identity: str = "") -> Passage:
        """Return the passage.

        Args:
            source: The name of its source.
            ambiguous: Whether the name may stand for several sources, so that the text counts too.
            identity: What tells the source from others of its name.
        """
        key = json.dumps([source, self.place, self.text if ambiguous else identity])
        metadata = {
            name: storable(value) if isinstance(value, str) else value
            for name, value in {"source": source, **self.details}.items()
            if value not in (None, "")
        }
        if "title" in metadata:
            metadata["title"] = shortened(str(metadata["title"]))
        return Passage(str(uuid.uuid5(uuid.NAMESPACE_URL, key)), storable(self.text), metadata)


def storable(text: str) -> str:
    """Postgres refuses NUL, and UTF-8 has no form for half a surrogate pair."""
    return well_formed(text.replace("\0", ""))


def shortened(title: str, among: int = 1) -> str:
    """Cut a title that is too long for metadata. `among` is how many share the room."""
    encoded, most = storable(title).encode(), _LONGEST_TITLE // among
    if len(encoded) <= most:
        return encoded.decode()
    return encoded[:most].decode(errors="ignore").rstrip() + "…"


def heading_path(headings: Sequence[str]) -> str:
    """Return the headings above a chunk as one text, short enough for metadata."""
    path = storable(" > ".join(headings))
    if shortened(path) == path:
        return path
    return " > ".join(shortened(heading, among=len(headings)) for heading in headings)


def trim_boxes(text: str, metadata: Mapping[str, Any]) -> dict[str, Any]:
    """Return a chunk's metadata with only the `boxes` of its own lines.

    A text splitter copies all of a page's boxes into each of its chunks.

    Args:
        text: The chunk's text.
        metadata: The metadata that it took over from its page.
    """
    if "boxes" not in metadata:
        return dict(metadata)
    own = {word.line for word in from_document(text, metadata).words()}
    kept = [entry for line, entry in enumerate(entries_in(metadata["boxes"])) if line in own]
    return {**metadata, "boxes": as_json(kept)}
