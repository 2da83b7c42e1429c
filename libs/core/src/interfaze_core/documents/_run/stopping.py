"""Tells a failure of one source from one that every later request would meet too."""

import asyncio
from collections import Counter

from ..._errors import (
    APIError,
    AuthenticationError,
    BudgetExceededError,
    InsufficientCreditsError,
    InterfazeError,
    PermissionDeniedError,
    RateLimitError,
)
from ..._transport.retry import retry_delay

_FATAL = (AuthenticationError, InsufficientCreditsError, PermissionDeniedError, BudgetExceededError)
# For an error under HTTP 200, which has no status to go by.
_FATAL_CODES = {"authentication_error", "insufficient_quota", "keyless_daily_limit_exceeded"}
# One short outage fails all that is in flight. It is a long one if this many more fail after those.
_MORE_FAILURES = 10


class RunStoppedError(Exception):
    """Ends the work on a source, without passing through it, because `error` ended the run."""

    def __init__(self, error: InterfazeError) -> None:
        super().__init__(error)
        self.error = error


class CircuitBreaker:
    """Stops a run at a fatal error, or once source after source has failed. It never resets."""

    def __init__(self, max_concurrency: int) -> None:
        self._error: InterfazeError | None = None
        self._stopped = asyncio.Event()
        self._failed_in_a_row: Counter[object] = Counter()
        self._given_up: dict[object, InterfazeError] = {}
        self._long_outage = max_concurrency + _MORE_FAILURES

    def check(self) -> None:
        """Raise `RunStoppedError` if the run has stopped."""
        if self._error:
            raise RunStoppedError(self._error)

    def check_source(self, source: object) -> None:
        """Raise a source's latest error if so many of its parts failed that the rest would too."""
        if error := self._given_up.get(source):
            raise error

    async def sleep(self, seconds: float) -> None:
        """Wait, but only for as long as the run goes on."""
        stopping = asyncio.create_task(self._stopped.wait())
        try:
            await asyncio.wait([stopping], timeout=seconds)
        finally:
            stopping.cancel()
        self.check()

    def stop(self, error: InterfazeError) -> None:
        """Let no more requests start. The first error is the run's."""
        self._error = self._error or error
        self._stopped.set()

    def succeeded(self) -> None:
        """Note that the service is up."""
        self._failed_in_a_row.clear()
        self._given_up.clear()

    def failed(self, error: InterfazeError, source: object) -> None:
        """Note that a request of a source has failed for good."""
        if _is_fatal(error):
            self.stop(error)
        elif error.is_retryable:
            # By source, so that one bad file of many parts is no outage.
            self._failed_in_a_row[source] += 1
            if self._failed_in_a_row[source] >= self._long_outage:
                self._given_up[source] = error
            if len(self._failed_in_a_row) >= self._long_outage:
                self.stop(error)
        elif isinstance(error, APIError) or error.reply:
            self.succeeded()


def _is_fatal(error: InterfazeError) -> bool:
    if isinstance(error, RateLimitError):
        # The day's quota, or a wait too long to sit out.
        return retry_delay(error, 0) is None or error.code in _FATAL_CODES
    if isinstance(error, APIError) and not _FATAL_CODES.isdisjoint((error.code, str(error.type))):
        return True
    return isinstance(error, _FATAL)
