"""Where a cache's files are: on this machine, or behind an fsspec URL."""

import os
import re
import time
import uuid
from contextlib import suppress
from itertools import islice
from pathlib import Path, PurePosixPath

from .._sources.stores import forget_listings, listing

_STALE_SECONDS = 3600
# Temporary files stand beside 256 folders, unless version 1 has left its entries there too.
_MOST_NAMES_TO_SWEEP = 5000


class LocalFolder:
    """A folder whose files are written whole or not at all."""

    def __init__(self, path: Path) -> None:
        self._path = path.expanduser()

    def prepare(self) -> None:
        """Make the folder, and clear what killed processes left half written."""
        self._path.mkdir(parents=True, exist_ok=True)
        with suppress(OSError), os.scandir(self._path) as names:
            for found in islice(names, _MOST_NAMES_TO_SWEEP):
                if re.fullmatch(r"\.\w+\.tmp", found.name):
                    with suppress(OSError):
                        if found.stat().st_mtime < time.time() - _STALE_SECONDS:
                            os.unlink(found)

    def read(self, name: str) -> bytes:
        """Return a file's content."""
        return (self._path / name).read_bytes()

    def names_in(self, name: str) -> list[str]:
        """Return the names in a subfolder."""
        return os.listdir(self._path / name)

    def write(self, name: str, data: bytes) -> None:
        """Write a file, with the permissions that the umask leaves."""
        target, temporary = self._path / name, self._path / f".{uuid.uuid4().hex}.tmp"
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            temporary.write_bytes(data)
            os.replace(temporary, target)
        finally:
            temporary.unlink(missing_ok=True)


class RemoteFolder:
    """A folder on an fsspec file system. Object stores write a file whole or not at all."""

    def __init__(self, url: str) -> None:
        import fsspec

        self._fs, path = fsspec.core.url_to_fs(url)
        self._path: str = path.rstrip("/")

    def prepare(self) -> None:
        """Make the folder where there are folders, and else see that the store can be asked."""
        if self._path.startswith("/"):
            self._fs.makedirs(self._path, exist_ok=True)
        else:
            with suppress(OSError):  # That is an answer, unlike the lack of a login.
                self.read("none")

    def read(self, name: str) -> bytes:
        """Return a file's content."""
        forget_listings(self._fs, f"{self._path}/{name}")
        return bytes(self._fs.cat_file(f"{self._path}/{name}"))

    def names_in(self, name: str) -> list[str]:
        """Return the names in a subfolder."""
        entries = listing(self._fs, f"{self._path}/{name}")
        return [PurePosixPath(entry["name"]).name for entry in entries]

    def write(self, name: str, data: bytes) -> None:
        """Write a file. A store has no folders to make, and asking for one makes a bucket."""
        target = f"{self._path}/{name}"
        try:
            self._fs.pipe_file(target, data)
        except Exception:
            bucket = self._path.partition("/")[0]
            if bucket and not self._fs.exists(bucket):
                raise
            self._fs.makedirs(target.rpartition("/")[0], exist_ok=True)
            self._fs.pipe_file(target, data)


def open_folder(location: Path | str) -> LocalFolder | RemoteFolder:
    """Return the folder at a path or URL. Nothing is written."""
    if isinstance(location, str) and "://" in (location := location.removeprefix("file://")):
        return RemoteFolder(location)
    return LocalFolder(Path(location))
