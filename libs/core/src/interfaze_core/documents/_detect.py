"""Tells what a source holds, from its first bytes and its name."""

import mimetypes
import re
from pathlib import PurePosixPath
from urllib.parse import urlsplit

from .._errors import InvalidInputError
from .._media import types
from .._media.containers import ZIP_STARTS
from .._media.detect import HEAD, detect
from .._media.source import remote
from ._convert.zips import check_directory
from ._sources import File, Skipped, Url
from ._stages import Media

_TABLE = re.compile(rb"<table[\s>]", re.IGNORECASE)


def detect_source(source: File | Url) -> Media | Skipped:
    """Return a source with its type. An empty file is skipped if it was found in a folder."""
    if isinstance(source, Url):
        return Media(source, _url_type(source))
    named, stated = types.from_name(source.name), types.canonical(source.stated_type)
    # Senders call any text "text/plain", so a name says more than that.
    labels = (named, stated) if stated == "text/plain" else (stated, named)
    with source.open() as file:
        head = file.read(HEAD)
        if head.startswith(ZIP_STARTS):
            check_directory(file)
        mime = detect(head, lambda: file, *labels)
    if not head:
        if source.in_folder:
            return Skipped(source.name, "empty")
        raise InvalidInputError("It is empty.")
    # Many a program's "Excel export" is a scrap of HTML.
    if (
        mime == "text/plain"
        and types.XLS in labels
        and b"<?xml" not in head
        and _TABLE.search(head)
    ):
        mime = types.HTML
    # Code and settings are text too, and programs and drawings are ZIP files, but no documents.
    has_suffix = PurePosixPath(source.name).suffix[1:].isalpha()
    is_foreign = source.in_folder and has_suffix and not any(labels)
    return Media(source, None if mime in ("text/plain", types.ZIP) and is_foreign else mime)


def _url_type(url: Url) -> str | None:
    if mime := types.canonical(url.stated_type) or types.from_name(remote(url.address).name):
        return mime
    # A picture or a recording of a rarer type is still no web page.
    mime = mimetypes.guess_type(urlsplit(url.address).path)[0] or ""
    return mime if mime.startswith("image/") or types.is_recording(mime) else None
