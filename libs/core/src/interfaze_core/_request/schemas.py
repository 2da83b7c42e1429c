"""JSON Schemas as the service wants them: with an object at the root."""

from collections.abc import Mapping
from typing import Any

_DEFINITION_KEYS = ("$defs", "definitions")


def object_schema(properties: dict[str, Any], definitions: dict[str, Any]) -> dict[str, Any]:
    """Return the schema of an object that has exactly these properties."""
    schema = {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }
    return {**schema, "$defs": definitions} if definitions else schema


def referred_to(reference: object, root: object) -> Any:
    """Return the part of a schema that a `$ref` names, if there is one. Nothing is downloaded."""
    if not isinstance(reference, str) or not isinstance(root, Mapping):
        return None
    # They are slow to import, and most calls have no schema.
    from referencing import Registry, Resource
    from referencing.exceptions import Unresolvable
    from referencing.jsonschema import DRAFT202012

    try:
        resource = Resource.from_contents(root, default_specification=DRAFT202012)
        return Registry().resolver_with_root(resource).lookup(reference).contents
    # The last three are for a pointer into what is no schema.
    except (Unresolvable, AttributeError, TypeError, ValueError):
        return None


def nest(schema: Mapping[str, Any], name: str, definitions: dict[str, Any]) -> dict[str, Any]:
    """Prepare a schema to lie inside another. What it refers to moves into `definitions`."""
    refers_to_root = False

    def moved(value: Any) -> Any:
        nonlocal refers_to_root
        if isinstance(value, list):
            return [moved(item) for item in value]
        if not isinstance(value, Mapping):
            return value
        copy = {key: moved(item) for key, item in value.items()}
        if isinstance(ref := copy.get("$ref"), str) and ref.startswith("#"):
            section, _, rest = ref.removeprefix("#/").partition("/")
            if section in _DEFINITION_KEYS:
                copy["$ref"] = f"#/$defs/{name}_{rest}"
            else:
                refers_to_root = True
                copy["$ref"] = f"#/$defs/{name}{ref[1:]}"
        return copy

    nested: dict[str, Any] = moved(schema)
    for section in _DEFINITION_KEYS:
        definitions |= {f"{name}_{key}": item for key, item in nested.pop(section, {}).items()}
    if refers_to_root:
        definitions[name] = nested
    return nested
