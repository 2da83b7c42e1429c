"""Brings a conversation into the form that the hosted service accepts."""

import json
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any

import jiter
from pydantic import BaseModel

from .._errors import InvalidInputError
from .pairing import paired
from .parts import read_part, with_written_media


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
    given = paired(map(_as_mapping, messages))
    # Replayed results name files by numbers, which a later user message gives to other files.
    last_user = max((at for at, m in enumerate(given) if m.get("role") == "user"), default=-1)
    for position, message in enumerate(given):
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
        if role == "tool" and isinstance(content, str):
            content = with_written_media(content)
        text, media = _split(content, max_file_bytes, with_notes=role in ("tool", "assistant"))
        if media:
            origin = f"tool call {message.get('tool_call_id')}" if role == "tool" else f"the {role}"
            displaced += [{"type": "text", "text": f"Attached by {origin}:"}, *media]
        if role == "assistant":
            if position > last_user:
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
            + "".join(f" A part of type {kind!r} holds nothing." for kind in _part_types(given))
        )
    return conversation


def _part_types(messages: list[Mapping[str, Any]]) -> list[str]:
    contents = (m["content"] for m in messages if isinstance(m.get("content"), list))
    parts = (part for content in contents for part in content if isinstance(part, Mapping))
    return sorted({str(part["type"]) for part in parts if "type" in part})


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
        "function": {
            "name": function.get("name"),
            "arguments": _arguments(function.get("arguments")),
        },
    }


def _arguments(given: object) -> str:
    """Return a JSON object. Strict servers refuse a history that holds a cut or broken one."""
    text = given if isinstance(given, str) else json.dumps(given, ensure_ascii=False, default=str)
    try:
        value = jiter.from_json(text.encode(errors="replace"), allow_inf_nan=False)
    except ValueError:
        return "{}"
    return text if isinstance(value, dict) else "{}"


def _user_content(
    content: object, max_file_bytes: int, *, with_notes: bool = False
) -> str | list[dict[str, Any]]:
    if content is None or isinstance(content, str):
        return content or ""
    if isinstance(content, Mapping) or not isinstance(content, Iterable):
        raise InvalidInputError(
            f"Message content must be a string or a list of parts, not {type(content).__name__}."
        )
    parts = []
    for given in content:
        try:
            if part := read_part(given):
                parts.append(_text(part) if isinstance(part, str) else part.to_part(max_file_bytes))
        except InvalidInputError as error:
            # The caller did not write this part, and it would end every later turn too.
            if not with_notes:
                raise
            parts.append(_text(f"[A part of this message could not be sent. {error}]"))
    return parts or ""


def _text(text: str) -> dict[str, Any]:
    return {"type": "text", "text": text}


def _split(
    content: object, max_file_bytes: int, *, with_notes: bool
) -> tuple[str, list[dict[str, Any]]]:
    parts = _user_content(content, max_file_bytes, with_notes=with_notes)
    if isinstance(parts, str):
        return parts, []
    text = "\n".join(part["text"] for part in parts if part["type"] == "text")
    return text, [part for part in parts if part["type"] != "text"]
