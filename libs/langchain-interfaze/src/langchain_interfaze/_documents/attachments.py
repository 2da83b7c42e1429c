"""`read_attachments`: a message with its files' text in place of the files."""

import asyncio
import base64
from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar, Unpack, cast

from langchain_core.messages import BaseMessage, ToolMessage

from interfaze_core import Attachment, InvalidInputError
from interfaze_core.documents import AttachmentOptions, AttachmentReader

from .._chat.parts import to_part
from .._chat.tool_results import may_hold_blocks, tool_content
from .._child_runs import achild_runs, child_runs
from .convert import model_errors

MessageT = TypeVar("MessageT", bound=BaseMessage)
OnProgress: TypeAlias = Callable[[dict[str, Any]], None]

BOXES = "interfaze_boxes"
"""In a message's `response_metadata` or an agent's state: the packed boxes, by attachment's id."""


def read_attachments(message: MessageT, **options: Unpack[AttachmentOptions]) -> MessageT:
    """Return a copy of a message with each document and recording replaced by its text.

    Call it before the message enters a graph, so that no checkpoint or trace holds the bytes. A
    file that cannot be read becomes a note for the model. An outage raises its error.

    Args:
        message: A user's or a tool's message. It is left as it is.
        **options: A loader's options, and `images` or `videos` to read those too. With
            `include_boxes`, the message keeps the boxes for evidence and citations.
    """
    return read_with(AttachmentReader(**cast(Any, options)), message)


async def aread_attachments(message: MessageT, **options: Unpack[AttachmentOptions]) -> MessageT:
    """Do as `read_attachments`."""
    return await aread_with(AttachmentReader(**cast(Any, options)), message)


def read_with(
    reader: AttachmentReader, message: MessageT, on_progress: OnProgress | None = None
) -> MessageT:
    """Return the message itself if it has nothing to read."""
    if _is_only_text(message):
        return message
    blocks, parts = blocks_and_parts(message)
    with child_runs(), model_errors():
        texts = reader.read(parts, on_progress=on_progress)
    return _with_texts(message, blocks, texts)


async def aread_with(
    reader: AttachmentReader, message: MessageT, on_progress: OnProgress | None = None
) -> MessageT:
    """Return the message itself if it has nothing to read."""
    if _is_only_text(message):
        return message
    blocks, parts = await asyncio.to_thread(blocks_and_parts, message)
    async with achild_runs():
        with model_errors():
            texts = await reader.aread(parts, on_progress=on_progress)
    return _with_texts(message, blocks, texts)


def blocks_and_parts(message: BaseMessage) -> tuple[list[Any], list[Any]]:
    """Return a message's blocks, and each as core reads it."""
    if not isinstance(message, BaseMessage):
        raise InvalidInputError(
            f"Give a message, such as a HumanMessage, not a {type(message).__name__}."
        )
    content = message.content
    if not isinstance(message, ToolMessage):
        blocks = [content] if isinstance(content, str) else content
        return blocks, [to_part(block) for block in blocks]
    if isinstance(content, list):
        return content, [next(iter(tool_content([block])), "") for block in content]
    # LangChain makes a string of a tool's blocks if one of them is audio or video.
    found = tool_content(content)
    parts = [found] if isinstance(found, str) else found
    return list(map(_as_block, parts)), parts


def _is_only_text(message: object) -> bool:
    """Tell most messages of a history at a glance, with no need of a thread."""
    if not isinstance(message, BaseMessage):
        return False
    if isinstance(message.content, str):
        return not (isinstance(message, ToolMessage) and may_hold_blocks(message.content))
    return all(isinstance(b, str) or b.get("type") == "text" for b in message.content)


def _as_block(part: Any) -> Any:
    if not isinstance(part, Attachment):
        return {"type": "text", "text": part}
    data = base64.b64encode(part.source).decode() if isinstance(part.source, bytes) else part.base64
    fields = {"base64": data, "url": part.url, "mime_type": part.format, "filename": part.filename}
    return {"type": part.kind, **{key: value for key, value in fields.items() if value}}


def _with_texts(message: MessageT, blocks: list[Any], texts: list[str | None]) -> MessageT:
    if not any(texts):
        return message
    content = [
        block if text is None else {"type": "text", "text": str(text)}
        for block, text in zip(blocks, texts, strict=True)
    ]
    # Not every model takes a bare string among blocks.
    content = [{"type": "text", "text": b} if isinstance(b, str) else b for b in content]
    # In a block, the boxes would go to the model.
    boxes = {_id_of(text): own for text in texts if text and (own := getattr(text, "boxes", ""))}
    metadata = dict(message.response_metadata)
    if boxes:
        metadata[BOXES] = metadata.get(BOXES, {}) | boxes
    return message.model_copy(update={"content": content, "response_metadata": metadata})


def _id_of(text: str) -> str:
    return text.partition(' id="')[2].partition('"')[0]
