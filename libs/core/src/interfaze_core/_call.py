"""One chat call: the way into core for the framework adapters."""

from collections.abc import AsyncGenerator, Generator, Iterable, Mapping
from contextlib import closing
from typing import Any

from ._reply.events import Event, Reply, ReplyDone
from ._request.build import build_plan
from ._settings import Settings
from ._transport.exchange import Exchange
from ._transport.loop import arun, run
from ._transport.route import Route

CHAT_PATH = "/chat/completions"


class Call:
    """A chat call that has been checked and built, and is made when its result is asked for.

    `messages` are OpenAI-style dicts, whose content lists may also hold `Attachment`s. `options`
    are body parameters and settings for this call alone. Bad input raises `InvalidInputError`.
    """

    def __init__(
        self,
        settings: Settings,
        messages: Iterable[Any],
        options: Mapping[str, Any] | None = None,
        *,
        stream: bool = False,
    ) -> None:
        self._settings = settings
        self._plan = build_plan(settings, messages, options or {}, stream=stream)

    def reply(self) -> Reply:
        """Make the call, and return its whole reply."""
        *_, last = self.events()
        assert isinstance(last, ReplyDone)
        return last.reply

    async def areply(self) -> Reply:
        """Make the call, and return its whole reply."""
        *_, last = [event async for event in self.aevents()]
        assert isinstance(last, ReplyDone)
        return last.reply

    def events(self) -> Generator[Event, None, None]:
        """Make the call, and yield its events. Closing the generator releases the connection."""
        with closing(run(*self._start())) as frames:
            for decoded in frames:
                yield from decoded.events

    async def aevents(self) -> AsyncGenerator[Event, None]:
        """Make the call, and yield its events. Closing or dropping it releases the connection."""
        async for decoded in arun(*self._start()):
            for event in decoded.events:
                yield event

    def _start(self) -> tuple[Route, Exchange]:
        route = Route(self._settings, CHAT_PATH, self._plan.delivery)
        return route, Exchange(self._settings, self._plan, route)
