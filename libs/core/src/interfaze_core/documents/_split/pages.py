"""The requests for a document or a picture."""

from .._options import LoadOptions
from .._stages import Answer, Media, Work
from .parts import whole_part


def ask_for_pages(media: Media, options: LoadOptions) -> Work[list[Answer]]:
    """Ask for all of it, and return the answers."""
    return (yield [whole_part(media, options)])
