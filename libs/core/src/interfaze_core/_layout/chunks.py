"""Cuts a page into chunks that follow its structure."""

import re
from typing import NamedTuple

from .excerpts import cut_to_fit
from .model import Block, PageModel, Span, text_of
from .wording import YEAR

_LONGEST_HEADING = 120
"""In the metadata, where a splitter counts it against its own size."""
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


class Chunker:
    """Cuts the pages of one document, in order. Its headings hold from one page to the next.

    Args:
        size: The most characters in a chunk.
    """

    def __init__(self, size: int) -> None:
        self._size = size
        self._headings: list[tuple[int, str]] = []

    def chunks(self, page: PageModel) -> list[Chunk]:
        """Return the chunks of the next page."""
        filling = _Filling(page.markdown, self._size)
        for index, block in enumerate(page.blocks):
            if block.kind == "heading":
                if filling.has_body:
                    filling.close()
                self._enter(block)
            filling.headings = tuple(text for _, text in self._headings)
            if block.kind == "table" and block.rows:
                filling.add_table(block, _captions(page, index))
            else:
                filling.add_text(block)
        filling.close()
        return filling.chunks

    def _enter(self, heading: Block) -> None:
        text = text_of(word for row in heading.rows for word in row.words)[:_LONGEST_HEADING]
        self._headings = [above for above in self._headings if above[0] < heading.level]
        self._headings.append((heading.level, text))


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


class _Filling:
    """The chunks of a page so far, and the one that is being filled."""

    def __init__(self, markdown: str, size: int) -> None:
        self._markdown, self._size = markdown, size
        self.chunks: list[Chunk] = []
        self.headings: tuple[str, ...] = ()
        self.has_body = False
        """Whether it has more than headings and margins, which should not be a chunk alone."""
        self._repeated: list[Span] = []
        self._own: Span | None = None

    def add_text(self, block: Block) -> None:
        """Add a block whole if a chunk can hold it, and else sentence by sentence."""
        span = block.start, block.end
        if self._fits(span) or (self.has_body and block.end - block.start <= self._size):
            self._add(span)
        else:
            self._add_cut(span)
        self.has_body = self.has_body or block.kind not in ("heading", "margin")

    def add_table(self, table: Block, captions: list[Span]) -> None:
        """Add a table row by row. Each further chunk starts with its captions and its header."""
        body = table.rows[min(table.header_rows, len(table.rows) - 1) :]
        header = table.start, body[0].start
        closing = body[-1].end, table.end
        room = closing[1] - closing[0]
        first = table.start, body[0].end
        self._make_room_for(table, captions, first, room)
        for index, row in enumerate(body):
            span = (row.start, row.end) if index else first
            if index and not self._fits(span, room):
                self.close(closing)
                self._repeated = self._fitting([*captions, header], span, room)
            if self._fits(span, room):
                self._add(span)
            else:
                self._add_cut(span)
        if room:
            self._add_cut(closing)
        self.has_body = True

    def close(self, closing: Span = (0, 0)) -> None:
        """End the chunk. A piece of an HTML table gets the table's closing tags."""
        if self._own:
            text = (
                self._lead() + self._markdown[slice(*self._own)] + self._markdown[slice(*closing)]
            )
            if text.strip():
                self.chunks.append(Chunk(text.strip(), [*self._repeated, self._own], self.headings))
        self._repeated, self._own, self.has_body = [], None, False

    def _make_room_for(self, table: Block, captions: list[Span], first: Span, room: int) -> None:
        """Start a new chunk if that keeps a table whole, or if not even its first row fits."""
        whole = sum(end - start + len("\n\n") for start, end in captions) + table.end - table.start
        if self.has_body and whole <= self._size and not self._fits((table.start, table.end)):
            self._start_with(captions)
        if self._own and not self._fits(first, room):
            self._start_with(self._fitting(captions, first, room))

    def _start_with(self, captions: list[Span]) -> None:
        """Start a chunk for a table. Captions that end the last chunk move over to it."""
        kept = list(captions)
        while self._own and kept and kept[-1][0] >= self._own[0] and kept[-1][1] == self._own[1]:
            before = self._markdown[self._own[0] : kept.pop()[0]].rstrip()
            self._own = (self._own[0], self._own[0] + len(before)) if before else None
        self.close()
        self._repeated = captions

    def _fitting(self, leads: list[Span], span: Span, room: int) -> list[Span]:
        """Return the last of some leads that leave room for a span."""
        leads = [lead for lead in leads if lead[0] < lead[1]]
        left = self._size - room - (span[1] - span[0])
        while leads and len(self._joined(leads)) > left:
            del leads[0]
        return leads

    def _add_cut(self, span: Span) -> None:
        for piece in cut_to_fit(self._markdown, span, self._size):
            self._add(piece)

    def _add(self, span: Span) -> None:
        if not self._fits(span):
            self.close()
        self._own = (self._own or span)[0], span[1]

    def _fits(self, span: Span, room: int = 0) -> bool:
        start, end = (self._own or span)[0], span[1]
        while end > start and self._markdown[end - 1].isspace():
            end -= 1
        return len(self._lead()) + end - start + room <= self._size

    def _lead(self) -> str:
        return self._joined(self._repeated)

    def _joined(self, leads: list[Span]) -> str:
        """A header brings its own line break, or needs none. A caption is a block apart."""
        texts = (self._markdown[start:end] for start, end in leads)
        return "".join(text if text.endswith(("\n", ">")) else f"{text}\n\n" for text in texts)
