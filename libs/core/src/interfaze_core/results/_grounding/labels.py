"""Reads the label beside a value, and measures how similar it is to a field's name.

Both are reduced to sets of word stems. The similarity is mostly the share of the name's stems that
the label has.
"""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property, lru_cache
from typing import NamedTuple

from ..._layout.model import text_of
from .._matching import folded, unaccented
from .affixes import CURRENCY
from .document import Occurrence, SearchText
from .roles import role_of_label, words_of_name

_STEM_LENGTH = 4
"""Cutting words short stands in for a stemmer, in any language."""
_STOP_WORDS = frozenset(("and", "of", "the", "for", "per", "de"))
# What a label weighs by where it is. One just before the value weighs 1.
_SAME_ROW_WEIGHT = 0.8
_ROW_ABOVE_WEIGHT = 0.4
_OTHER_WORDS_PENALTY = 0.2
"""The most of its similarity that a label loses for words that the name does not have."""
_LONGEST_LABEL = 8
"""In words. More than this are a sentence."""

# An amount, a date or a time, as one token.
_FIGURE = re.compile(rf"[(\-+]*(?:{CURRENCY})?[(\-+]*\d[\d.,'/:-]*\)?(?:{CURRENCY})?[-)*]?")
# A token with a digit, unless it ends as part of a label does: "21%", "(2)" or "2:".
_CODE = re.compile(r"\S*\d\S*(?<![%:)])")
# A currency or punctuation on its own.
_SIGN = re.compile(rf"\(?(?:{CURRENCY})?[\W_]*")
_CENTS = re.compile(r"\d[.,]\d\d(?![\d%])")


class Label(NamedTuple):
    """The words that name a figure."""

    text: str
    is_adjacent: bool
    """Whether no other figure stands between the two."""


@lru_cache(maxsize=4096)
def stems_of_name(name: str) -> frozenset[str]:
    """Return the stems of a field's name."""
    return stems(words_of_name(name))


def stems(text: str) -> frozenset[str]:
    """Return the starts of a folded text's words, so that `total` is like "Totaal"."""
    words = re.findall(r"[^\W\d_]{2,}", unaccented(text))
    return frozenset(word[:_STEM_LENGTH] for word in words if word not in _STOP_WORDS)


class Labels:
    """The labels of a document."""

    def __init__(self, document: SearchText) -> None:
        self._document = document
        self._stems_by_row: dict[int, frozenset[str]] = {}

    def in_row(self, name: str, row: int) -> float:
        """Return from 0 to 1 how well a row is labelled. Other words in it count against it."""
        return _similarity(stems_of_name(name), self._row_stems(row))

    def beside(self, name: str, place: Occurrence) -> float:
        """Return how well a place is labelled: just before it, else in its row, else above it."""
        row, label = self._document.row_of(place), self.of(place.tokens[0])
        return max(
            _similarity(stems_of_name(name), stems(label.text)) if label else 0,
            _SAME_ROW_WEIGHT * self.in_row(name, row),
            _ROW_ABOVE_WEIGHT * self.in_row(name, row - 1) if row else 0,
        )

    def of(self, token: int) -> Label | None:
        """Return the label of the value at a token: before it in its row, or over its column."""
        first = self._document.rows[self._document.tokens[token].row].start
        # Going left, skip any other figures, and then take the words up to the value before them.
        end, is_adjacent = token, True
        while end > first and self._is_figure_or_sign(end - 1):
            if _FIGURE.fullmatch(self._text(end - 1)):
                is_adjacent = False
            end -= 1
        start = end
        while start > first and not self._ends_a_value(start - 1):
            start -= 1
        if start == end:
            return self._column_name(token)
        if end - start > _LONGEST_LABEL:
            return None
        return Label(self._document.words(range(start, end)), is_adjacent)

    def figures_in(self, row: int) -> Iterator[tuple[int, str]]:
        """Yield each figure or code in a row that has a label of its own, and that label."""
        for token in self._document.rows[row]:
            label = self.of(token) if _CODE.fullmatch(self._text(token)) else None
            if label and label.is_adjacent:
                yield token, label.text

    def rows_like(self, name: str) -> list[int]:
        """Return the rows that have the rarest word of a name."""
        found = (self._rows_by_stem.get(stem) for stem in sorted(stems_of_name(name)))
        return min(filter(None, found), key=len, default=[])

    @cached_property
    def amounts_by_role(self) -> dict[str | None, list[int]]:
        """The tokens of the amounts that a label gives a role in a bill."""
        found = defaultdict(list)
        for row in range(len(self._document.rows)):
            for token, label in self.figures_in(row):
                if self.ends_its_cell(token) and _FIGURE.fullmatch(self._text(token)):
                    found[role_of_label(label)].append(token)
        return found

    def ends_its_cell(self, token: int) -> bool:
        """Say whether no word follows a figure, as one would in a sentence."""
        tokens, here = self._document.tokens, self._document.tokens[token]
        following = range(token + 1, self._document.rows[here.row].stop)
        return all(self._is_figure_or_sign(n) for n in following if tokens[n].cell == here.cell)

    def _text(self, token: int) -> str:
        return self._document.words([token])

    def _is_figure_or_sign(self, token: int) -> bool:
        return bool(_FIGURE.fullmatch(self._text(token)) or _SIGN.fullmatch(self._text(token)))

    def _ends_a_value(self, token: int) -> bool:
        """Whether a token is an earlier value. A rate, as in "VAT 21 %", is part of the label."""
        text, following = self._text(token), self._text(token + 1)
        is_a_value = _CENTS.search(text) or (_CODE.fullmatch(text) and len(text) > 2)
        return bool(is_a_value) and not following.startswith("%")

    def _column_name(self, token: int) -> Label | None:
        here = self._document.tokens[token]
        table = self._document.tables.get(here.row)
        if not table or not table.header_rows:
            return None
        header = table.rows[table.header_rows - 1]
        if here.word.start < header.end or here.cell >= len(header.cells):
            return None
        # A header over several rows is the label of all of them, and so singles out none.
        is_one_row = len(table.rows) == table.header_rows + 1
        return Label(folded(text_of(header.cells[here.cell])), is_one_row)

    def _row_stems(self, row: int) -> frozenset[str]:
        if row not in self._stems_by_row:
            self._stems_by_row[row] = stems(self._document.words(self._document.rows[row]))
        return self._stems_by_row[row]

    @cached_property
    def _rows_by_stem(self) -> dict[str, list[int]]:
        rows = defaultdict(list)
        for row in range(len(self._document.rows)):
            for stem in self._row_stems(row):
                rows[stem].append(row)
        return rows


def _similarity(name: frozenset[str], label: frozenset[str]) -> float:
    shared = len(name & label)
    if not shared:
        return 0
    recall = shared / len(name)
    precision = shared / len(label)
    return recall * (1 - _OTHER_WORDS_PENALTY * (1 - precision))
