"""Reads a PDF's own text into the shape of an OCR result, where that text can be trusted."""

from collections.abc import Iterator
from contextlib import closing
from typing import Any

from ...._layout.model import Rect, around
from ..._stages import Answer, Place
from .drawing import drawing_of
from .rendering import Viewer
from .trust import is_garbled, shows_more
from .words import PdfLine, lines_of

# The service measures pages at 144 DPI.
_PIXELS_PER_POINT = 2


def own_text(viewer: Viewer, pages: list[int]) -> Iterator[Answer]:
    """Yield an answer for each of the pages that has good text."""
    for number, section in zip(pages, viewer.each(pages, "text_layer=True", _section), strict=True):
        if section:
            result = {"extracted_text": section["text"], "sections": [section | {"page": number}]}
            yield Answer(Place((number,), viewer.total), [result])


def _section(page: Any) -> dict[str, Any] | None:
    frame = page.get_bbox()
    with closing(page.get_textpage()) as layer:
        lines = list(lines_of(layer, frame))
    words = [word for line in lines for word in line.words]
    if not words or is_garbled([text for text, _ in words]):
        return None
    drawing = drawing_of(page)
    if shows_more(drawing, [rect for _, rect in words], frame):
        return None
    screen = _Screen(frame, page.get_rotation())
    read = [_line(line, screen) for line in lines]
    width, height = (round(side * _PIXELS_PER_POINT) for side in page.get_size())
    return {
        "text": "\n".join(line["text"] for line in read),
        "width": width,
        "height": height,
        "lines": read,
        "rules": [screen.placed("", rule) for rule in drawing.rules],
    }


class _Screen:
    """Measures as a viewer shows the page: turned, and in pixels from the top left."""

    def __init__(self, frame: Rect, rotation: int) -> None:
        self._frame, self._turns = frame, rotation // 90

    def placed(self, text: str, rect: Rect) -> dict[str, Any]:
        """Return a word in the flattest of the service's forms, which takes the least memory."""
        x, low, far, y = self._frame
        left, top, right, bottom = rect[0] - x, y - rect[3], rect[2] - x, y - rect[1]
        if self._turns:
            width, height = far - x, y - low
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


def _line(line: PdfLine, screen: _Screen) -> dict[str, Any]:
    texts, rects = zip(*line.words, strict=True)
    words = [screen.placed(text, rect) for text, rect in line.words]
    whole = screen.placed(" ".join(texts), around(rects))
    return whole | {"average_confidence": 1.0, "words": words, "bold": line.is_bold}
