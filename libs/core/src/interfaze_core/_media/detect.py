"""The one type detector, for chats and loaders alike.

Clear evidence in the bytes beats a label or a name. Where the bytes show nothing, a signature so
short that it may be chance, or only a container that several types share, the first label stands.

The evidence is weighed in this order:

1. A signature at the start of the file, or what a ZIP, OLE or MP4 container holds.
2. The guess of the `filetype` library, where it cannot be chance.
3. A PDF's header behind some other lines.
4. Text, whose kind comes from a label, or else from how it begins.
5. A frame of MP3 or AAC sound.
"""

import os
import re
from collections.abc import Callable
from typing import IO

import filetype

from . import containers, types
from .text import looks_like_text

HEAD = 8192
"""How many of a file's first bytes to give."""

# Forms that `filetype` misses or misnames, and files that may begin with a run of plain text.
_SIGNATURES = [
    (re.compile(start, re.DOTALL), mime)
    for start, mime in (
        (rb"(?:\xef\xbb\xbf)?\s*%PDF-", types.PDF),
        (rb"\xff\xd8\xff", "image/jpeg"),
        (rb"\x89PNG\r\n", "image/png"),
        (rb"GIF8[79]a(?![\t-~]{7})", "image/gif"),
        (rb"BM.{12}[\x0c\x10\x28\x34\x38\x40\x6c\x7c]\0\0\0", "image/bmp"),
        (rb"(?:II[*+]\0|MM\0[*+])(?!....CR)", types.TIFF),  # But not Canon's raw format, CR2.
        (rb"(?:RIF[FX]|RF64|BW64)....WAVE", "audio/wav"),
        (rb"RIFF....AVI ", "video/x-msvideo"),
        (rb"RIFF....WEBPVP8", "image/webp"),
        (rb"fLaC[\0\x80]", "audio/flac"),
        (rb"#!AMR(?:-WB)?\n", "audio/amr"),
        (rb"\x1aE\xdf\xa3.{0,64}?webm", "video/webm"),
        (rb"\x1aE\xdf\xa3.{0,64}?matroska", "video/x-matroska"),
    )
]
# The start of a frame of sound, which is all that these have for a signature.
_FRAMES = [
    (re.compile(rb"\0*\xff[\xe2\xe3\xf2-\xf5\xfa-\xfd]"), "audio/mpeg"),
    (re.compile(rb"\0*\xff[\xf0\xf1\xf8\xf9]"), types.AAC),
]
# What `filetype` tells from two to four bytes that other files may well begin with.
_BY_CHANCE = re.compile(
    r"bmp|mpeg|aac|icon|ms-photo|msdownload|postscript|shockwave|compress$|font|brotli"
)
# An ID3v2 tag's header: "ID3", the version, a byte of flags, and the size in four bytes.
_ID3 = re.compile(rb"ID3[\x02-\x04]\0.[\0-\x7f]{4}", re.DOTALL)
_ID3_HEADER_BYTES = 10
_ID3_HAS_FOOTER = 0x10
# A sentence such as "%PDF-1.7 is how a PDF begins".
_ABOUT_PDFS = re.compile(rb"%PDF-[\d.]* [a-z]{2}")
# A PDF's header with its first object. PDF readers accept other bytes before it.
_LATE_PDF = re.compile(rb"%PDF-\d\.\d\s+(?:%[^\r\n]*[\r\n]\s*)*+\d+\s+\d+\s+obj")
_HTML = re.compile(
    r"\s*(?:<\?xml[^>]*>\s*)?(?:(?><!--.*?-->)\s*)*+<(?:!doctype\s+html|html|head|body)[\s>]",
    re.IGNORECASE | re.DOTALL,
)
_MAIL_HEADERS = re.compile(r"(?:From .*\n)?(?:[\w-]+:.*\n(?:[ \t].*\n)*+)++")
_ONLY_IN_MAIL = re.compile(r"^(?:received:\s+(?:from|by)\s|message-id:|from:.*@)", re.I | re.M)
# A note may well begin with a line or two such as "From: ann@example.com".
_FEWEST_COLONS_IN_MAIL = 3
# Windows gives CSV files Excel's type, and TypeScript a video's. Exports misuse Office's suffixes.
_NEVER_TEXT = (types.XLS, types.XLSX, types.MSG, types.ZIP, types.DOC, "video/mp2t")
# The types of each set have one container, so that the bytes cannot overrule a label among them.
_SHARED_CONTAINERS = (
    {"video/mp4", "audio/mp4", "video/quicktime", "video/3gpp"},
    {"video/webm", "audio/webm", "video/x-matroska"},
    {"video/x-ms-wmv", "audio/x-ms-wma"},
    {"image/heic", "image/heif"},
)
_IN_A_ZIP = re.compile(r"officedocument|opendocument|\+zip")


