"""Describes a quote as a `Match`."""

from dataclasses import replace

from ..._layout.model import text_of
from .._grounding.document import match_of_words
from .._ocr import Match
from .quotes import Quote


def match_of(quote: Quote, columns: list[int]) -> Match:
    """Return a quote's match. With `columns`, a row's boxes are those of its label and of them."""
    text = text_of(word for cell in quote.cells for word in cell)
    label = next(column for column, cell in enumerate(quote.cells) if cell)
    shown = sorted({label, *columns}) if columns else range(len(quote.cells))
    cells = [quote.cells[column] for column in shown]
    match = match_of_words(text, [word for cell in cells for word in cell], quote.page)
    if not columns:
        return match
    each = [match_of_words(text, cell, quote.page) for cell in cells]
    return replace(match, boxes=tuple(box for own in each for box in own.boxes))
