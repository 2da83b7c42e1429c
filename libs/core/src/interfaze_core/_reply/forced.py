"""Reads a reply that has to be a tool call. `_request/tool_choice.py` asks for it."""

import json
from dataclasses import dataclass, replace

from .. import _json
from .events import Event, Reply, TextDelta, ToolCall, ToolCallDelta
from .tool_calls import new_call_id


@dataclass(frozen=True, slots=True)
class RequiredCall:
    """The tools of which one must be called, and whether the request asked for it as JSON."""

    names: tuple[str, ...]
    as_json: bool


class RequiredCallReader:
    """Holds the answer back, since it is dropped or becomes the call if no call follows."""

    def __init__(self, required: RequiredCall) -> None:
        self._required = required
        self._held: list[Event] = []
        self.called = False

    def feed(self, events: list[Event]) -> list[Event]:
        """Return the events that can be passed on now."""
        passed: list[Event] = []
        for event in events:
            if self.called or not isinstance(event, TextDelta | ToolCallDelta):
                passed.append(event)
                continue
            self._held.append(event)
            if isinstance(event, ToolCallDelta) and event.name in self._required.names:
                self.called = True
                passed += self._held
        return passed

    def finish(self, reply: Reply) -> tuple[Reply, list[Event]] | None:
        """Return the final reply and its remaining events, or `None` if it holds no call."""
        if self.called:
            return reply, []
        if reply.refusal or reply.finish_reason == "content_filter":
            return reply, self._held
        call = self._call_in(reply.text) if self._required.as_json else None
        if call is None:
            return None
        reason = "length" if reply.finish_reason == "length" else "tool_calls"
        reply = replace(reply, text="", tool_calls=[call], finish_reason=reason)
        return reply, [ToolCallDelta(0, call.arguments, call.id, call.name)]

    def _call_in(self, text: str) -> ToolCall | None:
        try:
            value = _json.loads(text)
        except ValueError:
            return None
        if not isinstance(value, dict):
            return None
        names = self._required.names
        if len(names) == 1:
            return ToolCall(new_call_id(), names[0], text.strip())
        name, arguments = value.get("name"), value.get("arguments")
        if name not in names or not isinstance(arguments, dict):
            return None
        return ToolCall(new_call_id(), name, json.dumps(arguments, ensure_ascii=False))
