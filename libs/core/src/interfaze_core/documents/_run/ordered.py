"""Runs work side by side, and yields its results in the order of the input."""

import asyncio
import concurrent.futures as futures
import threading
from collections import deque
from collections.abc import AsyncGenerator, Callable, Coroutine, Generator, Iterable
from contextvars import copy_context
from itertools import islice
from typing import Any, TypeVar

T = TypeVar("T")
R = TypeVar("R")

# While one slow item holds up the order, the others go on, up to this many for each worker.
_AHEAD = 4


def in_thread(work: Callable[[T], R], item: T) -> futures.Future[R]:
    """Start `work` in a thread that does not hold up the program's exit, as a pool's would."""
    future: futures.Future[R] = futures.Future()

    def run() -> None:
        try:
            future.set_result(work(item))
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=copy_context().run, args=(run,), name="interfaze", daemon=True).start()
    return future


def in_order(work: Callable[[T], R], items: Iterable[T], limit: int) -> Generator[R, None, None]:
    """Run `work` in threads. Nothing is started while the consumer is not waiting."""
    waiting = iter(items)
    started: deque[futures.Future[R]] = deque()
    while True:
        for item in islice(waiting, _may_start(started, limit)):
            started.append(in_thread(work, item))
        if not started:
            return
        futures.wait(_awaited(started), return_when=futures.FIRST_COMPLETED)
        while started and started[0].done():
            yield started.popleft().result()


async def ain_order(
    work: Callable[[T], Coroutine[Any, Any, R]], items: Iterable[T], limit: int
) -> AsyncGenerator[R, None]:
    """Run `work` in tasks, which are cancelled if the consumer stops."""
    waiting = iter(items)
    started: deque[asyncio.Task[R]] = deque()
    try:
        while True:
            for item in islice(waiting, _may_start(started, limit)):
                started.append(asyncio.create_task(work(item)))
            if not started:
                return
            await asyncio.wait(_awaited(started), return_when=asyncio.FIRST_COMPLETED)
            while started and started[0].done():
                yield started.popleft().result()
    finally:
        for task in started:
            task.cancel()
        await asyncio.gather(*started, return_exceptions=True)


def _may_start(started: deque[Any], limit: int) -> int:
    running = sum(not job.done() for job in started)
    return min(limit - running, limit * _AHEAD - len(started))


def _awaited(started: deque[Any]) -> set[Any]:
    return {started[0], *(job for job in started if not job.done())}
