"""Content parts for media, for use in any OpenAI-style or LangChain message.

A source is an http(s) URL, a data URI, base64, bytes, a binary file or a `pathlib.Path`. A URL is
passed on for the service to fetch. Only `from_path` reads a string as a path.

`format` is a MIME type or an extension. Without it, the type comes from the data URI, the
extension or the bytes. Bad input raises `InvalidInputError`.
"""

import os
from pathlib import Path
from typing import Any

from ._media.attachment import Attachment, resolve
from ._media.source import MediaSource
from ._service import MAX_FILE_BYTES

__all__ = ["audio", "data_url", "file", "from_path", "image", "video"]


def image(
    src: MediaSource, *, format: str | None = None, max_file_bytes: int = MAX_FILE_BYTES
) -> dict[str, Any]:
    """Return a content part for an image. It keeps a local file's name.

    Args:
        src: An http(s) URL, a data URI, base64, bytes, a binary file or a `pathlib.Path`.
        format: A MIME type or an extension, for when the bytes do not show the type.
        max_file_bytes: The largest file to send inline.
    """
    return _named(Attachment("image", src, format).to_part(max_file_bytes), src)


def audio(
    src: MediaSource, *, format: str | None = None, max_file_bytes: int = MAX_FILE_BYTES
) -> dict[str, Any]:
    """Return a content part for a recording. It keeps a local file's name.

    Args:
        src: An http(s) URL, a data URI, base64, bytes, a binary file or a `pathlib.Path`.
        format: A MIME type or an extension, for when the bytes do not show the type.
        max_file_bytes: The largest file to send inline.
    """
    return _named(Attachment("audio", src, format).to_part(max_file_bytes), src)


def video(
    src: MediaSource,
    *,
    filename: str | None = None,
    format: str | None = None,
    max_file_bytes: int = MAX_FILE_BYTES,
) -> dict[str, Any]:
    """Return a content part for a video.

    Args:
        src: An http(s) URL, a data URI, base64, bytes, a binary file or a `pathlib.Path`.
        filename: The name that the model sees.
        format: A MIME type or an extension, for when the bytes do not show the type.
        max_file_bytes: The largest file to send inline.
    """
    return Attachment("video", src, format, filename).to_part(max_file_bytes)


def file(
    src: MediaSource,
    *,
    filename: str | None = None,
    format: str | None = None,
    max_file_bytes: int = MAX_FILE_BYTES,
) -> dict[str, Any]:
    """Return a content part for a file of any type.

    Args:
        src: An http(s) URL, a data URI, base64, bytes, a binary file or a `pathlib.Path`.
        filename: The name that the model sees.
        format: A MIME type or an extension, for when the bytes do not show the type.
        max_file_bytes: The largest file to send inline.
    """
    return Attachment("file", src, format, filename).to_part(max_file_bytes)


def data_url(
    data: bytes | bytearray | memoryview,
    mime_type: str | None = None,
    *,
    max_file_bytes: int = MAX_FILE_BYTES,
) -> str:
    """Return bytes as a data URI.

    Args:
        data: A file's content.
        mime_type: Its type, for when the bytes do not show it.
        max_file_bytes: The largest file to send inline.
    """
    return resolve(Attachment("file", data, mime_type), max_file_bytes).location


def from_path(path: str | os.PathLike[str], *, max_file_bytes: int = MAX_FILE_BYTES) -> str:
    """Return a local file as a data URI.

    Args:
        path: The file to read.
        max_file_bytes: The largest file to send inline.
    """
    return resolve(Attachment("file", Path(path)), max_file_bytes).location


def _named(part: dict[str, Any], src: MediaSource) -> dict[str, Any]:
    """Add the name that a `file` part has already. It is for citations, and is not sent."""
    path = src if isinstance(src, os.PathLike) else getattr(src, "name", None)
    if isinstance(path, str | os.PathLike):
        part[part["type"]].setdefault("filename", Path(path).name)
    return part
