"""The terms by which a statement and a quote are compared: the stems of their words."""

import re
from functools import lru_cache

from ..._layout.wording import UNSPACED
from .._matching import unaccented

# A short source cannot show which words are common, so the commonest are listed.
_ENGLISH = """
a about according after all also am an and any are as at be because been before being between both
but by can could did do does during each for from had has have he her here hers him his how however
i if in into is it its itself me more most my no nor not of on once only or other our out over own
per s she should so some such t than that the their them then there these they this those through
to too under until up upon us very was we were what when where whether which while who whom whose
why will with would yes you your
"""
_OTHERS = """
al auf au aux avec bei che com como con da dans das de dei del della dem den der des di die du e ein
eine einen einer el em en es est et for fur het il im ist la las le les lo los mit na os ou para par
pour por que qui se sich sind sont su sur um uma un una und une van voor von wird y zu zum zur
"""
STOP_WORDS = frozenset((_ENGLISH + _OTHERS).split())

# Korean has spaces, but joins its particles to the word.
_BY_PAIRS = rf"{UNSPACED.pattern[1:-1]}\uac00-\ud7a3"
_UNSPACED_RUN = re.compile(rf"[{_BY_PAIRS}]+")
# In Japanese, the hiragana after a word are its grammar, as stop words are.
_GRAMMAR = re.compile(r"(?<=[\u30a0-\u30ff\u3400-\u9fff\d])[\u3040-\u309f]+")
# Python takes the vowel signs of Indic scripts for no part of a word.
_WORD = re.compile(r"(?:[^\W\d_]+|[\u0900-\u0963\u0970-\u0dff]+)+")
_ASCII_WORD = re.compile(r"[a-z]+")
_ENDING = re.compile(r"(?<=\w{3})(?:ies|ied|ing|ed|es|ly|(?<!s)s|e|y)$")
_STEM = 6
"""The most letters in a stem. Cutting words short stands in for a stemmer, in any language."""


def terms_in(text: str) -> list[str]:
    """Return the terms of a folded text, in order. Scripts without spaces give pairs of letters."""
    if text.isascii():
        return list(filter(None, map(_stem, _ASCII_WORD.findall(text))))
    words = _WORD.findall(unaccented(_UNSPACED_RUN.sub(" ", text)))
    runs = _UNSPACED_RUN.findall(_GRAMMAR.sub(" ", text))
    terms = list(filter(None, map(_stem, words)))
    for run in runs:
        terms += _bigrams(run)
    return terms


def _bigrams(run: str) -> list[str]:
    """Return each pair of neighbouring letters, or the only letter."""
    if len(run) == 1:
        return [run]
    return [run[at : at + 2] for at in range(len(run) - 1)]


@lru_cache(maxsize=50_000)
def _stem(word: str) -> str:
    """Return a word's stem, which is empty for a stop word or a single letter."""
    if word in STOP_WORDS or len(word) < 2:
        return ""
    return _ENDING.sub("", word)[:_STEM]
