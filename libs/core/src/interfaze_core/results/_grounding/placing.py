"""Places a value that is in no list, by the label beside it and by the rows of its siblings.

The value is misplaced if it is printed only under another field's label, while its own label has
another value.
"""

from collections.abc import Sequence
from itertools import islice

from .document import Occurrence
from .labels import Labels, stems, stems_of_name
from .roles import role_of_field, role_of_label
from .values import FieldValue, folded_value, is_amount

_MOST_TRIED = 50
"""Rows tried from the top, and as many by their label, which keeps the work linear."""

# What a place scores. A label that is just the field's name counts 1.
_ROLE_SCORE = 1
"""Won under a label of the field's own role in a bill, and lost under one of another."""
_SIBLING_BONUS = 0.3
"""The fields of an object, such as an address, tend to stand together."""
_ITEM_ROW_PENALTY = 0.2
"""Lost in the row of a list's item, since a figure there is likely to be the item's."""
_REACH_OF_A_SIBLING = 3
"""In rows. A sibling that is further away says nothing."""


def place_single_value(
    field: FieldValue, siblings: Sequence[FieldValue], item_rows: set[int], labels: Labels
) -> Occurrence | None:
    """Return the best of a value's places, or `None` if it has none."""
    found = _candidates(field, labels)
    if not found:
        return None
    role = role_of_field(field.label) if is_amount(field.value) else None

    def score(found: tuple[int, Occurrence]) -> float:
        row, place = found
        return (
            labels.beside(field.label, place)
            + _ROLE_SCORE * _role_agreement(role, place, labels)
            + _SIBLING_BONUS * _nearness(siblings, row)
            - _ITEM_ROW_PENALTY * (row in item_rows)
        )

    _, best = max(found, key=score)
    places = [place for _, place in found]
    if role:
        is_misplaced = _is_under_another_role(role, places, labels)
    else:
        is_misplaced = _is_under_another_name(field, siblings, places, labels)
    return best.as_misplaced() if is_misplaced else best


def _candidates(field: FieldValue, labels: Labels) -> list[tuple[int, Occurrence]]:
    """Return the places to score, each with its row."""
    rows = list(islice(field.places, _MOST_TRIED))
    if len(rows) < len(field.places):
        labelled = labels.rows_like(field.label)[:_MOST_TRIED]
        rows += [row for row in labelled if row in field.places]
    return [(row, place) for row in rows for place in field.places[row]]


def _nearness(siblings: Sequence[FieldValue], row: int) -> float:
    """Return from 0 to 1 how near to a row the siblings stand."""
    steps = range(-_REACH_OF_A_SIBLING, _REACH_OF_A_SIBLING + 1)
    scores = []
    for sibling in siblings:
        distances = [abs(step) for step in steps if row + step in sibling.places]
        scores.append(1 / (1 + min(distances)) if distances else 0)
    return sum(scores) / max(1, len(scores))


def _role_agreement(role: str | None, place: Occurrence, labels: Labels) -> int:
    """Return 1 if a place's label has a role, -1 if it has another, and 0 if it says nothing."""
    label = labels.of(place.tokens[0]) if role else None
    if not (label and label.is_adjacent and labels.ends_its_cell(place.tokens[-1])):
        return 0
    theirs = role_of_label(label.text)
    if theirs is None:
        return 0
    return 1 if theirs == role else -1


def _is_under_another_role(role: str, places: Sequence[Occurrence], labels: Labels) -> bool:
    """Whether an amount is printed only as the cash, say, while the total is another."""
    agreements = {_role_agreement(role, place, labels) for place in places}
    return -1 in agreements and 1 not in agreements and role in labels.amounts_by_role


def _is_under_another_name(
    field: FieldValue, siblings: Sequence[FieldValue], places: Sequence[Occurrence], labels: Labels
) -> bool:
    """Whether a figure is printed only as "Invoice date", say, while "Due date" has another."""
    name = stems_of_name(field.label)
    if not name or places[0].status == "approximate":
        return False
    if not any(map(str.isdigit, folded_value(field.value))):
        return False
    sibling_names = {stems_of_name(sibling.label) for sibling in siblings}
    if not all(_has_a_rival_label(place, name, sibling_names, labels) for place in places):
        return False
    own_rows = labels.rows_like(field.label)[:_MOST_TRIED]
    return any(stems(label) == name for row in own_rows for _, label in labels.figures_in(row))


def _has_a_rival_label(
    place: Occurrence, name: frozenset[str], sibling_names: set[frozenset[str]], labels: Labels
) -> bool:
    """Whether a place's label is a sibling's name, or has only a part of the field's own name."""
    label = labels.of(place.tokens[0])
    theirs = stems(label.text) if label else frozenset()
    if name <= theirs:
        return False
    return bool(theirs & name) or theirs in sibling_names
