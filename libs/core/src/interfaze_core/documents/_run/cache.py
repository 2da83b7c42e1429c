"""Keeps the service's results in `cache_dir`.

This is a stored format. An entry is a file of two lines: a header with `version`, `key` and the
`sha256` of the second line, then the list of results as the service sent them. Passages are made
anew from those, so a change in how they are made needs no new version.

Version 2 is at `<the key's first two characters>/<key>.jsonl`. Version 1, which is still read, is
at `<key>.jsonl`.

Entries for some of a PDF's pages also have an index, in `<two characters>/<the PDF's key>.pages/`:
an empty file for each entry, with a name like `1-6,9`. So no two writers change the same file.
"""

import hashlib
import json
from contextlib import suppress
from pathlib import Path
from typing import Any

from ... import _json
from ..._errors import InvalidInputError
from ..._url_secrets import without_login
from .folders import RemoteFolder, open_folder

_VERSION = 2


class Cache:
    """A folder of entries, which any number of threads, processes and machines may share.

    A file system raises whatever its own client does, and reading passes that on.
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
        failure = None
        for version in (_VERSION, 1):
            try:
                entry = self._folder.read(_name(key, version))
            except FileNotFoundError:
                continue
            except Exception as error:
                failure = failure or error
                continue
            with suppress(ValueError, TypeError):
                header, body = entry.splitlines()
                if _json.loads(header) == _header(key, body, version):
                    return list(_json.loads(body))
        if failure:
            raise failure
        return None

    def is_only_a_miss(self, failure: Exception, written_key: str) -> bool:
        """Say whether a failure to read was none: S3 hides a miss from those who may not list."""
        if isinstance(self._folder, RemoteFolder) and isinstance(failure, PermissionError):
            with suppress(Exception):
                return self.get(written_key) is not None
        return False

    def index(self, key: str) -> list[str]:
        """Return the groups of pages that were entered for a PDF."""
        try:
            return self._folder.names_in(_index_name(key))
        except FileNotFoundError:
            return []

    def add_to_index(self, key: str, pages: str) -> None:
        """Enter a group of pages. If that fails, the same request still finds its entry."""
        with suppress(Exception):
            self._folder.write(f"{_index_name(key)}/{pages.replace(' ', '')}", b"")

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


def _index_name(key: str) -> str:
    return f"{key[:2]}/{key}.pages"


def _header(key: str, body: bytes, version: int) -> dict[str, Any]:
    return {"version": version, "key": key, "sha256": hashlib.sha256(body).hexdigest()}
