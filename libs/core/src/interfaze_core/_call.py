"""One chat call: the way to the service for the client, the tasks and the framework adapters."""

from collections.abc import AsyncGenerator, Generator, Iterable, Mapping
from contextlib import closing
from typing import Any, Self

from ._reply.events import Event, Reply
from ._request import stored_v1
from ._request.build import build_requests
from ._request.prepared import ChatRequest
from ._settings import Settings
from ._transport.loop import aread_reply, arun, read_reply, run
from ._transport.pool import Pool
from ._transport.state import CallState
from ._usage import Tracer, UsageReporter, tracers


class Call:
    """A chat call that has been checked and built, and is made each time its result is asked for.

    `messages` are OpenAI-style dicts, whose content lists may also hold `Attachment`s. `options`
    are body parameters and settings for this call alone. Bad input raises `InvalidInputError`.
    With `stream`, the service is asked to send its reply in pieces.
    """

    _pool: Pool | None = None
    """A client's own connections, in place of those that the process shares."""

    def __init__(
        self,
        settings: Settings,
        messages: Iterable[Any],
        options: Mapping[str, Any] | None = None,
        *,
        stream: bool = False,
    ) -> None:
        self._settings = settings
        self._requests = build_requests(settings, messages, options or {}, stream=stream)

    def reply(self) -> Reply:
        """Make the call, and return its whole reply."""
        return read_reply(self._start())

    async def areply(self) -> Reply:
        """Make the call, and return its whole reply."""
        return await aread_reply(self._start())

    def events(self) -> Generator[Event, None, None]:
        """Make the call, and yield its events. Closing the generator releases the connection."""
        with closing(run(self._start())) as frames:
            for decoded in frames:
                yield from decoded.events

    async def aevents(self) -> AsyncGenerator[Event, None]:
        """Make the call, and yield its events. Closing or dropping it releases the connection."""
        state = self._start()
        try:
            async for decoded in arun(state):
                for event in decoded.events:
                    yield event
        finally:
            state.report_usage()  # asyncio closes `arun` only later.

    @staticmethod
    def add_tracer(tracer: Tracer) -> None:
        """Have a function hear of every chat request in this process, and of each retry.

        Args:
            tracer: It gets the settings, the model and the task, in the caller's context. To hear
                of the end too, it returns a function. That gets the usage in OpenAI's form and
                the error, of which either may be `None`. Both must return quickly.
        """
        tracers.append(tracer)

    @classmethod
    def _over(cls, pool: Pool, settings: Settings, requests: list[ChatRequest]) -> Self:
        """Return a call over a client's own connections."""
        call = cls.__new__(cls)
        call._pool, call._settings, call._requests = pool, settings, requests
        return call

    def _start(self) -> CallState:
        first = self._requests[0]
        usage = UsageReporter(self._settings, first.body.get("model", ""), first.task)
        return CallState(self._settings, self._requests, self._pool, usage)

    def __getstate__(self) -> dict[str, Any]:
        state = dict(vars(self))
        state["requests"] = [request.to_plain() for request in state.pop("_requests")]
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "requests" in state:
            self._requests = [ChatRequest.from_plain(plain) for plain in state.pop("requests")]
        elif "_plan" in state:
            self._requests = stored_v1.requests_in(state.pop("_plan"))
        vars(self).update(state)
