"""Reads OpenAI-style content parts, including the media parts that the service would ignore."""

import re
from collections.abc import Mapping
from typing import Any, Literal

from .._errors import InvalidInputError
from .._media.attachment import Attachment

_TEXT_PARTS = ("text", "input_text", "output_text", "refusal")
_URL_PARTS: dict[str, Literal["image", "audio", "video", "file"]] = {
    "image_url": "image",
    "audio_url": "audio",
    "video_url": "video",
    "file_url": "file",
}
# Another model's reasoning, which is never sent on.
_REASONING_PARTS = ("reasoning", "reasoning_content", "thinking", "redacted_thinking")
# What a provider's marker may hold, such as Bedrock's `{"cachePoint": {"type": "default"}}`.
_BOOKKEEPING = ("type", "id", "index", "ttl", "mode", "signature", "cache_control", "extras")
# MCP's image or audio block, after a framework has written it out as JSON or as Python.
_WRITTEN_MEDIA = re.compile(
    r"""type['"]?(?:=|: ?)['"](?P<kind>image|audio)['"], ?['"]?data['"]?(?:=|: ?)['"]"""
    r"""(?P<data>[A-Za-z0-9+/]++={0,2})['"], ?['"]?mime(?:Type|_type)['"]?(?:=|: ?)['"]"""
    r"""(?P<mime>(?P=kind)/[\w.+-]+)"""
)


def with_written_media(text: str) -> str | list[str | Attachment]:
    """Take MCP's media out of a tool's text. Only base64 counts, so no URL is ever attached."""
    media: list[str | Attachment] = []

    def take(block: re.Match[str]) -> str:
        kind: Literal["image", "audio"] = "image" if block["kind"] == "image" else "audio"
        media.append(Attachment(kind, base64=block["data"], format=block["mime"]))
        start, end = block.span("data")
        return f"{text[block.start() : start]}(attached){text[end : block.end()]}"

    rest = _WRITTEN_MEDIA.sub(take, text) if "mime" in text else text
    return [rest, *media] if media else text


def read_part(part: object) -> str | Attachment:
    """Return a part's text, or its media. A marker with no content gives an empty text."""
    if isinstance(part, str | Attachment):
        return part
    if not isinstance(part, Mapping):
        raise InvalidInputError(f"A content part must be a dict, not {type(part).__name__}.")
    kind = str(part.get("type"))
    if kind in _TEXT_PARTS:
        return _text(part, kind)
    if (media := _media(part, kind)) is not None:
        return media
    if "type" not in part and isinstance(text := part.get("text"), str):
        return text
    if kind in _REASONING_PARTS or not _holds_content(part):
        return ""
    raise InvalidInputError(
        f"Interfaze cannot read a content part of type {kind!r}. "
        "Send text, an image, audio, video or a file."
    )


def _text(part: Mapping[str, Any], kind: str) -> str:
    text = part.get("refusal" if kind == "refusal" else "text")
    if not isinstance(text, str):
        raise InvalidInputError(f"A {kind} part has no text. Give it a string.")
    return text


def _media(part: Mapping[str, Any], kind: str) -> Attachment | None:
    """Read a media part in the form of OpenAI's Chat Completions or Responses API."""
    if kind in _URL_PARTS:
        inner = _inner(part, kind, "url")
        return Attachment(
            _URL_PARTS[kind],
            url=inner.get("url"),
            format=inner.get("format") or inner.get("mime_type"),
            filename=inner.get("filename"),
            file_id=inner.get("file_id"),
            detail=inner.get("detail"),
        )
    if kind == "input_audio":
        inner = _inner(part, kind, "data")
        return Attachment(
            "audio",
            base64=inner.get("data"),
            format=inner.get("format"),
            filename=inner.get("filename"),
        )
    if kind == "input_image":
        return Attachment("image", url=part.get("image_url"), file_id=part.get("file_id"))
    if kind in ("file", "input_file"):
        inner = _inner(part, "file", "file_data") or part
        return Attachment(
            "file",
            base64=inner.get("file_data"),
            format=inner.get("format"),
            filename=inner.get("filename"),
            url=inner.get("file_url"),
            file_id=inner.get("file_id"),
        )
    return None


def _holds_content(value: object) -> bool:
    if isinstance(value, Mapping):
        return any(_holds_content(item) for key, item in value.items() if key not in _BOOKKEEPING)
    if isinstance(value, list | tuple):
        return any(map(_holds_content, value))
    return bool(value) and not isinstance(value, bool)


def _inner(part: Mapping[str, Any], key: str, source_key: str) -> Mapping[str, Any]:
    """Return the object under a key. A bare value there stands for the object's `source_key`."""
    inner = part.get(key) or {}
    return inner if isinstance(inner, Mapping) else {source_key: inner}
