"""Finds a text that OCR may have misread, by fuzzy matching.

1. Both sides are reduced to *skeletons*, which leave out what OCR most often gets wrong.
2. An index of character n-grams picks the few rows that share the text's rarest n-grams.
3. Around each of those rows, RapidFuzz finds the most similar run of whole words.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property

from .._matching import unaccented
from .document import Occurrence, SearchText

_LOOKALIKES = str.maketrans("oli|sbz", "0111582")

# Similarities, on RapidFuzz's scale.
_IDENTICAL = 100
_LEAST_SIMILAR = 80
"""About one character in five may differ."""
_LEAST_SIMILAR_STRETCH = 70
"""Lower, since the best stretch may still have a word too many at either end."""

_GRAM = 4
"""The characters in an n-gram. A text with fewer is too short to match approximately."""
_LETTERS_OF_A_LONG_TEXT = 20
"""A text with this many letters is told by those, so its digits may differ."""
_CHARACTERS_IN_A_ROW = 30
"""A low estimate, which gives the number of rows over which a text may be wrapped."""

# Bounds that keep the work linear.
_GRAMS_TRIED = 12
_ROWS_TRIED = 3
_MOST_ROWS = 50
"""An n-gram in more rows than this does not show where to look."""


class Misreadings:
    """Looks for texts that differ as OCR does."""

    def __init__(self, document: SearchText) -> None:
        self._document = document

    def anywhere(self, text: str) -> list[Occurrence]:
        """Return the best places of a folded text, among the rows that share its rarest letters."""
        shared = (self._rows_by_gram.get(gram, ()) for gram in _grams(_skeleton(text)))
        rarest = sorted(filter(None, shared), key=len)[:_GRAMS_TRIED]
        votes = Counter(row for rows in rarest for row in rows[:_MOST_ROWS])
        return self.near(text, [row for row, _ in votes.most_common(_ROWS_TRIED)])

    def near(self, text: str, rows: Iterable[int]) -> list[Occurrence]:
        """Return the best places of a folded text that touch some rows."""
        from rapidfuzz import fuzz

        wanted = _skeleton(text)
        if len(wanted) < _GRAM:
            return []
        scores = {}
        for tokens in self._stretches(rows, len(wanted)):
            for run in self._runs_like(wanted, tokens):
                score = fuzz.ratio(wanted, self._skeleton_of(run))
                if self._is_close_enough(text, run, score):
                    scores[tuple(run)] = score
        best = max(scores.values(), default=0)
        return [self._place(run) for run, score in scores.items() if score == best]

    def _place(self, run: Sequence[int]) -> Occurrence:
        first, last = self._document.tokens[run[0]], self._document.tokens[run[-1]]
        return Occurrence(first.start, last.end, run, "approximate")

    def _runs_like(self, wanted: str, tokens: Sequence[int]) -> list[Sequence[int]]:
        """Return the run of tokens most like a skeleton, with and without the words at its ends."""
        from rapidfuzz import fuzz

        # For each character of the joined skeletons, the index in `tokens` that it came from.
        owners = [at for at, token in enumerate(tokens) for _ in self._skeletons[token]]
        around = self._skeleton_of(tokens)
        best = fuzz.partial_ratio_alignment(wanted, around, score_cutoff=_LEAST_SIMILAR_STRETCH)
        if not best or best.dest_end <= best.dest_start:
            return []
        touched = tokens[owners[best.dest_start] : owners[best.dest_end - 1] + 1]
        runs = (touched, touched[1:], touched[:-1], touched[1:-1])
        return [run for run in runs if run and self._skeletons[run[0]] and self._skeletons[run[-1]]]

    def _is_close_enough(self, text: str, run: Sequence[int], score: float) -> bool:
        if score == _IDENTICAL:
            return True
        if score < _LEAST_SIMILAR:
            return False
        # In a short text, another digit makes another code or a neighbouring item.
        digits = re.sub(r"\D", "", text)
        if not digits or digits == re.sub(r"\D", "", self._document.words(run)):
            return True
        return sum(map(str.isalpha, text)) >= _LETTERS_OF_A_LONG_TEXT

    def _stretches(self, rows: Iterable[int], length: int) -> Iterator[Sequence[int]]:
        """Yield two stretches of tokens around each row: one by characters, one by whole rows."""
        all_rows = self._document.rows
        reach = 1 + length // _CHARACTERS_IN_A_ROW
        for row in rows:
            yield self._widen(all_rows[row], length)
            nearby = all_rows[max(0, row - reach) : row + reach + 1]
            yield range(nearby[0].start, nearby[-1].stop)

    def _widen(self, tokens: range, length: int) -> range:
        """Add tokens on both sides, until each side has `length` more characters."""
        skeletons = self._skeletons
        first, last = tokens[0], tokens[-1]
        before = after = 0
        while first > 0 and before < length:
            first -= 1
            before += len(skeletons[first])
        while last + 1 < len(skeletons) and after < length:
            last += 1
            after += len(skeletons[last])
        return range(first, last + 1)

    def _skeleton_of(self, tokens: Iterable[int]) -> str:
        return "".join(self._skeletons[token] for token in tokens)

    @cached_property
    def _skeletons(self) -> list[str]:
        return [_skeleton(self._document.text[t.start : t.end]) for t in self._document.tokens]

    @cached_property
    def _rows_by_gram(self) -> dict[str, list[int]]:
        rows = defaultdict(list)
        for row, tokens in enumerate(self._document.rows):
            for gram in _grams(self._skeleton_of(tokens)):
                rows[gram].append(row)
        return rows


def _skeleton(text: str) -> str:
    """Return a text without accents, marks or spaces, and with lookalikes made the same."""
    return re.sub(r"[\W_]", "", unaccented(text).translate(_LOOKALIKES)).replace("rn", "m")


def _grams(text: str) -> list[str]:
    return list(dict.fromkeys(text[at : at + _GRAM] for at in range(len(text) - _GRAM + 1)))
