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
# In points. The smallest print has about four.
_SMALLEST_TEXT = 1.5
_FINAL_LETTERS = "\u05da\u05dd\u05df\u05e3\u05e5"


def is_garbled(words: list[str]) -> bool:
    """Say whether the words are nonsense, as from a font with a wrong table of letters."""
    unusual = [word for word in words if not (word.isascii() and word.isprintable())]
    unusual += [word for word in words if "(cid:" in word and word.isascii()]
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
    if not is_scan(drawing, frame):
        return False
    pictured, region = _pictured(drawing, frame), around(drawing.pictures)
    covering = [area for word in words if (area := shared_area(word, region))]
    enough = _COVERED_SHARE * min(pictured, shared_area(region, frame))
    return len(covering) < _COVERING_WORDS or sum(covering) < enough


def is_scan(drawing: Drawing, frame: Rect) -> bool:
    """Say whether enough of the page is pictures that it may be a scan."""
    return _pictured(drawing, frame) >= _SCAN_SHARE * shared_area(frame, frame)


def has_specks(words: list[tuple[str, Rect]]) -> bool:
    """Say whether any word is too small for anyone to read."""
    flat = [(text, rect) for text, rect in words if rect[3] - rect[1] < _SMALLEST_TEXT]
    return any(r[2] - r[0] < _SMALLEST_TEXT * len(text) and text.isalnum() for text, r in flat)


def _pictured(drawing: Drawing, frame: Rect) -> float:
    return sum(shared_area(picture, frame) for picture in drawing.pictures)


def _is_broken(word: str) -> bool:
    if _is_out_of_order(word):
        return True
    # Control characters, private ones and those that Unicode lacks are not printable.
    is_unprintable = not word.isprintable() and not BULLET.fullmatch(word)
    has_no_letter = is_unprintable and any(unicodedata.category(c) in "Cc Cn Co" for c in word)
    return has_no_letter or "\ufffd" in word or bool(_MISREAD.search(word))


def _is_out_of_order(word: str) -> bool:
    """No word starts with an Indic vowel sign, or with the final form of a Hebrew letter."""
    return len(word) > 1 and (unicodedata.category(word[0]) == "Mc" or word[0] in _FINAL_LETTERS)


def shared_area(a: Rect, b: Rect) -> float:
    """Return the area that two rectangles have in common."""
    width, height = min(a[2], b[2]) - max(a[0], b[0]), min(a[3], b[3]) - max(a[1], b[1])
    return max(width, 0) * max(height, 0)
