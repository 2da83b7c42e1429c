"""From the many forms of a content block to core's text and attachments."""

import re
from collections.abc import Mapping
from typing import Any, Literal

from langchain_core.messages import HumanMessage

from interfaze_core import Attachment

MEDIA_TYPES: tuple[Literal["image", "audio", "video", "file"], ...] = (
    "image",
    "audio",
    "video",
    "file",
)
# How Anthropic, Google and MCP write media of any kind.
FOREIGN_TYPES = ("document", "media", "resource")
# Bedrock's and Google's blocks have no type. Their one key says what they hold.
_ENVELOPES = ("image", "audio", "video", "document", "inline_data", "inlineData")
_MIME_KEYS = ("file_format", "mime_type", "mimeType", "media_type", "mediaType", "format")
_NAME_KEYS = ("filename", "image_url_filename", "audio_filename")
_BYTES = (bytes, bytearray, memoryview)
ENCODED = re.compile(r"data:|[\w+/=\s-]++\Z", re.ASCII)
"""Matches a data URI or base64, and neither a URL nor a file's own bytes."""


def to_part(block: Any) -> Any:
    """Translate a block. What is left as it is, core reads: text, and OpenAI's own parts."""
    if not isinstance(block, dict) or block.get("type") == "text":
        return block
    if block.get("type") == "non_standard" and isinstance(block.get("value"), dict):
        block = block["value"]
    block = _standard(block)
    kind = block.get("type")
    if kind == "text-plain":
        if block.get("text"):
            return "\n\n".join(block[key] for key in ("title", "context", "text") if block.get(key))
        kind, block = "file", {"mime_type": "text/plain", "filename": block.get("title"), **block}
    if kind not in MEDIA_TYPES or isinstance(block.get("file"), Mapping | str):
        return block
    # Before we see an OpenAI-style part, LangChain rewrites it: `format` lands in the extras, and
    # the URL of an `input_audio` part lands in "base64".
    extras = _fields(block.get("extras"))
    details = {
        **_fields(extras.get("metadata")),
        **_fields(block.get("metadata")),
        **extras,
        **block,
    }
    data = block.get("base64") or block.get("data") or block.get(kind)
    if isinstance(data, _BYTES) and ENCODED.match(text := bytes(data).decode("latin-1")):
        data = text
    return Attachment(
        kind,
        source=data if isinstance(data, _BYTES) else None,
        format=mime_type(details),
        filename=next(filter(None, (_text(details.get(key)) for key in _NAME_KEYS)), None),
        base64=_text(data),
        url=block.get("url"),
        file_id=block.get("file_id")
        or (block.get("source_type") == "id" and block.get("id"))
        or None,
        detail=details.get("detail"),
    )


def mime_type(block: Mapping[str, Any]) -> str | None:
    """Return the type that a block states, under any provider's name for it."""
    return next((block[key] for key in _MIME_KEYS if _text(block.get(key))), None)


def _text(value: object) -> str | None:
    return value if isinstance(value, str) and value else None


def _fields(value: object) -> Mapping[str, Any]:
    return value if isinstance(value, Mapping) else {}


def _standard(block: dict[str, Any]) -> dict[str, Any]:
    """Bring another provider's media block to LangChain's form, though its bytes may be `data`."""
    kind = block.get("type")
    for key in (*_ENVELOPES, "resource"):
        if kind in (None, key) and isinstance(inner := block.get(key), Mapping):
            return _opened(inner) or block
    if kind == "media":
        return _opened(block) or block
    if isinstance(source := block.get("source"), Mapping) and kind in (*MEDIA_TYPES, "document"):
        if source.get("type") in ("base64", "url"):
            kind = "file" if kind == "document" else kind
            return {"filename": block.get("title"), **source, "type": kind}
        if source.get("type") == "content":
            content = source.get("content")
            text = HumanMessage(content).text if isinstance(content, str | list) else None
            return {**block, "type": "text-plain", "text": text}
        translated: dict[str, Any] = dict(HumanMessage([block]).content_blocks[0])
        return block if translated["type"] == "non_standard" else translated
    return block


def _opened(inner: Mapping[str, Any]) -> dict[str, Any] | None:
    if _text(inner.get("text")):
        return {"type": "text-plain", "title": _text(inner.get("uri")), "text": inner["text"]}
    source = inner.get("source")
    data = source.get("bytes") if isinstance(source, Mapping) else None
    data = data or inner.get("data") or inner.get("blob")
    if not (data or inner.get("file_uri")):
        return None
    stated = mime_type(inner)
    family = (stated or "").partition("/")[0]
    if stated in ("png", "jpeg", "webp"):
        family = "image"
    return {
        "type": family if family in MEDIA_TYPES else "file",
        "data": data,
        "url": inner.get("file_uri"),
        "mime_type": stated,
        "filename": inner.get("name") or str(inner.get("uri") or "").rpartition("/")[2] or None,
    }
