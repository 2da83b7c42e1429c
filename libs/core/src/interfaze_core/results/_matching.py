"""Finds a piece of text among the words that OCR read.

Case, Unicode forms and spacing do not count, since OCR and a model's answer differ in them. Digits
are strict, since the purpose is to check a field: 950 is not in 1,950 or -950, nor 17 in "1 7".
"""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from itertools import accumulate, groupby, pairwise

from .._layout.wording import UNSPACED

# Curly quotes, dashes and Arabic separators become plain. Invisible marks are dropped.
_PLAIN_MARKS = str.maketrans(
    "\u2018\u2019\u201c\u201d\u2010\u2013\u2014\u2212\u066b\u066c",
    "''\"\"----.,",
    "\u00ad\u200b\u200e\u200f\ufeff",
)
IBAN = re.compile(r"[a-z]{2}\d\d(?=(?:[a-z]*\d){6})[a-z0-9]{8,30}")
# After a word, a hyphen is no minus sign and a full stop is no decimal point.
_NUMBER_BEGINS = r"(?<!\d[.,'])(?<!(?<![\w-])-)(?<!(?<![\w.])\.)"
_NUMBER_ENDS = r"(?![.,']\d)"


def pattern_for(text: str) -> re.Pattern[str]:
    """Return a pattern that finds a text in folded words. The text must not be blank."""
    wanted = " ".join(folded(text).split())
    if IBAN.fullmatch(compact := wanted.replace(" ", "")):
        return re.compile(r"\s*".join(compact))
    if not wanted:  # It had only invisible marks.
        return re.compile("(?!)")
    parts = [_NUMBER_BEGINS if wanted[0].isdigit() else "", re.escape(wanted[0])]
    for (_, before), (space, character) in pairwise(re.findall(r"( ?)(\S)", wanted)):
        if before.isdigit() and character.isdigit():  # Only between digits does spacing count.
            parts.append(r"\s+" if space else "")
        else:
            parts.append(r"\s*")
        parts.append(re.escape(character))
    parts.append(_NUMBER_ENDS if wanted[-1].isdigit() else "")
    return re.compile("".join(parts))


class Words:
    """Some words, folded once for any number of searches."""

    def __init__(self, words: Iterable[str]) -> None:
        plain = [folded(word) for word in words]
        self._ends = list(accumulate(len(word) + 1 for word in plain))
        self._text = " ".join(plain)

    def runs(self, pattern: re.Pattern[str]) -> Iterator[slice]:
        """Yield each run of words in which the pattern stands."""
        position = 0
        while found := pattern.search(self._text, position):
            start, end = found.span()
            if splits_a_word(self._text, start) or splits_a_word(self._text, end):
                position = start + 1
            else:
                yield slice(bisect_right(self._ends, start), bisect_right(self._ends, end - 1) + 1)
                position = end


def splits_a_word(text: str, at: int) -> bool:
    """Say whether a position is between two letters or digits of one word."""
    if not 0 < at < len(text):
        return False
    return _is_word_character(text[at - 1]) and _is_word_character(text[at])


def _is_word_character(character: str) -> bool:
    """Whether it is a letter, a mark or a number, of a script that parts its words by spaces."""
    return unicodedata.category(character)[0] in "LMN" and not UNSPACED.match(character)


def folded(text: str) -> str:
    """Return a text in one case and one Unicode form, with plain marks and digits."""
    if text.isascii():
        return text.lower()
    # NFKC would turn a power or a fraction into more digits.
    parts = groupby(text, lambda character: unicodedata.category(character) == "No")
    plain = (unicodedata.normalize("NFC" if keep else "NFKC", "".join(run)) for keep, run in parts)
    marked = "".join(plain).casefold().translate(_PLAIN_MARKS)
    return re.sub(r"[^\D0-9]", lambda digit: str(int(digit[0])), marked)


def unaccented(text: str) -> str:
    """Return a text without its accents."""
    if text.isascii():
        return text
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", text))
