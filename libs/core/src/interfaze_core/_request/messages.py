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
class OutgoingMessages:
    """System texts, and all other messages. They share nothing changeable with the caller's."""

    system: list[str] = field(default_factory=list)
    turns: list[dict[str, Any]] = field(default_factory=list)


def read_messages(messages: Iterable[Any], max_file_bytes: int) -> OutgoingMessages:
    """Check and convert OpenAI-style messages."""
    if isinstance(messages, str | Mapping) or not isinstance(messages, Iterable):
        raise InvalidInputError('messages must be a list, like [{"role": "user", "content": ...}].')
    given = paired(map(_as_mapping, messages))
    # Replayed results name files by numbers, which a later user message gives to other files.
    last_user = _last_user_position(given)
    converter = _MessageConverter(max_file_bytes)
    for position, message in enumerate(given):
        converter.add(message, replays_context=position > last_user)
    conversation = converter.finish()
    if not any(conversation.system) and not any(map(_has_content, conversation.turns)):
        raise InvalidInputError(
            "There are no messages, or all are empty. Send at least one with text or media."
            + "".join(f" A part of type {kind!r} holds nothing." for kind in _part_types(given))
        )
    return conversation


class _MessageConverter:
    """Converts messages in order, and moves media out of those that may hold none."""

    def __init__(self, max_file_bytes: int) -> None:
        self._max_file_bytes = max_file_bytes
        self._system: list[str] = []
        self._turns: list[dict[str, Any]] = []
        # Only a user message may hold media, and none may come between a call and its results.
        self._displaced: list[dict[str, Any]] = []

    def add(self, message: Mapping[str, Any], *, replays_context: bool) -> None:
        role, content = message.get("role"), message.get("content")
        if self._displaced and role != "tool":
            self._add_displaced()
        if role == "user":
            self._turns.append(_turn(message, _user_content(content, self._max_file_bytes)))
        elif role == "assistant":
            text, _ = self._take_text(content, "the assistant", with_notes=True)
            if replays_context:
                self._turns += message.get("interfaze_context") or ()
            self._turns.append(_assistant_turn(message, text))
        elif role == "tool":
            self._add_tool_result(message.get("tool_call_id"), content)
        elif role in ("system", "developer"):
            text, _ = self._take_text(content, f"the {role}", with_notes=False)
            self._system.append(text)
        else:
            raise InvalidInputError(
                f"Unknown message role {role!r}. Use system, developer, user, assistant or tool."
            )

    def finish(self) -> OutgoingMessages:
        if self._displaced:
            self._add_displaced()
        return OutgoingMessages(self._system, self._turns)

    def _add_tool_result(self, call_id: object, content: object) -> None:
        if isinstance(content, str):
            content = with_written_media(content)
        text, has_media = self._take_text(content, f"tool call {call_id}", with_notes=True)
        if has_media and not text:
            text = "The result is attached to the next message."
        self._turns.append({"role": "tool", "tool_call_id": call_id, "content": text})

    def _take_text(self, content: object, origin: str, *, with_notes: bool) -> tuple[str, bool]:
        """Return the text, and whether there was media too. That waits for a user message."""
        parts = _user_content(content, self._max_file_bytes, with_notes=with_notes)
        if isinstance(parts, str):
            return parts, False
        text = "\n".join(part["text"] for part in parts if part["type"] == "text")
        media = [part for part in parts if part["type"] != "text"]
        if media:
            self._displaced += [_text(f"Attached by {origin}:"), *media]
        return text, bool(media)

    def _add_displaced(self) -> None:
        self._turns.append({"role": "user", "content": self._displaced})
        self._displaced = []


def _last_user_position(messages: list[Mapping[str, Any]]) -> int:
    for position in reversed(range(len(messages))):
        if messages[position].get("role") == "user":
            return position
    return -1


def _part_types(messages: list[Mapping[str, Any]]) -> list[str]:
    kinds = set()
    for message in messages:
        if isinstance(content := message.get("content"), list):
            for part in content:
                if isinstance(part, Mapping) and "type" in part:
                    kinds.add(str(part["type"]))
    return sorted(kinds)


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
    """Return content as a user message holds it. `with_notes`, a bad part becomes a note."""
    if content is None or isinstance(content, str):
        return content or ""
    if isinstance(content, Mapping) or not isinstance(content, Iterable):
        raise InvalidInputError(
            f"Message content must be a string or a list of parts, not {type(content).__name__}."
        )
    parts = []
    for given in content:
        try:
            parts += _sendable(given, max_file_bytes)
        except InvalidInputError as error:
            # The caller did not write this part, and it would end every later turn too.
            if not with_notes:
                raise
            parts.append(_text(f"[A part of this message could not be sent. {error}]"))
    return parts or ""


def _sendable(given: object, max_file_bytes: int) -> list[dict[str, Any]]:
    """Return a part as the service takes it, or none for an empty one."""
    part = read_part(given)
    if not isinstance(part, str):
        return [part.to_part(max_file_bytes)]
    return [_text(part)] if part else []


def _text(text: str) -> dict[str, Any]:
    return {"type": "text", "text": text}
