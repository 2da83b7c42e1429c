"""Mends the letters that pdfium gives in another form than a reader sees."""

import re
import unicodedata
from typing import Any

from ...._layout.model import Rect

REMOVED = "\uffff"
"""Stands inside a word for what was taken out, so that each character keeps its index."""

# TeX and some other programs draw an accent as a character of its own, over the letter.
_ACCENTS = {
    "`": "\N{COMBINING GRAVE ACCENT}",
    "\N{ACUTE ACCENT}": "\N{COMBINING ACUTE ACCENT}",
    "\N{MODIFIER LETTER CIRCUMFLEX ACCENT}": "\N{COMBINING CIRCUMFLEX ACCENT}",
    "\N{SMALL TILDE}": "\N{COMBINING TILDE}",
    "\N{MACRON}": "\N{COMBINING MACRON}",
    "\N{BREVE}": "\N{COMBINING BREVE}",
    "\N{DOT ABOVE}": "\N{COMBINING DOT ABOVE}",
    "\N{DIAERESIS}": "\N{COMBINING DIAERESIS}",
    "\N{RING ABOVE}": "\N{COMBINING RING ABOVE}",
    "\N{DOUBLE ACUTE ACCENT}": "\N{COMBINING DOUBLE ACUTE ACCENT}",
    "\N{CARON}": "\N{COMBINING CARON}",
    "\N{CEDILLA}": "\N{COMBINING CEDILLA}",
    "\N{OGONEK}": "\N{COMBINING OGONEK}",
}
_ACCENT = re.compile(f"[{''.join(_ACCENTS)}]")
# An i or a j is drawn without its dot under an accent.
_DOTLESS = {"\u0131": "i", "\u0237": "j"}
# pdfium may put an accent anywhere in its line. This is about a line's count of characters.
_REACH = 120
# A gap that is narrower than this share of a letter's height is no space.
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
    """Return the index of the nearest letter whose box holds an accent's centre."""
    x, y = _centre(_box(layer, accent))
    near = range(max(0, accent - _REACH), min(len(characters), accent + _REACH))
    for index in sorted(near, key=lambda index: abs(index - accent)):
        if characters[index].isalpha() and characters[index] not in _ACCENTS:
            left, bottom, right, top = _box(layer, index)
            if left < x < right and bottom < y < top:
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
    if _are_adjacent(_box(layer, before), _box(layer, after)):
        characters[before + 1 : after] = REMOVED * (after - before - 1)


def _are_adjacent(letter: Rect, following: Rect) -> bool:
    """Whether two letters are on one line, with no space between them."""
    left, bottom, right, top = letter
    next_left, *_ = following
    _, next_y = _centre(following)
    return bottom < next_y < top and left < next_left < right + _NARROWEST_SPACE * (top - bottom)


def _centre(box: Rect) -> tuple[float, float]:
    left, bottom, right, top = box
    return (left + right) / 2, (bottom + top) / 2


def _box(layer: Any, index: int) -> Rect:
    box: Rect = layer.get_charbox(index, loose=True)
    return box
