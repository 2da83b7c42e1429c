"""Decompresses a body as it comes, so that a limit can stop it before it fills the memory.

`httpx2` inflates in steps of a megabyte. `httpx` inflates each read whole.
"""

from collections.abc import AsyncIterator, Callable, Iterator
from typing import Any

from .._http import library
from .protocols import HttpResponse


def inflated(chunks: Iterator[bytes], encodings: str) -> Iterator[bytes]:
    """Undo the encodings that a `Content-Encoding` header lists."""
    return _encoded(chunks, encodings).iter_bytes()


def ainflated(chunks: AsyncIterator[bytes], encodings: str) -> AsyncIterator[bytes]:
    """Undo the encodings that a `Content-Encoding` header lists."""
    return _encoded(chunks, encodings).aiter_bytes()


def _encoded(chunks: Iterator[bytes] | AsyncIterator[bytes], encodings: str) -> HttpResponse:
    headers = {"content-encoding": encodings.encode()}
    response: HttpResponse = library.Response(200, headers=headers, content=chunks)
    return response


def read(response: HttpResponse, check_size: Callable[[int, bytes], None]) -> None:
    """Do as `response.read()`, once the decoded size has passed the check."""
    if _can_be_recorded(response):
        recording = _Recording(response.stream)
        encodings = response.headers.get("content-encoding", "")
        start, size = b"", 0
        for chunk in inflated(recording.record(), encodings):
            start = start or chunk
            size += len(chunk)
            check_size(size, start)
        response.stream = recording
    response.read()


async def aread(response: HttpResponse, check_size: Callable[[int, bytes], None]) -> None:
    """Do as `read`."""
    if _can_be_recorded(response):
        recording = _Recording(response.stream)
        encodings = response.headers.get("content-encoding", "")
        start, size = b"", 0
        async for chunk in ainflated(recording.arecord(), encodings):
            start = start or chunk
            size += len(chunk)
            check_size(size, start)
        response.stream = recording
    await response.aread()


def _can_be_recorded(response: HttpResponse) -> bool:
    # A client of the caller's may be the other library's, which refuses this one's streams.
    return isinstance(response, library.Response) and not response.is_stream_consumed


class _Recording(library.SyncByteStream, library.AsyncByteStream):  # type: ignore[misc]
    """Gives again what it has recorded of a stream."""

    def __init__(self, stream: Any) -> None:
        self._stream = stream
        self._chunks: list[bytes] = []

    def record(self) -> Iterator[bytes]:
        for chunk in self._stream:
            self._chunks.append(chunk)
            yield chunk

    async def arecord(self) -> AsyncIterator[bytes]:
        async for chunk in self._stream:
            self._chunks.append(chunk)
            yield chunk

    def __iter__(self) -> Iterator[bytes]:
        return iter(self._chunks)

    async def __aiter__(self) -> AsyncIterator[bytes]:
        for chunk in self._chunks:
            yield chunk

    def close(self) -> None:
        self._stream.close()

    async def aclose(self) -> None:
        await self._stream.aclose()
