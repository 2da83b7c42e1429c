"""Reads a source, and tells what kind of thing it holds."""

import io
import mimetypes
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from urllib.parse import urlsplit

from .._errors import InvalidInputError
from .._media import types
from ._sources import File, Skipped, Url, binary

_HEAD = 8192


@dataclass(frozen=True, slots=True)
class Content:
    """A file that has been read."""

    data: bytes = field(repr=False)
    mime: str | None


def read(file: File, max_bytes: int) -> Content | Skipped:
    """Read a file and tell its type. One in a folder that cannot be used is skipped."""
    try:
        with file.open() as opened:
            data = binary(opened.read(_HEAD))
            mime = _type_of(file, data)
            if file.in_folder and (not data or mime not in (*types.ACCEPTED, types.ZIP)):
                return Skipped(file.name, "unsupported type" if data else "empty")
            while len(data) <= max_bytes and (more := opened.read(max_bytes)):
                data += more
    except FileNotFoundError:
        raise InvalidInputError("It does not exist. Check the path.") from None
    except (OSError, ValueError) as error:
        raise InvalidInputError(f"It cannot be read: {error}.") from None
    if mime == types.ZIP and b"word/document.xml" in data:
        mime = types.DOCX
    elif mime == types.ZIP and file.in_folder:
        return Skipped(file.name, "unsupported type")
    if not data:
        raise InvalidInputError("It is empty.")
    if len(data) > max_bytes:
        raise InvalidInputError(
            f"It is over the limit of {max_bytes:,} bytes. Give its URL, or raise max_file_bytes."
        )
    return Content(data, mime)


def _type_of(file: File, head: bytes) -> str | None:
    named, shown = types.from_name(file.name), types.from_bytes(head)
    if shown == "text/plain":
        # Code, markup and settings are text too, but no documents.
        foreign = file.in_folder and PurePosixPath(file.name).suffix[1:].isalpha()
        return named or (None if foreign else shown)
    # The bytes know better than the name, except that one container can hold audio or video.
    if shown in types.REJECTED or (shown in types.ACCEPTED and not is_recording(named)):
        return shown
    return named or shown


def is_recording(mime: str | None) -> bool:
    """Whether a type is audio or video."""
    return (mime or "").startswith(("audio/", "video/"))


def media_type(url: Url) -> str | None:
    """Return the type of a URL whose extension stands for an image or a recording."""
    mime = mimetypes.guess_type(urlsplit(url.address).path)[0] or ""
    return mime if mime.startswith("image/") or is_recording(mime) else None


def is_pdf(url: Url) -> bool:
    """Whether a URL's extension is that of a PDF."""
    return urlsplit(url.address).path.lower().endswith(".pdf")


def page_count(pdf: bytes) -> int | None:
    """Return how many pages a PDF has, if that can be told."""
    from pypdf import PdfReader

    try:
        return len(PdfReader(io.BytesIO(pdf)).pages)
    # A damaged file can make it raise anything, and the service has read the file all the same.
    except Exception:
        return None
