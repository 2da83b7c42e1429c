"""Chooses the quotes for a statement, by a greedy weighted set cover.

A statement's *features* are its terms and figures, weighted by inverse document frequency.

1. The index gives a shortlist of the quotes that share the most weight with the statement.
2. The best of them is taken, and then each that covers enough of what is left.
3. The choice is dropped if it shares no more with the statement than chance would give.

The constants were tuned on half of the claims of `benchmarks.citations`.
"""

import math
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import pairwise
from typing import NamedTuple, TypeAlias

from .checking import FigureChecker
from .figures import Figure
from .index import QuoteIndex
from .quotes import Quote
from .rows import headers_for
from .statements import Statement
from .terms import terms_in

Feature: TypeAlias = str | Figure

_SHORTLIST = 40
"""How many quotes are read closely."""
_FIGURE_WEIGHT = 1.3
"""A figure counts for more than a word that is as rare, since it is never put in other words."""
_DISTINCTIVE_BONUS = 3
"""What a figure that no source has by chance adds to the choice of the first quote."""
_PHRASE_BONUS = 0.3
"""What two terms add by following each other on both sides."""
_CONTEXT_WEIGHT = 0.3
"""What a term counts for in a heading or a caption, which many quotes share."""
_LENGTH_EXPONENT = 0.05
"""A score is divided by this power of the length, so that of two like quotes the shorter wins."""
_LEAST_GAIN = 0.1
"""The share of the statement that a further quote must add."""
_FEWEST_SHARED = 2
"""The terms that a further quote must share. On another page it needs one more."""
_REPEATED_WEIGHT = 0.2
"""What a further quote gains for what is covered already, which shows that it is on the subject."""
_NEARBY, _NEARBY_GAIN = 2, 1.3
"""A statement often sums up sentences that are this close, so their gain counts for more."""
_FURTHER_QUOTE_WEIGHT = 0.3
"""Scattered words are weak support, so those of further quotes count for this much."""
_LEAST_SUPPORT = 0.68
"""Less is shared by chance. Two of four rare words give 1, and two of nine 0.67."""
_SUFFICIENT_SHARE = 0.6
"""The share of a short statement that is support enough, even if it is a single word."""


class _Candidate(NamedTuple):
    position: int
    shared: frozenset[Feature]
    """The statement's features that it has. A row also has those of its columns' headers."""
    score: float


def choose_quotes(statement: Statement, index: QuoteIndex, checker: FigureChecker) -> list[Quote]:
    """Return the quotes that say what a statement says, the best first."""
    chooser = _Chooser(statement, index, checker)
    chosen = chooser.cover()
    if not chosen or not chooser.is_enough_support(chosen):
        return []
    return [index.quotes[each.position] for each in chosen]


