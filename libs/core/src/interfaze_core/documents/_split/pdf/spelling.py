"""Mends the letters that pdfium gives in another form than a reader sees."""

import re
import unicodedata
from typing import Any

from ...._layout.model import Rect

REMOVED = "\uffff"
"""Stands inside a word for what was taken out, so that each character keeps its index."""

# TeX and some other programs draw an accent as a character of its own, over the letter.
_ACCENTS = {
    **{"`": "\u0300", "\u00b4": "\u0301", "\u02c6": "\u0302", "\u02dc": "\u0303"},
    **{"\u00af": "\u0304", "\u02d8": "\u0306", "\u02d9": "\u0307", "\u00a8": "\u0308"},
    **{"\u02da": "\u030a", "\u02dd": "\u030b", "\u02c7": "\u030c", "\u00b8": "\u0327"},
    "\u02db": "\u0328",
}
_ACCENT = re.compile(f"[{''.join(_ACCENTS)}]")
_DOTLESS = {"\u0131": "i", "\u0237": "j"}
# pdfium may put an accent anywhere in its line. This is about a line's count of characters.
_REACH = 120
# Of the height of a letter's box. A narrower gap is no space.
_NARROWEST_SPACE = 0.1
_ALEF_THEN_LAM = re.compile("[\u0622\u0623\u0625\u0627]\u0644")


def with_accents(characters: str, layer: Any) -> str:
    """Return a page's characters with each loose accent on its letter."""
    accents = [found.start() for found in _ACCENT.finditer(characters)]
    if not accents:
        return characters
    mended, taken = list(characters), []
    for index in accents:
        base = _letter_under(index, characters, layer)
        if base is None:
            continue
        letter = _DOTLESS.get(mended[base], mended[base])
        composed = unicodedata.normalize("NFC", letter + _ACCENTS[characters[index]])
        if len(composed) == 1:
            mended[base], mended[index] = composed, " "
            taken.append(index)
    for index in taken:
        _close_gap(mended, index, layer)
    return "".join(mended)


def has_reversed_ligatures(characters: str, layer: Any) -> bool:
    """Say whether Arabic letters that share a glyph came out in the wrong order.

    pdfium reverses a line letter by letter. No ligature starts with alef, so that one shows it.
    """
    pairs = (found.start() for found in _ALEF_THEN_LAM.finditer(characters))
    return any(_box(layer, index) == _box(layer, index + 1) for index in pairs)


def _letter_under(accent: int, characters: str, layer: Any) -> int | None:
    left, low, right, high = _box(layer, accent)
    x, y = (left + right) / 2, (low + high) / 2
    near = range(max(0, accent - _REACH), min(len(characters), accent + _REACH))
    for index in sorted(near, key=lambda index: abs(index - accent)):
        if characters[index].isalpha() and characters[index] not in _ACCENTS:
            box = _box(layer, index)
            if box[0] < x < box[2] and box[1] < y < box[3]:
                return index
    return None


def _close_gap(characters: list[str], index: int, layer: Any) -> None:
    """Join the letters on both sides of where an accent was, if they touch."""
    before, after = index, index
    while before > 0 and characters[before].isspace():
        before -= 1
    while after < len(characters) - 1 and characters[after].isspace():
        after += 1
    if characters[before].isspace() or characters[after].isspace():
        return
    first, second = _box(layer, before), _box(layer, after)
    height = first[3] - first[1]
    is_level = first[1] < (second[1] + second[3]) / 2 < first[3]
    if is_level and first[0] < second[0] < first[2] + _NARROWEST_SPACE * height:
        characters[before + 1 : after] = REMOVED * (after - before - 1)


def _box(layer: Any, index: int) -> Rect:
    box: Rect = layer.get_charbox(index, loose=True)
    return box
