"""From what a loader is given to single sources, each with a name.

`expand` turns each URL, path or upload into the kinds in `kinds.py`. `folders.py` walks a path, and
`uploads.py` copies a stream. A `File` (`files.py`) reads the same wherever its content is: on disk
(`watched.py`), in a store (`stores.py`), or in a temporary file (`scratch.py`).
"""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any, Protocol, TypeAlias

from ..._errors import InvalidInputError
from ..._media.attachment import Attachment
from ..._media.source import is_url
from ..._url_secrets import public_url
from . import uploads
from .files import File as File
from .files import Stored as Stored
from .folders import walk_disk, walk_store
from .kinds import Skipped as Skipped
from .kinds import Source as Source
from .kinds import Unreadable as Unreadable
from .kinds import Url as Url
from .kinds import was_found as was_found
from .stores import FileSystem as FileSystem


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


def _check_all(sources: Sources) -> Iterable[OneSource]:
    """Return the sources, checked. A collection is checked at once, and an iterator as it goes."""
    if is_source(sources) or not isinstance(sources, Iterable):
        return [_check_one(sources)]
    if isinstance(sources, list | tuple | set):
        for source in sources:
            _check_one(source)
    return map(_check_one, sources)


def _check_one(source: Any) -> Any:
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
    for given in _check_all(sources):
        yield from _expand_one(given, recursive=recursive, fs=fs)


def _expand_one(given: OneSource, *, recursive: bool, fs: FileSystem | None) -> Iterator[Source]:
    source = uploads.url_of(given) or given
    if isinstance(source, str) and is_url(source):
        address = source.strip()
        yield Url(public_url(address), address, uploads.type_of(given))
    elif not isinstance(source, str | os.PathLike):
        yield _take_upload(source)
    elif fs is not None:
        yield from walk_store(fs, os.fspath(source), recursive=recursive)
    elif isinstance(source, str) and "://" in source:
        problem = "Only http(s) URLs are loaded. For other stores, pass fs=."
        yield Unreadable(public_url(source), InvalidInputError(problem))
    else:
        yield from walk_disk(Path(os.path.expanduser(source)), recursive=recursive)


def _take_upload(source: Any) -> File | Unreadable:
    try:
        return uploads.take(source)
    # A stream raises whatever its connection does.
    except Exception as error:
        return Unreadable(uploads.name_of(source) or f"<{type(source).__name__}>", error)
