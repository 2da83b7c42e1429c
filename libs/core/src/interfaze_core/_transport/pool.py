"""Keeps connections open between calls."""

import asyncio
import functools
import os
import threading
import weakref
from http.cookiejar import CookieJar, DefaultCookiePolicy
from typing import Any, NamedTuple

import openai

from . import error_pages
from .lifetime import Closer, close_with_loop
from .sdk import async_sdk, sync_sdk


class _LoopClient(NamedTuple):
    sdk: openai.AsyncOpenAI
    closer: Closer


class Pool:
    """One sync client, and one async client for each event loop, all made on first use."""

    def __init__(self, proxy: str | None) -> None:
        self.closed = False
        self._proxy = proxy
        self._lock = threading.Lock()
        self._sync: openai.OpenAI | None = None
        self._by_loop: dict[asyncio.AbstractEventLoop, _LoopClient] = {}

    def sync_client(self) -> openai.OpenAI:
        """Return the client for sync calls."""
        with self._lock:
            if self._sync is None:
                http_client = openai.DefaultHttpxClient(**self._arguments(error_pages.cut))
                weakref.finalize(self, http_client.close)
                self._sync = sync_sdk(http_client)
            return self._sync

    async def async_client(self) -> openai.AsyncOpenAI:
        """Return the running loop's client. A connection works only in the loop that made it."""
        loop = asyncio.get_running_loop()
        if (entry := self._by_loop.get(loop)) is None:
            sdk = async_sdk(openai.DefaultAsyncHttpxClient(**self._arguments(error_pages.acut)))
            entry = _LoopClient(sdk, await close_with_loop(sdk))
            with self._lock:
                still_open = {k: v for k, v in self._by_loop.items() if not k.is_closed()}
                self._by_loop = {**still_open, loop: entry}
        return entry.sdk

    def close(self) -> None:
        """Close the sync client's connections."""
        self.closed = True
        with self._lock:
            client, self._sync = self._sync, None
        if client:
            client.close()

    async def aclose(self) -> None:
        """Close the running loop's connections."""
        self.closed = True
        with self._lock:
            entry = self._by_loop.pop(asyncio.get_running_loop(), None)
        if entry:
            await entry.closer.aclose()

    def _arguments(self, on_response: Any) -> dict[str, Any]:
        # A pool serves many keys, so no cookie may pass from one call to the next.
        no_cookies = CookieJar(DefaultCookiePolicy(allowed_domains=[]))
        return {
            "cookies": no_cookies,
            "proxy": self._proxy,
            "event_hooks": {"response": [on_response]},
        }


@functools.lru_cache(maxsize=16)
def shared_pool(proxy: str | None) -> Pool:
    """Return the process's pool, so that making a model costs no new connection."""
    return Pool(proxy)


if hasattr(os, "register_at_fork"):
    # A child that wrote to its parent's sockets would mix up their replies.
    os.register_at_fork(after_in_child=shared_pool.cache_clear)
