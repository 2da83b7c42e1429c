"""Turns a merged reading into JSON. Where windows disagree on a field, they vote."""

from collections.abc import Iterator
from typing import Any

from ..schema.paths import field_path
from ..schema.shape import Shape
from .readings import FieldReadings, Node, Value, values_in


def comparable(value: Any) -> Any:
    """Return a value without the case and spacing of a text."""
    return " ".join(value.casefold().split()) if isinstance(value, str) else value


def value_key(value: Any) -> str:
    """Return a key that equal values share, as 100 and 100.0 do."""
    content = comparable(value)
    is_exact_as_a_float = type(content) is int and abs(content) < 2**53
    return repr(float(content) if is_exact_as_a_float else content)


def candidates(leaf: FieldReadings) -> list[Any]:
    """Return a field's distinct values: the verified first, then the most given, then in order."""
    groups: dict[str, list[Value]] = {}
    for value in leaf.values:
        groups.setdefault(value_key(value.value), []).append(value)
    # Some models write an empty text for null.
    given = [group for key, group in groups.items() if key != "''"] or list(groups.values())
    given.sort(key=_rank)
    return [group[0].value for group in given]


def _rank(group: list[Value]) -> tuple[bool, int]:
    # `true` counts as verified, since a window that lacks a signature says `false`.
    is_verified = any(value.verified or value.value is True for value in group)
    return not is_verified, -len(group)


def to_json(node: Node, shape: Shape) -> Any:
    """Return the JSON for a node. A field that no window gave is left to its default."""
    if isinstance(node, FieldReadings):
        return candidates(node)[0]
    if isinstance(node, list):
        most = shape.keyword("maxItems") if shape.keyword("inferred") else None
        return [to_json(item, shape.item) for item in node[:most]]
    if node is None:
        return [] if "array" in shape.types else {}
    return _object_to_json(node, shape)


def _object_to_json(node: dict[str, Node], shape: Shape) -> dict[str, Any]:
    found = {
        name: to_json(child, shape.field(name))
        for name, child in node.items()
        if isinstance(child, list) or any(values_in(child))
    }
    for name in shape.required(found):
        if name in found:
            continue
        field = shape.field(name)
        if field.takes_null:
            found[name] = None
        elif field.types and field.types <= {"array", "object"}:
            found[name] = to_json(node.get(name), field) or _empty(field)
    return found


def _empty(shape: Shape) -> Any:
    if "array" in shape.types:
        return []
    return {name: None for name in shape.required({}) if shape.field(name).takes_null}


def differing_inferred_texts(node: Node, path: str = "") -> Iterator[tuple[str, FieldReadings]]:
    """Yield the inferred texts outside lists on which windows differ, such as a summary."""
    if isinstance(node, FieldReadings) and node.values[0].inferred and len(candidates(node)) > 1:
        yield path, node
    elif isinstance(node, dict):
        for name, child in node.items():
            yield from differing_inferred_texts(child, field_path(path, name))
