"""The loops that move a call's bytes. The twins differ only by `async` and `await`.

No async generator, here or above, closes the one that it reads: it drops it, and asyncio closes it.
A loop that ends closes all of them at once, and logs an error for each that is closing already.
"""

import asyncio
import contextlib
import socket
import threading
import time
from collections.abc import AsyncGenerator, AsyncIterator, Generator, Iterator
from typing import Any

import anyio

from . import http
from .exchange import Decoded, Exchange
from .route import Route

# A connection can be used again only once its response has been read to the end. That end follows
# `[DONE]` at once, unless a server holds the stream open.
_WAIT_FOR_END = 1.0


def run(route: Route, exchange: Exchange, opened: Any = None) -> Generator[Decoded, None, None]:
    """Make a call's requests, and yield what they bring. The first may be `opened` already."""
    while not exchange.done:
        try:
            response, opened = opened or route.open(exchange.next_body()), None
            with contextlib.closing(response):
                yield from read(response, exchange)
            yield from exchange.end()
        except Exception as error:
            time.sleep(exchange.delay_or_raise(error))


async def arun(
    route: Route, exchange: Exchange, opened: Any = None
) -> AsyncGenerator[Decoded, None]:
    """Make a call's requests, and yield what they bring. The first may be `opened` already."""
    while not exchange.done:
        try:
            response, opened = opened or await route.aopen(exchange.next_body()), None
            async with contextlib.aclosing(response):
                async for decoded in aread(response, exchange):
                    yield decoded
            for decoded in exchange.end():
                yield decoded
        except Exception as error:
            await asyncio.sleep(exchange.delay_or_raise(error))


def fetch(route: Route, body: bytes | None, *, read_body: bool) -> Any:
    """Return a response as it is, after any retries."""
    while True:
        try:
            response = route.open(body)
            if read_body:
                with contextlib.closing(response):
                    response.read()
            return response
        except Exception as error:
            time.sleep(route.delay_or_raise(error))


async def afetch(route: Route, body: bytes | None, *, read_body: bool) -> Any:
    """Return a response as it is, after any retries."""
    while True:
        try:
            response = await route.aopen(body)
            if read_body:
                async with contextlib.aclosing(response):
                    await response.aread()
            return response
        except Exception as error:
            await asyncio.sleep(route.delay_or_raise(error))


def read(response: Any, exchange: Exchange) -> Generator[Decoded, None, None]:
    """Read one response."""
    yield exchange.begin(response)
    chunks = response.iter_raw() if _is_plain(response) else response.iter_bytes()
    try:
        for chunk in chunks:
            yield from exchange.feed(chunk)
            if exchange.saw_done:
                return finish(response, chunks)
    except Exception as error:
        if not exchange.survives(error):
            raise


async def aread(response: Any, exchange: Exchange) -> AsyncGenerator[Decoded, None]:
    """Read one response."""
    yield exchange.begin(response)
    chunks = response.aiter_raw() if _is_plain(response) else response.aiter_bytes()
    try:
        async for chunk in chunks:
            for decoded in exchange.feed(chunk):
                yield decoded
            if exchange.saw_done:
                await afinish(chunks)
                return
    except Exception as error:
        if not exchange.survives(error):
            raise


def _is_plain(response: Any) -> bool:
    """Whether the body can be read without the HTTP library's decoding, which costs even then."""
    return not response.is_stream_consumed and "content-encoding" not in response.headers


def finish(response: Any, chunks: Iterator[bytes]) -> None:
    """Read the end of a finished stream, but do not wait long for it."""
    # A blocking read cannot be given a new timeout, so a timer ends it.
    timer = threading.Timer(_WAIT_FOR_END, hang_up, [response])
    timer.start()
    try:
        with _ignoring_network_errors():
            next(chunks, None)
    finally:
        timer.cancel()


async def afinish(chunks: AsyncIterator[bytes]) -> None:
    """Read the end of a finished stream, but do not wait long for it."""
    # The pool may be closing sockets by then. It is shielded from anyio's timeouts, but one of
    # asyncio's would leave them open.
    with anyio.move_on_after(_WAIT_FOR_END), _ignoring_network_errors():
        await anext(chunks, None)


def hang_up(response: Any) -> None:
    """End another thread's or task's read of a response, unless its connection is shared."""
    stream = response.extensions.get("network_stream")
    if response.is_closed or not stream or response.http_version != "HTTP/1.1":
        return
    if connection := stream.get_extra_info("socket"):
        with contextlib.suppress(OSError):
            connection.shutdown(socket.SHUT_RDWR)


@contextlib.contextmanager
def _ignoring_network_errors() -> Iterator[None]:
    try:
        yield
    except Exception as error:
        if not http.is_network_error(error):
            raise
