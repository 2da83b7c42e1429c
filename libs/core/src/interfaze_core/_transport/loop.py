"""The loops that move a call's bytes. The twins differ only by `async` and `await`.

No async generator, here or above, closes the one that it reads: it drops it, and asyncio closes it.
A loop that ends closes all of them at once, and logs an error for each that is closing already.
"""

import asyncio
import contextlib
import socket
import time
from collections.abc import AsyncGenerator, AsyncIterator, Generator, Iterator
from functools import partial
from itertools import islice

import anyio

from .._reply.events import Reply
from . import compression, http
from .protocols import HttpResponse
from .sender import Sender
from .state import CallState, DecodedFrame

# A connection can be used again only once its response has been read to the end. That end follows
# `[DONE]` at once, unless a server holds the stream open.
_WAIT_FOR_END = 1.0


def run(
    state: CallState, opened: HttpResponse | None = None
) -> Generator[DecodedFrame, None, None]:
    """Make a call's requests, and yield what they bring. The first may be `opened` already."""
    while not state.done:
        try:
            response = opened or state.sender.open(state.next_body())
            opened = None
            with contextlib.closing(response):
                yield from _read(response, state)
            yield from state.end()
        except Exception as error:
            time.sleep(state.delay_or_raise(error))
        finally:
            state.report_usage()


async def arun(
    state: CallState, opened: HttpResponse | None = None
) -> AsyncGenerator[DecodedFrame, None]:
    """Make a call's requests, and yield what they bring. The first may be `opened` already."""
    while not state.done:
        try:
            response = opened or await state.sender.aopen(state.next_body())
            opened = None
            async with contextlib.aclosing(response):
                async for decoded in _aread(response, state):
                    yield decoded
            for decoded in state.end():
                yield decoded
        except Exception as error:
            await asyncio.sleep(state.delay_or_raise(error))
        finally:
            state.report_usage()


def read_reply(state: CallState, opened: HttpResponse | None = None) -> Reply:
    """Run a call to its end."""
    for _ in run(state, opened):
        pass
    return state.result()


async def aread_reply(state: CallState, opened: HttpResponse | None = None) -> Reply:
    """Run a call to its end."""
    async for _ in arun(state, opened):
        pass
    return state.result()


def abandon(state: CallState, frames: Generator[DecodedFrame, None, None]) -> None:
    """End a call, even if another thread is reading it."""
    state.abandoned = True
    try:
        frames.close()
    except ValueError:  # "generator already executing"
        _shut_down_socket(state.response)


async def aabandon(state: CallState, frames: AsyncGenerator[DecodedFrame, None]) -> None:
    """End a call, even if another task is reading it."""
    state.abandoned = True
    try:
        await frames.aclose()
    except RuntimeError:  # "asynchronous generator is already running"
        _shut_down_socket(state.response)


def fetch(sender: Sender, body: bytes, *, read_body: bool) -> HttpResponse:
    """Return a response as it is, after any retries."""
    while True:
        try:
            response = sender.open(body)
            if read_body:
                with contextlib.closing(response):
                    compression.read(response, partial(sender.check_size, response))
            return response
        except Exception as error:
            time.sleep(sender.delay_or_raise(error))


async def afetch(sender: Sender, body: bytes, *, read_body: bool) -> HttpResponse:
    """Return a response as it is, after any retries."""
    while True:
        try:
            response = await sender.aopen(body)
            if read_body:
                async with contextlib.aclosing(response):
                    await compression.aread(response, partial(sender.check_size, response))
            return response
        except Exception as error:
            await asyncio.sleep(sender.delay_or_raise(error))


def get(sender: Sender) -> tuple[HttpResponse, bytes]:
    """Return the response to a request with no body, and its own body, after any retries."""
    while True:
        try:
            content = bytearray()
            with contextlib.closing(sender.open(None)) as response:
                for chunk in response.iter_bytes():
                    content += chunk
                    sender.check_size(response, len(content), content)
            return response, bytes(content)
        except Exception as error:
            time.sleep(sender.delay_or_raise(error))


async def aget(sender: Sender) -> tuple[HttpResponse, bytes]:
    """Return the response to a request with no body, and its own body, after any retries."""
    while True:
        try:
            content = bytearray()
            async with contextlib.aclosing(await sender.aopen(None)) as response:
                async for chunk in response.aiter_bytes():
                    content += chunk
                    sender.check_size(response, len(content), content)
            return response, bytes(content)
        except Exception as error:
            await asyncio.sleep(sender.delay_or_raise(error))


def _read(response: HttpResponse, state: CallState) -> Generator[DecodedFrame, None, None]:
    """Read one response."""
    yield state.begin(response)
    chunks = response.iter_bytes()
    try:
        for chunk in chunks:
            yield from state.feed(chunk)
            if state.saw_done:
                _finish(response)
                return
    except Exception as error:
        if not state.survives(error):
            raise


async def _aread(response: HttpResponse, state: CallState) -> AsyncGenerator[DecodedFrame, None]:
    """Read one response."""
    yield state.begin(response)
    chunks = response.aiter_bytes()
    try:
        async for chunk in chunks:
            for decoded in state.feed(chunk):
                yield decoded
            if state.saw_done:
                await _afinish(chunks)
                return
    except Exception as error:
        # The traceback keeps it alive. A collection in another thread would then close the
        # generators under it while the loop does, and Python would print an error.
        await chunks.aclose()
        if not state.survives(error):
            raise


def _finish(response: HttpResponse) -> None:
    """Read the end of a finished stream, but do not wait long for it."""
    limits = response.request.extensions.get("timeout")
    if not (limits and _own_socket(response)):
        return
    # An iteration keeps the timeout that it began with, so a new one takes over where it stopped.
    limits["read"] = _WAIT_FOR_END
    # A compressed body has a trailer, such as gzip's checksum, which may be one more read.
    trailers = 1 if "content-encoding" in response.headers else 0
    with _ignoring_network_errors():
        list(islice(response.stream, trailers + 1))


async def _afinish(chunks: AsyncIterator[bytes]) -> None:
    """Read the end of a finished stream, but do not wait long for it."""
    # The pool may be closing sockets by then. It is shielded from anyio's timeouts, but one of
    # asyncio's would leave them open.
    with anyio.move_on_after(_WAIT_FOR_END), _ignoring_network_errors():
        await anext(chunks, None)


def _shut_down_socket(response: HttpResponse | None) -> None:
    """Make another thread's or task's read fail, since a running generator cannot be closed."""
    if response is not None and (connection := _own_socket(response)):
        with contextlib.suppress(OSError):
            connection.shutdown(socket.SHUT_RDWR)


def _own_socket(response: HttpResponse) -> socket.socket | None:
    """Return an open response's socket, unless it has none or shares it with other responses."""
    stream = response.extensions.get("network_stream")
    if response.is_closed or not stream or response.http_version != "HTTP/1.1":
        return None
    connection: socket.socket | None = stream.get_extra_info("socket")
    return connection


@contextlib.contextmanager
def _ignoring_network_errors() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if not http.is_network_error(error):
            raise
