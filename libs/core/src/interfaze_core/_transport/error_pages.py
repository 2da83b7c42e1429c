"""Response hooks that cut an error's body short. The SDK would read it whole, however long."""

from collections.abc import AsyncIterator, Iterator
from contextlib import suppress
from typing import Any

from . import http
from .compression import ainflated, inflated
from .protocols import HttpResponse

KEPT_BYTES = 64 * 1024
"""How much of a body an error keeps: ample for a JSON error, or the start of a proxy's page."""


def cut(response: HttpResponse) -> None:
    """Keep only the start of the body, unless the request succeeded."""
    if not response.is_success:
        headers: Any = response.headers
        # The start of a compressed body is not valid alone, so it is cut after it is decoded.
        response.stream = _TruncatedStream(response.stream, headers.pop("content-encoding", ""))


async def acut(response: HttpResponse) -> None:
    """Do as `cut`, for an async client."""
    cut(response)


class _TruncatedStream(http.library.SyncByteStream, http.library.AsyncByteStream):  # type: ignore[misc]
    def __init__(self, stream: Any, encodings: str) -> None:
        self._encodings = encodings
        self._stream = stream
        self._size = 0

    def __iter__(self) -> Iterator[bytes]:
        with suppress(http.library.DecodingError):  # The status still says what went wrong.
            for chunk in inflated(iter(self._stream), self._encodings):
                yield chunk
                if self._is_enough_with(chunk):
                    return

    async def __aiter__(self) -> AsyncIterator[bytes]:
        with suppress(http.library.DecodingError):
            async for chunk in ainflated(aiter(self._stream), self._encodings):
                yield chunk
                if self._is_enough_with(chunk):
                    return

    def close(self) -> None:
        self._stream.close()

    async def aclose(self) -> None:
        await self._stream.aclose()

    def _is_enough_with(self, chunk: bytes) -> bool:
        self._size += len(chunk)
        return self._size > KEPT_BYTES
