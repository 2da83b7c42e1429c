"""Tells a source's type, from its first bytes and its name.

`_media/detect.py` does the work that a chat needs too. This adds what only a loader must tell
apart: the formats that are written as plain text, or packed as ZIP.
"""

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
from .formats import FORMATS, is_supported, is_text_document, type_of_name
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
        return Media(source, _refine_type(source, mime, head, labels))
    if source.in_folder:
        return Skipped(source.name, "empty")
    raise InvalidInputError("It is empty.")


def _labels(file: File) -> list[str]:
    """Return the types that a file is said to have, the most trusted first."""
    named = type_of_name(file.name)
    stated = types.canonical(file.stated_type)
    # Senders call any text "text/plain", so a name says more than that.
    trusts_stated = is_supported(stated) and stated != "text/plain"
    labels = (stated, named) if trusts_stated else (named, stated)
    return [label for label in labels if label]


def _refine_type(file: File, mime: str | None, head: bytes, labels: list[str]) -> str | None:
    """Return a loader's type for a file, given the one that the shared detector found."""
    if RTF_START.match(head):
        return types.RTF
    if mime is None:
        return _refine_unknown(file)
    if mime == "text/plain":
        return _refine_text(file, head, labels)
    if mime == types.ZIP:
        return _refine_zip(file, labels)
    # Other programs have used the suffixes .doc and .ppt too. Office's own are OLE files.
    if mime in (types.DOC, types.PPT) and not head.startswith(OLE_START):
        return None
    return mime


def _refine_unknown(file: File) -> str | None:
    # One stray control character makes a text look binary, so the name decides. But a file in a
    # folder may as well be another program's, with the same suffix.
    if is_text_document(file.name) and not file.in_folder:
        return "text/plain"
    return None


def _refine_text(file: File, head: bytes, labels: list[str]) -> str | None:
    if types.XLS in labels and _is_html_table(head):
        return types.HTML
    if _is_no_document(file, labels):
        return None
    return "text/plain"


def _refine_zip(file: File, labels: list[str]) -> str | None:
    # The shared detector does not know every format that is packed as ZIP.
    if labels and labels[0] in FORMATS and labels[0] not in types.KNOWN:
        return labels[0]
    if _is_no_document(file, labels):
        return None
    return types.ZIP


def _is_html_table(head: bytes) -> bool:
    """Whether a text is an HTML table, which is what many programs export as an "Excel file"."""
    return b"<?xml" not in head and _TABLE.search(head) is not None


def _is_no_document(file: File, labels: list[str]) -> bool:
    """Whether a file in a folder has another program's suffix.

    Code and settings are text, and programs and drawings are ZIP files, but none is a document.
    """
    if labels or not file.in_folder:
        return False
    has_suffix = PurePosixPath(file.name).suffix[1:].isalpha()
    return has_suffix and not is_text_document(file.name)


def _url_type(url: Url) -> str | None:
    """Return a URL's type from what it came with, or from its name. Nothing is downloaded."""
    mime = types.canonical(url.stated_type) or types.from_name(remote(url.address).name)
    if mime:
        return mime
    # A picture or a recording of a rarer type is still no web page.
    guessed = mimetypes.guess_type(urlsplit(url.address).path)[0] or ""
    if guessed.startswith("image/") or types.is_recording(guessed):
        return guessed
    return None
