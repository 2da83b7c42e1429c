"""openai clients that take nothing from the `OPENAI_*` variables."""

from typing import Any

import openai

from .._service import HOSTED_URL
from .redirects import AsyncRedirects, SyncRedirects

BASE_HEADERS = {
    "Accept": "application/json",
    "Content-Type": "application/json",
    "User-Agent": f"interfaze-core (openai/{openai.__version__})",
}


class _OwnHeaders:
    @property
    def default_headers(self) -> dict[str, Any]:
        # The SDK's version adds OPENAI_ORG_ID, OPENAI_PROJECT_ID and OPENAI_CUSTOM_HEADERS.
        return dict(BASE_HEADERS)


class _SyncSDK(_OwnHeaders, SyncRedirects, openai.OpenAI):
    pass


class _AsyncSDK(_OwnHeaders, AsyncRedirects, openai.AsyncOpenAI):
    pass


# Each request brings its own URL and `Authorization`. The SDK's retries are off because it cannot
# be told to skip one error code.
_ARGUMENTS: dict[str, Any] = {"api_key": "unused", "base_url": HOSTED_URL, "max_retries": 0}


def sync_sdk(http_client: Any) -> openai.OpenAI:
    """Wrap an HTTP client."""
    return _SyncSDK(http_client=http_client, **_ARGUMENTS)


def async_sdk(http_client: Any) -> openai.AsyncOpenAI:
    """Wrap an async HTTP client."""
    return _AsyncSDK(http_client=http_client, **_ARGUMENTS)
