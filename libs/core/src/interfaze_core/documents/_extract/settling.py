"""From a merged reading to plain JSON: one value for each field, and the windows' disputes."""

from collections.abc import Iterator, Mapping
from dataclasses import fields, is_dataclass
from typing import Any

from pydantic import AliasChoices, BaseModel, RootModel

from .readings import FieldReadings, Node, Value, values_in
from .schema import Shape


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
    # Some models write an empty text for null. A part that lacks a signature says `false`.
    given = [group for key, group in groups.items() if key != "''"] or list(groups.values())
    given.sort(key=lambda g: (not any(v.verified or v.value is True for v in g), -len(g)))
    return [group[0].value for group in given]


def plain(node: Node, shape: Shape) -> Any:
    """Return the JSON for a node. A field that no window gave is left to its default."""
    if isinstance(node, FieldReadings):
        return candidates(node)[0]
    if isinstance(node, list):
        most = shape.says("maxItems") if shape.says("inferred") else None
        return [plain(item, shape.item) for item in node[:most]]
    if node is None:
        return [] if "array" in shape.types else {}
    return _plain_object(node, shape)


def _plain_object(node: dict[str, Node], shape: Shape) -> dict[str, Any]:
    found = {
        name: plain(child, shape.field(name))
        for name, child in node.items()
        if isinstance(child, list) or any(values_in(child))
    }
    for name in shape.required(found):
        field = shape.field(name)
        if name in found:
            continue
        if field.takes_null:
            found[name] = None
        elif field.types and field.types <= {"array", "object"}:
            found[name] = plain(node.get(name), field) or _empty(field)
    return found


def _empty(shape: Shape) -> Any:
    if "array" in shape.types:
        return []
    return {name: None for name in shape.required({}) if shape.field(name).takes_null}


def written_texts(node: Node, path: str = "") -> Iterator[tuple[str, FieldReadings]]:
    """Yield the inferred texts outside lists on which windows differ, such as a summary."""
    if isinstance(node, FieldReadings) and node.values[0].inferred and candidates(node)[1:]:
        yield path, node
    elif isinstance(node, dict):
        for name, child in node.items():
            yield from written_texts(child, f"{path}.{name}" if path else name)


def origins(data: Any, node: Node, path: str = "") -> Iterator[tuple[str, FieldReadings | None]]:
    """Yield the paths in the user's object, each with its leaf, or `None` for a default."""
    while isinstance(data, RootModel):
        data = data.root
    if isinstance(node, list):
        yield from _origins_in_list(data, node, path)
    elif isinstance(node, dict):
        yield from _origins_in_object(data, node, path)
    else:
        yield path, node


def _origins_in_list(
    data: Any, node: list[Node], path: str
) -> Iterator[tuple[str, FieldReadings | None]]:
    items = list(data) if isinstance(data, list | tuple) else []
    if len(items) != len(node):  # A validator may have dropped items, and a set has no order.
        yield from _under(path, node)
        return
    for index, (item, child) in enumerate(zip(items, node, strict=True)):
        yield from origins(item, child, f"{path}[{index}]")


def _origins_in_object(
    data: Any, node: dict[str, Node], path: str
) -> Iterator[tuple[str, FieldReadings | None]]:
    unclaimed = dict(node)
    for name, keys, value, is_default in _fields(data, node):
        below = f"{path}.{name}" if path else str(name)
        key = next((key for key in keys if key in node), None)
        if key is not None:
            yield from origins(value, unclaimed.pop(key, None), below)
        elif is_default:
            yield below, None
    yield from _under(path, list(unclaimed.values()))


def _under(path: str, nodes: list[Node]) -> Iterator[tuple[str, FieldReadings]]:
    """Yield leaves that have no path of their own under their parent's."""
    for node in nodes:
        yield from ((path, leaf) for _, leaf in origins(None, node) if leaf)


def _fields(data: Any, node: Mapping[str, Node]) -> Iterator[tuple[Any, list[Any], Any, bool]]:
    if isinstance(data, BaseModel):
        for name, value in data:
            info = type(data).model_fields.get(name)
            alias = info and info.validation_alias
            aliases = alias.choices if isinstance(alias, AliasChoices) else [alias]
            keys = [key for key in (*aliases, name) if isinstance(key, str)]
            yield name, keys, value, name not in data.model_fields_set
    elif is_dataclass(data):
        for field in fields(data):
            yield field.name, [field.name], getattr(data, field.name), field.name not in node
    elif isinstance(data, Mapping):
        yield from ((name, [str(name)], value, False) for name, value in data.items())
