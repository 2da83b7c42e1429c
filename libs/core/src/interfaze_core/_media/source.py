"""Loads and checks the source of an attachment."""

import base64
import os
import re
import stat
from dataclasses import dataclass
from io import IOBase
from pathlib import Path, PurePosixPath
from typing import IO, TypeAlias
from urllib.parse import unquote, unquote_to_bytes, urlsplit

from .._errors import InvalidInputError
from .detect import HEAD

Source: TypeAlias = str | bytes | bytearray | memoryview | os.PathLike[str] | IO[bytes] | IOBase

_URL = re.compile(r"\s*https?://", re.IGNORECASE)
_DATA_URI = re.compile(r"\s*data:([^,]{0,300}),", re.IGNORECASE)
_BASE64 = re.compile(r"[A-Za-z0-9+/]*+={0,2}")
NOT_A_PATH = (
    "A string is never read as a path: for a local file, use "
    "interfaze_core.inputs.file(pathlib.Path(...))."
)


@dataclass(frozen=True, slots=True)
class Remote:
    """A URL, which the service fetches."""

    url: str
    name: str | None


@dataclass(frozen=True, slots=True)
class Inline:
    """A file's content. It stays in base64, since most files need never be decoded."""

    # The base64 is `text[start:]`, so that a data URI that is right is sent without a copy.
    text: str
    start: int = 0
    name: str | None = None
    declared_type: str | None = None

    @property
    def size(self) -> int:
        return (len(self.text) - self.start) // 4 * 3 - self.text[-2:].count("=")

    def head(self) -> bytes:
        return base64.b64decode(self.text[self.start : self.start + HEAD // 3 * 4])

    def content(self) -> bytes:
        return base64.b64decode(self.text[self.start :])

    def data_uri(self, mime: str) -> str:
        prefix = f"data:{mime};base64,"
        return self.text if self.text.startswith(prefix) else prefix + self.text[self.start :]


def is_url(text: str) -> bool:
    """Whether the text is an http(s) URL."""
    return _URL.match(text) is not None


def require_url(url: object) -> str:
    """Return an http(s) URL or a data URI, and refuse anything else."""
    if isinstance(url, str) and (is_url(url) or _DATA_URI.match(url)):
        return url
    raise InvalidInputError(
        f"The media URL {str(url)[:60]!r} is not an http(s) URL or a data URI. {NOT_A_PATH}"
    )


def encode(data: bytes | bytearray | memoryview) -> str:
    """Return bytes as base64."""
    return base64.b64encode(data).decode("ascii")


def load(source: Source, max_bytes: int) -> Remote | Inline:
    """Load a source. A string is never taken for a path."""
    if isinstance(source, str):
        if is_url(source):
            return remote(source.strip())
        inline = _from_string(source)
    elif isinstance(source, os.PathLike):
        inline = Inline(encode(_read(Path(source), max_bytes)), name=Path(source).name)
    elif isinstance(source, bytes | bytearray | memoryview):
        inline = Inline(encode(source))
    elif hasattr(source, "read"):
        inline = _from_file_object(source, max_bytes)
    else:
        raise InvalidInputError(
            f"A {type(source).__name__} is not a media source. "
            "Give a URL, a data URI, base64, bytes or a pathlib.Path."
        )
    _check_size(inline.name or "The attachment", inline.size, max_bytes)
    return inline


def remote(url: str) -> Remote:
    """Check an http(s) URL, and find the name of its file."""
    try:
        parts = urlsplit(url)
    except ValueError as error:
        raise InvalidInputError(f"The media URL {url[:80]!r} is malformed: {error}.") from None
    if not parts.netloc:
        raise InvalidInputError(f"The media URL {url[:80]!r} has no host. Give the whole URL.")
    url = parts.scheme + url[len(parts.scheme) :]
    return Remote(url, PurePosixPath(unquote(parts.path)).name or None)


def _from_string(text: str) -> Inline:
    uri = _DATA_URI.match(text)
    start, declared = (uri.end(), uri[1]) if uri else (0, None)
    if declared is not None and not declared.lower().endswith(";base64"):
        return Inline(encode(unquote_to_bytes(text[start:])), declared_type=declared)
    if (len(text) - start) % 4 == 0 and _BASE64.fullmatch(text, start):
        return Inline(text, start, declared_type=declared)
    # Line breaks and the URL-safe alphabet lose nothing. Missing padding may mean a cut file.
    mended = "".join(text[start:].split()).replace("-", "+").replace("_", "/")
    try:
        data = base64.b64decode(mended, validate=True)
    except ValueError:
        data = None
    if data is not None and encode(data) == mended:
        return Inline(mended, declared_type=declared)
    if uri:
        raise InvalidInputError(
            "The data URI holds broken base64. Encode the file with base64.b64encode(...).decode()."
        )
    raise InvalidInputError(
        f"The media source {text[:60]!r} is not an http(s) URL, a data URI or valid base64. "
        + NOT_A_PATH
    )


def _read(path: Path, max_bytes: int) -> bytes:
    try:
        status = path.expanduser().stat()
        if not stat.S_ISREG(status.st_mode):
            raise InvalidInputError(f"{path} is not a regular file. Give the path of one file.")
        _check_size(str(path), status.st_size, max_bytes)
        return path.expanduser().read_bytes()
    except FileNotFoundError:
        raise InvalidInputError(f"The file {path} does not exist. Check the path.") from None
    except (OSError, ValueError) as error:
        raise InvalidInputError(f"The file {path} cannot be read: {error}.") from None


def _from_file_object(file: IO[bytes] | IOBase, max_bytes: int) -> Inline:
    path = getattr(file, "name", None)
    name = Path(path).name if isinstance(path, str) else None
    try:
        # From the start, since a message in a history is sent again on every turn.
        if file.seekable():
            _check_size(name or "The attachment", file.seek(0, os.SEEK_END), max_bytes)
            file.seek(0)
        data = file.read()
    except (OSError, ValueError) as error:
        raise InvalidInputError(f"{name or 'The attachment'} cannot be read: {error}.") from None
    return Inline(encode(data.encode() if isinstance(data, str) else data), name=name)


def _check_size(name: str, size: int, max_bytes: int) -> None:
    if size <= 0:
        raise InvalidInputError(f"{name} is empty. Send a file that has content.")
    if size > max_bytes:
        raise InvalidInputError(
            f"{name} is too large: {size:,} bytes, and the limit is {max_bytes:,} "
            f"({max_bytes / 2**20:.3g} MB). Send it by URL, or raise max_file_bytes."
        )
