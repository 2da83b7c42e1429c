"""Walks a path, on disk or on an fsspec file system, in the order of its names."""

import os
from collections.abc import Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import Path, PurePosixPath
from typing import Any

from ..._errors import InvalidInputError
from ..._json import well_formed
from .files import File, Stored
from .kinds import Skipped, Source, Unreadable
from .read_errors import store_error
from .stores import FileSystem, forget_listings, listing

HIDDEN = (".", "~$")
"""How hidden names begin. Microsoft Office keeps a `~$` lock file beside each open document."""


def walk_disk(path: Path, *, recursive: bool, in_folder: bool = False) -> Iterator[Source]:
    """Yield the file at a path, or what the folder there holds."""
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
    # A missing file fails when its turn comes to be read.
    if os.path.isfile(path) or not os.path.exists(path):
        return File(name, path, in_folder)
    # Reading a pipe or a device could block for good.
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
        yield from walk_disk(folder / child, recursive=recursive, in_folder=True)


def walk_store(fs: FileSystem, path: str, *, recursive: bool) -> Iterator[Source]:
    """Yield the file at a path of a file system, or what the folder there holds."""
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
        elif not recursive and _is_in_subfolder(found, inside):
            yield Skipped(found.name, "in a subfolder")
        else:
            yield found


def _is_in_subfolder(found: File | Unreadable, inside: tuple[str, ...]) -> bool:
    """`inside` is its path below the folder. What is unreadable is a folder itself."""
    if isinstance(found, Unreadable):
        return len(inside) > 0
    return len(inside) > 1


def _files_below(fs: FileSystem, path: str, folder: str) -> Iterator[File | Unreadable]:
    """Yield the files at any depth. `folder` is the file system's own name for the path."""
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
            return list(_entry_names(listing(fs, folder)))
    # A program's own file system may have only this, which holds all names at once.
    return fs.find(folder)


def _entry_names(entries: list[Mapping[str, Any]]) -> Iterator[str]:
    for entry in entries:
        if entry["type"] != "directory":
            yield entry["name"]
        elif not entry.get("islink"):  # A link to a folder could lead in a circle.
            yield entry["name"].rstrip("/") + "/"
