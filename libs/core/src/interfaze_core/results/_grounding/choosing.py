"""Chooses one place for each value: those in lists first, then single values, then units."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence

from .columns import Columns
from .document import Occurrence, SearchText
from .finding import Finder
from .labels import Labels
from .leaves import Leaf
from .placing import place_single_value
from .tables import ItemRows
from .units import Units, is_a_currency, is_a_scale
from .values import FieldValue, is_amount

_SIBLINGS = 4
"""How many fields on each side of a value help to place it. The bound keeps the work linear."""


def choose_places(leaves: Sequence[Leaf], document: SearchText) -> dict[str, Occurrence]:
    """Return the place of each leaf that has one, by its path."""
    checked = [leaf for leaf in leaves if leaf.checked]
    finder = Finder(document, (leaf.value for leaf in checked))
    labels = Labels(document)
    lists, objects = _group_fields(checked, finder)

    # A column may be named by a value that is not checked, such as the label of a period.
    leaves_by_list: dict[str, list[Leaf]] = defaultdict(list)
    for leaf in leaves:
        leaves_by_list[_without_indexes(leaf.item)].append(leaf)

    places: dict[str, Occurrence] = {}
    item_rows: set[int] = set()
    for name, items in lists.items():
        columns = Columns(leaves_by_list[name], document)
        table = ItemRows(list(items.values()), document, finder, labels, columns)
        item_rows.update(table.rows)
        places.update(table.place())
    for fields in objects.values():
        places.update(_place_object(fields, item_rows, finder, labels))
    return places | _place_units(leaves, places, document)


def _group_fields(
    leaves: Iterable[Leaf], finder: Finder
) -> tuple[dict[str, dict[str, list[FieldValue]]], dict[str, list[FieldValue]]]:
    """Find the leaves. Return those in lists by list and item, and the others by their object."""
    lists: dict[str, dict[str, list[FieldValue]]] = defaultdict(lambda: defaultdict(list))
    objects: dict[str, list[FieldValue]] = defaultdict(list)
    for leaf in leaves:
        column = _without_indexes(leaf.path.removeprefix(leaf.item))
        places = finder.places(leaf.value, leaf.label)
        field = FieldValue(leaf.path, column, leaf.label, leaf.value, places)
        if leaf.item:
            # `a[0].rows` and `a[1].rows` count as one list, like the sections of one table.
            lists[_without_indexes(leaf.item)][leaf.item].append(field)
        else:
            objects[leaf.parent].append(field)
    return lists, objects


def _place_object(
    fields: Sequence[FieldValue], item_rows: set[int], finder: Finder, labels: Labels
) -> Iterator[tuple[str, Occurrence]]:
    """Yield the path and the place of each field of an object that is in no list."""
    for index, field in enumerate(fields):
        before = fields[max(0, index - _SIBLINGS) : index]
        after = fields[index + 1 : index + 1 + _SIBLINGS]
        found = field if field.places else field._replace(places=finder.misread(field.value))
        if place := place_single_value(found, [*before, *after], item_rows, labels):
            yield field.path, place


def _place_units(
    leaves: Sequence[Leaf], places: Mapping[str, Occurrence], document: SearchText
) -> dict[str, Occurrence]:
    """Look for each currency and scale, starting from the row of its object's first amount."""
    unit_leaves = [leaf for leaf in leaves if _is_a_unit_to_place(leaf, places.get(leaf.path))]
    parents = {leaf.parent for leaf in unit_leaves}
    siblings = [leaf for leaf in leaves if leaf.parent in parents]
    rows = _first_amount_rows(siblings, places, document)
    units = Units(document)
    found = {}
    for leaf in unit_leaves:
        find = units.currency if is_a_currency(leaf.value) else units.scale
        if place := find(leaf.value, rows.get(leaf.parent)):
            found[leaf.path] = place
    return found


def _is_a_unit_to_place(leaf: Leaf, place: Occurrence | None) -> bool:
    """Whether it is a scale, or a currency whose code was not found as it is."""
    if is_a_currency(leaf.value):
        return place is None or not place.is_verified
    return is_a_scale(leaf.path, leaf.value)


def _first_amount_rows(
    leaves: Iterable[Leaf], places: Mapping[str, Occurrence], document: SearchText
) -> dict[str, int]:
    """Return the row of each object's first amount, by the object's path."""
    rows: dict[str, int] = {}
    for leaf in leaves:
        place = places.get(leaf.path)
        if place and is_amount(leaf.value) and not is_a_scale(leaf.path, leaf.value):
            rows.setdefault(leaf.parent, document.row_of(place))
    return rows


def _without_indexes(path: str) -> str:
    return re.sub(r"\[\d+\]", "[]", path)
