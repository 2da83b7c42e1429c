"""The threads of a run. None of them holds up the program's exit, as an executor's would.

The run stage is written once, for asyncio. A sync run has a private loop that only keeps the order
and the time, and its requests are sync calls in worker threads.
"""

import asyncio
import queue
import sys
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import Future
from contextlib import suppress
from contextvars import copy_context
from functools import partial
from typing import Any, Self, TypeVar

T = TypeVar("T")

_SECONDS_TO_WIND_DOWN = 1.0


class Workers:
    """As many threads as are busy at once."""

    def __init__(self) -> None:
        self._jobs: queue.SimpleQueue[tuple[Future[Any], Callable[[], Any]] | None]
        self._jobs = queue.SimpleQueue()
        self._idle = threading.Semaphore(0)

    async def call(self, function: Callable[..., T], /, *args: Any) -> T:
        """Do as `asyncio.to_thread`."""
        future: Future[T] = Future()
        self._jobs.put((future, partial(copy_context().run, function, *args)))
        if not self._idle.acquire(blocking=False):
            _start_thread(self._work)
        return await asyncio.wrap_future(future)

    def close(self) -> None:
        """End each thread, once its function has returned."""
        self._jobs.put(None)

    def _work(self) -> None:
        while job := self._jobs.get():
            _settle(*job)
            del job  # It may hold a file's bytes.
            self._idle.release()
        self.close()  # Passes the word on.


class BackgroundLoop:
    """An event loop in a thread of its own. Leaving its block cancels its coroutines."""

    def __enter__(self) -> Self:
        self._loop = asyncio.new_event_loop()
        self._closing = asyncio.Event()
        self._thread = _start_thread(self._run)
        return self

    def __exit__(self, *exc_info: object) -> None:
        with suppress(RuntimeError):  # A function that raised `SystemExit` has ended the loop.
            self._loop.call_soon_threadsafe(self._closing.set)
        if not sys.is_finalizing() and threading.current_thread() is not self._thread:
            self._thread.join(_SECONDS_TO_WIND_DOWN)

    def submit(self, coroutine: Coroutine[Any, Any, T]) -> Future[T]:
        """Start a coroutine, with a copy of the caller's context."""
        return asyncio.run_coroutine_threadsafe(coroutine, self._loop)

    def _run(self) -> None:
        with asyncio.Runner(loop_factory=lambda: self._loop) as runner:
            runner.run(self._closing.wait())


def _settle(future: Future[T], function: Callable[[], T]) -> None:
    if future.set_running_or_notify_cancel():
        try:
            future.set_result(function())
        except BaseException as error:
            future.set_exception(error)


def _start_thread(target: Callable[[], None]) -> threading.Thread:
    thread = threading.Thread(target=target, name="interfaze", daemon=True)
    thread.start()
    return thread
