"""Structured output: asking for it, following it as it streams, and checking it at the end."""

import re
from collections.abc import Mapping
from dataclasses import is_dataclass
from typing import Any

import jiter
import openai
import pydantic

from . import _json
from ._errors import InvalidInputError, LengthFinishReasonError, StructuredOutputError
from ._reply.events import Reply
from ._request.schemas import nest, object_schema

_WRAPPER = "result"


def response_format(
    schema: type | Mapping[str, Any], name: str | None = None, *, strict: bool | None = None
) -> dict[str, Any]:
    """Return the `response_format` for a JSON Schema, a Pydantic model or a dataclass.

    The service needs an object at the root, so any other value is asked for under `"result"`.
    """
    return OutputSchema(schema, name, strict=strict).response_format


def empty_task_schema(name: str = "raw") -> dict[str, Any]:
    """Return the only `json_schema` format that a task accepts. Sending none works too."""
    return {"type": "json_schema", "json_schema": {"name": name, "schema": {}}}


class OutputSchema:
    """The shape that an answer must have: a JSON Schema, a Pydantic model or a dataclass."""

    def __init__(
        self,
        schema: type | Mapping[str, Any],
        name: str | None = None,
        *,
        strict: bool | None = None,
    ) -> None:
        self._model: Any = None if isinstance(schema, Mapping) else schema
        if isinstance(schema, Mapping):
            self._json_schema = dict(schema)
        else:
            strict = strict is not False
            name, self._json_schema = name or schema.__name__, _schema_of(schema, strict=strict)

        sent = self._json_schema
        self.is_wrapped = _needs_wrapper(sent)
        """Whether the answer comes under `"result"`, because its root is not an object."""
        if self.is_wrapped:
            definitions: dict[str, Any] = {}
            sent = object_schema({_WRAPPER: nest(sent, _WRAPPER, definitions)}, definitions)
        described = {
            "name": re.sub(r"[^\w-]", "_", name or "response", flags=re.ASCII),
            "schema": sent,
        }
        self.response_format: dict[str, Any] = {
            "type": "json_schema",
            "json_schema": described if strict is None else {**described, "strict": strict},
        }
        """The request parameter that asks for this shape."""

    def parse(self, reply: Reply) -> Any:
        """Return a reply's object. Raises `GuardError` or `StructuredOutputError`."""
        reply.raise_if_blocked()
        if reply.finish_reason == "length":
            raise LengthFinishReasonError(
                "The token limit cut off the answer. Raise max_tokens, or ask for less.",
                reply=reply,
            )
        try:
            return self._validate(reply.text)
        except ValueError as error:
            raise StructuredOutputError(
                f"The answer {reply.text[:200]!r} does not fit the schema: {error}", reply=reply
            ) from error

    def partials(self) -> "PartialObjects":
        """Return a reader for one streamed answer."""
        return PartialObjects(self)

    def _unwrap(self, value: Any) -> Any:
        return value.get(_WRAPPER, value) if self.is_wrapped and isinstance(value, dict) else value

    def _validate(self, text: str) -> Any:
        value = self._unwrap(_json.loads(text))
        if self._model is None:
            _check_against(self._json_schema, value)
            return value
        if hasattr(self._model, "parse_obj") and not issubclass(self._model, pydantic.BaseModel):
            return self._model.parse_obj(value)  # A pydantic.v1 model.
        # From JSON, because a strict model takes a date as a string only then.
        text = pydantic.TypeAdapter(Any).dump_json(value).decode() if self.is_wrapped else text
        return pydantic.TypeAdapter(self._model).validate_json(text)


class PartialObjects:
    """Shows a streamed answer as growing JSON values, which are not validated."""

    def __init__(self, schema: OutputSchema) -> None:
        self._schema = schema
        self._text = bytearray()
        self._due = 0
        self._last: Any = None

    def feed(self, text: str) -> Any:
        """Take more text. Return the value so far, or `None` if there is no new one yet."""
        self._text += text.encode()
        if len(self._text) < self._due:
            return None
        # Each parse reads all the text, so long answers are parsed less often: the cost is linear.
        self._due = len(self._text) * 9 // 8 if len(self._text) > 1024 else 0
        try:
            parsed = jiter.from_json(bytes(self._text), partial_mode="trailing-strings")
        except ValueError:
            return None
        value = self._schema._unwrap(parsed)
        if not parsed or value == self._last:
            return None
        self._last = value
        return value


def _schema_of(model: Any, *, strict: bool) -> dict[str, Any]:
    if is_dataclass(model):
        model = pydantic.RootModel[model]
    if isinstance(model, type) and issubclass(model, pydantic.BaseModel):
        if strict:
            return dict(openai.pydantic_function_tool(model)["function"]["parameters"])
        return model.model_json_schema()
    if hasattr(model, "parse_obj"):
        return dict(model.schema())
    raise InvalidInputError(
        f"{model!r} is not a schema. Give a JSON Schema, a Pydantic model or a dataclass."
    )


def _needs_wrapper(schema: Mapping[str, Any]) -> bool:
    if "type" in schema or "properties" in schema:
        return bool(schema.get("type", "object") != "object")
    return any(key in schema for key in ("anyOf", "oneOf", "enum", "const", "items"))


def _check_against(schema: dict[str, Any], value: Any) -> None:
    # Imported late: it is slow to import, and only dict schemas need it.
    import jsonschema
    import referencing
    import referencing.exceptions

    # An empty registry, since the default one downloads what a `$ref` names.
    kind = jsonschema.validators.validator_for(schema, jsonschema.Draft202012Validator)
    try:
        error = jsonschema.exceptions.best_match(
            kind(schema, registry=referencing.Registry()).iter_errors(value)
        )
    except (
        referencing.exceptions.Unresolvable,
        jsonschema.exceptions.UnknownType,
        re.error,
    ) as problem:
        raise ValueError(f"the schema itself cannot be used: {problem}") from None
    if error:
        raise ValueError(f"{error.json_path}: {error.message[:200]}")
