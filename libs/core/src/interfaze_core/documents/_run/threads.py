"""The threads of a run. The program's exit does not wait for them, as it would for an executor's.

The run stage is written once, for asyncio. A sync run has a private loop that only keeps the order
and the time, and its requests are sync calls in worker threads.
"""

import asyncio
import atexit
import os
import queue
import sys
import threading
from collections.abc import Callable, Coroutine
from concurrent.futures import Future, wait
from contextlib import closing
from contextvars import copy_context
from functools import partial
from typing import Any, Self, TypeAlias, TypeVar

from .loop import LoopInTurns

T = TypeVar("T")
_WorkItem: TypeAlias = tuple[Future[Any], Callable[[], Any]]

_SECONDS_TO_WIND_DOWN = 1.0

_local_work: set[Future[Any]] = set()


class Workers:
    """As many threads as are busy at once.

    A job goes to the oldest idle one. The allocator keeps freed memory for each thread apart, so
    threads that took turns would each come to hold several copies of the largest part.
    """

    def __init__(self) -> None:
        self._inboxes: list[queue.SimpleQueue[_WorkItem | None]] = []
        self._idle: queue.PriorityQueue[int] = queue.PriorityQueue()
        self._is_closed = False

    async def call(self, function: Callable[..., T], /, *args: Any) -> T:
        """Do as `asyncio.to_thread`, for work on this machine."""
        future: Future[T] = Future()
        _local_work.add(future)
        future.add_done_callback(_local_work.discard)
        return await self._submit(future, partial(function, *args))

    async def wait_for(self, function: Callable[[], T], /) -> T:
        """Do as `call`, for a function that waits for others, and may be cut off at exit."""
        return await self._submit(Future(), function)

    def close(self) -> None:
        """End each thread, once its function has returned."""
        self._is_closed = True
        for inbox in self._inboxes:
            inbox.put(None)

    def _submit(self, future: Future[T], function: Callable[[], T]) -> asyncio.Future[T]:
        job = (future, partial(copy_context().run, function))
        loop = asyncio.get_running_loop()
        if isinstance(loop, LoopInTurns):
            loop.call_after_turn(partial(self._hand_over, job))
        else:
            self._hand_over(job)
        return asyncio.wrap_future(future)

    def _hand_over(self, job: _WorkItem) -> None:
        try:
            number = self._idle.get_nowait()
        except queue.Empty:
            number = len(self._inboxes)
            self._inboxes.append(queue.SimpleQueue())
            try:
                _start_thread(partial(self._work, number))
            except RuntimeError as error:  # The system has no more, or the program is ending.
                if job[0].set_running_or_notify_cancel():
                    job[0].set_exception(error)
                return
        self._inboxes[number].put(job)
        if self._is_closed:
            self.close()

    def _work(self, number: int) -> None:
        while job := self._inboxes[number].get():
            _settle(*job, on_end=partial(self._idle.put, number))
            del job  # It may hold a file's bytes.


class BackgroundLoop:
    """An event loop in a thread of its own. Leaving its block cancels its coroutines."""

    def __enter__(self) -> Self:
        self._loop = LoopInTurns()
        self._closing = asyncio.Event()
        self._thread = _start_thread(self._run)
        return self

    def __exit__(self, *exc_info: object) -> None:
        self._loop.call_soon_threadsafe(self._closing.set)
        if not sys.is_finalizing() and threading.current_thread() is not self._thread:
            self._thread.join(_SECONDS_TO_WIND_DOWN)

    def submit(self, coroutine: Coroutine[Any, Any, T]) -> Future[T]:
        """Start a coroutine, with a copy of the caller's context."""
        return asyncio.run_coroutine_threadsafe(coroutine, self._loop)

    def _run(self) -> None:
        with closing(self._loop) as loop:
            loop.run_in_turns(loop.create_task(self._cancel_all_on_closing()))

    async def _cancel_all_on_closing(self) -> None:
        await self._closing.wait()
        while others := asyncio.all_tasks() - {asyncio.current_task()}:
            for task in others:
                task.cancel()
            await asyncio.gather(*others, return_exceptions=True)


@atexit.register
def _let_local_work_end() -> None:
    """A native library may crash if it is unloaded while a thread is inside it."""
    wait(_local_work.copy(), _SECONDS_TO_WIND_DOWN)


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_local_work.clear)


def _settle(future: Future[T], function: Callable[[], T], on_end: Callable[[], None]) -> None:
    """`on_end` comes first, so that the thread counts as idle by the time the caller goes on."""
    if not future.set_running_or_notify_cancel():
        return on_end()
    try:
        result = function()
    except BaseException as error:
        on_end()
        future.set_exception(error)
    else:
        on_end()
        future.set_result(result)


def _start_thread(target: Callable[[], None]) -> threading.Thread:
    thread = threading.Thread(target=target, name="interfaze", daemon=True)
    thread.start()
    return thread
