"""MIME types, spelt as the service wants them."""

import mimetypes
import re
from pathlib import PurePosixPath

import filetype

from .text import looks_like_text

ZIP = "application/zip"
DOCX = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"

# The types that the service is known to accept. The first extension is the usual one.
ACCEPTED = {
    "image/jpeg": ("jpg", "jpeg", "jpe", "jfif"),
    "image/png": ("png",),
    "image/webp": ("webp",),
    "image/bmp": ("bmp",),
    "image/heic": ("heic",),
    "image/heif": ("heif",),
    "audio/wav": ("wav", "wave"),
    "audio/mpeg": ("mp3", "mpga"),
    "audio/mp4": ("m4a",),
    "audio/ogg": ("ogg", "oga", "opus"),
    "audio/flac": ("flac",),
    "video/mp4": ("mp4", "m4v"),
    "video/quicktime": ("mov",),
    "video/webm": ("webm",),
    "video/3gpp": ("3gp",),
    "video/x-msvideo": ("avi",),
    "video/x-matroska": ("mkv",),
    "application/pdf": ("pdf",),
    "application/json": ("json",),
    "application/xml": ("xml",),
    "application/yaml": ("yaml", "yml"),
    DOCX: ("docx",),
    "text/plain": ("txt", "text", "log"),
    "text/csv": ("csv",),
    "text/markdown": ("md", "markdown"),
    "text/tab-separated-values": ("tsv",),
}
REJECTED = {"image/gif": ("gif",), "image/avif": ("avif",)}

_BY_EXTENSION = {ext: mime for mime, exts in (ACCEPTED | REJECTED).items() for ext in exts}
_ALIASES = {
    "application/csv": "text/csv",
    "application/ogg": "audio/ogg",
    "audio/vnd.wave": "audio/wav",
    "image/apng": "image/png",
    "image/pjpeg": "image/jpeg",
    "image/x-ms-bmp": "image/bmp",
    "video/matroska": "video/x-matroska",
}
# Forms that `filetype` misses or misnames, and files that may begin with a run of plain text.
_SIGNATURES = [
    (re.compile(start, re.DOTALL), mime)
    for start, mime in (
        (rb"(?:\xef\xbb\xbf)?\s*%PDF-", "application/pdf"),
        (rb"GIF8[79]a", "image/gif"),
        (rb"RIFF....WAVE", "audio/wav"),
        (rb"\xff[\xe2\xe3\xf2\xf3\xfa\xfb]", "audio/mpeg"),
        (rb"\0...ftyp3gp", "video/3gpp"),
        (rb"\0...ftyphe[iv][cx]", "image/heic"),
    )
]
_UNINFORMATIVE = ("application/octet-stream", "binary/octet-stream")


def canonical(declared: str | None) -> str | None:
    """Return the service's spelling of a MIME type or of an extension such as `mp3`."""
    mime = (declared or "").partition(";")[0].strip().lower()
    if "/" not in mime:
        name = f"file.{mime.removeprefix('.')}"
        return (from_name(name) or canonical(mimetypes.guess_type(name)[0])) if mime else None
    if mime in _UNINFORMATIVE:
        return None
    if mime in ACCEPTED or mime in _ALIASES:
        return _ALIASES.get(mime, mime)
    # Most other spellings, like audio/mp3, audio/x-wav and text/xml, name the extension.
    family, _, subtype = mime.partition("/")
    named = _BY_EXTENSION.get(subtype.removeprefix("x-"))
    if named and (family != "audio" or named.startswith("audio/")):
        return named
    return "text/plain" if family == "text" else mime


def from_name(name: str | None) -> str | None:
    """Return the type that a file name's extension stands for, if the service knows it."""
    return _BY_EXTENSION.get(PurePosixPath(name or "").suffix[1:].lower())


def from_bytes(head: bytes) -> str | None:
    """Return the type that a file's first bytes show."""
    if found := next((mime for start, mime in _SIGNATURES if start.match(head)), None):
        return found
    # Some signatures are so short that text which begins with "BMW" or "GIFT" would match.
    return "text/plain" if looks_like_text(head) else canonical(filetype.guess_mime(head))


def is_false_match(mime: str | None, head: bytes) -> bool:
    """Whether `mime` is what a signature check makes of a text file, as LlamaIndex's does."""
    return from_bytes(head) == "text/plain" and mime == canonical(filetype.guess_mime(head))


def is_text(mime: str) -> bool:
    """Whether the service reads files of this type as text."""
    return mime.startswith("text/") or mime.endswith(("/json", "/xml", "/yaml"))


def extension(mime: str) -> str:
    """Return the usual extension with its dot, or nothing."""
    return f".{ACCEPTED[mime][0]}" if mime in ACCEPTED else mimetypes.guess_extension(mime) or ""
