"""Files on an fsspec file system, which are listed afresh and downloaded once."""

import io
import sys
import threading
from collections.abc import Iterable, Mapping
from contextlib import ExitStack, suppress
from typing import IO, Any, Protocol

from ..._errors import InterfazeError
from ..._media.streams import ONE_READ
from .read_errors import changed_error, store_error
from .scratch import ScratchFile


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


def forget_listings(fs: object, path: str | None) -> None:
    """Have the next look at a path go to the store. fsspec keeps what it has listed for good."""
    if invalidate := getattr(fs, "invalidate_cache", None):
        invalidate(path)
    # A wrapper does not pass that on, and has paths of its own.
    if wrapped := getattr(fs, "fs", None):
        forget_listings(wrapped, None)


def listing(fs: FileSystem, folder: str) -> list[Mapping[str, Any]]:
    """Describe what a folder holds now, and leave nothing of that in the file system's memory."""
    forget_listings(fs, folder)
    entries = list(fs.ls(folder, detail=True))
    forget_listings(fs, folder)
    return entries


class Download:
    """A copy of a stored file, which grows as far as it is read. Any thread may read it."""

    def __init__(self, fs: FileSystem, path: str) -> None:
        self._fs, self._path = fs, path
        self._lock = threading.Lock()
        self._copy = ScratchFile()
        self._remote: Any = None
        self._opened = ExitStack()
        self._is_complete = False
        self._failure: InterfazeError | None = None

    def stream(self) -> IO[bytes]:
        """Return the file at its start."""
        return io.BufferedReader(_DownloadReader(self))

    def check(self) -> None:
        """Raise why the download failed, if it did. A parser may have swallowed that."""
        if self._failure:
            raise self._failure

    def read_at(self, position: int, size: int) -> bytes:
        """Return some of the bytes."""
        with self._lock:
            self._fetch(position + size)
            self._copy.seek(position)
            return self._copy.read(size)

    def size(self) -> int:
        """Return its length."""
        with self._lock:
            self._fetch(sys.maxsize)
            return self._copy.tell()

    def close(self) -> None:
        """Drop the copy."""
        # Neither holds anything that is still needed.
        with suppress(Exception), self._opened:
            self._copy.close()

    def _fetch(self, end: int) -> None:
        """Download until the copy has `end` bytes, or all. Its position is then at its end."""
        self.check()
        try:
            while self._copy.seek(0, io.SEEK_END) < end and not self._is_complete:
                self._fetch_more()
        except Exception as error:
            self._failure = store_error(error)
            raise self._failure from None

    def _fetch_more(self) -> None:
        if self._remote is None:
            forget_listings(self._fs, self._path)
            self._remote = self._opened.enter_context(self._fs.open(self._path, "rb"))
        if chunk := self._remote.read(ONE_READ):
            self._copy.write(chunk)
            return
        # A file that ends before the size that it had when it was opened has been replaced.
        stated_size = getattr(self._remote, "size", None)
        if isinstance(stated_size, int) and self._copy.tell() < stated_size:
            raise changed_error()
        self._is_complete = True
        self._opened.close()


class _DownloadReader(io.RawIOBase):
    """One reader's place in a download."""

    def __init__(self, download: Download) -> None:
        self._download = download
        self._position = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def readinto(self, buffer: Any, /) -> int:
        data = self._download.read_at(self._position, len(buffer))
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)

    def seek(self, offset: int, whence: int = io.SEEK_SET, /) -> int:
        if whence == io.SEEK_CUR:
            offset += self._position
        elif whence == io.SEEK_END:
            offset += self._download.size()
        if offset < 0:
            raise OSError("A position before the start of the file")
        self._position = offset
        return offset
