"""Does a source's work. The twins differ only in how they wait."""

import asyncio
import threading
from collections.abc import Iterable
from concurrent import futures
from dataclasses import dataclass
from typing import Generic

from ..._tasks.reader import Attempts
from .._options import LoadOptions
from .._stages import Answer, Part, Recipe, Request, T, Work
from .cache import Cache
from .ordered import in_thread

# An earlier release could take a guard's verdict for a result, and cache it.
_A_VERDICT = ["safe"]


@dataclass(frozen=True, slots=True)
class _Finished(Generic[T]):
    value: T


def _advance(
    work: Work[T], outcome: list[Answer] | Exception | None
) -> Iterable[Part] | _Finished[T]:
    try:
        if outcome is None:
            return next(work)
        return work.throw(outcome) if isinstance(outcome, Exception) else work.send(outcome)
    except StopIteration as end:
        return _Finished(end.value)


class _Runner:
    def __init__(self, options: LoadOptions) -> None:
        self._options = options
        self._cache = Cache(options.cache_dir) if options.cache_dir else None

    def _cached(self, part: Part) -> Answer | None:
        results = (
            self._cache.get(part.key) if self._cache and not self._options.bypass_cache else None
        )
        return None if results in (None, _A_VERDICT) else Answer(part.place, results or [])

    def _prepare(self, part: Part) -> Answer | Request:
        """Return a part's answer if that needs no request."""
        if cached := self._cached(part):
            return cached
        if part.request is None:
            return Answer(part.place, [])
        return part.request.build() if isinstance(part.request, Recipe) else part.request

    def _keep(self, part: Part, attempts: Attempts) -> Answer:
        results, warning = attempts
        # What failed in part, or came back empty, may do better next time.
        if self._cache and results and not warning:
            try:
                self._cache.put(part.key, results)
            except OSError as error:
                warning = f"Its result could not be cached: {error}."
        return Answer(part.place, results, (warning,) if warning else ())


class Runner(_Runner):
    """Sends the requests of any number of sources, `max_concurrency` at a time, from threads."""

    def __init__(self, options: LoadOptions) -> None:
        super().__init__(options)
        self._requests = threading.Semaphore(options.max_concurrency)

    def finish(self, work: Work[T]) -> T:
        """Do the work to its end."""
        outcome: list[Answer] | Exception | None = None
        while not isinstance(step := _advance(work, outcome), _Finished):
            try:
                outcome = self._answers(step)
            except Exception as error:
                outcome = error
        return step.value

    def _answers(self, parts: Iterable[Part]) -> list[Answer]:
        waiting, started = iter(parts), []
        try:
            while True:
                # Held while the part is made, so that memory follows the parts in flight.
                self._requests.acquire()
                part = None
                try:
                    if (part := next(waiting, None)) is None:
                        break
                finally:
                    if part is None:
                        self._requests.release()
                started.append(in_thread(self._answer, part))
        finally:
            futures.wait(started)  # Also after a failure, so that what is paid for is cached.
        return [answer.result() for answer in started]

    def _answer(self, part: Part) -> Answer:
        try:
            if isinstance(ready := self._prepare(part), Answer):
                return ready
            return self._keep(part, ready.run(self._options))
        finally:
            self._requests.release()


class Slots:
    """What the loads of one loader share in one event loop.

    `SimpleDirectoryReader` starts a load for each file, all at once.
    """

    def __init__(self, limit: int) -> None:
        self.sources = asyncio.Semaphore(limit)
        self.requests = asyncio.Semaphore(limit)


class AsyncRunner(_Runner):
    """Sends requests from tasks. Files are read and written in threads."""

    def __init__(self, options: LoadOptions, slots: Slots) -> None:
        super().__init__(options)
        self._slots = slots

    async def finish(self, work: Work[T]) -> T:
        """Do the work to its end."""
        outcome: list[Answer] | Exception | None = None
        async with self._slots.sources:
            while not isinstance(
                step := await asyncio.to_thread(_advance, work, outcome), _Finished
            ):
                try:
                    outcome = await self._answers(step)
                except Exception as error:
                    outcome = error
        return step.value

    async def _answers(self, parts: Iterable[Part]) -> list[Answer]:
        waiting, started = iter(parts), []
        requests = self._slots.requests
        try:
            while True:
                await requests.acquire()
                part = None
                try:
                    if (part := await asyncio.to_thread(next, waiting, None)) is None:
                        break
                finally:
                    if part is None:
                        requests.release()
                started.append(asyncio.create_task(self._answer(part)))
                started[-1].add_done_callback(lambda _: requests.release())
        except asyncio.CancelledError:
            for task in started:
                task.cancel()
            raise
        finally:
            await asyncio.gather(*started, return_exceptions=True)
        return [answer.result() for answer in started]

    async def _answer(self, part: Part) -> Answer:
        if isinstance(ready := await asyncio.to_thread(self._prepare, part), Answer):
            return ready
        return await asyncio.to_thread(self._keep, part, await ready.arun(self._options))
