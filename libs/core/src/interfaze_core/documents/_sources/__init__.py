"""From what a loader is given to single sources, each with a name."""

import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath
from typing import Any, Protocol, TypeAlias

from ..._errors import InvalidInputError
from ..._json import well_formed
from ..._media.attachment import Attachment
from ..._media.source import is_url
from ..._url_secrets import public_url
from . import uploads
from .files import File as File
from .files import Stored as Stored
from .read_errors import store_error
from .stores import FileSystem as FileSystem
from .stores import forget_listings, listing


class Readable(Protocol):
    """A binary stream, or a web framework's upload."""

    def read(self) -> Any:
        """Return its bytes."""


class Blob(Protocol):
    """LangChain's `Blob`."""

    def as_bytes_io(self) -> Any:
        """Open it."""


OneSource: TypeAlias = str | os.PathLike[str] | bytes | Readable | Blob | Attachment
Sources: TypeAlias = OneSource | Iterable[OneSource]
"""Paths of files or folders, http(s) URLs, bytes, binary files or uploads: one, or any number."""

# Microsoft Office keeps a lock file beside each open document.
HIDDEN = (".", "~$")


@dataclass(frozen=True, slots=True)
class Url:
    """Something for the service to fetch."""

    name: str
    address: str = field(repr=False)
    stated_type: str | None = None
    """The content type that it came with."""

    @property
    def has_secrets(self) -> bool:
        """Whether its name leaves something out."""
        return self.address != self.name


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
    if is_source(sources) or not isinstance(sources, Iterable):
        return [_checked(sources)]
    if isinstance(sources, list | tuple | set):
        for source in sources:
            _checked(source)
    return map(_checked, sources)


def _checked(source: Any) -> Any:
    if not is_source(source):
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


def is_source(value: object) -> bool:
    """Whether it is one path, URL or upload."""
    return isinstance(value, str | os.PathLike) or uploads.is_upload(value)


def expand(sources: Sources, *, recursive: bool, fs: FileSystem | None) -> Iterator[Source]:
    """Yield each source in order, and for a folder what it holds, by name.

    Each is taken when it is asked for. Only the names in the folders being walked are held.
    """
    if getattr(fs, "asynchronous", False):
        raise InvalidInputError(
            "fs was made with asynchronous=True, but files are read in threads. "
            "Make it without that, for async loads too."
        )
    for given in _each(sources):
        source = uploads.url_of(given) or given
        if isinstance(source, str) and is_url(source):
            yield Url(public_url(source.strip()), source.strip(), uploads.type_of(given))
        elif not isinstance(source, str | os.PathLike):
            yield _upload(source)
        elif fs is not None:
            yield from _on_fs(fs, os.fspath(source), recursive=recursive)
        elif isinstance(source, str) and "://" in source:
            problem = "Only http(s) URLs are loaded. For other stores, pass fs=."
            yield Unreadable(public_url(source), InvalidInputError(problem))
        else:
            yield from _on_disk(Path(os.path.expanduser(source)), recursive=recursive)


def _upload(source: Any) -> File | Unreadable:
    try:
        return uploads.take(source)
    # A stream raises whatever its connection does.
    except Exception as error:
        return Unreadable(uploads.name_of(source) or f"<{type(source).__name__}>", error)


def _on_disk(path: Path, *, recursive: bool, in_folder: bool = False) -> Iterator[Source]:
    name = well_formed(str(path))
    if in_folder and path.name.startswith(HIDDEN):
        yield Skipped(name, "hidden")
    elif not os.path.isdir(path):
        yield _file_on_disk(name, path, in_folder)
    elif in_folder and not recursive:
        yield Skipped(name, "a subfolder")
    elif in_folder and path.is_symlink():
        yield Skipped(name, "a link to a folder")
    else:
        yield from _children_on_disk(name, path, recursive=recursive)


def _file_on_disk(name: str, path: Path, in_folder: bool) -> Source:
    """A missing file fails in its turn. A pipe or a device could block for good."""
    if os.path.isfile(path) or not os.path.exists(path):
        return File(name, path, in_folder)
    if in_folder:
        return Skipped(name, "not a regular file")
    return Unreadable(name, InvalidInputError("It is not a regular file."))


def _children_on_disk(name: str, folder: Path, *, recursive: bool) -> Iterator[Source]:
    try:
        children = sorted(os.listdir(folder))
    except OSError as error:
        yield Unreadable(name, error)
        return
    for child in children:
        yield from _on_disk(folder / child, recursive=recursive, in_folder=True)


def _on_fs(fs: FileSystem, path: str, *, recursive: bool) -> Iterator[Source]:
    try:
        forget_listings(fs, path)
        folder = fs.info(path)["name"] if fs.isdir(path) else None
    # A file system raises whatever its own client does.
    except Exception as error:
        yield Unreadable(path, store_error(error))
        return
    if folder is None:
        yield File(path, Stored(fs, path))
        return
    depth = len(PurePosixPath(folder).parts)
    for found in _files_below(fs, path, folder):
        inside = PurePosixPath(found.name).parts[depth:]
        if any(part.startswith(HIDDEN) for part in inside):
            yield Skipped(found.name, "hidden")
        elif inside and not recursive and (len(inside) > 1 or isinstance(found, Unreadable)):
            yield Skipped(found.name, "in a subfolder")
        else:
            yield found


def _files_below(fs: FileSystem, path: str, folder: str) -> Iterator[File | Unreadable]:
    """`folder` is the file system's own name for the path."""
    try:
        names = sorted(_names_in(fs, path))
    except Exception as error:
        yield Unreadable(path, store_error(error))
        return
    for name in names:
        if not name.endswith("/"):
            yield File(name, Stored(fs, name), in_folder=True)
        elif name.strip("/") != folder.strip("/"):  # Some stores list a folder in itself.
            yield from _files_below(fs, name.rstrip("/"), name)


def _names_in(fs: FileSystem, folder: str) -> Iterable[str]:
    """Name what a folder holds. A subfolder's name ends in a slash."""
    with suppress(NotImplementedError):
        if hasattr(fs, "ls"):
            return [
                entry["name"].rstrip("/") + "/" if entry["type"] == "directory" else entry["name"]
                for entry in listing(fs, folder)
                if not (entry["type"] == "directory" and entry.get("islink"))
            ]
    # A program's own file system may have only this, which holds all names at once.
    return fs.find(folder)
