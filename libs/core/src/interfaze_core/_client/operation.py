"""One call of the client: what is the same for its sync, async, streamed and raw forms."""

from collections.abc import AsyncGenerator, Generator, Iterable
from contextlib import aclosing
from dataclasses import dataclass
from typing import Any, Literal

from .._call import CHAT_PATH
from .._reply.events import Reply
from .._request.build import build_plan
from .._settings import Settings
from .._transport.exchange import Decoded, Exchange
from .._transport.loop import arun, hang_up, run
from .._transport.pool import Pool
from .._transport.route import Route
from .completion import Parser, to_completion
from .types import InterfazeChatCompletion


@dataclass(frozen=True, slots=True)
class Backend:
    """A client's settings and connections."""

    settings: Settings
    pool: Pool

    def call(self, messages: Iterable[Any], options: dict[str, Any]) -> "Operation":
        """Return a call over these connections, whose `reply` or `areply` makes it."""
        return Operation(self, "create", messages, options)


class Operation:
    """A call that has been checked and built."""

    def __init__(
        self,
        backend: Backend,
        method: Literal["create", "parse", "stream"],
        messages: Iterable[Any],
        params: dict[str, Any],
    ) -> None:
        self._method = method
        self.yields_chunks = bool(params.pop("stream", False)) and method == "create"
        self.tools = params["tools"] = list(params.get("tools") or ())
        self.response_format: Any = params.get("response_format")
        self.parser = Parser(self.response_format, self.tools)
        if self.parser.schema:
            params["response_format"] = self.parser.schema.response_format
        params["tools"] = self.tools or None
        stream = self.yields_chunks or method == "stream"
        plan = build_plan(
            backend.settings, messages, params, stream=stream, decode=not self.yields_chunks
        )
        self.route = Route(backend.settings, CHAT_PATH, plan.delivery, backend.pool)
        self.exchange = Exchange(backend.settings, plan, self.route)

    def frames(self, opened: Any = None) -> Generator[Decoded, None, None]:
        """Make the call."""
        return run(self.route, self.exchange, opened)

    def aframes(self, opened: Any = None) -> AsyncGenerator[Decoded, None]:
        """Make the call."""
        return arun(self.route, self.exchange, opened)

    def close(self, frames: Generator[Decoded, None, None]) -> None:
        """End the call, even if another thread is reading it."""
        self.exchange.abandoned = True
        try:
            frames.close()
        except ValueError:
            self._interrupt()

    async def aclose(self, frames: AsyncGenerator[Decoded, None]) -> None:
        """End the call, even if another task is reading it."""
        self.exchange.abandoned = True
        try:
            await frames.aclose()
        except RuntimeError:
            self._interrupt()

    def _interrupt(self) -> None:
        # A running generator cannot be closed, so its read is made to fail.
        if self.exchange.response is not None:
            hang_up(self.exchange.response)

    def reply(self, opened: Any = None) -> Reply:
        """Make the call, and return its reply."""
        for _ in self.frames(opened):
            pass
        return self.exchange.result()

    async def areply(self, opened: Any = None) -> Reply:
        """Make the call, and return its reply."""
        async with aclosing(self.aframes(opened)) as frames:
            async for _ in frames:
                pass
        return self.exchange.result()

    def completion(self, reply: Reply) -> Any:
        """Return what `create` or `parse` returns for a reply."""
        if self._method == "create":
            return to_completion(reply, InterfazeChatCompletion)
        return self.parser.parse(reply, needs_whole=True)
