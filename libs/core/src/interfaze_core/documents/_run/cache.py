"""Keeps the service's results on disk.

This is a stored format. Version 1 is a file `<key>.jsonl` of two lines: a header with `version`,
`key` and the `sha256` of the second line, then the list of results as the service sent them.
Passages are made anew from those, so a change in how they are made needs no new version.
"""

import hashlib
import json
import os
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any

from ... import _json
from ..._errors import InvalidInputError

_VERSION = 1


class Cache:
    """A folder of entries, which any number of threads and processes may share."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder.expanduser()
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InvalidInputError(f"cache_dir cannot be used as a folder: {error}.") from None

    def get(self, key: str) -> list[Any] | None:
        """Return an entry's results, or `None` if it is missing, damaged or of another version."""
        try:
            header, body = self._path(key).read_bytes().splitlines()
            return list(_json.loads(body)) if _json.loads(header) == _header(key, body) else None
        except (OSError, ValueError):
            return None

    def put(self, key: str, results: list[Any]) -> None:
        """Write an entry whole or not at all, or raise `OSError`."""
        body = json.dumps(results, separators=(",", ":")).encode()
        handle, temporary = tempfile.mkstemp(dir=self._folder, prefix=".", suffix=".tmp")
        try:
            with open(handle, "wb") as file:
                file.write(b"%s\n%s\n" % (json.dumps(_header(key, body)).encode(), body))
            os.replace(temporary, self._path(key))
        finally:
            with suppress(FileNotFoundError):
                os.unlink(temporary)

    def _path(self, key: str) -> Path:
        return self._folder / f"{key}.jsonl"


def _header(key: str, body: bytes) -> dict[str, Any]:
    return {"version": _VERSION, "key": key, "sha256": _digest(body)}


def _digest(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
