"""An adaptive rate controller. It says when a request may start, and never waits itself.

The rate is the one given, or else unlimited until the service answers 429. It then falls towards
what the service has lately accepted, by a multiplicative decrease. It rises slowly at first and
then ever faster, much as TCP CUBIC's window does (RFC 9438), so that a run stays near a limit that
holds, and soon leaves behind one that is lifted.
"""

import math
import time
from bisect import bisect
from collections import deque
from contextlib import suppress
from typing import Any

from ..._forks import lock_that_a_fork_waits_for
from ..._pickling import RunTimeState

# A burst at the edge of one span would make the rate look lower than it is.
_MEASURED_SECONDS = (1.0, 1.5, 2.0)
# In seconds. A run's first burst, over less, would look like a very high rate.
_SHORTEST_MEASURE = 0.25
_REMEMBERED_REQUESTS = 4096
# Requests a second. Below this, the backoff of each retry does the slowing.
_SLOWEST_RATE = 1.0
# One 429 leaves at least this share of the rate, since those in flight bring more of them.
_DEEPEST_CUT = 0.8
# After the last 429. By the second of these, the rate is so high as to be no limit.
_SECONDS_TO_DOUBLE = 2.0
_SECONDS_TO_FORGET = 10.0
# A sleep ends late, and the next requests may make up for this much: less if the rate was given.
_CATCH_UP_SECONDS = 0.1
_CATCH_UP_SECONDS_IF_GIVEN = 0.01

_lock = lock_that_a_fork_waits_for()


class Pace(RunTimeState):
    """When the next request may start, for all the threads and loops of one object.

    It is no part of that object's value: all are equal, and a pickled one starts afresh.
    """

    def __init__(self) -> None:
        self.answered = 0
        """How many requests the service has answered."""
        self.in_flight = 0
        self._accepted: deque[float] = deque(maxlen=_REMEMBERED_REQUESTS)
        self._busy_since = self._last_start = self._last_turn = -math.inf
        self._paused_until = self._refused_at = -math.inf
        self._rate_when_refused = math.inf

    def take_turn(self, most_per_second: float | None) -> float:
        """Return 0 if a request may start now, or else the seconds to wait before asking again."""
        with _lock:
            now = time.monotonic()
            gap = 1 / min(self._rate(now), most_per_second or math.inf)
            due = max(self._last_turn + gap, self._paused_until)
            if now < due:
                return due - now
            catch_up = _CATCH_UP_SECONDS_IF_GIVEN if most_per_second else _CATCH_UP_SECONDS
            self._last_turn = max(due, now - catch_up)
            return 0

    def start(self) -> float:
        """Note that a request is being sent, and return the time."""
        with _lock:
            now = time.monotonic()
            was_idle = not self.in_flight and now - self._last_start > max(_MEASURED_SECONDS)
            if was_idle and self._rate(now) == math.inf:
                self._busy_since = now
            self._accepted.append(now)
            self._last_start = now
            self.in_flight += 1
            return now

    def end(self, *, answered: bool) -> None:
        """Note that a request has ended."""
        with _lock:
            self.in_flight -= 1
            self.answered += answered

    def slow_down(self, started: float, pause: float) -> None:
        """Note that the request of that time was refused, and start none for `pause` seconds."""
        with _lock:
            now = time.monotonic()
            with suppress(ValueError):
                self._accepted.remove(started)
            # Before it was sent, not before now: a refusal may follow a long upload.
            accepted = max(self._accepted_rate(started, seconds) for seconds in _MEASURED_SECONDS)
            rate = self._rate(now)
            if rate == math.inf:
                rate = accepted
            self._rate_when_refused = max(min(accepted, rate), rate * _DEEPEST_CUT, _SLOWEST_RATE)
            self._paused_until = max(self._paused_until, now + pause)
            self._refused_at = self._paused_until if pause > 0 else max(now, self._refused_at)

    def _rate(self, now: float) -> float:
        calm = max(now - self._refused_at, 0)
        if calm > _SECONDS_TO_FORGET:
            return math.inf
        return self._rate_when_refused * math.pow(2, (calm / _SECONDS_TO_DOUBLE) ** 2)

    def _accepted_rate(self, end: float, seconds: float) -> float:
        accepted = bisect(self._accepted, end) - bisect(self._accepted, end - seconds)
        return accepted / min(max(end - self._busy_since, _SHORTEST_MEASURE), seconds)

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), ()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Pace)
