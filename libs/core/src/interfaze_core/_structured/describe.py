"""From a class to the JSON Schema that is sent for it."""

from collections.abc import Mapping
from dataclasses import is_dataclass
from typing import Any

import openai
import pydantic

from .._errors import InvalidInputError
from .._request.schemas import referred_to


def schema_of(model: Any, *, strict: bool) -> dict[str, Any]:
    """Return the schema of a Pydantic model or a dataclass."""
    if is_dataclass(model):
        model = pydantic.RootModel[model]
    if isinstance(model, type) and issubclass(model, pydantic.BaseModel):
        if not strict:
            return model.model_json_schema()
        try:
            return _strict(model)
        except RecursionError:
            # The SDK copies a definition into each `$ref` that has notes, even within itself.
            return _strict(_with_bare_references(model))
    if hasattr(model, "parse_obj"):
        return dict(model.schema())
    raise InvalidInputError(
        f"{model!r} is not a schema. Give a JSON Schema, a Pydantic model or a dataclass."
    )


def needs_wrapper(schema: Mapping[str, Any]) -> bool:
    """Whether the schema's root is something other than an object."""
    if "type" not in schema:
        target = referred_to(schema.get("$ref"), schema)
        schema = target if isinstance(target, Mapping) else schema
    if "type" in schema or "properties" in schema:
        return bool(schema.get("type", "object") != "object")
    return any(key in schema for key in ("anyOf", "oneOf", "enum", "const", "items"))


def _strict(model: type[pydantic.BaseModel]) -> dict[str, Any]:
    return dict(openai.pydantic_function_tool(model)["function"]["parameters"])


def _with_bare_references(model: type[pydantic.BaseModel]) -> type[pydantic.BaseModel]:
    """Return a model with the same schema, in which no `$ref` below the root has a neighbour."""

    class Described(pydantic.BaseModel):
        @classmethod
        def model_json_schema(cls, *args: Any, **kwargs: Any) -> dict[str, Any]:
            return {key: _bare(value) for key, value in model.model_json_schema().items()}

    return Described


def _bare(value: Any) -> Any:
    if isinstance(value, list):
        return [_bare(item) for item in value]
    if not isinstance(value, dict):
        return value
    copy = {key: _bare(item) for key, item in value.items()}
    if isinstance(copy.get("$ref"), str) and len(copy) > 1:
        copy["anyOf"] = [{"$ref": copy.pop("$ref")}]
    return copy
