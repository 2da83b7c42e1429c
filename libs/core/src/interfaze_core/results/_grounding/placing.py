"""Places a value that is in no list, and sees when it stands only under another field's label."""

from collections.abc import Sequence
from itertools import islice

from .anchors import ItemValue
from .document import Occurrence
from .finding import is_amount, written
from .labels import Labels, stems, stems_of_name
from .roles import role_of_field, role_of_label

_MOST_TRIED = 50
"""Rows tried from the top, and as many by their label, which keeps the work linear."""

# A label that is just the field's name counts 1.
_ROLE = 1
"""Won under a label of the field's own role in a bill, and lost under one of another."""
_NEAR_SIBLINGS = 0.3
"""The fields of an object, such as an address, tend to stand together."""
_IN_AN_ITEMS_ROW = 0.2
"""Lost there, since that figure is the item's."""
_REACH_OF_A_SIBLING = 3


def place_alone(
    cell: ItemValue, siblings: Sequence[ItemValue], item_rows: set[int], labels: Labels
) -> Occurrence | None:
    """Choose for a value that is in no list: by its label, and then by its siblings."""
    role = role_of_field(cell.label) if is_amount(cell.value) else None

    def score(found: tuple[int, Occurrence]) -> float:
        row, place = found
        return (
            labels.beside(cell.label, place)
            + _ROLE * _agreement(role, place, labels)
            + _NEAR_SIBLINGS * _nearness(siblings, row)
            - _IN_AN_ITEMS_ROW * (row in item_rows)
        )

    rows = list(islice(cell.places, _MOST_TRIED))
    if len(rows) < len(cell.places):
        rows += [row for row in labels.rows_like(cell.label)[:_MOST_TRIED] if row in cell.places]
    if not (found := [(row, place) for row in rows for place in cell.places[row]]):
        return None
    _, best = max(found, key=score)
    places = [place for _, place in found]
    if role:
        is_misplaced = _has_another_role(role, places, labels)
    else:
        is_misplaced = _has_another_name(cell, siblings, places, labels)
    return best._replace(status="misplaced") if is_misplaced else best


def _nearness(siblings: Sequence[ItemValue], row: int) -> float:
    """Return from 0 to 1 how near to a row the siblings stand."""
    steps = range(-_REACH_OF_A_SIBLING, _REACH_OF_A_SIBLING + 1)
    each = [
        max((1 / (1 + abs(step)) for step in steps if row + step in sibling.places), default=0)
        for sibling in siblings
    ]
    return sum(each) / max(1, len(each))


def _agreement(role: str | None, place: Occurrence, labels: Labels) -> int:
    """Return 1 if a place's label has a role, -1 if it has another, and 0 if it says nothing."""
    label = labels.of(place.tokens[0]) if role else None
    if not (label and label.is_adjacent and labels.ends_its_cell(place.tokens[-1])):
        return 0
    theirs = role_of_label(label.text)
    return 0 if theirs is None else 1 if theirs == role else -1


def _has_another_role(role: str, places: Sequence[Occurrence], labels: Labels) -> bool:
    """Whether an amount is printed only as the cash, say, while the total is another."""
    agreements = {_agreement(role, place, labels) for place in places}
    return -1 in agreements and 1 not in agreements and role in labels.amounts_by_role


def _has_another_name(
    cell: ItemValue, siblings: Sequence[ItemValue], places: Sequence[Occurrence], labels: Labels
) -> bool:
    """Whether a figure is printed only as "Invoice date", say, while "Due date" has another."""
    name = stems_of_name(cell.label)
    if not name or places[0].status == "approximate":
        return False
    if not any(map(str.isdigit, written(cell.value))):
        return False
    sibling_names = {stems_of_name(sibling.label) for sibling in siblings}
    for place in places:
        label = labels.of(place.tokens[0])
        theirs = stems(label.text) if label else frozenset()
        is_a_rival = bool(theirs & name) or theirs in sibling_names
        if name <= theirs or not is_a_rival:
            return False
    own_rows = labels.rows_like(cell.label)[:_MOST_TRIED]
    return any(stems(label) == name for row in own_rows for _, label in labels.figures_in(row))
