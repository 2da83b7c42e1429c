"""A forked child has none of its parent's other threads, so a lock that one held stays taken."""

import functools
import os
import threading
from typing import TYPE_CHECKING


def lock_that_a_fork_waits_for() -> "threading.RLock":
    """Return a lock that is free in every child. It lasts for good, so make one for a module."""
    lock = threading.RLock()
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(
            before=lock.acquire, after_in_parent=lock.release, after_in_child=lock.release
        )
    return lock


if TYPE_CHECKING:
    from functools import cached_property as cached_property
else:

    class cached_property(functools.cached_property):
        """Without the lock that Python 3.11 shares among all of a class's objects."""

        def __get__(self, instance, owner=None):
            if instance is None:
                return self
            return vars(instance).setdefault(self.attrname, self.func(instance))
