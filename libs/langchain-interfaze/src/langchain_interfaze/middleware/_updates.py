"""Replaces messages in an agent's state, and in what a tool returns."""

import uuid
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from langchain_core.messages import (
    AnyMessage,
    BaseMessage,
    HumanMessage,
    RemoveMessage,
    ToolMessage,
)
from langgraph.graph.message import REMOVE_ALL_MESSAGES
from langgraph.types import Command


def _with_id(message: AnyMessage) -> AnyMessage:
    """Return the message, or a copy with an id. In deepagents, a bare string gets none."""
    return message if message.id else message.model_copy(update={"id": str(uuid.uuid4())})


def last_answer(messages: Sequence[AnyMessage]) -> int:
    """Return the position of the model's latest message, or -1."""
    return max((at for at, message in enumerate(messages) if message.type == "ai"), default=-1)


def messages_in(output: object) -> list[AnyMessage]:
    """Return the messages in a tool's output: a message, a `Command`, or a list of those."""
    if isinstance(output, Command) and isinstance(output.update, Mapping):
        return messages_in(output.update.get("messages"))
    if isinstance(output, list):
        return [message for item in output for message in messages_in(item)]
    return [output] if isinstance(output, HumanMessage | ToolMessage) else []


def with_messages(output: Any, messages: Iterator[AnyMessage]) -> Any:
    """Return a tool's output with others in place of those that `messages_in` gives."""
    if not messages_in(output):
        return output
    if isinstance(output, Command):
        update: Any = output.update
        return replace(
            output, update={**update, "messages": with_messages(update["messages"], messages)}
        )
    if isinstance(output, list):
        return [with_messages(item, messages) for item in output]
    return next(messages)


def replacements(before: Sequence[AnyMessage], after: Sequence[AnyMessage]) -> list[BaseMessage]:
    """Return what to write, for one list of messages to become the other."""
    changed = [(old, new) for old, new in zip(before, after, strict=True) if new is not old]
    if all(old.id for old, _ in changed):
        return [new for _, new in changed]
    return [RemoveMessage(id=REMOVE_ALL_MESSAGES), *map(_with_id, after)]
