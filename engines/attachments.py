"""Finds the files in a message."""

import base64
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from .errors import UnsupportedError


@dataclass(frozen=True)
class Attachment:
    """A file that was sent."""

    mime: str
    data: bytes = field(repr=False)


def split_message(message: Mapping[str, Any]) -> tuple[str, list[Attachment]]:
    """Return a message's text and its files."""
    content = message.get("content") or ""
    if isinstance(content, str):
        return content, []
    texts = [part["text"] for part in content if part["type"] == "text"]
    files = [_attachment(part) for part in content if part["type"] != "text"]
    return "\n".join(texts), files


def _attachment(part: Mapping[str, Any]) -> Attachment:
    match part:
        case {"image_url": {"url": source}} | {"file": {"file_data": source}}:
            return _decoded(source, "application/octet-stream")
        case {"input_audio": {"data": source, "format": subtype}}:
            return _decoded(source, f"audio/{subtype}")
    raise UnsupportedError(f"These engines do not read a part of type {part['type']}.")


def _decoded(source: str, mime: str) -> Attachment:
    if source.startswith(("http://", "https://")):
        raise UnsupportedError("These engines fetch no URL. Send the file itself.")
    if source.startswith("data:"):
        header, _, source = source.removeprefix("data:").partition(",")
        mime = header.partition(";")[0]
    return Attachment(mime, base64.b64decode(source))
