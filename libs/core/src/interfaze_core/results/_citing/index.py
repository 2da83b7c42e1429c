"""An inverted index of the quotes of all sources, by their terms and by their numbers."""

import math
import re
from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from ..._layout.model import PageModel
from .quotes import Quote, quotes_in

_DIGITS = re.compile("[0-9]+")
_NUMBER = re.compile(r"\d+(?:[.,']\d+)+")
_SPACED_NUMBER = re.compile(r"\d{1,3}(?: \d{3}(?!\d))+(?:[.,]\d+)?")
_NO_DIGITS = re.compile(r"\D+")
_ENDING_DIGITS = 6
"""A phone number has at least this many in common with its international form."""
_UNSEEN_QUOTES = 20
"""Smoothing: added to the number of quotes, so that a word has weight in a one-line source."""


class QuoteIndex:
    """Finds quotes, by their positions in `quotes`."""

    def __init__(self, pages: Sequence[PageModel]) -> None:
        self.pages = pages
        self.quotes: list[Quote] = [quote for page in pages for quote in quotes_in(page)]
        self._with_term: dict[str, list[int]] = defaultdict(list)
        self._with_digits: dict[str, list[int]] = defaultdict(list)
        for at, quote in enumerate(self.quotes):
            for term in set(quote.terms):
                self._with_term[term].append(at)
            for digits in digits_in(quote.text):
                self._with_digits[digits].append(at)

    def with_term(self, term: str) -> Sequence[int]:
        """Return the quotes that have a term."""
        return self._with_term.get(term, ())

    def with_digits(self, digits: str) -> Sequence[int]:
        """Return the quotes that have a number with these `significant_digits`."""
        return self._with_digits.get(digits, ())

    def with_ending(self, code: str) -> Sequence[int]:
        """Return the quotes that have the last digits of a long code, however they are grouped."""
        ending = _NO_DIGITS.sub("", code)[-_ENDING_DIGITS:]
        if len(ending) < _ENDING_DIGITS:
            return ()
        return [at for at, digits in enumerate(self._all_digits) if ending in digits]

    @cached_property
    def _all_digits(self) -> list[str]:
        return [_NO_DIGITS.sub("", quote.text) for quote in self.quotes]

    def weight(self, count: int) -> float:
        """Return the inverse document frequency of something that this many quotes have."""
        return math.log((len(self.quotes) + _UNSEEN_QUOTES) / max(count, 1))


def digits_in(text: str) -> set[str]:
    """Return the `significant_digits` of each number in a text, and of each part of one."""
    runs = _DIGITS.findall(text)
    parts = {run.strip("0") for run in runs}
    if len(runs) < 2:
        return parts
    numbers = _NUMBER.findall(text) + _SPACED_NUMBER.findall(text)
    return parts | set(map(significant_digits, numbers))


def significant_digits(number: str) -> str:
    """Return the digits that any notation has: 195 for 1,950.00 and for 1.95 thousand."""
    return _NO_DIGITS.sub("", number).strip("0")
