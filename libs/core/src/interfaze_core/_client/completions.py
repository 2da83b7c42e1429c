"""`client.chat.completions`."""

from collections.abc import Iterable, Mapping
from typing import Any, Literal, overload

from .chunks import AsyncChunkStream, ChunkStream, aopen_chunks, open_chunks
from .operation import Backend, Operation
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
Format = type[ParsedT] | Mapping[str, Any] | None


class Completions:
    """Each method takes OpenAI's parameters, and the settings that a call may override."""

    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        self.with_raw_response = RawCompletions(backend, raw_response)
        self.with_streaming_response = RawCompletions(backend, streaming_response)

    @overload
    def create(
        self, *, messages: Messages, stream: Literal[False] | None = None, **params: Any
    ) -> InterfazeChatCompletion: ...

    @overload
    def create(
        self, *, messages: Messages, stream: Literal[True], **params: Any
    ) -> ChunkStream: ...

    @overload
    def create(
        self, *, messages: Messages, stream: bool, **params: Any
    ) -> InterfazeChatCompletion | ChunkStream: ...

    def create(self, *, messages: Messages, **params: Any) -> Any:
        """Return a completion, or with `stream=True` the service's own chunks, tags and all."""
        operation = Operation(self._backend, "create", messages, params)
        if operation.yields_chunks:
            return open_chunks(operation)
        return operation.completion(operation.reply())

    def parse(
        self, *, messages: Messages, response_format: Format[ParsedT] = None, **params: Any
    ) -> ParsedInterfazeChatCompletion[ParsedT]:
        """Return a completion whose message has `parsed`, or `refusal` if a guard blocked it."""
        operation = Operation(
            self._backend, "parse", messages, {**params, "response_format": response_format}
        )
        return operation.parser.parse(operation.reply(), needs_whole=True)

    def stream(
        self, *, messages: Messages, response_format: Format[ParsedT] = None, **params: Any
    ) -> InterfazeStream[ParsedT]:
        """Return a decoded stream, for a `with` block or to iterate directly."""
        return InterfazeStream(
            Operation(
                self._backend, "stream", messages, {**params, "response_format": response_format}
            )
        )


class AsyncCompletions:
    """Each method takes OpenAI's parameters, and the settings that a call may override."""

    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        self.with_raw_response = RawCompletions(backend, araw_response)
        self.with_streaming_response = RawCompletions(backend, astreaming_response)

    @overload
    async def create(
        self, *, messages: Messages, stream: Literal[False] | None = None, **params: Any
    ) -> InterfazeChatCompletion: ...

    @overload
    async def create(
        self, *, messages: Messages, stream: Literal[True], **params: Any
    ) -> AsyncChunkStream: ...

    @overload
    async def create(
        self, *, messages: Messages, stream: bool, **params: Any
    ) -> InterfazeChatCompletion | AsyncChunkStream: ...

    async def create(self, *, messages: Messages, **params: Any) -> Any:
        """Return a completion, or with `stream=True` the service's own chunks, tags and all."""
        operation = Operation(self._backend, "create", messages, params)
        if operation.yields_chunks:
            return await aopen_chunks(operation)
        return operation.completion(await operation.areply())

    async def parse(
        self, *, messages: Messages, response_format: Format[ParsedT] = None, **params: Any
    ) -> ParsedInterfazeChatCompletion[ParsedT]:
        """Return a completion whose message has `parsed`, or `refusal` if a guard blocked it."""
        operation = Operation(
            self._backend, "parse", messages, {**params, "response_format": response_format}
        )
        return operation.parser.parse(await operation.areply(), needs_whole=True)

    def stream(
        self, *, messages: Messages, response_format: Format[ParsedT] = None, **params: Any
    ) -> AsyncInterfazeStream[ParsedT]:
        """Return a decoded stream, for an `async with` block or to iterate directly."""
        return AsyncInterfazeStream(
            Operation(
                self._backend, "stream", messages, {**params, "response_format": response_format}
            )
        )
