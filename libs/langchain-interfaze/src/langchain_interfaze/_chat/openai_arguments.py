"""`ChatOpenAI`'s arguments: their other names here, and which of them can have no effect."""

import difflib
import warnings
from collections.abc import Collection, Mapping
from contextvars import ContextVar
from typing import Any

from interfaze_core import InvalidInputError

ALIASES = {
    "model_name": "model",
    "openai_api_key": "api_key",
    "openai_api_base": "base_url",
    "api_base": "base_url",
    "openai_proxy": "proxy",
    "request_timeout": "timeout",
    "max_completion_tokens": "max_tokens",
    "stop_sequences": "stop",
}

# Sent all the same, in case the service learns them. Each has the value that asks for nothing.
IGNORED_BY_SERVICE: dict[str, Any] = {
    "seed": None,
    "n": 1,
    "presence_penalty": 0,
    "frequency_penalty": 0,
    "logprobs": False,
    "top_logprobs": None,
    "logit_bias": {},
}
_MEANINGLESS = (
    # Features of OpenAI's service.
    "verbosity",
    "service_tier",
    "store",
    "prompt_cache_options",
    "organization",
    "openai_organization",
    # The Responses API.
    "use_responses_api",
    "use_previous_response_id",
    "include",
    "truncation",
    "context_management",
    # The workings of `ChatOpenAI`.
    "tiktoken_model_name",
    "http_socket_options",
    "client",
    "async_client",
    "root_client",
    "root_async_client",
)
# `ChatOpenAI` passes these from `model_kwargs` to the SDK, not into the body.
_SDK_ARGUMENTS = {"extra_headers": "default_headers", "extra_query": "default_query"}

is_copying: ContextVar[bool] = ContextVar("interfaze_is_copying", default=False)
"""Set while a copy is checked, whose arguments have had their warnings."""


def call_arguments(given: Mapping[str, Any]) -> dict[str, Any]:
    """Return the arguments that mean something here, and warn once of each that does not."""
    kept = {}
    for name, value in given.items():
        if warning := _warning_for(name, value):
            _warn(warning)
        if name not in _MEANINGLESS and name != "reasoning":
            kept[name] = value
    effort = _as_dict("reasoning", given.get("reasoning")).get("effort")
    if effort and not kept.get("reasoning_effort"):
        kept["reasoning_effort"] = effort
    return kept


def _warning_for(name: str, value: object) -> str | None:
    if name in _MEANINGLESS and value:
        return f"{name} has no meaning for Interfaze, and is ignored."
    if name == "reasoning" and set(_as_dict(name, value)) - {"effort"}:
        return "Only the effort in reasoning has a meaning for Interfaze. The rest is ignored."
    if name in IGNORED_BY_SERVICE and value not in (None, IGNORED_BY_SERVICE[name]):
        return f"{name} is ignored by the Interfaze service."
    return None


def constructor_arguments(given: Mapping[str, Any], fields: Collection[str]) -> dict[str, Any]:
    """Do as `call_arguments`, and sort names between the fields and `model_kwargs`."""
    declared = _as_dict("model_kwargs", given.get("model_kwargs"))
    arguments: dict[str, Any] = {}
    body, later = {}, {}
    for name, value in call_arguments({**declared, **given}).items():
        if name in fields or name in ALIASES:
            arguments[name] = value
        elif name in _SDK_ARGUMENTS:
            later[_SDK_ARGUMENTS[name]] = _as_dict(name, value)
        else:
            body[name] = value
            if name not in declared:
                close = difflib.get_close_matches(name, fields, n=1)
                hint = f" Did you mean {close[0]}?" if close else ""
                _warn(f"{name} is not a setting, so it was transferred to model_kwargs.{hint}")
    for name, value in later.items():
        arguments[name] = _as_dict(name, arguments.get(name)) | value
    return {**arguments, "model_kwargs": body}


def _as_dict(name: str, value: object) -> dict[str, Any]:
    if value and not isinstance(value, Mapping):
        raise InvalidInputError(f"{name} must be a dict, not {type(value).__name__}.")
    return dict(value) if isinstance(value, Mapping) else {}


def _warn(message: str) -> None:
    # Past this module, the validator and the constructors, to the line that made the model.
    if not is_copying.get():
        warnings.warn(message, stacklevel=9)
