"""What OCR read: pages, lines and words."""

from __future__ import annotations

import dataclasses
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

from .._errors import InvalidInputError
from .._layout.model import Rect
from . import _draw, _matching
from ._geometry import Box, box_around, box_of
from ._view import View, count, field, items, number, text_in, unique

if TYPE_CHECKING:
    from PIL.Image import Image


class Word(View):
    """One word."""

    @property
    def text(self) -> str:
        """What it says."""
        return text_in(self.raw)

    @cached_property
    def box(self) -> Box | None:
        """Where it stands on its page."""
        return box_of(self.raw)

    @property
    def confidence(self) -> float | None:
        """From 0 to 1."""
        return number(field(self.raw, "confidence"))


class Line(View):
    """One line of text."""

    @cached_property
    def words(self) -> list[Word]:
        """Its words, in reading order."""
        return [Word(word) for word in items(field(self.raw, "words"))]

    @property
    def text(self) -> str:
        """What it says."""
        return text_in(self.raw) or " ".join(word.text for word in self.words)

    @cached_property
    def box(self) -> Box | None:
        """Where it stands on its page."""
        return box_of(self.raw)

    @property
    def confidence(self) -> float | None:
        """The average over its words, from 0 to 1."""
        return number(field(self.raw, "average_confidence"))


@dataclass(frozen=True, repr=False)
class Page(View):
    """One page. A self-hosted server gives each paragraph of a Word file as one, with no number."""

    number: int | None = None
    """From 1. `None` if the result does not show which page this is."""
    width: float | None = None
    """In the pixels that its boxes use."""
    height: float | None = None
    """In the pixels that its boxes use."""

    @cached_property
    def lines(self) -> list[Line]:
        """Its lines, in reading order. A text file and compact precontext have none."""
        return [Line(line) for line in items(field(self.raw, "lines"))]

    @property
    def text(self) -> str:
        """Its plain text."""
        return text_in(self.raw) or "\n".join(line.text for line in self.lines)

    @cached_property
    def _searchable(self) -> list[tuple[Sequence[Word | Line], _matching.Words]]:
        # From the finest boxes to none, as far as the result has them.
        levels: list[Sequence[Word | Line]] = [
            [piece for line in self.lines for piece in _finest(line)],
            [Word(text) for text in self.text.split()],
        ]
        return [(level, _matching.Words(piece.text for piece in level)) for level in levels]


@dataclass(frozen=True, slots=True)
class Match:
    """A place where some text stands."""

    text: str
    """The whole words there, as OCR read them."""
    page: int | None
    """From 1, if known."""
    box: Box | None
    """Around those words, if the result has boxes."""
    confidence: float | None
    """That of the least certain word."""
    start: float | None = None
    """In a recording, the second at which the words' segment begins."""
    end: float | None = None
    """In a recording, the second at which the words' segment ends."""
    source: str | None = None
    """From `ground`: the document's name. Of several results in a reply, such as `ocr[1]`."""
    boxes: tuple[Box, ...] = dataclasses.field(default=(), compare=False)
    """One for each line that the words stand on, which fit a wrapped text better than `box`."""
    page_size: tuple[float, float] | None = dataclasses.field(default=None, compare=False)
    """The page's width and height, in the pixels that the boxes use."""

    def __post_init__(self) -> None:
        for name in ("boxes", "page_size"):
            if isinstance(value := getattr(self, name), list):  # As a checkpoint gives it back.
                object.__setattr__(self, name, tuple(value))


