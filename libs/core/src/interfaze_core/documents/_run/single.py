"""One request or one work, for a tool or a retriever, within its object's rate limit.

Someone is waiting for the answer, so a 429 counts against `max_retries` like any other failure.
"""

import asyncio
from collections.abc import Awaitable
from contextlib import closing

from ..._tasks.reader import Attempts
from .._stages import Answer, Part, Request, T, Work
from .dispatch import Dispatcher
from .runner import Runner, Slots
from .settings import PacedSettings
from .stopping import Breaker, RunStoppedError
from .threads import Background

_PARTS_AT_ONCE = 4


def send(request: Request, settings: PacedSettings) -> Attempts:
    """Send a request whose results are not to be cached."""
    if not _has_limit(settings):
        return request.run(settings)
    with Background() as background:
        return background.submit(_send(request, settings, background)).result()


async def asend(request: Request, settings: PacedSettings) -> Attempts:
    """Send a request whose results are not to be cached."""
    return await (
        _send(request, settings, None) if _has_limit(settings) else request.arun(settings)
    )


def finish(work: Work[T], settings: PacedSettings) -> T:
    """Do a work to its end, with the cache if the settings have one."""
    with Background() as background, closing(_runner(settings, background)) as runner:
        return background.submit(_with_plain_errors(runner.finish(work))).result()


async def afinish(work: Work[T], settings: PacedSettings) -> T:
    """Do a work to its end, with the cache if the settings have one."""
    with closing(await asyncio.to_thread(_runner, settings, None)) as runner:
        return await _with_plain_errors(runner.finish(work))


def answer_to(part: Part) -> Work[Answer]:
    """Return the work of one part."""
    [answer] = yield [part]
    return answer


def _has_limit(settings: PacedSettings) -> bool:
    return settings.requests_per_second is not None or settings.rate_limiter is not None


def _runner(settings: PacedSettings, background: Background | None) -> Runner:
    return Runner(settings, Slots(_PARTS_AT_ONCE), background, patient=False)


async def _send(
    request: Request, settings: PacedSettings, background: Background | None
) -> Attempts:
    dispatcher = Dispatcher(settings, Breaker(1), background, patient=False)
    return await _with_plain_errors(dispatcher.send(request, lambda attempts: attempts, None))


async def _with_plain_errors(running: Awaitable[T]) -> T:
    try:
        return await running
    except RunStoppedError as stopped:
        error = stopped.error
    raise error