class _Chooser:
    def __init__(self, statement: Statement, index: QuoteIndex, checker: FigureChecker) -> None:
        self._statement, self._index, self._checker = statement, index, checker
        self._postings: dict[Feature, Sequence[int]] = {
            **{term: index.with_term(term) for term in statement.terms},
            **{figure: checker.candidates(figure) for figure in statement.figures},
        }
        """For each feature, the positions of the quotes that may have it."""
        self._weights: dict[Feature, float] = {}
        for feature, positions in self._postings.items():
            factor = _FIGURE_WEIGHT if isinstance(feature, Figure) else 1
            self._weights[feature] = index.weight(len(positions)) * factor
        self._total_weight = sum(self._weights.values())

    def cover(self) -> list[_Candidate]:
        """Return the best quote, and then each that adds enough to those before it."""
        candidates = list(map(self._candidate, self._shortlist()))
        if not candidates:
            return []
        chosen = [max(candidates, key=lambda candidate: candidate.score)]
        while True:
            best = max(candidates, key=lambda each: (self._gain(each, chosen), each.score))
            if self._gain(best, chosen) < _LEAST_GAIN * self._total_weight:
                return chosen
            chosen.append(best)

    def is_enough_support(self, chosen: list[_Candidate]) -> bool:
        """Say whether some quotes share more with the statement than chance would give."""
        first = chosen[0].shared
        quote = self._index.quotes[chosen[0].position]
        if any(_is_distinctive(f, quote) or _is_a_day(f) for f in first):
            return True
        # A wrong figure should not hide the place that has the right one.
        wrong = [f for f in self._statement.figures if not self._checker.is_verified(f)]
        checkable_weight = self._total_weight - self._weight(wrong)
        if first and self._weight(first) >= _SUFFICIENT_SHARE * checkable_weight:
            return True
        further = _covered(chosen) - first
        support = self._weight(first) + _FURTHER_QUOTE_WEIGHT * self._weight(further)
        # As in cosine similarity, a long statement needs more words, but a smaller share.
        needed = _LEAST_SUPPORT * math.sqrt(self._total_weight * self._index.weight(1))
        return len(first) > 1 and support >= needed

    def _shortlist(self) -> list[int]:
        """Return the quotes that may share the most weight, in reading order."""
        scores: Counter[int] = Counter()
        for feature, found in self._postings.items():
            scores.update(dict.fromkeys(found, self._weights[feature]))
        return sorted(position for position, _ in scores.most_common(_SHORTLIST))

    def _candidate(self, position: int) -> _Candidate:
        """Read a quote closely, and score it as the statement's first quote."""
        quote = self._index.quotes[position]
        shared = self._features_in(quote, quote.text)
        headers = headers_for(quote, self._statement, self._checker) if shared else ""
        shared |= self._features_in(quote, headers)
        # The place of "1,691.4" is where that is printed, whatever words another place has.
        distinctive = [feature for feature in shared if _is_distinctive(feature, quote)]
        phrases = self._phrase_weight(quote)
        context = self._context_weight(quote, headers, shared)
        score = self._weight(shared) + _DISTINCTIVE_BONUS * self._weight(distinctive)
        score += _PHRASE_BONUS * phrases + _CONTEXT_WEIGHT * context
        return _Candidate(position, shared, score / (1 + len(quote.terms)) ** _LENGTH_EXPONENT)

    def _phrase_weight(self, quote: Quote) -> float:
        """Return the weight of the bigrams that a quote shares with the statement."""
        bigrams = set(pairwise(self._statement.terms)) & set(pairwise(quote.terms))
        return sum(min(self._weights[one], self._weights[other]) for one, other in sorted(bigrams))

    def _context_weight(self, quote: Quote, headers: str, shared: frozenset[Feature]) -> float:
        """Return the weight of what each side shares with the text around the other."""
        around = f"{quote.above}\n{quote.table.caption}" if quote.table else quote.above
        weight = self._weight(self._features_in(quote, around) - shared)
        unshared_terms = {*quote.terms, *terms_in(headers)} - shared
        for term in sorted(self._statement.context & unshared_terms):
            weight += self._index.weight(len(self._index.with_term(term)))
        return weight

    def _features_in(self, quote: Quote, text: str) -> frozenset[Feature]:
        if not text:
            return frozenset()
        terms = [term for term in terms_in(text) if term in self._weights]
        figures = [one for one in self._statement.figures if self._checker.has(quote, one, text)]
        return frozenset([*terms, *figures])

    def _gain(self, candidate: _Candidate, chosen: list[_Candidate]) -> float:
        """Return what a candidate adds to the quotes that are chosen already."""
        new = candidate.shared - _covered(chosen)
        if not new or not self._is_on_the_subject(candidate, chosen):
            return 0
        gain = self._weight(new) + _REPEATED_WEIGHT * self._weight(candidate.shared - new)
        is_nearby = any(abs(candidate.position - other.position) <= _NEARBY for other in chosen)
        return gain * _NEARBY_GAIN if is_nearby else gain

    def _is_on_the_subject(self, candidate: _Candidate, chosen: list[_Candidate]) -> bool:
        """Whether a further quote is relevant. A long source has any leftover word somewhere."""
        quotes = self._index.quotes
        new = candidate.shared - _covered(chosen)
        if _has_a_value(new):
            return True
        # A row that has the statement's figure needs no more words.
        if quotes[chosen[0].position].table and _has_a_value(chosen[0].shared):
            return False
        page = quotes[candidate.position].page
        if not any(quotes[other.position].page is page for other in chosen):
            return len(candidate.shared) > _FEWEST_SHARED
        adds_a_figure = any(isinstance(feature, Figure) for feature in new)
        return adds_a_figure or len(candidate.shared) >= _FEWEST_SHARED

    def _weight(self, features: Collection[Feature]) -> float:
        # `fsum` is exact, so the order of a set, which differs from run to run, decides no tie.
        return math.fsum(self._weights[feature] for feature in set(features))


def _covered(chosen: list[_Candidate]) -> frozenset[Feature]:
    return frozenset(feature for candidate in chosen for feature in candidate.shared)


def _has_a_value(features: Collection[Feature]) -> bool:
    """Whether there is a figure that is no date or period."""
    return any(isinstance(one, Figure) and not one.is_a_period for one in features)


def _is_distinctive(feature: Feature, quote: Quote) -> bool:
    """Whether it is a figure that a source would hardly have by chance, unlike 12, 500 or 2024."""
    if isinstance(feature, str):
        return False
    digits = "".join(filter(str.isdecimal, feature.written))
    if feature.is_a_period:  # 1950 is no year where the quote has 1,950.00.
        return len(digits) == 4 and f"{digits[0]},{digits[1:]}" in quote.text.replace(".", ",")
    return len(digits) > 2 and len(digits.strip("0")) > 1


def _is_a_day(feature: Feature) -> bool:
    return isinstance(feature, Figure) and feature.is_a_day
