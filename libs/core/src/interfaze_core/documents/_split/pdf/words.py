"""The words of a PDF's page, from pdfium. Rectangles are left, bottom, right and top, in points."""

import ctypes
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from ...._layout.model import Rect
from ...._media.pdfium import unchecked
from .marks import CLOSING, with_superscripts
from .spelling import REMOVED

# pdfium marks a hyphen at the end of a line with one of these, and leaves out the line break.
_HYPHENS = "\x02\ufffe"
_LINE = re.compile(rf"[^\n{_HYPHENS}]+[{_HYPHENS}]?")
_WORD = re.compile(r"\S+")
_BOLD_FONT = re.compile(rb"(?i)bold|black|heavy|demi|-medi|cmbx|[a-z]tb$|-b$|\.b$")
_LONGEST_FONT_NAME = 128
# Of a word's height. The boxes of letters that stand on one line differ by less.
_JITTER = 0.1


class PdfLine(NamedTuple):
    """A line's words, each with its rectangle."""

    words: list[tuple[str, Rect]]
    is_bold: bool


def lines_of(layer: Any, characters: str, frame: Rect) -> Iterator[PdfLine]:
    """Yield the words of a `pypdfium2.PdfTextPage` that are inside the frame, line by line."""
    from pypdfium2 import raw

    # A page has thousands of characters, so pdfium is called directly, and seldom.
    handle, box_of = layer.raw, unchecked("FPDFText_GetLooseCharBox")
    is_unmapped = unchecked("FPDFText_HasUnicodeMapError")
    first, last = raw.FS_RECTF(), raw.FS_RECTF()
    into_first, into_last = ctypes.byref(first), ctypes.byref(last)
    for line in _LINE.finditer(characters):
        words, starts = [], []
        for word in _WORD.finditer(characters, *line.span()):
            start, end = word.span()
            box_of(handle, start, into_first)
            box_of(handle, end - 1, into_last)
            left, low, right, high = first.left, first.bottom, last.right, first.top
            is_uneven = last.left < left or last.top != high or last.bottom != low
            if is_uneven:
                left, low = min(left, last.left), min(low, last.bottom)
                right, high = max(right, first.right), max(high, last.top)
            if right < frame[0] or left > frame[2] or high < frame[1] or low > frame[3]:
                continue
            text = word[0]
            if is_unmapped(handle, start) == 1:
                text = _with_unmapped_replaced(text, handle, start)
            # A mark before a comma or a full stop leaves the word's two ends level.
            is_shifted = is_uneven and abs(last.bottom - first.bottom) > _JITTER * (high - low)
            if is_shifted or (text[-1] in CLOSING and text.rstrip(CLOSING)[-1:].isdigit()):
                text = with_superscripts(text, handle, start)
            if not (text.isascii() and text.isprintable()):
                text = _spelled(text)
            words.append((text, (left, low, right, high)))
            starts.append(start)
        if words:
            yield PdfLine(words, _is_bold(handle, starts[-1]) and _is_bold(handle, starts[0]))


def characters_of(layer: Any) -> str:
    """Return one character for each of pdfium's indexes."""
    from pypdfium2 import raw

    count = layer.count_chars()
    text: str = layer.get_text_range(errors="replace")
    if len(text) == count:
        return text.replace("\0", "\ufffd")
    # The text as a whole leaves some out, and then no longer lines up with the boxes.
    codes = [raw.FPDFText_GetUnicode(layer.raw, index) for index in range(count)]
    return "".join(chr(code) if 0 < code < 0x110000 else "\ufffd" for code in codes)


def _with_unmapped_replaced(word: str, handle: Any, start: int) -> str:
    """For a glyph that its font gives no letter, pdfium gives the glyph's number."""

    return "".join(
        "\ufffd" if unchecked("FPDFText_HasUnicodeMapError")(handle, index) == 1 else character
        for index, character in enumerate(word, start)
    )


def _spelled(word: str) -> str:
    word = word.replace(REMOVED, "") or "\ufffd"
    word = word[:-1] + "-" if word[-1] in _HYPHENS else word
    return word.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _is_bold(handle: Any, index: int) -> bool:
    """By the font's name, since pdfium only guesses its weight."""

    name = ctypes.create_string_buffer(_LONGEST_FONT_NAME)
    unchecked("FPDFText_GetFontInfo")(handle, index, name, ctypes.c_ulong(len(name)), None)
    return bool(_BOLD_FONT.search(name.value))
