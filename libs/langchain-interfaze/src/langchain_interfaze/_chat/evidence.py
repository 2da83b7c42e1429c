"""What `include_evidence` takes from the model to its parser, which sees only the message."""

from collections.abc import Sequence
from typing import Any, Self, TypeVar

from langchain_core.messages import BaseMessage

MessageT = TypeVar("MessageT", bound=BaseMessage)

FULL_PRECONTEXT = "_full_precontext"
"""Bound by `include_evidence`. Under this key the message takes the boxes to the parser."""
_CONVERSATION = "_conversation"


class _CarriedMessages(str):
    """The call's messages. To a trace, a cache or a stream it is an empty string, with no file."""

    messages: Sequence[BaseMessage] = ()

    def __reduce__(self) -> tuple[Any, ...]:
        return str, ()

    def __deepcopy__(self, memo: object) -> Self:
        return self


def carrying(messages: Sequence[BaseMessage]) -> dict[str, Any]:
    """Return the `additional_kwargs` that take a call's messages to the parser."""
    conversation = _CarriedMessages()
    conversation.messages = messages
    return {_CONVERSATION: conversation}


def sources_of(message: BaseMessage) -> list[Any]:
    """Return all that an answer may rest on: its own results, and the conversation before it."""
    extras = message.additional_kwargs
    precontext = extras.get(FULL_PRECONTEXT, extras.get("precontext", []))
    return [precontext, *getattr(extras.get(_CONVERSATION), "messages", ())]


def as_kept(message: MessageT) -> MessageT:
    """Return the message with only the precontext that `precontext=` keeps."""
    carried = (FULL_PRECONTEXT, _CONVERSATION)
    if not any(key in message.additional_kwargs for key in carried):
        return message
    extras = {k: v for k, v in message.additional_kwargs.items() if k not in carried}
    return message.model_copy(update={"additional_kwargs": extras})
