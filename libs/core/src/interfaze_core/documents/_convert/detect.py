"""Tells what a source holds, from its first bytes and its name."""

import mimetypes
import re
from pathlib import PurePosixPath
from urllib.parse import urlsplit

from ..._errors import InvalidInputError
from ..._media import types
from ..._media.containers import OLE_START, ZIP_STARTS
from ..._media.detect import HEAD, detect
from ..._media.source import remote
from .._sources import File, Skipped, Url
from .._stages import Media
from .formats import FORMATS, is_text_document, type_of_name
from .rtf import RTF_START
from .zips import check_directory

_TABLE = re.compile(rb"<table[\s>]", re.IGNORECASE)


def detect_source(source: File | Url) -> Media | Skipped:
    """Return a source with its type. An empty file is skipped if it was found in a folder."""
    if isinstance(source, Url):
        return Media(source, _url_type(source))
    labels = _labels(source)
    with source.open() as file:
        head = file.read(HEAD)
        if head.startswith(ZIP_STARTS):
            check_directory(file)
        mime = detect(head, lambda: file, *labels)
    if head:
        return Media(source, _document_type(source, mime, head, labels))
    if source.in_folder:
        return Skipped(source.name, "empty")
    raise InvalidInputError("It is empty.")


def _labels(file: File) -> list[str]:
    """Return the types that a file is said to have, the most trusted first."""
    named, stated = type_of_name(file.name), types.canonical(file.stated_type)
    is_read = stated in types.KNOWN or stated in FORMATS
    # Senders call any text "text/plain", so a name says more than that.
    labels = (stated, named) if is_read and stated != "text/plain" else (named, stated)
    return [label for label in labels if label]


def _document_type(file: File, mime: str | None, head: bytes, labels: list[str]) -> str | None:
    """Tell apart what a chat need not: the formats that are written as text or packed as ZIP."""
    if RTF_START.match(head):
        return types.RTF
    # A stray control character hides a text. In a folder, it may as well be another program's file.
    if mime is None and is_text_document(file.name) and not file.in_folder:
        return "text/plain"
    # Other programs have used these suffixes too.
    if mime in (types.DOC, types.PPT) and not head.startswith(OLE_START):
        return None
    if mime not in ("text/plain", types.ZIP):
        return mime
    if mime == types.ZIP and labels and labels[0] in FORMATS.keys() - types.KNOWN.keys():
        return labels[0]
    if mime == "text/plain" and types.XLS in labels and _is_html_table(head):
        return types.HTML
    # Code and settings are text too, and programs and drawings are ZIP files, but no documents.
    if file.in_folder and not labels and _has_foreign_suffix(file.name):
        return None
    return mime


def _is_html_table(head: bytes) -> bool:
    """Many a program's "Excel export" is a scrap of HTML."""
    return b"<?xml" not in head and _TABLE.search(head) is not None


def _has_foreign_suffix(name: str) -> bool:
    return PurePosixPath(name).suffix[1:].isalpha() and not is_text_document(name)


def _url_type(url: Url) -> str | None:
    if mime := types.canonical(url.stated_type) or types.from_name(remote(url.address).name):
        return mime
    # A picture or a recording of a rarer type is still no web page.
    mime = mimetypes.guess_type(urlsplit(url.address).path)[0] or ""
    return mime if mime.startswith("image/") or types.is_recording(mime) else None
