"""A field's path, such as `lines[2].amount`, and the steps through JSON that it stands for."""

import re
from typing import Any, TypeAlias

Step: TypeAlias = str | int
"""A field's name or a row's index."""
Steps: TypeAlias = tuple[Step, ...]

INDEX = re.compile(r"\[(\d{1,9})\]")


def path_of(steps: Steps) -> str:
    """Return the path for some steps. `Aliases.parse_path` does the reverse."""
    parts = (f"[{step}]" if isinstance(step, int) else f".{step}" for step in steps)
    return "".join(parts).removeprefix(".")


def field_path(path: str, name: str) -> str:
    """Return the path of a field of the object at a path."""
    return f"{path}.{name}" if path else name


def value_at(tree: Any, steps: Steps) -> Any:
    """Return what some steps lead to, or `None`."""
    for step in steps:
        if not has_step(tree, step):
            return None
        tree = tree[step]
    return tree


def has_step(tree: Any, step: Step) -> bool:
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
    return INDEX.sub("[]", path)
