"""Keeps the service's results in `cache_dir`.

This is a stored format. An entry is a file of two lines: a header with `version`, `key` and the
`sha256` of the second line, then the list of results as the service sent them. Passages are made
anew from those, so a change in how they are made needs no new version.

Version 2 is at `<the key's first two characters>/<key>.jsonl`. Version 1, which is still read, is
at `<key>.jsonl`.
"""

import hashlib
import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from ... import _json
from ..._errors import InvalidInputError
from .folders import open_folder, without_login

_VERSION = 2


class Cache:
    """A folder of entries, which any number of threads, processes and machines may share.

    A file system raises whatever its own client does, so any error is caught here.
    """

    def __init__(self, location: Path | str, *, read_only: bool = False) -> None:
        try:
            self._folder = open_folder(location)
            if not read_only:
                self._folder.prepare()
        except Exception as error:
            problem = without_login(str(error))
            raise InvalidInputError(f"cache_dir cannot be used as a folder: {problem}.") from None

    def get(self, key: str) -> list[Any] | None:
        """Return an entry's results, or `None` if it is missing, damaged or of a later version."""
        for version in (_VERSION, 1):
            with suppress(Exception):
                header, body = self._folder.read(_name(key, version)).splitlines()
                if _json.loads(header) == _header(key, body, version):
                    return list(_json.loads(body))
        return None

    def put(self, key: str, results: list[Any]) -> str | None:
        """Write an entry. If that fails, return why."""
        body = json.dumps(results, separators=(",", ":")).encode()
        header = json.dumps(_header(key, body, _VERSION)).encode()
        try:
            self._folder.write(_name(key, _VERSION), b"%s\n%s\n" % (header, body))
        except Exception as error:
            return without_login(str(error) or repr(error))
        return None


def _name(key: str, version: int) -> str:
    return f"{key}.jsonl" if version == 1 else f"{key[:2]}/{key}.jsonl"


def _header(key: str, body: bytes, version: int) -> dict[str, Any]:
    return {"version": version, "key": key, "sha256": hashlib.sha256(body).hexdigest()}
