"""What a text looks like by its characters alone: a figure, a list's mark, a sentence's end."""

import re
import unicodedata

# Scripts that put no space between words: Thai, Lao, Myanmar, Khmer, Chinese and Japanese.
UNSPACED = re.compile(r"[\u0e00-\u0eff\u1000-\u109f\u1780-\u17ff\u3040-\u30ff\u3400-\u9fff]")
YEAR = re.compile(r"(?<![\d.,])(?:19|20)\d\d(?!\d|[.,]\d)")
HYPHENS = "-\u00ad\u2010"
# Symbol fonts give their bullets as private characters.
BULLET = re.compile(r"[\u2022\u2023\u2043\u25a0-\u25ff\u00b7\u2219\u27a2\u27a4\uf020-\uf0ff]")
# A bullet, a dash, "[12]", "1.", "(a)" or "iv)".
LIST_MARK = re.compile(
    rf"{BULLET.pattern}|[-*\u2013]|\[\d{{1,3}}\]|\(?(?:\d{{1,3}}|[a-zA-Z]|[ivx]{{2,5}})[.)]"
)
# Such as "2", "2.1.", "IV." and "A.1.".
SECTION_NUMBER = re.compile(r"\d{1,2}(?:\.\d{1,2})*\.?|[IVX]{1,5}\.|[A-Z](?:\.\d{1,2})*\.")
_SENTENCE_END = re.compile(r"[.!?:\u3002\uff01\uff1f][\"'\u201d\u2019)\]]*$")
# What a table prints in place of a value: a dash, a dagger, dots, "n/a" or "(X)".
_NO_VALUE = re.compile(r"[-\u2013\u2014\u2020\u2021#*.\u2026$%() ]+|\(?(?i:n[/.]?a\.?)\)?|\(X\)")
_STRUCK_OR_FOOTNOTE = re.compile(r"~~[^~\n]+~~|<sup>[\d, ]+</sup>")
_DIGIT = re.compile(r"\d")
# The Unicode blocks of Hebrew, Arabic and their neighbours.
_RIGHT_TO_LEFT = re.compile(r"[\u0590-\u08ff\ufb1d-\ufefc]")
_CHARACTERS_IN_A_WORD = 2
"""About how long a word is in scripts without spaces."""


def is_figure(text: str) -> bool:
    """Say whether a text is an amount, a date or a code, or a table's sign for no value."""
    if not _DIGIT.search(text):
        return bool(_NO_VALUE.fullmatch(text))
    return sum(map(str.isdigit, text)) >= sum(map(str.isalpha, text))


def ends_a_sentence(text: str) -> bool:
    """Say whether a text ends with a full stop or its like."""
    return bool(_SENTENCE_END.search(text[-4:]))


def starts_small(text: str) -> bool:
    """Say whether a text starts with a letter that is no capital, as in mid-sentence."""
    return text[:1].isalpha() and not text[:1].isupper()


def word_count(text: str) -> float:
    """Return about how many words a text has, also in scripts that leave no spaces."""
    spaced = text.count(" ") + 1
    if text.isascii():
        return spaced
    return max(spaced, len(UNSPACED.findall(text)) / _CHARACTERS_IN_A_WORD)


def is_right_to_left(text: str) -> bool:
    """Say whether most letters are of a script such as Arabic or Hebrew."""
    if not _RIGHT_TO_LEFT.search(text):
        return False
    kinds = [unicodedata.bidirectional(character) for character in text]
    return kinds.count("R") + kinds.count("AL") > kinds.count("L")


def blank_struck_and_footnotes(text: str) -> str:
    """Blank out a text's struck-out words and footnote numbers. Its offsets stay the same."""
    if "~~" not in text and "<sup>" not in text:
        return text
    return _STRUCK_OR_FOOTNOTE.sub(lambda found: " " * len(found[0]), text)
