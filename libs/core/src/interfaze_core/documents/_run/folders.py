"""Where a cache's files are: on this machine, or behind an fsspec URL."""

import os
import re
import time
import uuid
from contextlib import suppress
from itertools import islice
from pathlib import Path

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
        self._path = path.rstrip("/")

    def prepare(self) -> None:
        """Make the folder."""
        self._fs.makedirs(self._path, exist_ok=True)

    def read(self, name: str) -> bytes:
        """Return a file's content."""
        return bytes(self._fs.cat_file(f"{self._path}/{name}"))

    def write(self, name: str, data: bytes) -> None:
        """Write a file."""
        target = f"{self._path}/{name}"
        self._fs.makedirs(target.rpartition("/")[0], exist_ok=True)
        self._fs.pipe_file(target, data)


def open_folder(location: Path | str) -> LocalFolder | RemoteFolder:
    """Return the folder at a path or URL. Nothing is written."""
    if isinstance(location, str) and "://" in (location := location.removeprefix("file://")):
        return RemoteFolder(location)
    return LocalFolder(Path(location))


def without_login(text: str) -> str:
    """Return a text whose URLs have no password and no query."""
    text = re.sub(r"(?<=://)[^/:@\s]*:[^/\s]*@", "", text)
    return re.sub(r"(://[^?\s]*)\?\S*", r"\1", text)
