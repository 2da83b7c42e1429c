"""The texts and metadata that an index takes."""

import json
import uuid
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

Metadata: TypeAlias = dict[str, str | int | float]


@dataclass(frozen=True, slots=True)
class Passage:
    """One document for an index: a page, a stretch of speech, a web page or a search hit."""

    id: str
    """A UUID that is the same on every run."""
    text: str
    metadata: Metadata
    """Flat, with no `None`, and the same on every run."""


class Piece(NamedTuple):
    """A passage that does not yet know its source. `place` tells it from the source's others."""

    place: str
    text: str
    details: dict[str, Any]

    def of(self, source: str, *, ambiguous: bool = False) -> Passage:
        """Return the passage. If the source's name may stand for several, the text counts too."""
        identity = json.dumps([source, self.place, self.text if ambiguous else ""])
        details = {name: value for name, value in self.details.items() if value not in (None, "")}
        return Passage(
            str(uuid.uuid5(uuid.NAMESPACE_URL, identity)), self.text, {"source": source, **details}
        )
