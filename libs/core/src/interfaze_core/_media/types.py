"""MIME types: which the service accepts, and how it spells them."""

import mimetypes
from pathlib import PurePosixPath

PDF = "application/pdf"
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


def is_recording(mime: str | None) -> bool:
    """Whether a type is audio or video."""
    return (mime or "").startswith(("audio/", "video/"))


def is_text(mime: str) -> bool:
    """Whether the service reads files of this type as text."""
    return mime.startswith("text/") or mime.endswith(("/json", "/xml", "/yaml"))


def extension(mime: str) -> str:
    """Return the usual extension with its dot, or nothing."""
    return f".{ACCEPTED[mime][0]}" if mime in ACCEPTED else mimetypes.guess_extension(mime) or ""
