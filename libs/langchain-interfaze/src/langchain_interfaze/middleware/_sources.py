"""Keeps what `ground` and `cite` need in an agent's state, and cites the model's answers."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from typing import Any

from langchain.agents.middleware import ModelRequest, ModelResponse
from langchain_core.messages import AIMessage, AnyMessage, BaseMessage

from .._chat.citations import add_citations
from .._documents.attachments import BOXES
from ._texts import AttachmentText

SOURCES = "interfaze_sources"


def boxes_in(messages: Sequence[AnyMessage]) -> dict[str, str]:
    """Return the boxes that came with some messages."""
    return {k: v for one in messages for k, v in one.response_metadata.get(BOXES, {}).items()}


def without_boxes(message: AnyMessage) -> AnyMessage:
    """Return the message itself, or a copy. Its boxes are to outlast it, under their own key."""
    if BOXES not in message.response_metadata:
        return message
    metadata = {key: value for key, value in message.response_metadata.items() if key != BOXES}
    return message.model_copy(update={"response_metadata": metadata})


def for_the_result(
    kept: Sequence[AttachmentText], visible: Collection[str], state: Mapping[str, Any]
) -> list[dict[str, str]]:
    """Return what a run's result needs beside its messages, unless it has that already."""
    boxes = state.get(BOXES) or {}
    sources = [
        {"text": text.framed(), "boxes": boxes.get(text.id, "")}
        for text in kept
        if text.id in boxes or text.id not in visible
    ]
    return [] if sources == state.get(SOURCES) else sources


def cited(response: ModelResponse[Any], request: ModelRequest[Any]) -> ModelResponse[Any]:
    """Return a response with citations on its prose."""
    if response.structured_response is not None:
        return response

    def of(message: BaseMessage) -> BaseMessage:
        if not isinstance(message, AIMessage) or not message.text or _is_a_refusal(message):
            return message
        return add_citations(message, [message, request.state])

    return replace(response, result=list(map(of, response.result)))


def _is_a_refusal(message: AIMessage) -> bool:
    return message.response_metadata.get("normalized_finish_reason") == "refusal"
