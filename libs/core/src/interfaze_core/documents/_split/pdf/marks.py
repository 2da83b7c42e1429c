"""Finds a PDF's superscripts and struck-out words, which the converters mark in other types."""

import ctypes
import math
import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import groupby
from typing import Any, NamedTuple

from ...._layout.model import Rect, around
from ..._convert.markdown import superscript
from .drawing import Drawing

CLOSING_PUNCTUATION = ".,;:)"
"""What may follow a mark at the end of a word."""
# A superscript is raised by at least this share of the font's size. About a third is usual.
_LEAST_RISE = 0.2
# The "th" of "4th" is often raised, but is part of its word.
_ORDINAL = re.compile(r"(?i)(?:st|nd|rd|th)\W*")
# A strike runs between these shares of a word's height. An underline or a row's rule does not.
_LOWEST_STRIKE = 0.33
_HIGHEST_STRIKE = 0.66
# A strike is thinner than this share of a word's height. The box behind a label is not.
_THICKEST_STRIKE = 0.34
# A strike covers at least this share of a word's width. It may leave out a comma.
_LEAST_STRUCK = 0.7


class _Letter(NamedTuple):
    size: float
    baseline: float
    """Measured in the direction that is up for the letter."""


def with_superscripts(word: str, handle: Any, start: int) -> str:
    """Return a word with its raised letters and digits marked. `start` is its index in pdfium."""
    end = start + len(word.rstrip(CLOSING_PUNCTUATION) or word)
    first, last = _letter(handle, start), _letter(handle, end - 1)
    if abs(first.baseline - last.baseline) < _LEAST_RISE * first.size:
        return word
    letters = [_letter(handle, index) for index in range(start, start + len(word))]
    main = max(letters, key=lambda letter: round(letter.size, 1))
    lowest_raised = main.baseline + _LEAST_RISE * main.size
    pieces = []
    pairs = zip(word, letters, strict=True)
    for is_raised, run in groupby(pairs, lambda pair: pair[1].baseline > lowest_raised):
        text = "".join(character for character, _ in run)
        pieces.append(_mark_raised(text) if is_raised else text)
    return "".join(pieces)


def _mark_raised(text: str) -> str:
    if any(map(str.isalnum, text)) and not _ORDINAL.fullmatch(text):
        return superscript(text)
    return text


def _letter(handle: Any, index: int) -> _Letter:
    from pypdfium2 import raw

    matrix, x, y = raw.FS_MATRIX(), ctypes.c_double(), ctypes.c_double()
    raw.FPDFText_GetMatrix(handle, index, matrix)
    raw.FPDFText_GetCharOrigin(handle, index, x, y)
    # The matrix scales and turns the letter: (a, b) points along its line, and (c, d) upwards.
    along = math.hypot(matrix.a, matrix.b) or 1
    size = raw.FPDFText_GetFontSize(handle, index) * math.hypot(matrix.c, matrix.d)
    return _Letter(abs(size), (y.value * matrix.a - x.value * matrix.b) / along)


def struck_words(words: Sequence[Rect], drawing: Drawing) -> tuple[set[Rect], list[Rect]]:
    """Return the words that are struck out, and the page's rules that strike nothing out."""
    if not (drawing.rules or drawing.bars or drawing.strike_outs):
        return set(), []
    index = _WordIndex(words)
    struck = set()
    for annotated in drawing.strike_outs:
        struck.update(index.inside(annotated))
    strikes = set()
    for line in (*drawing.rules, *drawing.bars):
        crossed = index.crossed_by(line)
        if crossed and _is_strike(line, crossed):
            struck.update(crossed)
            strikes.add(line)
    return struck, [rule for rule in drawing.rules if rule not in strikes]


class _WordIndex:
    """A page's words, sorted from the bottom up for binary search."""

    def __init__(self, words: Sequence[Rect]) -> None:
        self._words = sorted(words, key=_middle)
        tallest = max([top - bottom for _, bottom, _, top in words])
        self._reach = tallest * (0.5 - _LOWEST_STRIKE)
        """How far a strike can be from the middle of its word."""

    def inside(self, region: Rect) -> list[Rect]:
        """Return the words that have their middle, and most of their width, in a region."""
        _, bottom, _, top = region
        start = bisect_left(self._words, bottom, key=_middle)
        stop = bisect_right(self._words, top, start, key=_middle)
        level = self._words[start:stop]
        return [word for word in level if _covered_share(word, region) >= _LEAST_STRUCK]

    def crossed_by(self, line: Rect) -> list[Rect]:
        """Return the words that a horizontal line runs through, at the height of a strike."""
        left, _, right, _ = line
        y = _middle(line)
        near = self.inside((left, y - self._reach, right, y + self._reach))
        return [word for word in near if _is_at_strike_height(word, y)]


def _is_strike(line: Rect, crossed: list[Rect]) -> bool:
    """Whether a line is thin and ends with its words. A chart's grid goes on past its labels."""
    line_left, line_bottom, line_right, line_top = line
    _, word_bottom, _, word_top = crossed[0]
    height = word_top - word_bottom
    left, _, right, _ = around(crossed)
    ends_with_words = line_left >= left - height and line_right <= right + height
    return ends_with_words and line_top - line_bottom < _THICKEST_STRIKE * height


def _middle(rect: Rect) -> float:
    return (rect[1] + rect[3]) / 2


def _covered_share(word: Rect, region: Rect) -> float:
    """Return the share of a word's width that lies in a region."""
    left, _, right, _ = word
    region_left, _, region_right, _ = region
    return (min(right, region_right) - max(left, region_left)) / (right - left or 1)


def _is_at_strike_height(word: Rect, y: float) -> bool:
    _, bottom, _, top = word
    return _LOWEST_STRIKE <= (y - bottom) / (top - bottom or 1) <= _HIGHEST_STRIKE
