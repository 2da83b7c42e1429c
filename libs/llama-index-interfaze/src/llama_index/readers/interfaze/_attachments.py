"""`read_attachments`: a message with its files' text in place of the files."""

import asyncio
from typing import Any, Unpack

from llama_index.core.base.llms.types import (
    AudioBlock,
    ChatMessage,
    DocumentBlock,
    ImageBlock,
    TextBlock,
    VideoBlock,
)

from interfaze_core import InvalidInputError
from interfaze_core.documents import AttachmentOptions, AttachmentReader

from ...llms.interfaze._outbound import to_core_messages


def read_attachments(message: ChatMessage, **options: Unpack[AttachmentOptions]) -> ChatMessage:
    """Return a copy of a message with each document and recording replaced by its text.

    Call it before the message enters a memory, so that the file is sent once, whatever the LLM. A
    file that cannot be read becomes a note for the model. An outage raises its error.

    Args:
        message: A user's or a tool's message. It is left as it is.
        **options: A loader's options, and `images` or `videos` to read those too. With
            `include_boxes`, `ground` and `cite` find boxes in the copy, until it is stored.
    """
    return _with_texts(message, _reader(dict(options)).read(_parts(message)))


async def aread_attachments(
    message: ChatMessage, **options: Unpack[AttachmentOptions]
) -> ChatMessage:
    """Do as `read_attachments`."""
    parts = await asyncio.to_thread(_parts, message)
    return _with_texts(message, await _reader(dict(options)).aread(parts))


def _reader(options: dict[str, Any]) -> AttachmentReader:
    if url := options.pop("api_base", None):
        options["base_url"] = url
    return AttachmentReader(**options)


def _parts(message: ChatMessage) -> list[Any]:
    if not isinstance(message, ChatMessage):
        raise InvalidInputError(f"Give a ChatMessage, not a {type(message).__name__}.")
    return [
        next(to_core_messages([ChatMessage(blocks=[block])]))["content"][0]
        if isinstance(block, DocumentBlock | AudioBlock | ImageBlock | VideoBlock)
        else ""
        for block in message.blocks
    ]


def _with_texts(message: ChatMessage, texts: list[str | None]) -> ChatMessage:
    # Validation would drop the boxes that come with a text. A message has no other place for them:
    # its `additional_kwargs` go to the model, and count as tokens in a memory.
    blocks = [
        block if text is None else TextBlock.model_construct(text=text)
        for block, text in zip(message.blocks, texts, strict=True)
    ]
    return message.model_copy(update={"blocks": blocks})
