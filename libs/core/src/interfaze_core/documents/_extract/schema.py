"""The user's schema, and the relaxed one that a window is asked to fill."""

import json
from collections.abc import Iterator, Mapping
from dataclasses import is_dataclass
from functools import cached_property
from typing import Any, get_origin

import pydantic

from ..._errors import InvalidInputError, StructuredOutputError
from ..._request.schemas import referred_to
from ..._request.stated_schema import stated
from ..._structured import OutputSchema
from .problems import Problem, in_words, of_json_schema, of_pydantic

_BRANCHES = ("anyOf", "oneOf", "allOf")
_NAMED_SCHEMAS = ("$defs", "definitions", "patternProperties")
_INNER_SCHEMAS = ("items", "prefixItems", "additionalProperties", *_BRANCHES)
# These hold for a whole document. A part of one could meet them only by inventing.
_OF_THE_WHOLE = {
    *("required", "dependentRequired", "dependentSchemas", "dependencies"),
    *("minProperties", "maxProperties"),
    *("minItems", "maxItems", "contains", "minContains", "minLength"),
    *("if", "then", "else", "not", "default", "discriminator"),
}
# A recursive model has no end.
_DEEPEST_ROW = 4
_MARKS_OF_A_VALUE = len('"": "", ')


class Shape:
    """What a JSON Schema says of one value, through its references and unions."""

    def __init__(self, schemas: list[Any], root: Mapping[str, Any]) -> None:
        self._root = root
        self._options = [option for schema in schemas for option in _options(schema, root, ())]
        self._below: dict[str | None, Shape] = {}

    def field(self, name: str) -> "Shape":
        """Return the shape of an object's field."""
        if name not in self._below:
            found = [
                option.get("properties", {}).get(name, option.get("additionalProperties"))
                for option in self._options
            ]
            self._below[name] = Shape(found, self._root)
        return self._below[name]

    @property
    def item(self) -> "Shape":
        """The shape of a list's items."""
        if None not in self._below:
            self._below[None] = Shape([o.get("items") for o in self._options], self._root)
        return self._below[None]

    @property
    def names(self) -> list[str]:
        """The names of an object's fields."""
        return list(dict.fromkeys(name for o in self._options for name in o.get("properties", ())))

    def required(self, present: Mapping[str, Any]) -> list[str]:
        """Return the fields that an object must have. Of a union, its nearest member decides."""
        members = [o for o in self._options if "properties" in o or "required" in o]
        if len(members) > 1 and self.says("anyOf", "oneOf"):
            members = [max(members, key=lambda member: _nearness(member, present))]
        return [name for member in members for name in member.get("required", ())]

    def says(self, *keywords: str) -> Any:
        """Return the first value that is given for any of some keywords."""
        return next((o[key] for o in self._options for key in keywords if o.get(key)), None)

    @property
    def types(self) -> set[str]:
        """The JSON types that are named."""
        named = (option.get("type", []) for option in self._options)
        return {name for kind in named for name in ([kind] if isinstance(kind, str) else kind)}

    @property
    def takes_null(self) -> bool:
        """Whether the value may be null."""
        if self.says("nullable"):  # As OpenAPI writes it.
            return True
        if "null" in self.types or any(None in o.get("enum", ()) for o in self._options):
            return True
        return not (self.types or self.says("enum", "const", "properties", "items"))


def _options(schema: Any, root: Any, open_refs: tuple[str, ...]) -> Iterator[Mapping[str, Any]]:
    if not isinstance(schema, Mapping):
        return
    yield schema
    for branch in (branch for key in _BRANCHES for branch in schema.get(key, ())):
        yield from _options(branch, root, open_refs)
    if isinstance(ref := schema.get("$ref"), str) and ref not in open_refs:
        yield from _options(referred_to(ref, root), root, (*open_refs, ref))


def _nearness(member: Mapping[str, Any], present: Mapping[str, Any]) -> tuple[int, int, int]:
    fields = member.get("properties", {})
    tags = sum(
        isinstance(field, Mapping) and "const" in field and field["const"] == present.get(name)
        for name, field in fields.items()
    )
    lacking = sum(name not in present for name in member.get("required", ()))
    return tags, sum(name in fields for name in present), -lacking


class Schema:
    """A Pydantic model, a dataclass, a type such as `list[Row]`, or a JSON Schema."""

    def __init__(self, given: Any) -> None:
        self.given = given
        self.is_pydantic_v1 = _is_pydantic_v1(given)
        self._adapter: pydantic.TypeAdapter[Any] | None = None
        if isinstance(given, Mapping):
            self._json = _checked(given)
        elif self.is_pydantic_v1:
            self._json = given.schema()
        else:
            self._adapter, self._json = _adapted(given)
        self.shape = Shape([self._json], self._json)
        relaxed = _relaxed(self._json, self._json)
        if "$ref" in relaxed:  # A recursive model. The service wants the root spelled out.
            *_, target = list(_options({"$ref": relaxed.pop("$ref")}, relaxed, ()))[:2]
            relaxed = {**target, **relaxed}
        self.for_windows = OutputSchema(relaxed, self._json.get("title") or "extraction")

    @property
    def statement(self) -> str:
        """The words in which the model is shown it."""
        return stated(self.for_windows.response_format["json_schema"]["schema"])

    @cached_property
    def row_chars(self) -> int:
        """How many characters its widest row takes in JSON, without values. 0 if it has no list."""
        return _longest_row(self.shape, 0)

    @property
    def description(self) -> str:
        """What kind of document it is for: its own description, or else its fields."""
        row = self.shape.item if "array" in self.shape.types else self.shape
        if described := self.shape.says("description") or row.says("description"):
            return " ".join(str(described).split())
        return f"It has these fields: {', '.join(row.names)}."

    def validate(self, value: Any) -> Any:
        """Return the user's object, or raise `StructuredOutputError`."""
        try:
            if self._adapter:
                # From JSON, because a strict model takes a date as a string only then.
                return self._adapter.validate_json(json.dumps(value))
            if self.is_pydantic_v1:
                return self.given.parse_obj(value)
            from ..._structured.check import check

            check(self._json, value)
        except ValueError as error:
            problems = in_words(self.problems(value, error))
            message = f"What was found does not fit the schema: {problems}"
            raise StructuredOutputError(message) from error
        return value

    def problems(self, value: Any, error: Any) -> list[Problem]:
        """Return what is wrong with a value, given the cause of `validate`'s error."""
        if isinstance(self.given, Mapping):
            return of_json_schema(self._json, value)
        return of_pydantic(error.errors(), value)