class OcrResult(View):
    """The text of one image or document."""

    @property
    def text(self) -> str:
        """All the text, which may be Markdown."""
        return text_in(self.raw, "extracted_text") or "\n\n".join(page.text for page in self.pages)

    @property
    def total_pages(self) -> int | None:
        """How many pages a PDF has, read or not."""
        return count(field(self.raw, "total_pages"))

    @cached_property
    def pages(self) -> list[Page]:
        """The pages that were read. A blank one may be left out."""
        total = self.total_pages or 1
        sections = self._sections()
        numbered = any(count(field(section, "page")) for section in sections)
        # Equal sections are repeats, unless they can be two like pages or two like paragraphs.
        has_lines = any(field(section, "lines") for section in sections)
        if numbered or (has_lines and len(sections) != total):
            sections = unique(sections)
        by_position = not numbered and len(sections) == total
        return [
            Page(
                section,
                position if by_position else count(field(section, "page")),
                self._size(section, "width", inherited=True),
                # The result's own height is the sum over all pages.
                self._size(section, "height", inherited=len(sections) == total == 1),
            )
            for position, section in enumerate(sections, 1)
        ]

    def find(self, text: str) -> list[Match]:
        """Return each place where a text stands, even across lines.

        Case and spacing do not count. Only whole words and whole numbers match.
        """
        if not isinstance(text, str) or not text.strip():
            raise InvalidInputError("The text to find must be a string that is not empty.")
        pattern = _matching.pattern_for(text)
        return [match for page in self.pages for match in _matches(pattern, page)]

    def draw(
        self, image: _draw.ImageSource, *, page: int | None = None, highlight: Iterable[Match] = ()
    ) -> Image:
        """Return a copy of an image with a box around each line. Needs Pillow.

        Args:
            image: The source, or a picture of one of its pages, at any size.
            page: Which page it shows, if the result has several.
            highlight: Places to fill in, from `find`.
        """
        only = self._only_page(page)
        marks = [_draw.Mark(line.box) for line in only.lines if line.box]
        marks += [
            _draw.Mark(match.box, highlighted=True)
            for match in highlight
            if match.box and match.page == only.number
        ]
        if only.text and not marks:
            raise InvalidInputError(_draw.NO_BOXES)
        return _draw.draw(image, marks, only.width, only.number)

    def _sections(self) -> list[Any]:
        """Return the sections, or one with the whole text if they have no text themselves."""
        sections = items(field(self.raw, "sections"))
        if any(Page(section).text.strip() for section in sections):
            return sections
        whole = text_in(self.raw, "extracted_text")
        return [{"text": whole}] if whole.strip() else sections

    def _only_page(self, wanted: int | None) -> Page:
        shown = [page for page in self.pages if wanted in (None, page.number)]
        if len(shown) == 1:
            return shown[0]
        if wanted is None and not shown:
            return Page(None)
        numbers = [page.number for page in self.pages if page.number] or "not known"
        raise InvalidInputError(f"Give page= for one page to draw. The numbers are {numbers}.")

    def _size(self, section: Any, key: str, *, inherited: bool) -> float | None:
        overall = number(field(self.raw, key)) if inherited else None
        return number(field(section, key)) or overall or None


def _matches(pattern: re.Pattern[str], page: Page) -> list[Match]:
    for pieces, words in page._searchable:
        if runs := list(words.runs(pattern)):
            return [_match(pieces[run], page) for run in runs]
    return []


def _finest(line: Line) -> Sequence[Word | Line]:
    return line.words or [line]


def _match(pieces: Sequence[Word | Line], page: Page) -> Match:
    rects = [piece.box.rect for piece in pieces if piece.box]
    scores = [piece.confidence for piece in pieces if piece.confidence is not None]
    text = " ".join(piece.text for piece in pieces)
    return match_on_page(text, rects, scores, page.number, (page.width, page.height))


def match_on_page(
    text: str,
    rects: Sequence[Rect],
    scores: Iterable[float],
    page: int | None,
    size: tuple[float | None, float | None],
) -> Match:
    """Return the match for some words, given their boxes in reading order and their confidences."""
    width, height = size
    return Match(
        text,
        page,
        box_around(rects) if rects else None,
        min(scores, default=None),
        boxes=tuple(map(box_around, _group_by_line(rects))),
        page_size=(width, height) if width and height else None,
    )


def _group_by_line(rects: Sequence[Rect]) -> list[list[Rect]]:
    lines: list[list[Rect]] = []
    for rect in rects:
        if lines and _is_level_with(rect, lines[-1][-1]):
            lines[-1].append(rect)
        else:
            lines.append([rect])
    return lines


def _is_level_with(rect: Rect, other: Rect) -> bool:
    _, top, _, bottom = rect
    _, other_top, _, other_bottom = other
    return other_top <= (top + bottom) / 2 <= other_bottom