def detect(head: bytes, whole: Callable[[], IO[bytes]], *labels: str | None) -> str | None:
    """Return a file's type.

    Args:
        head: Its first bytes.
        whole: Gives the file, which is asked for only where the first bytes cannot tell.
        labels: The types that it is said to have, the most trusted first.
    """
    stated = [label for label in labels if label]
    label = stated[0] if stated else None
    if label and types.is_text(label) and _ABOUT_PDFS.match(head):
        return label
    if shown := _from_signature(head, whole):
        return _narrow_by_label(shown, label)
    return _without_signature(head, whole, stated)


def _without_signature(
    head: bytes, whole: Callable[[], IO[bytes]], labels: list[str]
) -> str | None:
    """Weigh the weaker signs: `filetype`'s guess, a late PDF header, text, and a frame of sound."""
    label = labels[0] if labels else None
    guessed = types.canonical(filetype.guess_mime(head))
    is_text = looks_like_text(head)
    if guessed and not is_text and not _BY_CHANCE.search(guessed):
        return _narrow_by_label(guessed, label)
    if _is_late_pdf(head, whole, label):
        return types.PDF
    if is_text:
        # LlamaIndex labels a text that begins with "BMW" as a BMP picture, by its signature.
        return _kind_of_text(head, [label for label in labels if label != guessed])
    return _unlabelled_sound(head, label) or label or guessed


def _narrow_by_label(shown: str, label: str | None) -> str:
    """Return the type that the bytes show, or the label if it names a type in that container."""
    return label if label and _can_hold(shown, label) else shown


def _is_late_pdf(head: bytes, whole: Callable[[], IO[bytes]], label: str | None) -> bool:
    if label == types.EML or not _LATE_PDF.search(head):
        return False
    return label == types.PDF or _ends_like_a_pdf(whole())


def _unlabelled_sound(head: bytes, label: str | None) -> str | None:
    # A file of a known binary type would have shown its own signature.
    is_label_wrong = label is None or (label in types.KNOWN and not types.is_text(label))
    return _from_frame(head) if is_label_wrong else None


def _from_signature(head: bytes, whole: Callable[[], IO[bytes]]) -> str | None:
    if _ID3.match(head):
        return _behind_id3_tags(whole())
    if head.startswith(containers.ZIP_STARTS):
        return containers.in_zip(whole()) or types.canonical(filetype.guess_mime(head)) or types.ZIP
    if head.startswith(containers.OLE_START):
        return containers.in_ole(whole())
    return _from_start(head) or containers.in_mp4(head)


def _from_start(head: bytes) -> str | None:
    return next((mime for start, mime in _SIGNATURES if start.match(head)), None)


def _from_frame(head: bytes) -> str | None:
    return next((mime for start, mime in _FRAMES if start.match(head)), None)


def _behind_id3_tags(file: IO[bytes]) -> str:
    """Return the type of what follows ID3 tags, which taggers put before FLAC and AAC as well."""
    position = file.seek(0)
    while _ID3.match(head := file.read(HEAD)):
        position = file.seek(position + _id3_length(head))
    return _from_start(head.lstrip(b"\0")) or _from_frame(head) or "audio/mpeg"


def _id3_length(header: bytes) -> int:
    """Return the length of a whole tag. Its size is "synchsafe": each byte gives seven bits."""
    flags = header[5]
    size = 0
    for byte in header[6:_ID3_HEADER_BYTES]:
        size = size << 7 | byte
    if flags & _ID3_HAS_FOOTER:
        size += _ID3_HEADER_BYTES  # The footer repeats the header.
    return _ID3_HEADER_BYTES + size


def _ends_like_a_pdf(file: IO[bytes]) -> bool:
    """Tell a PDF behind some header lines from a text that quotes one."""
    file.seek(max(0, file.seek(0, os.SEEK_END) - HEAD))
    # A form upload that was saved whole ends with its boundary.
    return re.search(rb"(?:%%EOF|endobj)[\s\0]*(?:--\S+\s*)?\Z", file.read(HEAD)) is not None


def _kind_of_text(head: bytes, labels: list[str]) -> str:
    """Return the type of a text: a label that can be true, or else what its start shows."""
    possible = [label for label in labels if label not in _NEVER_TEXT]
    if possible:
        return next(filter(types.is_text, possible), possible[0])
    # Markup and headers are ASCII, so without its zeros and its mark, UTF-16 reads the same.
    start = head.replace(b"\0", b"").lstrip(b"\xef\xbb\xbf\xfe\xff").decode("latin-1")
    if _HTML.match(start):
        return types.HTML
    headers = _MAIL_HEADERS.match(start)
    if headers and _ONLY_IN_MAIL.search(headers[0]):
        return types.EML if headers[0].count(":") >= _FEWEST_COLONS_IN_MAIL else "text/plain"
    if types.XLS in labels and not start.startswith("<"):
        return "text/csv"
    return "text/plain"


def _can_hold(shown: str, label: str) -> bool:
    if shown == types.ZIP:
        return _IN_A_ZIP.search(label) is not None
    if shown == containers.OLE:
        return label.startswith("application/") and label != types.PDF
    return any({shown, label} <= family for family in _SHARED_CONTAINERS)
