"""A stretch of a document to ask about. Windows overlap, so that a cut row is whole in the next."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby

from ...._layout import PageModel
from ...._layout.excerpts import excerpt
from ...._layout.model import Span
from .lines import PromptLine

GAP = "[...]"
"""Stands between the document's opening and the lines of a later window."""

# Windows share this much, so that a row of several lines is whole in one of them.
_OVERLAP_CHARS = 1_000
# With fewer lines than this in common, a row that wraps may be whole in neither.
_FEWEST_SHARED = 2
# The opening that a window carries is at most about this share of its own text.
_LARGEST_OPENING = 0.5
# If even this much is too much for a model, there is no room for the opening.
_SHORT_WINDOW_CHARS = 2_000
# The first half takes more than half of a window, so that the second can overlap it.
_FIRST_HALF = 0.6
# A block that takes up more of a window than this is cut between its rows, as a long table is.
_LARGEST_WHOLE_BLOCK = 0.6

LineShare = Callable[[PromptLine], float]
"""The share of a window that a line takes up."""


@dataclass(frozen=True)
class Window:
    """The lines of a document from `start`, and up to `end`."""

    lines: Sequence[PromptLine] = field(repr=False, compare=False)
    start: int
    end: int
    has_opening: bool = field(default=True, compare=False)

    @property
    def is_whole(self) -> bool:
        """Whether it has all of the document."""
        return self.end - self.start == len(self.lines)

    @cached_property
    def opening(self) -> range:
        """The lines of the document's opening that it carries, before its own."""
        room = self._chars * _LARGEST_OPENING if self.has_opening else -1
        end = 0
        while end < self.start and self.lines[end].is_opening and room >= 0:
            room -= len(self.lines[end].text)
            end += 1
        return range(end)

    @cached_property
    def numbers(self) -> list[int]:
        """The lines to send: the opening, the heading of the table that it starts in, its own."""
        heading = [n for n in self.lines[self.start].heading if self.opening.stop <= n < self.start]
        own = [
            number for number in range(self.start, self.end) if not self._is_repeated_header(number)
        ]
        return [*self.opening, *heading, *own]

    @cached_property
    def text(self) -> str:
        """What those lines say."""
        texts = [self.lines[number].text for number in self.numbers]
        if self.opening and self.opening.stop < self.start:
            texts[self.opening[-1]] = f"{texts[self.opening[-1]].rstrip()}\n\n{GAP}\n\n"
        return "".join(texts).strip()

    def pages(self) -> Iterator[tuple[PageModel, list[int]]]:
        """Yield the excerpt of each page that those lines are on, and their numbers."""
        for _, group in groupby(self.numbers, lambda number: id(self.lines[number].page)):
            numbers = list(group)
            spans = _join_adjacent(self.lines[number].span for number in numbers)
            yield excerpt(self.lines[numbers[0]].page, spans), numbers

    def shares_little(self, end: int) -> bool:
        """Whether a row could be whole neither here nor in a window that goes up to `end`."""
        shared = [line.text for line in self.lines[self.start : end] if not line.is_running]
        return len(shared) < _FEWEST_SHARED and sum(map(len, shared)) < _OVERLAP_CHARS

    def cut(self, weight: LineShare) -> list["Window"]:
        """Return windows that cover this one, each with lines that weigh about 1 at most."""
        windows = [self._next(self.start, self.start, weight)]
        while (last := windows[-1]).end < self.end:
            windows.append(self._next(last._start_of_next(), last.end, weight))
        return windows

    def halves(self) -> list["Window"]:
        """Return two windows that overlap, or none if this is one line."""
        size = self.end - self.start
        if size == 1:
            return []
        end = self.start + round(size * _FIRST_HALF)
        has_opening = self._chars > _SHORT_WINDOW_CHARS
        first = Window(self.lines, self.start, end, has_opening)
        return [first, Window(self.lines, first._start_of_next(), self.end, has_opening)]

    @property
    def _chars(self) -> int:
        return sum(len(line.text) for line in self.lines[self.start : self.end])

    def _is_repeated_header(self, number: int) -> bool:
        """Whether a line is a page header that stands earlier in the window."""
        earlier = self.lines[number].repeats
        return earlier is not None and (earlier >= self.start or earlier in self.opening)

    def _next(self, start: int, covered: int, weight: LineShare) -> "Window":
        """Return a window that goes beyond `covered`, and ends between blocks if it can."""
        end, load = start, 0.0
        while end < self.end and (end <= covered or load + weight(self.lines[end]) <= 1):
            load += weight(self.lines[end])
            end += 1
        if end < self.end:
            block = self._block_at(end)
            share = sum(weight(self.lines[number]) for number in block)
            if block.start > covered and share <= _LARGEST_WHOLE_BLOCK:
                end = block.start
        return Window(self.lines, start, end)

    def _block_at(self, number: int) -> range:
        start, end = number, number + 1
        while start > self.start and not self.lines[start].starts_block:
            start -= 1
        while end < self.end and not self.lines[end].starts_block:
            end += 1
        return range(start, end)

    def _start_of_next(self) -> int:
        """Return where the next window starts: in the last third of this one."""
        size = self.end - self.start
        start, shared = self.end, 0
        earliest = self.end - min(size - 1, max(1, size // 3))
        while start > earliest and shared < _OVERLAP_CHARS:
            start -= 1
            # A footer and a header may stand in the middle of a row.
            if not self.lines[start].is_running:
                shared += len(self.lines[start].text)
        return start


def outermost(windows: Iterable[Window]) -> list[Window]:
    """Return windows in order, without those inside others, as the half of a half may be."""
    kept: list[Window] = []
    for window in sorted(windows, key=lambda window: (window.start, -window.end)):
        if not kept or window.end > kept[-1].end:
            kept.append(window)
    return kept


def _join_adjacent(spans: Iterable[Span]) -> list[Span]:
    merged: list[Span] = []
    for start, end in spans:
        if merged and merged[-1][1] == start:
            start = merged.pop()[0]
        merged.append((start, end))
    return merged
