"""Errors and timeouts of both HTTP libraries. Either openai accepts a client of the other's."""

import ssl
import sys
from typing import Any

import openai

from .._http import library as library
from .._service import DEFAULT_TIMEOUT

_LIBRARIES = ("httpx", "httpx2")
# A socket refuses a timeout much longer than this, which is three years.
_LONGEST_TIMEOUT = 1e8
_TIMEOUT_PHASES = ("connect", "read", "write", "pool")


def _classes(name: str) -> tuple[type[Exception], ...]:
    # A library that nobody has imported cannot have raised anything.
    return tuple(getattr(sys.modules[lib], name) for lib in _LIBRARIES if lib in sys.modules)


def is_network_error(error: BaseException) -> bool:
    """Whether a request or a read failed. The SDK wraps only those that it meets itself."""
    return isinstance(error, (openai.APIConnectionError, ssl.SSLError, *_classes("RequestError")))


def is_bad_url(error: BaseException) -> bool:
    """Whether the library refused to build a request's URL."""
    return isinstance(error, (UnicodeEncodeError, *_classes("InvalidURL")))


def is_timeout(error: BaseException) -> bool:
    """Whether a network error is a timeout."""
    return isinstance(error, (openai.APITimeoutError, *_classes("TimeoutException")))


def make_timeout(timeout: Any, longest_silence: float | None) -> Any:
    """Return a `Timeout` from seconds, or from `(connect, read)` or all four limits."""
    if timeout is None:
        timeout = DEFAULT_TIMEOUT
    if isinstance(timeout, tuple | list):
        limits = dict.fromkeys(_TIMEOUT_PHASES)
        limits.update(zip(_TIMEOUT_PHASES, timeout, strict=False))
    else:
        limits = dict.fromkeys(_TIMEOUT_PHASES, timeout)
    if longest_silence is not None:
        limits["read"] = min(limits["read"] or longest_silence, longest_silence)
    for phase, seconds in limits.items():
        if seconds and seconds > _LONGEST_TIMEOUT:
            limits[phase] = None
    return library.Timeout(**limits)
