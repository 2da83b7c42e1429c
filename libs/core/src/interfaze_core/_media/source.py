"""Finds the content of an attachment, in whatever form it comes."""

import base64
import inspect
import io
import os
import re
import stat
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from dataclasses import dataclass
from io import IOBase
from pathlib import Path, PurePosixPath
from typing import IO, Any, TypeAlias
from urllib.parse import unquote, unquote_to_bytes, urlsplit

from .._errors import InternalInputError, InvalidInputError
from . import types
from .base64_file import Base64File
from .detect import HEAD, detect
from .streams import reads_of

MediaSource: TypeAlias = (
    str | bytes | bytearray | memoryview | os.PathLike[str] | IO[bytes] | IOBase
)

_URL = re.compile(r"\s*https?://", re.IGNORECASE)
# The start of a data URI (RFC 2397). Group 1 is its type with any parameters, up to the comma.
# Browsers leave the commas in a list of codecs, or in a file's name, as they are.
_DATA_URI = re.compile(
    r'\s*data:((?:="[^"]{0,300}"|(?:codecs|name)=[^;]{0,300}(?=;)|[^,]){0,1000}+),', re.IGNORECASE
)
_IN_BASE64 = re.compile(r";\s*base64\s*(?:;|\Z)", re.IGNORECASE)
_BASE64 = re.compile(r"[A-Za-z0-9+/]*+={0,2}")
# Bytes that begin like a data URI (group 1), or like base64.
_ENCODED_BYTES = re.compile(rb"\s*(?:(data:[\w.+/-]*[;,])|[\w+/\r\n-]{16})", re.IGNORECASE)
# What is held of a picture or a recording that cannot be read twice, so as to make it smaller.
_MOST_TO_HOLD = 2**28
NOT_A_PATH = (
    "A string is never read as a path: for a local file, use "
    "interfaze_core.inputs.file(pathlib.Path(...))."
)


