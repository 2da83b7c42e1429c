"""The requests for a recording."""

from .._options import LoadOptions
from .._stages import Answer, Media, Work
from .parts import whole_part


def ask_for_speech(media: Media, options: LoadOptions) -> Work[list[Answer]]:
    """Ask for all of it, and return the answers."""
    return (yield [whole_part(media, options)])
