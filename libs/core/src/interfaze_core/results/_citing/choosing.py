"""Chooses the quotes for a statement: a greedy cover of its terms and figures, the rare ones first.

The constants were tuned on half of the claims of `benchmarks.citations`.
"""

import math
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import pairwise
from typing import NamedTuple, TypeAlias

from .checking import FigureChecker
from .figures import Figure
from .index import Index
from .quotes import Quote
from .rows import headers_for
from .statements import Statement
from .terms import terms_in

Feature: TypeAlias = str | Figure

_SHORTLIST = 40
"""How many quotes are read closely."""
_FIGURE = 1.3
"""A figure counts for more than a word that is as rare, since it is never put in other words."""
_TELLING = 3
"""What a figure that is not had by chance adds to the choice of the first quote."""
_PHRASE = 0.3
"""What two terms add by following each other on both sides."""
_CONTEXT = 0.3
"""What a term counts for in a heading or a caption, which many quotes share."""
_WORDINESS = 0.05
"""A score is divided by this power of the length, so that of two like quotes the shorter wins."""
_LEAST_GAIN = 0.1
"""The share of the statement that a further quote must add."""
_FEWEST_SHARED = 2
"""The terms that a further quote must share. On another page it needs one more."""
_REPEATED = 0.2
"""What a further quote gains for what is covered already, which shows that it is on the subject."""
_NEARBY, _NEARBY_GAIN = 2, 1.3
"""A statement often sums up sentences that are this close, so their gain counts for more."""
_FURTHER_SUPPORT = 0.3
"""Scattered words are weak support, so those of further quotes count for this much."""
_LEAST_SUPPORT = 0.68
"""Less is shared by chance. Two of four rare words give 1, and two of nine 0.67."""
_MOST_OF_IT = 0.6
"""The share of a short statement that is support enough, even if it is a single word."""


class _Candidate(NamedTuple):
    position: int
    shared: frozenset[Feature]
    """With the statement. A row also has the headers of its columns."""
    score: float


def choose(statement: Statement, index: Index, checker: FigureChecker) -> list[Quote]:
    """Return the quotes that say what a statement says, the best first."""
    chooser = _Chooser(statement, index, checker)
    chosen = chooser.cover()
    if not chosen or not chooser.is_support(chosen):
        return []
    return [index.quotes[each.position] for each in chosen]


