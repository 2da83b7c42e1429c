"""Finds a piece of text among the words that OCR read.

Case, Unicode forms and spacing do not count, since OCR and a model's answer differ in them. Digits
are strict, since the purpose is to check a field: 950 is not in 1,950, and 17 is not in "1 7".
"""

import re
import unicodedata
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import accumulate, pairwise

# Scripts that put no space between words: Thai, Lao, Myanmar, Khmer, Chinese and Japanese.
_UNSPACED = r"\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff"
_LETTER = re.compile(rf"[^\W\d_{_UNSPACED}]")
_PLAIN_MARKS = str.maketrans("\u2018\u2019\u201c\u201d\u2010\u2013\u2014\u2212", "''\"\"----")


def pattern_for(text: str) -> re.Pattern[str]:
    """Compile a text that is not blank."""
    wanted = " ".join(_folded(text).split())
    parts = [_edge(wanted[0], r"(?<!\d)(?<!\d[.,])", f"(?<!{_LETTER.pattern})")]
    characters = re.findall(r"( ?)(\S)", wanted)
    parts.append(re.escape(wanted[0]))
    for (_, before), (space, character) in pairwise(characters):
        if before.isdigit() and character.isdigit():
            parts.append(r"\s+" if space else "")
        else:
            parts.append(r"\s*")
        parts.append(re.escape(character))
    parts.append(_edge(wanted[-1], r"(?![.,]?\d)", f"(?!{_LETTER.pattern})"))
    return re.compile("".join(parts))


def runs(pattern: re.Pattern[str], words: Sequence[str]) -> Iterator[slice]:
    """Yield each run of words in which the pattern stands."""
    folded = [_folded(word) for word in words]
    ends = list(accumulate(len(word) + 1 for word in folded))
    for found in pattern.finditer(" ".join(folded)):
        yield slice(bisect_right(ends, found.start()), bisect_right(ends, found.end() - 1) + 1)


def _edge(character: str, for_digit: str, for_letter: str) -> str:
    return for_digit if character.isdigit() else for_letter if _LETTER.match(character) else ""


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold().translate(_PLAIN_MARKS)
