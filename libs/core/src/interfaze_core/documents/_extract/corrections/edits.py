"""Checks the changes that a person gives, and makes them in JSON."""

import copy
import difflib
from collections.abc import Iterator, Mapping
from itertools import pairwise
from typing import Any, NamedTuple

from ...._errors import InvalidInputError
from ..schema.aliases import Aliases
from ..schema.paths import Step, Steps, has_step, is_within, path_of, value_at
from ..schema.values import as_json


class Edit(NamedTuple):
    """One change. Its values are JSON, with field names as keys."""

    steps: Steps
    old: Any
    new: Any

    @property
    def is_removal(self) -> bool:
        """Whether it takes a row out."""
        return self.new is None and bool(self.steps) and isinstance(self.steps[-1], int)

    @property
    def is_confirmation(self) -> bool:
        """Whether it gives a field the value that it has."""
        # In Python, 1 equals True.
        is_same = self.new == self.old and isinstance(self.new, bool) == isinstance(self.old, bool)
        return is_same and not self.is_removal


def parse_edits(changes: object, tree: Any, aliases: Aliases) -> list[Edit]:
    """Return the edits for the argument of `correct`, or raise for a path that is wrong."""
    if not isinstance(changes, Mapping) or not all(isinstance(path, str) for path in changes):
        raise InvalidInputError(
            'Give a dict with a value for each path, such as {"lines[2].amount": 300}, '
            f"not {changes!r:.80}."
        )
    edits = []
    for given, value in changes.items():
        for path in _expand_columns(given, tree, aliases):
            steps = aliases.parse_path(path, tree)
            new = aliases.at(steps).with_names(as_json(value))
            edits.append(Edit(steps, value_at(tree, steps), new))
    _check_no_overlap(edits)
    places = {edit.steps for edit in edits if not edit.is_removal}
    for edit in edits:
        _check_path(edit, tree, aliases, places)
    return edits


def apply_edits(values: Any, shown: Any, edits: list[Edit]) -> Any:
    """Return a copy of some values with the edits made. `shown` also has the schema's defaults."""
    # Under a key, the whole is replaced like any field.
    holder, defaults = {"": copy.deepcopy(values)}, {"": shown}
    removals = [edit for edit in edits if edit.is_removal]
    assignments = [edit for edit in edits if not (edit.is_removal or edit.is_confirmation)]
    # Rows are added in order, and removed last and from the end, so that every index holds.
    for edit in sorted(assignments, key=_last_index):
        parent, last = _parent_of(("", *edit.steps), holder, defaults)
        if isinstance(parent, list) and not has_step(parent, last):
            parent.append(copy.deepcopy(edit.new))
        else:
            parent[last] = copy.deepcopy(edit.new)
    for edit in sorted(removals, key=_depth_and_index, reverse=True):
        parent, last = _parent_of(("", *edit.steps), holder, defaults)
        del parent[last]
    return holder[""]


def takes_field(name: str, aliases: Aliases) -> bool:
    """Whether an object's schema names a field, or leaves its fields open."""
    return name in aliases.names or not aliases.names or _is_open(aliases)


def unknown_field_error(steps: Steps, aliases: Aliases) -> InvalidInputError:
    """Return the error for some steps that end in a field which the schema lacks."""
    owner = steps[:-1]
    return _path_error(steps, owner, _no_such_field(str(steps[-1]), aliases.at(owner)))


def _expand_columns(path: str, tree: Any, aliases: Aliases) -> Iterator[str]:
    """Spell out a path such as `lines[].period`, which a doubt about a whole column has."""
    before, brackets, after = path.partition("[]")
    rows = value_at(tree, aliases.parse_path(before, tree)) if brackets and after else None
    if not (isinstance(rows, list) and rows):
        yield path
        return
    for index in range(len(rows)):
        yield from _expand_columns(f"{before}[{index}]{after}", tree, aliases)


def _check_no_overlap(edits: list[Edit]) -> None:
    places: set[Steps] = set()
    for edit in sorted(edits, key=lambda edit: len(edit.steps)):
        if is_within(edit.steps, places):
            raise InvalidInputError(
                f"{path_of(edit.steps)} is given twice: by itself, and by another path that has it."
            )
        places.add(edit.steps)


def _check_path(edit: Edit, tree: Any, aliases: Aliases, places: set[Steps]) -> None:
    for depth, step in enumerate(edit.steps):
        if isinstance(step, str):
            problem = _problem_with_field(step, tree, aliases, may_be_computed=edit.is_confirmation)
        elif edit.steps[depth + 1 :] or edit.is_removal:
            problem = _problem_with_row(step, tree, aliases, may_be_new=False)
        else:
            is_next = isinstance(tree, list | None) and step == len(tree or ())
            follows = (*edit.steps[:depth], step - 1) in places
            problem = _problem_with_row(step, tree, aliases, may_be_new=is_next or follows)
        if problem:
            raise _path_error(edit.steps, edit.steps[:depth], problem)
        tree, aliases = value_at(tree, (step,)), aliases.below(step)


def _problem_with_field(
    name: str, tree: Any, aliases: Aliases, *, may_be_computed: bool
) -> str | None:
    if isinstance(tree, list):
        return "is a list, and needs an index."
    if not isinstance(tree, dict | None):
        return "has no fields."
    if may_be_computed and has_step(tree, name):
        return None
    if name in aliases.names or _is_open(aliases):
        return None
    if isinstance(tree, dict) and not aliases.names:
        return None
    return _no_such_field(name, aliases)


def _is_open(aliases: Aliases) -> bool:
    return bool(aliases.shape.keyword("additionalProperties", "patternProperties"))


def _no_such_field(name: str, aliases: Aliases) -> str:
    if close := difflib.get_close_matches(name, aliases.names, n=1):
        return f"has no field {name!r}. Did you mean {close[0]!r}?"
    return f"has no field {name!r}. It has: {', '.join(aliases.names) or '-'}."


def _path_error(steps: Steps, owner: Steps, problem: str) -> InvalidInputError:
    return InvalidInputError(
        f"{path_of(steps)} cannot be corrected. {path_of(owner) or 'The data'} {problem}"
    )


def _problem_with_row(index: int, tree: Any, aliases: Aliases, *, may_be_new: bool) -> str | None:
    if not (isinstance(tree, list) or (tree is None and "array" in aliases.shape.types)):
        return "is no list."
    if may_be_new or has_step(tree, index):
        return None
    count = len(tree or ())
    return f"has {count} rows, counted from 0. To add one, give a whole row for [{count}]."


def _parent_of(steps: Steps, tree: Any, defaults: Any) -> tuple[Any, Step]:
    """Return the list or object that holds a field, and the last step. A missing one is made."""
    for step, following in pairwise(steps):
        defaults = value_at(defaults, (step,))
        if value_at(tree, (step,)) is None:
            empty: Any = [] if isinstance(following, int) else {}
            tree[step] = copy.deepcopy(defaults) or empty
        tree = tree[step]
    return tree, steps[-1]


def _last_index(edit: Edit) -> int:
    last = edit.steps[-1] if edit.steps else 0
    return last if isinstance(last, int) else 0


def _depth_and_index(edit: Edit) -> tuple[int, int]:
    return len(edit.steps), _last_index(edit)
