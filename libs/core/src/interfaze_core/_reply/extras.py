"""Collects reasoning and precontext, which may come in the text, as top-level fields, or both."""

from typing import Any

from .events import Event, PrecontextDelta, ReasoningDelta


class Extras:
    """Passes each piece of reasoning and precontext on once."""

    def __init__(self) -> None:
        self.precontext: list[Any] = []
        self._reasoning: list[str] = []
        self._reasoning_field = ""
        self._separator = ""
        self._may_repeat_inline: list[Any] = []

    @property
    def reasoning(self) -> str | None:
        """The reasoning so far."""
        return "".join(self._reasoning) or None

    def begin_reply(self) -> None:
        """Prepare for a reply, which may repeat what an earlier request of the same call gave."""
        self._separator = "\n" if self._reasoning else ""
        self._may_repeat_inline = list(self.precontext)

    def add_inline_reasoning(self, text: str) -> list[Event]:
        """Take reasoning from a `<think>` block."""
        text, self._separator = self._separator + text, ""
        self._reasoning.append(text)
        return [ReasoningDelta(text)]

    def add_inline_precontext(self, entries: list[Any]) -> list[Event]:
        """Take the entries of a `<precontext>` block."""
        return self._add_precontext(_without(entries, self._may_repeat_inline))

    def read_fields(self, frame: dict[str, Any]) -> list[Event]:
        """Take a frame's top-level fields. Reasoning waits, in case a block repeats it."""
        if isinstance(reasoning := frame.get("reasoning"), str):
            if reasoning.startswith(self._reasoning_field):
                self._reasoning_field = reasoning
            else:
                self._reasoning_field += reasoning
        entries = frame.get("precontext")
        if not entries:
            return []
        new = _without(entries if isinstance(entries, list) else [entries], list(self.precontext))
        self._may_repeat_inline += new
        return self._add_precontext(new)

    def release_reasoning(self) -> list[Event]:
        """Pass on the top-level reasoning, as far as no block has given it."""
        if not self._reasoning_field:
            return []
        text, self._reasoning_field = self._reasoning_field.strip(), ""
        known = self.reasoning or ""
        if text in known:
            return []
        self._separator = ""
        return self.add_inline_reasoning(
            text.removeprefix(known) if text.startswith(known) else "\n" + text
        )

    def _add_precontext(self, entries: list[Any]) -> list[Event]:
        self.precontext += entries
        return [PrecontextDelta(entries)] if entries else []


def _without(entries: list[Any], seen: list[Any]) -> list[Any]:
    """Drop the entries that are in `seen`, using each of those up: a tool may run twice."""
    new = []
    for entry in entries:
        if entry in seen:
            seen.remove(entry)
        else:
            new.append(entry)
    return new
