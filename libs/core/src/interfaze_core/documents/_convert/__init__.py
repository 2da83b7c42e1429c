"""Turns a source into what can be used: text that is read here, or media that the service reads."""

from collections.abc import Iterator

from ..._errors import InterfazeError, InvalidInputError
from ..._media import types
from .._sources import Skipped
from .._sources.files import File
from .._stages import Media
from .custom import converter_for, read_with
from .formats import FORMATS, Reader
from .job import Item, Job
from .text import read_text
from .word import fit_word_file


def convert(media: Media, job: Job) -> Iterator[Item]:
    """Yield what a source holds. With a `task`, a file that was named is sent as it is."""
    file, mime = media.source, media.mime
    if not isinstance(file, File):
        yield media
    elif converter := converter_for(file, mime, job.options.converters or {}):
        yield read_with(converter, file)
    elif file.in_folder and mime not in types.KNOWN and mime not in FORMATS:
        yield Skipped(file.name, "unsupported type")
    elif mime == types.DOCX:
        yield from _read(fit_word_file, file, job)
    elif job.options.task and not (file.in_folder and mime in FORMATS):
        yield media
    else:
        yield from _by_type(media, file, job)


def _by_type(media: Media, file: File, job: Job) -> Iterator[Item]:
    mime = media.mime
    if mime in FORMATS:
        yield from _read(FORMATS[mime].read, file, job)
    elif mime and types.is_text(mime):
        yield from read_text(file, job)
    elif mime in types.KNOWN:
        yield media
    else:
        raise InvalidInputError(
            f"Its type ({mime or 'unknown'}) is not one that Interfaze is known to read. "
            "Convert it, add it to converters=, or pass task= to send it all the same."
        )


def _read(reader: Reader, file: File, job: Job) -> Iterator[Item]:
    job.admit(file.size())
    try:
        yield from reader(file, job)
    except InterfazeError:
        raise
    # A parser may raise anything on a damaged file.
    except Exception as error:
        raise InvalidInputError(
            f"It is damaged, or locked with a password ({type(error).__name__}: {error})."
        ) from error
