"""How a call ends: in a `Reply`, or in an error that holds as much of one as had arrived.

They share a module because each needs the other. `_errors` has the rest of the errors.
"""

import pickle
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import openai

from . import _json
from ._http import json_response
from ._service import GUARD_CATEGORIES


@dataclass(frozen=True, slots=True)
class ToolCall:
    """A call of one of the caller's tools. `arguments` is the text that the model wrote."""

    id: str
    """What the tool's result must name as its `tool_call_id`."""
    name: str
    """The tool's name."""
    arguments: str

    def parse_arguments(self) -> dict[str, Any] | None:
        """Return the arguments, or `None` if they are not one whole JSON object."""
        try:
            value = _json.loads(self.arguments)
        except ValueError:
            return None
        return value if isinstance(value, dict) else None

    def to_dict(self) -> dict[str, Any]:
        """Return the call in OpenAI's form."""
        function = {"name": self.name, "arguments": self.arguments}
        return {"id": self.id, "type": "function", "function": function}


@dataclass(frozen=True, slots=True, kw_only=True)
class Reply:
    """A decoded reply. Its lists and dicts hold plain JSON values."""

    text: str = ""
    """The answer, with no tags."""
    reasoning: str | None = None
    """The model's reasoning, if it gave any."""
    precontext: list[Any] = field(default_factory=list)
    """The results of the service's built-in tools."""
    tool_calls: list[ToolCall] = field(default_factory=list)
    """The calls of the caller's own tools."""
    guard_codes: list[str] = field(default_factory=list)
    """The codes that matched, if a guard blocked the request."""
    refusal: str | None = None
    """A guard's verdict, or what the server sent as `refusal`."""
    finish_reason: str | None = None
    """Why the answer ended, such as `stop`, `length` or `tool_calls`."""
    usage: dict[str, Any] | None = None
    """Token counts in OpenAI's form, summed over every request made for this reply."""
    vcache: bool | None = None
    """Whether the service's cache answered; `None` if it did not say."""
    interfaze_context: list[Any] = field(default_factory=list)
    """Messages to send back with the tool results, so that a document is not read twice."""
    id: str | None = None
    """The completion's id."""
    request_id: str | None = None
    """The id by which the service knows the request."""
    model: str | None = None
    """The model that the service says answered."""
    created: int | None = None
    """When it was made, in seconds since 1970."""
    system_fingerprint: str | None = None
    """The server's configuration, if it names one."""
    debug: Any = None
    """What the service adds for an admin key."""
    headers: dict[str, str] = field(default_factory=dict, repr=False)
    """The response's headers."""

    @property
    def guard_categories(self) -> dict[str, str]:
        """The matched guard codes, each with its name."""
        return {code: GUARD_CATEGORIES.get(code, "Unknown category") for code in self.guard_codes}

    def raise_if_blocked(self) -> None:
        """Raise `GuardError` for a guard's block, the model's refusal or a filtered answer."""
        if self.guard_codes:
            matched = ", ".join(f"{code} ({name})" for code, name in self.guard_categories.items())
            raise GuardError(f"A guard blocked the request: {matched}.", reply=self)
        if self.refusal:
            raise GuardError(f"The model refused: {self.refusal[:500]}", reply=self)
        if self.finish_reason == "content_filter":
            raise GuardError("A content filter ended the answer.", reply=self)


class InterfazeError(openai.OpenAIError):
    """The base of all errors of this package."""

    is_retryable: bool = False
    """Whether the same call may succeed later."""

    reply: Reply | None = None
    """As much of the reply as had arrived."""

    def __reduce__(self) -> tuple[Any, ...]:
        # The default calls the constructor with `args` alone, which loses keyword arguments.
        cause = {"__cause__": _picklable(self.__cause__)} if self.__cause__ else {}
        return type(self).__new__, (type(self), *self.args), self.__dict__ | cause


def _picklable(error: BaseException) -> BaseException:
    """Return an error, or one with its message if it would not come back from a pickle."""
    try:
        pickle.loads(pickle.dumps(error))
    except Exception:
        return InterfazeError(f"{type(error).__name__}: {error}")
    return error


class ReplyError(InterfazeError):
    """A whole reply arrived, but is not what was asked for. It is in `reply`."""

    def __init__(self, message: str, *, reply: Reply | None = None) -> None:
        Exception.__init__(self, message)
        self.reply = reply

    @cached_property
    def response(self) -> Any:
        """An HTTP response with the reply's headers, and the decoded reply as its JSON."""
        if (reply := self.reply) is None:
            raise AttributeError("response")
        message: dict[str, Any] = {
            "role": "assistant",
            "content": reply.text,
            "refusal": reply.refusal,
        }
        if reply.tool_calls:
            message["tool_calls"] = [call.to_dict() for call in reply.tool_calls]
        body = {
            "id": reply.id,
            "object": "chat.completion",
            "created": reply.created,
            "model": reply.model,
            "choices": [{"index": 0, "message": message, "finish_reason": reply.finish_reason}],
            "usage": reply.usage,
        }
        return json_response(body, reply.headers)


class GuardError(ReplyError):
    """A guard blocked a request whose answer had to be an object, a tool call or a result."""
