"""What a test gives the stand-in, and what it reads back."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any, Literal, TypeAlias

Dialect: TypeAlias = Literal["hosted", "lite"]


@dataclass(frozen=True)
class FakeToolCall:
    """A tool call. A string for `arguments` is sent as it is, valid or not."""

    name: str
    """The tool to call."""
    arguments: Mapping[str, Any] | str = field(default_factory=dict)
    id: str | None = None
    """By default, one is made up."""


@dataclass(frozen=True)
class FakeReply:
    """What the model says. The stand-in puts it into its dialect's form."""

    text: str | Sequence[str] = ""
    """The answer. A string is streamed word by word, a list piece by piece."""
    _: KW_ONLY
    reasoning: str | None = None
    """The model's reasoning."""
    precontext: Sequence[Any] = ()
    """Results of built-in tools. For a task, they are the answer if there is no `text`."""
    tool_calls: Sequence[FakeToolCall] = ()
    """Calls of the caller's tools."""
    unsafe: Sequence[str] = ()
    """Guard codes that the input matches. Only those that the request asked for block it."""
    finish_reason: str | None = None
    """By default `stop`, or `tool_calls` if there are any."""
    usage: Mapping[str, Any] | None = None
    """By default, one token for four characters."""
    vcache: bool | None = None
    """Whether to say that the service's cache answered."""
    interfaze_context: Sequence[Mapping[str, Any]] = ()
    """Sent only in the dialect of a self-hosted server."""
    delay: float = 0
    """Seconds to wait before answering."""
    frame_delay: float = 0
    """Seconds to wait between a stream's frames."""
    cut_after: int | None = None
    """Drop the connection after this many frames, or half way through a whole reply."""
    error: str | None = None
    """Fail with this message: in a stream after the text, otherwise as HTTP 500."""

    def __post_init__(self) -> None:
        for name in ("precontext", "tool_calls", "unsafe", "interfaze_context"):
            if not isinstance(getattr(self, name), list | tuple):
                raise TypeError(f"FakeReply's {name} must be a list.")
        if not all(isinstance(call, FakeToolCall) for call in self.tool_calls):
            raise TypeError("FakeReply's tool_calls must be FakeToolCall objects.")


@dataclass(frozen=True)
class FakeError:
    """An HTTP error."""

    status: int
    """The HTTP status."""
    message: str = "Scripted error"
    """The error's `message` in the body."""
    _: KW_ONLY
    code: str | None = None
    """The error's `code` in the body."""
    type: str | None = None
    """The error's `type` in the body."""
    headers: Mapping[str, str] = field(default_factory=dict)
    """More headers, such as `Retry-After`."""


@dataclass(frozen=True)
class FakeRaw:
    """A response given byte for byte. Each item of an iterable `body` is one write."""

    body: str | bytes | Iterable[str | bytes]
    _: KW_ONLY
    status: int = 200
    """The HTTP status."""
    content_type: str = "text/event-stream"
    """The `Content-Type` header."""
    headers: Mapping[str, str] = field(default_factory=dict)
    """More headers."""
    frame_delay: float = 0
    """Seconds to wait between writes."""
    drop: bool = False
    """Drop the connection in place of ending the body."""


@dataclass(frozen=True)
class FakeRequest:
    """A request that the stand-in received."""

    method: str
    """The HTTP method."""
    path: str
    """The path that was asked for."""
    headers: dict[str, str]
    """With lower-case names."""
    body: dict[str, Any]
    """The JSON body."""
    connection: int
    """The same number for requests that shared a connection."""
    dialect: Dialect
    """The dialect in which the stand-in read it."""

    @property
    def messages(self) -> list[dict[str, Any]]:
        """The messages as they were sent."""
        return list(self.body.get("messages") or [])

    @property
    def system(self) -> str:
        """The system text that the service reads: the first message, or all if self-hosted."""
        texts = [text_of(m) for m in self.messages if m.get("role") in ("system", "developer")]
        return "\n".join(texts[:1] if self.dialect == "hosted" else texts)

    @property
    def text(self) -> str:
        """The text of the latest user message."""
        return next((text_of(m) for m in reversed(self.messages) if m.get("role") == "user"), "")

    @property
    def task(self) -> str | None:
        """The task that the service would run."""
        return next(iter(task_tags(self)), None)

    @property
    def guard(self) -> list[str]:
        """The guard codes that the service would check."""
        tag = re.search(r"<guard>(.*?)</guard>", self.system, re.DOTALL)
        return [code.strip().upper() for code in tag[1].split(",")] if tag else []

    @property
    def schema(self) -> dict[str, Any] | None:
        """The JSON Schema that the answer must fit."""
        described = (self.body.get("response_format") or {}).get("json_schema") or {}
        return described.get("schema") or None


ScriptedResponse: TypeAlias = str | FakeReply | FakeError | FakeRaw
ScriptStep: TypeAlias = ScriptedResponse | Callable[[FakeRequest], ScriptedResponse | None]


def wants_json_object(request: FakeRequest) -> bool:
    """Whether the request is in JSON mode, with no schema."""
    response_format = request.body.get("response_format") or {}
    return bool(response_format.get("type") == "json_object")


def text_of(message: Mapping[str, Any]) -> str:
    """Return the text in a message."""
    content = message.get("content") or ""
    if isinstance(content, str):
        return content
    return "\n".join(part.get("text", "") for part in content if part.get("type") == "text")


def task_tags(request: FakeRequest) -> list[str]:
    """Return what each task tag holds, leaving out empty ones."""
    found = re.findall(r"<task>(.*?)</task>", request.system, re.DOTALL | re.IGNORECASE)
    return [name.strip().lower() for name in found if name.strip()]
