"""The ways in which LangChain's users write a schema, brought to core's one."""

from collections.abc import Mapping, Sequence
from dataclasses import is_dataclass
from functools import reduce
from operator import or_
from types import UnionType
from typing import (
    Annotated,
    Any,
    NotRequired,
    Required,
    Union,
    get_args,
    get_origin,
    get_type_hints,
)

from langchain_core.utils.function_calling import convert_to_json_schema
from langchain_core.utils.pydantic import is_basemodel_subclass
from pydantic import Field, create_model
from typing_extensions import is_typeddict

from interfaze_core import OutputSchema


def to_output_schema(schema: Any, *, strict: bool | None = None) -> OutputSchema:
    """Take a Pydantic model, dataclass, TypedDict, JSON Schema, function or response format."""
    if isinstance(schema, type) and (is_basemodel_subclass(schema) or is_dataclass(schema)):
        return OutputSchema(schema, strict=strict)
    if isinstance(schema, Mapping):
        described = schema.get("json_schema", schema)
        if "name" in described and "schema" in described:
            return OutputSchema(
                described["schema"], described["name"], strict=described.get("strict", strict)
            )
        if not {"function", "name", "toolSpec"} & schema.keys():
            return OutputSchema(schema, schema.get("title"), strict=strict)
    if is_typeddict(schema):
        as_model = OutputSchema(_with_models(schema), strict=bool(strict))
        return to_output_schema(as_model.response_format)
    converted = convert_to_json_schema(schema, strict=strict)
    return OutputSchema(converted, converted["title"], strict=strict)


def to_response_format(schema: Any, *, strict: bool | None = None) -> Any:
    """Return the request parameter. One that is in that form already stays as it is."""
    if isinstance(schema, Mapping) and schema.get("type") in ("text", "json_object", "json_schema"):
        return schema
    return to_output_schema(schema, strict=strict).response_format


def to_traced_schema(schema: Any, output: OutputSchema) -> Any:
    """Return a form of the schema that LangChain's tracing can convert."""
    try:
        convert_to_json_schema(schema)
    except (TypeError, ValueError, RecursionError):
        described = output.response_format["json_schema"]
        return {"name": described["name"], "parameters": described["schema"]}
    return schema


def _with_models(hint: Any, within: tuple[type, ...] = ()) -> Any:
    """Replace TypedDicts by models. LangChain's way drops `None`, and fails on `NotRequired`."""
    origin, arguments = get_origin(hint), get_args(hint)
    if origin in (Union, UnionType):
        return reduce(or_, (_with_models(argument, within) for argument in arguments))
    if origin in (list, dict, tuple, set, Sequence, Mapping) and arguments:
        return origin[tuple(_with_models(argument, within) for argument in arguments)]
    if not is_typeddict(hint):
        return hint
    if hint in within:
        return dict[str, Any]
    fields: dict[str, Any] = {}
    for name, annotation in get_type_hints(hint, include_extras=True).items():
        default: Any = ... if name in hint.__required_keys__ else None
        description = None
        while get_origin(annotation) in (Annotated, Required, NotRequired):
            annotation, *notes = get_args(annotation)
            # LangChain's convention is `Annotated[type, default, description]`.
            default = notes[0] if len(notes) > 1 and notes[0] is not ... else default
            description = notes[-1] if notes and isinstance(notes[-1], str) else description
        field = Field(default, alias=name, description=description)
        fields[f"field_{len(fields)}"] = (_with_models(annotation, (*within, hint)), field)
    return create_model(hint.__name__, __doc__=hint.__doc__, **fields)
