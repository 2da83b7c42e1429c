"""Cuts a page into chunks that follow its structure.

Blocks are packed greedily, in order, and a heading starts a new chunk. A block that is too long is
cut between sentences, or a table between rows. Each further chunk of a table starts with a prefix:
the table's captions and its header.
"""

import re
from typing import NamedTuple

from .excerpts import cut_to_fit
from .model import Block, PageModel, Span, text_of
from .wording import YEAR

_LONGEST_HEADING = 120
"""A heading is cut to this in the metadata, which a splitter counts against its chunk size."""
# A table's captions are looked for in this many blocks above it, and have this many characters.
_MOST_CAPTIONS = 3
_LONGEST_CAPTION = 240
_NAMES_A_PERIOD = re.compile(rf"(?i){YEAR.pattern}|\b(?:ended|ending|as (?:of|at))\b")
_NAMES_UNITS = re.compile(
    r"(?i)\bin (?:thousands|millions|billions|percent)|[$%\u20ac\u00a3]|000|^\(|^table"
)


class Chunk(NamedTuple):
    """Some text of one page."""

    text: str
    spans: list[Span]
    """Where in the page's Markdown it is from. A table's header may be in several chunks."""
    headings: tuple[str, ...]
    """Those that it stands under, from the highest."""


class _Heading(NamedTuple):
    level: int
    text: str


class Chunker:
    """Cuts the pages of one document, in order. Its headings hold from one page to the next.

    Args:
        size: The most characters in a chunk.
    """

    def __init__(self, size: int) -> None:
        self._size = size
        self._headings: list[_Heading] = []

    def chunks(self, page: PageModel) -> list[Chunk]:
        """Return the chunks of the next page."""
        builder = _ChunkBuilder(page.markdown, self._size)
        for index, block in enumerate(page.blocks):
            if block.kind == "heading":
                if builder.has_body:
                    builder.close()
                self._enter_section(block)
            builder.headings = tuple(heading.text for heading in self._headings)
            if block.kind == "table" and block.rows:
                builder.add_table(block, _captions(page, index))
            else:
                builder.add_text(block)
        builder.close()
        return builder.chunks

    def _enter_section(self, heading: Block) -> None:
        text = text_of(word for row in heading.rows for word in row.words)[:_LONGEST_HEADING]
        self._headings = [above for above in self._headings if above.level < heading.level]
        self._headings.append(_Heading(heading.level, text))


def _captions(page: PageModel, table: int) -> list[Span]:
    """Return the short lines just above a table that give its dates and its units."""
    found = []
    for block in reversed(page.blocks[max(0, table - _MOST_CAPTIONS) : table]):
        if block.kind in ("table", "code"):
            break
        is_short = block.end - block.start <= _LONGEST_CAPTION
        start = block.start
        if not is_short:
            # The last sentence of a paragraph may lead in to the table.
            *_, (start, _) = cut_to_fit(page.markdown, (block.start, block.end), _LONGEST_CAPTION)
        text = page.markdown[start : block.end]
        if _NAMES_A_PERIOD.search(text) or _NAMES_UNITS.search(text):
            found.append((start, block.end))
        if not is_short:
            break
    return found[::-1]


