"""Turns a piece of media into the content part that the service reads."""

from contextlib import ExitStack
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

from .._errors import InvalidInputError
from .._service import MAX_FILE_BYTES
from . import types
from .convert import REJECTED, make_sendable
from .detect import detect
from .source import (
    NOT_A_PATH,
    Content,
    MediaSource,
    Remote,
    decode_inline,
    in_memory,
    load,
    require_url,
    shows_a_binary_type,
    too_large,
)
from .text import charset_in, to_utf8


@dataclass(frozen=True, slots=True)
class Attachment:
    """Media in a message's content list. It is read and checked when the request is built."""

    kind: Literal["image", "audio", "video", "file"]
    """What the caller takes it for. `file` stands for any type."""
    source: MediaSource | None = field(default=None, repr=False)
    """A URL, data URI, base64, bytes, binary file or `Path`. A string is never a path."""
    format: str | None = None
    """A MIME type or an extension."""
    filename: str | None = None
    """Its name, which may also tell its type."""
    base64: str | bytes | bytearray | memoryview | None = field(default=None, repr=False)
    """In place of `source`, where bytes are base64 already."""
    url: str | bytes | None = field(default=None, repr=False)
    """In place of `source`, where only a URL or a data URI makes sense."""
    file_id: str | None = None
    """Taken only to be refused, since the service has no file store."""
    detail: str | None = None
    """OpenAI's `detail`, for an image."""

    def to_part(self, max_file_bytes: int = MAX_FILE_BYTES) -> dict[str, Any]:
        """Return the content part, or raise `InvalidInputError`.

        Args:
            max_file_bytes: The largest file to send inline.
        """
        mime, location, name = resolve(self, max_file_bytes)
        if self.kind == "image" and (mime is None or mime.startswith("image/")):
            return _image_part(location, self.detail)
        if self.kind == "audio" and mime and mime.startswith("audio/"):
            return _audio_part(location, mime)
        return _file_part(location, mime, name or self.kind)


class TypedAttachment(Attachment):
    """Bytes whose `format` is their true MIME type, such as pages that were cut from a PDF."""

    __slots__ = ()


def _image_part(location: str, detail: str | None) -> dict[str, Any]:
    image = {"url": location}
    if detail:
        image["detail"] = detail
    return {"type": "image_url", "image_url": image}


def _audio_part(location: str, mime: str) -> dict[str, Any]:
    # The service puts "audio/" in front of the format, so MP3 has to be "mpeg".
    audio = {"data": location, "format": mime.removeprefix("audio/")}
    return {"type": "input_audio", "input_audio": audio}


def _file_part(location: str, mime: str | None, name: str) -> dict[str, Any]:
    file = {"file_data": location, "filename": _filename(name, mime)}
    if mime:
        file["format"] = mime
    return {"type": "file", "file": file}


class Resolved(NamedTuple):
    """An attachment that is ready to send. `location` is a URL or a data URI."""

    mime: str | None
    location: str
    name: str | None


def resolve(attachment: Attachment, max_bytes: int) -> Resolved:
    """Load and check an attachment, and settle its type."""
    loaded, mime = identify(attachment, max_bytes)
    name = attachment.filename or loaded.name
    label = name or f"The {attachment.kind}"
    if isinstance(loaded, Remote):
        if mime in types.REJECTED:
            raise InvalidInputError(f"{label} is {mime}: {REJECTED}")
        return Resolved(mime, loaded.url, name)
    if mime is None and loaded.size > max_bytes:
        raise InvalidInputError(too_large(label, loaded.size, max_bytes))
    if mime is None:
        hint = "" if loaded.name else f" {NOT_A_PATH}"
        raise InvalidInputError(
            f"{label} is of a type that could not be told from its name or bytes. "
            f"Give its MIME type.{hint}"
        )
    loaded, mime = make_sendable(
        loaded, mime, label, max_bytes, as_sound=attachment.kind == "audio"
    )
    if types.is_text(mime):
        loaded = _as_utf8(loaded, label, f"{attachment.format};{loaded.declared_type}")
    return Resolved(mime, loaded.data_uri(mime), name)


