"""Places a value that is in no list."""

from collections.abc import Sequence
from itertools import islice

from .anchors import Cell
from .document import Place
from .labels import Labels

_MOST_TRIED = 50
"""Rows tried from the top, and as many by their label, which keeps the work linear."""


def place_alone(
    cell: Cell, siblings: Sequence[Cell], item_rows: set[int], labels: Labels
) -> Place | None:
    """Choose for a value that is in no list: by its label, and then by its siblings."""

    def score(found: tuple[int, Place]) -> float:
        row, place = found
        near = (
            max((1 / (1 + abs(step)) for step in range(-3, 4) if row + step in s.places), default=0)
            for s in siblings
        )
        return (
            labels.beside(cell.label, place)
            + 0.3 * sum(near) / max(1, len(siblings))
            + 0.01 * (place.status == "exact")
            - 0.2 * (row in item_rows)
        )

    rows = list(islice(cell.places, _MOST_TRIED))
    if len(rows) < len(cell.places):
        rows += [row for row in labels.rows_like(cell.label)[:_MOST_TRIED] if row in cell.places]
    found = [(row, place) for row in rows for place in cell.places[row]]
    return (max(found, key=score) if len(found) > 1 else found[0])[1] if found else None
