"""Describes quotes as `Match`es. Only a page that is quoted has its boxes worked out."""

from collections.abc import Sequence
from dataclasses import replace

from ..._layout.model import Cell, PageModel, PlacedWord, text_of
from .._grounding.document import match_of_words
from .._ocr import Match
from .._page_models import Unplaced
from .quotes import Quote


class Matcher:
    """Knows the places of the quotes of some pages."""

    def __init__(self, pages: Sequence[Unplaced]) -> None:
        self._unplaced = {id(one.page): one for one in pages}
        self._placed: dict[int, PageModel] = {}

    def match(self, quote: Quote, columns: list[int]) -> Match:
        """Return a quote's match. Given columns, a row has the boxes of those and of its label."""
        key = id(quote.page)
        if key not in self._placed:
            self._placed[key] = self._unplaced[key].placed()
        page = self._placed[key]
        filled = [column for column, cell in enumerate(quote.cells) if cell]
        shown = sorted({filled[0], *columns}) if columns else filled
        cells = [_placed_words(page, quote.cells[column]) for column in shown]
        text = text_of(word for cell in quote.cells for word in cell)
        match = match_of_words(text, [word for cell in cells for word in cell], page)
        if not columns:
            return match
        each = [match_of_words(text, cell, page) for cell in cells]
        return replace(match, boxes=tuple(box for own in each for box in own.boxes))


def _placed_words(page: PageModel, cell: Cell) -> Sequence[PlacedWord]:
    start, end = cell[0].start, cell[-1].end
    blocks = tuple(block for block in page.blocks if block.start < end and start < block.end)
    words = replace(page, blocks=blocks).words()
    return [word for word in words if word.start < end and start < word.end] or cell
