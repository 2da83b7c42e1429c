"""Finds a piece of text among the words that OCR read.

Case, Unicode forms and spacing do not count, since OCR and a model's answer differ in them. Digits
are strict, since the purpose is to check a field: 950 is not in 1,950 or -950, nor 17 in "1 7".
"""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, groupby, pairwise

# Scripts that put no space between words: Thai, Lao, Myanmar, Khmer, Chinese and Japanese.
_UNSPACED = re.compile(r"[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]")
_PLAIN_MARKS = str.maketrans("\u2018\u2019\u201c\u201d\u2010\u2013\u2014\u2212", "''\"\"----")
# After a word, a hyphen is no minus sign and a full stop is no decimal point.
_NUMBER_BEGINS = r"(?<!\d[.,'])(?<!(?<![\w-])-)(?<!(?<![\w.])\.)"
_NUMBER_ENDS = r"(?![.,']\d)"


def pattern_for(text: str) -> re.Pattern[str]:
    """Compile a text that is not blank."""
    wanted = " ".join(_folded(text).split())
    parts = [_NUMBER_BEGINS if wanted[0].isdigit() else "", re.escape(wanted[0])]
    for (_, before), (space, character) in pairwise(re.findall(r"( ?)(\S)", wanted)):
        if before.isdigit() and character.isdigit():
            parts.append(r"\s+" if space else "")
        else:
            parts.append(r"\s*")
        parts.append(re.escape(character))
    parts.append(_NUMBER_ENDS if wanted[-1].isdigit() else "")
    return re.compile("".join(parts))


def runs(pattern: re.Pattern[str], words: Sequence[str]) -> Iterator[slice]:
    """Yield each run of words in which the pattern stands."""
    folded = [_folded(word) for word in words]
    ends = list(accumulate(len(word) + 1 for word in folded))
    text, position = " ".join(folded), 0
    while found := pattern.search(text, position):
        start, end = found.span()
        if _splits_a_word(text, start) or _splits_a_word(text, end):
            position = start + 1
        else:
            yield slice(bisect_right(ends, start), bisect_right(ends, end - 1) + 1)
            position = end


def _splits_a_word(text: str, at: int) -> bool:
    return 0 < at < len(text) and all(
        unicodedata.category(character)[0] in "LMN" and not _UNSPACED.match(character)
        for character in text[at - 1 : at + 1]
    )


def _folded(text: str) -> str:
    # NFKC would turn a power or a fraction into more digits.
    parts = groupby(text, lambda character: unicodedata.category(character) == "No")
    plain = (unicodedata.normalize("NFC" if keep else "NFKC", "".join(run)) for keep, run in parts)
    return "".join(plain).casefold().translate(_PLAIN_MARKS)
