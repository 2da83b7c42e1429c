"""Reads what `ground` needs of a schema: a field's own schema, its choices and its `inferred` mark.

A schema is a JSON Schema or a Python annotation: a Pydantic model, a dataclass, a `TypedDict`, or
any generic of those.
"""

import dataclasses
import types
import typing
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from enum import Enum
from functools import lru_cache
from typing import Annotated, Any, Literal, NamedTuple, get_args, get_origin

from pydantic import BaseModel, RootModel
from pydantic.fields import FieldInfo

from ..._request.schemas import referred_to

INFERRED = "inferred"


class FieldSchema(NamedTuple):
    """What a schema says of one field of an object, or one item of a list."""

    schema: Any
    inferred: bool = False
    names: tuple[str, ...] = ()
    """The field's name and aliases."""


def expand_schemas(schemas: Iterable[Any], root: Any) -> Iterator[Any]:
    """Yield each schema, and all that it stands for through unions, references and wrappers."""
    for schema in schemas:
        if schema is None:
            continue
        yield schema
        if isinstance(schema, Mapping):
            yield from expand_schemas(_inner_json_schemas(schema, root), root)
        else:
            yield from expand_schemas(_inner_annotations(schema), root)


def field_schemas(options: Iterable[Any], key: Any, *, is_list: bool) -> list[FieldSchema]:
    """Return what some expanded schemas say of a key, or of an index if the value is a list."""
    fields = []
    for option in options:
        if isinstance(option, Mapping):
            fields.append(_json_field(option, key, is_list))
        elif field := _annotated_field(option, key, is_list):
            fields.append(field)
    return fields


def choices_of(schema: Any) -> Sequence[Any]:
    """Return the values of an enum, a literal or a constant, and none for any other schema."""
    if isinstance(schema, Mapping):
        if "const" in schema:
            return [schema["const"]]
        return schema.get("enum") or ()
    if get_origin(schema) is Literal:
        return get_args(schema)
    if _is_subclass(schema, Enum):
        return [member.value for member in schema]
    return ()


def is_marked_inferred(schema: Any) -> bool:
    """Say whether a schema, a Pydantic field or a dataclass's metadata has `"inferred": true`."""
    marks = schema.json_schema_extra if isinstance(schema, FieldInfo) else schema
    return isinstance(marks, Mapping) and marks.get(INFERRED) is True


def _inner_json_schemas(schema: Mapping[str, Any], root: Any) -> list[Any]:
    inner: list[Any] = []
    for key in ("anyOf", "oneOf", "allOf"):
        inner += schema.get(key, ())
    inner.append(_resolve_reference(schema.get("$ref"), root))
    # A tool's definition and a response format wrap the schema itself.
    if schema is root:
        inner += [schema.get("function"), schema.get("json_schema")]
    return [*inner, schema.get("parameters"), schema.get("schema")]


def _resolve_reference(reference: Any, root: Any) -> Any:
    if reference is None:
        return None
    # A reference starts from the schema itself, inside any wrapper.
    for key in ("function", "parameters", "json_schema", "schema"):
        if isinstance(root, Mapping):
            root = root.get(key, root)
    return referred_to(reference, root)


def _inner_annotations(annotation: Any) -> Sequence[Any]:
    if get_origin(annotation) in (typing.Union, types.UnionType, Annotated):
        return get_args(annotation)
    if _is_subclass(annotation, RootModel):
        return [annotation.model_fields["root"].annotation]
    # By name, since `typing` has this class only from Python 3.12.
    if type(annotation).__name__ == "TypeAliasType":
        return [annotation.__value__]
    return ()


def _json_field(schema: Mapping[str, Any], key: Any, is_list: bool) -> FieldSchema:
    if is_list:
        prefix = schema.get("prefixItems", ())
        return FieldSchema(prefix[key] if key < len(prefix) else schema.get("items"))
    properties = schema.get("properties", {})
    return FieldSchema(properties.get(key, schema.get("additionalProperties")))


def _annotated_field(annotation: Any, key: Any, is_list: bool) -> FieldSchema | None:
    origin, arguments = get_origin(annotation), get_args(annotation)
    if is_list and origin is tuple and ... not in arguments:
        return FieldSchema(arguments[key]) if key < len(arguments) else None
    if arguments:
        if is_list and _is_subclass(origin, Sequence | Set):
            return FieldSchema(arguments[0])
        if not is_list and _is_subclass(origin, Mapping):
            return FieldSchema(arguments[-1])
    return _class_fields(annotation).get(key) if isinstance(annotation, type) else None


@lru_cache(maxsize=256)
def _class_fields(cls: type) -> dict[str, FieldSchema]:
    """Return a class's fields, by name and by alias."""
    if issubclass(cls, BaseModel):
        return _model_fields(cls)
    fields = {name: FieldSchema(_without_required(hint)) for name, hint in _type_hints(cls).items()}
    if dataclasses.is_dataclass(cls):
        for field in dataclasses.fields(cls):
            if is_marked_inferred(field.metadata) or is_marked_inferred(field.default):
                fields[field.name] = FieldSchema(None, inferred=True)
    return fields


def _model_fields(model: type[BaseModel]) -> dict[str, FieldSchema]:
    fields: dict[str, FieldSchema] = {}
    for name, info in model.model_fields.items():
        aliases = (name, info.alias, info.validation_alias, info.serialization_alias)
        names = tuple(alias for alias in aliases if isinstance(alias, str))
        field = FieldSchema(info.annotation, is_marked_inferred(info), names)
        fields |= dict.fromkeys(names, field)
    return fields


def _type_hints(cls: type) -> dict[str, Any]:
    # A class defined in a function may name others that cannot be looked up from here. Each such
    # name is taken for `Any`, so that the other fields can still be read.
    unknown: dict[str, Any] = {}
    while True:
        try:
            return typing.get_type_hints(cls, localns=unknown, include_extras=True)
        except NameError as error:
            if not error.name or error.name in unknown:
                return {}
            unknown[error.name] = Any
        except TypeError:
            return {}


def _without_required(hint: Any) -> Any:
    """Unwrap the `Required` or `NotRequired` of a `TypedDict`'s field."""
    if get_origin(hint) in (typing.Required, typing.NotRequired):
        return get_args(hint)[0]
    return hint


def _is_subclass(value: Any, kind: Any) -> bool:
    return isinstance(value, type) and issubclass(value, kind)