def identify(attachment: Attachment, max_bytes: int) -> tuple[Remote | Content, str | None]:
    """Return an attachment's content and type as they are, with no conversion or check of size."""
    loaded = _load(attachment, max_bytes)
    if isinstance(attachment, TypedAttachment):
        return loaded, attachment.format
    return loaded, _mime_type(attachment, loaded)


def _load(attachment: Attachment, max_bytes: int) -> Remote | Content:
    source = _source(attachment)
    # Bytes may spell out a data URI or base64. But a text file that holds one is still text.
    if isinstance(source, bytes | bytearray | memoryview) and not _is_labelled_text(attachment):
        inner = decode_inline(bytes(source))
        if inner:
            source = inner.text
    return load(source, max_bytes)


def _is_labelled_text(attachment: Attachment) -> bool:
    stated = types.canonical(attachment.format) or types.from_name(attachment.filename)
    return stated is not None and types.is_text(stated)


def _source(attachment: Attachment) -> MediaSource:
    """Return whichever of its fields gives the content."""
    if attachment.source is not None and attachment.source != "":
        return attachment.source
    if attachment.base64:
        return _base64_source(attachment.base64)
    if url := attachment.url:
        return require_url(url.decode(errors="replace") if isinstance(url, bytes) else url)
    if attachment.file_id:
        raise InvalidInputError(
            "Interfaze has no file store, so a file_id cannot be used. "
            "Send the file by URL or as base64."
        )
    raise InvalidInputError(
        f"The {attachment.kind} block has no source. Give it a URL or the file's data."
    )


def _base64_source(encoded: str | bytes | bytearray | memoryview) -> str | bytes:
    """Return the `base64` field as text, unless it holds a file's own bytes after all."""
    if not isinstance(encoded, bytes | bytearray | memoryview):
        return encoded
    data = bytes(encoded)
    if data.isascii() and not shows_a_binary_type(in_memory(data)):
        return data.decode()
    return data


def _stated_type(attachment: Attachment) -> str | None:
    given = attachment.format
    # As a recording's format, an extension such as "mp4" means sound and not video.
    if attachment.kind == "audio" and given and "/" not in given:
        given = f"audio/{given.removeprefix('.')}"
    return types.canonical(given)


def _mime_type(attachment: Attachment, loaded: Remote | Content) -> str | None:
    stated = _stated_type(attachment)
    named = types.from_name(attachment.filename) or types.from_name(loaded.name)
    if isinstance(loaded, Remote):
        mime = _type_of_url(stated, named)
    else:
        labels = (stated, types.canonical(loaded.declared_type), named)
        with ExitStack() as files:
            mime = detect(loaded.head(), lambda: files.enter_context(loaded.open()), *labels)
        if mime == "text/plain" and mime not in labels and attachment.kind != "file":
            return None  # Most likely a path, which happens to be valid base64.
    return _service_type(mime, attachment)


def _type_of_url(stated: str | None, named: str | None) -> str | None:
    if (stated, named) == (types.XLS, "text/csv"):  # Windows calls a CSV file a workbook.
        return named
    if not stated and named in (types.HTML, types.EML):  # A web page is for the service to judge.
        return None
    return stated or named


def _service_type(mime: str | None, attachment: Attachment) -> str | None:
    """Return the type under which the service takes a file."""
    if mime in (types.HTML, types.EML):
        return "text/plain"
    if attachment.kind == "audio" and mime == "video/mp4":
        return "audio/mp4"
    # The service knows this container only as video.
    return "video/webm" if mime == "audio/webm" else mime


def _as_utf8(loaded: Content, label: str, declared: str) -> Content:
    try:
        text = to_utf8(loaded.content(), charset_in(declared))
    except (UnicodeError, LookupError) as error:
        raise InvalidInputError(
            f"{label} cannot be read as text ({error}). Save it as UTF-8."
        ) from None
    if not text:
        raise InvalidInputError(f"{label} is empty. Send a file that has content.")
    return in_memory(text, loaded.name)


def _filename(name: str, mime: str | None) -> str:
    # The service tells a file's type from its name.
    if mime is None or types.from_name(name) == mime:
        return name
    extension = types.extension(mime)
    return name if name.lower().endswith(extension) else name + extension