class UndecodableError(InternalInputError):
    """A picture or a recording that cannot be decoded here, though a server may manage."""

    def __str__(self) -> str:
        return f"It is damaged, or in a form that cannot be decoded ({self.args[0]})."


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
        # Four characters hold three bytes, less one for each "=" that pads the end.
        return (len(self.text) - self.start) // 4 * 3 - self.text[-2:].count("=")

    def head(self) -> bytes:
        return base64.b64decode(self.text[self.start : self.start + HEAD // 3 * 4])

    def content(self) -> bytes:
        return base64.b64decode(self.text[self.start :])

    def open(self) -> AbstractContextManager[IO[bytes]]:
        return io.BufferedReader(Base64File(self.text, self.start, self.size))

    def data_uri(self, mime: str) -> str:
        prefix = f"data:{mime};base64,"
        return self.text if self.text.startswith(prefix) else prefix + self.text[self.start :]


@dataclass(frozen=True, slots=True)
class Local:
    """A file's content, which is read only as far as it is needed."""

    opener: Callable[[], AbstractContextManager[IO[bytes]]]
    size: int
    name: str | None = None
    declared_type: None = None

    def head(self) -> bytes:
        with self.open() as file:
            return file.read(HEAD)

    def content(self) -> bytes:
        with self.open() as file:
            return file.read()

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        with _reading(self.name), self.opener() as file:
            file.seek(0)
            yield file

    def data_uri(self, mime: str) -> str:
        return f"data:{mime};base64,{encode(self.content())}"


Content: TypeAlias = Inline | Local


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


def in_memory(data: bytes, name: str | None = None) -> Local:
    """Return bytes as content."""
    return Local(lambda: io.BytesIO(data), len(data), name)


def load(source: MediaSource, max_bytes: int) -> Remote | Content:
    """Find a source's content, which may be over the limit. A string is never taken for a path."""
    content: Content
    if isinstance(source, str):
        if is_url(source):
            return remote(source.strip())
        content = _from_string(source)
    elif isinstance(source, os.PathLike):
        content = _from_path(Path(source))
    elif isinstance(source, bytes | bytearray | memoryview):
        content = in_memory(bytes(source))
    elif hasattr(source, "read"):
        content = _from_file_object(source, max_bytes)
    else:
        raise InvalidInputError(
            f"A {type(source).__name__} is not a media source. "
            "Give a URL, a data URI, base64, bytes or a pathlib.Path."
        )
    if content.size <= 0:
        name = source if isinstance(source, os.PathLike) else content.name or "The attachment"
        raise InvalidInputError(f"{name} is empty. Send a file that has content.")
    return content


def decode_inline(data: bytes) -> Inline | None:
    """Return the file that bytes spell out, if they are a data URI, or a binary file's base64."""
    start = _ENCODED_BYTES.match(data)
    if start is None or not data.isascii():
        return None
    is_data_uri = bool(start[1])
    with suppress(InvalidInputError):
        inline = _from_string(data.decode())
        if is_data_uri or shows_a_binary_type(inline):
            return inline
    return None


def shows_a_binary_type(content: Content) -> bool:
    """Whether the bytes alone show a known type that is not text."""
    mime = detect(content.head(), lambda: io.BytesIO(content.content()))
    return mime is not None and mime in types.KNOWN and not types.is_text(mime)


def too_large(name: str, size: int, max_bytes: int) -> str:
    """Say that a file is over the limit."""
    return (
        f"{name} is too large: {size:,} bytes, and the limit is {max_bytes:,} "
        f"({max_bytes / 2**20:.3g} MB). Send it by URL, or raise max_file_bytes."
    )


def remote(url: str) -> Remote:
    """Check an http(s) URL, and find the name of its file."""
    try:
        parts = urlsplit(url)
    except ValueError as error:
        raise InvalidInputError(f"The media URL {url[:80]!r} is malformed: {error}.") from None
    if not parts.netloc:
        raise InvalidInputError(f"The media URL {url[:80]!r} has no host. Give the whole URL.")
    url = parts.scheme + url[len(parts.scheme) :]  # `urlsplit` gives the scheme in lower case.
    return Remote(url, PurePosixPath(unquote(parts.path)).name or None)


def _from_string(text: str) -> Inline:
    """Read a data URI, or bare base64."""
    if uri := _DATA_URI.match(text):
        return _from_data_uri(text, start=uri.end(), declared=uri[1])
    if _is_clean_base64(text, 0):
        return Inline(text)
    if (repaired := _repair_base64(text)) is not None:
        return Inline(repaired)
    raise InvalidInputError(
        f"The media source {text[:60]!r} is not an http(s) URL, a data URI or valid base64. "
        + NOT_A_PATH
    )


def _from_data_uri(text: str, start: int, declared: str) -> Inline:
    """Read the data that begins at `start`. `declared` is its type with any parameters."""
    if not _IN_BASE64.search(declared):
        return Inline(encode(unquote_to_bytes(text[start:])), declared_type=declared)
    if _is_clean_base64(text, start):
        return Inline(text, start, declared_type=declared)
    # Some code puts its own prefix in front of what is a data URI already. One is taken off.
    inner = _DATA_URI.match(text, start)
    if inner and not _DATA_URI.match(text, inner.end()):
        return _from_string(text[start:])
    if (repaired := _repair_base64(text[start:])) is not None:
        return Inline(repaired, declared_type=declared)
    raise InvalidInputError(
        "The data URI holds broken base64. Encode the file with base64.b64encode(...).decode()."
    )


def _is_clean_base64(text: str, start: int) -> bool:
    return (len(text) - start) % 4 == 0 and _BASE64.fullmatch(text, start) is not None


def _repair_base64(text: str) -> str | None:
    """Undo line breaks, percent escapes and the URL-safe alphabet, which lose nothing.

    Missing padding is not repaired, since it may mean that the data was cut short.
    """
    repaired = "".join(unquote(text).split()).replace("-", "+").replace("_", "/")
    try:
        data = base64.b64decode(repaired, validate=True)
    except ValueError:
        return None
    return repaired if encode(data) == repaired else None


def _from_path(path: Path) -> Local:
    with _reading(f"The file {path}"):
        status = path.expanduser().stat()
    if not stat.S_ISREG(status.st_mode):
        raise InvalidInputError(f"{path} is not a regular file. Give the path of one file.")
    return Local(lambda: path.expanduser().open("rb"), status.st_size, path.name)


def _from_file_object(file: Any, max_bytes: int) -> Local:
    path = getattr(file, "name", None)
    name = Path(path).name if isinstance(path, str) else None
    with _reading(name):
        if isinstance(file, io.BytesIO):
            return in_memory(file.getvalue(), name)  # Calls in several threads may share it.
        if inspect.iscoroutinefunction(file.read):
            raise InvalidInputError("An async file cannot be read here. Give `await file.read()`.")
        if hasattr(file, "seekable") and file.seekable():
            # A file over the limit is left where it is, to be converted bit by bit or refused.
            if issubclass(type(file), io.BufferedIOBase) and file.seek(0, os.SEEK_END) > max_bytes:
                return Local(lambda: nullcontext(file), file.tell(), name)
            # From the start, since a message in a history is sent again on every turn.
            file.seek(0)
        return in_memory(_read_to_end(file, name or "The attachment", max_bytes), name)


def _read_to_end(stream: Any, name: str, max_bytes: int) -> bytes:
    """Read a stream to its end, and stop with an error once it is too large to be of use."""
    data = bytearray()
    most = max_bytes
    for more in reads_of(stream):
        data += more.encode() if isinstance(more, str) else more
        if len(data) > most and types.is_convertible(detect(bytes(data[:HEAD]), io.BytesIO)):
            most = max(most, _MOST_TO_HOLD)
        if len(data) > most:
            raise InvalidInputError(too_large(name, len(data), max_bytes))
    return bytes(data)


@contextmanager
def _reading(name: str | None) -> Iterator[None]:
    try:
        yield
    except InvalidInputError:
        raise
    except FileNotFoundError:
        raise InvalidInputError(f"{name} does not exist. Check the path.") from None
    except (OSError, ValueError) as error:
        raise InvalidInputError(f"{name or 'The attachment'} cannot be read: {error}.") from None
