"""Every error that the libraries raise.

```text
InterfazeError
├── InvalidInputError          nothing was sent
├── BudgetExceededError        nothing was sent, because of `max_cost`
├── APIError                   the call failed
│   ├── APIStatusError         one subclass for each HTTP status
│   ├── APIConnectionError     APITimeoutError, IncompleteStreamError
│   └── InvalidResponseError
├── SourceError                a loader could not load one of its sources
└── ReplyError                 the call worked, but the reply is not what was asked for
    ├── GuardError, ToolCallError, TaskError
    └── StructuredOutputError  LengthFinishReasonError
```

None of these is a `ValueError` or `TypeError`: LlamaIndex turns those into the answer
"Empty Response".
"""

import ast
import difflib
import functools
import re
from collections.abc import Iterable, Mapping
from typing import Any

import openai
import pydantic
from pydantic_core import InitErrorDetails, PydanticCustomError, SchemaSerializer, core_schema

from ._outcome import GuardError as GuardError
from ._outcome import InterfazeError as InterfazeError
from ._outcome import ReplyError as ReplyError
from ._pickling import restore, restores


def _blank(cls: type[InterfazeError], args: tuple[Any, ...]) -> InterfazeError:
    # Pickles of release 0.1 call this.
    return cls.__new__(cls, *args)


class InvalidInputError(InterfazeError):
    """An argument, message or file cannot be sent. No request was made."""


class InternalInputError(InvalidInputError):
    """The base of the kinds of bad input that only we tell apart. A pickle holds the plain kind."""

    def __reduce__(self) -> tuple[Any, ...]:
        return InvalidInputError, (str(self),), super().__reduce__()[2]


class InvalidSettingError(InvalidInputError, pydantic.ValidationError):
    """A constructor's argument has a bad value. It is also pydantic's error for that."""

    def __init__(self, *args: Any) -> None:
        pydantic.ValidationError.__init__(self, *args)

    def __reduce__(self) -> tuple[Any, ...]:
        return restore, ("invalid settings", self.title, self.errors())


@restores("invalid settings")
def invalid_settings(owner: str, problems: Iterable[Mapping[str, Any]]) -> InvalidSettingError:
    """Make the error for pydantic's `errors()`. Inputs may be secret, so only numbers stay."""
    lines = [
        InitErrorDetails(
            type=PydanticCustomError(problem["type"], problem["msg"], _plain(problem.get("ctx"))),
            loc=problem["loc"],
            input=problem["input"] if isinstance(problem["input"], int | float) else None,
        )
        for problem in problems
    ]
    return InvalidSettingError.from_exception_data(owner, lines, hide_input=True)


def _plain(context: Mapping[str, Any] | None) -> dict[str, Any] | None:
    return {k: v for k, v in (context or {}).items() if isinstance(v, int | float | str)} or None


def unknown_argument(owner: str, name: str, known: Iterable[str], advice: str) -> InvalidInputError:
    """Make the error for a name that may be misspelt."""
    close = difflib.get_close_matches(name, list(known), n=1)
    hint = f"Did you mean {close[0]!r}?" if close else advice
    return InvalidInputError(f"{owner} takes no argument {name!r}. {hint}")


class BudgetExceededError(InterfazeError):
    """A request was not sent, because `max_cost` is spent or the model has no price."""


class APIError(InterfazeError, openai.APIError):
    """A call failed. Raised as such when the service reports a failure under HTTP 200."""

    request_id: str | None

    def __init__(
        self,
        message: str,
        *,
        request: Any,
        response: Any = None,
        body: object = None,
        request_id: str | None = None,
    ) -> None:
        # Each of openai's subclasses has a signature of its own, so they are skipped.
        Exception.__init__(self, message)
        details = body if isinstance(body, dict) else {}
        self.message = message
        self.request = request
        self.body = body
        self.code = None if details.get("code") is None else str(details["code"])
        self.param = details.get("param")
        self.type = details.get("type")
        self.request_id = request_id
        if response is not None:
            self.response = response
            self.status_code = response.status_code


class APIStatusError(APIError, openai.APIStatusError):
    """The service answered with an error status."""


class BadRequestError(APIStatusError, openai.BadRequestError):
    """HTTP 400: the service refused the request."""


class ContextOverflowError(BadRequestError):
    """The messages do not fit the model's context window."""


class AuthenticationError(APIStatusError, openai.AuthenticationError):
    """HTTP 401: the key is wrong."""


class InsufficientCreditsError(APIStatusError):
    """HTTP 402: the account is out of credits."""


class PermissionDeniedError(APIStatusError, openai.PermissionDeniedError):
    """HTTP 403: access is denied, which can also mean that the account is out of credits."""


class NotFoundError(APIStatusError, openai.NotFoundError):
    """HTTP 404: no such model or path."""


class ConflictError(APIStatusError, openai.ConflictError):
    """HTTP 409."""

    is_retryable = True


class RequestTooLargeError(APIStatusError):
    """HTTP 413: the request, or a file in it, is too large."""


