"""The document's side of the review page: a sheet for each page or text, and places on them."""

import base64
import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeAlias

from ..._layout import from_document
from ..._layout.model import Rect, around
from ..._layout.stored import entries_in
from ...results import Match
from ...results._grounding import trace
from .._passages import Passage
from .findings import Findings
from .markup import clock, escaped
from .original import Original, PageImage
from .values import as_json

Attributes: TypeAlias = dict[str, object]
"""The `data-` attributes by which the page's script finds a place."""
Size: TypeAlias = tuple[float, float]

# A page of unknown size reaches this far beyond its last box.
_MARGIN = 1.05
# A font's size and baseline, as shares of its line's height.
_FONT_SIZE, _DESCENT = 0.85, 0.2


@dataclass
class _ShownPage:
    """A picture, OCR's lines in their places, or plain text: the first of these that there is."""

    source: str
    number: int | None
    text: str = ""
    lines: list[dict[str, Any]] = field(default_factory=list)
    width: float | None = None
    height: float | None = None
    seconds: float | None = None
    image: PageImage | None = None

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

    def in_browser(self, offset: int) -> int:
        """A browser counts in UTF-16, and reads any line end as one character."""
        doubled, dropped = self._odd_characters
        return offset + bisect_left(doubled, offset) - bisect_left(dropped, offset)

    @cached_property
    def _odd_characters(self) -> tuple[list[int], list[int]]:
        doubled = [found.start() for found in re.finditer("[\U00010000-\U0010ffff]", self.text)]
        return doubled, [found.start() for found in re.finditer("\r\n", self.text)]


class ShownPages:
    """All sheets of one extraction."""

    def __init__(self, found: Findings, original: Original) -> None:
        self._source = found.source
        self._spans = original.spans or _spans(found, original.passages)
        self._sheets = list(map(_of_passage, original.passages))
        known = {(sheet.source, sheet.number) for sheet in self._sheets}
        self._sheets += [
            x for x in _of_matches(found, original) if (x.source, x.number) not in known
        ]
        own = [x for x in self._sheets if x.source == found.source and x.takes_a_picture]
        images, self._problem = original.pictures([x.number for x in own if x.number])
        for sheet in own:
            sheet.image = images.get(sheet.number or 0)
        self._is_stored = not (original.passages or images) and bool(found.evidence)
        self._by_page: dict[tuple[str, int | None], list[int]] = defaultdict(list)
        for index, sheet in enumerate(self._sheets):
            self._by_page[sheet.source, sheet.number].append(index)

    def place(self, path: str, match: Match) -> Attributes:
        """Return the sheet of a match, and its box in percent or its stretch of the text."""
        if not (found := self._locate(path, match)):
            return {}
        index, start, end = found
        sheet = self._sheets[index]
        if sheet.size and match.box:
            return {"sheet": index, "box": _percent(match.box.rect, sheet.size)}
        if not sheet.size and end:
            return {"sheet": index, "stretch": f"{sheet.in_browser(start)},{sheet.in_browser(end)}"}
        return {"sheet": index}

    def row(self, matches: Mapping[str, Match]) -> tuple[Attributes, str]:
        """Return the place and the text of the row on which some matches stand."""
        located = [(self._locate(path, match), match) for path, match in matches.items()]
        placed = [(place, match) for place, match in located if place]
        if not placed:
            return {}, ""
        index = placed[0][0][0]
        sheet = self._sheets[index]
        rects = [match.box.rect for place, match in placed if place[0] == index and match.box]
        if sheet.size and rects:
            _, top, _, bottom = around(rects)
            band = _percent((0, top, sheet.size[0], bottom), sheet.size)
            text = "" if not sheet.text else _text_between(sheet.lines, top, bottom)
            return {"row-sheet": index, "row-box": band}, text
        spans = [place[1:] for place, _ in placed if place[0] == index and place[2]]
        if sheet.size or not spans:
            return {}, ""
        start, end = _whole_lines(sheet.text, min(spans)[0], max(spans)[1])
        stretch = f"{sheet.in_browser(start)},{sheet.in_browser(end)}"
        return {"row-sheet": index, "row-stretch": stretch}, sheet.text[start:end]

    def html(self) -> Iterator[str]:
        """Yield the elements of the sheets."""
        if self._problem:
            yield f"<p class=notice>Pages are shown as text. {escaped(self._problem)}</p>"
        elif self._is_stored:
            yield (
                "<p class=notice>A stored extraction has only the words of its fields. "
                "For the whole document, give it to to_html: the file, or the passages of a "
                "recording or a URL.</p>"
            )
        for index, sheet in enumerate(self._sheets):
            caption = escaped(self._caption(sheet))
            yield f"<section id=s{index}><h2>{caption}</h2>{sheet.html(caption)}</section>"

    def _locate(self, path: str, match: Match) -> tuple[int, int, int] | None:
        """Return a match's sheet, and its start and end there, which are 0 if not known."""
        indexes = self._by_page.get((match.source or self._source, match.page))
        if not indexes:
            return None
        span = self._spans.get(path)
        return span if span and span[0] in indexes else (indexes[0], 0, 0)

    def _caption(self, sheet: _ShownPage) -> str:
        name = sheet.source.removeprefix(self._source).lstrip("/")
        page = f"Page {sheet.number}" if sheet.number else ""
        time = "" if sheet.seconds is None else f"From {clock(sheet.seconds)}"
        return ", ".join(filter(None, [name, page, time])) or "Text"


