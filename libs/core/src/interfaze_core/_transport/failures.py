"""Turns whatever went wrong with a request into one of our errors, free of secrets."""

import base64
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from urllib.parse import urljoin

from .. import _errors as errors
from .. import _json
from .._http import headers_to_copy
from .._reply.echoes import secrets_in
from .._settings import Settings
from .._url_secrets import public_url, replaced
from . import http
from .error_pages import KEPT_BYTES
from .protocols import HttpResponse
from .setup_errors import proxy_settings

_BY_STATUS: dict[int, type[errors.APIStatusError]] = {
    400: errors.BadRequestError,
    401: errors.AuthenticationError,
    402: errors.InsufficientCreditsError,
    403: errors.PermissionDeniedError,
    404: errors.NotFoundError,
    409: errors.ConflictError,
    413: errors.RequestTooLargeError,
    422: errors.UnprocessableEntityError,
    429: errors.RateLimitError,
}
_ADVICE = {
    # The body of a 401 speaks of a quota, which misleads.
    401: "The API key was not accepted: check INTERFAZE_API_KEY or api_key=.",
    402: "The account is out of credits: add credits in the Interfaze dashboard.",
    403: "The account may be out of credits: check its balance in the Interfaze dashboard.",
    407: "The proxy wants a login: put it in the URL of proxy= or HTTPS_PROXY.",
    413: "Send large files by URL.",
}
_DAILY_LIMIT = "keyless_daily_limit_exceeded"
_OVERFLOW_TYPE = "exceed_context_size_error"
# No code for an overflow is common to all servers, so its usual wordings are matched.
_OVERFLOW_STATUSES = (400, 413, 422)
_OVERFLOW = re.compile(
    r"context[ _](length|window)|maximum (context|model length)|(prompt|input) is too long"
    r"|exceed\w*[ _](the available )?context[ _]size|context size has been exceeded"
    r"|(input|prompt) (length|token count)\b.{0,30} (exceeds|is longer than) the (max|model)"
    r"|`inputs` tokens \+ `max_new_tokens`",
    re.I,
)
# Types and codes, of an error under HTTP 200, that another try cannot mend.
_PERMANENT = (
    "authentication_error",
    "insufficient_quota",
    "invalid_request_error",
    "permission_error",
    "validation_error",
    _DAILY_LIMIT,
)
# A shorter header value, such as "true", is likely to be a word of the message too.
_SHORTEST_SECRET = 8
# How much of a body or a URL a message quotes.
_PREVIEW = 200


