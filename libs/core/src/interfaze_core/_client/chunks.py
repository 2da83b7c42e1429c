"""What `chat.completions.create(stream=True)` returns: the service's own chunks."""

from collections import defaultdict
from collections.abc import AsyncGenerator, Generator
from typing import Any, Generic, Self, TypeVar

from openai.types.chat import ChatCompletionChunk

from .._reply.filters import SurrogateJoiner
from .._transport.loop import aabandon, abandon, arun, run
from .._transport.protocols import HttpResponse
from .._transport.state import CallState, DecodedFrame

FramesT = TypeVar("FramesT")
Joiners = defaultdict[str, SurrogateJoiner]


def _chunk(frame: dict[str, Any], joiners: Joiners) -> ChatCompletionChunk:
    choices = frame.get("choices") or []
    frame = {**frame, "choices": choices}
    if choices and (choice := choices[0]):
        if "message" in choice and "delta" not in choice:
            # The server answered a request for a stream with a whole completion.
            frame |= {"object": "chat.completion.chunk", "choices": [_as_streamed(choice)]}
        else:
            _mend_surrogates(choice.get("delta") or {}, joiners)
    return ChatCompletionChunk.construct(**frame)


def _as_streamed(choice: dict[str, Any]) -> dict[str, Any]:
    """Return a whole completion's choice as a chunk's."""
    delta = dict(choice["message"] or {})
    if calls := delta.get("tool_calls"):
        delta["tool_calls"] = [{**(call or {}), "index": at} for at, call in enumerate(calls)]
    return {"index": 0, "delta": delta, "finish_reason": choice.get("finish_reason")}


def _mend_surrogates(delta: dict[str, Any], joiners: Joiners) -> None:
    """Move the first half of a split pair to the next chunk, so that each encodes as UTF-8."""
    if delta.get("content"):
        delta["content"] = joiners["content"].feed(delta["content"])
    for call in filter(None, delta.get("tool_calls") or ()):
        function = call.get("function")
        if isinstance(function, dict) and isinstance(function.get("arguments"), str):
            function["arguments"] = joiners[str(call.get("index"))].feed(function["arguments"])


class _Chunks(Generic[FramesT]):
    def __init__(self, frames: FramesT, state: CallState) -> None:
        assert state.response is not None
        self._state = state
        self.response: HttpResponse = state.response
        """The HTTP response."""
        self._frames = frames
        self._joiners: Joiners = defaultdict(SurrogateJoiner)


class ChunkStream(_Chunks[Generator[DecodedFrame, None, None]]):
    """Yields raw chunks, tags and all."""

    def __iter__(self) -> Self:
        return self

    def __next__(self) -> ChatCompletionChunk:
        while (frame := next(self._frames).frame) is None:
            pass
        return _chunk(frame, self._joiners)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exc_info: object) -> None:
        self.close()

    def close(self) -> None:
        """Release the connection."""
        abandon(self._state, self._frames)


class AsyncChunkStream(_Chunks[AsyncGenerator[DecodedFrame, None]]):
    """Yields raw chunks, tags and all."""

    def __aiter__(self) -> Self:
        return self

    async def __anext__(self) -> ChatCompletionChunk:
        while (frame := (await anext(self._frames)).frame) is None:
            pass
        return _chunk(frame, self._joiners)

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exc_info: object) -> None:
        await self.close()

    async def close(self) -> None:
        """Release the connection."""
        await aabandon(self._state, self._frames)

    aclose = close


def open_chunks(state: CallState, opened: HttpResponse | None = None) -> ChunkStream:
    """Send the request, and return its chunks."""
    frames = run(state, opened)
    next(frames)
    return ChunkStream(frames, state)


async def aopen_chunks(state: CallState, opened: HttpResponse | None = None) -> AsyncChunkStream:
    """Send the request, and return its chunks."""
    frames = arun(state, opened)
    await anext(frames)
    return AsyncChunkStream(frames, state)
