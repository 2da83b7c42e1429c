"""The user's schema, of whichever kind, as one `Schema`.

| File | Job |
| --- | --- |
| `shape.py` | Reads what a JSON Schema says of one value |
| `relaxing.py` | Makes the relaxed schema that a window is asked to fill |
| `problems.py` | Turns validation errors into a problem for each field |
| `paths.py` | Paths such as `lines[2].amount` |
| `aliases.py` | Translates between a model's field names and its JSON keys |
| `values.py` | Extracted values as JSON and as text |
| `labels.py` | The name by which a stored extraction finds its schema again |
"""

import json
from collections.abc import Mapping
from dataclasses import is_dataclass
from functools import cached_property
from typing import Any, get_origin

import pydantic

from ...._errors import InvalidInputError, StructuredOutputError
from ...._request.stated_schema import stated
from ...._structured import OutputSchema
from .problems import Problem, describe_problems, json_schema_problems, pydantic_problems
from .relaxing import relax
from .shape import Shape

# A recursive model has no end.
_DEEPEST_ROW = 4
_PUNCTUATION_CHARS = len('"": "", ')


class Schema:
    """A Pydantic model, a dataclass, a type such as `list[Row]`, or a JSON Schema."""

    def __init__(self, given: Any) -> None:
        self.given = given
        self.is_pydantic_v1 = _is_pydantic_v1(given)
        self._adapter: pydantic.TypeAdapter[Any] | None = None
        if isinstance(given, Mapping):
            self._json = _check_json_schema(given)
        elif self.is_pydantic_v1:
            self._json = given.schema()
        else:
            self._adapter, self._json = _adapt(given)
        self.shape = Shape([self._json], self._json)
        self.for_windows = OutputSchema(relax(self._json), self._json.get("title") or "extraction")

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
        if described := self.shape.keyword("description") or row.keyword("description"):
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
            from ...._structured.check import check

            check(self._json, value)
        except ValueError as error:
            problems = describe_problems(self.problems(value, error))
            message = f"What was found does not fit the schema: {problems}"
            raise StructuredOutputError(message) from error
        return value

    def problems(self, value: Any, error: Any) -> list[Problem]:
        """Return what is wrong with a value, given the cause of `validate`'s error."""
        if isinstance(self.given, Mapping):
            return json_schema_problems(self._json, value)
        return pydantic_problems(error.errors(), value)


def _longest_row(shape: Shape, depth: int) -> int:
    if depth > _DEEPEST_ROW:
        return 0
    inner = [_longest_row(shape.field(name), depth + 1) for name in shape.names]
    if "array" in shape.types:
        inner += [_key_chars(shape.item, depth), _longest_row(shape.item, depth + 1)]
    return max(inner, default=0)


def _key_chars(shape: Shape, depth: int) -> int:
    names = shape.names if depth <= _DEEPEST_ROW else ()
    return _PUNCTUATION_CHARS + sum(len(n) + _key_chars(shape.field(n), depth + 1) for n in names)


def _is_pydantic_v1(given: Any) -> bool:
    is_class = isinstance(given, type) and hasattr(given, "parse_obj")
    return is_class and not issubclass(given, pydantic.BaseModel)


def _check_json_schema(schema: Mapping[str, Any]) -> dict[str, Any]:
    import jsonschema  # It is slow to import.

    # It need be valid in only one of the drafts that people write.
    drafts = jsonschema.Draft202012Validator, jsonschema.Draft7Validator, jsonschema.Draft4Validator
    errors = [next(draft(draft.META_SCHEMA).iter_errors(dict(schema)), None) for draft in drafts]
    if errors[0] and all(errors):
        raise InvalidInputError(f"schema is not a JSON Schema: {errors[0].message[:200]}")
    if not Shape([schema], schema).keyword("properties", "items", "additionalProperties"):
        raise InvalidInputError('The JSON Schema names nothing to extract. Give "properties".')
    return dict(schema)


def _is_model_class(given: Any) -> bool:
    if not isinstance(given, type):
        return False
    is_typed_dict = hasattr(given, "__total__")
    return issubclass(given, pydantic.BaseModel) or is_dataclass(given) or is_typed_dict


def _adapt(given: Any) -> tuple[pydantic.TypeAdapter[Any], dict[str, Any]]:
    if not (_is_model_class(given) or get_origin(given)):
        raise InvalidInputError(
            f"{given!r:.80} is not a schema. "
            "Give a Pydantic model, a dataclass, a list of either, or a JSON Schema."
        )
    try:
        adapter = pydantic.TypeAdapter(given)
        return adapter, adapter.json_schema()
    except pydantic.PydanticUserError as error:
        raise InvalidInputError(f"The schema cannot be used: {error.message}") from None
