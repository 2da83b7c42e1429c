"""`LoadResult`."""

from dataclasses import asdict, dataclass, field, fields
from typing import Any, TypeVar

from pydantic import TypeAdapter

from .._cost import Usage
from .._errors import SourceError, plain_source_error, restored_source_error
from ..results import Page, Segment
from ._passages import Passage

T = TypeVar("T")


@dataclass(slots=True)
class LoadResult:
    """What came of one source. For a mail or an archive, it covers all that is inside."""

    source: str
    """Its name, as in its passages' metadata."""
    passages: list[Passage] = field(default_factory=list, repr=False)
    """Its pages, stretches of speech or texts, in order."""
    pages: list[Page] = field(default_factory=list, repr=False)
    """The pages that were read by OCR or from a text layer, with their true numbers."""
    segments: list[Segment] = field(default_factory=list, repr=False)
    """What was said, with the recording's own times."""
    unread_pages: dict[str, list[int]] = field(default_factory=dict)
    """The pages that did not come back, under the name of their file."""
    warnings: list[str] = field(default_factory=list)
    """What may be wrong with it, such as a guessed encoding."""
    skipped: dict[str, str] = field(default_factory=dict)
    """What was left out, each with the reason."""
    error: SourceError | None = None
    """Why it failed. If only a member or an attachment did, the others' passages are kept."""
    usage: Usage = field(default_factory=Usage)
    """What its requests cost."""
    cache_warnings: list[str] = field(default_factory=list, repr=False)
    """Those of the `warnings` that concern only the cache, and cast no doubt on the text."""

    def __post_init__(self) -> None:
        """Take back what `_asdict` gave."""
        self.passages = _objects(Passage, self.passages)
        self.pages = _objects(Page, self.pages)
        self.segments = _objects(Segment, self.segments)
        if self.error:
            self.error = restored_source_error(self.error, self.source)
        if isinstance(self.usage, dict):
            self.usage = TypeAdapter(Usage).validate_python(self.usage)

    def _asdict(self) -> dict[str, Any]:
        """Return the constructor's arguments as plain data, as a named tuple does.

        LangGraph stores these, so this is the only class that a checkpointer has to allow.
        """
        return _fields(self) | {
            "passages": list(map(_fields, self.passages)),
            "pages": list(map(_fields, self.pages)),
            "segments": list(map(_fields, self.segments)),
            "error": plain_source_error(self.error) if self.error else None,
            "usage": asdict(self.usage),
        }


def _fields(value: Any) -> dict[str, Any]:
    # Not `asdict`, which would copy every word of a page.
    return {each.name: getattr(value, each.name) for each in fields(value)}


def _objects(cls: type[T], items: list[Any]) -> list[T]:
    return [cls(**item) if isinstance(item, dict) else item for item in items]
