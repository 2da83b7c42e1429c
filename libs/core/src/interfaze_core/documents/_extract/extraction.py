"""`Extraction`."""

import html
from dataclasses import dataclass, field
from typing import Any

from ..._cost import Usage
from ..._errors import SourceError
from ...results import Evidence
from .original import Original
from .review import review_page


@dataclass(slots=True)
class Extraction:
    """What was extracted from one document. Without `kinds`, that is all of one source."""

    source: str
    """Its name. With `kinds`, a member of a mail or an archive has its own."""
    data: Any = None
    """An object of the schema. `None` if there is an `error`."""
    evidence: dict[str, Evidence] = field(default_factory=dict, repr=False)
    """By each field's path. It is also there for values that together did not fit the schema."""
    doubts: dict[str, str] = field(default_factory=dict)
    """Why it needs review, by each field's path. What concerns the whole is under `""`."""
    usage: Usage = field(default_factory=Usage, repr=False)
    """What its requests cost. The first document of a packet has the cost of them all."""
    error: SourceError | None = None
    """Why it failed."""
    unread_pages: dict[str, list[int]] = field(default_factory=dict, repr=False)
    """The pages that did not come back, under the name of their file."""
    warnings: list[str] = field(default_factory=list, repr=False)
    """What may be wrong with the reading, such as a guessed encoding."""
    skipped: dict[str, str] = field(default_factory=dict, repr=False)
    """What was left out, each with the reason."""
    # An argument, since a LangGraph checkpoint gives every field to the constructor.
    _original: Original = field(default_factory=Original, kw_only=True, repr=False, compare=False)
    values: Any = field(default=None, repr=False)
    """All that was read, as plain JSON under the schema's keys, also if it did not validate."""
    kind: str | None = None
    """Its key in the extractor's `kinds`. `None` without `kinds`, or if it is of none of them."""
    pages: list[int] = field(default_factory=list)
    """The numbers of its pages in `source`. Empty for a source with none, such as a recording."""

    @property
    def needs_review(self) -> bool:
        """Whether there is a doubt or an error."""
        return bool(self.doubts or self.error)

    def to_html(self) -> str:
        """Return one page, which needs no other file, that shows each field in the document."""
        return review_page(self.source, self.evidence, self.doubts, self.error, self._original)

    def _repr_html_(self) -> str:
        # In a frame, so that its styles and ids stay apart from the notebook's.
        return (
            f'<iframe title="Review" sandbox="allow-scripts" srcdoc="{html.escape(self.to_html())}"'
            ' style="width:100%;height:640px;border:1px solid #ccc"></iframe>'
        )
