"""Supplies `tool_choice`, which the hosted service ignores, through `json_schema`, which it obeys.

A named tool is asked for as JSON at once. For "required" the model first gets its tools as usual,
which keeps reasoning and parallel calls, and is asked for JSON only if it answers in prose.
"""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from .._errors import InvalidInputError
from .._reply.forced import RequiredCall
from .schemas import nest, object_schema

_TOOL_KEYS = ("tools", "tool_choice", "parallel_tool_calls")
_NO_PARAMETERS = {"type": "object", "properties": {}}


@dataclass(frozen=True, slots=True)
class WayToAsk:
    """One request's body parameters, and an instruction for its system message."""

    params: dict[str, Any]
    required: RequiredCall | None = None
    instruction: str = ""


def ways_to_ask(params: dict[str, Any]) -> list[WayToAsk]:
    """Return the ways to try in turn."""
    params = _only_allowed(params)
    choice, tools = params.get("tool_choice"), params.get("tools") or []
    without_tools = {key: value for key, value in params.items() if key not in _TOOL_KEYS}
    if choice == "none":
        return [WayToAsk(without_tools)]
    if choice in (None, "auto"):
        return [WayToAsk(params if tools else without_tools)]
    return _ways_to_force(params, without_tools)


def _ways_to_force(params: dict[str, Any], without_tools: dict[str, Any]) -> list[WayToAsk]:
    choice, tools = params["tool_choice"], params.get("tools") or []
    functions = {tool["function"]["name"]: tool["function"] for tool in tools if "function" in tool}
    name = _chosen_name(choice, functions)
    if not functions:
        raise InvalidInputError(f"tool_choice={choice!r} needs tools. Pass at least one.")
    if name is not None:
        if name not in functions:
            raise InvalidInputError(
                f"tool_choice names {name!r}, which is not a tool. "
                f"Choose from: {', '.join(functions)}."
            )
        return [_as_json(without_tools, [functions[name]])]
    as_json = _as_json(without_tools, list(functions.values()))
    if len(functions) == 1 and params.get("parallel_tool_calls") is False:
        return [as_json]
    native = RequiredCall(tuple(functions), as_json=False)
    return [WayToAsk({**params, "tool_choice": "required"}, native), as_json]


def _only_allowed(params: dict[str, Any]) -> dict[str, Any]:
    """Turn OpenAI's `allowed_tools` into a shorter list of tools and a plain `tool_choice`."""
    choice = params.get("tool_choice")
    if not isinstance(choice, Mapping) or choice.get("type") != "allowed_tools":
        return params
    allowed = choice.get("allowed_tools") or choice
    names = [tool.get("function", tool).get("name") for tool in allowed.get("tools", ())]
    tools = [t for t in params.get("tools", ()) if t.get("function", {}).get("name") in names]
    return {**params, "tools": tools, "tool_choice": allowed.get("mode")}


def _chosen_name(choice: object, functions: Mapping[str, Any]) -> str | None:
    """Return the tool that must be called, or `None` if any will do."""
    if isinstance(choice, str):
        means_any = choice in ("required", "any") and choice not in functions
        return None if means_any else choice
    if isinstance(choice, Mapping) and isinstance(function := choice.get("function"), Mapping):
        return str(function.get("name"))
    raise InvalidInputError(
        f"Unknown tool_choice {choice!r}. Use 'auto', 'none', 'required' or a tool's name."
    )


def _as_json(params: dict[str, Any], functions: list[dict[str, Any]]) -> WayToAsk:
    names = tuple(function["name"] for function in functions)
    if len(functions) == 1:
        name, schema = names[0], functions[0].get("parameters") or _NO_PARAMETERS
        instruction = "Answer with the JSON arguments for a call of this function:"
    else:
        name, schema = "tool_call", _choice_schema(functions)
        instruction = "Answer with the name and the JSON arguments of one of these functions:"
    response_format = {"type": "json_schema", "json_schema": {"name": name, "schema": schema}}
    listing = "\n".join(json.dumps(function, ensure_ascii=False) for function in functions)
    return WayToAsk(
        {**params, "response_format": response_format},
        RequiredCall(names, as_json=True),
        f"{instruction}\n{listing}",
    )


def _choice_schema(functions: list[dict[str, Any]]) -> dict[str, Any]:
    # The root has to be an object, so the alternatives lie one level down.
    definitions: dict[str, Any] = {}
    options = []
    for function in functions:
        name, parameters = function["name"], function.get("parameters") or _NO_PARAMETERS
        options.append({**nest(parameters, name, definitions), "title": name})
    names = {"type": "string", "enum": [function["name"] for function in functions]}
    return object_schema({"name": names, "arguments": {"anyOf": options}}, definitions)
