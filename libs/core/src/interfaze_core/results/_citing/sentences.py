"""Cuts prose into sentences, in the same way for an answer and for its sources.

Each closing mark and line break may end a sentence. It does not if a lower-case letter follows, if
it belongs to an abbreviation, or if the line was only wrapped.
"""

import re
from collections.abc import Iterator
from itertools import pairwise

from ..._layout.excerpts import cut_to_fit
from ..._layout.model import Span
from .._grounding.dates import days_in
from .._matching import folded
from .terms import STOP_WORDS

# Closing marks and a note such as [1] stay with their sentence.
_CLOSING = r"(?:[\"'\u201d\u2019\u00bb\u300d)\]*_]| ?\[\^?\d[\d, -]*\](?!\())*+"
_END = re.compile(
    rf"[.!?\u061f\u0964\u06d4]{_CLOSING}\s+|[\u3002\uff01\uff1f]{_CLOSING}\s*|\n\s*",
)
_ABBREVIATION = re.compile(
    r"(?<![\w'\u2019])(?:[A-Z]|(?:[^\W\d]\.)+[^\W\d]|Mrs?|Ms|Dr|Prof|St|Mt|Jr|Sr|Gov|Sen|Rep|Gen"
    r"|Col|Lt|Sgt|Capt|Rev|Hon|Inc|Ltd|Corp|Co|Bros|Ave|Rd|Dept|vs?|cf|bzw|ggf|inkl|zzgl)\Z"
)
_ABBREVIATION_BEFORE_A_NUMBER = re.compile(
    r"(?i)\b(?:nos?|nr|pp?|figs?|art|sec|vol|ch|ca?|approx|est|tel|ext|ref|rs|rp|fr|kr"
    r"|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec)\Z"
)
# In characters: how far to look before a full stop, and after it.
_LONGEST_ABBREVIATION = 8
_LONGEST_MONTH = 20
_FIRST_WORD = re.compile(r"\w+(?![\w.])")
_NUMBER_AND_WORD = re.compile(r"(?<![\w.,])\d\d?\. \w+")
_WRAPPED_WIDTHS = range(45, 121)
"""The longest line of a text that was wrapped to fit, such as a mail. In characters."""
_FULL_LINE = 0.8
"""Of the longest line. A shorter one was ended on purpose."""


def sentences_in(text: str, start: int, end: int, *, may_be_wrapped: bool) -> Iterator[Span]:
    """Yield the span of each sentence of a paragraph, without the space around it."""
    soft_breaks = _soft_line_breaks(text, start, end) if may_be_wrapped else set()
    for found in _END.finditer(text, start, end):
        if found.start() not in soft_breaks and _ends_a_sentence(text, found):
            yield from trimmed(text, start, found.end())
            start = found.end()
    yield from trimmed(text, start, end)


def split_if_longer(longest: int, text: str, sentence: Span) -> Iterator[Span]:
    """Yield a sentence, or the pieces of one that is too long."""
    start, end = sentence
    if end - start <= longest:
        yield sentence
        return
    for piece in cut_to_fit(text, sentence, longest):
        yield from trimmed(text, *piece)


def trimmed(text: str, start: int, end: int) -> Iterator[Span]:
    """Yield a span without the space around it, unless it is blank."""
    words = text[start:end]
    if kept := words.strip():
        first = start + len(words) - len(words.lstrip())
        yield first, first + len(kept)


def _soft_line_breaks(text: str, start: int, end: int) -> set[int]:
    """Return the line breaks that stand only where a line was full."""
    breaks = [found.start() + start for found in re.finditer("\n", text[start:end])]
    lengths = [after - before for before, after in pairwise([start, *breaks, end])]
    longest = max(lengths)
    if longest not in _WRAPPED_WIDTHS:
        return set()
    lines = zip(breaks, lengths, strict=False)
    return {at for at, length in lines if length >= _FULL_LINE * longest}


def _ends_a_sentence(text: str, found: re.Match[str]) -> bool:
    mark, at = found[0][0], found.start()
    following = text[found.end() : found.end() + 1]
    if mark == "\n":
        return not following.islower()
    if "\n" in found[0] or not mark.isascii():
        return True
    if following.islower():
        return False
    return mark != "." or not _is_abbreviated(text, at, found.end())


def _is_abbreviated(text: str, stop: int, following: int) -> bool:
    """Whether the full stop at `stop` ends an abbreviation or an ordinal number."""
    earliest = max(0, stop - _LONGEST_ABBREVIATION)
    if _ABBREVIATION.search(text, earliest, stop):
        # "The" starts a sentence, also after "the U.S."
        word = _FIRST_WORD.match(text, following)
        return not (word and word[0].lower() in STOP_WORDS)
    if text[following : following + 1].isdigit():
        return bool(_ABBREVIATION_BEFORE_A_NUMBER.search(text, earliest, stop))
    return _is_day_of_a_month(text, stop)


def _is_day_of_a_month(text: str, stop: int) -> bool:
    """Whether the full stop at `stop` is that of a date such as the German "3. Mai"."""
    found = _NUMBER_AND_WORD.search(text, max(0, stop - len("31")), stop + _LONGEST_MONTH)
    if not found or found.start() >= stop:
        return False
    return bool(days_in(f"{folded(found[0])} 2000"))  # Any leap year will do.
