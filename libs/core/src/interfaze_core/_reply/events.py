"""What a reply is made of: events as it arrives, and the `Reply` that they add up to."""

from dataclasses import dataclass
from typing import Any, TypeAlias

# Pickles of release 0.1 look for these two here.
from .._outcome import Reply as Reply
from .._outcome import ToolCall as ToolCall


@dataclass(frozen=True, slots=True)
class TextDelta:
    """More of the answer."""

    text: str
    """What to add to the answer so far."""


@dataclass(frozen=True, slots=True)
class ReasoningDelta:
    """More of the reasoning."""

    text: str
    """What to add to the reasoning so far."""


@dataclass(frozen=True, slots=True)
class PrecontextDelta:
    """New results of the service's built-in tools."""

    entries: list[Any]
    """Each is usually a dict with `name` and `result`."""


@dataclass(frozen=True, slots=True)
class ToolCallDelta:
    """More of a tool call. Only the first delta of each `index` has `id` and `name`."""

    index: int
    arguments: str
    """What to add to the JSON text of its arguments."""
    id: str | None = None
    name: str | None = None


@dataclass(frozen=True, slots=True)
class ReplyDone:
    """The last event of every reply that arrived whole."""

    reply: Reply


Event: TypeAlias = TextDelta | ReasoningDelta | PrecontextDelta | ToolCallDelta | ReplyDone
"""Anything that a stream yields."""
