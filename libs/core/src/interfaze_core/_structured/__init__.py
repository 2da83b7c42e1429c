"""Structured output: asking for it, following it as it streams, and checking it at the end."""

import json
import re
from collections.abc import Callable, Mapping
from typing import Any

import jiter
import pydantic

from .. import _json
from .._errors import LengthFinishReasonError, StructuredOutputError
from .._reply.events import Reply
from .._request.schemas import nest, object_schema
from . import objects
from .describe import needs_wrapper, schema_of

_WRAPPER = "result"
# Each parse of a streamed answer reads all its text. So past this many bytes, the next parse waits
# until the text has grown by this factor, which keeps the cost linear.
_ALWAYS_PARSED = 1024
_GROWTH = 1.125


def response_format(
    schema: type | Mapping[str, Any], name: str | None = None, *, strict: bool | None = None
) -> dict[str, Any]:
    """Return the `response_format` for a JSON Schema, a Pydantic model or a dataclass.

    The service needs an object at the root, so any other value is asked for under `"result"`.

    Args:
        schema: The shape of the answer.
        name: The schema's name in the request. By default it is the schema's own.
        strict: OpenAI's `strict` flag. For a class, it is on by default.
    """
    return OutputSchema(schema, name, strict=strict).response_format


def empty_task_schema(name: str = "raw") -> dict[str, Any]:
    """Return the only `json_schema` format that a task accepts. Sending none works too.

    Args:
        name: The schema's name in the request.
    """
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
        """Check the schema.

        Args:
            schema: The shape of the answer.
            name: The schema's name in the request. By default it is the schema's own.
            strict: OpenAI's `strict` flag. For a class, it is on by default.
        """
        self._model: Any = None if isinstance(schema, Mapping) else schema
        if isinstance(schema, Mapping):
            self._json_schema = dict(schema)
        else:
            strict = strict is not False
            name = name or schema.__name__
            self._json_schema = schema_of(schema, strict=strict)

        sent = self._json_schema
        self.is_wrapped = needs_wrapper(sent)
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
            return self._read(reply.text)
        except RecursionError:
            raise StructuredOutputError(
                "The answer is nested too deeply to be checked against the schema.", reply=reply
            ) from None
        except ValueError as error:
            raise StructuredOutputError(
                f"The answer {reply.text[:200]!r} does not fit the schema: {error}", reply=reply
            ) from error

    def partials(self) -> "PartialObjects":
        """Return a reader for one streamed answer."""
        return PartialObjects(self)

    def previews(self, build: Callable[[Any], Any] | None = None) -> "Previews":
        """Return a reader for one streamed answer, whose last object will come from `parse`.

        `build` makes an object of the JSON so far. By default a Pydantic schema gives instances
        that are not validated, in which a required field is `None` until it comes.
        """
        return Previews(self, build or (lambda value: objects.construct(self._model, value)))

    @staticmethod
    def dump(instance: pydantic.BaseModel) -> str:
        """Return an instance as JSON that its class reads back, so under its fields' aliases."""
        if not objects.has_aliases(type(instance)):
            return instance.model_dump_json()
        dumped = instance.model_dump(mode="json", by_alias=False)
        renamed = objects.with_input_keys(instance, dumped)
        return json.dumps(renamed, ensure_ascii=False, separators=(",", ":"))

    def _unwrap(self, value: Any) -> Any:
        return value.get(_WRAPPER, value) if self.is_wrapped and isinstance(value, dict) else value

    def _read(self, text: str) -> Any:
        value = _json.loads(text)
        try:
            return self._validate(value, text)
        except ValueError:
            from .check import quote_numbers

            is_bare = self._unwrap(value) is value
            schema = self._json_schema if is_bare else self.response_format["json_schema"]["schema"]
            try:
                mended = quote_numbers(schema, text)
            except (ValueError, RecursionError):
                mended = None
            if mended is None:
                raise
        return self._validate(_json.loads(mended), mended)

    def _validate(self, value: Any, text: str) -> Any:
        value = self._unwrap(value)
        if self._model is None:
            from .check import check

            check(self._json_schema, value)
            return value
        if hasattr(self._model, "parse_obj") and not issubclass(self._model, pydantic.BaseModel):
            return self._model.parse_obj(value)  # A pydantic.v1 model.
        # From JSON, because a strict model takes a date as a string only then.
        text = json.dumps(value) if self.is_wrapped else text
        return pydantic.TypeAdapter(self._model).validate_json(text)

    def _required_keys(self) -> set[str]:
        """Return keys that every fitting answer has."""
        if self.is_wrapped:
            return set()
        if self._model is None:
            return set(self._json_schema.get("required", ()))
        fields = getattr(self._model, "__pydantic_fields__", {})
        return {
            objects.input_key(name, field)
            for name, field in fields.items()
            if field.is_required() and name != "root"
        }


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
        if len(self._text) > _ALWAYS_PARSED:
            self._due = int(len(self._text) * _GROWTH)
        try:
            parsed = jiter.from_json(bytes(self._text), partial_mode="trailing-strings")
        except ValueError:
            return None
        value = self._schema._unwrap(parsed)
        if not parsed or value == self._last:
            return None
        self._last = value
        return value


class Previews:
    """Shows a streamed answer as growing objects, and leaves out the one that the last repeats."""

    def __init__(self, schema: OutputSchema, build: Callable[[Any], Any]) -> None:
        self._partials = schema.partials()
        self._required = schema._required_keys()
        self._build = build
        self._latest: Any = None
        self._is_held = False

    def feed(self, text: str) -> Any:
        """Take more text. Return an object to show, or `None`."""
        if (value := self._partials.feed(text)) is None:
            return None
        try:
            built = self._build(value)
        except Exception:
            return None  # A model's own `model_post_init` may need a field that has not come.
        if getattr(built, "__dict__", built) == getattr(self._latest, "__dict__", self._latest):
            return None
        earlier = self._latest if self._is_held else None
        self._latest = built
        # An object that may be the last one waits until another follows it.
        self._is_held = not isinstance(value, dict) or self._required <= value.keys()
        return earlier if self._is_held else built
