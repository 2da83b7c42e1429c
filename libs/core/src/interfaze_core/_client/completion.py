"""Builds a typed completion from a reply, and parses it as the openai SDK would."""

from collections.abc import Mapping
from contextlib import suppress
from typing import Any, TypeVar

import openai
import pydantic
from openai.types.chat import ParsedChatCompletionMessage, ParsedChoice
from pydantic_core import InitErrorDetails, PydanticCustomError

from .. import _json
from .._errors import GuardError, LengthFinishReasonError, StructuredOutputError
from .._pickling import restore, restores
from .._reply.events import Reply, ToolCall
from .._structured import OutputSchema
from .types import InterfazeChatCompletion, ParsedInterfazeChatCompletion, Precontext

CompletionT = TypeVar("CompletionT", bound=InterfazeChatCompletion)

# The fields that a reply and a completion have in common.
_SHARED_FIELDS = (
    "id",
    "created",
    "model",
    "usage",
    "system_fingerprint",
    "reasoning",
    "vcache",
    "debug",
)


def to_completion(reply: Reply, kind: type[CompletionT]) -> CompletionT:
    """Return a reply as a completion, with nothing parsed."""
    message = _message(reply)
    shared = {name: getattr(reply, name) for name in _SHARED_FIELDS}
    completion = kind.construct(
        object="chat.completion",
        choices=[{"index": 0, "message": message, "finish_reason": reply.finish_reason}],
        **{name: value for name, value in shared.items() if value is not None},
    )
    if issubclass(kind, ParsedInterfazeChatCompletion):
        # `construct` has made them of classes with type arguments, which no pickle can name.
        choice: ParsedChoice[Any] = ParsedChoice.construct(
            index=0, finish_reason=reply.finish_reason
        )
        choice.message = ParsedChatCompletionMessage.construct(**message)
        completion.choices[0] = choice
    # Set afterwards: `construct` would walk through megabytes of OCR results.
    completion.precontext = [_entry(entry) for entry in reply.precontext]
    completion._request_id = reply.request_id
    return completion


def _message(reply: Reply) -> dict[str, Any]:
    message: dict[str, Any] = {"role": "assistant", "content": reply.text}
    if reply.tool_calls or reply.refusal:
        message["content"] = reply.text or None  # As OpenAI has it.
    if reply.tool_calls:
        message["tool_calls"] = [call.to_dict() for call in reply.tool_calls]
    if reply.refusal:
        message["refusal"] = reply.refusal
    if reply.interfaze_context:
        message["interfaze_context"] = reply.interfaze_context
    return message


def _entry(entry: object) -> Precontext:
    return Precontext.model_validate(entry if isinstance(entry, dict) else {"raw": entry})


class CompletionParser:
    """Makes a call's completion. If it `parses`, that has `parsed` and `parsed_arguments`."""

    def __init__(self, response_format: Any, tools: list[Any], *, parses: bool) -> None:
        self.response_format = response_format
        self.tools = tools
        self._parses = parses
        self.schema = OutputSchema(response_format) if isinstance(response_format, type) else None
        self._strict_tools = {
            function["name"]: function
            for tool in tools
            if isinstance(function := tool.get("function"), Mapping) and function.get("strict")
        }

    @property
    def has_work(self) -> bool:
        """Whether a model or a strict tool was given."""
        return bool(self.schema or self._strict_tools)

    def completion(self, reply: Reply) -> InterfazeChatCompletion:
        """Return what `create` or `parse` returns for a reply."""
        if self._parses:
            return self.parse(reply, needs_whole=True)
        return to_completion(reply, InterfazeChatCompletion)

    def parse(self, reply: Reply, *, needs_whole: bool) -> ParsedInterfazeChatCompletion[Any]:
        """Return the parsed completion. With `needs_whole`, a reply cut by length is an error."""
        if needs_whole:
            _raise_if_cut(reply)
        completion = to_completion(reply, ParsedInterfazeChatCompletion)
        message = completion.choices[0].message
        try:
            if self.schema and reply.refusal:
                message.content = None
            elif self.schema and _should_hold_object(reply):
                message.parsed = self.schema.parse(reply)
            for typed, call in zip(message.tool_calls or (), reply.tool_calls, strict=True):
                typed.function.parsed_arguments = self._arguments(call)
        except (StructuredOutputError, ValueError) as error:
            raise invalid_object(error, reply) from None
        return completion

    def _arguments(self, call: ToolCall) -> object:
        if (function := self._strict_tools.get(call.name)) is None:
            return None
        # `openai.pydantic_function_tool` leaves its model on the function's dict.
        model = getattr(function, "model", None)
        return read_as(model, call.arguments) if model else _json.loads(call.arguments)


def _raise_if_cut(reply: Reply) -> None:
    if reply.finish_reason == "length":
        error = LengthFinishReasonError(
            "The token limit cut off the answer, so it cannot be parsed. Raise max_tokens.",
            reply=reply,
        )
        error.completion = to_completion(reply, InterfazeChatCompletion)
        raise error
    if reply.finish_reason == "content_filter" and not reply.refusal:
        raise filtered(reply)


def _should_hold_object(reply: Reply) -> bool:
    # Beside tool calls, the text may be prose.
    return not reply.tool_calls or reply.text.lstrip().startswith("{")


def read_as(model: type[pydantic.BaseModel], text: str) -> Any:
    """Validate JSON as the SDK would, but accept what `OutputSchema` does."""
    try:
        return model.model_validate_json(text)
    except pydantic.ValidationError:
        with suppress(StructuredOutputError):
            return OutputSchema(model).parse(Reply(text=text))
        raise


@restores("content filter")
class ContentFilterError(GuardError, openai.ContentFilterFinishReasonError):
    """Ours, and also what the openai SDK raises."""

    def __reduce__(self) -> tuple[Any, ...]:
        return restore, ("content filter", *self.args), super().__reduce__()[2]


def filtered(reply: Reply) -> ContentFilterError:
    """Make the error for an answer that was to be parsed, but that a content filter ended."""
    error = ContentFilterError("A content filter ended the answer.", reply=reply)
    vars(error)["completion"] = to_completion(reply, InterfazeChatCompletion)
    return error


class ObjectValidationError(StructuredOutputError, pydantic.ValidationError):
    """Ours, and also the `ValidationError` that the openai SDK lets through."""

    def __init__(self, *args: Any) -> None:
        pydantic.ValidationError.__init__(self, *args)

    def __reduce__(self) -> tuple[Any, ...]:
        return restore, ("invalid object", self.title, _details(self), self.reply)


def invalid_object(error: Exception, reply: Reply | None) -> ObjectValidationError:
    """Return the error for an answer, or a tool's arguments, that cannot be parsed."""
    cause = error.__cause__ or error
    if isinstance(cause, pydantic.ValidationError):
        return _validation_error(cause.title, _details(cause), reply)
    detail = ("json_invalid", f"Invalid JSON: {cause}", (), reply.text if reply else None)
    return _validation_error("the answer", [detail], reply)


def _details(error: pydantic.ValidationError) -> list[tuple[Any, ...]]:
    return [(e["type"], e["msg"], e["loc"], e["input"]) for e in error.errors()]


@restores("invalid object")
def _validation_error(
    title: str, details: list[tuple[Any, ...]], reply: Reply | None
) -> ObjectValidationError:
    lines = [
        InitErrorDetails(type=PydanticCustomError(kind, message), loc=where, input=value)
        for kind, message, where, value in details
    ]
    error = ObjectValidationError.from_exception_data(title, lines)
    error.reply = reply
    return error
