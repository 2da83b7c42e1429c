"""Cuts a page into what can be quoted: sentences, and the rows of tables."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import zip_longest

from ..._layout.model import Block, Cell, PageModel, PlacedWord, Row, Span, text_of
from ..._layout.wording import blank_struck_and_footnotes
from .._matching import folded
from .sentences import sentences_in, split_if_longer
from .terms import terms_in

_LONGEST_QUOTE = 700
"""In characters. A text with no full stops is cut, so that a quote still points somewhere."""
_LIST_MARK = re.compile(r"[ \t]*(?:[-*+]|\d{1,9}[.)])[ \t]+")
_ADDRESS = re.compile(r"(?<=\])\([^\s()]*\)|https?://\S+")
_NOT_ASCII = re.compile(r"[a-zA-Z]?[^\x00-\x7f]+")
_CAPTION_LENGTH = 300
"""The characters before a table that are taken for its caption."""


@dataclass(eq=False)
class QuotedTable:
    """What a table says of all its rows."""

    page: PageModel
    block: Block

    @cached_property
    def columns(self) -> list[str]:
        """The folded header of each column. A cell holds for the empty ones to its right."""
        header = [_header_texts(row) for row in self.block.rows[: self.block.header_rows]]
        return [folded(" ".join(texts)) for texts in zip_longest(*header, fillvalue="")]

    def header_of(self, column: int) -> str:
        """Return the folded header of a column, which may be empty."""
        return self.columns[column] if column < len(self.columns) else ""

    @cached_property
    def caption(self) -> str:
        """The folded text just above it."""
        start = self.block.start
        return folded(self.page.markdown[max(0, start - _CAPTION_LENGTH) : start])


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
        yield from (_make_quote(page, cells, heading) for cells in _sentences(page.markdown, block))
        if block.kind == "heading":
            heading = folded(page.markdown[block.start : block.end])


def _rows(table: QuotedTable) -> Iterator[Quote]:
    section = ""
    for row in table.block.rows:
        if any(row.cells):
            quote = _make_quote(table.page, row.cells, section, table)
            yield quote
            if not any(row.cells[1:]):  # A label with no values heads a section.
                section = quote.text


def _sentences(markdown: str, block: Block) -> Iterator[Sequence[Cell]]:
    if not block.rows:
        return
    words = [word for row in block.rows for word in row.words]
    starts = [word.start for word in words]
    for start, end in _sentence_spans(markdown, block):
        if own := _words_in(markdown, words, starts, start, end):
            yield (own,)


def _sentence_spans(markdown: str, block: Block) -> Iterator[Span]:
    mark = _LIST_MARK.match(markdown, block.start) if block.kind == "item" else None
    first = mark.end() if mark else block.start
    # Lines with wide gaps, as on a receipt, stand alone.
    may_be_wrapped = all(len(row.cells) == 1 for row in block.rows)
    for span in sentences_in(markdown, first, block.end, may_be_wrapped=may_be_wrapped):
        yield from split_if_longer(_LONGEST_QUOTE, markdown, span)


def _words_in(
    markdown: str, words: list[PlacedWord], starts: list[int], start: int, end: int
) -> Cell:
    """Return the words of a span. Without spaces, a "word" may run over several sentences."""
    first = bisect_left(starts, start)
    if first and words[first - 1].end > start:
        first -= 1
    own = words[first : bisect_left(starts, end)]
    if not own:
        return ()
    # Cut the first and the last word down to the span.
    for at in {0, len(own) - 1}:
        word = own[at]
        if word.start < start or word.end > end:
            left, right = max(word.start, start), min(word.end, end)
            own[at] = word._replace(text=markdown[left:right], start=left, end=right)
    return tuple(own)


def _make_quote(
    page: PageModel, cells: Sequence[Cell], above: str, table: QuotedTable | None = None
) -> Quote:
    text = _fold_quickly(blank_struck_and_footnotes("\n".join(map(text_of, cells))))
    if "](" in text or "://" in text:
        text = _ADDRESS.sub("", text)
    return Quote(page, cells, text, terms_in(text), above, table)


def _fold_quickly(text: str) -> str:
    """Fold a text. `folded` is slow beyond ASCII, so it gets only the runs that need it."""
    if not text.isascii():
        text = _NOT_ASCII.sub(lambda run: folded(run[0]), text)
    return text.lower()


def _header_texts(row: Row) -> list[str]:
    """Return a header row's texts, each repeated in the blanks to its right, but for the first."""
    texts = [text_of(cell) for cell in row.cells]
    for at in range(2, len(texts)):
        texts[at] = texts[at] or texts[at - 1]
    return texts
