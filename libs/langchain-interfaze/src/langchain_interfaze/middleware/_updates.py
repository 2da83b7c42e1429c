"""Replaces messages in an agent's state."""

import uuid
from collections.abc import Sequence

from langchain_core.messages import AnyMessage, BaseMessage, RemoveMessage
from langgraph.graph.message import REMOVE_ALL_MESSAGES


def with_id(message: AnyMessage) -> AnyMessage:
    """Return the message, or a copy with an id. In deepagents, a bare string gets none."""
    return message if message.id else message.model_copy(update={"id": str(uuid.uuid4())})


def replacements(before: Sequence[AnyMessage], after: Sequence[AnyMessage]) -> list[BaseMessage]:
    """Return what to write, for one list of messages to become the other."""
    changed = [(old, new) for old, new in zip(before, after, strict=True) if new is not old]
    if all(old.id for old, _ in changed):
        return [new for _, new in changed]
    return [RemoveMessage(id=REMOVE_ALL_MESSAGES), *map(with_id, after)]
