"""The requests for a document or a picture."""

from ..._media import types
from .._options import LoadOptions
from .._sources import Url
from .._stages import Answer, Media, Work
from .parts import whole_part
from .pdf.ranges import ask_by_range


def ask_for_pages(media: Media, options: LoadOptions) -> Work[list[Answer]]:
    """Ask for the pages that are wanted, and return the answers."""
    if isinstance(media.source, Url) and media.mime in (types.PDF, None):
        return (yield from ask_by_range(media, options))
    if isinstance(media.source, Url) or media.mime != types.PDF:
        return (yield [whole_part(media, options)])
    # It imports pypdf, which is slow to load.
    from .pdf.local import ask_for_pdf

    return (yield from ask_for_pdf(media.source, options))
