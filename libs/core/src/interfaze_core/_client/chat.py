"""`client.chat.completions`."""

from collections.abc import Iterable, Mapping
from typing import Any, Literal, Unpack, overload

from .._request.options import ChatOptions, CreateOptions, Unset
from .._transport.loop import aread_reply, read_reply
from .backend import Backend
from .chunks import AsyncChunkStream, ChunkStream, aopen_chunks, open_chunks
from .raw import (
    RawCompletions,
    araw_response,
    astreaming_response,
    raw_response,
    streaming_response,
)
from .streams import AsyncInterfazeStream, InterfazeStream
from .types import InterfazeChatCompletion, ParsedInterfazeChatCompletion, ParsedT

Messages = Iterable[Any]
ResponseFormat = type[ParsedT] | Mapping[str, Any] | Unset


class Completions:
    """Each method takes OpenAI's parameters, and the settings that a call may override."""

    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        self.with_raw_response = RawCompletions(backend, raw_response)
        self.with_streaming_response = RawCompletions(backend, streaming_response)

    @overload
    def create(
        self,
        *,
        messages: Messages,
        stream: Literal[False] | Unset = None,
        **options: Unpack[CreateOptions],
    ) -> InterfazeChatCompletion: ...

    @overload
    def create(
        self, *, messages: Messages, stream: Literal[True], **options: Unpack[CreateOptions]
    ) -> ChunkStream: ...

    @overload
    def create(
        self, *, messages: Messages, stream: bool, **options: Unpack[CreateOptions]
    ) -> InterfazeChatCompletion | ChunkStream: ...

    def create(
        self, *, messages: Messages, stream: bool | Unset = None, **options: Unpack[CreateOptions]
    ) -> Any:
        """Return a completion, or with `stream=True` the service's own chunks, tags and all.

        Args:
            messages: The conversation, as OpenAI-style dicts.
            stream: Whether to return chunks. For decoded ones, use the method `stream`.
            **options: OpenAI's parameters, and settings for this call alone.
        """
        state, parser = self._backend.start("create", messages, {**options, "stream": stream})
        if state.raw_chunks:
            return open_chunks(state)
        return parser.completion(read_reply(state))

    def parse(
        self,
        *,
        messages: Messages,
        response_format: ResponseFormat[ParsedT] = None,
        **options: Unpack[ChatOptions],
    ) -> ParsedInterfazeChatCompletion[ParsedT]:
        """Return a completion whose message has `parsed`, or `refusal` if a guard blocked it.

        Args:
            messages: The conversation, as OpenAI-style dicts.
            response_format: A Pydantic model, a dataclass, or a `response_format` in OpenAI's form.
            **options: OpenAI's parameters, and settings for this call alone.
        """
        state, parser = self._backend.start(
            "parse", messages, {**options, "response_format": response_format}
        )
        return parser.parse(read_reply(state), needs_whole=True)

    def stream(
        self,
        *,
        messages: Messages,
        response_format: ResponseFormat[ParsedT] = None,
        **options: Unpack[ChatOptions],
    ) -> InterfazeStream[ParsedT]:
        """Return a decoded stream, for a `with` block or to iterate directly.

        Args:
            messages: The conversation, as OpenAI-style dicts.
            response_format: A Pydantic model, a dataclass, or a `response_format` in OpenAI's form.
            **options: OpenAI's parameters, and settings for this call alone.
        """
        return InterfazeStream(
            self._backend.start("stream", messages, {**options, "response_format": response_format})
        )


class AsyncCompletions:
    """Each method takes OpenAI's parameters, and the settings that a call may override."""

    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        self.with_raw_response = RawCompletions(backend, araw_response)
        self.with_streaming_response = RawCompletions(backend, astreaming_response)

    @overload
    async def create(
        self,
        *,
        messages: Messages,
        stream: Literal[False] | Unset = None,
        **options: Unpack[CreateOptions],
    ) -> InterfazeChatCompletion: ...

    @overload
    async def create(
        self, *, messages: Messages, stream: Literal[True], **options: Unpack[CreateOptions]
    ) -> AsyncChunkStream: ...

    @overload
    async def create(
        self, *, messages: Messages, stream: bool, **options: Unpack[CreateOptions]
    ) -> InterfazeChatCompletion | AsyncChunkStream: ...

    async def create(
        self, *, messages: Messages, stream: bool | Unset = None, **options: Unpack[CreateOptions]
    ) -> Any:
        """Do as the sync client's `create`."""
        state, parser = self._backend.start("create", messages, {**options, "stream": stream})
        if state.raw_chunks:
            return await aopen_chunks(state)
        return parser.completion(await aread_reply(state))

    async def parse(
        self,
        *,
        messages: Messages,
        response_format: ResponseFormat[ParsedT] = None,
        **options: Unpack[ChatOptions],
    ) -> ParsedInterfazeChatCompletion[ParsedT]:
        """Do as the sync client's `parse`."""
        state, parser = self._backend.start(
            "parse", messages, {**options, "response_format": response_format}
        )
        return parser.parse(await aread_reply(state), needs_whole=True)

    def stream(
        self,
        *,
        messages: Messages,
        response_format: ResponseFormat[ParsedT] = None,
        **options: Unpack[ChatOptions],
    ) -> AsyncInterfazeStream[ParsedT]:
        """Do as the sync client's `stream`, for `async with` or `async for`. Do not await it."""
        return AsyncInterfazeStream(
            self._backend.start("stream", messages, {**options, "response_format": response_format})
        )
