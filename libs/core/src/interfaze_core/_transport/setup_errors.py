"""Errors for a setting or a variable that keeps a request from being made. None shows its value."""

import asyncio
import inspect
import os
from collections.abc import Callable
from functools import lru_cache
from typing import Any, TypeVar
from urllib.parse import urlsplit

from .._errors import InterfazeError, InvalidInputError
from .._http import library

ClientT = TypeVar("ClientT")

_PROXY_VARIABLES = ("HTTPS_PROXY", "HTTP_PROXY", "ALL_PROXY")
_TLS_VARIABLES = ("SSL_CERT_FILE", "SSL_CERT_DIR", "SSLKEYLOGFILE")
_PROXY_RULE = "must be a URL like http://user:password@host:8080, with http, https or socks5."


def new_http_client(kind: Callable[..., ClientT], proxy: str | None, **arguments: Any) -> ClientT:
    """Make an HTTP client, which reads the proxies and certificates of the environment."""
    if proxy and not _is_proxy(proxy):
        raise InvalidInputError(f"proxy {_PROXY_RULE}")
    try:
        return kind(proxy=proxy or None, **arguments)
    except (ImportError, OSError, ValueError, library.InvalidURL) as error:
        problem = _problem(error, proxy)
    # Outside the handler: the library's error may quote a proxy's password.
    raise InvalidInputError(problem)


def proxy_settings(proxy: str | None) -> list[str]:
    """Return the names of whatever sets a proxy."""
    return list(_proxies(proxy))


def check_own_client(client: Any, *, is_async: bool) -> None:
    """Refuse an HTTP client of the caller's that cannot send this request."""
    kind = "AsyncClient" if is_async else "Client"
    name = "http_async_client (for AsyncInterfaze, http_client)" if is_async else "http_client"
    send = getattr(client, "send", None)
    is_httpx = hasattr(client, "build_request") and not isinstance(client, type)
    # A mock has every attribute, so only a client with a real `send` is judged by its `aclose`.
    is_other_kind = inspect.ismethod(send) and hasattr(client, "aclose") != is_async
    if not is_httpx or is_other_kind:
        raise InvalidInputError(
            f"{name} must be an httpx or httpx2 {kind}, not {type(client).__name__}."
        )
    if client.is_closed is True:
        raise InvalidInputError(f"{name} has been closed. Pass an open {kind}, or none.")


@lru_cache(maxsize=64)
def check_base_url(url: str) -> None:
    """Refuse a host that the HTTP library or the resolver would."""
    try:
        library.URL(url).raw_host.decode().encode("idna")
    except (library.InvalidURL, ValueError) as error:
        raise InvalidInputError(
            f"base_url (or INTERFAZE_BASE_URL) has no valid host: {error}"
        ) from None


def require_asyncio() -> None:
    """Refuse an async call under any other library."""
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        raise InterfazeError(
            "Async calls need asyncio, and no asyncio loop is running. Under trio or another "
            "library, make the sync call in a thread, as with trio.to_thread.run_sync."
        ) from None


def key_function_failed(error: Exception) -> InvalidInputError:
    """Make the error for a function that was to give the key."""
    return InvalidInputError(
        f"The api_key function raised {type(error).__name__}, so no request was made."
    )


def _problem(error: Exception, proxy: str | None) -> str:
    """Say which setting kept an HTTP client from being made."""
    if isinstance(error, OSError):
        names = [name for name in _TLS_VARIABLES if os.environ.get(name)] or ["SSL_CERT_FILE"]
        return f"TLS cannot be set up ({error}). Correct or unset {' or '.join(names)}."
    if isinstance(error, ImportError):
        return _missing_package(error, _proxies(proxy))
    return _bad_proxy(_proxies(proxy))


def _missing_package(error: ImportError, proxies: dict[str, str]) -> str:
    socks = [name for name, url in proxies.items() if url.lower().startswith("socks")]
    if not socks:
        return f"The HTTP library lacks a package: {error}"
    return (
        f"{' and '.join(socks)} names a SOCKS proxy, which needs a package: "
        f'pip install "{library.__name__}[socks]". Or unset it.'
    )


def _bad_proxy(proxies: dict[str, str]) -> str:
    for name, url in proxies.items():
        # httpx takes a variable with no scheme to mean http.
        if not _is_proxy(url if "://" in url else f"http://{url}"):
            return f"{name} {_PROXY_RULE}"
    names = [*proxies, *_variables(("NO_PROXY",))] or ["HTTPS_PROXY", "NO_PROXY"]
    return f"The proxy settings cannot be read. Correct or unset {' or '.join(names)}."


def _proxies(proxy: str | None) -> dict[str, str]:
    return {"proxy": proxy} if proxy else _variables(_PROXY_VARIABLES)


def _variables(names: tuple[str, ...]) -> dict[str, str]:
    return {name: value for name, value in os.environ.items() if name.upper() in names and value}


def _is_proxy(url: str) -> bool:
    try:
        parts = urlsplit(url)
        has_address = bool((parts.hostname or "").encode("idna")) and parts.port != 0
    except ValueError:
        return False
    return has_address and parts.scheme in ("http", "https", "socks5", "socks5h")
