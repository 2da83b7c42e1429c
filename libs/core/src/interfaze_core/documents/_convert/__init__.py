"""Turns a source into what can be used: text that is read here, or media that the service reads."""

from collections.abc import Iterator

from ..._errors import InvalidInputError
from ..._media import types
from .._options import LoadOptions
from .._sources import File, Skipped
from .._stages import Media, Text
from .text import read_text


def convert(media: Media, options: LoadOptions) -> Iterator[Media | Text | Skipped]:
    """Yield what a source holds. With a `task`, a file that was named is sent as it is."""
    source, mime = media.source, media.mime
    if not isinstance(source, File):
        yield media
    elif source.in_folder and mime not in types.ACCEPTED:
        yield Skipped(source.name, "unsupported type")
    elif options.task:
        yield media
    elif mime and types.is_text(mime):
        yield read_text(source, options)
    elif mime in types.ACCEPTED or mime in types.REJECTED:
        yield media
    else:
        raise InvalidInputError(
            f"Its type ({mime or 'unknown'}) is not one that Interfaze is known to read. "
            "Convert it, or pass task= to send it all the same."
        )
