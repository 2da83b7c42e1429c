"""From what a loader is given to single sources, each with a name."""

import hashlib
import io
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any, TypeAlias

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


@dataclass(frozen=True, slots=True)
class Url:
    """Something for the service to fetch."""

    name: str
    address: str = field(repr=False)


@dataclass(frozen=True, slots=True)
class File:
    """Content that is read when its turn comes."""

    name: str
    open: Callable[[], AbstractContextManager[IO[bytes]]]
    in_folder: bool = False
    """Whether it was found rather than named, so that it may be skipped."""


@dataclass(frozen=True, slots=True)
class Skipped:
    """Something in a folder that is not loaded."""

    name: str
    reason: str


Item: TypeAlias = Url | File | Skipped


def was_found(item: Item) -> bool:
    """Whether an item comes from a folder."""
    return isinstance(item, Skipped) or (isinstance(item, File) and item.in_folder)


def _listed(sources: Sources) -> list[OneSource]:
    """Return one source or several as a list, and refuse what is no source."""
    several = isinstance(sources, Iterable) and not _is_source(sources)
    given: list[Any] = list(sources) if several else [sources]  # type: ignore[arg-type]
    for source in given:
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
    return given


def _is_source(value: object) -> bool:
    simple = isinstance(value, str | os.PathLike | bytes | bytearray | memoryview)
    return simple or hasattr(value, "read")


def expand(sources: Sources, *, recursive: bool, fs: Any) -> Iterator[Item]:
    """Yield each source in order, and for a folder what it holds, by name."""
    for source in _listed(sources):
        if isinstance(source, str) and is_url(source):
            yield Url(public_url(source.strip()), source.strip())
        elif not isinstance(source, str | os.PathLike):
            yield _in_memory(source)
        elif fs is not None:
            yield from _on_fs(fs, os.fspath(source), recursive=recursive)
        elif isinstance(source, str) and "://" in source:
            problem = "Only http(s) URLs are loaded. For other stores, pass fs=."
            yield _unreadable(public_url(source), InvalidInputError(problem))
        else:
            yield from _on_disk(Path(os.path.expanduser(source)), recursive=recursive)


def _in_memory(source: Any) -> File:
    name = getattr(source, "name", None)
    if isinstance(name, str):
        return File(well_formed(name), partial(_rewound, source))
    try:
        with _rewound(source) if hasattr(source, "read") else io.BytesIO(source) as file:
            data = binary(file.read())
    except (OSError, ValueError, InvalidInputError) as error:
        return _unreadable(f"<{type(source).__name__}>", error)
    return File(f"sha256:{hashlib.sha256(data).hexdigest()[:16]}", partial(io.BytesIO, data))


def _rewound(file: IO[bytes]) -> AbstractContextManager[IO[bytes]]:
    if file.seekable():
        file.seek(0)
    return nullcontext(file)


def _unreadable(name: str, error: Exception) -> File:
    """Keep a failure for its turn, so that the sources before it still load."""

    def fail() -> IO[bytes]:
        raise error

    return File(name, fail)


def _on_disk(path: Path, *, recursive: bool, in_folder: bool = False) -> Iterator[Item]:
    name = well_formed(str(path))
    if in_folder and path.name.startswith(_HIDDEN):
        yield Skipped(name, "hidden")
    elif not os.path.isdir(path):
        if os.path.isfile(path) or not os.path.exists(path):
            yield File(name, lambda: path.open("rb"), in_folder)
        elif in_folder:
            yield Skipped(name, "not a regular file")
        else:
            yield _unreadable(name, InvalidInputError("It is not a regular file."))
    elif in_folder and (not recursive or path.is_symlink()):
        yield Skipped(name, "a link to a folder" if recursive else "a subfolder")
    else:
        try:
            children = sorted(path.iterdir())
        except OSError as error:
            yield _unreadable(name, error)
            return
        for child in children:
            yield from _on_disk(child, recursive=recursive, in_folder=True)


def _on_fs(fs: Any, path: str, *, recursive: bool) -> Iterator[Item]:
    try:
        found = sorted(fs.find(path)) if fs.isdir(path) else None
        depth = len(PurePosixPath(fs.info(path)["name"]).parts) if found else 0
    except OSError as error:
        yield _unreadable(path, error)
        return
    if found is None:
        yield File(path, partial(fs.open, path, "rb"))
    for name in found or ():
        inside = PurePosixPath(name).parts[depth:]
        if any(part.startswith(_HIDDEN) for part in inside):
            yield Skipped(name, "hidden")
        elif len(inside) > 1 and not recursive:
            yield Skipped(name, "in a subfolder")
        else:
            yield File(name, partial(fs.open, name, "rb"), in_folder=True)


def binary(data: object) -> bytes:
    """Return what a file gave, if that is bytes."""
    if not isinstance(data, bytes):
        raise InvalidInputError("It is open as text. Open it with mode 'rb'.")
    return data
