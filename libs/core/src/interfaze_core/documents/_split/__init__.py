"""Turns media into requests that the service can take."""

from .._options import LoadOptions
from .._stages import Answer, Media, Work
from .pages import ask_for_pages
from .parts import task_for, whole_part
from .recordings import ask_for_speech


def split(media: Media, options: LoadOptions) -> Work[list[Answer]]:
    """Ask for all that the media holds, and return the answers."""
    task = task_for(media, options)
    if task == "ocr":
        return (yield from ask_for_pages(media, options))
    if task == "speech_to_text":
        return (yield from ask_for_speech(media, options))
    return (yield [whole_part(media, options)])
