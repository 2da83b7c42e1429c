"""Counts the calls in progress of all this process's runs, which share a keyless limit."""

import os

from ..._forks import lock_that_a_fork_waits_for
from ..._settings import Settings

_lock = lock_that_a_fork_waits_for()


class InProgress:
    """The calls to one server."""

    def __init__(self) -> None:
        self.count = 0
        self.ended = 0
        """How many calls have given up a slot."""

    def start(self) -> None:
        """Note that a call is being sent."""
        with _lock:
            self.count += 1

    def end(self, *, had_slot: bool) -> None:
        """Note that a call has ended."""
        with _lock:
            self.ended += had_slot
            self.count -= 1


_by_access: dict[tuple[str | None, bool], InProgress] = {}
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_by_access.clear)


def calls_in_progress(settings: Settings) -> InProgress:
    """Return the count that calls with these settings share."""
    return _by_access.setdefault((settings.base_url, settings.keyless), InProgress())
