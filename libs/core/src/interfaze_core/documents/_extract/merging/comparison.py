"""Compares what two windows gave for a list, a row or a text."""

from typing import Any

from ..schema.shape import Shape
from .readings import FieldReadings, Node, Value, values_in
from .voting import comparable, value_key


def is_set_like(before: list[Node], after: list[Node], shape: Shape) -> bool:
    """Whether a list has each thing once, however often it is mentioned, as with parties."""
    if shape.keyword("uniqueItems", "inferred"):
        return True
    if all(value.inferred for value in values_in(after)):
        return True
    if not any(map(_is_often_mentioned, (*before, *after))):
        return False
    return _are_distinct(before) and _are_distinct(after)


def _is_often_mentioned(row: Node) -> bool:
    located = [value for value in values_in(row) if value.positions]
    return bool(located) and all(value.is_often_mentioned for value in located)


def _are_distinct(rows: list[Node]) -> bool:
    return len(set(map(contents_key, rows))) == len(rows)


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
    """Whether another row says all that a row does."""
    if isinstance(row, dict) and isinstance(other, dict):
        return all(is_part_of(child, other.get(name)) for name, child in row.items())
    return not any(values_in(row)) or contents_key(row) == contents_key(other)


def _differing_values(before: Node, after: Node) -> list[tuple[Value, Value]]:
    """Return the values that two rows give for the same field, if they differ."""
    if isinstance(before, dict) and isinstance(after, dict):
        return [
            pair for name in before for pair in _differing_values(before[name], after.get(name))
        ]
    if not (isinstance(before, FieldReadings) and isinstance(after, FieldReadings)):
        return []
    one, other = before.values[-1], after.values[0]
    if one.inferred or comparable(one.value) == comparable(other.value):
        return []
    return [(one, other)]


def differ(before: Node, after: Node) -> bool:
    """Whether two rows give different values for a field."""
    return bool(_differing_values(before, after))


def count_conflicts(before: Node, after: Node) -> int:
    """Count the fields for which two rows read different values from different words."""
    located = [(a, b) for a, b in _differing_values(before, after) if a.positions and b.positions]
    return sum(a.positions.isdisjoint(b.positions) for a, b in located)


def lacks_a_field(row: Node, shape: Shape) -> bool:
    """Whether a row lacks a value that the real schema needs."""
    return isinstance(row, dict) and any(
        name not in row and not shape.field(name).takes_null
        for name in shape.required(dict.fromkeys(row))
    )


def without_guesses(cut: Node, whole: Node) -> Node:
    """Drop what a window guessed of a row that it saw in part, where another saw all of it."""
    if not (isinstance(cut, dict) and isinstance(whole, dict)):
        return cut
    kept = {}
    for name, node in cut.items():
        is_a_guess = isinstance(node, FieldReadings) and not node.values[0].positions
        if not (is_a_guess and name in whole):
            kept[name] = without_guesses(node, whole.get(name))
    return kept


def stitch(before: Value, after: Value) -> Value | None:
    """Return the one text of which two windows each saw a part, or `None` if there is none."""
    if not (isinstance(before.value, str) and isinstance(after.value, str)):
        return None
    if before.positions == after.positions or before.positions.isdisjoint(after.positions):
        return None
    text = _join_overlapping(before.value, after.value)
    if text is None:
        return None
    verified = before.verified and after.verified
    return Value(text, before.positions | after.positions, verified, window=before.window)


def _join_overlapping(before: str, after: str) -> str | None:
    """Join two texts if one holds the other, or if the first ends as the second starts."""
    if comparable(after) in comparable(before):
        return before
    if comparable(before) in comparable(after):
        return after
    words_before, words_after = before.split(), after.split()
    for size in range(len(words_before), 0, -1):
        if words_before[-size:] == words_after[:size]:
            return f"{before.rstrip()} {after.split(None, size)[-1]}"
    return None
