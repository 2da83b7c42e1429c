"""What `chat.completions.stream()` returns."""

from __future__ import annotations

from collections.abc import AsyncIterator, Callable, Iterable, Iterator
from typing import Any, Generic, Self, TypeVar

from openai.lib.streaming.chat import ChatCompletionStreamEvent
from openai.types.chat import ParsedChatCompletion

from .._errors import InterfazeError
from .._reply.events import Event, TextDelta
from .._transport.loop import aabandon, abandon, arun, run
from .._transport.state import CallState, DecodedFrame
from .completion import CompletionParser, to_completion
from .openai_events import OpenAIEvents
from .types import ParsedInterfazeChatCompletion, ParsedT

ItemT = TypeVar("ItemT")


class _Stream(Generic[ParsedT]):
    """All that needs no I/O."""

    def __init__(self, operation: tuple[CallState, CompletionParser]) -> None:
        self._state, self._parser = operation
        self._openai: OpenAIEvents | None = None
        self._claimed = False
        self._failure: Exception | None = None

    @property
    def text(self) -> str:
        """The answer so far."""
        return self._state.reply_so_far().text

    @property
    def current_completion_snapshot(self) -> ParsedChatCompletion[Any]:
        """The completion so far."""
        if self._openai and self._openai.started and not self._state.done:
            return self._openai.state.current_completion_snapshot
        if self._state.done and self._parser.has_work:
            return self._final()
        return to_completion(self._state.reply_so_far(), ParsedInterfazeChatCompletion)

    def _claim(self) -> None:
        if self._claimed:
            raise InterfazeError(
                "This stream has already been iterated, and a stream can be read only once. "
                "Use .text or .get_final_completion() for its result."
            )
        if self._state.abandoned:
            raise self._state.closed_error()
        self._claimed = True

    def _openai_events(self, decoded: DecodedFrame) -> Iterator[ChatCompletionStreamEvent[ParsedT]]:
        self._openai = self._openai or OpenAIEvents(self._state, self._parser)
        return self._openai.feed(decoded)

    def _final(self) -> ParsedInterfazeChatCompletion[ParsedT]:
        if not self._state.done:
            raise self._failure or self._state.closed_error()
        return self._parser.parse(self._state.result(), needs_whole=self._parser.has_work)


def _events(decoded: DecodedFrame) -> list[Event]:
    return decoded.events


def _texts(decoded: DecodedFrame) -> list[str]:
    return [event.text for event in decoded.events if isinstance(event, TextDelta)]


class InterfazeStream(_Stream[ParsedT]):
    """A streamed reply. Read it once: as OpenAI's events, as text, or as core's events."""

    def __init__(self, operation: tuple[CallState, CompletionParser]) -> None:
        super().__init__(operation)
        self._frames = run(self._state)
        self._next: Iterator[ChatCompletionStreamEvent[ParsedT]] | None = None

    def __enter__(self) -> Self:
        if self._state.response is None:
            next(self._frames, None)  # Sends the request, so that an HTTP error is raised here.
        return self

    def __exit__(self, *exc_info: object) -> None:
        self.close()

    def __iter__(self) -> Iterator[ChatCompletionStreamEvent[ParsedT]]:
        if self._next:
            resumed, self._next = self._next, None
            return resumed
        self._claim()
        return self._read(self._openai_events)

    def __next__(self) -> ChatCompletionStreamEvent[ParsedT]:
        self._next = self._next or iter(self)
        return next(self._next)

    def text_deltas(self) -> Iterator[str]:
        """Yield just the answer's text."""
        self._claim()
        return self._read(_texts)

    def events(self) -> Iterator[Event]:
        """Yield core's events, which include live reasoning and precontext."""
        self._claim()
        return self._read(_events)

    def until_done(self) -> Self:
        """Read whatever is left."""
        self._claimed = True
        for _ in self._read(_events):
            pass
        return self

    def get_final_completion(self) -> ParsedInterfazeChatCompletion[ParsedT]:
        """Read whatever is left, and return the completion with all its extras."""
        return self.until_done()._final()

    def close(self) -> None:
        """Release the connection."""
        abandon(self._state, self._frames)

    def _read(self, view: Callable[[DecodedFrame], Iterable[ItemT]]) -> Iterator[ItemT]:
        try:
            for decoded in self._frames:
                yield from view(decoded)
        except Exception as error:
            self._failure = error
            self.close()
            raise


class AsyncInterfazeStream(_Stream[ParsedT]):
    """A streamed reply. Read it once: as OpenAI's events, as text, or as core's events."""

    def __init__(self, operation: tuple[CallState, CompletionParser]) -> None:
        super().__init__(operation)
        self._frames = arun(self._state)
        self._next: AsyncIterator[ChatCompletionStreamEvent[ParsedT]] | None = None

    async def __aenter__(self) -> Self:
        if self._state.response is None:
            await anext(self._frames, None)  # Sends the request, so an HTTP error is raised here.
        return self

    async def __aexit__(self, *exc_info: object) -> None:
        await self.close()

    def __aiter__(self) -> AsyncIterator[ChatCompletionStreamEvent[ParsedT]]:
        if self._next:
            resumed, self._next = self._next, None
            return resumed
        self._claim()
        return self._read(self._openai_events)

    async def __anext__(self) -> ChatCompletionStreamEvent[ParsedT]:
        self._next = self._next or aiter(self)
        return await anext(self._next)

    def text_deltas(self) -> AsyncIterator[str]:
        """Yield just the answer's text."""
        self._claim()
        return self._read(_texts)

    def events(self) -> AsyncIterator[Event]:
        """Yield core's events, which include live reasoning and precontext."""
        self._claim()
        return self._read(_events)

    async def until_done(self) -> Self:
        """Read whatever is left."""
        self._claimed = True
        async for _ in self._read(_events):
            pass
        return self

    async def get_final_completion(self) -> ParsedInterfazeChatCompletion[ParsedT]:
        """Read whatever is left, and return the completion with all its extras."""
        return (await self.until_done())._final()

    async def close(self) -> None:
        """Release the connection."""
        await aabandon(self._state, self._frames)

    async def _read(self, view: Callable[[DecodedFrame], Iterable[ItemT]]) -> AsyncIterator[ItemT]:
        try:
            async for decoded in self._frames:
                for item in view(decoded):
                    yield item
        except Exception as error:
            self._failure = error
            await self.close()
            raise
