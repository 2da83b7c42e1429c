"""Parts of a page: the model of some spans, and the places at which a text can be cut."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TypeVar

from .model import Block, PageModel, PlacedWord, Row, Span

T = TypeVar("T", Block, Row, PlacedWord)

# A full stop after an initial, or after a short title such as "Mr." or "No.", ends nothing.
_SENTENCE_END = re.compile(
    r"(?:(?<!\b[A-Z])(?<!\b[A-Z][a-z])(?<!\bMrs)(?<!\bFig)(?<!\be\.g)(?<!\bi\.e)(?<!\bvs)(?<!^\d)\.|[!?])"
    r"[\"'\u201d\u2019)\]]*\s+(?![a-z])|[\u3002\uff01\uff1f][\u300d\u201d]?\s*",
    re.MULTILINE,
)
_LINE_END = re.compile(r"\n\s*")
_SPACE = re.compile(r"\s+")


def excerpt(page: PageModel, spans: Sequence[Span]) -> PageModel:
    """Return the page with only the words that start in some spans, which come in order."""
    blocks: dict[int, Block] = {}
    for span in spans:
        for block in _overlapping(page.blocks, span):
            rows = tuple(_clip_row(row, span) for row in _overlapping(block.rows, span))
            before = blocks[block.start].rows if block.start in blocks else ()
            blocks[block.start] = _with_rows(block, before + rows)
    return replace(page, blocks=tuple(blocks.values()))


def cut_to_fit(text: str, span: Span, longest: int) -> Iterator[Span]:
    """Cut a span after each sentence. One that is too long is cut at lines, or else at words."""
    for sentence in _cut_after(_SENTENCE_END, text, span):
        start, end = sentence
        if end - start <= longest:
            yield sentence
            continue
        for line in _cut_after(_LINE_END, text, sentence):
            yield from _cut_at_words(text, line, longest)


def _overlapping(items: Sequence[T], span: Span) -> Sequence[T]:
    """Return the items that overlap a span."""
    start, end = span
    first = bisect_right(items, start, key=lambda item: item.end)
    stop = bisect_left(items, end, key=lambda item: item.start)
    return items[first:stop]


def _clip_row(row: Row, span: Span) -> Row:
    start, end = span
    if start <= row.start and row.end <= end:
        return row
    cells = (
        tuple(word for word in _overlapping(cell, span) if word.start >= start)
        for cell in row.cells
    )
    return Row(max(start, row.start), min(end, row.end), tuple(cells))


def _with_rows(block: Block, rows: tuple[Row, ...]) -> Block:
    """Return a block with only some of its rows, and with their count of header rows."""
    header_end = block.rows[block.header_rows - 1].end if block.header_rows else 0
    header_rows = bisect_left(rows, header_end, key=lambda row: row.start)
    return block._replace(rows=rows, header_rows=header_rows)


def _cut_after(pattern: re.Pattern[str], text: str, span: Span) -> Iterator[Span]:
    start, end = span
    for found in pattern.finditer(text, start, end):
        yield start, found.end()
        start = found.end()
    if start < end:
        yield start, end


def _cut_at_words(text: str, span: Span, longest: int) -> Iterator[Span]:
    start, end = span
    while end - start > longest:
        spaces = [space.end() for space in _SPACE.finditer(text, start + 1, start + longest + 1)]
        cut = spaces[-1] if spaces else start + longest
        yield start, cut
        start = cut
    if start < end:
        yield start, end
