"""Collects reasoning and precontext, which may come in the text, as top-level fields, or both."""

import json
from collections import Counter
from typing import Any

from .events import Event, PrecontextDelta, ReasoningDelta


class Extras:
    """Passes each piece of reasoning and precontext on once."""

    def __init__(self) -> None:
        self.precontext: list[Any] = []
        self._reasoning: list[str] = []
        self._reasoning_field = ""
        self._separator = ""
        self._given = _EntryCounter()
        self._may_repeat_inline = _EntryCounter()

    @property
    def reasoning(self) -> str | None:
        """The reasoning so far."""
        return "".join(self._reasoning) or None

    def begin_reply(self) -> None:
        """Prepare for a reply, which may repeat what an earlier request of the same call gave."""
        self._separator = "\n" if self._reasoning else ""
        self._may_repeat_inline = _EntryCounter()
        self._may_repeat_inline.add(self.precontext)

    def add_inline_reasoning(self, text: str) -> list[Event]:
        """Take reasoning from a `<think>` block."""
        text, self._separator = self._separator + text, ""
        self._reasoning.append(text)
        return [ReasoningDelta(text)]

    def add_inline_precontext(self, entries: list[Any]) -> list[Event]:
        """Take the entries of a `<precontext>` block."""
        return self._add_precontext(self._may_repeat_inline.others(entries, use_up=True))

    def read_fields(self, frame: dict[str, Any]) -> list[Event]:
        """Take a frame's top-level fields. Reasoning waits, in case a block repeats it."""
        if isinstance(reasoning := frame.get("reasoning"), str):
            # A frame may hold all the reasoning so far, or only the next piece.
            if reasoning.startswith(self._reasoning_field):
                self._reasoning_field = reasoning
            else:
                self._reasoning_field += reasoning
        entries = frame.get("precontext")
        if not entries:
            return []
        new = self._given.others(entries if isinstance(entries, list) else [entries], use_up=False)
        self._may_repeat_inline.add(new)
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
        if text.startswith(known):
            return self.add_inline_reasoning(text.removeprefix(known))
        return self.add_inline_reasoning("\n" + text)

    def _add_precontext(self, entries: list[Any]) -> list[Event]:
        self.precontext += entries
        self._given.add(entries)
        return [PrecontextDelta(entries)] if entries else []


class _EntryCounter:
    """A multiset of entries. One may be megabytes, so they are counted only when it is needed."""

    def __init__(self) -> None:
        self._uncounted: list[Any] = []
        self._counts: Counter[str] = Counter()

    def add(self, entries: list[Any]) -> None:
        self._uncounted += entries

    def others(self, entries: list[Any], *, use_up: bool) -> list[Any]:
        """Return the entries that are not here. With `use_up`, those that match are removed.

        Each entry here matches only one, since a tool may run twice with the same result.
        """
        if not (self._uncounted or self._counts):
            return entries
        if entries == self._uncounted:
            if use_up:
                self._uncounted = []
            return []
        self._counts.update(map(_content, self._uncounted))
        self._uncounted = []
        new = []
        matched: Counter[str] = Counter()
        for entry in entries:
            content = _content(entry)
            if matched[content] < self._counts[content]:
                matched[content] += 1
            else:
                new.append(entry)
        if use_up:
            self._counts.subtract(matched)
        return new


def _content(entry: Any) -> str:
    return json.dumps(entry, sort_keys=True)
