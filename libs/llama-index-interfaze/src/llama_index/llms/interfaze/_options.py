"""The LLM's keyword arguments, for editors and type checkers."""

from collections.abc import Callable, Sequence
from typing import Any

import openai
from llama_index.core.base.llms.types import ChatMessage
from llama_index.core.callbacks import CallbackManager
from llama_index.core.prompts import BasePromptTemplate
from llama_index.core.rate_limiter import BaseRateLimiter
from llama_index.core.types import BaseOutputParser, PydanticProgramMode

from interfaze_core import SettingsOptions


class LLMOptions(SettingsOptions, total=False):
    """The fields of `LLMSettings`, and the other arguments of `OpenAI` and `OpenAILike`."""

    stop: list[str] | str | None
    additional_kwargs: dict[str, Any] | None
    context_window: int | None
    is_function_calling_model: bool
    strict: bool

    # Every LLM has these.
    callback_manager: CallbackManager | None
    rate_limiter: BaseRateLimiter | None
    system_prompt: str | None
    messages_to_prompt: Callable[[Sequence[ChatMessage]], str] | None
    completion_to_prompt: Callable[[str], str] | None
    output_parser: BaseOutputParser | None
    pydantic_program_mode: PydanticProgramMode | str
    query_wrapper_prompt: BasePromptTemplate | None

    # Other names for settings.
    api_base: str | None
    async_http_client: Any
    max_completion_tokens: int | None
    max_new_tokens: int | None

    # Only their URL and key are used.
    openai_client: openai.OpenAI | None
    async_openai_client: openai.AsyncOpenAI | None

    # These have no effect.
    is_chat_model: bool
    should_use_structured_outputs: bool
    reuse_client: bool
    class_name: str
    api_version: str | None
    logprobs: bool | None
    top_logprobs: int | None
    modalities: list[str] | None
    audio_config: dict[str, Any] | None
    tokenizer: object
