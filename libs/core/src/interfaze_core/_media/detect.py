"""The one type detector.

Clear evidence in the bytes beats a label or a name. Where the bytes show nothing, or only a
container that several types share, the first label stands.
"""

import re
import zipfile
from collections.abc import Callable
from typing import IO

import filetype

from . import types
from .text import looks_like_text

HEAD = 8192
"""How many of a file's first bytes to give."""

# Forms that `filetype` misses or misnames, and files that may begin with a run of plain text.
_SIGNATURES = [
    (re.compile(start, re.DOTALL), mime)
    for start, mime in (
        (rb"(?:\xef\xbb\xbf)?\s*%PDF-", types.PDF),
        (rb"GIF8[79]a", "image/gif"),
        (rb"RIFF....WAVE", "audio/wav"),
        (rb"\xff[\xe2\xe3\xf2\xf3\xfa\xfb]", "audio/mpeg"),
        (rb"\0...ftyp3gp", "video/3gpp"),
        (rb"\0...ftyphe[iv][cx]", "image/heic"),
    )
]
_SHARED_CONTAINERS = (
    {"video/mp4", "audio/mp4", "video/quicktime", "video/3gpp"},
    {"video/webm", "audio/webm", "video/x-matroska"},
    {"image/heic", "image/heif"},
)
_IN_A_ZIP = re.compile(r"officedocument|opendocument|\+zip")


def detect(head: bytes, whole: Callable[[], IO[bytes]], *labels: str | None) -> str | None:
    """Return a file's type.

    Args:
        head: Its first bytes.
        whole: Gives the file, which is asked for only to list an archive.
        labels: The types that it is said to have, the most trusted first.
    """
    shown, guessed = _from_bytes(head), types.canonical(filetype.guess_mime(head))
    if shown == "text/plain":
        # LlamaIndex labels a text that begins with "BMW" by its signature.
        return next((label for label in labels if label and label != guessed), shown)
    if shown == types.ZIP and _is_word_file(whole()):
        shown = types.DOCX
    label = next(filter(None, labels), None)
    return label if shown is None or (label and _may_be(shown, label)) else shown


def _from_bytes(head: bytes) -> str | None:
    if found := next((mime for start, mime in _SIGNATURES if start.match(head)), None):
        return found
    # Some signatures are so short that text which begins with "BMW" or "GIFT" would match.
    return "text/plain" if looks_like_text(head) else types.canonical(filetype.guess_mime(head))


def _may_be(shown: str, label: str) -> bool:
    if shown == types.ZIP:
        return _IN_A_ZIP.search(label) is not None
    return any({shown, label} <= family for family in _SHARED_CONTAINERS)


def _is_word_file(file: IO[bytes]) -> bool:
    try:
        with zipfile.ZipFile(file) as archive:
            return "word/document.xml" in archive.namelist()
    except (zipfile.BadZipFile, ValueError):
        return False
