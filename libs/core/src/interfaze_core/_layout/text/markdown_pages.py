"""Cuts a file's Markdown into pages, by matching it with each page's plain text. No I/O.

A blank line parts blocks and pages alike. So each block is looked for in the plain text, in order,
and the cut that leaves the least unmatched on both sides wins. It is a beam search: only a few cuts
are kept, and each looks only a little way ahead, so time is linear.
"""

import html
import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import TypeAlias

from ..margins import MARGIN_LINES

_BEAM_WIDTH = 4
_UNMATCHED_WEIGHT = 4
"""Plain text that the Markdown lacks is usual, as headers are. The reverse is not."""
_CHARACTERS_AHEAD = 2000
_PAGES_AHEAD = 50
_LONGEST_MARGIN_LINE = 200
_MOST_STRAY_LINES = 2
"""Lines that the Markdown may lack besides those, such as a note in the margin."""
# These only settle ties, so each is less than one unmatched character.
_COST_OF_A_PARTIAL_LINE = 0.2
_COST_OF_A_RUNNING_HEADER = 0.1
_COST_OF_A_PAGE = 1e-6

_Margin: TypeAlias = tuple[int, str]
"""A line's place from the top (0, 1, 2) or the bottom (-1, -2, -3), and what it says."""

_MARKUP = re.compile(r"</?[a-zA-Z][a-zA-Z0-9]*(?:\s+[\w-]+=[^<>]*)?\s*/?>|(?<=\])\([^()\s]*\)")
_LIST_MARK = re.compile(r"^[\s#>*+-]*\(?(?:\d[\d.]{0,8}|[a-zA-Z]|[ivxIVX]{1,5})[.)]\s")
_WORD = re.compile(r"[\u2e80-\u9fff]|[^\W_\u2e80-\u9fff]+")
_PAGE_NUMBER = re.compile(r"(?<!\d)\d{1,3}(?!\d)")


def adds_structure(markdown: str, text: str) -> bool:
    """Say whether what may be Markdown has more than some plain text has."""
    has_more_blocks = markdown.strip().count("\n\n") > text.count("\n\n")
    return has_more_blocks or "".join(markdown.split()) != "".join(text.split())


def cut_markdown(markdown: str, texts: list[str]) -> list[str | None]:
    """Return the Markdown for each plain text, or `None` where the two do not agree.

    The Markdown has no headers or footers, so they are put back.
    """
    spans = _blocks(markdown)
    margins = Counter(margin for text in texts for _, margin in _margins(_lines(text)))
    filled = [index for index, text in enumerate(texts) if text.strip()]
    pages = [_Plain(texts[index], margins) for index in filled]
    blocks = [markdown[start:end] for start, end in spans]
    extents: dict[int, tuple[int, int]] = {}
    for (start, end), page in zip(spans, _assign(blocks, pages) if pages else [], strict=False):
        extents[filled[page]] = (extents.get(filled[page], (start, end))[0], end)
    return [
        _completed(markdown[slice(*extents[index])], text) if index in extents else None
        for index, text in enumerate(texts)
    ]


def join_markdown(markdown: str, paragraphs: list[str]) -> list[str]:
    """Return all the Markdown for a Word file's first paragraph, and any other that it lacks.

    One list or table holds many paragraphs, so there is no place to cut.
    """
    words = _known_words(markdown)
    texts = [text if _is_lacking(text, words) else "" for text in paragraphs]
    return [f"{texts[0]}\n\n{markdown}" if texts[0] else markdown, *texts[1:]]


def _blocks(markdown: str) -> list[tuple[int, int]]:
    spans: list[tuple[int, int]] = []
    start, is_open = 0, False
    for line in markdown.split("\n"):
        if line.strip():
            spans.append((spans.pop()[0] if is_open else start, start + len(line.rstrip("\r"))))
        start, is_open = start + len(line) + 1, bool(line.strip())
    return spans


def _words(text: str) -> list[str]:
    return _WORD.findall(text.casefold())


def _key(text: str) -> str:
    return "".join(_words(text))


def _unmarked(markdown: str) -> str:
    return html.unescape(_MARKUP.sub(" ", markdown))


def _lines(text: str) -> list[str]:
    return [line for line in text.splitlines() if line.strip()]


def _margins(lines: list[str]) -> list[tuple[int, _Margin]]:
    """Return the index of each line that may be a header or a footer, and what it would repeat."""
    reach = min(MARGIN_LINES, len(lines))
    return [
        (place % len(lines), (place, _key(_PAGE_NUMBER.sub("", lines[place]))))
        for place in range(-reach, reach)
    ]


