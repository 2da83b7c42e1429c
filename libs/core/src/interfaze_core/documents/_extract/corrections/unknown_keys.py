"""Finds the keys that the schema does not name, in a whole row, object or list that was given."""

import copy
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from ..schema.aliases import Aliases
from ..schema.paths import Steps, column_of, path_of, value_at
from .edits import Edit, takes_field


def unknown_keys(edits: list[Edit], aliases: Aliases) -> dict[str, list[Steps]]:
    """Return the steps to each such key, by its column, such as `lines[].amuont`."""
    found = defaultdict(list)
    for edit in edits:
        for steps in _keys_in(edit.new, edit.steps):
            if not takes_field(str(steps[-1]), aliases.at(steps[:-1])):
                found[column_of(path_of(steps))].append(steps)
    return found


def columns_in(tree: Any) -> set[str]:
    """Return the column of every key in some JSON."""
    return {column_of(path_of(steps)) for steps in _keys_in(tree, ())}


def without_keys(edits: list[Edit], keys: list[Steps]) -> list[Edit]:
    """Return a copy of some edits, whose new values lack some keys."""
    edits = copy.deepcopy(edits)
    by_place = {edit.steps: edit for edit in edits}
    for steps in keys:
        depth = next(depth for depth in range(len(steps)) if steps[:depth] in by_place)
        owner = value_at(by_place[steps[:depth]].new, steps[depth:-1])
        del owner[steps[-1]]
    return edits


def _keys_in(value: Any, steps: Steps) -> Iterator[Steps]:
    if isinstance(value, list):
        for index, item in enumerate(value):
            yield from _keys_in(item, (*steps, index))
    elif isinstance(value, dict):
        for name, item in value.items():
            yield (*steps, name)
            yield from _keys_in(item, (*steps, name))
