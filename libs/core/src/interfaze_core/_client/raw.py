"""`with_raw_response` and `with_streaming_response`: the HTTP response, and a way to decode it."""

from collections.abc import AsyncIterator, Callable, Iterable, Iterator
from contextlib import asynccontextmanager, closing, contextmanager
from datetime import timedelta
from functools import cache, partial
from typing import Any, AnyStr, Generic, TypeVar, Unpack

from .._request.options import CreateOptions, Unset
from .._transport.body import UsageFinder
from .._transport.loop import afetch, aread_reply, fetch, read_reply
from .._transport.protocols import HttpResponse
from .._transport.state import CallState
from .backend import Backend
from .chunks import aopen_chunks, open_chunks
from .completion import CompletionParser

ResponseT_co = TypeVar("ResponseT_co", covariant=True)


class _BaseResponse:
    def __init__(self, state: CallState, http_response: HttpResponse) -> None:
        self._state = state
        self.http_response = http_response
        self.http_request = http_response.request
        self.headers = http_response.headers
        self.status_code: int = http_response.status_code
        self.url = http_response.url
        self.method: str = http_response.request.method
        self.http_version: str = http_response.http_version
        self.request_id: str | None = http_response.headers.get("x-request-id")
        self.retries_taken = state.sender.retries_made

    @property
    def elapsed(self) -> timedelta:
        """The time from sending the request to the end of the response."""
        return self.http_response.elapsed

    @property
    def is_closed(self) -> bool:
        """Whether the body has been read or given up."""
        return self.http_response.is_closed


class RawResponse(_BaseResponse):
    """A response whose body has been read, unless it is a stream."""

    def __init__(
        self, state: CallState, http_response: HttpResponse, parse: Callable[[], Any]
    ) -> None:
        super().__init__(state, http_response)
        self._parse = cache(parse)

    @property
    def content(self) -> bytes:
        """The body as it came."""
        return self.http_response.content

    @property
    def text(self) -> str:
        """The body as it came."""
        return self.http_response.text

    def parse(self) -> Any:
        """Return what the plain method would have."""
        return self._parse()


class _UnreadResponse(_BaseResponse):
    """Also finds the usage in what the caller reads without `parse`, if a meter waits for it."""

    def __init__(
        self, state: CallState, http_response: HttpResponse, parser: CompletionParser
    ) -> None:
        super().__init__(state, http_response)
        self._parser = parser
        self._parsed: Any = None
        self._content = b""
        self._finder = UsageFinder(state.body_reader(http_response))

    def _look_for_usage(self, piece: str | bytes, ending: bytes) -> None:
        if self._state.usage.is_awaited and not self._content:
            data = piece.encode() if isinstance(piece, str) else piece
            self._finder.feed(data + ending)

    def _report_usage(self) -> None:
        if self._state.usage.is_awaited and self._parsed is None:
            self._finder.feed(self._content)
            self._state.usage.end(self._finder.finish())
        self._state.report_usage()


class StreamingResponse(_UnreadResponse):
    """A response whose body is unread."""

    def parse(self) -> Any:
        """Return what the plain method would have."""
        if self._parsed is None and self._state.raw_chunks:
            self._parsed = open_chunks(self._state, self.http_response)
        elif self._parsed is None:
            self.read()
            self._parsed = self._parser.completion(read_reply(self._state, self.http_response))
        return self._parsed

    def read(self) -> bytes:
        """Return the body as it came."""
        with self._state.sender.translating():
            self._content = self.http_response.read()
        return self._content

    def text(self) -> str:
        """Return the body as it came."""
        self.read()
        return self.http_response.text

    def json(self) -> Any:
        """Return the body's JSON as it came."""
        self.read()
        return self.http_response.json()

    def iter_bytes(self, chunk_size: int | None = None) -> Iterator[bytes]:
        """Yield the body in pieces."""
        return self._translated(self.http_response.iter_bytes(chunk_size))

    def iter_text(self, chunk_size: int | None = None) -> Iterator[str]:
        """Yield the body in pieces."""
        return self._translated(self.http_response.iter_text(chunk_size))

    def iter_lines(self) -> Iterator[str]:
        """Yield the body's lines."""
        return self._translated(self.http_response.iter_lines(), b"\n")

    def close(self) -> None:
        """Release the connection."""
        self._report_usage()
        self.http_response.close()

    def _translated(self, pieces: Iterator[AnyStr], ending: bytes = b"") -> Iterator[AnyStr]:
        with self._state.sender.translating():
            for piece in pieces:
                self._look_for_usage(piece, ending)
                yield piece