class _Chooser:
    def __init__(self, statement: Statement, index: Index, checker: FigureChecker) -> None:
        self._statement, self._index, self._checker = statement, index, checker
        self._postings: dict[Feature, Sequence[int]] = {
            **{term: index.with_term(term) for term in statement.terms},
            **{figure: checker.candidates(figure) for figure in statement.figures},
        }
        self._weights = {
            feature: index.weight(len(found)) * (1 if isinstance(feature, str) else _FIGURE)
            for feature, found in self._postings.items()
        }
        self._whole = sum(self._weights.values())

    def cover(self) -> list[_Candidate]:
        """Return the best quote, and then each that adds enough to those before it."""
        candidates = list(map(self._candidate, self._shortlist()))
        if not candidates:
            return []
        chosen = [max(candidates, key=lambda candidate: candidate.score)]
        while True:
            best = max(candidates, key=lambda each: (self._gain(each, chosen), each.score))
            if self._gain(best, chosen) < _LEAST_GAIN * self._whole:
                return chosen
            chosen.append(best)

    def is_support(self, chosen: list[_Candidate]) -> bool:
        """Say whether some quotes share more with the statement than chance would give."""
        first = chosen[0].shared
        quote = self._index.quotes[chosen[0].position]
        if any(_is_a_telling_value(f, quote) or _is_a_day(f) for f in first):
            return True
        # A wrong figure should not hide the place that has the right one.
        wrong = [f for f in self._statement.figures if not self._checker.is_borne_out(f)]
        if first and self._weight(first) >= _MOST_OF_IT * (self._whole - self._weight(wrong)):
            return True
        support = self._weight(first) + _FURTHER_SUPPORT * self._weight(_covered(chosen) - first)
        # As in cosine similarity, a long statement needs more words, but a smaller share.
        needed = _LEAST_SUPPORT * math.sqrt(self._whole * self._index.weight(1))
        return len(first) > 1 and support >= needed

    def _shortlist(self) -> list[int]:
        """Return the quotes that promise the most, in reading order."""
        promise: Counter[int] = Counter()
        for feature, found in self._postings.items():
            promise.update(dict.fromkeys(found, self._weights[feature]))
        return sorted(position for position, _ in promise.most_common(_SHORTLIST))

    def _candidate(self, position: int) -> _Candidate:
        quote, statement = self._index.quotes[position], self._statement
        shared = self._features_in(quote, quote.text)
        headers = headers_for(quote, statement, self._checker) if shared else ""
        shared |= self._features_in(quote, headers)
        around = f"{quote.above}\n{quote.table.caption}" if quote.table else quote.above
        context = self._weight(self._features_in(quote, around) - shared)
        # The other way round: what the answer's own header or lead-in has.
        for term in sorted(statement.context & {*quote.terms, *terms_in(headers)} - shared):
            context += self._index.weight(len(self._index.with_term(term)))
        phrases = sorted(set(pairwise(statement.terms)) & set(pairwise(quote.terms)))
        in_order = sum(min(self._weights[one], self._weights[other]) for one, other in phrases)
        # The place of "1,691.4" is where that stands, whatever words another place has.
        values = [feature for feature in shared if _is_a_telling_value(feature, quote)]
        score = self._weight(shared) + _TELLING * self._weight(values)
        score += _PHRASE * in_order + _CONTEXT * context
        return _Candidate(position, shared, score / (1 + len(quote.terms)) ** _WORDINESS)

    def _features_in(self, quote: Quote, text: str) -> frozenset[Feature]:
        figures = (f for f in self._statement.figures if text and self._checker.has(quote, f, text))
        return frozenset([*(term for term in terms_in(text) if term in self._weights), *figures])

    def _gain(self, candidate: _Candidate, chosen: list[_Candidate]) -> float:
        new = candidate.shared - _covered(chosen)
        if not new or not self._is_on_the_subject(candidate, chosen):
            return 0
        gain = self._weight(new) + _REPEATED * self._weight(candidate.shared - new)
        is_nearby = any(abs(candidate.position - other.position) <= _NEARBY for other in chosen)
        return gain * _NEARBY_GAIN if is_nearby else gain

    def _is_on_the_subject(self, candidate: _Candidate, chosen: list[_Candidate]) -> bool:
        """A long source has the words that are left over somewhere, in quotes on other things."""
        quotes = self._index.quotes
        new = candidate.shared - _covered(chosen)
        if _has_a_value(new):
            return True
        if quotes[chosen[0].position].table and _has_a_value(chosen[0].shared):
            return False
        is_on_its_page = any(
            quotes[c.position].page is quotes[candidate.position].page for c in chosen
        )
        if is_on_its_page and any(isinstance(feature, Figure) for feature in new):
            return True
        return len(candidate.shared) >= (_FEWEST_SHARED if is_on_its_page else _FEWEST_SHARED + 1)

    def _weight(self, features: Collection[Feature]) -> float:
        # Exact, so that the order of a set, which differs from run to run, decides no tie.
        return math.fsum(self._weights[feature] for feature in set(features))


def _covered(chosen: list[_Candidate]) -> frozenset[Feature]:
    return frozenset(feature for candidate in chosen for feature in candidate.shared)


def _has_a_value(features: Collection[Feature]) -> bool:
    """Whether there is a figure that says more than when."""
    return any(isinstance(one, Figure) and not one.is_a_period for one in features)


def _is_a_telling_value(feature: Feature, quote: Quote) -> bool:
    """Whether a source would hardly have it by chance, as it may have 12, 500 or 2024."""
    if isinstance(feature, str):
        return False
    digits = "".join(filter(str.isdecimal, feature.written))
    if feature.is_a_period:  # 1950 is no year where the quote has 1,950.00.
        return len(digits) == 4 and f"{digits[0]},{digits[1:]}" in quote.text.replace(".", ",")
    return len(digits) > 2 and len(digits.strip("0")) > 1


def _is_a_day(feature: Feature) -> bool:
    return isinstance(feature, Figure) and feature.is_a_day
