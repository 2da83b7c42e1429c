"""Does the work of any number of sources: each part from the store, or else from the service."""

import asyncio
from collections.abc import AsyncIterator, Callable, Iterable, Iterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from functools import partial
from typing import Any, Generic, TypeAlias
from weakref import WeakValueDictionary

from ..._errors import BadRequestError, InterfazeError, RequestTooLargeError
from ..._media.attachment import Attachment
from ..._tasks.requests import TaskRequest
from ..._usage import Meter, active_meters, metered
from .._stages import Answer, IndexQuery, Part, Recipe, Request, T, Work
from .dispatch import Dispatcher
from .settings import PacedSettings
from .stopping import CircuitBreaker
from .store import SourceState, Store
from .threads import Workers

# Sending a file takes several times its size in memory, so fewer large ones go at once.
_BYTES_FOR_EACH_REQUEST = 16 * 2**20
_REMEMBERED_REFUSALS = 1024

Feedback: TypeAlias = list[Any] | Exception | None
"""What a work is sent, or has thrown in. `None` starts it."""
OnAnswer: TypeAlias = Callable[[Answer], None]


@dataclass(frozen=True, slots=True)
class Finished(Generic[T]):
    """What a work returned."""

    value: T


def feedback_on(parts: Iterable[Part], outcomes: list[Answer | Exception]) -> Feedback:
    """Return the answers, or the first failure. Parts with `keeps_failures` get each its own."""
    if getattr(parts, "keeps_failures", False):
        return outcomes
    return next((outcome for outcome in outcomes if isinstance(outcome, Exception)), outcomes)


def advance(work: Work[T], outcome: Feedback) -> Iterable[Part] | Finished[T]:
    """Tell a work how its last parts went, and return its next ones."""
    try:
        if outcome is None:
            return next(work)
        return work.throw(outcome) if isinstance(outcome, Exception) else work.send(outcome)
    except StopIteration as end:
        return Finished(end.value)


class Slots:
    """The room for sources, requests and their bytes in one event loop."""

    def __init__(self, limit: int) -> None:
        self.limit = limit
        self.sources = asyncio.Semaphore(limit)
        self.requests = asyncio.Semaphore(limit)
        self._bytes = 0
        self._freed = asyncio.Event()

    @asynccontextmanager
    async def sending(self, size: int) -> AsyncIterator[None]:
        """Wait for room for so many bytes, and hold it. A request that is alone always fits."""
        while self._bytes and self._bytes + size > self.limit * _BYTES_FOR_EACH_REQUEST:
            self._freed.clear()
            await self._freed.wait()
        self._bytes += size
        try:
            yield
        finally:
            self._bytes -= size
            self._freed.set()


class _ShutOff(Meter):
    """Holds back a request that a thread was still encoding when the caller left."""

    is_shut = False

    def before_request(self, model: str, task: str | None) -> None:
        if self.is_shut:
            raise InterfazeError("The run has ended.")


class Runner:
    """One run. Making it opens the cache, which may block."""

    def __init__(
        self,
        settings: PacedSettings,
        slots: Slots,
        *,
        is_sync: bool,
        patient: bool = True,
    ) -> None:
        self._slots = slots
        self._store = Store(settings)
        self._shut_off = _ShutOff()
        self._breaker = CircuitBreaker(slots.limit)
        self._workers = Workers()
        self._dispatcher = Dispatcher(
            settings, self._breaker, self._workers, is_sync=is_sync, patient=patient
        )
        self._key_locks: WeakValueDictionary[str, asyncio.Lock] = WeakValueDictionary()
        self._refused: dict[str, InterfazeError] = {}

    def close(self) -> None:
        """Send nothing more."""
        self._shut_off.is_shut = True
        self._store.close()
        self._workers.close()

    async def finish(self, work: Work[T], on_answer: OnAnswer = lambda answer: None) -> T:
        """Do a work to its end, or raise `RunStoppedError`, which the work cannot catch."""
        outcome: Feedback = None
        source = SourceState()
        async with self._slots.sources:
            self._breaker.check()
            with metered(self._shut_off):
                while True:
                    step: Iterable[Part] | Finished[T]
                    step = await self._workers.call(advance, work, outcome)
                    if isinstance(step, Finished):
                        return step.value
                    outcome = await self._answers(step, source, on_answer)

    async def _answers(
        self, parts: Iterable[Part], source: SourceState, on_answer: OnAnswer
    ) -> Feedback:
        """Return what a work is told of its parts, once all that was sent is answered and kept."""
        tasks: list[asyncio.Task[Answer | Exception]] = []
        not_made = None
        try:
            try:
                waiting = iter(parts)
                while task := await self._start_next(waiting, source):
                    task.add_done_callback(partial(_report, on_answer))
                    tasks.append(task)
            except Exception as error:
                not_made = error
            outcomes = await asyncio.gather(*tasks)
        except asyncio.CancelledError:
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)
            raise
        if not_made or any(isinstance(outcome, Exception) for outcome in outcomes):
            self._breaker.check()
        return not_made or feedback_on(parts, outcomes)

    async def _start_next(
        self, parts: Iterator[Part], source: SourceState
    ) -> asyncio.Task[Answer | Exception] | None:
        # Held while the part is made, so that memory follows the parts in flight.
        await self._slots.requests.acquire()
        part = None
        try:
            self._breaker.check()
            part = await self._workers.call(next, parts, None)
        finally:
            if part is None:
                self._slots.requests.release()
        if part is None:
            return None
        task = asyncio.create_task(self._outcome(part, source))
        task.add_done_callback(lambda _: self._slots.requests.release())
        return task

    async def _outcome(self, part: Part, source: SourceState) -> Answer | Exception:
        try:
            # An equal part waits here, and then finds the first one's answer.
            async with self._key_locks.setdefault(part.key, asyncio.Lock()):
                if refusal := self._refused.get(part.key):
                    return refusal
                answer = await self._workers.call(self._prepare, part, source)
                if not isinstance(answer, Answer):
                    keep = partial(self._store.keep, part, source)
                    async with self._slots.sending(_size_of(answer)):
                        answer = await self._dispatcher.send(answer, keep, source)
        except (BadRequestError, RequestTooLargeError) as error:
            # An equal part would be refused too.
            self._refused[part.key] = error
            if len(self._refused) > _REMEMBERED_REFUSALS:
                del self._refused[next(iter(self._refused))]
            return _without_frames(error)
        except Exception as error:
            return _without_frames(error)
        return answer

    def _prepare(self, part: Part, source: SourceState) -> Answer | Request:
        """Return a part's answer if that needs no request."""
        if found := self._store.find(part, source):
            if not isinstance(part, IndexQuery):
                for meter in active_meters():
                    meter.record_cache_hit()
            return found
        if part.request is None:
            return Answer(part.place, [])
        return part.request.build() if isinstance(part.request, Recipe) else part.request


def _report(on_answer: OnAnswer, task: asyncio.Task[Answer | Exception]) -> None:
    if task.cancelled() or task.exception():
        return
    outcome = task.result()
    if isinstance(outcome, Answer):
        on_answer(outcome)


def _size_of(request: Request) -> int:
    """Return how many bytes of files a request holds."""
    content = request.content if isinstance(request, TaskRequest) else ()
    sources = [item.source for item in content if isinstance(item, Attachment)]
    return sum(len(source) for source in sources if isinstance(source, bytes))


def _without_frames(error: Exception) -> Exception:
    """Let go of a failed part's bytes while the source's other parts go on."""
    link: BaseException | None = error
    while link is not None and link.__traceback__:
        link.__traceback__ = None
        link = link.__cause__ or link.__context__
    return error
