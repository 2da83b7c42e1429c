"""Rewrites a stream's frames as the chunks that OpenAI would send for the decoded reply.

They must suit openai's `ChatCompletionStreamState`, which the comments call "the state".
"""

from collections.abc import Iterator
from typing import Any

from .._json import well_formed
from .._reply.events import Event, Reply, ReplyDone, TextDelta, ToolCall, ToolCallDelta
from .._transport.state import DecodedFrame
from .completion import CompletionParser

_EXTRAS = ("reasoning", "precontext", "interfaze_context")


class CleanChunks:
    """Rewrites each frame. One with no tag and no fault comes out as it went in."""

    def __init__(self, parser: CompletionParser) -> None:
        self._parser = parser
        self._role_given = False
        self._last_frame: dict[str, Any] = {}
        # The finish frame waits for the end of the reply, which may still release text.
        self._finish_frame: dict[str, Any] | None = None
        self._usage_frame: dict[str, Any] | None = None
        # The events that wait for the closing chunks.
        self._late: list[Event] = []
        self._open_call = 0
        self._open_arguments = ""

    def feed(self, decoded: DecodedFrame) -> Iterator[dict[str, Any]]:
        """Yield the chunks for a frame."""
        frame, events = decoded.frame, decoded.events
        if frame is None:
            yield from self._after_response(events)
            return
        choice = _choice(frame)
        if choice:
            self._last_frame = frame
        if choice.get("finish_reason") or "message" in choice:
            self._finish_frame = frame

        if self._finish_frame is not None:
            self._late += events
            if not choice:
                self._usage_frame = frame
        elif not choice:
            yield self._chunk(frame, None)
        else:
            yield from self._content_chunks(frame, events)

    def _content_chunks(
        self, frame: dict[str, Any], events: list[Event]
    ) -> Iterator[dict[str, Any]]:
        """Yield a frame's chunk, unless all that it brought was tags or is held back."""
        choice = _choice(frame)
        delta = self._delta(choice, list(self._one_call_at_a_time(events)))
        came_empty = not (choice.get("delta") or events)
        if delta or came_empty:
            yield self._chunk(frame, delta)

    def _after_response(self, events: list[Event]) -> Iterator[dict[str, Any]]:
        self._late += events
        if events and isinstance(done := events[-1], ReplyDone):
            yield from self._closing_chunks(done.reply)

    def _one_call_at_a_time(self, events: list[Event]) -> Iterator[Event]:
        """The state ends a call when the next begins, so that waits if the call is not whole."""
        for event in events:
            if isinstance(event, ToolCallDelta):
                if event.index > self._open_call:
                    if self._late or not _is_whole(self._open_arguments):
                        self._late.append(event)
                        continue
                    self._open_call, self._open_arguments = event.index, ""
                if event.index == self._open_call:
                    self._open_arguments += event.arguments
            yield event

    def _closing_chunks(self, reply: Reply) -> Iterator[dict[str, Any]]:
        frame = self._finish_frame or self._last_frame
        delta = self._delta(_choice(frame), self._late)
        if reply.guard_codes:
            delta["refusal"] = reply.text
            if self._parser.schema:
                del delta["content"]
        if "tool_calls" in delta:
            # The state gives no `done` event for a call that begins in the finish chunk.
            yield self._chunk(frame, delta)
            delta = {}
        if self._parser.has_work:
            self._parser.completion(reply)  # Raises our errors before the state raises its own.
        closing = [self._chunk(frame, delta, reply.finish_reason or "stop")]
        if self._usage_frame:
            closing.append(self._chunk(self._usage_frame, None))
        for chunk in closing:
            yield {**chunk, "usage": reply.usage} if chunk.get("usage") else chunk

    def _delta(self, choice: dict[str, Any], events: list[Event]) -> dict[str, Any]:
        """Return the delta for some events, with the nulls and the role of the one that came."""
        given = choice.get("delta") or choice.get("message") or {}
        delta = _nulls(given)
        if given.get("role") and not self._role_given:
            delta["role"] = "assistant"
            self._role_given = True
        text = _text(events)
        if text or given.get("content") == "":
            delta["content"] = text
        if isinstance(refusal := given.get("refusal"), str):
            delta["refusal"] = well_formed(refusal)
        if calls := _merged_calls(events):
            delta["tool_calls"] = calls
        return delta

    def _chunk(
        self, frame: dict[str, Any], delta: dict[str, Any] | None, finish_reason: str | None = None
    ) -> dict[str, Any]:
        chunk = {key: value for key, value in frame.items() if key not in _EXTRAS}
        chunk |= {"object": "chat.completion.chunk", "choices": []}
        if delta is not None:
            choice = {**_nulls(_choice(frame)), "index": 0, "delta": delta}
            if finish_reason:
                choice["finish_reason"] = finish_reason
            chunk["choices"] = [choice]
        return chunk


def _choice(frame: dict[str, Any]) -> dict[str, Any]:
    choices = frame.get("choices")
    if not choices:
        return {}
    return choices[0] or {}


def _nulls(fields: dict[str, Any]) -> dict[str, Any]:
    return {key: None for key, value in fields.items() if value is None}


def _text(events: list[Event]) -> str:
    return "".join([event.text for event in events if isinstance(event, TextDelta)])


def _merged_calls(events: list[Event]) -> list[dict[str, Any]]:
    calls: dict[int, dict[str, Any]] = {}
    for event in events:
        if isinstance(event, ToolCallDelta):
            call = calls.setdefault(
                event.index, {"index": event.index, "function": {"arguments": ""}}
            )
            call["function"]["arguments"] += event.arguments
            if event.id:
                call |= {"id": event.id, "type": "function"}
                call["function"]["name"] = event.name
    return [calls[index] for index in sorted(calls)]


def _is_whole(arguments: str) -> bool:
    return bool(arguments) and ToolCall("", "", arguments).parse_arguments() is not None
