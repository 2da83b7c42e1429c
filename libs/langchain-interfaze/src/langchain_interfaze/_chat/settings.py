"""The model's fields, and how it is named, copied, traced, cached and serialized."""

import hashlib
from collections.abc import Mapping
from importlib.metadata import version
from typing import Any, ClassVar, Literal, Self

from langchain_core.language_models import (
    BaseChatModel,
    LangSmithParams,
    LanguageModelInput,
    ModelProfile,
)
from langchain_core.messages import AIMessage
from langchain_core.runnables import RunnableSerializable
from langchain_core.runnables.utils import AnyConfigurableField
from pydantic import Field, SecretStr, model_validator

from interfaze_core import Settings, model_info

from .inbound import PROVIDER
from .openai_arguments import ALIASES, constructor_arguments, is_copying
from .schemas import to_response_format

ERRORS_ARE_KEPT = "_errors_are_kept"
"""Bound for `include_raw`, whose parser reports a bad answer. It is no part of the cache's key."""

_VERSION = version("langchain-interfaze")
# These change neither the answer nor the message that holds it, so the cache's key is without them.
_DELIVERY_FIELDS = (
    "timeout",
    "max_retries",
    "stream_chunk_timeout",
    "max_file_bytes",
    "max_response_bytes",
    "name",
)
# The keys of stored caches hold these even at their defaults. Any other field of ours is left out
# at its default, so that a new setting changes no key.
_ALWAYS_IN_KEY = (
    *("model", "keyless", "bypass_cache", "bypass_moa", "zero_data_retention", "parse_tags"),
    *("require_finish_signal", "precontext", "include_response_headers", "model_kwargs"),
    "disable_streaming",
)
# Traces do not show these. A call refuses all but the first, but only after its trace began.
_HIDDEN_ARGUMENTS = ("extra_query", "api_key", "base_url", "default_headers", "proxy")


def _alias(field: str) -> Any:
    return property(lambda self: getattr(self, field), doc=f"`ChatOpenAI`'s name for `{field}`.")


