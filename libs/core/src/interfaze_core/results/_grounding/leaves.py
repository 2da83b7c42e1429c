"""Flattens extracted data into its leaves: the single values, each with its path.

The data is walked beside its schema (`schemas`), which shows the values that are not to be checked:
enums, and fields that are marked as inferred.
"""

import dataclasses
from collections.abc import Iterator, Mapping, Sequence, Set
from enum import Enum
from typing import Any, NamedTuple, get_origin

from pydantic import BaseModel, RootModel

from ..._errors import InvalidInputError
from .schemas import FieldSchema, choices_of, expand_schemas, field_schemas, is_marked_inferred


class Leaf(NamedTuple):
    """One value, and where it is in the data."""

    path: str
    value: Any
    checked: bool
    """Whether a document should print it."""
    label: str
    """The name of its field, with any alias or title."""
    parent: str
    """The path of the object that holds it."""
    item: str
    """The path of the list item that it belongs to. Empty if it is in no list."""


def leaves_of(data: object, schema: object = None) -> list[Leaf]:
    """Return the leaves in the data's own order."""
    if _children(data) is None:
        raise InvalidInputError(
            "The data must be a Pydantic model, a dataclass, a dict or a list, "
            f"not a {type(data).__name__}."
        )
    if not (schema is None or isinstance(schema, Mapping | type) or get_origin(schema)):
        raise InvalidInputError(
            f"schema must be a class or a JSON Schema, not a {type(schema).__name__}."
        )
    top = Leaf(path="", value=data, checked=True, label="", parent="", item="")
    try:
        return list(_walk(top, [schema], schema))
    except RecursionError:
        raise InvalidInputError("The data or its schema contains itself.") from None


def _walk(node: Leaf, schemas: list[Any], root_schema: Any) -> Iterator[Leaf]:
    """Yield the leaves under a node. Any of `schemas` may describe it."""
    value = node.value
    if isinstance(value, BaseModel) or dataclasses.is_dataclass(value):
        schemas = [*schemas, type(value)]
    options = list(expand_schemas(schemas, root_schema))
    if any(map(is_marked_inferred, options)):
        node = node._replace(checked=False)
    while isinstance(value, RootModel):
        value = value.root
    children = _children(value)
    if children is None:
        yield node._replace(value=value, checked=node.checked and _can_be_printed(value, options))
        return
    is_list = isinstance(value, Sequence | Set)
    for key, child in children:
        fields = field_schemas(options, key, is_list=is_list)
        below = _item_node(node, key, child) if is_list else _field_node(node, key, child, fields)
        yield from _walk(below, [field.schema for field in fields], root_schema)


def _item_node(parent: Leaf, index: Any, value: Any) -> Leaf:
    path = f"{parent.path}[{index}]"
    # A list of plain values within an item, such as its tags, is printed in that item's row.
    is_a_tag = parent.item and _children(value) is None
    item = parent.item if is_a_tag else path
    return Leaf(path, value, parent.checked, parent.label, parent.path, item)


def _field_node(parent: Leaf, key: Any, value: Any, fields: list[FieldSchema]) -> Leaf:
    path = f"{parent.path}.{key}" if parent.path else str(key)
    names = [str(key)]
    for field in fields:
        names += field.names
    label = " ".join(dict.fromkeys(names))
    if parent.item:
        label = f"{parent.label} {label}"
    checked = parent.checked and not any(field.inferred for field in fields)
    return Leaf(path, value, checked, label, parent.path, parent.item)


def _children(value: Any) -> list[tuple[Any, Any]] | None:
    """Return the keys or indexes of a container with their values, or `None` for a leaf."""
    if isinstance(value, str | int | float | bytes | bytearray | type):
        return None
    if isinstance(value, Mapping):
        return list(value.items())
    if isinstance(value, BaseModel):
        return list(value)
    if dataclasses.is_dataclass(value):
        return [(field.name, getattr(value, field.name)) for field in dataclasses.fields(value)]
    if isinstance(value, Set):
        return list(enumerate(sorted(value, key=str)))
    return list(enumerate(value)) if isinstance(value, Sequence) else None


def _can_be_printed(value: Any, options: list[Any]) -> bool:
    if value is None or isinstance(value, bool | Enum | bytes | bytearray):
        return False
    if isinstance(value, str) and not value.strip():
        return False
    return not any(value in choices_of(option) for option in options)
