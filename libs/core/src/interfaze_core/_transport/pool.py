"""Keeps connections open between calls, for the process that opened them."""

import asyncio
import encodings.idna  # noqa: F401 - else a first connection imports it, and a fork then may hang.
import functools
import os
import socket
import weakref
from collections.abc import Callable
from http.cookiejar import CookieJar, DefaultCookiePolicy
from typing import Any, NamedTuple

import openai

from .._forks import lock_that_a_fork_waits_for
from . import error_pages
from .lifetime import LoopClient, LoopClients, transport_of
from .sdk import async_sdk, sync_sdk
from .setup_errors import new_http_client

# Held while a client is made, which imports modules and loads certificates. A fork waits for it,
# so that no child starts with that work half done and its locks taken.
_creation_lock = lock_that_a_fork_waits_for()
_pools: weakref.WeakSet["Pool"] = weakref.WeakSet()
_sync_sockets: weakref.WeakSet[socket.socket] = weakref.WeakSet()


class _SyncClient(NamedTuple):
    http: Any
    sdk: openai.OpenAI
    close: "weakref.finalize[[], Pool]"


class Pool:
    """One sync client, and one async client for each event loop, all made on first use."""

    def __init__(self, proxy: str | None, *, cut_error_pages: bool = True) -> None:
        self.closed = False
        self._proxy = proxy
        self._cut_error_pages = cut_error_pages
        self._sync: _SyncClient | None = None

    def sync_client(self) -> openai.OpenAI:
        """Return the client for sync calls."""
        return self._thread_client().sdk

    async def async_client(self) -> openai.AsyncOpenAI:
        """Return the running loop's client. A connection works only in the loop that made it."""
        return (await self._loop_client()).sdk

    def send(self, request: Any) -> Any:
        """Send one of the HTTP library's requests as it is, and leave the response unread."""
        return self._thread_client().http.send(request, stream=True, follow_redirects=False)

    async def asend(self, request: Any) -> Any:
        """Do as `send`, in the running loop."""
        client = await self._loop_client()
        return await client.http.send(request, stream=True, follow_redirects=False)

    def close(self) -> None:
        """Close the sync client's connections."""
        self.closed = True
        with _creation_lock:
            client, self._sync = self._sync, None
        if client:
            client.close()

    async def aclose(self) -> None:
        """Close the running loop's connections."""
        self.closed = True
        await (await LoopClients.of_running_loop()).close(self)

    def _thread_client(self) -> _SyncClient:
        if client := self._sync:
            return client
        with _creation_lock:
            if self._sync is None:
                arguments = self._arguments(_note_socket, error_pages.cut)
                http = new_http_client(openai.DefaultHttpxClient, **arguments)
                self._sync = _SyncClient(http, sync_sdk(http), weakref.finalize(self, http.close))
                _pools.add(self)
            return self._sync

    async def _loop_client(self) -> LoopClient:
        clients = await LoopClients.of_running_loop()
        if client := clients.get(self):
            return client
        async with clients.creation_lock:
            if not (client := clients.get(self)):
                client = await asyncio.to_thread(self._new_loop_client)
                clients.add(self, client)
            return client

    def _new_loop_client(self) -> LoopClient:
        transports: weakref.WeakSet[asyncio.Transport] = weakref.WeakSet()

        async def note_transport(response: Any) -> None:
            if transport := transport_of(response):
                transports.add(transport)

        with _creation_lock:
            arguments = self._arguments(note_transport, error_pages.acut)
            http = new_http_client(openai.DefaultAsyncHttpxClient, **arguments)
            return LoopClient(http, async_sdk(http), transports)

    def _arguments(self, note: Callable[[Any], Any], cut: Callable[[Any], Any]) -> dict[str, Any]:
        # A pool serves many keys, so no cookie may pass from one call to the next.
        no_cookies = CookieJar(DefaultCookiePolicy(allowed_domains=[]))
        return {
            "cookies": no_cookies,
            "proxy": self._proxy,
            "event_hooks": {"response": [note, cut] if self._cut_error_pages else [note]},
        }


@functools.lru_cache(maxsize=16)
def shared_pool(proxy: str | None) -> Pool:
    """Return the process's pool, so that making a model costs no new connection."""
    return Pool(proxy)


def _note_socket(response: Any) -> None:
    stream = response.extensions.get("network_stream")
    if stream and (connection := stream.get_extra_info("socket")):
        _sync_sockets.add(connection)


def _leave_all_to_parent() -> None:
    # This closes only the child's copy, and sends nothing. A stream that was open at the fork
    # then fails in the child, where it would have taken the parent's bytes.
    for connection in list(_sync_sockets):
        connection.close()
    for pool in list(_pools):
        if pool._sync:
            # Closing the client takes a lock, which a thread of the parent may have held.
            pool._sync.close.detach()
            pool._sync = None


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_leave_all_to_parent)
