"""Cuts a page into what can be quoted: sentences, and the rows of tables."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import zip_longest

from ..._layout.model import Block, Cell, PageModel, PlacedWord, Row, text_of
from ..._layout.wording import standing
from .._matching import folded
from .sentences import no_longer_than, sentences_in
from .terms import terms_in

_LONGEST_QUOTE = 700
"""In characters. A text with no full stops is cut, so that a quote still points somewhere."""
_LIST_MARK = re.compile(r"[ \t]*(?:[-*+]|\d{1,9}[.)])[ \t]+")
_ADDRESS = re.compile(r"(?<=\])\([^\s()]*\)|https?://\S+")
_NOT_ASCII = re.compile(r"[a-zA-Z]?[^\x00-\x7f]+")
_LEAD_IN = 300
"""The characters before a table that are taken for its caption."""


@dataclass(eq=False)
class QuotedTable:
    """What a table says of all its rows."""

    page: PageModel
    block: Block

    @cached_property
    def columns(self) -> list[str]:
        """The folded header of each column. A cell holds for the empty ones to its right."""
        header = [_spread(row) for row in self.block.rows[: self.block.header_rows]]
        return [folded(" ".join(texts)) for texts in zip_longest(*header, fillvalue="")]

    def header_of(self, column: int) -> str:
        """Return the folded header of a column, which may be empty."""
        return self.columns[column] if column < len(self.columns) else ""

    @cached_property
    def caption(self) -> str:
        """The folded text just above it."""
        start = self.block.start
        return folded(self.page.markdown[max(0, start - _LEAD_IN) : start])


@dataclass(eq=False, slots=True)
class Quote:
    """A sentence or a row."""

    page: PageModel
    cells: Sequence[Cell]
    """A sentence has one."""
    text: str
    """Folded, with a line for each cell."""
    terms: list[str]
    above: str
    """The folded heading that it stands under, or in a table the label of its section."""
    table: QuotedTable | None = None


def quotes_in(page: PageModel) -> Iterator[Quote]:
    """Yield the quotes of a page, in reading order."""
    heading = ""
    for block in page.blocks:
        if block.kind == "table":
            yield from _rows(QuotedTable(page, block))
            continue
        yield from (_quote(page, cells, heading) for cells in _sentences(page.markdown, block))
        if block.kind == "heading":
            heading = folded(page.markdown[block.start : block.end])


def _rows(table: QuotedTable) -> Iterator[Quote]:
    section = ""
    for row in table.block.rows:
        if any(row.cells):
            quote = _quote(table.page, row.cells, section, table)
            yield quote
            if not any(row.cells[1:]):
                section = quote.text


def _sentences(markdown: str, block: Block) -> Iterator[Sequence[Cell]]:
    if not block.rows:
        return
    words = [word for row in block.rows for cell in row.cells for word in cell]
    starts = [word.start for word in words]
    mark = _LIST_MARK.match(markdown, block.start) if block.kind == "item" else None
    first = mark.end() if mark else block.start
    # Lines with wide gaps, as on a receipt, stand alone.
    may_be_wrapped = all(len(row.cells) == 1 for row in block.rows)
    for span in sentences_in(markdown, first, block.end, may_be_wrapped=may_be_wrapped):
        for start, end in no_longer_than(_LONGEST_QUOTE, markdown, span):
            if own := _words_in(markdown, words, starts, start, end):
                yield (own,)


def _words_in(
    markdown: str, words: list[PlacedWord], starts: list[int], start: int, end: int
) -> Cell:
    """Return the words of a span. Without spaces, a "word" may run over several sentences."""
    first = bisect_left(starts, start)
    if first and words[first - 1].end > start:
        first -= 1
    own = words[first : bisect_left(starts, end)]
    for at in {0, len(own) - 1} if own else ():
        word = own[at]
        if word.start < start or word.end > end:
            left, right = max(word.start, start), min(word.end, end)
            own[at] = word._replace(text=markdown[left:right], start=left, end=right)
    return tuple(own)


def _quote(
    page: PageModel, cells: Sequence[Cell], above: str, table: QuotedTable | None = None
) -> Quote:
    text = _folded(standing("\n".join(map(text_of, cells))))
    if "](" in text or "://" in text:
        text = _ADDRESS.sub("", text)
    return Quote(page, cells, text, terms_in(text), above, table)


def _folded(text: str) -> str:
    """Do as `folded`. It is slow beyond ASCII, and most sentences have only a curly quote."""
    return text.lower() if text.isascii() else _NOT_ASCII.sub(lambda w: folded(w[0]), text).lower()


def _spread(row: Row) -> list[str]:
    texts = [text_of(cell) for cell in row.cells]
    for at in range(2, len(texts)):
        texts[at] = texts[at] or texts[at - 1]
    return texts
