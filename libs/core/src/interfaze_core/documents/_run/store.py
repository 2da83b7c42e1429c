"""The results that need no request: those in the cache, and those that this run has paid for."""

import json
import sqlite3
import threading
import zlib
from contextlib import suppress
from dataclasses import replace
from typing import Any

from ..._tasks.reader import Attempts, FoundNothing, OnTrial
from ..._tasks.requests import TaskRequest
from ..._url_secrets import without_login
from .._stages import Answer, IndexQuery, Part
from .cache import Cache
from .settings import CachedSettings, PacedSettings

# An earlier release could take a guard's verdict for a result, and cache it.
_GUARD_VERDICT = ["safe"]
# 1 GB, in SQLite's pages.
_MOST_PAGES_OF_4_KB = 2**18


class SourceState:
    """How the cache has served one source."""

    def __init__(self) -> None:
        self.read_failure: Exception | None = None
        self.warning_due = threading.Semaphore()
        """Taken by the one answer that tells of the failure."""


class Store:
    """Finds and keeps the answers of one run, in any thread."""

    def __init__(self, settings: PacedSettings, *, read_only: bool = False) -> None:
        location = settings.cache_dir if isinstance(settings, CachedSettings) else None
        self._cache = Cache(location, read_only=read_only) if location else None
        self._reads_cache = not settings.bypass_cache
        self._this_run = _RunResults()

    def find(self, part: Part, state: SourceState) -> Answer | None:
        """Return a part's answer, if there is one."""
        if found := self._this_run.get(part.key):
            return _answer(part, *found)
        results = self._read(part, state)
        if results and isinstance(part.request, TaskRequest):
            results = part.request.fit_to_keep(results)
        if results is None or results == _GUARD_VERDICT:
            return None
        if not results and not part.may_be_wordless:
            return None
        return Answer(part.place, results)

    def keep(self, part: Part, state: SourceState, attempts: Attempts) -> Answer:
        """Keep what a request brought, and return it as the part's answer."""
        answer = self._keep(part, attempts)
        failure = state.read_failure
        if not (failure and self._cache) or self._cache.is_only_a_miss(failure, part.key):
            return answer
        if not state.warning_due.acquire(blocking=False):
            return answer
        problem = without_login(str(failure) or repr(failure))
        warning = f"The cache could not be read, so it may have been paid for again: {problem}."
        return replace(answer, cache_warnings=(*answer.cache_warnings, warning))

    def _read(self, part: Part, state: SourceState) -> list[Any] | None:
        if not (self._cache and self._reads_cache):
            return None
        try:
            if isinstance(part, IndexQuery):
                return self._cache.index(part.key)
            return self._cache.get(part.key)
        except Exception as error:
            state.read_failure = error.with_traceback(None)
            return None

    def _keep(self, part: Part, attempts: Attempts) -> Answer:
        results, warning = attempts
        answer = _answer(part, results, warning)
        is_wordless = part.may_be_wordless and isinstance(attempts, FoundNothing)
        # What failed in part, or came back empty for no good reason, may do better in the next run.
        is_whole = (results or is_wordless) and not warning
        if self._cache and is_whole and not isinstance(attempts, OnTrial):
            if problem := self._cache.put(part.key, results):
                failure = f"Its result could not be cached: {problem}."
                answer = replace(answer, cache_warnings=(failure,))
            else:
                if part.indexed_as:
                    self._cache.add_to_index(*part.indexed_as)
                if self._reads_cache:
                    return answer
        self._this_run.put(part.key, Attempts(results, warning))
        return answer

    def close(self) -> None:
        """Forget what only this run knows. The cache still takes late answers."""
        self._this_run.close()


def _answer(part: Part, results: list[Any], warning: str | None) -> Answer:
    return Answer(part.place, results, (warning,) if warning else ())


class _RunResults:
    """Results in SQLite's temporary database: 2 MB of memory, then a file that has no name.

    If it is full or closed, an equal file costs a request, so its errors are passed over.
    """

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._database = sqlite3.connect("", check_same_thread=False, isolation_level=None)
        self._database.execute(f"PRAGMA max_page_count = {_MOST_PAGES_OF_4_KB}")
        self._database.execute("CREATE TABLE results (key TEXT PRIMARY KEY, data BLOB)")

    def get(self, key: str) -> Attempts | None:
        row = None
        with self._lock, suppress(sqlite3.Error):
            query = "SELECT data FROM results WHERE key = ?"
            row = self._database.execute(query, (key,)).fetchone()
        return Attempts(*json.loads(zlib.decompress(row[0]))) if row else None

    def put(self, key: str, attempts: Attempts) -> None:
        data = zlib.compress(json.dumps(attempts).encode(), level=1)
        with self._lock, suppress(sqlite3.Error):
            self._database.execute("REPLACE INTO results VALUES (?, ?)", (key, data))

    def close(self) -> None:
        with self._lock:
            self._database.close()
