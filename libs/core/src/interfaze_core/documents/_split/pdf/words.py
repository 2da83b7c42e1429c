"""Reads the words of a PDF's page, with their rectangles, from pdfium."""

import ctypes
import re
import sys
from collections.abc import Iterator
from typing import Any, NamedTuple

from ...._layout.model import Rect
from ...._media.pdfium import unchecked
from .marks import CLOSING_PUNCTUATION, with_superscripts
from .spelling import REMOVED

# pdfium marks a hyphen at the end of a line with one of these, and leaves out the line break.
_HYPHENS = "\x02\ufffe"
_LINE = re.compile(rf"[^\n{_HYPHENS}]+[{_HYPHENS}]?")
_WORD = re.compile(r"\S+")
# Such as "Arial-BoldMT", "NimbusRomNo9L-Medi" and TeX's "CMBX10".
_BOLD_FONT = re.compile(rb"(?i)bold|black|heavy|demi|-medi|cmbx|[a-z]tb$|-b$|\.b$")
_LONGEST_FONT_NAME = 128
# The boxes of letters on one baseline differ by less than this share of the word's height.
_JITTER = 0.1


class PdfLine(NamedTuple):
    """A line's words, each with its rectangle."""

    words: list[tuple[str, Rect]]
    is_bold: bool


def lines_of(layer: Any, characters: str, frame: Rect) -> Iterator[PdfLine]:
    """Yield the words that are inside a page's frame, line by line.

    Args:
        layer: A `pypdfium2.PdfTextPage`.
        characters: One for each of its indexes.
        frame: The visible part of the page.
    """
    reader = _WordReader(layer)
    frame_left, frame_bottom, frame_right, frame_top = frame
    for line in _LINE.finditer(characters):
        words, starts = [], []
        for word in _WORD.finditer(characters, *line.span()):
            start, end = word.span()
            rect, is_shifted = reader.measure(start, end)
            left, bottom, right, top = rect
            if right < frame_left or left > frame_right:
                continue
            if top < frame_bottom or bottom > frame_top:
                continue
            words.append((reader.spell(word[0], start, is_shifted), rect))
            starts.append(start)
        if words:
            is_bold = reader.is_bold(starts[-1]) and reader.is_bold(starts[0])
            yield PdfLine(words, is_bold)


def characters_of(layer: Any) -> str:
    """Return one character for each of pdfium's indexes."""
    from pypdfium2 import raw

    count = layer.count_chars()
    text: str = layer.get_text_range(errors="replace")
    if len(text) == count:
        return text.replace("\0", "\ufffd")
    # `get_text_range` left some characters out, so its indexes are not those of the boxes.
    codes = [raw.FPDFText_GetUnicode(layer.raw, index) for index in range(count)]
    return "".join(chr(code) if 0 < code <= sys.maxunicode else "\ufffd" for code in codes)


class _WordReader:
    """Asks pdfium about the words of one page, which are given by their characters' indexes.

    A page has thousands of characters. So only a word's first and last ones are looked at, and
    the functions and buffers are made once.
    """

    def __init__(self, layer: Any) -> None:
        from pypdfium2 import raw

        self._handle = layer.raw
        self._get_box = unchecked("FPDFText_GetLooseCharBox")
        self._has_map_error = unchecked("FPDFText_HasUnicodeMapError")
        self._get_font = unchecked("FPDFText_GetFontInfo")
        self._first, self._last = raw.FS_RECTF(), raw.FS_RECTF()
        self._into_first, self._into_last = ctypes.byref(self._first), ctypes.byref(self._last)
        self._font = ctypes.create_string_buffer(_LONGEST_FONT_NAME)
        self._font_length = ctypes.c_ulong(_LONGEST_FONT_NAME)

    def measure(self, start: int, end: int) -> tuple[Rect, bool]:
        """Return a word's rectangle, and whether one of its ends is higher than the other."""
        get_box, first, last = self._get_box, self._first, self._last
        get_box(self._handle, start, self._into_first)
        get_box(self._handle, end - 1, self._into_last)
        left, bottom, right, top = first.left, first.bottom, last.right, first.top
        is_uneven = last.left < left or last.top != top or last.bottom != bottom
        if not is_uneven:
            return (left, bottom, right, top), False
        left, bottom = min(left, last.left), min(bottom, last.bottom)
        right, top = max(right, first.right), max(top, last.top)
        is_shifted = abs(last.bottom - first.bottom) > _JITTER * (top - bottom)
        return (left, bottom, right, top), is_shifted

    def spell(self, text: str, start: int, is_shifted: bool) -> str:
        """Return a word as a reader sees it, with its superscripts marked."""
        if self._has_map_error(self._handle, start) == 1:
            text = self._replace_unmapped(text, start)
        # In "rent2," the 2 may be a footnote's mark, though the word's two ends are level.
        may_hide_a_mark = (
            text[-1] in CLOSING_PUNCTUATION and text.rstrip(CLOSING_PUNCTUATION)[-1:].isdigit()
        )
        if is_shifted or may_hide_a_mark:
            text = with_superscripts(text, self._handle, start)
        if text.isascii() and text.isprintable():
            return text
        return _normalize(text)

    def is_bold(self, index: int) -> bool:
        """Say whether a character is bold by its font's name, as pdfium only guesses weights."""
        self._font.value = b""  # pdfium may write nothing.
        self._get_font(self._handle, index, self._font, self._font_length, None)
        return bool(_BOLD_FONT.search(self._font.value))

    def _replace_unmapped(self, text: str, start: int) -> str:
        """Replace the glyph numbers that pdfium gives where a font maps a glyph to no letter."""
        return "".join(
            "\ufffd" if self._has_map_error(self._handle, index) == 1 else character
            for index, character in enumerate(text, start)
        )


def _normalize(word: str) -> str:
    """Resolve the placeholders in a word, and join its surrogate pairs."""
    word = word.replace(REMOVED, "") or "\ufffd"
    if word[-1] in _HYPHENS:
        word = word[:-1] + "-"
    return word.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
