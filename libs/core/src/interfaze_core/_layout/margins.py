"""Finds running headers and footers: what other pages repeat at their top or bottom."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple, TypeVar

from .model import Kind

T = TypeVar("T")

MARGIN_LINES = 3
"""The most lines that a header or a footer has."""
LONGEST_MARGIN_LINE = 200
"""In characters. A longer line is a paragraph of the body."""
_PAGE_NUMBER = re.compile(r"(?<![\d.,])\d{1,3}(?![.,]?\d)")


class Outline(NamedTuple):
    """A block's kind, and the text of its first lines."""

    kind: Kind
    lines: list[str]


def margins_of(pages: Sequence[Sequence[T]], outline: Callable[[T], Outline]) -> list[T]:
    """Return the blocks that are margins, given each page's blocks. A page keeps some body."""
    from_the_top = [blocks[:-1] for blocks in pages]
    from_the_bottom = [blocks[:0:-1] for blocks in pages]
    return [*_repeated(from_the_top, outline), *_repeated(from_the_bottom, outline)]


def _repeated(pages: list[Sequence[T]], outline: Callable[[T], Outline]) -> Iterator[T]:
    """Yield each page's first blocks, as far as another page starts with the same."""
    candidates = [list(_outermost(blocks, outline)) for blocks in pages]
    pages_with: Counter[str] = Counter()
    for page in candidates:
        pages_with.update({form for _, form in page})
    for page in candidates:
        for block, form in page:
            if pages_with[form] < 2:
                break
            yield block


def _outermost(blocks: Sequence[T], outline: Callable[[T], Outline]) -> Iterator[tuple[T, str]]:
    """Yield the first few blocks, each with what it says apart from a page number."""
    room = MARGIN_LINES
    for block in blocks:
        kind, lines = outline(block)
        room -= len(lines)
        text = " ".join(lines)
        if kind == "table" or room < 0 or len(text) > LONGEST_MARGIN_LINE * len(lines):
            return
        # "Chapter 2" is no repeat of "Chapter 1".
        form = text if kind == "heading" else _PAGE_NUMBER.sub("0", text)
        yield block, "".join(form.casefold().split())
