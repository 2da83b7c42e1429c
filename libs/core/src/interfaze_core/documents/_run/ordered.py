"""Runs jobs side by side, and yields their results in the order of the input.

Nothing is started while the consumer is not waiting. The twins differ only in how they wait.
"""

import asyncio
from collections import deque
from collections.abc import AsyncGenerator, Callable, Generator, Iterator
from concurrent import futures
from typing import Any, Generic, NamedTuple, TypeVar

T = TypeVar("T")
R = TypeVar("R")

# While one slow job holds up the order, the others go on until their results take this much.
_READ_AHEAD_BYTES = 64 * 2**20
_BYTES_OF_A_JOB = 4096


class Bounds(NamedTuple, Generic[R]):
    """How far the jobs may run ahead of the consumer."""

    at_once: int
    is_last: Callable[[R], bool]
    """No job starts after such a result."""
    size_of: Callable[[R], int]
    """About how many bytes a result takes while it waits."""


class _ReadAhead:
    """The jobs, futures or tasks, that have started and have not been handed on."""

    def __init__(self, bounds: Bounds[Any]) -> None:
        self.jobs: deque[Any] = deque()
        self.running: set[Any] = set()
        self._bounds = bounds
        self._is_closed = False
        self._sizes: dict[Any, int] = {}
        self._held = 0
        self._input_error: Exception | None = None

    def has_room(self) -> bool:
        self._collect()
        is_full = len(self.running) >= self._bounds.at_once or self._held >= _READ_AHEAD_BYTES
        return not (self._is_closed or is_full)

    def take(self, items: Iterator[T]) -> T | None:
        """Return the next item. If that fails, the error waits for the jobs before it."""
        item = None
        try:
            item = next(items, None)
        except Exception as error:
            self._input_error = error
        self._is_closed = item is None
        return item

    def add(self, job: Any) -> None:
        self.jobs.append(job)
        self.running.add(job)

    def must_wait(self) -> bool:
        """Whether nothing can be handed on yet. An error waits for all that is being paid for."""
        if not self.running:
            return False
        return self.jobs[0] in self.running or self.jobs[0].exception() is not None

    def pop(self) -> Any:
        job = self.jobs.popleft()
        self._held -= self._sizes.pop(job, 0)
        return job.result()

    def raise_input_error(self) -> None:
        if self._input_error:
            raise self._input_error

    def _collect(self) -> None:
        for job in [job for job in self.running if job.done()]:
            self.running.remove(job)
            if job.exception() or self._bounds.is_last(job.result()):
                self._is_closed = True
            elif job is not self.jobs[0]:
                self._sizes[job] = _BYTES_OF_A_JOB + self._bounds.size_of(job.result())
                self._held += self._sizes[job]

    def can_pop(self) -> bool:
        self._collect()
        return bool(self.jobs) and not self.must_wait()


def in_order(
    start: Callable[[T], futures.Future[R]],
    items: Iterator[T],
    bounds: Bounds[R],
) -> Generator[R, None, None]:
    """Start a job for each item, and yield their results."""
    window = _ReadAhead(bounds)
    while True:
        for _ in range(bounds.at_once):
            if not window.has_room() or (item := window.take(items)) is None:
                break
            window.add(start(item))
        if not window.jobs:
            return window.raise_input_error()
        if window.must_wait():
            futures.wait(window.running, return_when=futures.FIRST_COMPLETED)
        while window.can_pop():
            yield window.pop()


async def ain_order(
    start: Callable[[T], asyncio.Task[R]],
    items: Iterator[T],
    bounds: Bounds[R],
) -> AsyncGenerator[R, None]:
    """Do as `in_order`, and cancel the tasks if the consumer stops."""
    window = _ReadAhead(bounds)
    try:
        while True:
            for _ in range(bounds.at_once):
                if not window.has_room():
                    break
                if (item := await asyncio.to_thread(window.take, items)) is not None:
                    window.add(start(item))
            if not window.jobs:
                window.raise_input_error()
                return
            if window.must_wait():
                await asyncio.wait(window.running, return_when=asyncio.FIRST_COMPLETED)
            while window.can_pop():
                yield window.pop()
    finally:
        for task in window.jobs:
            task.cancel()
        await asyncio.gather(*window.jobs, return_exceptions=True)
