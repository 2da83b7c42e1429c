"""A field's path, such as `lines[2].amount`, and the steps through JSON that it stands for."""

import re
from typing import Any, TypeAlias

from .aliases import Aliases, Step

Steps: TypeAlias = tuple[Step, ...]

_INDEX = re.compile(r"\[(\d{1,9})\]")
_NAME = re.compile(r"[^.\[]*")


def steps_of(path: str, tree: Any, aliases: Aliases) -> Steps:
    """Return a path's steps, with a field's name in place of its alias. They may lead nowhere."""
    steps: list[Step] = []
    while path:
        step: Step
        if not isinstance(tree, dict) and (index := _INDEX.match(path)):
            step, path = int(index[1]), path[index.end() :]
        else:
            path = path.removeprefix(".") if steps else path
            key = _first_key(path, tree, aliases)
            step, path = aliases.name_of(key), path[len(key) :]
        steps.append(step)
        tree, aliases = at(tree, (step,)), aliases.below(step)
    return tuple(steps)


def path_of(steps: Steps) -> str:
    """Undo `steps_of`."""
    parts = (f"[{step}]" if isinstance(step, int) else f".{step}" for step in steps)
    return "".join(parts).removeprefix(".")


def at(tree: Any, steps: Steps) -> Any:
    """Return what some steps lead to, or `None`."""
    for step in steps:
        if not has(tree, step):
            return None
        tree = tree[step]
    return tree


def has(tree: Any, step: Step) -> bool:
    """Whether an object has a field, or a list a row."""
    if isinstance(step, int):
        return isinstance(tree, list) and step < len(tree)
    return isinstance(tree, dict) and step in tree


def is_within(steps: Steps, places: set[Steps]) -> bool:
    """Whether some steps lead to one of the places, or to something inside it."""
    return any(steps[:length] in places for length in range(len(steps) + 1))


def row_of(path: str) -> str:
    """Return the path of the row that a field is in, or `""`."""
    return path[: path.rfind("]") + 1]


def column_of(path: str) -> str:
    """Return the path that stands for a field in all rows, such as `lines[].amount`."""
    return _INDEX.sub("[]", path)


def _first_key(path: str, tree: Any, aliases: Aliases) -> str:
    """A key may itself hold a full stop or a bracket, as `Inv. no` does."""
    known = [*aliases.shape.names, *(tree if isinstance(tree, dict) else ())]
    fitting = [key for key in known if path == key or path.startswith((f"{key}.", f"{key}["))]
    plain = _NAME.match(path)
    return max(fitting, key=len, default="") or (plain and plain[0]) or path
