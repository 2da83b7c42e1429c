"""From scraped results to a page's text."""

from collections.abc import Iterator, Sequence
from typing import Any

from ...results import ScrapedPage
from .._passages import Piece


def web_pieces(results: Sequence[Any]) -> Iterator[Piece]:
    """Yield a scraped page, if it has text."""
    pages = [ScrapedPage(result) for result in results]
    # The tool may have run more than once, and given the same text again.
    texts = dict.fromkeys(page.text for page in pages if page.text)
    if texts:
        title = next((page.title for page in pages if page.title), None)
        yield Piece("", "\n\n".join(texts), {"title": title})
