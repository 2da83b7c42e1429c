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

from ..margins import LONGEST_MARGIN_LINE, MARGIN_LINES
from ..model import Span

_BEAM_WIDTH = 4
"""How many cuts are kept after each block."""
_UNMATCHED_WEIGHT = 4
"""Plain text that the Markdown lacks is usual, as headers are. The reverse is not."""
# How far ahead a block is looked for.
_CHARACTERS_AHEAD = 2000
_PAGES_AHEAD = 50
_MOST_STRAY_LINES = 2
"""Lines that the Markdown may lack besides a header and a footer, such as a side note."""
_MOST_UNKNOWN = 0.25
"""The Markdown lacks a line if over this share of its letters are in words that it has not."""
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
    filled = [index for index, text in enumerate(texts) if text.strip()]
    cut: list[str | None] = [None] * len(texts)
    for page, (start, end) in _page_spans(markdown, [texts[index] for index in filled]).items():
        index = filled[page]
        cut[index] = _restore_margins(markdown[start:end], texts[index])
    return cut


def join_markdown(markdown: str, paragraphs: list[str]) -> list[str]:
    """Return all the Markdown for a Word file's first paragraph, and any other that it lacks.

    One list or table holds many paragraphs, so there is no place to cut.
    """
    words = _known_words(markdown)
    texts = [text if _is_lacking(text, words) else "" for text in paragraphs]
    return [f"{texts[0]}\n\n{markdown}" if texts[0] else markdown, *texts[1:]]


def _page_spans(markdown: str, texts: list[str]) -> dict[int, Span]:
    """Return the span of each page that gets any of the Markdown, by the index of its text."""
    if not texts:
        return {}
    margins = Counter(margin for text in texts for _, margin in _margins(_lines(text)))
    pages = [_PlainPage(text, margins) for text in texts]
    spans = _block_spans(markdown)
    assigned = _assign([markdown[start:end] for start, end in spans], pages)
    page_spans: dict[int, Span] = {}
    for page, (start, end) in zip(assigned, spans, strict=True):
        if page in page_spans:
            start, _ = page_spans[page]
        page_spans[page] = start, end
    return page_spans


def _block_spans(markdown: str) -> list[Span]:
    """Return the spans of the stretches between blank lines."""
    spans: list[Span] = []
    position, is_in_block = 0, False
    for line in markdown.split("\n"):
        has_text = bool(line.strip())
        if has_text:
            start = spans.pop()[0] if is_in_block else position
            spans.append((start, position + len(line.rstrip("\r"))))
        position += len(line) + 1
        is_in_block = has_text
    return spans


def _words(text: str) -> list[str]:
    return _WORD.findall(text.casefold())


def _key(text: str) -> str:
    """Return a text's letters and digits, which Markdown and plain text have in common."""
    return "".join(_words(text))


def _strip_markup(markdown: str) -> str:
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


class _PlainPage:
    """A page's plain text, as letters and digits alone."""

    def __init__(self, text: str, margins: Counter[_Margin]) -> None:
        keys = [_key(line) for line in _lines(text)]
        starts = [0, *accumulate(map(len, keys))]
        self.key = "".join(keys)
        self._breaks = set(starts)
        """The offsets in `key` at which lines start and end."""
        self._repeats: Counter[int] = Counter()
        """For the offset of a line near the top or bottom, how many other pages have it there."""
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
    """About the number of characters that are left unmatched."""
    page: int
    """The page of the last block."""
    position: int
    """Where in that page's key the last block ends."""


def _assign(blocks: list[str], pages: list[_PlainPage]) -> list[int]:
    """Return the page of each block."""
    cuts = [_Cut(0, 0, 0)]
    # For each block, and each page that it may be on, the page of the block before.
    history: list[dict[int, int]] = []
    for block in blocks:
        best = _best_steps(cuts, block, pages)
        cuts = [new for new, _ in best.values()]
        history.append({page: origin for page, (_, origin) in best.items()})
    # The text after a cut is unmatched too, so a cut gains by how far it got. Then trace it back.
    before = [0, *accumulate(len(page.key) for page in pages)]
    page = min(cuts, key=lambda cut: cut.cost - before[cut.page] - cut.position).page
    assigned = []
    for origins in reversed(history):
        assigned.append(page)
        page = origins[page]
    return assigned[::-1]


def _best_steps(
    cuts: list[_Cut], block: str, pages: list[_PlainPage]
) -> dict[int, tuple[_Cut, int]]:
    """Return the cheapest cuts with one more block, by page, each with the page that it was on."""
    keys = (_key(_LIST_MARK.sub("", _strip_markup(line))) for line in block.splitlines())
    lines = list(filter(None, keys))
    # If nothing else decides, a heading opens a page, and other text closes one.
    page_cost = -_COST_OF_A_PAGE if block.startswith("#") else _COST_OF_A_PAGE
    steps = [(new, cut.page) for cut in cuts for new in _steps(cut, lines, pages, page_cost)]
    best: dict[int, tuple[_Cut, int]] = {}
    for new, origin in sorted(steps, key=lambda step: step[0].cost):
        if len(best) < _BEAM_WIDTH:
            best.setdefault(new.page, (new, origin))
    return best


def _steps(
    cut: _Cut, lines: list[str], pages: list[_PlainPage], page_cost: float
) -> Iterator[_Cut]:
    """Yield the cuts that put a block on the same page, or on one of the next."""
    skipped, position = 0, cut.position
    for index in range(cut.page, min(cut.page + _PAGES_AHEAD, len(pages))):
        page = pages[index]
        cost, after = page.match(lines, position)
        is_found = after > position
        if is_found or index <= cut.page + 1:
            yield _Cut(cut.cost + skipped + cost + page_cost * index, index, after)
        if index > cut.page and (is_found or not lines or skipped > _CHARACTERS_AHEAD):
            return
        skipped, position = skipped + len(page.key) - position, 0


def _restore_margins(markdown: str, text: str) -> str | None:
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
    are_short = all(len(lines[index]) <= LONGEST_MARGIN_LINE for index in lacking)
    return are_short and len(strays) <= _MOST_STRAY_LINES


def _lacking_at_the_ends(lines: list[str], markdown: str) -> set[int]:
    """Return the lines of a header or a footer whose words the body has too."""
    keys, written = [_key(line) for line in lines], _key(_strip_markup(markdown))
    printed = "".join(keys)
    lacking = set()
    # From the top down, and then from the bottom up.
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
    return {*_words(_strip_markup(markdown)), *_words(markdown)}


def _is_lacking(line: str, known: set[str]) -> bool:
    words = _words(line)
    unknown = sum(len(word) for word in words if word not in known)
    return unknown > _MOST_UNKNOWN * sum(map(len, words))
