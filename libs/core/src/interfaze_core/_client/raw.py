"""`with_raw_response` and `with_streaming_response`: the HTTP response, and a way to decode it."""

from collections.abc import AsyncIterator, Callable, Iterable, Iterator
from contextlib import aclosing, asynccontextmanager, closing, contextmanager
from functools import cache, partial
from typing import Any, Generic, TypeVar

from .._transport.loop import afetch, fetch
from .chunks import aopen_chunks, open_chunks
from .operation import Backend, Operation

ResponseT = TypeVar("ResponseT")


class _Response:
    def __init__(self, operation: Operation, http_response: Any) -> None:
        self._operation = operation
        self.http_response = http_response
        self.http_request = http_response.request
        self.headers = http_response.headers
        self.status_code: int = http_response.status_code
        self.url = http_response.url
        self.method: str = http_response.request.method
        self.http_version: str = http_response.http_version
        self.request_id: str | None = http_response.headers.get("x-request-id")
        self.retries_taken = operation.route.retries_made

    @property
    def elapsed(self) -> Any:
        """The time from sending the request to the end of the response."""
        return self.http_response.elapsed

    @property
    def is_closed(self) -> bool:
        """Whether the body has been read or given up."""
        return bool(self.http_response.is_closed)


class RawResponse(_Response):
    """A response whose body has been read, unless it is a stream."""

    def __init__(self, operation: Operation, http_response: Any, parse: Callable[[], Any]) -> None:
        super().__init__(operation, http_response)
        self._parse = cache(parse)

    @property
    def content(self) -> bytes:
        """The body as it came."""
        return bytes(self.http_response.content)

    @property
    def text(self) -> str:
        """The body as it came."""
        return str(self.http_response.text)

    def parse(self) -> Any:
        """Return what the plain method would have."""
        return self._parse()


class StreamingResponse(_Response):
    """A response whose body is unread."""

    _parsed: Any = None

    def parse(self) -> Any:
        """Return what the plain method would have."""
        operation = self._operation
        if self._parsed is None and operation.yields_chunks:
            self._parsed = open_chunks(operation, self.http_response)
        elif self._parsed is None:
            self.read()
            self._parsed = operation.completion(operation.reply(self.http_response))
        return self._parsed

    def read(self) -> bytes:
        """Return the body as it came."""
        with self._operation.route.translating():
            return bytes(self.http_response.read())

    def text(self) -> str:
        """Return the body as it came."""
        self.read()
        return str(self.http_response.text)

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
        return self._translated(self.http_response.iter_lines())

    def close(self) -> None:
        """Release the connection."""
        self.http_response.close()

    def _translated(self, pieces: Iterator[Any]) -> Iterator[Any]:
        with self._operation.route.translating():
            yield from pieces


class AsyncStreamingResponse(_Response):
    """A response whose body is unread."""

    _parsed: Any = None

    async def parse(self) -> Any:
        """Return what the plain method would have."""
        operation = self._operation
        if self._parsed is None and operation.yields_chunks:
            self._parsed = await aopen_chunks(operation, self.http_response)
        elif self._parsed is None:
            await self.read()
            self._parsed = operation.completion(await operation.areply(self.http_response))
        return self._parsed

    async def read(self) -> bytes:
        """Return the body as it came."""
        with self._operation.route.translating():
            return bytes(await self.http_response.aread())

    async def text(self) -> str:
        """Return the body as it came."""
        await self.read()
        return str(self.http_response.text)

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
        return self._translated(self.http_response.aiter_lines())

    async def close(self) -> None:
        """Release the connection."""
        await self.http_response.aclose()

    async def _translated(self, pieces: AsyncIterator[Any]) -> AsyncIterator[Any]:
        with self._operation.route.translating():
            async for piece in pieces:
                yield piece


def raw_response(operation: Operation) -> RawResponse:
    """Make a call for `with_raw_response`."""
    whole = not operation.yields_chunks
    response = fetch(operation.route, operation.exchange.next_body(), read_body=whole)
    if whole:
        return RawResponse(
            operation, response, partial(operation.completion, operation.reply(response))
        )
    chunks = open_chunks(operation, response)
    return RawResponse(operation, response, lambda: chunks)


async def araw_response(operation: Operation) -> RawResponse:
    """Make a call for `with_raw_response`, whose `parse()` is sync even on an async client."""
    whole = not operation.yields_chunks
    response = await afetch(operation.route, operation.exchange.next_body(), read_body=whole)
    if whole:
        reply = await operation.areply(response)
        return RawResponse(operation, response, partial(operation.completion, reply))
    chunks = await aopen_chunks(operation, response)
    return RawResponse(operation, response, lambda: chunks)


@contextmanager
def streaming_response(operation: Operation) -> Iterator[StreamingResponse]:
    """Make a call for `with_streaming_response`."""
    with closing(
        fetch(operation.route, operation.exchange.next_body(), read_body=False)
    ) as response:
        yield StreamingResponse(operation, response)


@asynccontextmanager
async def astreaming_response(operation: Operation) -> AsyncIterator[AsyncStreamingResponse]:
    """Make a call for `with_streaming_response`."""
    response = await afetch(operation.route, operation.exchange.next_body(), read_body=False)
    async with aclosing(response):
        yield AsyncStreamingResponse(operation, response)


class RawCompletions(Generic[ResponseT]):
    """`create` and `parse`, returning the response in place of its content."""

    def __init__(self, backend: Backend, send: Callable[[Operation], ResponseT]) -> None:
        self._backend = backend
        self._send = send

    def create(self, *, messages: Iterable[Any], **params: Any) -> ResponseT:
        """Like `chat.completions.create`."""
        return self._send(Operation(self._backend, "create", messages, params))

    def parse(self, *, messages: Iterable[Any], **params: Any) -> ResponseT:
        """Like `chat.completions.parse`."""
        return self._send(Operation(self._backend, "parse", messages, params))
