"""Brings a conversation into the form that the hosted service accepts."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

from pydantic import BaseModel

from .._errors import InvalidInputError
from .parts import read_part


@dataclass(slots=True)
class Conversation:
    """System texts, and all other messages. They share nothing changeable with the caller's."""

    system: list[str] = field(default_factory=list)
    turns: list[dict[str, Any]] = field(default_factory=list)


def read_messages(messages: Iterable[Any], max_file_bytes: int) -> Conversation:
    """Check and convert OpenAI-style messages."""
    if isinstance(messages, str | Mapping) or not isinstance(messages, Iterable):
        raise InvalidInputError('messages must be a list, like [{"role": "user", "content": ...}].')
    conversation = Conversation()
    turns = conversation.turns
    # Only a user message may hold media, and none may come between a call and its results.
    displaced: list[dict[str, Any]] = []
    for message in map(_as_mapping, messages):
        role = message.get("role")
        if displaced and role != "tool":
            turns.append({"role": "user", "content": displaced})
            displaced = []
        content = message.get("content")
        if role == "user":
            turns.append(_turn(message, _user_content(content, max_file_bytes)))
            continue
        if role not in ("system", "developer", "assistant", "tool"):
            raise InvalidInputError(
                f"Unknown message role {role!r}. Use system, developer, user, assistant or tool."
            )
        text, media = _split(content, max_file_bytes)
        if media:
            origin = f"tool call {message.get('tool_call_id')}" if role == "tool" else f"the {role}"
            displaced += [{"type": "text", "text": f"Attached by {origin}:"}, *media]
        if role == "assistant":
            turns += message.get("interfaze_context") or ()
            turns.append(_assistant_turn(message, text))
        elif role == "tool":
            text = text or ("The result is attached to the next message." if media else "")
            turns.append(
                {"role": role, "tool_call_id": message.get("tool_call_id"), "content": text}
            )
        else:
            conversation.system.append(text)
    if displaced:
        turns.append({"role": "user", "content": displaced})
    if not any(conversation.system) and not any(map(_has_content, turns)):
        raise InvalidInputError(
            "There are no messages, or all are empty. Send at least one with text or media."
        )
    return conversation


def _as_mapping(message: object) -> Mapping[str, Any]:
    if isinstance(message, (dict, Mapping)):
        return message
    if isinstance(message, BaseModel):
        return message.model_dump(exclude_none=True, warnings=False)
    raise InvalidInputError(f"A message must be a dict, not {type(message).__name__}.")


def _has_content(turn: dict[str, Any]) -> bool:
    return bool(turn.get("content") or turn.get("tool_calls"))


def _turn(message: Mapping[str, Any], content: object) -> dict[str, Any]:
    turn = {"role": message["role"], "content": content}
    if name := message.get("name"):
        turn["name"] = name
    return turn


def _assistant_turn(message: Mapping[str, Any], text: str) -> dict[str, Any]:
    turn = _turn(message, text or message.get("refusal") or "")
    if calls := message.get("tool_calls"):
        turn["content"] = text or None
        turn["tool_calls"] = [_tool_call(_as_mapping(call)) for call in calls]
    return turn


def _tool_call(call: Mapping[str, Any]) -> dict[str, Any]:
    function = call.get("function") or {}
    return {
        "id": call.get("id"),
        "type": "function",
        "function": {"name": function.get("name"), "arguments": function.get("arguments") or "{}"},
    }


def _user_content(content: object, max_file_bytes: int) -> str | list[dict[str, Any]]:
    if content is None or isinstance(content, str):
        return content or ""
    if isinstance(content, Mapping) or not isinstance(content, Iterable):
        raise InvalidInputError(
            f"Message content must be a string or a list of parts, not {type(content).__name__}."
        )
    return [
        {"type": "text", "text": part} if isinstance(part, str) else part.to_part(max_file_bytes)
        for part in map(read_part, content)
        if part
    ]


def _split(content: object, max_file_bytes: int) -> tuple[str, list[dict[str, Any]]]:
    parts = _user_content(content, max_file_bytes)
    if isinstance(parts, str):
        return parts, []
    text = "\n".join(part["text"] for part in parts if part["type"] == "text")
    return text, [part for part in parts if part["type"] != "text"]