class UnprocessableEntityError(APIStatusError, openai.UnprocessableEntityError):
    """HTTP 422."""


class RateLimitError(APIStatusError, openai.RateLimitError):
    """HTTP 429. Retryable, unless the day's keyless quota is used up."""

    is_retryable = True


class InternalServerError(APIStatusError, openai.InternalServerError):
    """HTTP 500 and above."""

    is_retryable = True


class APIConnectionError(APIError, openai.APIConnectionError):
    """The service could not be reached, or the connection broke."""

    is_retryable = True


class APITimeoutError(APIConnectionError, openai.APITimeoutError):
    """The service stayed silent for longer than `timeout` or `stream_chunk_timeout`."""


class IncompleteStreamError(APIConnectionError):
    """A stream ended before its finish reason. `reply` holds what had arrived."""


class InvalidResponseError(APIError, openai.APIResponseValidationError):
    """The response is not a chat completion, or is over `max_response_bytes`."""


class SourceError(InterfazeError):
    """A loader could not load one of its sources. `__cause__` is the error behind it.

    Results hold it, so in JSON and in a checkpoint it is its `message`, `source` and
    `is_retryable`.
    """

    def __init__(self, message: str, *, source: str) -> None:
        Exception.__init__(self, message)
        self.message = message  # FastAPI writes an object's attributes, and `args` is none.
        self.source = source

    @classmethod
    def __get_pydantic_core_schema__(cls, *_: Any) -> core_schema.CoreSchema:
        return _SOURCE_ERROR_SCHEMA


def message_of(error: Exception) -> str:
    """Return an error's words. Another library's may be empty or cryptic, so its type goes too."""
    return str(error) if isinstance(error, InterfazeError) else repr(error)


def plain_source_error(error: SourceError) -> dict[str, Any]:
    """Return the form in which a result's error is stored."""
    return {"message": str(error), "source": error.source, "is_retryable": error.is_retryable}


def restored_source_error(stored: object, source: str = "") -> SourceError:
    """Return the error for its stored form, or for its message alone."""
    if isinstance(stored, SourceError):
        return stored
    if isinstance(stored, str):
        # A checkpoint of version 0.2 has the error's `repr`.
        quoted = re.fullmatch(r"SourceError\((['\"].*['\"])\)", stored)
        return SourceError(ast.literal_eval(quoted[1]) if quoted else stored, source=source)
    if not isinstance(stored, Mapping) or "message" not in stored:
        raise ValueError("An error must have a message")
    error = SourceError(str(stored["message"]), source=str(stored.get("source", source)))
    error.is_retryable = bool(stored.get("is_retryable"))
    return error


_PLAIN_SOURCE_ERROR = core_schema.typed_dict_schema(
    {
        "message": core_schema.typed_dict_field(core_schema.str_schema()),
        "source": core_schema.typed_dict_field(core_schema.str_schema()),
        "is_retryable": core_schema.typed_dict_field(core_schema.bool_schema()),
    }
)
_SOURCE_ERROR_SCHEMA = core_schema.no_info_plain_validator_function(
    restored_source_error,
    json_schema_input_schema=_PLAIN_SOURCE_ERROR,
    serialization=core_schema.plain_serializer_function_ser_schema(
        plain_source_error, return_schema=_PLAIN_SOURCE_ERROR
    ),
)
# Pydantic looks for this on a value whose type no annotation gives.
SourceError.__pydantic_serializer__ = SchemaSerializer(_SOURCE_ERROR_SCHEMA)  # type: ignore[attr-defined]


def also_a_source_error(error: InterfazeError, source: str) -> InterfazeError:
    """Return a copy of an error that `except SourceError` catches too."""
    both = _blank_source_error(type(error), f"{source} could not be loaded. {error}")
    vars(both).update(vars(error), source=source, is_retryable=error.is_retryable)
    both.__cause__ = error
    return both


@restores("also a source error")
def _blank_source_error(kind: type[InterfazeError], *args: Any) -> InterfazeError:
    # Pickles call this, since the class has no name to be imported by.
    return _blank(_with_source_error(kind), args)  # type: ignore[arg-type]


@functools.cache
def _with_source_error(kind: type[InterfazeError]) -> type[InterfazeError]:
    def reduce(error: InterfazeError) -> tuple[Any, ...]:
        state = InterfazeError.__reduce__(error)[2]
        return restore, ("also a source error", kind, *error.args), state

    members = {"__reduce__": reduce, "__module__": kind.__module__}
    return type(kind.__name__, (kind, SourceError), members)


class ToolCallError(ReplyError):
    """A required tool was not called, or a call's arguments are not a JSON object."""


class TaskError(ReplyError):
    """A task failed or came back empty."""


class StructuredOutputError(ReplyError):
    """The answer is cut off, is not JSON, or does not fit the schema."""


class LengthFinishReasonError(StructuredOutputError, openai.LengthFinishReasonError):
    """The token limit cut off an answer that the client was asked to parse."""
