"""Text files, which need no reading: they are decoded here, exactly and with no bill."""

from ..._errors import InvalidInputError
from ..._media.text import to_utf8
from .._options import LoadOptions
from .._passages import Piece
from .._sources import File
from .._stages import Text


def read_text(file: File, options: LoadOptions) -> Text:
    """Return a text file as one page."""
    try:
        text = to_utf8(file.read(options.max_file_bytes), None).decode()
    except (UnicodeError, LookupError) as error:
        raise InvalidInputError(f"It cannot be read as text ({error}). Save it as UTF-8.") from None
    text = text.replace("\r\n", "\n").replace("\r", "\n")
    details = {"page_label": "1", "total_pages": 1}
    return Text(file.name, [Piece("page 1", text, details)] if text.strip() else [])
