"""Relaxes a JSON Schema, so that a model which sees only part of a document need invent nothing.

Each field may be null, and the rules that hold only for a whole document are left out. The merged
answer is validated against the user's own schema.
"""

from collections.abc import Mapping
from typing import Any

from .shape import BRANCHES, Shape, subschemas

_ANNOTATIONS: tuple[str, ...] = ("title", "description")
_NAMED_SCHEMAS = ("$defs", "definitions", "patternProperties")
_INNER_SCHEMAS = ("items", "prefixItems", "additionalProperties", *BRANCHES)
# A part of a document could meet these only by inventing.
_WHOLE_DOCUMENT_KEYWORDS = {
    *("required", "dependentRequired", "dependentSchemas", "dependencies"),
    *("minProperties", "maxProperties"),
    *("minItems", "maxItems", "contains", "minContains", "minLength"),
    *("if", "then", "else", "not", "default", "discriminator"),
}


def relax(schema: Mapping[str, Any]) -> dict[str, Any]:
    """Return the schema that a window is asked to fill."""
    relaxed: dict[str, Any] = _relax(schema, schema)
    if "$ref" in relaxed:  # A recursive model. The service wants the root spelled out.
        *_, target = list(subschemas({"$ref": relaxed.pop("$ref")}, relaxed))[:2]
        relaxed = {**target, **relaxed}
    return relaxed


def _relax(schema: Any, root: Mapping[str, Any]) -> Any:
    if isinstance(schema, list):
        return [_relax(inner, root) for inner in schema]
    if not isinstance(schema, Mapping):
        return schema
    relaxed: dict[str, Any] = {}
    for key, value in schema.items():
        if key == "properties":
            relaxed |= _relax_properties(schema, root)
        elif key in _NAMED_SCHEMAS:
            relaxed[key] = {name: _relax(inner, root) for name, inner in value.items()}
        elif key == "oneOf":
            # With every field nullable, a value may fit several members of a union.
            relaxed["anyOf"] = _relax(value, root)
        elif key in _INNER_SCHEMAS:
            relaxed[key] = _relax(value, root)
        elif _holds_for_a_window(key, schema):
            relaxed[key] = value
    return relaxed


def _holds_for_a_window(keyword: str, schema: Mapping[str, Any]) -> bool:
    if keyword == "maxItems" and schema.get("inferred"):
        return True  # The model writes this list itself, so the limit loses no row of the text.
    return keyword not in _WHOLE_DOCUMENT_KEYWORDS


def _relax_properties(schema: Mapping[str, Any], root: Mapping[str, Any]) -> dict[str, Any]:
    """Return an object's `properties` and `required`: each field must be given, and may be null."""
    fields, required = schema["properties"], schema.get("required", ())
    return {
        "properties": {
            name: _relax_field(field, root, is_required=name in required)
            for name, field in fields.items()
        },
        # A grammar lets a model pass over an optional key for good, and even answer `{}`.
        "required": [name for name, field in fields.items() if field is not False],
    }


def _relax_field(field: Any, root: Mapping[str, Any], *, is_required: bool) -> Any:
    """Relax a field so that a model can always say that the text lacks it."""
    relaxed, shape = _relax(field, root), Shape([field], root)
    if not isinstance(field, Mapping) or _grammar_takes_null(field, shape):
        return relaxed
    if is_required and not shape.takes_null and _needs_no_guess(field, shape):
        return relaxed
    return _or_null(relaxed)


def _grammar_takes_null(field: Mapping[str, Any], shape: Shape) -> bool:
    # A grammar knows nothing of OpenAPI's `nullable`, and an enum narrows any type.
    if shape.keyword("nullable") or None not in field.get("enum", [None]):
        return False
    return shape.takes_null and "const" not in field


def _needs_no_guess(field: Mapping[str, Any], shape: Shape) -> bool:
    """A list can be empty, an object's fields can be null, and a constant is no guess."""
    is_container = shape.types <= {"array", "object"} and not shape.keyword("prefixItems", "enum")
    return is_container or "const" in field


def _or_null(schema: dict[str, Any]) -> dict[str, Any]:
    """Return a schema that also takes null."""
    has_one_type = isinstance(schema.get("type"), str)
    # Not `anyOf`, inside which a self-hosted server lets a number stand for a string.
    if has_one_type and schema.keys().isdisjoint({"$ref", "const", *BRANCHES}):
        nullable = {**schema, "type": [schema["type"], "null"]}
        if "enum" in schema:
            nullable["enum"] = [*schema["enum"], None]
        return nullable
    annotations = {key: schema.pop(key) for key in _ANNOTATIONS if key in schema}
    members = schema["anyOf"] if schema.keys() == {"anyOf"} else [schema]
    return {**annotations, "anyOf": [*members, {"type": "null"}]}
