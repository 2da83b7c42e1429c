"""Web search, with each hit as a passage."""

from typing import Any

from pydantic import Field

from .._errors import InvalidInputError, TaskError
from .._tasks.requests import ask
from ..results import SearchHit, get_results, web_sources
from ._passages import Passage, Piece
from ._run.settings import PacedSettings
from ._run.single import asend, send


class WebSearch(PacedSettings):
    """Searches the web. Only the hosted service can."""

    k: int = Field(default=4, ge=1)
    """The most hits to return. The service decides how many it finds."""

    def search(self, query: str, *, k: int | None = None) -> list[Passage]:
        """Return the best hits first, with `source` and `title`. No hits is an empty list.

        Args:
            query: What to search for.
            k: The most hits to return, in place of the object's `k`.
        """
        limit = self._limit(k)
        return _as_passages(send(ask.web_search(query), self).results)[:limit]

    async def asearch(self, query: str, *, k: int | None = None) -> list[Passage]:
        """Do as `search`, for `await`."""
        limit = self._limit(k)
        return _as_passages((await asend(ask.web_search(query), self)).results)[:limit]

    def _limit(self, k: int | None) -> int:
        if k is not None and (not isinstance(k, int) or k < 1):
            raise InvalidInputError(f"k must be 1 or more, not {k!r}.")
        return k or self.k


def distinct_hits(results: list[Any]) -> list[SearchHit]:
    """Return each page that a search found, once. An answer of another form is no empty search."""
    entries = [{"name": "web_search", "result": result} for result in results]
    hits = web_sources(entries)
    if not hits and get_results(entries).search_hits:
        raise TaskError(f"The web_search task returned no hit with a URL: {str(results)[:300]}")
    return hits


def _as_passages(results: list[Any]) -> list[Passage]:
    return [
        Piece("search hit", hit.text or hit.url, {"title": hit.title}).of(hit.url)
        for hit in distinct_hits(results)
    ]
