"""Lets a loader go through an iterator of sources more than once, in flat memory."""

import os
import pickle
import tempfile
import threading
import weakref
from collections.abc import Iterator
from pathlib import Path
from typing import Any

_IN_MEMORY = 2**20
_END = object()


class Replay:
    """Takes from an iterator only when asked, and notes what it took in a temporary file."""

    def __init__(self, sources: Iterator[Any]) -> None:
        self._sources = sources
        self._notes = tempfile.SpooledTemporaryFile(_IN_MEMORY)  # noqa: SIM115
        self._objects: list[Any] = []  # Such as open files, which cannot be written down.
        self._failure: BaseException | None = None
        self._lock = threading.Lock()
        weakref.finalize(self, self._notes.close)

    def __iter__(self) -> Iterator[Any]:
        position = 0
        while True:
            with self._lock:
                if position < self._notes.seek(0, os.SEEK_END):
                    self._notes.seek(position)
                    noted = pickle.load(self._notes)
                    source = self._objects[noted] if isinstance(noted, int) else noted
                elif (source := self._take()) is _END:
                    return
                position = self._notes.tell()
            yield source

    def __reduce__(self) -> tuple[Any, ...]:
        return list, (), None, iter(self)

    def _take(self) -> Any:
        # A generator that has raised looks finished, which would cut the next load short.
        if self._failure:
            raise self._failure
        try:
            source = next(self._sources, _END)
        except BaseException as error:
            self._failure = error
            raise
        if isinstance(source, str | bytes | Path):
            pickle.dump(source, self._notes)
        elif source is not _END:
            pickle.dump(len(self._objects), self._notes)
            self._objects.append(source)
        return source