class _Plain:
    """A page's plain text, as letters and digits alone."""

    def __init__(self, text: str, margins: Counter[_Margin]) -> None:
        keys = [_key(line) for line in _lines(text)]
        starts = [0, *accumulate(map(len, keys))]
        self.key = "".join(keys)
        self._breaks = set(starts)
        self._repeats: Counter[int] = Counter()
        for index, margin in _margins(_lines(text)):
            self._repeats[starts[index]] = max(self._repeats[starts[index]], margins[margin] - 1)

    def match(self, lines: list[str], position: int) -> tuple[float, int]:
        """Look for a block's lines from a position. Return the cost, and the next position."""
        cost = 0.0
        for line in lines:
            found = self.key.find(line, position, position + len(line) + _CHARACTERS_AHEAD)
            if found < 0:
                cost += _UNMATCHED_WEIGHT * len(line)
                continue
            cost += found - position
            position = found + len(line)
            repeats = self._repeats[found]
            cost += _COST_OF_A_PARTIAL_LINE * len({found, position} - self._breaks)
            cost += _COST_OF_A_RUNNING_HEADER * repeats / (repeats + 1)
        return cost, position


@dataclass(frozen=True, slots=True, eq=False)
class _Cut:
    """One way to place the blocks so far."""

    cost: float
    """Of the characters left unmatched."""
    page: int
    position: int


def _assign(blocks: list[str], pages: list[_Plain]) -> list[int]:
    """Return the page of each block."""
    cuts = [_Cut(0, 0, 0)]
    # For each block, and each page that it may be on, the page of the block before.
    history: list[dict[int, int]] = []
    for block in blocks:
        best = _best_steps(cuts, block, pages)
        cuts = [new for new, _ in best.values()]
        history.append({page: origin for page, (_, origin) in best.items()})
    before = [0, *accumulate(len(page.key) for page in pages)]
    page = min(cuts, key=lambda cut: cut.cost - before[cut.page] - cut.position).page
    assigned = []
    for origins in reversed(history):
        assigned.append(page)
        page = origins[page]
    return assigned[::-1]


def _best_steps(cuts: list[_Cut], block: str, pages: list[_Plain]) -> dict[int, tuple[_Cut, int]]:
    """Return the cheapest cuts with one more block, by page, each with the page that it was on."""
    keys = (_key(_LIST_MARK.sub("", _unmarked(line))) for line in block.splitlines())
    lines = list(filter(None, keys))
    # If nothing else decides, a heading opens a page, and other text closes one.
    lean = -_COST_OF_A_PAGE if block.startswith("#") else _COST_OF_A_PAGE
    steps = [(new, cut.page) for cut in cuts for new in _steps(cut, lines, pages, lean)]
    best: dict[int, tuple[_Cut, int]] = {}
    for new, origin in sorted(steps, key=lambda step: step[0].cost):
        if len(best) < _BEAM_WIDTH:
            best.setdefault(new.page, (new, origin))
    return best


def _steps(cut: _Cut, lines: list[str], pages: list[_Plain], lean: float) -> Iterator[_Cut]:
    """Yield the cuts that put a block on the same page, or on one of the next."""
    skipped, position = 0, cut.position
    for index in range(cut.page, min(cut.page + _PAGES_AHEAD, len(pages))):
        page = pages[index]
        cost, after = page.match(lines, position)
        is_found = after > position
        if is_found or index <= cut.page + 1:
            yield _Cut(cut.cost + skipped + cost + lean * index, index, after)
        if index > cut.page and (is_found or not lines or skipped > _CHARACTERS_AHEAD):
            return
        skipped, position = skipped + len(page.key) - position, 0


def _completed(markdown: str, text: str) -> str | None:
    """Return a page's Markdown with its own header and footer, unless it lacks more than those."""
    lines = _lines(text)
    words = _known_words(markdown)
    lacking = {index for index, line in enumerate(lines) if _is_lacking(line, words)}
    lacking |= _lacking_at_the_ends(lines, markdown)
    if not _are_margins(lacking, lines):
        return None
    body = min(set(range(len(lines))) - lacking)
    above = [lines[index] for index in sorted(lacking) if index < body]
    below = [lines[index] for index in sorted(lacking) if index > body]
    return "\n\n".join([*above, markdown, *below])


def _are_margins(lacking: set[int], lines: list[str]) -> bool:
    """Whether the lines that the Markdown lacks are few, short, and at the page's ends."""
    if len(lacking) == len(lines):
        return False
    strays = lacking - {index for index, _ in _margins(lines)}
    are_short = all(len(lines[index]) <= _LONGEST_MARGIN_LINE for index in lacking)
    return are_short and len(strays) <= _MOST_STRAY_LINES


def _lacking_at_the_ends(lines: list[str], markdown: str) -> set[int]:
    """Return the lines of a header or a footer whose words the body has too."""
    keys, written = [_key(line) for line in lines], _key(_unmarked(markdown))
    printed = "".join(keys)
    lacking = set()
    ends = (range(len(keys)), written.startswith), (range(len(keys))[::-1], written.endswith)
    for indexes, is_at_the_end in ends:
        for index, inner in pairwise(indexes[: MARGIN_LINES + 1]):
            key = keys[index]
            is_written = is_at_the_end(key) and key != keys[inner]
            if is_written or printed.count(key) <= written.count(key):
                break
            lacking.add(index)
    return lacking


def _known_words(markdown: str) -> set[str]:
    # What looks like a tag may be text.
    return {*_words(_unmarked(markdown)), *_words(markdown)}


def _is_lacking(line: str, known: set[str]) -> bool:
    words = _words(line)
    return sum(len(word) for word in words if word not in known) > sum(map(len, words)) / 4
