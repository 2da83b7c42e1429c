"""A file's content, wherever it is kept, in a form that can be opened again and again."""

import hashlib
import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import IO, Any

from ..._errors import InvalidInputError
from ..._media.streams import reads_of
from .read_errors import read_error
from .scratch import Spooled
from .stores import Download, FileSystem
from .watched import Watched


@dataclass(slots=True)
class Stored:
    """A file on an fsspec file system."""

    fs: FileSystem
    path: str
    download: Download | None = None
    """What all its readers share, while it is `held`."""

    @contextmanager
    def held(self) -> Iterator[Download]:
        """Download it only once during the block, however often it is opened."""
        if self.download:
            yield self.download
            return
        self.download = download = Download(self.fs, self.path)
        try:
            yield download
        finally:
            self.download = None
            download.close()


def chunks_of(stream: Any) -> Iterator[bytes]:
    """Yield the rest of a stream, bit by bit."""
    return map(_binary, reads_of(stream))


def _binary(data: object) -> bytes:
    if not isinstance(data, bytes | bytearray | memoryview):
        raise InvalidInputError("It is open as text. Open it with mode 'rb'.")
    return bytes(data)


@dataclass(frozen=True, slots=True)
class File:
    """Content that is read when its turn comes."""

    name: str
    content: Path | Watched | Stored | Spooled | bytes = field(repr=False)
    in_folder: bool = False
    """Whether it was found rather than named, so that it may be skipped."""
    stated_type: str | None = None
    """The content type that it came with, which may name a charset."""
    identity: str = ""
    """Tells it from other files of its name, where that is no path."""

    def watched(self) -> "File":
        """Return the file such that reading it fails once it has changed."""
        if isinstance(self.content, Path):
            return replace(self, content=Watched(self.content))
        return self

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """Give the file at its start. A failure to open or read it is an `InterfazeError`."""
        try:
            with self.stream() as file:
                try:
                    yield file
                except Exception:
                    self.check()  # If it changed, that is the cause of the parser's error.
                    raise
                self.check()
        except InvalidInputError:
            raise
        except (OSError, ValueError) as error:
            raise read_error(error) from None

    @contextmanager
    def stream(self) -> Iterator[IO[bytes]]:
        """Give the file at its start, to a reader that calls `check` itself."""
        content = self.content
        if isinstance(content, bytes):
            yield io.BytesIO(content)
        elif isinstance(content, Stored):
            with content.held() as download, download.stream() as file:
                yield file
        elif isinstance(content, Watched):
            with content.stream() as file:
                yield file
        else:
            path = content.path if isinstance(content, Spooled) else content
            with open(path, "rb") as file:
                yield file

    def check(self) -> None:
        """Raise if what was read cannot be trusted, whatever a parser has made of it."""
        if isinstance(self.content, Watched):
            self.content.check()
        elif isinstance(self.content, Stored) and self.content.download:
            self.content.download.check()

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
        if isinstance(self.content, Watched):
            self.content.sha256 = digest.hexdigest()
        return digest.hexdigest()
