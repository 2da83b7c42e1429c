"""The texts and metadata that an index takes."""

import json
import re
import uuid
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

from .._json import well_formed

_SHORTEST_OVERLAP = 8

Metadata: TypeAlias = dict[str, str | int | float]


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

    def of(self, source: str, *, ambiguous: bool = False, identity: str = "") -> Passage:
        """Return the passage.

        Args:
            source: The name of its source.
            ambiguous: Whether the name may stand for several sources, so that the text counts too.
            identity: What tells the source from others of its name.
        """
        key = json.dumps([source, self.place, self.text if ambiguous else identity])
        metadata = {
            name: _storable(value) if isinstance(value, str) else value
            for name, value in {"source": source, **self.details}.items()
            if value not in (None, "")
        }
        return Passage(str(uuid.uuid5(uuid.NAMESPACE_URL, key)), _storable(self.text), metadata)


def _storable(text: str) -> str:
    """Postgres refuses NUL, and UTF-8 has no form for half a surrogate pair."""
    return well_formed(text.replace("\0", ""))


def trim_boxes(text: str, metadata: Mapping[str, Any]) -> dict[str, Any]:
    """Return a chunk's metadata with only the `boxes` of its own lines.

    A text splitter copies all of a page's boxes into each of its chunks.

    Args:
        text: The chunk's text.
        metadata: The metadata that it took over from its page.
    """
    if "boxes" not in metadata:
        return dict(metadata)
    chunk = _bare(text)
    kept = [line for line in json.loads(metadata["boxes"]) if _overlap(_bare(line["text"]), chunk)]
    return {**metadata, "boxes": json.dumps(kept, ensure_ascii=False, separators=(",", ":"))}


def _bare(text: str) -> str:
    """Return only the words, since a page's text has marks and tags that its lines lack."""
    return " ".join(re.findall(r"\w+", re.sub(r"</?\w+[^<>]*>", " ", text)))


def _overlap(line: str, chunk: str) -> bool:
    if line and f" {line} " in f" {chunk} ":
        return True
    # A splitter may cut a line in two.
    return any(
        (chunk.startswith(line[-size:]) or chunk.endswith(line[:size]))
        for size in range(_SHORTEST_OVERLAP, len(line) + 1)
    ) or (len(chunk) >= _SHORTEST_OVERLAP and chunk in line)
