"""Walks the validated object beside the merged reading, to find what each field was made from.

The two may differ: the object has field names and defaults, and a validator may have changed it.
"""

from collections.abc import Iterator, Mapping
from dataclasses import fields, is_dataclass
from typing import Any, NamedTuple

from pydantic import AliasChoices, BaseModel, RootModel

from ..merging.readings import FieldReadings, Node
from ..schema.paths import field_path


class Origin(NamedTuple):
    """A field of the user's object."""

    path: str
    readings: FieldReadings | None
    """What the windows gave for it. `None` if it has the schema's default."""


class _Field(NamedTuple):
    name: str
    keys: list[str]
    """Those under which an answer may have it."""
    value: Any
    is_default: bool


def origins(data: Any, node: Node, path: str = "") -> Iterator[Origin]:
    """Yield the origin of each field in the user's object."""
    while isinstance(data, RootModel):
        data = data.root
    if isinstance(node, list):
        yield from _origins_in_list(data, node, path)
    elif isinstance(node, dict):
        yield from _origins_in_object(data, node, path)
    else:
        yield Origin(path, node)


def _origins_in_list(data: Any, node: list[Node], path: str) -> Iterator[Origin]:
    items = list(data) if isinstance(data, list | tuple) else []
    if len(items) != len(node):  # A validator may have dropped items, and a set has no order.
        yield from _under_parent(path, node)
        return
    for index, (item, child) in enumerate(zip(items, node, strict=True)):
        yield from origins(item, child, f"{path}[{index}]")


def _origins_in_object(data: Any, node: dict[str, Node], path: str) -> Iterator[Origin]:
    unclaimed = dict(node)
    for field in _fields_of(data, node):
        below = field_path(path, field.name)
        key = next((key for key in field.keys if key in node), None)
        if key is not None:
            yield from origins(field.value, unclaimed.pop(key, None), below)
        elif field.is_default:
            yield Origin(below, None)
    yield from _under_parent(path, list(unclaimed.values()))


def _under_parent(path: str, nodes: list[Node]) -> Iterator[Origin]:
    """Yield readings that have no path of their own under their parent's."""
    for node in nodes:
        for origin in origins(None, node):
            if origin.readings:
                yield Origin(path, origin.readings)


def _fields_of(data: Any, node: Mapping[str, Node]) -> Iterator[_Field]:
    if isinstance(data, BaseModel):
        for name, value in data:
            yield _Field(name, _keys_of(type(data), name), value, name not in data.model_fields_set)
    elif is_dataclass(data):
        for name in (field.name for field in fields(data)):
            yield _Field(name, [name], getattr(data, name), name not in node)
    elif isinstance(data, Mapping):
        for key, value in data.items():
            yield _Field(str(key), [str(key)], value, False)


def _keys_of(model: type[BaseModel], name: str) -> list[str]:
    info = model.model_fields.get(name)
    alias = info and info.validation_alias
    aliases = alias.choices if isinstance(alias, AliasChoices) else [alias]
    return [key for key in (*aliases, name) if isinstance(key, str)]
