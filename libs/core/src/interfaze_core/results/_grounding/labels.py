"""Measures how like a field's name the words beside a place are."""

import re
from collections import defaultdict
from functools import cached_property, lru_cache

from .._matching import folded, unaccented
from .document import Document, Place

_STEM = 4
_FILLERS = frozenset(("and", "of", "the", "for", "per", "de"))


@lru_cache(maxsize=4096)
def _stems_of_name(name: str) -> frozenset[str]:
    return _stems(folded(re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)))


def _stems(text: str) -> frozenset[str]:
    words = re.findall(r"[^\W\d_]{2,}", unaccented(text))
    return frozenset(word[:_STEM] for word in words if word not in _FILLERS)


class Labels:
    """The words of each row, cut to their stems, so that `total` is like "Totaal"."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._of_row: dict[int, frozenset[str]] = {}

    def in_row(self, name: str, row: int) -> float:
        """Return from 0 to 1 how well a row is labelled. Other words in it count against it."""
        return _likeness(_stems_of_name(name), self._row(row))

    def beside(self, name: str, place: Place) -> float:
        """Return how well a place is labelled: just before it, else in its row, else above it."""
        document, wanted = self._document, _stems_of_name(name)
        row = document.row_of(place)
        column = place.tokens[0] - document.rows[row].start
        before = document.words(document.rows[row][max(0, column - 4) : column + 1])
        # A label ends at the value before it.
        label = re.split(r"\d\S* (?=[^\W\d]{2})", before)[-1]
        above = self.in_row(name, row - 1) if row else 0
        return max(_likeness(wanted, _stems(label)), 0.8 * self.in_row(name, row), 0.4 * above)

    def rows_like(self, name: str) -> list[int]:
        """Return the rows that have the rarest word of a name."""
        found = (self._rows_with.get(stem) for stem in sorted(_stems_of_name(name)))
        return min(filter(None, found), key=len, default=[])

    def _row(self, row: int) -> frozenset[str]:
        if row not in self._of_row:
            self._of_row[row] = _stems(self._document.words(self._document.rows[row]))
        return self._of_row[row]

    @cached_property
    def _rows_with(self) -> dict[str, list[int]]:
        rows = defaultdict(list)
        for row in range(len(self._document.rows)):
            for stem in self._row(row):
                rows[stem].append(row)
        return rows


def _likeness(wanted: frozenset[str], found: frozenset[str]) -> float:
    shared = len(wanted & found)
    return shared / len(wanted) * (0.8 + 0.2 * shared / len(found)) if shared else 0
