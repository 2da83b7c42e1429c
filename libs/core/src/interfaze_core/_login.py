"""A login that came in `base_url`. It moves to a header, and stays with the server it was for."""

import base64
from collections.abc import Mapping
from typing import Any
from urllib.parse import unquote, urlsplit

from pydantic import SecretStr

UrlOrigin = tuple[str, str | None, int | None]


def origin(url: str) -> UrlOrigin:
    """Return a URL's scheme, host and port."""
    parts = urlsplit(url)
    return parts.scheme, parts.hostname, parts.port or {"http": 80, "https": 443}.get(parts.scheme)


class Login(SecretStr):
    """The value of an `Authorization` header, for one origin. Pickles name this class."""

    def __init__(self, header: str, url: str) -> None:
        super().__init__(header)
        self.origin = origin(url)


def without_foreign_login(headers: Mapping[str, Any], url: str) -> dict[str, Any]:
    """Return the headers that may go to a URL."""
    return {
        name: value
        for name, value in headers.items()
        if not isinstance(value, Login) or value.origin == origin(url)
    }


def move_login(url: str, headers: Mapping[str, Any] | None) -> dict[str, Any]:
    """Return `base_url` and `default_headers`. Reprs and traces show the one, never the other."""
    if headers and any(isinstance(value, Login) for value in headers.values()):
        headers = without_foreign_login(headers, url) or None
    parts = urlsplit(url)
    if "@" in parts.netloc:
        login = f"{unquote(parts.username or '')}:{unquote(parts.password or '')}"
        basic = Login(f"Basic {base64.b64encode(login.encode()).decode()}", url)
        headers = {**(headers or {}), "Authorization": basic}
        url = parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl()
    return {"base_url": url, "default_headers": headers}


def tie_stored_login(fields: dict[str, Any]) -> None:
    """Release 0.1 stored a login as a plain header, or left it in the URL of a copy."""
    url, headers = fields["base_url"], fields["default_headers"]
    if not isinstance(url, str):
        return
    header = (headers or {}).get("Authorization")
    if isinstance(header, str) and header.startswith("Basic "):
        headers = {**headers, "Authorization": Login(header, url)}
    fields.update(move_login(url, headers))
