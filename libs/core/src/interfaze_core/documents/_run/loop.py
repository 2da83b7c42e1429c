"""The private event loop of a sync run. It keeps the order and the time, and does no I/O.

asyncio allows one running loop in a thread, and under gevent all threads are one. So this loop
runs in turns in which nothing waits, and no other greenlet ever finds it running.
"""

import asyncio
import queue
import selectors
import sys
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from typing import Any


class _EndOfTurn(selectors.SelectSelector):
    """Stops its loop where another selector would wait."""

    stop: Callable[[], None]
    seconds_to_wait: float | None = 0

    def select(self, timeout: float | None = None) -> list[Any]:
        self.seconds_to_wait = timeout
        if timeout != 0:
            self.stop()
        return []


class LoopInTurns(asyncio.SelectorEventLoop):
    """A loop that waits only between its turns."""

    def __init__(self) -> None:
        self._end_of_turn = _EndOfTurn()
        self._end_of_turn.stop = self.stop
        self._wake_ups: queue.SimpleQueue[None] = queue.SimpleQueue()
        self._after_turn: deque[Callable[[], None]] = deque()
        super().__init__(self._end_of_turn)

    def call_soon_threadsafe(self, *args: Any, **options: Any) -> asyncio.Handle:  # type: ignore[override]
        """Also end the wait between two turns."""
        handle = super().call_soon_threadsafe(*args, **options)
        self._wake_ups.put(None)
        return handle

    def call_after_turn(self, function: Callable[[], None]) -> None:
        """Put off a call that may wait, as starting a thread does."""
        self._after_turn.append(function)

    def run_in_turns(self, task: asyncio.Task[None]) -> None:
        """Run until a task is done."""
        while not task.done():
            with suppress(queue.Empty):
                self._wake_ups.get(timeout=self._end_of_turn.seconds_to_wait)
            if _another_loop_runs():
                # Only gevent brings that about, and its pool has real threads.
                sys.modules["gevent"].get_hub().threadpool.apply(self._take_turn)
            else:
                self._take_turn()
            while self._after_turn:
                self._after_turn.popleft()()

    def _take_turn(self) -> None:
        self._end_of_turn.seconds_to_wait = 0
        # A task passes these on through the loop, and also to whoever waits for it.
        with suppress(SystemExit, KeyboardInterrupt):
            self.run_forever()


def _another_loop_runs() -> bool:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True
