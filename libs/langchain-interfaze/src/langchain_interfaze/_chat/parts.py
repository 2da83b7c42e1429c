"""From the many forms of a content block to core's text and attachments."""

import re
from collections.abc import Mapping
from typing import Any, Literal, get_args

from langchain_core.messages import HumanMessage

from interfaze_core import Attachment

MediaKind = Literal["image", "audio", "video", "file"]
MEDIA_TYPES: tuple[MediaKind, ...] = get_args(MediaKind)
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
            return _plain_text(block)
        kind = "file"
        block = {"mime_type": "text/plain", "filename": block.get("title"), **block}
    is_openai_file = isinstance(block.get("file"), Mapping | str)
    if kind not in MEDIA_TYPES or is_openai_file:
        return block
    return _attachment(kind, block)


def _plain_text(block: dict[str, Any]) -> str:
    return "\n\n".join(block[key] for key in ("title", "context", "text") if block.get(key))


def _attachment(kind: MediaKind, block: dict[str, Any]) -> Attachment:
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
        filename=_first_text(details, _NAME_KEYS),
        base64=_text(data),
        url=block.get("url"),
        file_id=_file_id(block),
        detail=details.get("detail"),
    )


def _file_id(block: dict[str, Any]) -> Any:
    if block.get("file_id"):
        return block["file_id"]
    if block.get("source_type") == "id":  # The form from before LangChain 1.0.
        return block.get("id") or None
    return None


def mime_type(block: Mapping[str, Any]) -> str | None:
    """Return the type that a block states, under any provider's name for it."""
    return _first_text(block, _MIME_KEYS)


def _first_text(block: Mapping[str, Any], keys: tuple[str, ...]) -> str | None:
    for key in keys:
        if text := _text(block.get(key)):
            return text
    return None


def _text(value: object) -> str | None:
    return value if isinstance(value, str) and value else None


def _fields(value: object) -> Mapping[str, Any]:
    return value if isinstance(value, Mapping) else {}


def _standard(block: dict[str, Any]) -> dict[str, Any]:
    """Bring another provider's media block to LangChain's form, though its bytes may be `data`."""
    kind = block.get("type")
    for key in (*_ENVELOPES, "resource"):
        if kind in (None, key) and isinstance(inner := block.get(key), Mapping):
            return _from_envelope(inner) or block
    if kind == "media":
        return _from_envelope(block) or block
    if isinstance(source := block.get("source"), Mapping) and kind in (*MEDIA_TYPES, "document"):
        return _from_anthropic(block, source)
    return block


def _from_anthropic(block: dict[str, Any], source: Mapping[str, Any]) -> dict[str, Any]:
    if source.get("type") in ("base64", "url"):
        kind = "file" if block["type"] == "document" else block["type"]
        return {"filename": block.get("title"), **source, "type": kind}
    if source.get("type") == "content":
        content = source.get("content")
        text = HumanMessage(content).text if isinstance(content, str | list) else None
        return {**block, "type": "text-plain", "text": text}
    translated: dict[str, Any] = dict(HumanMessage([block]).content_blocks[0])
    return block if translated["type"] == "non_standard" else translated


def _from_envelope(inner: Mapping[str, Any]) -> dict[str, Any] | None:
    """Read the content of Bedrock's, Google's or MCP's block, if it has any."""
    if _text(inner.get("text")):
        return {"type": "text-plain", "title": _text(inner.get("uri")), "text": inner["text"]}
    data = _fields(inner.get("source")).get("bytes") or inner.get("data") or inner.get("blob")
    if not (data or inner.get("file_uri")):
        return None
    stated = mime_type(inner)
    name_in_uri = str(inner.get("uri") or "").rpartition("/")[2]
    return {
        "type": _kind_of(stated or ""),
        "data": data,
        "url": inner.get("file_uri"),
        "mime_type": stated,
        "filename": inner.get("name") or name_in_uri or None,
    }


def _kind_of(stated_type: str) -> str:
    if stated_type in ("png", "jpeg", "webp"):  # Bedrock states only the format.
        return "image"
    family = stated_type.partition("/")[0]
    return family if family in MEDIA_TYPES else "file"
