"""Sends a request: where to, with which headers, and whether it is tried again."""

import inspect
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from typing import Any, cast

import openai
from pydantic import SecretStr

from .._errors import APIError, InvalidInputError
from .._request.prepared import HttpOptions
from .._settings import Settings, clean_key
from . import http
from .error_pages import KEPT_BYTES
from .failures import Failures
from .pool import Pool, shared_pool
from .protocols import HttpResponse
from .retry import retry_delay
from .sdk import async_sdk, sync_sdk
from .setup_errors import check_base_url, check_own_client, key_function_failed, require_asyncio

# A token, as RFC 9110 defines it in section 5.6.2.
_HEADER_NAME = re.compile(r"[\w!#$%&'*+.^`|~-]+", re.ASCII)
_USUAL_SPELLING = {
    name.lower(): name for name in ("Authorization", "Accept", "Content-Type", "User-Agent")
}


class Sender:
    """Opens the response to a request. Only the network calls differ between sync and async."""

    def __init__(
        self,
        settings: Settings,
        path: str,
        options: HttpOptions,
        pool: Pool | None,
        before_send: Callable[[], None] = lambda: None,
        messages: object = None,
    ) -> None:
        self._settings = settings
        self._options = options
        self._before_send = before_send
        self._pool = pool or shared_pool(settings.proxy)
        if self._pool.closed:
            raise InvalidInputError("The client has been closed. Make a new one.")
        check_base_url(str(settings.base_url))
        self._url = f"{settings.base_url}{path}"
        self._headers = checked_headers(options.headers)
        self._secrets = {value for value in self._headers.values() if isinstance(value, str)}
        self.retries_made = 0
        self.failures = Failures(settings, path, self._secrets, messages)

    def open(self, body: bytes | None) -> HttpResponse:
        """Send the request, and return the response with its body unread."""
        key = self._key()
        if inspect.isawaitable(key):
            if inspect.iscoroutine(key):
                key.close()
            raise InvalidInputError("api_key is an async function, so only async calls can use it.")
        if own := self._settings.http_client:
            check_own_client(own, is_async=False)
        sdk = sync_sdk(own) if own else self._pool.sync_client()
        return cast(HttpResponse, self._send(sdk, key, body))

    async def aopen(self, body: bytes | None) -> HttpResponse:
        """Send the request, and return the response with its body unread."""
        require_asyncio()
        key = self._key()
        if inspect.isawaitable(key):
            try:
                key = await key
            except Exception as error:
                raise key_function_failed(error) from error
        if own := self._settings.http_async_client:
            check_own_client(own, is_async=True)
        sdk = async_sdk(own) if own else await self._pool.async_client()
        return cast(HttpResponse, await self._send(sdk, key, body))

    def check_size(self, response: HttpResponse, size: int, start: bytes | bytearray) -> None:
        """Raise if as much of a body as has been decoded is too much."""
        if size > (limit := self._settings.max_response_bytes):
            problem = f"it is over max_response_bytes ({limit:,})"
            raise self.failures.invalid(response, problem, bytes(start[:KEPT_BYTES]))

    def translate(self, error: Exception) -> Exception:
        """Return our error for one of the SDK's or the HTTP library's, and any other as it is."""
        if isinstance(error, APIError):
            return error
        if isinstance(error, openai.APIStatusError):
            return self.failures.from_status(error.response)
        if http.is_bad_url(error):
            return InvalidInputError(
                f"default_query or extra_query cannot be put in a URL: {type(error).__name__}."
            )
        return self.failures.from_network(error) if http.is_network_error(error) else error

    @contextmanager
    def translating(self) -> Iterator[None]:
        """Raise our errors for those of a read."""
        try:
            yield
        except Exception as error:
            translated = self.translate(error)
            raise translated from translated.__cause__

    def delay_or_raise(self, error: Exception) -> float:
        """Return the seconds to wait before the next attempt, or raise the error."""
        error = self.translate(error)
        if isinstance(error, APIError) and self.retries_made < self._options.max_retries:
            delay = retry_delay(error, self.retries_made)
            if delay is not None:
                self.retries_made += 1
                return delay
        # The SDK's own error is not chained: it shows the body as it came, which may echo the key.
        raise error from error.__cause__

    def _key(self) -> object:
        key = None if self._settings.keyless else self._settings.api_key
        try:
            return key() if callable(key) else key
        except Exception as error:
            raise key_function_failed(error) from error

    def _send(
        self, sdk: openai.OpenAI | openai.AsyncOpenAI, key: object, body: bytes | None
    ) -> Any:
        token = clean_key(key)
        self._secrets.add(token)
        options: openai.RequestOptions = {
            "headers": {
                "Authorization": f"Bearer {token}" if token else openai.omit,
                **self._headers,
            },
            "params": self._options.query,
            "timeout": http.make_timeout(self._options.timeout, self._options.stream_chunk_timeout),
        }
        self._before_send()
        # Plain bytes in and out: the SDK's typed requests and responses cost most of its time.
        response_type = http.library.Response
        if body is None:
            return sdk.get(self._url, cast_to=response_type, options=options, stream=True)
        return sdk.post(
            self._url, cast_to=response_type, content=body, options=options, stream=True
        )


def checked_headers(headers: Mapping[str, Any]) -> dict[str, Any]:
    """Return headers as the SDK takes them."""
    checked = {}
    for name, value in headers.items():
        if not isinstance(name, str):
            raise InvalidInputError(f"A header's name must be a string, not {name!r}.")
        if isinstance(value, SecretStr):
            value = value.get_secret_value()
        if value is None or isinstance(value, openai.Omit):
            value = openai.omit
        else:
            value = str(value).strip()
            # The HTTP library's own complaint would show the value.
            if not (_HEADER_NAME.fullmatch(name) and value.isascii() and value.isprintable()):
                raise InvalidInputError(f"The header {name!r} must be printable ASCII.")
        # openai 2 merges headers by exact name, and would send both spellings.
        checked[_USUAL_SPELLING.get(name.lower(), name.lower())] = value
    return checked
