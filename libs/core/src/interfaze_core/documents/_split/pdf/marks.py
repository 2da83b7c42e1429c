"""Marks what is raised or struck out in a PDF, as the converters do in other types."""

import ctypes
import math
import re
from bisect import bisect_left, bisect_right
from collections.abc import Sequence
from itertools import groupby
from typing import Any, NamedTuple

from ...._layout.model import Rect
from ..._convert.markdown import superscript
from .drawing import Drawing

CLOSING = ".,;:)"
"""What may follow a mark at the end of a word."""
# Of the font's size. A superscript stands about a third of it above the line.
_LEAST_RISE = 0.2
_ORDINAL = re.compile(r"(?i)(?:st|nd|rd|th)\W*")
# Of a word's height, from its bottom. Underlines are below this band, and a row's rule is outside.
_STRIKE_BAND = (0.33, 0.66)
# Of a word's height.
_THICKEST_STRIKE = 0.34
# Of a word's width. A comma after it may be left standing.
_LEAST_STRUCK = 0.7


class _Letter(NamedTuple):
    size: float
    baseline: float
    """Measured in the direction that is up for the letter."""


def with_superscripts(word: str, handle: Any, start: int) -> str:
    """Return a word with its raised letters and digits marked. `start` is its index in pdfium."""
    end = start + len(word.rstrip(CLOSING) or word)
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
        is_mark = is_raised and any(map(str.isalnum, text)) and not _ORDINAL.fullmatch(text)
        pieces.append(superscript(text) if is_mark else text)
    return "".join(pieces)


def _letter(handle: Any, index: int) -> _Letter:
    from pypdfium2 import raw

    raw.FPDFText_GetMatrix(handle, index, matrix := raw.FS_MATRIX())
    raw.FPDFText_GetCharOrigin(handle, index, x := ctypes.c_double(), y := ctypes.c_double())
    along = math.hypot(matrix.a, matrix.b) or 1
    size = raw.FPDFText_GetFontSize(handle, index) * math.hypot(matrix.c, matrix.d)
    return _Letter(abs(size), (y.value * matrix.a - x.value * matrix.b) / along)


def struck_words(words: Sequence[Rect], drawing: Drawing) -> tuple[set[Rect], list[Rect]]:
    """Return the words that a line runs through, and the page's rules that are no such lines."""
    if not (drawing.rules or drawing.bars or drawing.strike_outs):
        return set(), []
    upwards = sorted(words, key=_middle)
    reach = max([word[3] - word[1] for word in words]) * (0.5 - _STRIKE_BAND[0])
    struck = {word for marked in drawing.strike_outs for word in _inside(marked, upwards)}
    strikes = set()
    for line in (*drawing.rules, *drawing.bars):
        y = _middle(line)
        near = _inside((line[0], y - reach, line[2], y + reach), upwards)
        crossed = [word for word in near if _is_in_band(word, y)]
        if crossed and _ends_with(line, crossed) and _is_thinner(line, crossed[0]):
            struck.update(crossed)
            strikes.add(line)
    return struck, [rule for rule in drawing.rules if rule not in strikes]


def _inside(region: Rect, upwards: list[Rect]) -> list[Rect]:
    start = bisect_left(upwards, region[1], key=_middle)
    level = upwards[start : bisect_right(upwards, region[3], start, key=_middle)]
    return [word for word in level if _shared_width(word, region) >= _LEAST_STRUCK]


def _is_thinner(line: Rect, word: Rect) -> bool:
    """The box behind a label is as high as the label."""
    return line[3] - line[1] < _THICKEST_STRIKE * (word[3] - word[1])


def _middle(rect: Rect) -> float:
    return (rect[1] + rect[3]) / 2


def _shared_width(word: Rect, line: Rect) -> float:
    return (min(word[2], line[2]) - max(word[0], line[0])) / (word[2] - word[0] or 1)


def _is_in_band(word: Rect, y: float) -> bool:
    return _STRIKE_BAND[0] <= (y - word[1]) / (word[3] - word[1] or 1) <= _STRIKE_BAND[1]


def _ends_with(rule: Rect, words: list[Rect]) -> bool:
    """A chart's grid also runs through labels, but goes on beyond them."""
    slack = words[0][3] - words[0][1]
    left, right = min(word[0] for word in words), max(word[2] for word in words)
    return rule[0] >= left - slack and rule[2] <= right + slack
