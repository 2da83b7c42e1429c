"""The keyword arguments of a call, as editors and type checkers see them."""

from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Protocol, TypeAlias, TypedDict

import openai

Unset: TypeAlias = openai.Omit | openai.NotGiven | None
"""`omit` and `NOT_GIVEN` keep the client's setting, and `None` clears it."""


class Timeout(Protocol):
    """A `Timeout` of `httpx` or `httpx2`."""

    def as_dict(self) -> Mapping[str, float | None]:
        """Return the four limits, in seconds."""


class RequestOptions(TypedDict, total=False):
    """What any request takes, with a body or without."""

    timeout: float | Timeout | Sequence[float | None] | Unset
    max_retries: int | Unset
    extra_headers: Mapping[str, Any] | Unset
    extra_query: Mapping[str, Any] | Unset
    extra_body: Mapping[str, Any] | Unset


class CallOptions(RequestOptions, total=False):
    """What any chat call or task takes: the settings that it may override, and OpenAI's parameters.

    `Settings` describes the first group.
    """

    model: str | Unset
    guard: str | Sequence[str] | Unset
    reasoning_effort: str | Unset
    temperature: float | Unset
    top_p: float | Unset
    max_tokens: int | Unset
    show_additional_info: bool | Unset
    bypass_cache: bool | Unset
    bypass_moa: bool | Unset
    zero_data_retention: bool | Unset
    parse_tags: bool | Unset
    stream_chunk_timeout: float | Unset
    max_file_bytes: int | Unset

    stream_usage: bool | Unset
    top_k: int | Unset

    audio: Mapping[str, Any] | Unset
    frequency_penalty: float | Unset
    function_call: str | Mapping[str, Any] | Unset
    functions: Iterable[Mapping[str, Any]] | Unset
    logit_bias: Mapping[str, int] | Unset
    logprobs: bool | Unset
    max_completion_tokens: int | Unset
    metadata: Mapping[str, str] | Unset
    modalities: Sequence[str] | Unset
    moderation: Mapping[str, Any] | Unset
    n: int | Unset
    parallel_tool_calls: bool | Unset
    prediction: Mapping[str, Any] | Unset
    presence_penalty: float | Unset
    prompt_cache_key: str | Unset
    prompt_cache_options: Mapping[str, Any] | Unset
    prompt_cache_retention: str | Unset
    safety_identifier: str | Unset
    seed: int | Unset
    service_tier: str | Unset
    stop: str | Sequence[str] | Unset
    store: bool | Unset
    stream_options: Mapping[str, Any] | Unset
    tool_choice: str | Mapping[str, Any] | Unset
    tools: Iterable[Mapping[str, Any]] | Unset
    top_logprobs: int | Unset
    user: str | Unset
    verbosity: str | Unset
    web_search_options: Mapping[str, Any] | Unset


class ChatOptions(CallOptions, total=False):
    """What `parse` and `stream` take."""

    task: str | Unset


class CreateOptions(ChatOptions, total=False):
    """What `create` takes."""

    response_format: type | Mapping[str, Any] | Unset
