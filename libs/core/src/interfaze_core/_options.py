"""The settings as keyword arguments, for editors and type checkers."""

from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Any, TypedDict

from openai import NotGiven
from pydantic import SecretStr


class SettingsOptions(TypedDict, total=False):
    """The fields of `Settings`, which says what each means: `**settings: Unpack[SettingsOptions]`.

    A function that passes settings on can so show them to its callers.
    """

    model: str | None  # Only the LlamaIndex LLM takes `None`.
    api_key: SecretStr | str | Callable[[], str] | Callable[[], Awaitable[str]] | None
    base_url: Any  # A string, or the `URL` of either httpx.
    keyless: bool
    task: str | None
    guard: str | Sequence[str] | None
    reasoning_effort: str | None
    temperature: float | None
    top_p: float | None
    max_tokens: int | None
    show_additional_info: bool | None
    bypass_cache: bool
    bypass_moa: bool
    zero_data_retention: bool
    parse_tags: bool
    timeout: Any
    stream_chunk_timeout: float | None
    max_retries: int | NotGiven | None
    require_finish_signal: bool | None
    max_file_bytes: int
    max_response_bytes: int
    default_headers: Mapping[str, Any] | None
    default_query: Mapping[str, Any] | None
    proxy: str | None
    http_client: Any
    http_async_client: Any
