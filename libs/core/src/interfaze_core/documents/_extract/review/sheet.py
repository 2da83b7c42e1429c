"""A sheet: one page or text of the document, as the review page shows it."""

import base64
import re
from bisect import bisect_left
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeAlias

from ...._layout.model import around
from ...._layout.stored import entries_in, page_number
from ..._passages import Passage
from ..original import PageImage
from .markup import escaped

Size: TypeAlias = tuple[float, float]

# A page of unknown size reaches this far beyond its last box.
_MARGIN = 1.05
# A font's size and baseline, as shares of its line's height.
_FONT_SIZE, _DESCENT = 0.85, 0.2


@dataclass
class ReviewSheet:
    """A picture, OCR's lines in their places, or plain text: the first of these that there is."""

    source: str
    number: int | None
    text: str = ""
    lines: list[dict[str, Any]] = field(default_factory=list)
    width: float | None = None
    height: float | None = None
    seconds: float | None = None
    image: PageImage | None = None

    @classmethod
    def of(cls, passage: Passage) -> "ReviewSheet":
        """Return the sheet for a passage."""
        metadata: Mapping[str, Any] = passage.metadata
        return cls(
            source=str(metadata["source"]),
            number=page_number(metadata),
            text=passage.text,
            lines=entries_in(metadata.get("boxes")),
            width=metadata.get("page_width"),
            height=metadata.get("page_height"),
            seconds=metadata.get("start_seconds"),
        )

    @cached_property
    def size(self) -> Size | None:
        """The size that its boxes go by. Plain text has none."""
        if self.image:
            width = self.width or self.image.width
            return width, self.height or width * self.image.height / self.image.width
        if not self.lines:
            return None
        _, _, right, bottom = around([line["box"] for line in self.lines])
        return self.width or max(1, right) * _MARGIN, self.height or max(1, bottom) * _MARGIN

    @property
    def takes_a_picture(self) -> bool:
        """With no scale, boxes cannot be laid over a picture. With no boxes, text shows more."""
        return bool(self.width) if self.lines else not self.text

    def html(self, caption: str) -> str:
        """Return its element."""
        if not self.size:
            return f"<pre dir=auto>\n{escaped(self.text)}</pre>"
        width, height = self.size
        if self.image:
            data = base64.b64encode(self.image.data).decode()
            face = f'<img alt="{caption}" loading=lazy src="data:image/jpeg;base64,{data}">'
        else:
            texts = "".join(map(_line_in_svg, self.lines))
            face = f'<svg viewBox="0 0 {width:g} {height:g}">{texts}</svg>'
        return f'<div class=paper style="aspect-ratio:{width:g}/{height:g}">{face}</div>'

    def text_between(self, top: float, bottom: float) -> str:
        """Return the lines whose middle lies between two heights."""
        return "  ".join(
            str(line["text"])
            for line in self.lines
            if top <= (line["box"][1] + line["box"][3]) / 2 <= bottom
        )

    def browser_range(self, start: int, end: int) -> str:
        """Return a stretch of the text as the page's script takes it."""
        return f"{self._browser_offset(start)},{self._browser_offset(end)}"

    def _browser_offset(self, offset: int) -> int:
        """A browser counts in UTF-16, and reads any line end as one character."""
        doubled, dropped = self._odd_characters
        return offset + bisect_left(doubled, offset) - bisect_left(dropped, offset)

    @cached_property
    def _odd_characters(self) -> tuple[list[int], list[int]]:
        doubled = [found.start() for found in re.finditer("[\U00010000-\U0010ffff]", self.text)]
        return doubled, [found.start() for found in re.finditer("\r\n", self.text)]


def _line_in_svg(line: Mapping[str, Any]) -> str:
    left, top, right, bottom = line["box"]
    height = bottom - top
    return (
        f'<text x="{left:g}" y="{bottom - height * _DESCENT:g}" '
        f'font-size="{height * _FONT_SIZE:g}" textLength="{right - left:g}" '
        f'lengthAdjust="spacingAndGlyphs">{escaped(line["text"])}</text>'
    )
