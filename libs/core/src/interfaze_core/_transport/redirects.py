"""Follows a redirect only within its origin. The HTTP library would take headers and body anywhere.

These go before an openai client among a class's bases.
"""

from typing import Any

import openai

from .._login import origin

_MOST_REDIRECTS = 20  # As in httpx.


class _Redirects:
    def __init__(self, **arguments: Any) -> None:
        self._follows_redirects = getattr(arguments.get("http_client"), "follow_redirects", True)
        super().__init__(**arguments)

    def _follow_or_raise(self, error: openai.APIStatusError, options: Any, made: int) -> Any:
        target = error.response.next_request
        if not (target and self._follows_redirects and made < _MOST_REDIRECTS):
            raise error
        if not _is_same_server(str(error.response.url), str(target.url)):
            raise error
        changes: dict[str, Any] = {"url": str(target.url), "params": {}}
        # The library turns a POST into a GET after a 301, 302 or 303 (RFC 9110, section 15.4).
        if target.method != error.response.request.method:
            changes |= {"method": "get", "content": None, "json_data": None, "extra_json": None}
        return options.model_copy(update=changes)


class SyncRedirects(_Redirects):
    """For `openai.OpenAI`."""

    def request(self, cast_to: Any, options: Any, **arguments: Any) -> Any:
        options.follow_redirects = False
        made = 0
        while True:
            try:
                return super().request(cast_to, options, **arguments)  # type: ignore[misc]
            except openai.APIStatusError as error:
                options = self._follow_or_raise(error, options, made)
                made += 1


class AsyncRedirects(_Redirects):
    """For `openai.AsyncOpenAI`."""

    async def request(self, cast_to: Any, options: Any, **arguments: Any) -> Any:
        options.follow_redirects = False
        made = 0
        while True:
            try:
                return await super().request(cast_to, options, **arguments)  # type: ignore[misc]
            except openai.APIStatusError as error:
                options = self._follow_or_raise(error, options, made)
                made += 1


def _is_same_server(url: str, target: str) -> bool:
    try:
        here, there = origin(url), origin(target)
    except ValueError:
        return False
    host = here[1]
    is_https_upgrade = here == ("http", host, 80) and there == ("https", host, 443)
    return here == there or is_https_upgrade
