"""Reads a PDF's own text into the shape of an OCR result, where that text can be trusted."""

from collections.abc import Iterator
from contextlib import closing
from functools import partial
from typing import Any

from ...._layout.model import Rect, around
from ..._convert.markdown import struck
from ..._stages import Answer, Place
from .drawing import Drawing, drawing_of
from .hidden_text import hidden_text, leave_out
from .marks import struck_words
from .rendering import Viewer
from .spelling import has_reversed_ligatures, with_accents
from .trust import has_tiny_text, is_garbled, shows_more
from .words import PdfLine, characters_of, lines_of

# The service measures pages at 144 DPI.
_PIXELS_PER_POINT = 2


def own_text(viewer: Viewer, pages: list[int], *, has_hidden_layers: bool) -> Iterator[Answer]:
    """Yield an answer for each of the pages that has good text."""
    read = partial(_read_page, has_hidden_layers=has_hidden_layers)
    for number, section in zip(pages, viewer.each(pages, "text_layer=True", read), strict=True):
        if section:
            result = {"extracted_text": section["text"], "sections": [section | {"page": number}]}
            yield Answer(Place((number,), viewer.total), [result])


def _read_page(page: Any, has_hidden_layers: bool) -> dict[str, Any] | None:
    """Return a page as OCR would, or `None` if its text is not what it shows."""
    with closing(page.get_textpage()) as layer:
        lines = _legible_lines(page, layer)
        if not lines:
            return None
        rects = [rect for line in lines for _, rect in line.words]
        drawing = drawing_of(page)
        if shows_more(drawing, rects, page.get_bbox()):
            return None
        hidden = hidden_text(page, layer, drawing, has_hidden_layers)
        if not leave_out(hidden, layer, len(rects)):
            return None
    if hidden:
        # Only a new text page is without the objects that were left out.
        with closing(page.get_textpage()) as layer:
            lines = _legible_lines(page, layer)
    return _as_ocr(page, lines, drawing) if lines else None


def _legible_lines(page: Any, layer: Any) -> list[PdfLine]:
    """Return a page's lines, or none if they are misspelled or too small to read."""
    characters = with_accents(characters_of(layer), layer)
    if has_reversed_ligatures(characters, layer):
        return []
    lines = list(lines_of(layer, characters, page.get_bbox()))
    words = [word for line in lines for word in line.words]
    if is_garbled([text for text, _ in words]) or has_tiny_text(words):
        return []
    return lines


def _as_ocr(page: Any, lines: list[PdfLine], drawing: Drawing) -> dict[str, Any]:
    rects = [rect for line in lines for _, rect in line.words]
    crossed, rules = struck_words(rects, drawing)
    if crossed:
        lines = [_with_struck(line, crossed) for line in lines]
    viewport = _Viewport(page.get_bbox(), page.get_rotation())
    read = [_ocr_line(line, viewport) for line in lines]
    width, height = (round(side * _PIXELS_PER_POINT) for side in page.get_size())
    return {
        "text": "\n".join(line["text"] for line in read),
        "width": width,
        "height": height,
        "lines": read,
        "rules": [viewport.to_ocr_word("", rule) for rule in rules],
    }


def _with_struck(line: PdfLine, crossed: set[Rect]) -> PdfLine:
    """Mark each struck word by itself, since the layout may part a line into cells."""
    words = [(struck(text) if rect in crossed else text, rect) for text, rect in line.words]
    return line._replace(words=words)


class _Viewport:
    """Measures as a viewer shows the page: turned, and in pixels from the top left."""

    def __init__(self, frame: Rect, rotation: int) -> None:
        self._frame, self._turns = frame, rotation // 90

    def to_ocr_word(self, text: str, rect: Rect) -> dict[str, Any]:
        """Return a word in the flattest of the service's forms, which takes the least memory."""
        frame_left, frame_bottom, frame_right, frame_top = self._frame
        left, bottom, right, top = rect
        left, right = left - frame_left, right - frame_left
        top, bottom = frame_top - top, frame_top - bottom
        if self._turns:
            width, height = frame_right - frame_left, frame_top - frame_bottom
            # Each turn is a quarter, clockwise.
            for _ in range(self._turns):
                left, top, right, bottom = height - bottom, left, height - top, right
                width, height = height, width
        return {
            "text": text,
            "confidence": 1.0,
            "top_left_x": round(left * _PIXELS_PER_POINT),
            "top_left_y": round(top * _PIXELS_PER_POINT),
            "bottom_right_x": round(right * _PIXELS_PER_POINT),
            "bottom_right_y": round(bottom * _PIXELS_PER_POINT),
        }


def _ocr_line(line: PdfLine, viewport: _Viewport) -> dict[str, Any]:
    texts, rects = zip(*line.words, strict=True)
    words = list(map(viewport.to_ocr_word, texts, rects))
    whole = viewport.to_ocr_word(" ".join(texts), around(rects))
    return whole | {"average_confidence": 1.0, "words": words, "bold": line.is_bold}
