"""Builds the requests of one call from its settings, messages and options."""

import warnings
from collections.abc import Iterable, Mapping
from typing import Any

import openai
from openai.types.chat.completion_create_params import CompletionCreateParamsBase
from pydantic import SecretStr, ValidationError

from .._errors import InvalidInputError, unknown_argument
from .._reply.decoder import DecodeOptions
from .._service import HOSTED_URL
from .._settings import Settings
from . import tool_choice
from .directives import checkable, system_prompt
from .messages import read_messages
from .options import CreateOptions
from .prepared import ChatRequest, HttpOptions
from .stated_schema import statement_for
from .stored_v1 import Delivery, Plan, Request  # noqa: F401 - old pickles look for them here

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
# A newer openai may know more parameters than we do.
_KNOWN_OPTIONS = {*CreateOptions.__annotations__, *CompletionCreateParamsBase.__annotations__} - {
    "messages"
}


def build_requests(
    settings: Settings,
    messages: Iterable[Any],
    options: Mapping[str, Any],
    *,
    stream: bool,
    raw_chunks: bool = False,
) -> list[ChatRequest]:
    """Check everything and build the requests. A call's options override the settings.

    A second request is made only if the first does not call a tool that is required. With
    `raw_chunks` nothing can be supplied for the caller, so `stop` and `tool_choice` are passed on.
    """
    params = {name: getattr(settings, name) for name in (*_BODY_SETTINGS, *_OWN_SETTINGS)}
    params |= _checked(options)
    own = {name: params.pop(name) for name in _OWN_SETTINGS}
    if own["show_additional_info"] is None:
        own["show_additional_info"] = stream and not raw_chunks and own["parse_tags"]
    extras = {name: params.pop(name, None) for name in ("extra_headers", "extra_query")}
    http = _http_options(settings, own | extras, stream=stream)

    params = _body_params(params, settings.model, stream=stream)
    stop = () if raw_chunks else _stop_sequences(params.pop("stop", None))
    conversation = read_messages(messages, own["max_file_bytes"])

    def request(ask: tool_choice.WayToAsk) -> ChatRequest:
        instruction = ask.instruction or statement_for(ask.params, conversation.system)
        system = system_prompt([*conversation.system, instruction], own["task"], own["guard"])
        leading = [{"role": "system", "content": system.text}] if system.text else []
        turns = map(checkable, conversation.turns) if system.guard else conversation.turns
        return ChatRequest(
            body={**ask.params, "messages": [*leading, *turns]},
            http=http,
            task=system.task,
            stream=stream,
            decoding=DecodeOptions(
                parse_tags=own["parse_tags"],
                json_requested=_asks_for_json(ask.params.get("response_format") or {}, system.task),
                guarded=bool(system.guard),
                stop=() if ask.required and ask.required.as_json else stop,
            ),
            required=ask.required,
            raw_chunks=raw_chunks,
        )

    ways = [tool_choice.WayToAsk(params)] if raw_chunks else tool_choice.ways_to_ask(params)
    return [request(ask) for ask in ways]


def build_http_options(settings: Settings, options: Mapping[str, Any]) -> HttpOptions:
    """Return what goes with a request that has no body."""
    own = {name: getattr(settings, name) for name in _OWN_SETTINGS} | _checked(options)
    return _http_options(settings, own, stream=False)


def _http_options(settings: Settings, own: dict[str, Any], *, stream: bool) -> HttpOptions:
    switches = {header: "true" for name, header in _SWITCH_HEADERS.items() if own[name]}
    headers = {**(settings.default_headers or {}), **switches, **(own.get("extra_headers") or {})}
    query = {**(settings.default_query or {}), **(own.get("extra_query") or {})}
    longest_silence = own["stream_chunk_timeout"] if stream else None
    return HttpOptions(
        headers=headers,
        query={name: _revealed(value) for name, value in query.items()},
        timeout=own["timeout"],
        max_retries=own["max_retries"],
        stream_chunk_timeout=longest_silence or None,
    )


def _revealed(value: Any) -> Any:
    return value.get_secret_value() if isinstance(value, SecretStr) else value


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
    if own:
        checked |= _validated(own)
    return checked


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
        params["tools"] = _functions_among(params["tools"])
    stream_usage = params.pop("stream_usage", None)
    stream_options = params.pop("stream_options", None)
    if stream:
        params["stream"] = True
        params["stream_options"] = {
            "include_usage": stream_usage is not False,
            **(stream_options or {}),
        }
    return {name: value for name, value in params.items() if value is not None}


def _functions_among(tools: Iterable[Any]) -> list[Any]:
    functions = []
    for tool in tools:
        if isinstance(tool, Mapping) and tool.get("type", "function") != "function":
            warnings.warn(
                f"The tool of type {tool['type']!r} is left out, as Interfaze takes only "
                "functions. Remove it, or give a function that does its job. Interfaze's own "
                "tools, such as web search, need no entry: ask for them in the prompt.",
                stacklevel=2,
            )
        else:
            functions.append(tool)
    return functions


def _stop_sequences(stop: object) -> tuple[str, ...]:
    sequences = [stop] if isinstance(stop, str) else stop or []
    if not isinstance(sequences, list | tuple) or not all(isinstance(s, str) for s in sequences):
        raise InvalidInputError(f"stop must be a string or a list of strings, not {stop!r}.")
    return tuple(filter(None, sequences))


def _asks_for_json(response_format: object, task: str | None) -> bool:
    if not isinstance(response_format, Mapping):
        raise InvalidInputError(
            "response_format must be a dict here. Use interfaze_core.response_format(schema)."
        )
    if task and response_format.get("json_schema", {}).get("schema", {}).get("properties"):
        raise InvalidInputError(
            f"The {task} task returns its own raw result, so it cannot be given a schema "
            "or be made to call a tool. Leave out one or the other."
        )
    return response_format.get("type") in ("json_object", "json_schema")
