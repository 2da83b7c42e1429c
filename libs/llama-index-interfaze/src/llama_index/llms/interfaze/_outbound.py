"""From LlamaIndex's messages to the OpenAI-style ones that core takes."""

import base64
import json
from collections.abc import Iterator, Sequence
from functools import partial
from io import IOBase
from pathlib import Path
from typing import IO, Any, Literal, cast

import filetype
from llama_index.core.base.llms.types import (
    AudioBlock,
    BaseContentBlock,
    ChatMessage,
    CitableBlock,
    CitationBlock,
    DocumentBlock,
    ImageBlock,
    TextBlock,
    ThinkingBlock,
    ToolCallBlock,
    VideoBlock,
)

from interfaze_core import Attachment, ToolCall

_ROLES = {"chatbot": "assistant", "model": "assistant", "function": "tool"}
_UNTITLED = "input_document"  # The title that LlamaIndex gives a document with none.
_HEAD = 512  # Bytes of base64 that hold enough of a file to tell its type by.


def to_core_messages(messages: Sequence[ChatMessage]) -> Iterator[dict[str, Any]]:
    """Translate a conversation."""
    for message in messages:
        role, blocks = message.role.value, message.blocks
        turn = {**message.additional_kwargs, "role": _ROLES.get(role, role)}
        if len(blocks) == 1 and type(blocks[0]) is TextBlock:  # As for nearly every message.
            turn["content"] = blocks[0].text
        else:
            turn["content"] = _content(blocks)
            turn |= _calls_and_context(blocks)
        yield turn


def _content(blocks: Sequence[BaseContentBlock]) -> str | list[str | Attachment]:
    parts = [part for block in blocks for part in _parts(block)]
    texts = [part for part in parts if isinstance(part, str)]
    return "\n".join(texts) if len(texts) == len(parts) else parts


def _calls_and_context(blocks: Sequence[BaseContentBlock]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for block in blocks:
        if isinstance(block, ToolCallBlock):
            fields.setdefault("tool_calls", []).append(_call(block))
        elif isinstance(block, ThinkingBlock):
            notes = block.additional_information
            if "interfaze_context" in notes:
                fields["interfaze_context"] = notes["interfaze_context"]
    return fields


def _call(block: ToolCallBlock) -> dict[str, Any]:
    arguments = block.tool_kwargs
    if not isinstance(arguments, str):
        arguments = json.dumps(arguments, ensure_ascii=False, default=str)
    return ToolCall(block.tool_call_id or "", block.tool_name, arguments).to_dict()


def _parts(block: BaseContentBlock) -> Iterator[str | Attachment]:
    """Yield what the model should see of a block, which is nothing of reasoning or cache points."""
    if isinstance(block, TextBlock):
        yield block.text
    elif isinstance(block, ImageBlock):
        yield _attachment("image", block, block.image, block.image_mimetype, detail=block.detail)
    elif isinstance(block, AudioBlock):
        yield _attachment("audio", block, block.audio, block.format)
    elif isinstance(block, VideoBlock):
        yield _attachment("video", block, block.video, block.video_mimetype)
    elif isinstance(block, DocumentBlock):
        title = None if block.title == _UNTITLED else block.title
        yield _attachment("file", block, block.data, block.document_mimetype, filename=title)
    elif isinstance(block, CitableBlock | CitationBlock):
        if isinstance(block, CitableBlock):
            yield f"{block.title} ({block.source})"
        for nested in block.nested_blocks:
            yield from _parts(nested)


def _attachment(
    kind: Literal["image", "audio", "video", "file"],
    block: ImageBlock | AudioBlock | VideoBlock | DocumentBlock,
    data: bytes | IOBase | None,
    stated_type: str | None,
    **details: str | None,
) -> Attachment:
    # The block's own `resolve_*` methods would download a URL.
    attach = partial(Attachment, kind, format=stated_type, **details)
    if data and (encoded := _encoded_file(data)):
        return attach(base64=encoded)
    if data and isinstance(data, bytes):  # A block keeps its bytes as base64.
        return attach(base64=data)
    if data:
        return attach(source=data)
    if block.path:
        return attach(source=Path(block.path))
    return attach(url=str(block.url)) if block.url else attach(source=data)


def _encoded_file(data: bytes | IOBase) -> bytes | None:
    """Return the content, if it is itself base64 or a data URI.

    A block leaves a stream as it is, and encodes once more any bytes that are not plain base64.
    """
    try:
        if isinstance(data, bytes):
            return base64.b64decode(data) if _is_encoded(base64.b64decode(data[:_HEAD])) else None
        stream = cast(IO[bytes], data)
        stream.seek(0)
        if isinstance(head := stream.read(_HEAD), bytes) and _is_encoded(head):
            return head + stream.read()
    except (OSError, ValueError):
        pass  # Core says what is wrong with it.
    return None


def _is_encoded(head: bytes) -> bool:
    if head.startswith(b"data:"):
        return b";base64," in head
    letters = b"".join(head.split())
    try:
        decoded = base64.b64decode(letters[: len(letters) // 4 * 4], b"-_", validate=True)
    except ValueError:
        return False
    return bool(decoded) and filetype.guess(decoded) is not None
