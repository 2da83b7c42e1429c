"""What passes from each stage to the next. All but a `Recipe` is plain data, and can be pickled.

```text
sources -> detect -> convert -> split -> run -> assemble -> passages
       File      Media      Media    Part   Answer      Piece       Passage
       Url                  Text
```
"""

from collections.abc import Generator, Iterable
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol, TypeAlias, TypeVar, runtime_checkable

from .._settings import Settings
from .._tasks.reader import Attempts
from ..results import Page, Segment
from ._passages import Piece
from ._sources import File, Url

T = TypeVar("T")


@dataclass(frozen=True, slots=True)
class Media:
    """A file or a URL whose type is known, as far as it can be."""

    source: File | Url
    mime: str | None


@dataclass(frozen=True, slots=True)
class Text:
    """A file that was read here, with no request."""

    name: str
    pieces: list[Piece]


@dataclass(frozen=True, slots=True)
class Place:
    """Which part of its source a request covers. By default, all of it."""

    pages: tuple[int, ...] = ()
    """The true number of each page that is sent."""
    total_pages: int | None = None
    start_seconds: float = 0
    seconds: float | None = None
    """The length of the sound that is sent."""
    uncut: bool = False
    """Whether all of the file is sent, so that the service's page numbers are true already."""
    cut: tuple[int, ...] = ()
    """The pages that were cut out and sent, if only some of them, the `pages`, are of use."""


class Request(Protocol):
    """What can be sent for a part."""

    def run(self, settings: Settings) -> Attempts:
        """Send it."""

    async def arun(self, settings: Settings) -> Attempts:
        """Send it."""


@runtime_checkable
class Recipe(Protocol):
    """Stands for a request that is costly to make, until the cache is known to lack its results."""

    def build(self) -> Request:
        """Make the request. This may read files, in any thread."""


@dataclass(frozen=True, slots=True)
class Part:
    """One request for a source."""

    request: Request | Recipe | None
    """With `None`, only the cache is asked, and may give no results."""
    key: str
    """What the cache keeps its results under."""
    place: Place = Place()
    may_be_wordless: bool = False
    """Whether to believe, and so to cache, an answer that it holds no words."""
    indexed_as: tuple[str, str] | None = None
    """Its PDF's key and its pages, like `1-6, 9`, by which an `IndexQuery` finds it."""


class IndexQuery(Part):
    """Asks the cache which groups of a PDF's pages it has. Each result is one, like `1-6,9`."""


class Annotations(NamedTuple):
    """What a PDF's page has beside its text."""

    comments: tuple[str, ...] = ()
    links: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Answer:
    """What came of a part, from the service or from the cache."""

    place: Place
    results: list[Any] = field(repr=False)
    warnings: tuple[str, ...] = ()
    cache_warnings: tuple[str, ...] = ()
    """That the cache failed. The results are none the worse for it."""
    blank: bool = False
    """Whether its pages were seen here to have nothing on them, so that they are not missed."""
    annotations: dict[int, Annotations] = field(default_factory=dict, repr=False)
    """By the number of the page. They are read here, as the service does not see them."""

    @property
    def all_warnings(self) -> tuple[str, ...]:
        """Both kinds, as the user is told them."""
        return self.warnings + self.cache_warnings


@dataclass(frozen=True, slots=True)
class Assembled:
    """A source's answers, put together."""

    pieces: list[Piece]
    warnings: list[str] = field(default_factory=list)
    pages: list[Page] = field(default_factory=list)
    """With their true numbers."""
    segments: list[Segment] = field(default_factory=list)
    """With the recording's own times."""
    unread_pages: list[int] = field(default_factory=list)
    """Pages that were wanted, are not known to be blank, and did not come back."""


Work: TypeAlias = Generator[Iterable[Part], list[Answer], T]
"""The work on one source, which sends nothing itself, so that sync and async code share it.

It yields parts, and is sent their answers in the same order, or has the first failure thrown in.
It may do so several times. The parts are taken one by one, each when it can be sent.
"""