class Failures:
    """Makes the errors of one request. They hold copies of it and its response, without headers."""

    def __init__(
        self, settings: Settings, path: str, secrets: Iterable[str], messages: object
    ) -> None:
        self._settings = settings
        self._method = "POST" if path.startswith("/chat") else "GET"
        self._url = f"{settings.base_url}{path}"
        self._secrets = secrets
        self._messages = messages
        self._url_secrets: dict[str, str] | None = None

    def from_status(self, response: HttpResponse) -> errors.APIError:
        """Make the error for a response with an error status."""
        status = response.status_code
        content = self._redact(response.content[:KEPT_BYTES])
        body = _error_body(content)
        text = f"Error code: {status} - {_message(body)}"
        if (status in _OVERFLOW_STATUSES and _is_overflow(body)) or _type(body) == _OVERFLOW_TYPE:
            return self._make(errors.ContextOverflowError, text, response, content, body)
        if advice := self._advice(response):
            text = f"{text.rstrip('.')}. {advice}"
        error = self._make(_error_class(status), text, response, content, body)
        if status == 408:  # The request may be repeated: RFC 9110, section 15.5.9.
            error.is_retryable = True
        if error.code == _DAILY_LIMIT:
            error.is_retryable = False
        return error

    def from_error_frame(
        self, response: HttpResponse, data: bytes, reply_id: str | None
    ) -> errors.APIError:
        """Make the error for a failure that the service reported under HTTP 200."""
        content = self._redact(data[:KEPT_BYTES])
        body = _error_body(content)
        kind = errors.ContextOverflowError if _is_overflow(body) else errors.APIError
        error = self._make(kind, f"Interfaze failed: {_message(body)}", response, content, body)
        error.request_id = error.request_id or reply_id
        is_permanent = error.type in _PERMANENT or error.code in _PERMANENT
        error.is_retryable = kind is errors.APIError and not is_permanent
        return error

    def invalid(self, response: HttpResponse, problem: str, data: bytes) -> errors.APIError:
        """Make the error for a response that cannot be read."""
        content = self._redact(data[:KEPT_BYTES])
        start = content[:_PREVIEW].decode(errors="replace")
        text = f"The response (HTTP {response.status_code}) cannot be read: {problem}. "
        text += f"It begins: {start!r}" if start else "Its body is empty."
        if "html" in response.headers.get("content-type", ""):
            text += f" {self._path_advice()}".rstrip()
        return self._make(errors.InvalidResponseError, text, response, content, start)

    def incomplete(self, response: HttpResponse, *, dropped: bool) -> errors.APIError:
        """Make the error for a stream that ended early."""
        text = "The stream ended with no finish reason, so the reply is incomplete. "
        if dropped:
            text += "The connection was lost."
        else:
            text += "If this server never sends one, pass require_finish_signal=False."
        return self._make(errors.IncompleteStreamError, text, response)

    def stalled(self, seconds: float) -> errors.APIError:
        """Make the error for a stream that brings no content."""
        text = f"The stream timed out: no content for {seconds:g} s (stream_chunk_timeout)."
        return self._make(errors.APITimeoutError, text)

    def from_network(self, error: BaseException) -> errors.APIError:
        """Make the error for a request that could not be sent, or a response that broke off."""
        host = http.library.URL(self._url).netloc.decode()
        if http.is_timeout(error):
            return self._make(errors.APITimeoutError, f"The request to {host} timed out.")
        cause = error.__cause__ or error
        detail = self._redact(f"{type(cause).__name__}: {cause}".encode()).decode()
        text = f"Connection error with {host} ({detail}). {self._network_advice(detail)}"
        return self._make(errors.APIConnectionError, text.rstrip())

    def _advice(self, response: HttpResponse) -> str:
        status = response.status_code
        if 300 <= status < 400 and (location := response.headers.get("location")):
            with suppress(ValueError):
                location = urljoin(self._url, location)
            target = self._redact(public_url(location).encode()).decode()[:_PREVIEW]
            return f"The redirect to {target} was not followed. If you trust it, change base_url."
        return self._path_advice() if status in (404, 405) else _ADVICE.get(status, "")

    def _path_advice(self) -> str:
        if (url := str(self._settings.base_url)).endswith("/v1"):
            return ""
        likely = re.sub(r"(/v1)?(/chat(/completions)?)?$", "", url, count=1)
        return f"base_url usually ends in /v1: try {likely}/v1."

    def _network_advice(self, detail: str) -> str:
        if "CERTIFICATE_VERIFY_FAILED" in detail:
            return "To trust a private certificate authority, set SSL_CERT_FILE."
        if not detail.startswith(("Connect", "Proxy")):
            return ""
        return f"Check {' and '.join(['base_url', *proxy_settings(self._settings.proxy)])}."

    def _make(
        self,
        kind: type[errors.APIError],
        message: str,
        response: HttpResponse | None = None,
        content: bytes = b"",
        body: object = None,
    ) -> errors.APIError:
        url = http.library.URL(self._url).copy_with(userinfo=b"")
        request = http.library.Request(self._method, url)
        if response is None:
            return kind(message, request=request)
        headers = {
            name: self._redact(value.encode()).decode()
            for name, value in headers_to_copy(response.headers).items()
        }
        copy = http.library.Response(
            response.status_code, headers=headers, content=content, request=request
        )
        in_body = body.get("request_id") if isinstance(body, dict) else None
        request_id = in_body if isinstance(in_body, str) else headers.get("x-request-id")
        return kind(message, request=request, response=copy, body=body, request_id=request_id)

    def _redact(self, data: bytes) -> bytes:
        text = data.decode(errors="surrogateescape")
        for secret in self._secrets:
            for form in _forms(secret):
                if len(form) >= _SHORTEST_SECRET:
                    text = text.replace(form, "***")
        if self._url_secrets is None:
            self._url_secrets = secrets_in(self._messages)
        return replaced(text, self._url_secrets).encode(errors="surrogateescape")


def _error_class(status: int) -> type[errors.APIStatusError]:
    if status >= 500:
        return errors.InternalServerError
    return _BY_STATUS.get(status, errors.APIStatusError)


def _forms(secret: str) -> Iterator[str]:
    """Yield a header's value, and what a server may quote of it."""
    yield secret
    scheme, _, token = secret.partition(" ")
    if scheme in ("Bearer", "Basic"):
        yield token
    if scheme == "Basic":  # Its token is `user:password` in base64 (RFC 7617).
        with suppress(ValueError):
            yield base64.b64decode(token).decode().partition(":")[2]


def _error_body(content: bytes) -> object:
    """Return a body's `error`, as the openai SDK does, or else its JSON or its text."""
    try:
        value = _json.loads(content)
    except ValueError:
        return content.decode(errors="replace").strip()
    error = value.get("error") if isinstance(value, dict) else None
    if not error or error is True:
        return value
    # The message, code or request id may stand beside the error.
    beside = {key: value[key] for key in ("message", "code", "request_id") if key in value}
    if isinstance(error, dict):
        return beside | error
    return {"message": str(error), **beside} if beside else error


def _message(body: object) -> str:
    if isinstance(body, dict) and isinstance(message := body.get("message"), str):
        return message
    return str(body)[:_PREVIEW] or "(empty body)"


def _is_overflow(body: object) -> bool:
    code = body.get("code") if isinstance(body, dict) else ""
    return _OVERFLOW.search(f"{code} {_type(body)} {_message(body)}") is not None


def _type(body: object) -> object:
    return body.get("type") if isinstance(body, dict) else None
