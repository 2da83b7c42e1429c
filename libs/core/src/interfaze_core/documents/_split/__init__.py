"""Turns media into requests that the service can take."""

from .._options import LoadOptions
from .._stages import Answer, Media, Work
from .parts import whole_part


def split(media: Media, options: LoadOptions) -> Work[list[Answer]]:
    """Ask for all that the media holds, and return the answers."""
    return (yield [whole_part(media, options)])
