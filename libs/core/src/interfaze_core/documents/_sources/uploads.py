"""Sources that are no path or URL: bytes, streams, and what web frameworks make of an upload."""

import inspect
import os
import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

from ..._errors import InvalidInputError
from ..._json import well_formed
from ..._media.attachment import Attachment, identify
from ..._media.source import Remote, is_url
from .files import File, chunks_of
from .read_errors import read_error
from .scratch import Spooled, spool

# The attributes in which web frameworks keep an upload's name and type. Flask's `name` is that of
# the form's field, so `filename` comes first.
_NAMES = ("filename", "name")
_TYPES = ("content_type", "mimetype", "type")


def is_upload(value: object) -> bool:
    """Whether a value holds a file's content."""
    simple = isinstance(value, bytes | bytearray | memoryview | Attachment)
    return simple or hasattr(value, "read") or _is_blob(value)


def name_of(upload: Any) -> str | None:
    """Return the name that an upload came with."""
    name = _first_text(upload, ("source",) if _is_blob(upload) else _NAMES)
    return name and well_formed(name)


def type_of(upload: Any) -> str | None:
    """Return the content type that an upload came with."""
    return _first_text(upload, ("format",) if isinstance(upload, Attachment) else _TYPES)


def url_of(upload: Any) -> str | None:
    """Return the address in an attachment that is only a link."""
    if not isinstance(upload, Attachment):
        return None
    link = upload.source or upload.url
    if isinstance(link, bytes) and link is upload.url:  # Bytes in `source` are content.
        link = link.decode(errors="replace")
    if isinstance(link, str) and is_url(link):
        return link
    return None


def take(upload: Any) -> File:
    """Return an upload as a file. A stream is copied, since it may not rewind or be shared."""
    name = name_of(upload)
    stated = type_of(upload)
    try:
        if isinstance(upload, Attachment):
            return _from_attachment(upload, name, stated)
        if _is_blob(upload):
            return _from_blob(upload, name, stated)
        content = _copy_content(upload)
    except InvalidInputError:
        raise
    except (OSError, ValueError) as error:
        raise read_error(error) from None
    # A file from `open` has a true path for its name, and so gets the same ids as that path.
    if name and _is_open_at(upload, name):
        return File(name, content)
    return _file_with_digest(name, content, stated)


def _is_blob(value: object) -> bool:
    return hasattr(value, "as_bytes_io")


def _first_text(upload: Any, attributes: tuple[str, ...]) -> str | None:
    """Return the first of some attributes that holds a text or a path."""
    for attribute in attributes:
        value = getattr(upload, attribute, None)
        if isinstance(value, Path):
            return os.fspath(value)
        if isinstance(value, str) and value:
            return value
    return None


def _file_with_digest(name: str | None, content: bytes | Spooled, stated: str | None) -> File:
    """Return a file that its digest tells from others, since uploads often share a name."""
    digest = File("", content).sha256()
    if name:
        return File(name, content, stated_type=stated, identity=digest)
    return File(f"sha256:{digest[:16]}", content, stated_type=stated)


def _copy_content(upload: Any) -> bytes | Spooled:
    if not hasattr(upload, "read"):
        return bytes(upload)
    stream = upload
    if inspect.iscoroutinefunction(upload.read):
        stream = getattr(upload, "file", upload)  # Starlette's `UploadFile` wraps a sync file.
    if inspect.iscoroutinefunction(stream.read):
        raise InvalidInputError(
            "It can only be read with await. "
            "Give Attachment('file', await stream.read(), filename=...)."
        )
    if hasattr(stream, "seek") and getattr(stream, "seekable", lambda: True)():
        stream.seek(0)
    return spool(chunks_of(stream))


def _is_open_at(stream: Any, path: str) -> bool:
    with suppress(AttributeError, OSError, ValueError):
        return os.path.samestat(os.stat(path), os.fstat(stream.fileno()))
    return False


def _from_blob(blob: Any, name: str | None, stated: str | None) -> File:
    if blob.encoding != "utf-8" and not isinstance(blob.data, str):
        stated = f"{stated or ''}; charset={blob.encoding}"
    if blob.data is None and blob.path:
        return File(name or str(blob.path), Path(blob.path), stated_type=stated)
    if isinstance(blob.data, str):
        return _file_with_digest(name, blob.data.encode(), stated or "text/plain")
    return _file_with_digest(name, blob.as_bytes(), stated)


def _from_attachment(attachment: Attachment, name: str | None, stated: str | None) -> File:
    # `identify` would hold in memory a stream that cannot rewind.
    if hasattr(attachment.source, "read"):
        return _file_with_digest(
            name or name_of(attachment.source), _copy_content(attachment.source), stated
        )
    content, _ = identify(attachment, sys.maxsize)
    assert not isinstance(content, Remote)  # A link became a `Url`.
    name = name or (content.name and well_formed(content.name))
    with content.open() as file:
        return _file_with_digest(name, spool(chunks_of(file)), stated or content.declared_type)
