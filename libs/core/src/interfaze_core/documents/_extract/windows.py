"""Cuts a text into windows that overlap, so that a row that one cuts is whole in the next."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field

from .._passages import Passage

# A table of this length comes to about 10,000 tokens of JSON, a third of what an answer may have.
_WINDOW_CHARS = 12_000
_OVERLAP_CHARS = 1_000
_FEWEST_SHARED = 2
_LONGEST_LINE = 1_000
_PIECE_OF_A_LONG_LINE = re.compile(r".{80,400}?(?:[.!?;]\s+|。)|.{1,400}(?:\s+|$)|.{1,400}", re.S)
_TABLE_RULE = re.compile(r"\|?(?:\s*:?-{3,}:?\s*\|)+[\s:-]*")
_DELIMITERS = ",;\t"


@dataclass(frozen=True, slots=True)
class Line:
    """A line, a row of an HTML table, or a piece of a long line, with the space after it."""

    text: str
    heading: tuple[int, ...] = ()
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


def windows_of(passages: Sequence[Passage]) -> list[Window]:
    """Return the windows, in order. With no text, there are none."""
    lines = _lines(passages)
    windows: list[Window] = []
    start = end = 0
    while end < len(lines):
        end, size = start, 0
        while end < len(lines) and size < _WINDOW_CHARS:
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


def _lines(passages: Sequence[Passage]) -> list[Line]:
    pages = [list(_pieces(passage.text.strip() + "\n\n")) for passage in passages]
    seen_on = Counter(form for page in pages for form in _lone_forms(page).values())
    lines: list[Line] = []
    for page in pages:
        heading: tuple[int, ...] = ()
        is_delimited, forms = _is_delimited(page), _lone_forms(page)
        for index, text in enumerate(page):
            here = len(lines)
            if index and _TABLE_RULE.fullmatch(text.strip()):
                heading = (here - 1, here)
            elif "<table" in text or (is_delimited and not index):
                heading = (here,) if "<th" in text or is_delimited else ()
            elif not (is_delimited or "|" in text or "<t" in text):
                heading = ()
            is_furniture = index in forms and seen_on[forms[index]] > max(1, len(pages) / 2)
            lines.append(Line(text, heading, is_furniture))
    return lines


def _lone_forms(page: list[str]) -> dict[int, str]:
    """Return the lines, without their numbers, that are like no other on their page."""
    forms = [re.sub(r"-?\d[\d.,]*", "0", text.strip()) for text in page]
    counts = Counter(forms)
    return {index: form for index, form in enumerate(forms) if counts[form] == 1}


def _pieces(text: str) -> Iterator[str]:
    for line in re.findall(r"(?s)\S.*?(?:</tr>\s*|\n\s*)", text):
        yield from _PIECE_OF_A_LONG_LINE.findall(line) if len(line) > _LONGEST_LINE else [line]


def _is_delimited(page: list[str]) -> bool:
    """Whether it reads as a CSV file whose first line has names, and no values."""
    if not page[2:] or any(char.isdigit() for char in page[0]):
        return False
    return any(
        all(line.count(d) >= page[0].count(d) > 0 for line in page[:20]) for d in _DELIMITERS
    )
