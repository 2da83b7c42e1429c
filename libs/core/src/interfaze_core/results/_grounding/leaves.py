"""Walks extracted data beside its schema, and yields each leaf."""

import dataclasses
import types
import typing
from collections.abc import Iterator, Mapping, Sequence, Set
from enum import Enum
from functools import lru_cache
from typing import Annotated, Any, Literal, NamedTuple, get_args, get_origin

from pydantic import BaseModel, RootModel
from pydantic.fields import FieldInfo

from ..._errors import InvalidInputError
from ..._request.schemas import referred_to

INFERRED = "inferred"


class Leaf(NamedTuple):
    """One value, and where it hangs in the data."""

    path: str
    value: Any
    checked: bool
    label: str
    """The name of its field, with any alias or title."""
    parent: str
    """The path of the object that holds it."""
    item: str
    """The path of the list item that it belongs to. Empty if it is in no list."""


class _Field(NamedTuple):
    schema: Any
    inferred: bool = False
    names: tuple[str, ...] = ()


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
    try:
        return list(_walk(Leaf("", data, True, "", "", ""), [schema], schema))
    except RecursionError:
        raise InvalidInputError("The data or its schema contains itself.") from None


def _walk(at: Leaf, schemas: list[Any], root: Any) -> Iterator[Leaf]:
    value = at.value
    if isinstance(value, BaseModel) or dataclasses.is_dataclass(value):
        schemas = [*schemas, type(value)]
    options = [option for schema in schemas for option in _options(schema, root)]
    checked = at.checked and not any(map(_is_marked, options))
    while isinstance(value, RootModel):
        value = value.root
    children = _children(value)
    if children is None:
        yield at._replace(value=value, checked=checked and _can_be_printed(value, options))
        return
    is_list = isinstance(value, Sequence | Set)
    for key, child in children:
        fields = [found for option in options if (found := _field(option, key, is_list))]
        is_checked = checked and not any(field.inferred for field in fields)
        below = _item_of(at, key, child) if is_list else _field_of(at, key, child, fields)
        below = below._replace(checked=is_checked)
        yield from _walk(below, [field.schema for field in fields], root)


def _item_of(parent: Leaf, index: Any, value: Any) -> Leaf:
    path = f"{parent.path}[{index}]"
    # The tags of a row stand in that row, and are no rows themselves.
    item = parent.item if parent.item and _children(value) is None else path
    return Leaf(path, value, True, parent.label, parent.path, item)


def _field_of(parent: Leaf, key: Any, value: Any, fields: list["_Field"]) -> Leaf:
    path = f"{parent.path}.{key}" if parent.path else str(key)
    names = [str(key), *(name for field in fields for name in field.names)]
    label = " ".join(dict.fromkeys(names))
    if parent.item:
        label = f"{parent.label} {label}"
    return Leaf(path, value, True, label, parent.path, parent.item)


def _children(value: Any) -> list[tuple[Any, Any]] | None:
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
    return not any(value in _choices(option) for option in options)


def _choices(option: Any) -> Sequence[Any]:
    if isinstance(option, Mapping):
        return [option["const"]] if "const" in option else option.get("enum") or ()
    if get_origin(option) is Literal:
        return get_args(option)
    return [member.value for member in option] if _is_a(option, Enum) else ()


def _options(schema: Any, root: Any) -> Iterator[Any]:
    """Yield a schema, and all that it stands for through unions, references and wrappers."""
    if schema is None:
        return
    yield schema
    inner: Sequence[Any] = ()
    if isinstance(schema, Mapping):
        inner = [part for key in ("anyOf", "oneOf", "allOf") for part in schema.get(key, ())]
        inner.append(_target(schema.get("$ref"), root))
        if schema is root:  # As in a tool's definition, or a response format.
            inner += [schema.get(key) for key in ("function", "json_schema")]
        inner += [schema.get(key) for key in ("parameters", "schema")]
    elif get_origin(schema) in (typing.Union, types.UnionType, Annotated):
        inner = get_args(schema)
    elif _is_a(schema, RootModel):
        inner = [schema.model_fields["root"].annotation]
    elif type(schema).__name__ == "TypeAliasType":
        inner = [schema.__value__]
    for part in inner:
        yield from _options(part, root)


def _target(reference: Any, root: Any) -> Any:
    if reference is None:
        return None
    for key in ("function", "parameters", "json_schema", "schema"):
        root = root.get(key, root) if isinstance(root, Mapping) else root
    return referred_to(reference, root)


def _is_marked(option: Any) -> bool:
    marks = option.json_schema_extra if isinstance(option, FieldInfo) else option
    return isinstance(marks, Mapping) and marks.get(INFERRED) is True


def _field(option: Any, key: Any, is_list: bool) -> _Field | None:
    if isinstance(option, Mapping):
        if is_list:
            first = option.get("prefixItems", ())
            return _Field(first[key] if key < len(first) else option.get("items"))
        return _Field(option.get("properties", {}).get(key, option.get("additionalProperties")))
    origin, arguments = get_origin(option), get_args(option)
    if origin is tuple and is_list and ... not in arguments:
        return _Field(arguments[key]) if key < len(arguments) else None
    if arguments and _is_a(origin, Sequence | Set if is_list else Mapping):
        return _Field(arguments[0 if is_list else -1])
    return _fields_of(option).get(key) if isinstance(option, type) else None


@lru_cache(maxsize=256)
def _fields_of(cls: type) -> dict[str, _Field]:
    """Return a class's fields, by name and by alias."""
    found: dict[str, _Field] = {}
    if issubclass(cls, BaseModel):
        for name, info in cls.model_fields.items():
            aliases = (name, info.alias, info.validation_alias, info.serialization_alias)
            names = tuple(alias for alias in aliases if isinstance(alias, str))
            found |= dict.fromkeys(names, _Field(info.annotation, _is_marked(info), names))
        return found
    found = {name: _Field(hint) for name, hint in _hints(cls).items()}
    for field in dataclasses.fields(cls) if dataclasses.is_dataclass(cls) else ():
        if _is_marked(field.metadata) or _is_marked(field.default):
            found[field.name] = _Field(None, inferred=True)
    return found


def _hints(cls: type) -> dict[str, Any]:
    # A class defined in a function may name others that cannot be looked up from here.
    unknown: dict[str, Any] = {}
    while True:
        try:
            hints = typing.get_type_hints(cls, localns=unknown, include_extras=True)
        except NameError as error:
            if not error.name or error.name in unknown:
                return {}
            unknown[error.name] = Any
        except TypeError:
            return {}
        else:
            optional = (typing.Required, typing.NotRequired)
            return {n: get_args(h)[0] if get_origin(h) in optional else h for n, h in hints.items()}


def _is_a(value: Any, kind: Any) -> bool:
    return isinstance(value, type) and issubclass(value, kind)
