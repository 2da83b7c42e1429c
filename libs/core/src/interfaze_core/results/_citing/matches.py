"""Describes quotes as `Match`es. Only a page that is quoted has its boxes worked out."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import chain

from ..._layout.model import Cell, PageModel, PlacedWord, text_of
from .._geometry import Box
from .._grounding.document import match_of_words
from .._ocr import Match
from .._page_models import Unplaced
from .quotes import Quote


class MatchMaker:
    """Makes the matches for the quotes of some pages."""

    def __init__(self, pages: Sequence[Unplaced]) -> None:
        self._unplaced = {id(one.page): one for one in pages}
        self._placed: dict[int, PageModel] = {}

    def match(self, quote: Quote, columns: list[int]) -> Match:
        """Return a quote's match. Given columns, a row has the boxes of those and of its label."""
        page = self._with_boxes(quote.page)
        text = text_of(chain.from_iterable(quote.cells))
        cells = [_placed_words(page, cell) for cell in _shown_cells(quote, columns)]
        match = match_of_words(text, list(chain.from_iterable(cells)), page)
        if not columns:
            return match
        # Each cell keeps its own box, since one box for the line would cover the cells between.
        boxes: list[Box] = []
        for cell in cells:
            boxes += match_of_words(text, cell, page).boxes
        return replace(match, boxes=tuple(boxes))

    def _with_boxes(self, page: PageModel) -> PageModel:
        if id(page) not in self._placed:
            self._placed[id(page)] = self._unplaced[id(page)].placed()
        return self._placed[id(page)]


def _shown_cells(quote: Quote, columns: list[int]) -> list[Cell]:
    filled = [column for column, cell in enumerate(quote.cells) if cell]
    shown = sorted({filled[0], *columns}) if columns else filled
    return [quote.cells[column] for column in shown]


def _placed_words(page: PageModel, cell: Cell) -> Sequence[PlacedWord]:
    """Return the words that a page with boxes has in the span of a cell."""
    start, end = cell[0].start, cell[-1].end
    blocks = tuple(block for block in page.blocks if block.start < end and start < block.end)
    words = replace(page, blocks=blocks).words()
    return [word for word in words if word.start < end and start < word.end] or cell
