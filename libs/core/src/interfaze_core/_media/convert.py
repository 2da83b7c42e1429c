"""Converts an attachment that a server would not read, or not all of, or that is too large."""

from typing import NamedTuple

from .._errors import InvalidInputError
from .._extras import MissingExtraError
from .._service import MAX_PAGES
from . import containers, pictures, sound, types
from .source import Content, UndecodableError, in_memory, too_large

REJECTED = "Interfaze rejects GIF and AVIF. Convert it to PNG, JPEG or WebP."


class Sendable(NamedTuple):
    """Content that a server will read, and its type."""

    content: Content
    mime: str


def make_sendable(
    content: Content, mime: str, label: str, max_bytes: int, *, as_sound: bool
) -> Sendable:
    """Return content that is within the limit, converted if need be.

    What cannot be converted stays as it is, if a server may still read it whole. A video stays
    one, since a question may be about what it shows, unless it is too large and wanted `as_sound`.
    """
    why_not = ""
    try:
        if converted := _convert(content, mime, max_bytes, as_sound=as_sound):
            return converted
    except (MissingExtraError, UndecodableError) as error:
        why_not = f" {error}"
    if mime in types.REJECTED:
        raise InvalidInputError(f"{label} is {mime}: {REJECTED}{why_not}")
    if content.size > max_bytes:
        raise InvalidInputError(too_large(label, content.size, max_bytes) + why_not)
    if mime == types.TIFF:
        with content.open() as file:
            if containers.has_more_pages(file):
                raise InvalidInputError(f"Only the first page of {label} would be read.{why_not}")
    return Sendable(content, mime)


def _convert(content: Content, mime: str, max_bytes: int, *, as_sound: bool) -> Sendable | None:
    """Return converted content, or `None` if converting is not needed or would not help."""
    if not types.is_convertible(mime):
        return None
    if mime.startswith("image/"):
        return _convert_picture(content, mime, max_bytes)
    if mime.startswith("audio/") or (as_sound and content.size > max_bytes):
        return _convert_recording(content, mime, max_bytes)
    return None


def _convert_picture(content: Content, mime: str, max_bytes: int) -> Sendable | None:
    with content.open() as file, pictures.open_picture(file, mime) as picture:
        if content.size <= max_bytes and picture.is_plain:
            return None
        pages = picture.pages()
        if len(pages) == 1:
            data, new_mime = picture.encode(pages[0], max_bytes)
            return Sendable(in_memory(data, content.name), new_mime)
        if len(pages) > MAX_PAGES:
            raise InvalidInputError(
                f"The TIFF has {len(pages)} pages, and one request reads {MAX_PAGES}. "
                "A loader reads them all."
            )
        return Sendable(in_memory(picture.as_pdf(pages, max_bytes), content.name), types.PDF)


def _convert_recording(content: Content, mime: str, max_bytes: int) -> Sendable | None:
    with content.open() as file:
        if content.size <= max_bytes and sound.is_read_everywhere(mime, file):
            return None
    with content.open() as file:
        most = sound.samples_in(max_bytes)
        with sound.open_sound(file) as recording:
            length = recording.length(stop_after=most)
        if length > most:
            return None
        with sound.open_sound(file) as recording:
            return Sendable(in_memory(recording.mp3(0, length), content.name), sound.MP3)
