"""The ways in which LangChain's users write a schema, brought to core's one."""

import re
from collections.abc import Mapping
from dataclasses import is_dataclass
from typing import Any

from langchain_core.utils.function_calling import convert_to_json_schema, convert_to_openai_tool
from langchain_core.utils.pydantic import is_basemodel_subclass

from interfaze_core import OutputSchema

from .typed_dicts import ValidatedSchema, is_typed_dict, needs_model, to_model

# Anthropic's own tools, such as "web_search_20250305". LangChain makes an empty function of one.
_DATED_TYPE = re.compile(r"\w+_\d{8}")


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
    if is_typed_dict(schema):
        return _from_typed_dict(schema, strict=bool(strict))
    converted = convert_to_json_schema(schema, strict=strict)
    return OutputSchema(converted, converted["title"], strict=strict)


def _from_typed_dict(typed_dict: Any, *, strict: bool) -> OutputSchema:
    response_format = OutputSchema(to_model(typed_dict), strict=strict).response_format
    root = response_format["json_schema"]["schema"]
    if reference := root.pop("$ref", None):  # It is recursive. The service wants an object.
        root |= root["$defs"][reference.rpartition("/")[2]]
    if needs_model(typed_dict):
        return ValidatedSchema(typed_dict, response_format["json_schema"])
    return to_output_schema(response_format)


def to_response_format(schema: Any, *, strict: bool | None = None) -> Any:
    """Return the request parameter. One that is in that form already stays as it is."""
    if isinstance(schema, Mapping) and schema.get("type") in ("text", "json_object", "json_schema"):
        return schema
    return to_output_schema(schema, strict=strict).response_format


def to_traced_schema(schema: Any, output: OutputSchema) -> Any:
    """Return a form of the schema that LangChain's tracing can convert."""
    try:
        convert_to_json_schema(schema)
    except (TypeError, ValueError, NameError, RecursionError):
        described = output.response_format["json_schema"]
        return {"name": described["name"], "parameters": described["schema"]}
    return schema


def to_tool(tool: Any, *, strict: bool | None) -> dict[str, Any]:
    """Return a tool in OpenAI's form, also for a TypedDict that LangChain cannot convert."""
    if isinstance(tool, dict) and _DATED_TYPE.fullmatch(str(tool.get("type"))):
        return tool
    try:
        return convert_to_openai_tool(tool, strict=strict)
    except (TypeError, ValueError, RecursionError):
        if not is_typed_dict(tool):
            raise
    return convert_to_openai_tool(to_model(tool), strict=strict)
