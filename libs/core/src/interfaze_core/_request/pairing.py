"""Pairs the tool calls in a history with their results, as strict servers demand.

A new message during a pause for approval leaves a call with no result. A trimmed history may
start with a result that has no call.
"""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

from .._outcome import ToolCall

Message = Mapping[str, Any]

_NO_RESULT = "This call has no result. It was cancelled or interrupted."


def paired(messages: Iterable[Message]) -> list[Message]:
    """Return the messages with one result straight after each call, and a call before each."""
    history: list[Message] = []
    # Each call gets a placeholder. For each id, the positions of those that await their result.
    waiting: dict[str, list[int]] = {}
    for message in messages:
        if message.get("role") != "tool":
            history.append(message)
            places = defaultdict(list)  # Some servers give several calls one id.
            for call_id in _call_ids(message):
                places[call_id].append(len(history))
                history.append({"role": "tool", "tool_call_id": call_id, "content": _NO_RESULT})
            waiting |= places
            continue
        call_id = str(message.get("tool_call_id") or "")
        if waiting.get(call_id):
            history[waiting[call_id].pop(0)] = message
        else:
            _add_with_call(message, history)
    return history


def _call_ids(message: Message) -> list[str]:
    if message.get("role") != "assistant":
        return []
    ids = []
    for call in message.get("tool_calls") or ():
        call_id = call.get("id") if isinstance(call, Mapping) else getattr(call, "id", None)
        ids.append(str(call_id or ""))
    return ids


def _add_with_call(result: Message, history: list[Message]) -> None:
    call_id = str(result.get("tool_call_id") or f"call_{len(history)}")
    call = ToolCall(call_id, "unknown_tool", "{}").to_dict()
    # Roles are to alternate, so the call joins an answer that is there already.
    follows_an_answer = history and history[-1].get("role") == "assistant"
    answer = history.pop() if follows_an_answer else {"role": "assistant"}
    history += [{**answer, "tool_calls": [call]}, {**result, "tool_call_id": call_id}]
