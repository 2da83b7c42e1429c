"""From what a loader is given to single sources, each with a name."""

import hashlib
import io
import os
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import IO, Any, Protocol, TypeAlias

from .._errors import InvalidInputError
from .._json import well_formed
from .._media import types
from .._media.source import is_url
from ._urls import public_url

OneSource: TypeAlias = str | os.PathLike[str] | bytes | IO[bytes]
Sources: TypeAlias = OneSource | Iterable[OneSource]
"""Paths of files or folders, http(s) URLs, bytes or binary files: one, or any number."""

FILE_SUFFIXES = tuple(
    f".{extension}"
    for mime, extensions in types.ACCEPTED.items()
    if not types.is_text(mime)
    for extension in extensions
)
"""The suffixes of the images, documents, recordings and videos that the service reads."""

# Microsoft Office keeps a lock file beside each open document.
_HIDDEN = (".", "~$")
_ONE_READ = 2**20


@dataclass(frozen=True, slots=True)
class Url:
    """Something for the service to fetch."""

    name: str
    address: str = field(repr=False)

    @property
    def has_secrets(self) -> bool:
        """Whether its name leaves something out."""
        return self.address != self.name


class FileSystem(Protocol):
    """What is used of an fsspec file system."""

    def open(self, path: str, mode: str, /) -> Any:
        """Open a file."""

    def isdir(self, path: str, /) -> bool:
        """Say whether a path is a folder."""

    def ls(self, path: str, /, detail: bool) -> Iterable[Mapping[str, Any]]:
        """Describe what a folder holds."""

    def info(self, path: str, /) -> Mapping[str, Any]:
        """Describe a path."""


@dataclass(frozen=True, slots=True)
class Stored:
    """A file on an fsspec file system."""

    fs: FileSystem
    path: str


@dataclass(frozen=True, slots=True)
class File:
    """Content that is read when its turn comes."""

    name: str
    content: Path | Stored | bytes | IO[bytes] = field(repr=False)
    in_folder: bool = False
    """Whether it was found rather than named, so that it may be skipped."""

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """Give the file at its start. A failure to open or read it is an `InvalidInputError`."""
        content = self.content
        try:
            if isinstance(content, Path):
                with content.open("rb") as file:
                    yield file
            elif isinstance(content, Stored):
                with content.fs.open(content.path, "rb") as file:
                    yield file
            elif isinstance(content, bytes):
                yield io.BytesIO(content)
            else:
                if content.seekable():
                    content.seek(0)
                yield content
        except FileNotFoundError:
            raise InvalidInputError("It does not exist. Check the path.") from None
        except (OSError, ValueError) as error:
            raise InvalidInputError(f"It cannot be read: {error}.") from None

    def read(self, max_bytes: int = sys.maxsize) -> bytes:
        """Return all of it, unless it is over the limit."""
        data = io.BytesIO()
        with self.open() as file:
            while data.tell() <= max_bytes and (more := binary(file.read(_ONE_READ))):
                data.write(more)
        if data.tell() > max_bytes:
            raise InvalidInputError(
                f"It is over the limit of {max_bytes:,} bytes. "
                "Give its URL, or raise max_file_bytes."
            )
        return data.getvalue()


@dataclass(frozen=True, slots=True)
class Skipped:
    """Something in a folder that is not loaded."""

    name: str
    reason: str


@dataclass(frozen=True, slots=True)
class Unreadable:
    """A failure that is kept for its turn, so that the sources before it still load."""

    name: str
    error: Exception


Source: TypeAlias = Url | File | Skipped | Unreadable


def was_found(item: Source) -> bool:
    """Whether an item comes from a folder."""
    return isinstance(item, Skipped) or (isinstance(item, File) and item.in_folder)


def _each(sources: Sources) -> Iterable[OneSource]:
    """Return one source or several, checked: a collection at once, and others as they come."""
    if _is_source(sources) or not isinstance(sources, Iterable):
        return [_checked(sources)]
    if isinstance(sources, list | tuple | set):
        for source in sources:
            _checked(source)
    return map(_checked, sources)


