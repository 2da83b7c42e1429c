"""The one place through which the usage of every chat request passes, exactly once.

A request belongs to the meters that are active where it starts, even if it ends after their blocks.
A worker thread sees them only if it runs in a copy of its caller's context.
"""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Any, TypeAlias

from ._reply.usage import add_usage
from ._settings import Settings

OnEnd: TypeAlias = Callable[[dict[str, Any] | None, Exception | None], None]
Tracer: TypeAlias = Callable[[Settings, str, str | None], OnEnd | None]

tracers: list[Tracer] = []
"""What `Call.add_tracer` was given. Unlike a meter, a tracer hears of the whole process."""


class Meter:
    """Sums up requests. A subclass can refuse them, or keep more detail."""

    def __init__(self) -> None:
        self.requests = 0
        """How many have ended, in whatever way. Each retry is one."""
        self.unreported = 0
        """How many of those brought no usage."""
        self.usage: dict[str, Any] | None = None
        """The sum of the token counts, in OpenAI's form."""
        self.is_stranded = False
        """Whether its block has ended, but could not take it out of the context that began it."""
        self._lock = threading.Lock()

    def before_request(self, model: str, task: str | None) -> None:
        """Hear that a request is about to be sent. An error raised here stops it."""

    def record(self, model: str, task: str | None, usage: dict[str, Any] | None) -> None:
        """Count a request that has ended. `model` is the one that was asked for."""
        with self._lock:
            self.requests += 1
            self.unreported += usage is None
            self.usage = add_usage(self.usage, usage)

    def record_cache_hit(self) -> None:
        """Hear that a stored result has saved a request."""


_active: ContextVar[tuple[Meter, ...]] = ContextVar("interfaze_meters", default=())


def active_meters() -> tuple[Meter, ...]:
    """Return the meters of the blocks around the caller, the outermost first."""
    return tuple(meter for meter in _active.get() if not meter.is_stranded)


@contextmanager
def metered(meter: Meter | None = None) -> Iterator[Meter]:
    """Count the requests that start in the block. Outer blocks count them too."""
    meter = meter or Meter()
    token = _active.set((*active_meters(), meter))
    try:
        yield meter
    finally:
        # A generator's block may end out of turn, or in another thread or task.
        others = tuple(other for other in _active.get() if other is not meter)
        try:
            _active.reset(token)
        except ValueError:
            meter.is_stranded = True
        _active.set(others)


class UsageReporter:
    """Tells the meters and the tracers of one call's requests, which follow one another."""

    def __init__(self, settings: Settings, model: str, task: str | None) -> None:
        self._settings = settings
        self._model = model
        self._task = task
        self._meters: tuple[Meter, ...] = ()
        self._on_end: list[OnEnd] = []

    @property
    def is_awaited(self) -> bool:
        """Whether a meter or a tracer has yet to hear how the latest request ended."""
        return bool(self._meters or self._on_end)

    def start(self) -> None:
        """Report that a request is about to be sent."""
        self.end(None)
        meters = active_meters()
        for meter in meters:
            meter.before_request(self._model, self._task)
        for tracer in tracers:
            if on_end := tracer(self._settings, self._model, self._task):
                self._on_end.append(on_end)
        self._meters = meters

    def end(self, usage: dict[str, Any] | None, error: Exception | None = None) -> None:
        """Report how the latest request ended, unless that has been done."""
        meters, self._meters = self._meters, ()
        for meter in meters:
            meter.record(self._model, self._task, usage)
        while self._on_end:
            self._on_end.pop()(usage, error)
