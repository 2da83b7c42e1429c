"""Finds a long text that differs from the document only in hyphens, quotes or punctuation.

Both are compared without their marks and spaces. A match must start and end with a whole word.
"""

import re
import unicodedata
from collections import defaultdict
from functools import cached_property, lru_cache
from itertools import accumulate

from ..._layout.model import PageModel
from .document import Occurrence, SearchText

# In a shorter text, or in one word such as a mail address, a mark may be all that tells two apart.
_FEWEST_CHARACTERS, _FEWEST_WORDS = 15, 3
_NUMBER = re.compile(r"(?:(?<!\S)-)?\d+(?:[.,]\d+)*")


class Unpunctuated:
    """A document without its marks, and without the page headers and footers that cut a text."""

    def __init__(self, document: SearchText) -> None:
        self._document = document

    def places(self, text: str) -> list[Occurrence]:
        """Return the places of a folded text, which must have the same numbers there."""
        wanted = _without_marks(text)
        has_words = len(text.split()) >= _FEWEST_WORDS or not text.isascii()
        if len(wanted) < _FEWEST_CHARACTERS or not has_words:
            return []
        found = []
        for start in self._starts_by_beginning.get(wanted[:_FEWEST_CHARACTERS], ()):
            end = start + len(wanted)
            if end in self._index_at and self._text.startswith(wanted, start):
                found.append(self._place(self._index_at[start], self._index_at[end]))
        return [place for place in found if self._is_the_same(text, place)]

    def _place(self, first: int, stop: int) -> Occurrence:
        own = self._tokens[first:stop]
        # A word that is only marks is no part of the match if it comes last.
        while not _without_marks(self._document.words(own[-1:])):
            own.pop()
        tokens = self._document.tokens
        return Occurrence(tokens[own[0]].start, tokens[own[-1]].end, own, "equivalent")

    def _is_the_same(self, text: str, place: Occurrence) -> bool:
        printed = self._document.words(place.tokens)
        has_its_numbers = _NUMBER.findall(text) == _NUMBER.findall(printed)
        return has_its_numbers and not self._document.spans_cells(place)

    @cached_property
    def _tokens(self) -> list[int]:
        """The tokens that are in no page header or footer."""
        margins = [_margin_starts(page) for page in self._document.pages]
        tokens = enumerate(self._document.tokens)
        return [index for index, token in tokens if token.word.start not in margins[token.page]]

    @cached_property
    def _words(self) -> list[str]:
        return [_without_marks(self._document.words([token])) for token in self._tokens]

    @cached_property
    def _text(self) -> str:
        return "".join(self._words)

    @cached_property
    def _index_at(self) -> dict[int, int]:
        """For each offset between two words, the index in `_tokens` of the word that follows."""
        offsets = accumulate(map(len, self._words), initial=0)
        return {offset: index for index, offset in enumerate(offsets)}

    @cached_property
    def _starts_by_beginning(self) -> dict[str, list[int]]:
        """The offset of each word, by the first characters of the text from there on."""
        starts = defaultdict(list)
        for start in self._index_at:
            starts[self._text[start : start + _FEWEST_CHARACTERS]].append(start)
        return starts


def _margin_starts(page: PageModel) -> set[int]:
    """Return where each word of a page's header and footer starts."""
    starts: set[int] = set()
    for block in page.blocks:
        if block.kind == "margin":
            starts.update(word.start for row in block.rows for word in row.words)
    return starts


@lru_cache(maxsize=4096)
def _without_marks(text: str) -> str:
    return text if text.isalnum() else "".join(filter(_has_meaning, text))


def _has_meaning(character: str) -> bool:
    """Whether it is no punctuation, space or control character."""
    # Unicode counts % and & as punctuation, and the accents that serve as quotes as symbols.
    if character in "%&":
        return True
    return character not in "`\u00b4" and unicodedata.category(character)[0] not in "PZC"
