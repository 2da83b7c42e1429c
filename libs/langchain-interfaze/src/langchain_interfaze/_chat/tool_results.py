"""What a tool returned, as text and attachments. A tool may return any data."""

import ast
import base64
import json
import re
from typing import Any

from interfaze_core import Attachment

from .parts import ENCODED, FOREIGN_TYPES, MEDIA_TYPES, to_part

_OPENAI_TYPES = ("image_url", "audio_url", "video_url", "file_url", "input_audio")
_CACHE_MARKERS = ("cachePoint", "cache_point", "cache_control", "cache_breakpoint")
_WRITTEN_TYPES = "|".join((*MEDIA_TYPES, *FOREIGN_TYPES, *_OPENAI_TYPES))
_WRITTEN_BLOCK = re.compile(rf"""type["']: ?["'](?:{_WRITTEN_TYPES})["']""")


def tool_content(content: str | list[Any]) -> str | list[Any]:
    """Return a tool message's content for core."""
    if isinstance(content, str):
        return _blocks_in(content) or content
    return [_part(item) for item in content if not _is_cache_marker(item)]


def may_hold_blocks(text: str) -> bool:
    """Return whether a tool's text looks like media blocks that were written out."""
    return text.startswith(("[", "{")) and bool(_WRITTEN_BLOCK.search(text))


def dumps(value: object) -> str:
    """Return any value as JSON."""
    return json.dumps(value, ensure_ascii=False, default=str)


def _part(item: Any) -> Any:
    """Return text or media. The model gets anything else as JSON."""
    part = to_part(item)
    if isinstance(part, str):
        return part
    if isinstance(part, Attachment) and _is_media(part, item):
        return part
    if isinstance(part, dict) and _is_openai_part(part):
        return part
    return dumps(item)


def _is_media(part: Attachment, item: Any) -> bool:
    if part.source or part.url or part.file_id:
        return True
    # Data may have a "type" and a "data" too, but then it states no MIME type.
    return bool(part.base64 and (part.format or "base64" in item or "source" in item))


def _is_openai_part(part: dict[str, Any]) -> bool:
    kind = part.get("type")
    return kind in ("text", "file", *_OPENAI_TYPES) and kind in part


def _is_cache_marker(item: Any) -> bool:
    if not isinstance(item, dict):
        return False
    if item.get("type") == "non_standard":
        return _is_cache_marker(item.get("value"))
    if "type" in item:
        return item["type"] in _CACHE_MARKERS
    return len(item) == 1 and next(iter(item)) in _CACHE_MARKERS  # As Bedrock's `cachePoint`.


def _blocks_in(text: str) -> list[Any] | None:
    """Recover the media from blocks that LangChain made a string of, as it does with audio.

    The text may as well be a web page that the tool fetched, so only the bytes in it count as
    media, never a URL.
    """
    if not may_hold_blocks(text):
        return None
    items = _items(_parsed(text))
    parts = list(map(_inline_media, items))
    if not any(parts):
        return None
    return [part or _as_text(item) for part, item in zip(parts, items, strict=True)]


def _items(value: Any) -> list[Any]:
    if isinstance(value, list | tuple):
        return list(value)
    if isinstance(value, dict) and isinstance(value.get("content"), list):  # MCP's whole result.
        rest = {key: item for key, item in value.items() if key != "content" and item}
        return [*value["content"], rest] if rest else list(value["content"])
    return [value]


def _parsed(text: str) -> Any:
    # LangChain writes JSON, or Python if the blocks hold raw bytes.
    for parse in (json.loads, ast.literal_eval):
        try:
            return parse(text)
        except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
            continue
    return None


def _inline_media(item: Any) -> Attachment | str | None:
    try:
        part = _part(item)
    except (TypeError, ValueError, AttributeError):
        return None  # It only looks like a block.
    if isinstance(part, dict):
        part = _from_openai(part)
    if not isinstance(part, Attachment) or not _is_inline(part):
        return None
    if (part.format or "").startswith("text/") and part.base64:
        # As an attachment it would be in a user's message, where the service fetches URLs.
        try:
            return base64.b64decode(part.base64, validate=True).decode(errors="replace")
        except ValueError:
            return None
    return part


def _is_inline(part: Attachment) -> bool:
    if part.source:
        return True
    written = part.base64 or part.url
    return isinstance(written, str) and ENCODED.match(written) is not None


def _from_openai(part: dict[str, Any]) -> Attachment | None:
    inner = part[part["type"]]
    kind = next((kind for kind in MEDIA_TYPES if kind in part["type"]), None)
    if kind is None or not isinstance(inner, dict):
        return None
    return Attachment(
        kind,
        base64=inner.get("data") or inner.get("file_data"),
        url=inner.get("url"),
        format=inner.get("format"),
        filename=inner.get("filename"),
    )


def _as_text(item: Any) -> str:
    if isinstance(item, dict) and item.get("type") == "text" and isinstance(item.get("text"), str):
        return str(item["text"])
    return item if isinstance(item, str) else dumps(item)
