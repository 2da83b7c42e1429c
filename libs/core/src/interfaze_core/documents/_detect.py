"""Tells what a source holds, from its first bytes and its name."""

import mimetypes
from dataclasses import replace
from pathlib import PurePosixPath
from urllib.parse import urlsplit

from .._errors import InvalidInputError
from .._media import types
from .._media.detect import HEAD, detect
from .._media.source import remote
from ._sources import File, Skipped, Url, binary
from ._stages import Media


def detect_source(source: File | Url) -> Media | Skipped:
    """Return a source with its type. An empty file is skipped if it was found in a folder."""
    if isinstance(source, Url):
        return Media(source, _url_type(source))
    if hasattr(source.content, "read"):
        # The stages open a file more than once, and a stream may not rewind.
        source = replace(source, content=source.read())
    named = types.from_name(source.name)
    with source.open() as file:
        head = binary(file.read(HEAD))
        mime = detect(head, lambda: file, named)
    if not head:
        if source.in_folder:
            return Skipped(source.name, "empty")
        raise InvalidInputError("It is empty.")
    # Code, markup and settings are text too, but no documents.
    is_foreign = source.in_folder and not named and PurePosixPath(source.name).suffix[1:].isalpha()
    return Media(source, None if mime == "text/plain" and is_foreign else mime)


def _url_type(url: Url) -> str | None:
    if mime := types.from_name(remote(url.address).name):
        return mime
    # A picture or a recording of a rarer type is still no web page.
    mime = mimetypes.guess_type(urlsplit(url.address).path)[0] or ""
    return mime if mime.startswith("image/") or types.is_recording(mime) else None
