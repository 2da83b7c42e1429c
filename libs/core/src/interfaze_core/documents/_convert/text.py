"""Plain text files. They are decoded here, with no request."""

from collections.abc import Iterator

from ..._errors import InvalidInputError
from ..._media.text import charset_in, decode, decode_labelled
from .._sources.files import File
from .._stages import Text
from .job import Item, Job, Note, page


def read_text(file: File, job: Job) -> Iterator[Item]:
    """Yield a text file as one page."""
    text, notes = decode_text(file.read(), job.options.encoding, charset_in(file.stated_type))
    yield from notes
    yield Text(file.name, page(text))


def decode_text(data: bytes, encoding: str | None, label: str | None) -> tuple[str, list[Note]]:
    """Decode with the user's encoding, or else with the one that the data is labelled with."""
    try:
        text, doubt = decode(data, encoding) if encoding else decode_labelled(data, label)
    except (UnicodeError, LookupError) as error:
        raise InvalidInputError(
            f"It cannot be read as text ({error}). Save it as UTF-8, or give its encoding=."
        ) from None
    notes = [Note(f"{doubt} If that is wrong, pass encoding=.")] if doubt else []
    return text.replace("\r\n", "\n").replace("\r", "\n"), notes