def _checked(source: Any) -> Any:
    if not _is_source(source):
        raise InvalidInputError(
            f"A {type(source).__name__} is not a source. "
            "Give a path, a folder, an http(s) URL, bytes or a binary file."
        )
    # An empty path would mean the working directory, and upload all of it.
    if isinstance(source, str) and not source.strip():
        raise InvalidInputError("A source is an empty string. Give a path or a URL.")
    if isinstance(source, str) and source.startswith("data:"):
        raise InvalidInputError("A data URI is not a source. Give the file's bytes.")
    return source


def _is_source(value: object) -> bool:
    simple = isinstance(value, str | os.PathLike | bytes | bytearray | memoryview)
    return simple or hasattr(value, "read")


def expand(sources: Sources, *, recursive: bool, fs: FileSystem | None) -> Iterator[Source]:
    """Yield each source in order, and for a folder what it holds, by name.

    Each is taken when it is asked for. Only the names in the folders being walked are held.
    """
    for source in _each(sources):
        if isinstance(source, str) and is_url(source):
            yield Url(public_url(source.strip()), source.strip())
        elif not isinstance(source, str | os.PathLike):
            yield _in_memory(source)
        elif fs is not None:
            yield from _on_fs(fs, os.fspath(source), recursive=recursive)
        elif isinstance(source, str) and "://" in source:
            problem = "Only http(s) URLs are loaded. For other stores, pass fs=."
            yield Unreadable(public_url(source), InvalidInputError(problem))
        else:
            yield from _on_disk(Path(os.path.expanduser(source)), recursive=recursive)


def _in_memory(source: Any) -> File | Unreadable:
    name = getattr(source, "name", None)
    if isinstance(name, str):
        return File(well_formed(name), source)
    try:
        data = File("", source).read() if hasattr(source, "read") else bytes(source)
    except InvalidInputError as error:
        return Unreadable(f"<{type(source).__name__}>", error)
    return File(f"sha256:{hashlib.sha256(data).hexdigest()[:16]}", data)


def _on_disk(path: Path, *, recursive: bool, in_folder: bool = False) -> Iterator[Source]:
    name = well_formed(str(path))
    if in_folder and path.name.startswith(_HIDDEN):
        yield Skipped(name, "hidden")
    elif not os.path.isdir(path):
        if os.path.isfile(path) or not os.path.exists(path):
            yield File(name, path, in_folder)
        elif in_folder:
            yield Skipped(name, "not a regular file")
        else:
            yield Unreadable(name, InvalidInputError("It is not a regular file."))
    elif in_folder and (not recursive or path.is_symlink()):
        yield Skipped(name, "a link to a folder" if recursive else "a subfolder")
    else:
        try:
            children = sorted(os.listdir(path))
        except OSError as error:
            yield Unreadable(name, error)
            return
        for child in children:
            yield from _on_disk(path / child, recursive=recursive, in_folder=True)


def _on_fs(fs: FileSystem, path: str, *, recursive: bool) -> Iterator[Source]:
    try:
        if not fs.isdir(path):
            yield File(path, Stored(fs, path))
            return
        depth = None
        for name in _files_below(fs, path):
            if depth is None:
                depth = len(PurePosixPath(fs.info(path)["name"]).parts)
            inside = PurePosixPath(name).parts[depth:]
            if any(part.startswith(_HIDDEN) for part in inside):
                yield Skipped(name, "hidden")
            elif len(inside) > 1 and not recursive:
                yield Skipped(name, "in a subfolder")
            else:
                yield File(name, Stored(fs, name), in_folder=True)
    except OSError as error:
        yield Unreadable(path, error)


def _files_below(fs: FileSystem, folder: str) -> Iterator[str]:
    names = sorted(
        entry["name"].rstrip("/") + "/" if entry["type"] == "directory" else entry["name"]
        for entry in fs.ls(folder, detail=True)
        if not (entry["type"] == "directory" and entry.get("islink"))
    )
    for name in names:
        if not name.endswith("/"):
            yield name
        elif name.strip("/") != folder.strip("/"):  # Some stores list a folder in itself.
            yield from _files_below(fs, name.rstrip("/"))


def binary(data: object) -> bytes:
    """Return what a file gave, if that is bytes."""
    if not isinstance(data, bytes):
        raise InvalidInputError("It is open as text. Open it with mode 'rb'.")
    return data
