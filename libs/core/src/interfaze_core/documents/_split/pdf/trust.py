"""Says when a page's own text is not what it shows. A mistake that way costs only a request."""

import re
import unicodedata
from collections import Counter

from ...._layout.model import Rect, around
from ...._layout.wording import BULLET
from .drawing import Drawing

# UTF-8 that was read as Latin-1, and a glyph's number in place of its letter.
_MISREAD = re.compile("[\xc2\xc3\xd0\xd1][\x80-\xbf]|\xe2\u20ac|\\(cid:\\d+\\)")
# Dots lead to the numbers in a table of contents, and lines mark the gaps in a form.
_FILLER = re.compile(r"[._-]{3,}")
_MOST_BROKEN = 0.05
# Every language in Latin letters has more vowels than this, once there are enough letters to tell.
_FEWEST_VOWELS, _ENOUGH_LETTERS = 0.26, 30
# Pictures over this share of a page may be a scan, unless text covers enough of them.
_SCAN_SHARE, _COVERED_SHARE, _COVERING_WORDS = 0.25, 0.08, 30
# Letters that were turned into outlines take some twenty segments each.
_OUTLINE_SEGMENTS, _SEGMENTS_PER_WORD = 1000, 50


def is_garbled(words: list[str]) -> bool:
    """Say whether the words are nonsense, as from a font with a wrong table of letters."""
    unusual = [word for word in words if not (word.isascii() and word.isalnum())]
    if sum(map(_is_broken, unusual)) > _MOST_BROKEN * len(words):
        return True
    counts = Counter(_FILLER.sub("", "".join(words)))
    written = sum(n for c, n in counts.items() if unicodedata.category(c)[0] in "LNM")
    if 2 * written <= counts.total():
        return True
    letters = {c: n for c, n in counts.items() if c.isalpha()}
    if 2 * sum(n for c, n in letters.items() if "\xc0" <= c <= "\xff") > sum(letters.values()):
        return True
    # Each word once, since a table repeats its few.
    latin = re.sub("[^a-z]+", "", unicodedata.normalize("NFD", "".join(set(words))).lower())
    vowels = sum(map(latin.count, "aeiouy"))
    return len(latin) >= _ENOUGH_LETTERS and vowels < _FEWEST_VOWELS * len(latin)


def shows_more(drawing: Drawing, words: list[Rect], frame: Rect) -> bool:
    """Say whether the page may show writing that its text lacks, as a stamped scan does."""
    if drawing.has_fields:
        return True
    if drawing.segments > max(_OUTLINE_SEGMENTS, _SEGMENTS_PER_WORD * len(words)):
        return True
    pictured = sum(_shared_area(picture, frame) for picture in drawing.pictures)
    if pictured < _SCAN_SHARE * _shared_area(frame, frame):
        return False
    region = around(drawing.pictures)
    covering = [area for word in words if (area := _shared_area(word, region))]
    enough = _COVERED_SHARE * min(pictured, _shared_area(region, frame))
    return len(covering) < _COVERING_WORDS or sum(covering) < enough


def _is_broken(word: str) -> bool:
    # Control characters, private ones and those that Unicode lacks are not printable.
    is_unprintable = not word.isprintable() and not BULLET.fullmatch(word)
    has_no_letter = is_unprintable and any(unicodedata.category(c) in "Cc Cn Co" for c in word)
    return has_no_letter or "\ufffd" in word or bool(_MISREAD.search(word))


def _shared_area(a: Rect, b: Rect) -> float:
    width, height = min(a[2], b[2]) - max(a[0], b[0]), min(a[3], b[3]) - max(a[1], b[1])
    return max(width, 0) * max(height, 0)
