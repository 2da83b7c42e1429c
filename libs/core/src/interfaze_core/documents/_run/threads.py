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
from typing import Any, Self, TypeAlias, TypeVar

T = TypeVar("T")
_Job: TypeAlias = tuple[Future[Any], Callable[[], Any]]

_SECONDS_TO_WIND_DOWN = 1.0


class Workers:
    """As many threads as are busy at once.

    A job goes to the oldest idle one. The allocator keeps freed memory for each thread apart, so
    threads that took turns would each come to hold several copies of the largest part.
    """

    def __init__(self) -> None:
        self._inboxes: list[queue.SimpleQueue[_Job | None]] = []
        self._idle: queue.PriorityQueue[int] = queue.PriorityQueue()
        self._is_closed = False

    async def call(self, function: Callable[..., T], /, *args: Any) -> T:
        """Do as `asyncio.to_thread`."""
        try:
            number = self._idle.get_nowait()
        except queue.Empty:
            number = len(self._inboxes)
            self._inboxes.append(queue.SimpleQueue())
            _start_thread(partial(self._work, number))
        future: Future[T] = Future()
        # Added first, so that the thread counts as idle by the time that the caller goes on.
        future.add_done_callback(lambda _: self._idle.put(number))
        self._inboxes[number].put((future, partial(copy_context().run, function, *args)))
        if self._is_closed:
            self.close()
        return await asyncio.wrap_future(future)

    def close(self) -> None:
        """End each thread, once its function has returned."""
        self._is_closed = True
        for inbox in self._inboxes:
            inbox.put(None)

    def _work(self, number: int) -> None:
        while job := self._inboxes[number].get():
            _settle(*job)
            del job  # It may hold a file's bytes.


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