class ChatSettings(Settings, BaseChatModel):
    """Core's settings, and those that only LangChain has."""

    _aliases: ClassVar[Mapping[str, str]] = ALIASES
    _live_fields: ClassVar[tuple[str, ...]] = (
        *Settings._live_fields,
        "cache",
        "callbacks",
        "rate_limiter",
        "custom_get_token_ids",
    )

    precontext: Literal["full", "compact", "off"] = "full"
    """What stays on messages. `"compact"` keeps texts, titles and URLs."""

    stop: list[str] | str | None = None
    """End the answer at the first of these."""

    streaming: bool | None = None
    """`True` makes `invoke` stream, for callbacks. `False` makes `stream` give one message."""

    stream_usage: bool | None = None
    """`False` asks for no usage in streams."""

    include_response_headers: bool = False
    """Put the HTTP headers in `response_metadata["headers"]`."""

    model_kwargs: dict[str, Any] = Field(default_factory=dict)
    """More body parameters."""

    extra_body: Mapping[str, Any] | None = None
    """More body parameters, which override all others."""

    disabled_params: dict[str, Any] | None = None
    """Parameters that `with_structured_output` must not add: `{name: None or [values]}`."""

    # The service ignores these, so setting one gives a warning.
    seed: int | None = None
    n: int | None = None
    presence_penalty: float | None = None
    frequency_penalty: float | None = None
    logprobs: bool | None = None
    top_logprobs: int | None = None
    logit_bias: dict[int, int] | None = None

    server_tool_blocks: bool = False
    """Show built-in tools in `.content_blocks`, as `server_tool_call` and `server_tool_result`."""

    citations: bool = False
    """Annotate each sentence with the sources that say it, as `add_citations` does."""

    model_name: ClassVar[Any] = _alias("model")
    openai_api_key: ClassVar[Any] = _alias("api_key")
    openai_api_base: ClassVar[Any] = _alias("base_url")
    request_timeout: ClassVar[Any] = _alias("timeout")

    @model_validator(mode="before")
    @classmethod
    def _accept_openai_arguments(cls, values: Any) -> Any:
        return (
            constructor_arguments(values, cls.model_fields) if isinstance(values, dict) else values
        )

    @model_validator(mode="after")
    def _finish(self) -> Self:
        self._add_version("langchain-interfaze", _VERSION)
        self._follow_model()
        return self

    def __setattr__(self, name: str, value: Any) -> None:
        name = ALIASES.get(name, name)
        super().__setattr__(name, value)
        if name == "model":
            self._follow_model()

    def _resolve_model_profile(self) -> ModelProfile:
        return _profile(self.model)

    def _follow_model(self) -> None:
        # A copy for another model is handed the original's profile.
        if self.profile and self.profile == _profile(self.profile.get("name", "")):
            self.profile = _profile(self.model)

    def model_copy(self, *, update: Mapping[str, Any] | None = None, deep: bool = False) -> Self:
        """Return a copy. `update` takes `ChatOpenAI`'s names too."""
        token = is_copying.set(True)
        try:
            copy = super().model_copy(update=update, deep=deep)
        finally:
            is_copying.reset(token)
        copy._follow_model()
        return copy

    def configurable_fields(
        self, **kwargs: AnyConfigurableField
    ) -> RunnableSerializable[LanguageModelInput, AIMessage]:
        """Make fields configurable at run time, by our names or `ChatOpenAI`'s."""
        return super().configurable_fields(**_renamed(kwargs))

    @classmethod
    def is_lc_serializable(cls) -> bool:
        """`dumpd` and `load` work."""
        return True

    @classmethod
    def get_lc_namespace(cls) -> list[str]:
        """Return the module from which `load` imports the class."""
        return ["langchain_interfaze"]

    @property
    def lc_secrets(self) -> dict[str, str]:
        """A dump names the variable in place of the key."""
        return {"api_key": "INTERFAZE_API_KEY"}

    @property
    def _llm_type(self) -> str:
        return f"{PROVIDER}-chat"

    @property
    def _identifying_params(self) -> dict[str, Any]:
        params = {
            name: value
            for name, field in type(self).model_fields.items()
            if not field.exclude
            and name not in _DELIVERY_FIELDS
            and _is_in_key(name, value := getattr(self, name))
        }
        if self.default_headers:
            params["default_headers"] = _digest(self.default_headers)
        return {**params, "model_name": self.model}

    def _get_invocation_params(
        self, stop: list[str] | None = None, **kwargs: Any
    ) -> dict[str, Any]:
        hidden = {name: "**********" for name in _HIDDEN_ARGUMENTS if kwargs.get(name)}
        return self._call_params(stop, kwargs) | hidden

    def _call_params(self, stop: list[str] | None, kwargs: dict[str, Any]) -> dict[str, Any]:
        params = {**self.asdict(), "stop": self.stop if stop is None else stop, **kwargs}
        params.pop(ERRORS_ARE_KEPT, None)
        if headers := kwargs.get("extra_headers"):
            params["extra_headers"] = _digest(headers)
        if isinstance(schema := kwargs.get("response_format"), type):
            params["response_format"] = to_response_format(schema)
        return params

    def _get_llm_string(self, stop: list[str] | None = None, **kwargs: Any) -> str:
        # The default holds a call's header values, and a dump that goes stale when a field is set.
        return str(sorted(self._call_params(stop, kwargs).items()))

    def _get_ls_params(self, stop: list[str] | None = None, **kwargs: Any) -> LangSmithParams:
        own_stop = [self.stop] if isinstance(self.stop, str) else self.stop
        return {**super()._get_ls_params(stop or own_stop, **kwargs), "ls_provider": PROVIDER}


def _is_in_key(name: str, value: object) -> bool:
    # Our own default, since two subclasses may differ in nothing but theirs.
    field = ChatSettings.model_fields.get(name)
    if field is None or name in _ALWAYS_IN_KEY:
        return value is not None
    return bool(value != field.get_default(call_default_factory=True, validated_data={}))


def _renamed(values: Mapping[str, Any]) -> dict[str, Any]:
    return {ALIASES.get(name, name): value for name, value in values.items()}


def _digest(headers: Mapping[str, Any]) -> str:
    """Stand in for headers, which may be secret and may change the answer."""
    plain = {
        name.lower(): value.get_secret_value() if isinstance(value, SecretStr) else str(value)
        for name, value in headers.items()
    }
    return "sha256:" + hashlib.sha256(ascii(sorted(plain.items())).encode()).hexdigest()


def _profile(model: str) -> ModelProfile:
    profile = ModelProfile(
        name=model,
        text_inputs=True,
        image_inputs=True,
        image_url_inputs=True,
        pdf_inputs=True,
        audio_inputs=True,
        attachment=True,
        text_outputs=True,
        image_outputs=False,
        audio_outputs=False,
        video_outputs=False,
        reasoning_output=True,
        reasoning_effort_levels=["low", "medium", "high"],
        temperature=True,
        tool_calling=True,
        structured_output=True,
        # Core supplies these three.
        tool_choice=True,
        image_tool_message=True,
        pdf_tool_message=True,
    )
    if info := model_info(model):
        profile["max_input_tokens"] = info.context_window
        profile["max_output_tokens"] = info.max_output_tokens
        profile["video_inputs"] = info.video_inputs
        profile["open_weights"] = info.open_weights
    return profile
