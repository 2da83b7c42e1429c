"""Decides whether a page's own text is what the page shows.

The checks lean towards distrust, because a page that is wrongly distrusted costs only a request.
"""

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
# Good text may have this share of words with broken characters, in its formulas for example.
_MOST_BROKEN = 0.05
# Every language in Latin letters has a larger share of vowels, given enough letters to tell.
_FEWEST_VOWELS = 0.26
_ENOUGH_LETTERS = 30
# A page with pictures over this share of it may be a scan.
_SCAN_SHARE = 0.25
# A scan's text is complete if this many words cover this share of the pictures. A stamp has less.
_COVERING_WORDS = 30
_COVERED_SHARE = 0.08
# Letters that were turned into outlines take some twenty path segments each. So a page with
# more segments than both of these may have such letters.
_OUTLINE_SEGMENTS = 1000
_SEGMENTS_PER_WORD = 50
# In points. The smallest print has about four.
_SMALLEST_TEXT = 1.5
_HEBREW_FINAL_LETTERS = "\u05da\u05dd\u05df\u05e3\u05e5"
# Unicode's control, unassigned and private-use characters.
_NO_TEXT_CATEGORIES = ("Cc", "Cn", "Co")


def is_garbled(words: list[str]) -> bool:
    """Say whether the words are nonsense, as from a font with a wrong table of letters."""
    if _has_many_broken(words):
        return True
    characters = Counter(_FILLER.sub("", "".join(words)))
    if _is_mostly_symbols(characters) or _is_mostly_accented(characters):
        return True
    return _lacks_vowels(words)


def _has_many_broken(words: list[str]) -> bool:
    # Most words are printable ASCII, and need no closer look.
    unusual = [word for word in words if not (word.isascii() and word.isprintable())]
    unusual += [word for word in words if "(cid:" in word and word.isascii()]
    return sum(map(_is_broken, unusual)) > _MOST_BROKEN * len(words)


def _is_mostly_symbols(characters: Counter[str]) -> bool:
    """Whether at most half are letters, numbers or combining marks."""
    written = sum(
        count
        for character, count in characters.items()
        if unicodedata.category(character)[0] in "LNM"
    )
    return 2 * written <= characters.total()


def _is_mostly_accented(characters: Counter[str]) -> bool:
    """Whether most letters are accented Latin-1, as when another script is read as that."""
    letters = {character: count for character, count in characters.items() if character.isalpha()}
    accented = sum(count for letter, count in letters.items() if "\xc0" <= letter <= "\xff")
    return 2 * accented > sum(letters.values())


def _lacks_vowels(words: list[str]) -> bool:
    # Each word counts once, since a table repeats its few.
    text = unicodedata.normalize("NFD", "".join(set(words))).lower()
    latin = re.sub("[^a-z]+", "", text)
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
    region = around(drawing.pictures)
    pictured = min(_picture_area(drawing, frame), shared_area(region, frame))
    covering = [area for word in words if (area := shared_area(word, region))]
    return len(covering) < _COVERING_WORDS or sum(covering) < _COVERED_SHARE * pictured


def is_scan(drawing: Drawing, frame: Rect) -> bool:
    """Say whether enough of the page is pictures that it may be a scan."""
    return _picture_area(drawing, frame) >= _SCAN_SHARE * shared_area(frame, frame)


def has_tiny_text(words: list[tuple[str, Rect]]) -> bool:
    """Say whether any word is too small for anyone to read."""
    for text, (left, bottom, right, top) in words:
        is_tiny = top - bottom < _SMALLEST_TEXT and right - left < _SMALLEST_TEXT * len(text)
        if is_tiny and text.isalnum():
            return True
    return False


def _picture_area(drawing: Drawing, frame: Rect) -> float:
    return sum(shared_area(picture, frame) for picture in drawing.pictures)


def _is_broken(word: str) -> bool:
    if _is_out_of_order(word) or "\ufffd" in word or _MISREAD.search(word):
        return True
    # Symbol fonts give their bullets as private-use characters.
    if word.isprintable() or BULLET.fullmatch(word):
        return False
    return any(unicodedata.category(character) in _NO_TEXT_CATEGORIES for character in word)


def _is_out_of_order(word: str) -> bool:
    """No word starts with an Indic vowel sign, or with the final form of a Hebrew letter."""
    return len(word) > 1 and (
        unicodedata.category(word[0]) == "Mc" or word[0] in _HEBREW_FINAL_LETTERS
    )


def shared_area(a: Rect, b: Rect) -> float:
    """Return the area that two rectangles have in common."""
    width, height = min(a[2], b[2]) - max(a[0], b[0]), min(a[3], b[3]) - max(a[1], b[1])
    return max(width, 0) * max(height, 0)
