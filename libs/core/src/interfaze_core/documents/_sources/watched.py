"""Notices that a file on disk is written while it loads."""

import hashlib
import os
from pathlib import Path
from typing import IO

from .read_errors import changed_error


class Watched:
    """A path that is to hold what it held when it was first opened."""

    def __init__(self, path: Path) -> None:
        self.sha256: str | None = None
        """The digest of its content, once that has been read whole."""
        self._path = path
        self._seen: os.stat_result | None = None
        self._has_changed = False

    def stream(self) -> IO[bytes]:
        """Return the file at its start."""
        self.check()
        self._seen = self._seen or self._path.stat()
        return self._path.open("rb")

    def check(self) -> None:
        """Raise if what has been read so far may not all be of one version."""
        try:
            if self._seen and not self._has_changed and not self._is_unchanged_since(self._seen):
                self._has_changed = True
        except FileNotFoundError:
            self._has_changed = True
        if self._has_changed:
            raise changed_error()

    def _is_unchanged_since(self, seen: os.stat_result) -> bool:
        now = self._path.stat()
        if (now.st_size, now.st_mtime_ns) != (seen.st_size, seen.st_mtime_ns):
            return False
        if now.st_ctime_ns == seen.st_ctime_ns or self.sha256 is None:
            return True
        # Only its ctime is new. That comes of a copy that kept the date, but also of new
        # permissions or a tag, so the content decides.
        with self._path.open("rb") as file:
            if hashlib.file_digest(file, "sha256").hexdigest() != self.sha256:
                return False
        self._seen = now
        return True
