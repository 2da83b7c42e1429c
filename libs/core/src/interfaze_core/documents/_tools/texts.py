"""A task's results as the compact text that an agent's model reads."""

import json
from collections.abc import Iterator
from typing import Any

from ...results import Detections, Forecast, Translation
from .._assemble.web import web_pieces
from .._search import distinct_hits

NOTHING = "Nothing was found."
# So that one long page does not crowd out the other hits.
_HIT_CHARS = 1000


def cut(text: str, limit: int) -> str:
    """Return at most `limit` characters, with a mark at the end if some were left out."""
    if len(text) <= limit:
        return text
    mark = f"\n[Cut here. The whole text has {len(text):,} characters.]"
    return text[: limit - len(mark)] + mark


def as_it_came(results: list[Any]) -> str:
    """Return results of a form that we do not know, which a model can still read."""
    return json.dumps(results, ensure_ascii=False) if results else NOTHING


def hits(results: list[Any]) -> Iterator[str]:
    """Yield each hit with its URL, for the model to cite or scrape."""
    for rank, hit in enumerate(distinct_hits(results), 1):
        yield f"{rank}. {hit.title}\n{hit.url}\n{cut(hit.text, _HIT_CHARS)}"


def web_page(results: list[Any]) -> Iterator[str]:
    """Yield a page's title and text."""
    for piece in web_pieces(results):
        yield from filter(None, (piece.details["title"], piece.text))


def translations(results: list[Any]) -> Iterator[str]:
    """Yield each translation."""
    yield from dict.fromkeys(Translation(result).text for result in results)


def objects(results: list[Any]) -> Iterator[str]:
    """Yield each object with its place."""
    detected = [found for result in results for found in Detections(result).objects]
    if not detected:
        yield NOTHING
    for found in detected:
        says = f' "{found.text}"' if found.text else ""
        box = " from ({:g}, {:g}) to ({:g}, {:g})".format(*found.box.rect) if found.box else ""
        yield found.label + says + box + (f" on page {found.page}" if found.page else "")


def predictions(results: list[Any]) -> Iterator[str]:
    """Yield each point of a forecast."""
    for point in (point for result in results for point in Forecast(result).predictions):
        yield f"{point.date}: {point.value}"
