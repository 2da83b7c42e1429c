"""A reading: a window's answer as a tree, whose values know the words they were read from."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from ..schema import Schema
from ..schema.paths import field_path
from ..schema.shape import Shape
from ..windows.window import Window
from .positions import Located, Position, locate_values

# A window may cut off a row at each end, which its answer then lacks.
_MOST_CUT_ROWS = 2


@dataclass(slots=True)
class Value:
    """What one window gave for a field."""

    value: Any
    positions: frozenset[Position] = frozenset()
    verified: bool = False
    inferred: bool = False
    """Whether it is text that the model wrote itself, such as a summary."""
    is_often_mentioned: bool = False
    """Whether the window's text has it more often than its answer does, as it may a name."""
    window: int | None = None
    """The first line of the window that gave it."""


@dataclass(slots=True)
class FieldReadings:
    """What each window gave for a field."""

    values: list[Value] = field(default_factory=list)


Node: TypeAlias = "FieldReadings | dict[str, Node] | list[Node] | None"


def reading_of(answer: Any, window: Window, schema: Schema, *, locate: bool) -> Node:
    """Return an answer without its nulls. Only with `locate` do its values have positions."""
    located = Located({}, {})
    if locate and isinstance(answer, dict | list):
        located = locate_values(answer, window, schema.given)
    return _TreeBuilder(window, located).node(answer, "", schema.shape)


class _TreeBuilder:
    def __init__(self, window: Window, located: Located) -> None:
        self._window, self._located = window, located
        self._answer_text = "\n".join(str(found.value) for found in located.evidence.values())

    def node(self, value: Any, path: str, shape: Shape) -> Node:
        if value is None:
            return None
        if isinstance(value, dict):
            return self._object(value, path, shape)
        # A tuple is one value: its items are no rows.
        if isinstance(value, list) and not shape.keyword("prefixItems"):
            return self._list(value, path, shape)
        return FieldReadings([self._value(value, path, shape)])

    def _object(self, fields: dict[str, Any], path: str, shape: Shape) -> Node:
        nodes = {
            name: self.node(value, field_path(path, name), shape.field(name))
            for name, value in fields.items()
        }
        return {name: node for name, node in nodes.items() if node is not None}

    def _list(self, items: list[Any], path: str, shape: Shape) -> Node:
        keeps_nulls = "null" in shape.item.types
        nodes: list[Node] = []
        for index, item in enumerate(items):
            node = self.node(item, f"{path}[{index}]", shape.item)
            if node is None and keeps_nulls:
                nodes.append(FieldReadings([Value(None)]))
            elif isinstance(node, list) or any(values_in(node)):
                nodes.append(node)
        return nodes

    def _value(self, value: Any, path: str, shape: Shape) -> Value:
        evidence = self._located.evidence.get(path)
        if not evidence:
            return Value(value, window=self._window.start)
        is_text = isinstance(value, str) and bool(value.strip())
        is_free_text = is_text and not shape.keyword("enum", "const")
        return Value(
            value,
            positions=self._located.positions[path],
            verified=evidence.verified,
            inferred=is_free_text and evidence.status == "unchecked",
            is_often_mentioned=is_free_text and self._is_often_mentioned(value),
            window=self._window.start,
        )

    def _is_often_mentioned(self, text: str) -> bool:
        return self._window.text.count(text) > self._answer_text.count(text) + _MOST_CUT_ROWS


def values_in(node: Node) -> Iterator[Value]:
    """Yield every value below a node."""
    if isinstance(node, FieldReadings):
        yield from node.values
    elif node:
        for child in node.values() if isinstance(node, dict) else node:
            yield from values_in(child)
