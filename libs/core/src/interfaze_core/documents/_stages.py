"""What passes from each stage to the next. All of it is plain data, and can be pickled.

```text
sources -> detect -> convert -> split -> run -> assemble -> passages
       File      Media      Media    Part   Answer      Piece       Passage
       Url                  Text
```
"""

from collections.abc import Generator, Iterable
from dataclasses import dataclass, field
from typing import Any, TypeAlias, TypeVar

from .._tasks.requests import TaskRequest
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
    start_seconds: float = 0


@dataclass(frozen=True, slots=True)
class Part:
    """One request for a source."""

    request: TaskRequest
    key: str
    """What the cache keeps its results under."""
    place: Place = Place()


@dataclass(frozen=True, slots=True)
class Answer:
    """What came of a part, from the service or from the cache."""

    place: Place
    results: list[Any] = field(repr=False)
    warnings: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Assembled:
    """A source's answers, put together."""

    pieces: list[Piece]
    warnings: list[str] = field(default_factory=list)
    pages: list[Page] = field(default_factory=list)
    """With their true numbers."""
    segments: list[Segment] = field(default_factory=list)
    """With the recording's own times."""


Work: TypeAlias = Generator[Iterable[Part], list[Answer], T]
"""The work on one source, which sends nothing itself, so that sync and async code share it.

It yields parts, and is sent their answers in the same order, or has the first failure thrown in.
It may do so several times. The parts are taken one by one, each when it can be sent.
"""
