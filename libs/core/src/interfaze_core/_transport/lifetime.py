"""Closes an async client when its event loop ends, for which asyncio has no hook.

`asyncio.run` closes unfinished generators first, so the client is closed by one. Code that runs a
loop by hand, as LlamaIndex does, skips that step. For it, the loop's `close` is wrapped.
"""

import asyncio
import atexit
import contextlib
import os
import weakref
from collections.abc import AsyncGenerator

import openai

Closer = AsyncGenerator[None, None]

_closers: weakref.WeakKeyDictionary[asyncio.AbstractEventLoop, weakref.WeakSet[Closer]]
_closers = weakref.WeakKeyDictionary()


async def close_with_loop(client: openai.AsyncOpenAI) -> Closer:
    """Return a generator that closes the client when it is closed or dropped, or its loop ends."""
    loop = asyncio.get_running_loop()
    if loop not in _closers:
        _closers[loop] = weakref.WeakSet()
        close = loop.close

        def close_clients_first() -> None:
            _close_clients(loop)
            close()

        with contextlib.suppress(AttributeError):
            loop.close = close_clients_first  # type: ignore[method-assign]
    closer = _closer(client)
    _closers[loop].add(closer)
    await anext(closer)
    return closer


async def _closer(client: openai.AsyncOpenAI) -> Closer:
    try:
        yield
    finally:
        await client.close()


def _close_clients(loop: asyncio.AbstractEventLoop) -> None:
    if loop.is_closed() or loop.is_running():
        return
    with contextlib.suppress(RuntimeError):
        asyncio.get_running_loop()
        return  # A thread cannot run a second loop.
    for closer in list(_closers.pop(loop, ())):
        loop.run_until_complete(closer.aclose())


@atexit.register
def _close_clients_of_open_loops() -> None:
    for loop in list(_closers):
        _close_clients(loop)


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_closers.clear)
