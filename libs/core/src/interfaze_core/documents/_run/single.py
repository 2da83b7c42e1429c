"""One request or one work, for a tool or a retriever, within its object's rate limit.

Someone is waiting for the answer, so a 429 counts against `max_retries` like any other failure.
"""

import asyncio
from collections.abc import Awaitable
from contextlib import closing

from ..._tasks.reader import Attempts
from ..._transport.setup_errors import require_asyncio
from .._stages import Answer, Part, Request, T, Work
from .dispatch import Dispatcher
from .runner import Runner, Slots
from .settings import PacedSettings
from .stopping import CircuitBreaker, RunStoppedError
from .threads import BackgroundLoop, Workers

_PARTS_AT_ONCE = 4


def send(request: Request, settings: PacedSettings) -> Attempts:
    """Send a request whose results are not to be cached."""
    if not _has_limit(settings):
        return request.run(settings)
    with BackgroundLoop() as loop:
        return loop.submit(_send(request, settings, is_sync=True)).result()


async def asend(request: Request, settings: PacedSettings) -> Attempts:
    """Send a request whose results are not to be cached."""
    return await (
        _send(request, settings, is_sync=False) if _has_limit(settings) else request.arun(settings)
    )


def finish(work: Work[T], settings: PacedSettings) -> T:
    """Do a work to its end, with the cache if the settings have one."""
    with BackgroundLoop() as loop, closing(_runner(settings, is_sync=True)) as runner:
        return loop.submit(_with_plain_errors(runner.finish(work))).result()


async def afinish(work: Work[T], settings: PacedSettings) -> T:
    """Do a work to its end, with the cache if the settings have one."""
    require_asyncio()
    with closing(await asyncio.to_thread(_runner, settings, is_sync=False)) as runner:
        return await _with_plain_errors(runner.finish(work))


def answer_to(part: Part) -> Work[Answer]:
    """Return the work of one part."""
    [answer] = yield [part]
    return answer


def _has_limit(settings: PacedSettings) -> bool:
    return settings.requests_per_second is not None or settings.rate_limiter is not None


def _runner(settings: PacedSettings, *, is_sync: bool) -> Runner:
    return Runner(settings, Slots(_PARTS_AT_ONCE), is_sync=is_sync, patient=False)


async def _send(request: Request, settings: PacedSettings, *, is_sync: bool) -> Attempts:
    with closing(Workers()) as workers:
        dispatcher = Dispatcher(
            settings, CircuitBreaker(1), workers, is_sync=is_sync, patient=False
        )
        return await _with_plain_errors(dispatcher.send(request, lambda attempts: attempts, None))


async def _with_plain_errors(running: Awaitable[T]) -> T:
    try:
        return await running
    except RunStoppedError as stopped:
        error = stopped.error
    raise error
