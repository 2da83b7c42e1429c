"""`client.openai`: a plain openai client with the same address, key and headers."""

import asyncio
import os
from typing import Any

import openai

from .._login import Login, without_foreign_login
from .._request.build import build_http_options
from .._settings import Settings, clean_key
from .._transport.http import library, make_timeout
from .._transport.pool import Pool
from .._transport.redirects import AsyncRedirects, SyncRedirects
from .._transport.sdk import BASE_HEADERS
from .._transport.sender import checked_headers
from .._transport.setup_errors import check_base_url, check_own_client, new_http_client

NO_KEY = "unused"
"""The SDK must be given one."""


class _NoOpenAIEnvironment:
    """Keeps what the `OPENAI_*` variables hold from being sent, by this client and its copies."""

    def __init__(self, **arguments: Any) -> None:
        # A copy is made with all the headers that the original's constructor had gathered.
        given = arguments.get("default_headers") or {}
        from_environment = _custom_headers()
        self._own_headers = {
            name: value for name, value in given.items() if (name, value) not in from_environment
        }
        super().__init__(**arguments)

    @property
    def default_headers(self) -> dict[str, Any]:
        # A copy, or an assignment, may have changed the address.
        own = without_foreign_login(self._own_headers, str(self.base_url))  # type: ignore[attr-defined]
        return {**BASE_HEADERS, **checked_headers(own)}

    def request(self, cast_to: Any, options: Any, **arguments: Any) -> Any:
        # The SDK sends no key only if each request says so.
        if self._own_headers.get("Authorization") is openai.omit:
            options.headers = {"Authorization": openai.omit, **(options.headers or {})}
        return super().request(cast_to, options, **arguments)  # type: ignore[misc]


def _custom_headers() -> set[tuple[str, str]]:
    """Return the headers that the SDK reads from its variable, one `Name: value` to a line."""
    headers = set()
    for line in os.environ.get("OPENAI_CUSTOM_HEADERS", "").splitlines():
        name, colon, value = line.partition(":")
        if colon:
            headers.add((name.strip(), value.strip()))
    return headers


class SyncOpenAI(_NoOpenAIEnvironment, SyncRedirects, openai.OpenAI):
    """An `openai.OpenAI` for Interfaze."""


class AsyncOpenAI(_NoOpenAIEnvironment, AsyncRedirects, openai.AsyncOpenAI):
    """An `openai.AsyncOpenAI` for Interfaze."""


class _PoolTransport(library.BaseTransport, library.AsyncBaseTransport):  # type: ignore[misc]
    """Sends through a pool, so that each process and each event loop has its own connections."""

    def __init__(self, proxy: str | None) -> None:
        self._proxy = proxy
        self._pool = Pool(proxy, cut_error_pages=False)
        self._for_trio: dict[int, Any] = {}  # By process. The SDK runs on trio, and a pool cannot.

    def handle_request(self, request: Any) -> Any:
        return self._pool.send(request)

    async def handle_async_request(self, request: Any) -> Any:
        if _in_asyncio():
            return await self._pool.asend(request)
        if (process := os.getpid()) not in self._for_trio:
            self._for_trio[process] = new_http_client(openai.DefaultAsyncHttpxClient, self._proxy)
        return await self._for_trio[process].send(request, stream=True, follow_redirects=False)

    def close(self) -> None:
        self._pool.close()

    async def aclose(self) -> None:
        if _in_asyncio():
            await self._pool.aclose()
        elif client := self._for_trio.pop(os.getpid(), None):
            await client.aclose()


def _in_asyncio() -> bool:
    try:
        return asyncio.current_task() is not None
    except RuntimeError:
        return False


def sync_openai(settings: Settings) -> SyncOpenAI:
    """Return the plain client for these settings."""
    http_client = settings.http_client or openai.DefaultHttpxClient(
        transport=_PoolTransport(settings.proxy)
    )
    check_own_client(http_client, is_async=False)
    return SyncOpenAI(http_client=http_client, **openai_arguments(settings))


def async_openai(settings: Settings) -> AsyncOpenAI:
    """Return the plain async client for these settings."""
    http_client = settings.http_async_client or openai.DefaultAsyncHttpxClient(
        transport=_PoolTransport(settings.proxy)
    )
    check_own_client(http_client, is_async=True)
    return AsyncOpenAI(http_client=http_client, **openai_arguments(settings))


def openai_arguments(settings: Settings) -> dict[str, Any]:
    """Return the arguments of an openai client with these settings, apart from its HTTP client."""
    check_base_url(str(settings.base_url))
    key = None if settings.keyless else settings.api_key
    given = build_http_options(settings, {}).headers
    headers = checked_headers(given)
    # A login keeps its type, by which a copy with another address leaves it out.
    headers |= {name: value for name, value in given.items() if isinstance(value, Login)}
    if not key:
        headers = {"Authorization": openai.omit, **headers}
    return {
        "api_key": key if callable(key) else clean_key(key) or NO_KEY,
        "base_url": settings.base_url,
        "timeout": make_timeout(settings.timeout, None),
        "max_retries": settings.max_retries,
        "default_headers": headers,
        "default_query": settings.default_query,
    }
