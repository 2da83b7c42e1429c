"""Cuts pages into windows that overlap, so that a row that one cuts is whole in the next."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import groupby, pairwise
from typing import NamedTuple

from ..._layout import PageModel
from ..._layout.excerpts import cut_to_fit, excerpt
from ..._layout.model import Span

# A table of this length comes to about 10,000 tokens of JSON, a third of what an answer may have.
_WINDOW_CHARS = 12_000
_OVERLAP_CHARS = 1_000
_FEWEST_SHARED = 2
_LONGEST_LINE = 1_000
_PIECE_OF_A_LONG_LINE = 400


@dataclass(frozen=True, slots=True)
class Line:
    """A row of a page, or a piece of a long one, with the marks and the space after it."""

    page: PageModel = field(repr=False)
    span: Span
    text: str
    heading: range = range(0)
    """The lines that name the columns of its table."""
    is_furniture: bool = False
    """Whether most pages have it, as they do a header, a page number or a sum carried forward."""


@dataclass(frozen=True, slots=True)
class Window:
    """The lines of a document from `start`, and up to `end`."""

    lines: Sequence[Line] = field(repr=False, compare=False)
    start: int
    end: int

    @property
    def numbers(self) -> list[int]:
        """The lines to send. If they start inside a table, its heading comes first."""
        heading = [number for number in self.lines[self.start].heading if number < self.start]
        return [*heading, *range(self.start, self.end)]

    @property
    def text(self) -> str:
        """What those lines say."""
        return "".join(self.lines[number].text for number in self.numbers).strip()

    def pages(self) -> Iterator[tuple[PageModel, list[int]]]:
        """Yield the excerpt of each page that those lines are on, and their numbers."""
        for _, group in groupby(self.numbers, lambda number: id(self.lines[number].page)):
            numbers = list(group)
            spans = _merged(self.lines[number].span for number in numbers)
            yield excerpt(self.lines[numbers[0]].page, spans), numbers

    def shares_little(self, end: int) -> bool:
        """Whether a row could be whole neither here nor in a window that goes up to `end`."""
        shared = [line.text for line in self.lines[self.start : end] if not line.is_furniture]
        return len(shared) < _FEWEST_SHARED and sum(map(len, shared)) < _OVERLAP_CHARS

    def halves(self) -> list["Window"]:
        """Return two windows that overlap, or none if this is one line."""
        if (size := self.end - self.start) == 1:
            return []
        first = Window(self.lines, self.start, self.start + round(size * 0.6))
        return [first, Window(self.lines, first.start_of_next(), self.end)]

    def start_of_next(self) -> int:
        """Return where the next window starts: in the last third of this one."""
        size, start, shared = self.end - self.start, self.end, 0
        earliest = self.end - min(size - 1, max(1, size // 3))
        while start > earliest and shared < _OVERLAP_CHARS:
            start -= 1
            # A footer and a header may stand in the middle of a row.
            shared += 0 if self.lines[start].is_furniture else len(self.lines[start].text)
        return start


def windows_of(pages: Sequence[PageModel], chars: int | None) -> list[Window]:
    """Return the windows, in order. With no text, there are none."""
    lines = _lines(pages)
    windows: list[Window] = []
    start = end = 0
    while end < len(lines):
        end, size = start, 0
        while end < len(lines) and size < (chars or _WINDOW_CHARS):
            size += len(lines[end].text)
            end += 1
        windows.append(Window(lines, start, end))
        start = windows[-1].start_of_next()
    return windows


def covering(windows: Iterable[Window]) -> list[Window]:
    """Return windows in order, without those inside others. The halves of halves overlap so."""
    kept: list[Window] = []
    for window in sorted(windows, key=lambda window: (window.start, -window.end)):
        if not kept or window.end > kept[-1].end:
            kept.append(window)
    return kept


def _merged(spans: Iterable[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end in spans:
        if merged and merged[-1][1] == start:
            start = merged.pop()[0]
        merged.append((start, end))
    return merged


class _Start(NamedTuple):
    """Where a line begins on its page."""

    at: int
    heading: range
    """Counted from the page's first line."""
    is_margin: bool


def _lines(pages: Sequence[PageModel]) -> list[Line]:
    starts = [list(_starts(page)) for page in pages]
    texts = [_texts(page, own) for page, own in zip(pages, starts, strict=True)]
    forms = list(map(_lone_forms, texts))
    seen_on = Counter(form for page in forms for form in page.values())
    lines: list[Line] = []
    for page, own_starts, own_texts, own_forms in zip(pages, starts, texts, forms, strict=True):
        first = len(lines)
        for index, (start, text) in enumerate(zip(own_starts, own_texts, strict=True)):
            heading = range(first + start.heading.start, first + start.heading.stop)
            is_usual = index in own_forms and seen_on[own_forms[index]] > max(1, len(pages) / 2)
            span = start.at, start.at + len(text)
            if index + 1 == len(own_texts):
                text = text.rstrip() + "\n\n"
            lines.append(Line(page, span, text, heading, start.is_margin or is_usual))
    return lines


def _starts(page: PageModel) -> Iterator[_Start]:
    count = 0
    for block in page.blocks:
        first, heading = count, range(0)
        for index, row in enumerate(block.rows):
            start = row.start if index else block.start
            pieces = [(start, row.end)]
            if row.end - start > _LONGEST_LINE:
                pieces = list(cut_to_fit(page.markdown, pieces[0], _PIECE_OF_A_LONG_LINE))
            count += len(pieces)
            if index < block.header_rows:
                heading = range(first, count)
            yield from (_Start(at, heading, block.kind == "margin") for at, _ in pieces)


def _texts(page: PageModel, starts: list[_Start]) -> list[str]:
    offsets = [*(start.at for start in starts), len(page.markdown)]
    return [page.markdown[start:end] for start, end in pairwise(offsets)]


def _lone_forms(page: list[str]) -> dict[int, str]:
    """Return the lines, without their numbers, that are like no other on their page."""
    forms = [re.sub(r"-?\d[\d.,]*", "0", text.strip()) for text in page]
    counts = Counter(forms)
    return {index: form for index, form in enumerate(forms) if counts[form] == 1}