def _longest_row(shape: Shape, depth: int) -> int:
    if depth > _DEEPEST_ROW:
        return 0
    inner = [_longest_row(shape.field(name), depth + 1) for name in shape.names]
    if "array" in shape.types:
        inner += [_key_chars(shape.item, depth), _longest_row(shape.item, depth + 1)]
    return max(inner, default=0)


def _key_chars(shape: Shape, depth: int) -> int:
    names = shape.names if depth <= _DEEPEST_ROW else ()
    return _MARKS_OF_A_VALUE + sum(len(n) + _key_chars(shape.field(n), depth + 1) for n in names)


def _is_pydantic_v1(given: Any) -> bool:
    is_class = isinstance(given, type) and hasattr(given, "parse_obj")
    return is_class and not issubclass(given, pydantic.BaseModel)


def _checked(schema: Mapping[str, Any]) -> dict[str, Any]:
    import jsonschema  # It is slow to import.

    drafts = jsonschema.Draft202012Validator, jsonschema.Draft7Validator, jsonschema.Draft4Validator
    errors = [next(draft(draft.META_SCHEMA).iter_errors(dict(schema)), None) for draft in drafts]
    if errors[0] and all(errors):
        raise InvalidInputError(f"schema is not a JSON Schema: {errors[0].message[:200]}")
    if not Shape([schema], schema).says("properties", "items", "additionalProperties"):
        raise InvalidInputError('The JSON Schema names nothing to extract. Give "properties".')
    return dict(schema)


def _adapted(given: Any) -> tuple[pydantic.TypeAdapter[Any], dict[str, Any]]:
    is_model = isinstance(given, type) and (
        issubclass(given, pydantic.BaseModel) or is_dataclass(given) or hasattr(given, "__total__")
    )
    if not (is_model or get_origin(given)):
        raise InvalidInputError(
            f"{given!r:.80} is not a schema. "
            "Give a Pydantic model, a dataclass, a list of either, or a JSON Schema."
        )
    try:
        adapter = pydantic.TypeAdapter(given)
        return adapter, adapter.json_schema()
    except pydantic.PydanticUserError as error:
        raise InvalidInputError(f"The schema cannot be used: {error.message}") from None


def _relaxed(schema: Any, root: Mapping[str, Any]) -> Any:
    if isinstance(schema, list):
        return [_relaxed(inner, root) for inner in schema]
    if not isinstance(schema, Mapping):
        return schema
    relaxed: dict[str, Any] = {}
    for key, value in schema.items():
        if key == "properties":
            relaxed[key] = {
                name: _nullable(field, root, is_required=name in schema.get("required", ()))
                for name, field in value.items()
            }
            # A grammar lets a model pass over an optional key for good, and even answer `{}`.
            relaxed["required"] = [name for name, field in value.items() if field is not False]
        elif key in _NAMED_SCHEMAS:
            relaxed[key] = {name: _relaxed(inner, root) for name, inner in value.items()}
        elif key in _INNER_SCHEMAS:
            # With every field nullable, a value may fit several members of a union.
            relaxed["anyOf" if key == "oneOf" else key] = _relaxed(value, root)
        elif key not in _OF_THE_WHOLE or (key == "maxItems" and schema.get("inferred")):
            relaxed[key] = value
    return relaxed


def _nullable(field: Any, root: Mapping[str, Any], *, is_required: bool) -> Any:
    """Relax a field so that a model can always say that the text lacks it."""
    relaxed, shape = _relaxed(field, root), Shape([field], root)
    if not isinstance(field, Mapping) or _grammar_takes_null(field, shape):
        return relaxed
    is_container = shape.types <= {"array", "object"} and not shape.says("prefixItems", "enum")
    # A list can be empty, an object's fields can be null, and a constant is no guess.
    if is_required and not shape.takes_null and (is_container or "const" in field):
        return relaxed
    # Not `anyOf`, inside which a self-hosted server lets a number stand for a string.
    if isinstance(relaxed.get("type"), str) and not relaxed.keys() & {"$ref", "const", *_BRANCHES}:
        choices = {"enum": [*relaxed["enum"], None]} if "enum" in relaxed else {}
        return {**relaxed, "type": [relaxed["type"], "null"], **choices}
    about = {key: relaxed.pop(key) for key in ("title", "description") if key in relaxed}
    members = relaxed["anyOf"] if relaxed.keys() == {"anyOf"} else [relaxed]
    return {**about, "anyOf": [*members, {"type": "null"}]}


def _grammar_takes_null(field: Mapping[str, Any], shape: Shape) -> bool:
    # A grammar knows nothing of OpenAPI's `nullable`, and an enum narrows any type.
    if shape.says("nullable") or None not in field.get("enum", [None]):
        return False
    return shape.takes_null and "const" not in field
