"""The LLM's fields, with the arguments that an `OpenAI` or `OpenAILike` user already passes."""

import warnings
from collections.abc import Mapping
from typing import Any, ClassVar

from llama_index.core.base.llms.types import LLMMetadata
from llama_index.core.llms.function_calling import FunctionCallingLLM
from pydantic import Field, model_validator

from interfaze_core import InvalidInputError, Settings, model_info

# What prompt packing keeps free for the answer. LlamaIndex's own default is only 256.
# In a small window it is a quarter, so that most of the room stays for the prompt.
_USUAL_OUTPUT = 4096
_SMALLEST_MODEL = "interfaze-1-lite"
# These switch on what is always so here, or are added by `to_dict`.
_NEEDLESS = ("is_chat_model", "should_use_structured_outputs", "reuse_client", "class_name")
_MEANINGLESS = (
    "api_version",
    "logprobs",
    "top_logprobs",
    "modalities",
    "audio_config",
    "tokenizer",
)
_CLIENTS = ("openai_client", "async_openai_client")
# `OpenAI` passes these from `additional_kwargs` to the SDK, not into the body.
_SDK_ARGUMENTS = {"extra_headers": "default_headers", "extra_query": "default_query"}
# The `stacklevel` from a validator, past the constructors, to the line that made the LLM.
_TO_THE_CALLER = 7


class LLMSettings(Settings, FunctionCallingLLM):
    """Core's settings, and those that only LlamaIndex has."""

    _aliases: ClassVar[Mapping[str, str]] = {
        "api_base": "base_url",
        "async_http_client": "http_async_client",
        "max_completion_tokens": "max_tokens",
        "max_new_tokens": "max_tokens",
    }
    _live_fields: ClassVar[tuple[str, ...]] = (
        *Settings._live_fields,
        *("callback_manager", "rate_limiter", "output_parser"),
        *("messages_to_prompt", "completion_to_prompt"),
    )

    stop: list[str] | str | None = None
    """End the answer at the first of these."""

    additional_kwargs: dict[str, Any] = Field(default_factory=dict)
    """More body parameters."""

    context_window: int | None = Field(default=None, gt=0)
    """By default the model's own, or the smallest model's if the name is not known."""

    is_function_calling_model: bool = True
    """`False` makes agents and programs prompt for tool calls in text."""

    strict: bool = False
    """Marks the tools' schemas as strict."""

    @model_validator(mode="before")
    @classmethod
    def _accept_openai_arguments(cls, values: Any) -> Any:
        if not isinstance(values, dict):
            return values
        for name in _MEANINGLESS:
            if values.get(name):
                warnings.warn(
                    f"{name} has no meaning for Interfaze, and is ignored.",
                    stacklevel=_TO_THE_CALLER,
                )
        kept = {k: v for k, v in values.items() if k not in (*_NEEDLESS, *_MEANINGLESS)}
        if kept.get("callback_manager") is None:
            kept.pop("callback_manager", None)
        _replace_clients(kept)
        settings, kept["additional_kwargs"] = cls._sort_additional(kept.get("additional_kwargs"))
        for name, field in _SDK_ARGUMENTS.items():
            if name in settings:
                kept[field] = _as_dict(field, kept.get(field)) | _as_dict(name, settings.pop(name))
        return kept | settings

    @classmethod
    def _sort_additional(
        cls, additional_kwargs: Mapping[str, Any] | None
    ) -> tuple[dict[str, Any], dict[str, Any]]:
        """Return the settings and the body parameters. In the body, a guard would do nothing."""
        settings: dict[str, Any] = {}
        body: dict[str, Any] = {}
        for name, value in _as_dict("additional_kwargs", additional_kwargs).items():
            if name == "extra_body":
                body |= _as_dict(name, value)
            elif name in Settings.model_fields or name in cls._aliases or name in _SDK_ARGUMENTS:
                settings[name] = value
            else:
                body[name] = value
        return settings, body

    @property
    def api_base(self) -> str | None:
        """`OpenAI`'s name for `base_url`."""
        return self.base_url

    @classmethod
    def class_name(cls) -> str:
        """Return the name under which the LLM is serialized."""
        return "Interfaze_LLM"

    @property
    def metadata(self) -> LLMMetadata:
        """The model's limits and abilities."""
        info = model_info(self.model) or model_info(_SMALLEST_MODEL)
        assert info
        window = self.context_window or info.context_window
        return LLMMetadata(
            context_window=window,
            num_output=self.max_tokens or min(_USUAL_OUTPUT, window // 4),
            is_chat_model=True,
            is_function_calling_model=self.is_function_calling_model,
            model_name=self.model,
        )


def _replace_clients(values: dict[str, Any]) -> None:
    """Put an openai client's URL and key in its place.

    To ignore the client would send a private server's traffic to the hosted service.
    """
    for name in _CLIENTS:
        if not (client := values.pop(name, None)):
            continue
        if not (hasattr(client, "base_url") and hasattr(client, "api_key")):
            raise InvalidInputError(f"{name} must be a client of the openai SDK.")
        warning = f"Only the URL and the key of {name} are used."
        warnings.warn(warning, stacklevel=_TO_THE_CALLER + 1)
        values.pop("api_base", None)
        values.update(base_url=str(client.base_url), api_key=client.api_key)


def _as_dict(name: str, value: object) -> dict[str, Any]:
    if value and not isinstance(value, Mapping):
        raise InvalidInputError(f"{name} must be a dict, not {type(value).__name__}.")
    return dict(value) if isinstance(value, Mapping) else {}
