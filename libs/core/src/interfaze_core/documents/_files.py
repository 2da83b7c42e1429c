"""A file's content, wherever it is kept, in a form that can be opened again and again."""

import hashlib
import io
import os
import sys
import tempfile
import weakref
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from itertools import chain
from pathlib import Path
from typing import IO, Any, Protocol

from .._errors import InvalidInputError

_ONE_READ = 2**20
_KEPT_IN_MEMORY = 2**21


class FileSystem(Protocol):
    """What is used of an fsspec file system."""

    def open(self, path: str, mode: str, /) -> Any:
        """Open a file."""

    def isdir(self, path: str, /) -> bool:
        """Say whether a path is a folder."""

    def ls(self, path: str, /, detail: bool) -> Iterable[Mapping[str, Any]]:
        """Describe what a folder holds."""

    def find(self, path: str, /) -> Iterable[str]:
        """Name all the files below a folder."""

    def info(self, path: str, /) -> Mapping[str, Any]:
        """Describe a path."""


@dataclass(frozen=True, slots=True)
class Stored:
    """A file on an fsspec file system."""

    fs: FileSystem
    path: str


class Spooled:
    """Content in a temporary file, which lasts as long as this object."""

    def __init__(self, chunks: Iterable[bytes]) -> None:
        handle, self.path = tempfile.mkstemp(prefix="interfaze-")
        remove = weakref.finalize(self, _remove, self.path, os.getpid())
        try:
            with open(handle, "wb") as file:
                file.writelines(chunks)
        except BaseException:
            remove()
            raise

    def __reduce__(self) -> tuple[Any, ...]:
        return bytes, (Path(self.path).read_bytes(),)


def _remove(path: str, owner: int) -> None:
    if os.getpid() == owner:  # A forked child has a copy of the object.
        with suppress(OSError):
            os.unlink(path)


def spool(chunks: Iterable[bytes]) -> bytes | Spooled:
    """Keep what can be read only once: in memory if it is small, and else on disk."""
    rest, start = iter(chunks), io.BytesIO()
    for chunk in rest:
        start.write(chunk)
        if start.tell() > _KEPT_IN_MEMORY:
            return Spooled(chain([start.getvalue()], rest))
    return start.getvalue()


def chunks_of(stream: Any) -> Iterator[bytes]:
    """Yield the rest of a stream, bit by bit."""
    try:
        chunk = stream.read(_ONE_READ)
    except TypeError:  # Its `read` takes no size.
        yield _binary(stream.read())
        return
    while chunk := _binary(chunk):
        yield chunk
        chunk = stream.read(_ONE_READ)


def _binary(data: object) -> bytes:
    if not isinstance(data, bytes | bytearray | memoryview):
        raise InvalidInputError("It is open as text. Open it with mode 'rb'.")
    return bytes(data)


@dataclass(frozen=True, slots=True)
class File:
    """Content that is read when its turn comes."""

    name: str
    content: Path | Stored | Spooled | bytes = field(repr=False)
    in_folder: bool = False
    """Whether it was found rather than named, so that it may be skipped."""
    stated_type: str | None = None
    """The content type that it came with, which may name a charset."""
    identity: str = ""
    """Tells it from other files of its name, where that is no path."""

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """Give the file at its start. A failure to open or read it is an `InvalidInputError`."""
        content = self.content
        try:
            if isinstance(content, bytes):
                yield io.BytesIO(content)
            elif isinstance(content, Stored):
                with content.fs.open(content.path, "rb") as file:
                    yield file
            else:
                with open(content.path if isinstance(content, Spooled) else content, "rb") as file:
                    yield file
        except InvalidInputError:
            raise
        except FileNotFoundError:
            raise InvalidInputError("It does not exist. Check the path.") from None
        except (OSError, ValueError) as error:
            raise InvalidInputError(f"It cannot be read: {error}.") from None

    def read(self, max_bytes: int = sys.maxsize) -> bytes:
        """Return all of it, unless it is over the limit."""
        data = io.BytesIO()
        with self.open() as file:
            for chunk in chunks_of(file):
                data.write(chunk)
                if data.tell() > max_bytes:
                    raise InvalidInputError(
                        f"It is over the limit of {max_bytes:,} bytes. "
                        "Give its URL, or raise max_file_bytes."
                    )
        return data.getvalue()

    def size(self) -> int:
        """Return its length in bytes."""
        with self.open() as file:
            return file.seek(0, os.SEEK_END)

    def sha256(self) -> str:
        """Return the digest of its content."""
        digest = hashlib.sha256()
        with self.open() as file:
            for chunk in chunks_of(file):
                digest.update(chunk)
        return digest.hexdigest()
