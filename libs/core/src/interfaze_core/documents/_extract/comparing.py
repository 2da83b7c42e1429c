"""Compares what two windows gave for a list, a row or a text."""

from typing import Any

from .readings import FieldReadings, Node, Value, values_in
from .schema import Shape
from .settling import comparable, value_key


def names_things(before: list[Node], after: list[Node], shape: Shape) -> bool:
    """Whether a list has each thing once, however often it is mentioned, as with parties."""
    if shape.says("uniqueItems", "inferred") or all(v.inferred for v in values_in(after)):
        return True
    is_shown = any(
        values and all(value.is_often_mentioned for value in values)
        for row in (*before, *after)
        for values in [[v for v in values_in(row) if v.spots]]
    )
    return is_shown and all(
        len(set(map(contents_key, rows))) == len(rows) for rows in (before, after)
    )


def contents(node: Node) -> Any:
    """Return what was read for a node, without inferred text."""
    if isinstance(node, FieldReadings):
        return None if node.values[0].inferred else comparable(node.values[0].value)
    if isinstance(node, dict):
        return {name: contents(child) for name, child in node.items()}
    return [contents(child) for child in node or ()]


def contents_key(row: Node) -> str:
    """Return all that a row says, as a key."""
    if isinstance(row, FieldReadings):
        return value_key(row.values[0].value)
    if isinstance(row, dict):
        return repr(sorted((name, contents_key(child)) for name, child in row.items()))
    return repr([contents_key(child) for child in row or ()])


def is_part_of(row: Node, other: Node) -> bool:
    """Say whether another row says all that a row does."""
    if isinstance(row, dict) and isinstance(other, dict):
        return all(is_part_of(child, other.get(name)) for name, child in row.items())
    return not any(values_in(row)) or contents_key(row) == contents_key(other)


def _pairs(before: Node, after: Node) -> list[tuple[Value, Value]]:
    """Return the values that two rows give for the same field, if they differ."""
    if isinstance(before, dict) and isinstance(after, dict):
        return [pair for name in before for pair in _pairs(before[name], after.get(name))]
    if not (isinstance(before, FieldReadings) and isinstance(after, FieldReadings)):
        return []
    one, other = before.values[-1], after.values[0]
    return (
        [] if one.inferred or comparable(one.value) == comparable(other.value) else [(one, other)]
    )


def differ(before: Node, after: Node) -> bool:
    """Say whether two rows give different values for a field."""
    return bool(_pairs(before, after))


def clashes(before: Node, after: Node) -> int:
    """Count the fields that two rows read from different words."""
    pairs = _pairs(before, after)
    return sum(bool(a.spots and b.spots and not a.spots & b.spots) for a, b in pairs)


def lacks_a_field(row: Node, shape: Shape) -> bool:
    """Say whether a row lacks a value that the real schema needs."""
    return isinstance(row, dict) and any(
        name not in row and not shape.field(name).takes_null
        for name in shape.required(dict.fromkeys(row))
    )


def without_guesses(cut: Node, whole: Node) -> Node:
    """Drop what a window said of a row that it saw in part, where another saw all of it."""
    if not (isinstance(cut, dict) and isinstance(whole, dict)):
        return cut
    return {
        name: without_guesses(node, whole.get(name))
        for name, node in cut.items()
        if not (isinstance(node, FieldReadings) and name in whole and not node.values[0].spots)
    }


def stitched(before: Value, after: Value) -> Value | None:
    """Return the one text of which two windows each saw a part."""
    are_texts = isinstance(before.value, str) and isinstance(after.value, str)
    if not are_texts or not before.spots & after.spots or before.spots == after.spots:
        return None
    one, other = before.value.split(), after.value.split()
    text = None
    if comparable(after.value) in comparable(before.value):
        text = before.value
    elif comparable(before.value) in comparable(after.value):
        text = after.value
    elif size := next((n for n in range(len(one), 0, -1) if one[-n:] == other[:n]), 0):
        text = f"{before.value.rstrip()} {after.value.split(None, size)[-1]}"
    verified = before.verified and after.verified
    if text is None:
        return None
    return Value(text, before.spots | after.spots, verified, window=before.window)
