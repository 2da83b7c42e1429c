"""The page model: text, structure and place in one plain value.

Every `start` and `end` is an offset into the page's Markdown.
"""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Literal, NamedTuple, TypeAlias

Rect: TypeAlias = tuple[float, float, float, float]
"""Left, top, right and bottom, in the pixels of the page."""
Span: TypeAlias = tuple[int, int]
"""The start and the end of some of the Markdown."""
Times: TypeAlias = tuple[float | None, float | None]
"""The start and the end of some speech, in seconds."""
Kind: TypeAlias = Literal["heading", "paragraph", "item", "table", "code", "turn", "margin"]
"""An `item` is of a list, a `turn` is a speaker's, and a `margin` is a page header or footer."""


class PlacedWord(NamedTuple):
    """A word, and where it stands."""

    text: str
    """As it was read. The Markdown may have it escaped, or without the hyphen at a line's end."""
    start: int
    end: int
    rect: Rect | None = None
    confidence: float | None = None
    line: int | None = None
    """Its index in the page's `lines`."""
    times: Times | None = None
    """In speech, the seconds of its segment."""


Cell: TypeAlias = tuple[PlacedWord, ...]


class Row(NamedTuple):
    """A table's row, a printed line, or a spoken sentence. Wide gaps part a line into cells."""

    start: int
    end: int
    cells: tuple[Cell, ...]

    @property
    def words(self) -> list[PlacedWord]:
        """Its words, cell by cell."""
        return [word for cell in self.cells for word in cell]


class Block(NamedTuple):
    """A heading, a paragraph, a table or their like. Its span includes its marks and tags."""

    kind: Kind
    start: int
    end: int
    rows: tuple[Row, ...]
    level: int = 0
    """A heading's level, from 1. Other blocks have 0."""
    header_rows: int = 0
    """How many of a table's first rows name its columns."""


class PrintedLine(NamedTuple):
    """A line as OCR or a text layer gave it, which may run across cells or columns."""

    text: str
    rect: Rect | None
    confidence: float | None


@dataclass(frozen=True, slots=True)
class PageModel:
    """A page, a whole text, or a stretch of speech."""

    markdown: str
    blocks: tuple[Block, ...]
    """In reading order."""
    lines: tuple[PrintedLine, ...] = ()
    source: str | None = None
    number: int | None = None
    width: float | None = None
    height: float | None = None

    def words(self) -> Iterator[PlacedWord]:
        """Yield its words in reading order."""
        for block in self.blocks:
            for row in block.rows:
                for cell in row.cells:
                    yield from cell


def around(rects: Iterable[Rect]) -> Rect:
    """Return the rectangle that holds some others."""
    lefts, tops, rights, bottoms = zip(*rects, strict=True)
    return min(lefts), min(tops), max(rights), max(bottoms)


def text_of(words: Iterable[PlacedWord]) -> str:
    """Return some words as plain text. Those that touch in the Markdown get no space."""
    texts: list[str] = []
    before = None
    for word in words:
        if before and before.end != word.start:
            texts.append(" ")
        elif before and before.end - before.start < len(before.text):
            # The word is shorter in the Markdown, which dropped its hyphen at a line's end.
            texts[-1] = before.text[:-1]
        texts.append(word.text)
        before = word
    return "".join(texts)
