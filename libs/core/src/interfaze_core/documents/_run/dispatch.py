"""Sends a run's requests, each in its turn, and again if need be.

Retries are made here and not by the transport, so that each waits for the rate limit, and none
follows the end of the run.
"""

import asyncio
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NoReturn, TypeVar

from ..._errors import APIError, InterfazeError, RateLimitError
from ..._tasks.reader import Attempts
from ..._transport.retry import retry_delay
from .._stages import Request
from .in_progress import calls_in_progress
from .settings import PacedSettings
from .stopping import CircuitBreaker
from .threads import Workers

T = TypeVar("T")

# With the backoff between them, these outlast a limit that is counted by the minute.
_MOST_REFUSALS = 12
# The rate rises during a wait.
_LONGEST_SLEEP = 0.25
# The call that holds a slot may be in another loop, and one that has stopped never ends it.
_SLOT_POLL_SECONDS = 0.05
_LONGEST_CALL_SECONDS = 900


@dataclass(slots=True)
class _Tries:
    """How one request has fared so far."""

    retries: int = 0
    refusals: int = 0
    """The 429s that did not count as retries."""
    answered_before: int = 0
    """How many requests the service had answered when the first of those came."""


class Dispatcher:
    """Makes async calls, or if it `is_sync`, sync ones in threads.

    If it is `patient`, a 429 from a service that serves others does not count as a retry.
    """

    def __init__(
        self,
        settings: PacedSettings,
        breaker: CircuitBreaker,
        workers: Workers,
        *,
        is_sync: bool,
        patient: bool,
    ) -> None:
        self._settings = settings.model_copy(update={"max_retries": 0})
        self._max_retries = settings.max_retries
        self._patient = patient and settings.max_retries > 0
        self._pace = settings._pace
        self._breaker = breaker
        self._workers = workers
        self._in_progress = calls_in_progress(settings)
        self._is_sync = is_sync
        self._queue = asyncio.Lock()

    async def send(self, request: Request, keep: Callable[[Attempts], T], source: object) -> T:
        """Send a request for a source, and return what `keep` makes of its results."""
        self._breaker.check_source(source)
        tries = _Tries()
        while True:
            await self._wait_for_turn()
            ended_before = self._in_progress.ended
            try:
                return await self._attempt(request, keep)
            except InterfazeError as error:
                # The frames hold the file's bytes, several times over.
                failure = error.with_traceback(None)
                failure.__context__ = None
            if self._max_retries and _has_no_slot(failure) and await self._slot_freed(ended_before):
                continue
            delay = _delay(failure, tries.retries + tries.refusals)
            if delay is None or not self._take_another_try(tries, failure):
                self._give_up(tries, failure, source)
            await self._breaker.sleep(delay)

    def _take_another_try(self, tries: _Tries, failure: InterfazeError) -> bool:
        """Count one more try, and say whether any was left."""
        if self._is_only_too_fast(failure) and tries.refusals < _MOST_REFUSALS:
            if not tries.refusals:
                tries.answered_before = self._pace.answered
            tries.refusals += 1
            return True
        if tries.retries < self._max_retries:
            tries.retries += 1
            return True
        return False

    def _give_up(self, tries: _Tries, failure: InterfazeError, source: object) -> NoReturn:
        none_was_answered = self._pace.answered == tries.answered_before
        if tries.refusals == _MOST_REFUSALS and none_was_answered:
            self._breaker.stop(failure)
        self._breaker.failed(failure, source)
        self._breaker.check()
        raise failure

    def _is_only_too_fast(self, error: InterfazeError) -> bool:
        serves_others = self._pace.answered > 0 or self._pace.in_flight > 0
        return self._patient and serves_others and isinstance(error, RateLimitError)

    async def _slot_freed(self, ended_before: int) -> bool:
        """Wait while this process may hold the slots itself, and say whether it gave one up."""
        deadline = time.monotonic() + _LONGEST_CALL_SECONDS
        calls = self._in_progress
        while calls.count and calls.ended == ended_before and time.monotonic() < deadline:
            await self._breaker.sleep(_SLOT_POLL_SECONDS)
        return calls.ended != ended_before

    async def _wait_for_turn(self) -> None:
        async with self._queue:
            self._breaker.check()
            while wait := self._pace.take_turn(self._settings.requests_per_second):
                await self._breaker.sleep(min(wait, _LONGEST_SLEEP))
            if self._settings.rate_limiter is not None:
                await self._acquire(self._settings.rate_limiter)
            self._breaker.check()

    async def _acquire(self, limiter: Any) -> None:
        # LangChain's name, and LlamaIndex's.
        aacquire = getattr(limiter, "aacquire", None) or getattr(limiter, "async_acquire", None)
        if aacquire and not self._is_sync:
            await aacquire()
        else:
            await self._workers.wait_for(limiter.acquire)

    async def _attempt(self, request: Request, keep: Callable[[Attempts], T]) -> T:
        started, answered = self._pace.start(), False
        had_slot = True
        self._in_progress.start()
        try:
            if self._is_sync:
                # In one step, so that an answer that comes after the caller has left is kept.
                kept = await self._workers.wait_for(lambda: keep(request.run(self._settings)))
            else:
                kept = await self._workers.call(keep, await request.arun(self._settings))
            answered = True
        except RateLimitError as error:
            if _has_no_slot(error):
                had_slot = False
            else:
                # Retry-After is rounded up to a second, which the others need not sit out.
                self._pace.slow_down(started, pause=(_delay(error, 0) or 0) - 1)
            raise
        finally:
            self._pace.end(answered=answered)
            self._in_progress.end(had_slot=had_slot)
        self._breaker.succeeded()
        return kept


def _has_no_slot(error: InterfazeError) -> bool:
    """Keyless access limits the calls in progress, and not their rate."""
    return isinstance(error, RateLimitError) and error.code == "keyless_inflight_limit_exceeded"


def _delay(error: InterfazeError, retries_made: int) -> float | None:
    return retry_delay(error, retries_made) if isinstance(error, APIError) else None
