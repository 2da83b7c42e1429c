"""Builds the requests of one call from its settings, messages and options."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import openai
import pydantic_core
from openai.types.chat.completion_create_params import CompletionCreateParamsBase
from pydantic import ValidationError

from .._errors import InvalidInputError, unknown_argument
from .._reply.decoder import DecodeOptions
from .._reply.forced import RequiredCall
from .._service import HOSTED_URL
from .._settings import Settings
from . import tool_choice
from .directives import system_prompt
from .messages import Conversation, read_messages

_SWITCH_HEADERS = {
    "show_additional_info": "x-show-additional-info",
    "bypass_cache": "x-interfaze-bypass-cache",
    "bypass_moa": "x-interfaze-bypass-moa",
    "zero_data_retention": "x-interfaze-zdr",
}
_BODY_SETTINGS = ("model", "temperature", "top_p", "max_tokens", "reasoning_effort")
_OWN_SETTINGS = (
    *_SWITCH_HEADERS,
    "task",
    "guard",
    "parse_tags",
    "max_file_bytes",
    "timeout",
    "max_retries",
    "stream_chunk_timeout",
)
_KNOWN_OPTIONS = {
    *_OWN_SETTINGS,
    *CompletionCreateParamsBase.__annotations__,
    *("extra_body", "extra_headers", "extra_query", "stream_usage", "top_k"),
} - {"messages"}


@dataclass(frozen=True, slots=True)
class Request:
    """One request's body, and how to read its reply."""

    body: dict[str, Any] = field(repr=False)
    decoding: DecodeOptions
    required: RequiredCall | None

    def encode(self) -> bytes:
        """Return the body as JSON."""
        try:
            return pydantic_core.to_json(self.body)
        except pydantic_core.PydanticSerializationError:
            pass
        try:
            # Lone surrogates, as in a file name that was not UTF-8, can still go as escapes.
            return json.dumps(self.body).encode()
        except (TypeError, ValueError) as error:
            raise InvalidInputError(f"The request cannot be written as JSON: {error}.") from None


@dataclass(frozen=True, slots=True)
class Delivery:
    """All that goes with a request apart from its body."""

    headers: dict[str, Any] = field(repr=False)
    query: dict[str, Any] = field(repr=False)
    timeout: Any
    max_retries: int
    stream_chunk_timeout: float | None


@dataclass(frozen=True, slots=True)
class Plan:
    """A call's requests, of which the next is made only if a required tool was not called."""

    requests: list[Request]
    delivery: Delivery
    stream: bool
    decode: bool


def build_plan(
    settings: Settings,
    messages: Iterable[Any],
    options: Mapping[str, Any],
    *,
    stream: bool,
    decode: bool = True,
) -> Plan:
    """Check everything and build the requests. A call's options override the settings.

    Without `decode` the caller gets the service's own bytes, so nothing can be supplied for it:
    `stop` and `tool_choice` are passed on as they are.
    """
    params = {name: getattr(settings, name) for name in (*_BODY_SETTINGS, *_OWN_SETTINGS)}
    params |= _checked(options)
    own = {name: params.pop(name) for name in _OWN_SETTINGS}
    if own["show_additional_info"] is None:
        own["show_additional_info"] = stream and decode and own["parse_tags"]
    extras = {name: params.pop(name, None) for name in ("extra_headers", "extra_query")}
    delivery = _delivery(settings, own | extras, stream=stream)

    params = _body_params(params, settings.model, stream=stream)
    stop = _stop_sequences(params.pop("stop", None)) if decode else ()
    conversation = read_messages(messages, own["max_file_bytes"])
    steps = tool_choice.plan(params) if decode else [tool_choice.Step(params)]
    return Plan(
        [_request(step, conversation, own, stop) for step in steps], delivery, stream, decode
    )


def build_delivery(settings: Settings, options: Mapping[str, Any]) -> Delivery:
    """Return what goes with a request that has no body."""
    own = {name: getattr(settings, name) for name in _OWN_SETTINGS} | _checked(options)
    return _delivery(settings, own, stream=False)