def _of_passage(passage: Passage) -> _ShownPage:
    about: Mapping[str, Any] = passage.metadata
    label = str(about.get("page_label", ""))
    return _ShownPage(
        source=str(about["source"]),
        number=int(label) if label.isdecimal() else None,
        text=passage.text,
        lines=entries_in(about.get("boxes")),
        width=about.get("page_width"),
        height=about.get("page_height"),
        seconds=about.get("start_seconds"),
    )


def _of_matches(found: Findings, original: Original) -> list[_ShownPage]:
    """Return sheets on which only the matches stand, for pages whose text is not at hand."""
    numbers = found.pages if original.file and not original.passages else []
    sheets = {(found.source, n): _ShownPage(found.source, n) for n in numbers}
    for match in {item.match: None for item in found.evidence.values()}:
        if match and match.box and match.page:
            key = match.source or found.source, match.page
            sheet = sheets.setdefault(key, _ShownPage(*key))
            sheet.lines.append({"text": match.text, "box": match.box.rect})
            sheet.width, sheet.height = match.page_size or (None, None)
    return [sheets[key] for key in sorted(sheets)]


def _spans(found: Findings, passages: Sequence[Passage]) -> dict[str, tuple[int, int, int]]:
    """Look for the matches again, since what is stored does not have their places in the text."""
    values = found.values if found.data is None else as_json(found.data)
    if not (passages and isinstance(values, dict | list)):
        return {}
    return trace(values, [from_document(x.text, x.metadata) for x in passages]).spans()


def _line_in_svg(line: Mapping[str, Any]) -> str:
    left, top, right, bottom = line["box"]
    height = bottom - top
    return (
        f'<text x="{left:g}" y="{bottom - height * _DESCENT:g}" '
        f'font-size="{height * _FONT_SIZE:g}" textLength="{right - left:g}" '
        f'lengthAdjust="spacingAndGlyphs">{escaped(line["text"])}</text>'
    )


def _text_between(lines: list[dict[str, Any]], top: float, bottom: float) -> str:
    inside = [line for line in lines if top <= (line["box"][1] + line["box"][3]) / 2 <= bottom]
    return "  ".join(str(line["text"]) for line in inside)


def _whole_lines(text: str, start: int, end: int) -> tuple[int, int]:
    line_end = text.find("\n", end)
    return text.rfind("\n", 0, start) + 1, len(text) if line_end < 0 else line_end


def _percent(rect: Rect, size: Size) -> str:
    left, top, right, bottom = rect
    edges = zip((left, top, right - left, bottom - top), size * 2, strict=True)
    return ",".join(f"{100 * edge / whole:.2f}" for edge, whole in edges)