class _ChunkBuilder:
    """The chunks of a page so far, and the one that is being filled."""

    def __init__(self, markdown: str, size: int) -> None:
        self._markdown, self._size = markdown, size
        self.chunks: list[Chunk] = []
        self.headings: tuple[str, ...] = ()
        self.has_body = False
        """Whether it has more than headings and margins, which should not be a chunk alone."""
        self._prefix: list[Span] = []
        """The prefix: captions and a header, which an earlier chunk may have too."""
        self._own: Span | None = None
        """The chunk's own text so far, which is one unbroken span."""

    def add_text(self, block: Block) -> None:
        """Add a block whole if a chunk can hold it, and else sentence by sentence."""
        span = block.start, block.end
        # Headings must not be left alone in a chunk, so the block after them is cut instead.
        fits_in_next_chunk = self.has_body and _length(span) <= self._size
        if self._fits(span) or fits_in_next_chunk:
            self._add(span)
        else:
            self._add_in_pieces(span)
        self.has_body = self.has_body or block.kind not in ("heading", "margin")

    def add_table(self, table: Block, captions: list[Span]) -> None:
        """Add a table row by row. Each further chunk starts with its captions and its header."""
        body = table.rows[min(table.header_rows, len(table.rows) - 1) :]
        header = table.start, body[0].start
        closing = body[-1].end, table.end
        # Each chunk of an HTML table keeps room for the closing tags.
        room = _length(closing)
        first = table.start, body[0].end
        self._make_room_for(table, captions, first, room)
        for index, row in enumerate(body):
            span = (row.start, row.end) if index else first
            if index and not self._fits(span, room):
                self.close(closing)
                self._prefix = self._trim_prefix([*captions, header], span, room)
            if self._fits(span, room):
                self._add(span)
            else:
                self._add_in_pieces(span)
        if room:
            self._add_in_pieces(closing)
        self.has_body = True

    def close(self, closing: Span = (0, 0)) -> None:
        """End the chunk. A piece of an HTML table gets the table's closing tags."""
        if self._own:
            text = (
                self._joined(self._prefix) + self._text(self._own) + self._text(closing)
            ).strip()
            if text:
                self.chunks.append(Chunk(text, [*self._prefix, self._own], self.headings))
        self._prefix, self._own, self.has_body = [], None, False

    def _make_room_for(self, table: Block, captions: list[Span], first: Span, room: int) -> None:
        """Start a new chunk if that keeps a table whole, or if not even its first row fits."""
        span = table.start, table.end
        whole = sum(_length(caption) + len("\n\n") for caption in captions) + _length(span)
        if self.has_body and whole <= self._size and not self._fits(span):
            self._start_with(captions)
        if self._own and not self._fits(first, room):
            self._start_with(self._trim_prefix(captions, first, room))

    def _start_with(self, captions: list[Span]) -> None:
        """Start a chunk for a table. Captions that end the last chunk move over to it."""
        for caption in reversed(captions):
            if not self._remove_from_end(caption):
                break
        self.close()
        self._prefix = captions

    def _remove_from_end(self, span: Span) -> bool:
        """Take a span out of the chunk if the chunk ends with it, and say whether it did."""
        if not self._own:
            return False
        (own_start, own_end), (start, end) = self._own, span
        if start < own_start or end != own_end:
            return False
        rest = self._markdown[own_start:start].rstrip()
        self._own = (own_start, own_start + len(rest)) if rest else None
        return True

    def _trim_prefix(self, prefix: list[Span], span: Span, room: int) -> list[Span]:
        """Return a prefix without as many of its first parts as it takes for a span to fit."""
        prefix = [part for part in prefix if _length(part) > 0]
        left = self._size - room - _length(span)
        while prefix and len(self._joined(prefix)) > left:
            del prefix[0]
        return prefix

    def _add_in_pieces(self, span: Span) -> None:
        for piece in cut_to_fit(self._markdown, span, self._size):
            self._add(piece)

    def _add(self, span: Span) -> None:
        if not self._fits(span):
            self.close()
        self._own = self._extended_by(span)

    def _extended_by(self, span: Span) -> Span:
        return (self._own or span)[0], span[1]

    def _fits(self, span: Span, room: int = 0) -> bool:
        """Whether the chunk can grow to the end of a span, with some characters to spare."""
        start, end = self._extended_by(span)
        while end > start and self._markdown[end - 1].isspace():
            end -= 1
        return len(self._joined(self._prefix)) + end - start + room <= self._size

    def _joined(self, prefix: list[Span]) -> str:
        """Return the text of a prefix."""
        text = ""
        for span in prefix:
            part = self._text(span)
            # A header ends with its own line break or tag. A caption needs a blank line after it.
            text += part if part.endswith(("\n", ">")) else f"{part}\n\n"
        return text

    def _text(self, span: Span) -> str:
        start, end = span
        return self._markdown[start:end]


def _length(span: Span) -> int:
    start, end = span
    return end - start