def _delivery(settings: Settings, own: dict[str, Any], *, stream: bool) -> Delivery:
    switches = {header: "true" for name, header in _SWITCH_HEADERS.items() if own[name]}
    return Delivery(
        {**(settings.default_headers or {}), **switches, **(own.get("extra_headers") or {})},
        {**(settings.default_query or {}), **(own.get("extra_query") or {})},
        own["timeout"],
        own["max_retries"],
        (own["stream_chunk_timeout"] or None) if stream else None,
    )


def _checked(options: Mapping[str, Any]) -> dict[str, Any]:
    checked = {}
    for name, value in options.items():
        if name not in _KNOWN_OPTIONS:
            advice = "Put other body fields in extra_body."
            raise unknown_argument("A call", name, _KNOWN_OPTIONS, advice)
        if not isinstance(value, openai.NotGiven | openai.Omit):
            checked[name] = value
    # Every version of the service understands the older name.
    if (limit := checked.pop("max_completion_tokens", None)) is not None:
        checked["max_tokens"] = limit
    own = {name: checked[name] for name in _OWN_SETTINGS if name in checked}
    return checked | _validated(own) if own else checked


def _validated(options: dict[str, Any]) -> dict[str, Any]:
    """Check a call's settings as the constructor would. `None` brings back the default."""
    try:
        given = {name: value for name, value in options.items() if value is not None}
        settings = Settings(api_key="unused", base_url=HOSTED_URL, **given)
    except ValidationError as error:
        problem = error.errors()[0]
        raise InvalidInputError(f"{problem['loc'][0]}: {problem['msg']}.") from None
    return {name: getattr(settings, name) for name in options}


def _body_params(params: dict[str, Any], model: str, *, stream: bool) -> dict[str, Any]:
    params = {**params, **(params.get("extra_body") or {}), "extra_body": None}
    params["model"] = params["model"] or model
    if params.get("reasoning_effort") == "none":
        params["reasoning_effort"] = "off"
    if params.get("tools") is not None:
        params["tools"] = list(params["tools"])
    stream_usage, stream_options = (
        params.pop("stream_usage", None),
        params.pop("stream_options", None),
    )
    if stream:
        params["stream"] = True
        params["stream_options"] = {
            "include_usage": stream_usage is not False,
            **(stream_options or {}),
        }
    return {name: value for name, value in params.items() if value is not None}


def _stop_sequences(stop: object) -> tuple[str, ...]:
    sequences = [stop] if isinstance(stop, str) else stop or []
    if not isinstance(sequences, list | tuple) or not all(isinstance(s, str) for s in sequences):
        raise InvalidInputError(f"stop must be a string or a list of strings, not {stop!r}.")
    return tuple(filter(None, sequences))


def _request(
    step: tool_choice.Step, conversation: Conversation, own: dict[str, Any], stop: tuple[str, ...]
) -> Request:
    system = system_prompt([*conversation.system, step.instruction], own["task"], own["guard"])
    response_format = step.params.get("response_format") or {}
    if not isinstance(response_format, Mapping):
        raise InvalidInputError(
            "response_format must be a dict here. Use interfaze_core.response_format(schema)."
        )
    if system.task and response_format.get("json_schema", {}).get("schema", {}).get("properties"):
        raise InvalidInputError(
            f"The {system.task} task returns its own raw result, so it cannot be given a schema "
            "or be made to call a tool. Leave out one or the other."
        )
    leading = [{"role": "system", "content": system.text}] if system.text else []
    decoding = DecodeOptions(
        parse_tags=own["parse_tags"],
        json_requested=response_format.get("type") in ("json_object", "json_schema"),
        guarded=bool(system.guard),
        stop=() if step.required and step.required.as_json else stop,
    )
    return Request(
        {**step.params, "messages": leading + conversation.turns}, decoding, step.required
    )
