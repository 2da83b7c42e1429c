"""A window's answer as a tree, in which each value knows the words that it was read from."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from ...results import Evidence, Page, ground
from .schema import Schema, Shape
from .windows import Window

Spot: TypeAlias = tuple[int, int]
"""A word of the document: the number of its line, and where it starts in that."""

_MARKUP = re.compile(r"(?i)</?(?:table|thead|tbody|tr|td|th|br)\b[^<>]*>|\*\*|\|")
# Some scripts put no space between words.
_WORD = re.compile(r"[\u3000-\u9fff]|[^\s\u3000-\u9fff]+")
_CHAR_WIDTH, _LINE_HEIGHT, _LINE_STEP = 8, 14, 20


@dataclass(slots=True)
class Value:
    """What one window gave for a field."""

    value: Any
    spots: frozenset[Spot] = frozenset()
    verified: bool = False
    inferred: bool = False
    """Whether it is text that the model wrote itself, such as a summary."""


@dataclass(slots=True)
class Leaf:
    """What each window gave for a field."""

    values: list[Value] = field(default_factory=list)


Node: TypeAlias = "Leaf | dict[str, Node] | list[Node] | None"


def reading_of(answer: Any, window: Window, schema: Schema, *, locate: bool) -> Node:
    """Return an answer without its nulls. Only with `locate` do its values have their spots."""
    layout = _Layout(window) if locate and isinstance(answer, dict | list) else None
    evidence = ground(answer, layout.page, schema=schema.given) if layout else {}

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
                Leaf([Value(None)]) if item is None else item
                for item in items
                if any(values_in(item)) or isinstance(item, list) or (keeps_nulls and item is None)
            ]
        if value is None:
            return None
        if not layout or not (found := evidence.get(path)):
            return Leaf([Value(value)])
        is_text = isinstance(value, str) and value.strip() and not shape.says("enum", "const")
        inferred = bool(is_text) and found.status == "unchecked"
        return Leaf([Value(value, layout.spots(found), found.verified, inferred)])

    return node(answer, "", schema.shape)


def values_in(node: Node) -> Iterator[Value]:
    """Yield every value below a node."""
    if isinstance(node, Leaf):
        yield from node.values
    elif node:
        for child in node.values() if isinstance(node, dict) else node:
            yield from values_in(child)


class _Layout:
    """A window's text set as one page, so that a match's box tells which words it covers."""

    def __init__(self, window: Window) -> None:
        self._numbers = window.numbers
        texts = [
            _MARKUP.sub(lambda mark: " " * len(mark[0]), window.lines[number].text)
            for number in self._numbers
        ]
        self._words = [list(_WORD.finditer(text)) for text in texts]
        lines = [
            {
                "text": " ".join(texts[row].split()),
                "words": [{"text": word[0], **_box(row, *word.span())} for word in words],
                **_box(row, words[0].start(), words[-1].end()),
            }
            for row, words in enumerate(self._words)
            if words
        ]
        self.page = Page({"lines": lines}, 1)

    def spots(self, found: Evidence) -> frozenset[Spot]:
        if not (found.match and found.match.box) or found.status == "misplaced":
            return frozenset()
        left, top, right, bottom = found.match.box.rect
        return frozenset(
            (self._numbers[row], word.start())
            for row in range(int(top // _LINE_STEP), int(bottom // _LINE_STEP) + 1)
            for word in self._words[row]
            if left < word.end() * _CHAR_WIDTH and word.start() * _CHAR_WIDTH < right
        )


def _box(row: int, start: int, end: int) -> dict[str, int]:
    return {
        "top_left_x": start * _CHAR_WIDTH,
        "top_left_y": row * _LINE_STEP,
        "bottom_right_x": end * _CHAR_WIDTH,
        "bottom_right_y": row * _LINE_STEP + _LINE_HEIGHT,
    }
