"""Ties async connections to their event loop. asyncio has no hook for a loop's end.

A connection refers to its loop, so whoever holds one keeps the loop alive. The loop itself
therefore holds them, in a timer that never fires. It lets go of the timer when it is closed or
collected, and that closes them. `asyncio.run` closes unfinished generators before that, which
gives one of ours the chance to close them in the ordinary way.
"""

import asyncio
import atexit
import contextlib
import contextvars
import math
import os
import socket
import sys
import weakref
from collections.abc import AsyncGenerator
from typing import Any, NamedTuple

import openai


class LoopClient(NamedTuple):
    """An async client, and the connections that it has opened."""

    http: Any
    sdk: openai.AsyncOpenAI
    transports: weakref.WeakSet[asyncio.Transport]
    """Weak, since httpcore drops idle connections unclosed if a task is cancelled while it closes
    them. Only the garbage collector can close those."""


_ByOwner = dict[weakref.ref[object], LoopClient]


class LoopClients:
    """One loop's clients. Each lasts until its owner or the loop is gone."""

    def __init__(self) -> None:
        # Nothing in here may refer back to `self`, or closing the loop would not finalize it.
        self._clients: _ByOwner = {}
        self._inherited: list[LoopClient] = []
        self._closer = _close_at_shutdown(self._clients)
        self.creation_lock = asyncio.Lock()
        """Held while a client is made, so that calls that start together share one."""

    @classmethod
    async def of_running_loop(cls) -> "LoopClients":
        """Return the running loop's clients."""
        loop = asyncio.get_running_loop()
        if (known := _by_loop.get(loop)) and (clients := known()):
            return clients
        clients = cls()
        _by_loop[loop] = weakref.ref(clients)
        loop.call_later(math.inf, clients.release, context=contextvars.Context())
        # nest_asyncio runs a loop without these hooks, and nothing could close the generator.
        if sys.get_asyncgen_hooks().finalizer:
            await anext(clients._closer)
        return clients

    def get(self, owner: object) -> LoopClient | None:
        """Return an owner's client, if it has one."""
        return self._clients.get(weakref.ref(owner))

    def add(self, owner: object, client: LoopClient) -> None:
        """Keep a client for as long as its owner lives."""
        loop, clients = asyncio.get_running_loop(), self._clients

        def owner_is_gone(key: weakref.ref[object]) -> None:
            with contextlib.suppress(RuntimeError):  # The loop is closed.
                loop.call_soon_threadsafe(_abort, clients, key)

        clients[weakref.ref(owner, owner_is_gone)] = client

    async def close(self, owner: object) -> None:
        """Close an owner's client."""
        if client := self._clients.pop(weakref.ref(owner), None):
            await client.http.aclose()

    def release(self) -> None:
        """Close every connection without the loop's help, as it will not run again."""
        clients = [*self._clients.values(), *self._inherited]
        self._clients.clear()
        self._inherited.clear()
        for client in clients:
            for transport in client.transports:
                # `close` and `abort` only schedule this private step, which a closed loop refuses.
                # Without it, the socket is closed when it is collected, with a ResourceWarning.
                with contextlib.suppress(AttributeError, RuntimeError):
                    transport._call_connection_lost(None)  # type: ignore[attr-defined]

    __del__ = release

    def leave_to_parent(self) -> None:
        """In a forked child, point each connection at a dead socket."""
        self._inherited += self._clients.values()
        with socket.socket() as dead:
            for client in self._clients.values():
                for transport in client.transports:
                    # Closing it would also take it off the poller that the parent shares.
                    if not transport.is_closing():
                        descriptor = transport.get_extra_info("socket").fileno()
                        os.dup2(dead.fileno(), descriptor, inheritable=False)
        self._clients.clear()


_by_loop: weakref.WeakKeyDictionary[asyncio.AbstractEventLoop, weakref.ref[LoopClients]]
_by_loop = weakref.WeakKeyDictionary()


def transport_of(response: Any) -> asyncio.Transport | None:
    """Return a response's connection, unless it is closing."""
    # Neither httpcore nor anyio has a public way to it.
    stream = getattr(response.extensions.get("network_stream"), "_stream", None)
    while inner := getattr(stream, "transport_stream", None):  # A layer of TLS.
        stream = inner
    transport: asyncio.Transport | None = getattr(stream, "_transport", None)
    return None if transport is None or transport.is_closing() else transport


async def _close_at_shutdown(clients: _ByOwner) -> AsyncGenerator[None, None]:
    try:
        yield
    finally:
        for client in list(clients.values()):
            await client.http.aclose()


def _abort(clients: _ByOwner, key: weakref.ref[object]) -> None:
    if client := clients.get(key):
        for transport in client.transports:
            if not transport.is_closing():
                transport.abort()
        # The loop may stop before the transports have closed. `release` must then still find them.
        asyncio.get_running_loop().call_soon(clients.pop, key, None)


@atexit.register
def _release_stopped_loops() -> None:
    for loop, known in list(_by_loop.items()):
        if (clients := known()) and not loop.is_running():
            clients.release()


def _leave_all_to_parent() -> None:
    for known in list(_by_loop.values()):
        if clients := known():
            clients.leave_to_parent()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_leave_all_to_parent)
