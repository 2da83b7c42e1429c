"""Converts an attachment that a server would not read, or not all of, or that is too large."""

from .._errors import InvalidInputError
from .._extras import MissingExtraError
from .._service import MAX_PAGES
from . import containers, pictures, sound, types
from .source import Content, UndecodableError, in_memory, too_large

REJECTED = "Interfaze rejects GIF and AVIF. Convert it to PNG, JPEG or WebP."


def sendable(
    content: Content, mime: str, label: str, max_bytes: int, *, as_sound: bool
) -> tuple[Content, str]:
    """Return content that is within the limit, and its type.

    What cannot be converted stays as it is, if a server may still read it whole. A video stays
    one, since a question may be about what it shows, unless it is too large and wanted `as_sound`.
    """
    fits, why_not = content.size <= max_bytes, ""
    try:
        may_convert = not mime.startswith("video/") or (as_sound and not fits)
        convert = _picture if mime.startswith("image/") else _recording
        is_due = may_convert and types.is_convertible(mime)
        if is_due and (converted := convert(content, mime, max_bytes)):
            return in_memory(converted[0], content.name), converted[1]
    except (MissingExtraError, UndecodableError) as error:
        why_not = f" {error}"
    if mime in types.REJECTED:
        raise InvalidInputError(f"{label} is {mime}: {REJECTED}{why_not}")
    if not fits:
        raise InvalidInputError(too_large(label, content.size, max_bytes) + why_not)
    if mime == types.TIFF:
        with content.open() as file:
            if containers.has_more_pages(file):
                raise InvalidInputError(f"Only the first page of {label} would be read.{why_not}")
    return content, mime


def _picture(content: Content, mime: str, max_bytes: int) -> tuple[bytes, str] | None:
    with content.open() as file, pictures.open_picture(file, mime) as picture:
        if content.size <= max_bytes and picture.is_plain:
            return None
        pages = picture.pages()
        if len(pages) == 1:
            return picture.encode(pages[0], max_bytes)
        if len(pages) > MAX_PAGES:
            raise InvalidInputError(
                f"The TIFF has {len(pages)} pages, and one request reads {MAX_PAGES}. "
                "A loader reads them all."
            )
        return picture.as_pdf(pages, max_bytes), types.PDF


def _recording(content: Content, mime: str, max_bytes: int) -> tuple[bytes, str] | None:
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
            return recording.mp3(0, length), sound.MP3
