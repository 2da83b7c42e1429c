"""Objects in an image, and the elements of a screen."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING

from .._errors import InvalidInputError
from . import _draw
from ._geometry import Box, Point, box_of, point
from ._view import View, count, field, items, number, string, text_in

if TYPE_CHECKING:
    from PIL.Image import Image


class Detection(View):
    """One object or screen element."""

    @property
    def label(self) -> str:
        """What it is."""
        return text_in(self.raw, "label") or string(field(self.raw, "type"))

    @property
    def text(self) -> str:
        """What a screen element says."""
        return string(field(self.raw, "content"))

    @property
    def box(self) -> Box | None:
        """Where it is."""
        return box_of(self.raw)

    @property
    def polygon(self) -> list[Point]:
        """Its outline as `(x, y)` points, if the service gave one."""
        pairs = (pair for pair in items(field(self.raw, "polygon")) if len(items(pair)) == 2)
        return [found for pair in pairs if (found := point(*items(pair)))]

    @property
    def page(self) -> int | None:
        """Its page in a PDF, from 1."""
        return count(field(self.raw, "page"))


class Detections(View):
    """What was found in one image or document."""

    @cached_property
    def objects(self) -> list[Detection]:
        """The objects, then the screen elements."""
        keys = ("detected_objects", "gui_elements")
        return [Detection(found) for key in keys for found in items(field(self.raw, key))]

    def draw(self, image: _draw.ImageSource, *, page: int | None = None) -> Image:
        """Return a copy of an image with a labelled box around each object. Needs Pillow.

        Args:
            image: The source at its own size, or a picture of one page of a PDF at any size.
            page: Which page it shows, if objects were found on several.
        """
        page = page or self._only_page()
        shown = [found for found in self.objects if (found.page or 1) == page]
        marks = [_draw.Mark(found.box, found.label) for found in shown if found.box]
        if shown and not marks:
            raise InvalidInputError(_draw.NO_BOXES)
        return _draw.draw(image, marks, self._width_of(page))

    def _width_of(self, page: int) -> float | None:
        for size in items(field(self.raw, "pages")):
            if count(field(size, "page")) == page:
                return number(field(size, "width"))
        return number(field(self.raw, "width"))

    def _only_page(self) -> int:
        pages = sorted({found.page or 1 for found in self.objects})
        if len(pages) > 1:
            raise InvalidInputError(f"Give page= for one page to draw. The numbers are {pages}.")
        return min(pages, default=1)
