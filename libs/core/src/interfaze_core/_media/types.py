"""MIME types: which the service accepts, which are converted or read here, and their spelling."""

import mimetypes
from pathlib import PurePosixPath

PDF = "application/pdf"
ZIP = "application/zip"
DOCX = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"
PPTX = "application/vnd.openxmlformats-officedocument.presentationml.presentation"
XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"
XLS = "application/vnd.ms-excel"
XLSB = "application/vnd.ms-excel.sheet.binary.macroenabled.12"
DOC = "application/msword"
PPT = "application/vnd.ms-powerpoint"
RTF = "application/rtf"
OPENDOCUMENT = "application/vnd.oasis.opendocument."
"""How the types of ODT, ODS and ODP files begin."""
MSG = "application/vnd.ms-outlook"
EML = "message/rfc822"
EPUB = "application/epub+zip"
HTML = "text/html"
TIFF = "image/tiff"
AAC = "audio/aac"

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
    "audio/mp4": ("m4a", "m4b"),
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
# The types that it is known to refuse.
REJECTED = {"image/gif": ("gif",), "image/avif": ("avif",)}

# Pictures and recordings that are not known to be accepted, but can be brought into a form that is.
CONVERTED = {
    **REJECTED,
    TIFF: ("tiff", "tif"),
    AAC: ("aac",),
    "audio/x-aiff": ("aiff", "aif"),
    "audio/amr": ("amr",),
    "audio/x-ms-wma": ("wma",),
    "video/x-ms-wmv": ("wmv",),
    "video/mpeg": ("mpg", "mpeg"),
    "video/x-flv": ("flv",),
}
# Documents and containers that a chat tells by name too. A loader reads these and more itself.
READ_HERE = {
    PPTX: ("pptx",),
    XLSX: ("xlsx", "xlsm"),
    XLS: ("xls",),
    HTML: ("html", "htm", "xhtml"),
    EPUB: ("epub",),
    EML: ("eml",),
    MSG: ("msg",),
    ZIP: ("zip",),
}
KNOWN = ACCEPTED | CONVERTED | READ_HERE

_BY_EXTENSION = {ext: mime for mime, exts in KNOWN.items() for ext in exts}
# Subtypes of "application/" that are plain text.
_TEXT_UNDER_APPLICATION = (
    *("x-subrip", "x-tex", "x-latex", "x-bibtex", "x-texinfo", "x-rst"),
    *("jsonl", "x-jsonl", "jsonlines", "x-jsonlines", "ndjson", "x-ndjson", "geo+json"),
    *("rss+xml", "atom+xml", "ttml+xml"),
)
# Other spellings, where the subtype is not simply an extension.
_ALIASES = {
    **{f"application/{subtype}": "text/plain" for subtype in _TEXT_UNDER_APPLICATION},
    "application/acrobat": PDF,
    "application/ogg": "audio/ogg",
    "application/vnd.pdf": PDF,
    "application/x-zip-compressed": ZIP,
    "application/xhtml+xml": HTML,
    "audio/aacp": AAC,
    "audio/mp4a-latm": "audio/mp4",
    "audio/mpeg3": "audio/mpeg",
    "audio/mpg": "audio/mpeg",
    "audio/vnd.dlna.adts": AAC,
    "audio/vnd.wave": "audio/wav",
    "audio/x-mpeg": "audio/mpeg",
    "audio/x-mpeg-3": "audio/mpeg",
    "audio/x-pn-wav": "audio/wav",
    "image/apng": "image/png",
    "image/heic-sequence": "image/heic",
    "image/heif-sequence": "image/heif",
    "image/pjpeg": "image/jpeg",
    "image/x-citrix-jpeg": "image/jpeg",
    "image/x-citrix-png": "image/png",
    "image/x-ms-bmp": "image/bmp",
    "image/x-windows-bmp": "image/bmp",
    "text/comma-separated-values": "text/csv",
    "text/x-comma-separated-values": "text/csv",
    "video/matroska": "video/x-matroska",
    "video/msvideo": "video/x-msvideo",
}
# Subtypes that servers and browsers give when they do not know a file's type.
_UNINFORMATIVE = ("octet-stream", "binary", "unknown", "download", "force-download", "*", "")


def canonical(declared: str | None) -> str | None:
    """Return the service's spelling of a MIME type or of an extension such as `mp3`."""
    mime = (declared or "").partition(";")[0].strip().lower()
    if not mime:
        return None
    if "/" in mime:
        return _respell(mime)
    name = f"file.{mime.removeprefix('.')}"
    guessed, _ = mimetypes.guess_type(name)
    return from_name(name) or canonical(guessed)


def _respell(mime: str) -> str | None:
    family, _, subtype = mime.partition("/")
    if subtype.removeprefix("x-") in _UNINFORMATIVE:
        return None
    if mime in KNOWN or mime in _ALIASES:
        return _ALIASES.get(mime, mime)
    # Most other spellings, like audio/mp3, audio/x-wav and text/xml, name the extension.
    named = _BY_EXTENSION.get(subtype.removeprefix("x-"))
    if named and (family != "audio" or named.startswith("audio/")):
        return named
    return "text/plain" if family == "text" else mime


def from_name(name: str | None) -> str | None:
    """Return the type that a file name's extension stands for, if it is a known one."""
    return _BY_EXTENSION.get(PurePosixPath(name or "").suffix[1:].lower())


def is_recording(mime: str | None) -> bool:
    """Whether a type is audio or video."""
    return (mime or "").startswith(("audio/", "video/"))


def is_convertible(mime: str | None) -> bool:
    """Whether this is a type of picture or recording that can be converted for sending."""
    if mime is None or not (mime in ACCEPTED or mime in CONVERTED):
        return False
    return mime.startswith("image/") or is_recording(mime)


def is_text(mime: str) -> bool:
    """Whether files of this type are text, which is how the service takes HTML and mail too."""
    return mime == EML or mime.startswith("text/") or mime.endswith(("/json", "/xml", "/yaml"))


def extension(mime: str) -> str:
    """Return the usual extension with its dot, or nothing."""
    return f".{KNOWN[mime][0]}" if mime in KNOWN else mimetypes.guess_extension(mime) or ""
