"""Turns a file into text that is read here, or leaves it as media for the service to read.

How a file finds its reader:

1. `detect.detect_source` gives it a MIME type, from its first bytes and then its name.
2. `convert`, below, prefers a function from the user's `converters=` (`custom.py`).
3. Otherwise it looks the type up in `formats.FORMATS`, which names the reader of each format.
4. With no reader, plain text is decoded (`text.py`), and a PDF, a picture, a recording or a DOCX
   file goes on to the service. Any other type is an error, or is skipped if it is in a folder.

A reader is a generator that takes a `File` and a `Job` (`job.py`). It yields `Text` for its pages,
a `Note` for each warning, and a `File` for each member or attachment, which starts again at step 1.
`notebook.py` is a short one to copy. `job.page` makes a page, and `text.decode_text` honours the
user's `encoding=`. A reader whose text can be far longer than its file calls `job.count_text`.

Readers share `markdown.py` to write text, and `zips.py`, `ooxml.py`, `opendocument.py` and
`anydoc_markdown.py` to open files.
"""

from collections.abc import Iterator

from ..._errors import InterfazeError, InvalidInputError
from ..._media import types
from .._sources import Skipped
from .._sources.files import File
from .._stages import Media
from .custom import converter_for, read_with
from .formats import FORMATS, Reader, is_supported
from .job import Item, Job
from .text import read_text
from .word import fit_word_file


def convert(media: Media, job: Job) -> Iterator[Item]:
    """Yield what a source holds: its text, its members, or itself if the service is to read it."""
    file, mime = media.source, media.mime
    if not isinstance(file, File):
        yield media
    elif converter := converter_for(file, mime, job.options.converters or {}):
        yield read_with(converter, file)
    elif file.in_folder and not is_supported(mime):
        yield Skipped(file.name, "unsupported type")
    elif mime == types.DOCX:
        yield from _read(fit_word_file, file, job)
    elif _is_left_to_the_task(file, mime, job):
        yield media
    else:
        yield from _convert_by_type(media, file, job)


def _is_left_to_the_task(file: File, mime: str | None, job: Job) -> bool:
    """With `task=`, a file is sent as it is, unless it was found in a folder and has a reader."""
    if file.in_folder and mime in FORMATS:
        return False
    return bool(job.options.task)


def _convert_by_type(media: Media, file: File, job: Job) -> Iterator[Item]:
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
    """Run a reader, and turn whatever its library raises into one of our errors."""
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
