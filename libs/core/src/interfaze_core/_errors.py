"""Every error that the libraries raise.

```text
InterfazeError
├── InvalidInputError          nothing was sent
├── APIError                   the call failed
│   ├── APIStatusError         one subclass for each HTTP status
│   ├── APIConnectionError     APITimeoutError, IncompleteStreamError
│   └── InvalidResponseError
├── SourceError                a loader could not load one of its sources
└── ReplyError                 the call worked, but the reply is not what was asked for
    ├── GuardError, ToolCallError, TaskError
    └── StructuredOutputError  LengthFinishReasonError
```

None is a `ValueError` or `TypeError`: LlamaIndex turns those into the answer "Empty Response".
"""

from __future__ import annotations

import difflib
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any

import openai

if TYPE_CHECKING:
    from ._reply.events import Reply


class InterfazeError(openai.OpenAIError):
    """The base of all errors of this package."""

    is_retryable: bool = False
    """Whether the same call may succeed later."""

    reply: Reply | None = None
    """As much of the reply as had arrived."""

    def __reduce__(self) -> tuple[Any, ...]:
        # The default calls the constructor with `args` alone, which loses keyword arguments.
        return _blank, (type(self), self.args), self.__dict__


def _blank(cls: type[InterfazeError], args: tuple[Any, ...]) -> InterfazeError:
    return cls.__new__(cls, *args)


class InvalidInputError(InterfazeError):
    """An argument, message or file cannot be sent. No request was made."""


def unknown_argument(owner: str, name: str, known: Iterable[str], advice: str) -> InvalidInputError:
    """Make the error for a name that may be misspelt."""
    close = difflib.get_close_matches(name, list(known), n=1)
    hint = f"Did you mean {close[0]!r}?" if close else advice
    return InvalidInputError(f"{owner} takes no argument {name!r}. {hint}")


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
    """A loader could not load one of its sources. `__cause__` is the error behind it."""

    def __init__(self, message: str, *, source: str) -> None:
        Exception.__init__(self, message)
        self.source = source


class ReplyError(InterfazeError):
    """A whole reply arrived, but is not what was asked for. It is in `reply`."""

    def __init__(self, message: str, *, reply: Reply | None = None) -> None:
        Exception.__init__(self, message)
        self.reply = reply


class GuardError(ReplyError):
    """A guard blocked a request whose answer had to be an object, a tool call or a result."""


class ToolCallError(ReplyError):
    """A required tool was not called, or a call's arguments are not a JSON object."""


class TaskError(ReplyError):
    """A task failed or came back empty."""


class StructuredOutputError(ReplyError):
    """The answer is cut off, is not JSON, or does not fit the schema."""


class LengthFinishReasonError(StructuredOutputError, openai.LengthFinishReasonError):
    """The token limit cut off an answer that the client was asked to parse."""