class AsyncStreamingResponse(_UnreadResponse):
    """A response whose body is unread."""

    async def parse(self) -> Any:
        """Return what the plain method would have."""
        if self._parsed is None and self._state.raw_chunks:
            self._parsed = await aopen_chunks(self._state, self.http_response)
        elif self._parsed is None:
            await self.read()
            reply = await aread_reply(self._state, self.http_response)
            self._parsed = self._parser.completion(reply)
        return self._parsed

    async def read(self) -> bytes:
        """Return the body as it came."""
        with self._state.sender.translating():
            self._content = await self.http_response.aread()
        return self._content

    async def text(self) -> str:
        """Return the body as it came."""
        await self.read()
        return self.http_response.text

    async def json(self) -> Any:
        """Return the body's JSON as it came."""
        await self.read()
        return self.http_response.json()

    def iter_bytes(self, chunk_size: int | None = None) -> AsyncIterator[bytes]:
        """Yield the body in pieces."""
        return self._translated(self.http_response.aiter_bytes(chunk_size))

    def iter_text(self, chunk_size: int | None = None) -> AsyncIterator[str]:
        """Yield the body in pieces."""
        return self._translated(self.http_response.aiter_text(chunk_size))

    def iter_lines(self) -> AsyncIterator[str]:
        """Yield the body's lines."""
        return self._translated(self.http_response.aiter_lines(), b"\n")

    async def close(self) -> None:
        """Release the connection."""
        self._report_usage()
        await self.http_response.aclose()

    async def _translated(
        self, pieces: AsyncIterator[AnyStr], ending: bytes = b""
    ) -> AsyncIterator[AnyStr]:
        with self._state.sender.translating():
            async for piece in pieces:
                self._look_for_usage(piece, ending)
                yield piece


def raw_response(state: CallState, parser: CompletionParser) -> RawResponse:
    """Make a call for `with_raw_response`."""
    with _reporting_failure(state):
        response = fetch(state.sender, state.next_body(), read_body=not state.raw_chunks)
    if state.raw_chunks:
        chunks = open_chunks(state, response)
        return RawResponse(state, response, lambda: chunks)
    return RawResponse(state, response, partial(parser.completion, read_reply(state, response)))


async def araw_response(state: CallState, parser: CompletionParser) -> RawResponse:
    """Make a call for `with_raw_response`, whose `parse()` is sync even on an async client."""
    with _reporting_failure(state):
        response = await afetch(state.sender, state.next_body(), read_body=not state.raw_chunks)
    if state.raw_chunks:
        chunks = await aopen_chunks(state, response)
        return RawResponse(state, response, lambda: chunks)
    reply = await aread_reply(state, response)
    return RawResponse(state, response, partial(parser.completion, reply))


@contextmanager
def streaming_response(state: CallState, parser: CompletionParser) -> Iterator[StreamingResponse]:
    """Make a call for `with_streaming_response`."""
    with _reporting_failure(state):
        opened = fetch(state.sender, state.next_body(), read_body=False)
    with closing(StreamingResponse(state, opened, parser)) as response:
        yield response


@asynccontextmanager
async def astreaming_response(
    state: CallState, parser: CompletionParser
) -> AsyncIterator[AsyncStreamingResponse]:
    """Make a call for `with_streaming_response`."""
    with _reporting_failure(state):
        opened = await afetch(state.sender, state.next_body(), read_body=False)
    response = AsyncStreamingResponse(state, opened, parser)
    try:
        yield response
    finally:
        await response.close()


@contextmanager
def _reporting_failure(state: CallState) -> Iterator[None]:
    try:
        yield
    except BaseException:
        state.report_usage()
        raise


class RawCompletions(Generic[ResponseT_co]):
    """`create` and `parse`, returning the response in place of its content."""

    def __init__(
        self, backend: Backend, send: Callable[[CallState, CompletionParser], ResponseT_co]
    ) -> None:
        self._backend = backend
        self._send = send

    def create(
        self,
        *,
        messages: Iterable[Any],
        stream: bool | Unset = None,
        **options: Unpack[CreateOptions],
    ) -> ResponseT_co:
        """Like `chat.completions.create`."""
        return self._send(*self._backend.start("create", messages, {**options, "stream": stream}))

    def parse(self, *, messages: Iterable[Any], **options: Unpack[CreateOptions]) -> ResponseT_co:
        """Like `chat.completions.parse`."""
        return self._send(*self._backend.start("parse", messages, options))
