"""A window's answer as a tree, in which each value knows the words that it was read from."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from ...results import Evidence
from .schema import Schema, Shape
from .spots import Spot, located
from .windows import Window


@dataclass(slots=True)
class Value:
    """What one window gave for a field."""

    value: Any
    spots: frozenset[Spot] = frozenset()
    verified: bool = False
    inferred: bool = False
    """Whether it is text that the model wrote itself, such as a summary."""
    is_often_mentioned: bool = False
    """Whether the window's text has it more often than its answer, by more than two cut rows."""
    window: int | None = None
    """The first line of the window that gave it."""


@dataclass(slots=True)
class FieldReadings:
    """What each window gave for a field."""

    values: list[Value] = field(default_factory=list)


Node: TypeAlias = "FieldReadings | dict[str, Node] | list[Node] | None"


def reading_of(answer: Any, window: Window, schema: Schema, *, locate: bool) -> Node:
    """Return an answer without its nulls. Only with `locate` do its values have their spots."""
    evidence: dict[str, Evidence] = {}
    spots: dict[str, frozenset[Spot]] = {}
    if locate and isinstance(answer, dict | list):
        evidence, spots = located(answer, window, schema.given)
    text, listed = window.text, "\n".join(str(found.value) for found in evidence.values())

    def node(value: Any, path: str, shape: Shape) -> Node:
        if isinstance(value, dict):
            fields = {
                name: node(item, f"{path}.{name}" if path else name, shape.field(name))
                for name, item in value.items()
            }
            return {name: item for name, item in fields.items() if item is not None}
        if isinstance(value, list) and not shape.says("prefixItems"):
            items = [node(item, f"{path}[{i}]", shape.item) for i, item in enumerate(value)]
            keeps_nulls = "null" in shape.item.types
            return [
                FieldReadings([Value(None)]) if item is None else item
                for item in items
                if any(values_in(item)) or isinstance(item, list) or (keeps_nulls and item is None)
            ]
        if value is None:
            return None
        if not (found := evidence.get(path)):
            return FieldReadings([Value(value, window=window.start)])
        is_text = isinstance(value, str) and bool(value.strip()) and not shape.says("enum", "const")
        inferred = is_text and found.status == "unchecked"
        often = is_text and text.count(value) > listed.count(value) + 2
        return FieldReadings(
            [Value(value, spots[path], found.verified, inferred, often, window.start)]
        )

    return node(answer, "", schema.shape)


def values_in(node: Node) -> Iterator[Value]:
    """Yield every value below a node."""
    if isinstance(node, FieldReadings):
        yield from node.values
    elif node:
        for child in node.values() if isinstance(node, dict) else node:
            yield from values_in(child)
