"""Turns media into requests that the service can take.

`pages.py` (with `pdf/`), `pictures.py` and `recordings.py` (with `pauses.py`) each cut one kind of
media into parts. `parts.py` makes a part's request and its cache key. Nothing here sends anything:
each function is a generator that yields parts, and is sent their answers.
"""

from ..._media import types
from .._options import LoadOptions
from .._sources import File
from .._stages import Answer, Media, Work
from .pages import ask_for_pages
from .parts import task_for, whole_part
from .pictures import ask_for_picture
from .recordings import ask_for_speech


def split(media: Media, options: LoadOptions) -> Work[list[Answer]]:
    """Ask for all that the media holds, and return the answers."""
    task = task_for(media, options)
    source, mime = media.source, media.mime or ""
    is_picture = mime.startswith("image/") and types.is_convertible(mime)
    if task == "ocr" and is_picture and isinstance(source, File):
        return (yield from ask_for_picture(source, mime, options))
    if task == "ocr":
        return (yield from ask_for_pages(media, options))
    if task == "speech_to_text":
        return (yield from ask_for_speech(media, options))
    return (yield [whole_part(media, options)])
