"""Works through many sources: side by side, in order, and with an account of what was left out."""

import asyncio
import logging
import os
import warnings
from collections.abc import AsyncGenerator, Generator, Iterator
from contextlib import aclosing, closing, nullcontext
from itertools import chain, islice
from typing import Any, Self
from weakref import WeakValueDictionary

from pydantic import PrivateAttr

from .._cost import CostMeter
from .._errors import APIError, InterfazeError, SourceError, also_a_source_error
from .._pickling import RunTimeState
from .._transport.setup_errors import require_asyncio
from .._usage import metered
from ._options import LoadOptions
from ._run.ordered import Bounds, ain_order, in_order
from ._run.planning import Outcome, Plan, Planner
from ._run.progress import OnProgress, ProgressBar, SourceProgress
from ._run.runner import Runner, Slots
from ._run.stopping import RunStoppedError
from ._run.store import Store
from ._run.threads import BackgroundLoop
from ._sources import FileSystem, Source, Sources, expand, was_found
from ._sources.files import File, Stored
from ._stages import Answer, Work

logger = logging.getLogger("interfaze_core")

_BYTES_IF_UNKNOWN = 2**20


class LoadWarning(UserWarning):
    """A source loaded, but pages or text are missing, or its result could not be cached."""


class _SlotsByLoop(RunTimeState):
    """An object's slots in each loop where it is loading. They are no part of its value.

    `SimpleDirectoryReader` starts a load for each file, all at once.
    """

    def __init__(self) -> None:
        self._slots: WeakValueDictionary[asyncio.AbstractEventLoop, Slots] = WeakValueDictionary()

    def for_running_loop(self, limit: int) -> Slots:
        return self._slots.setdefault(asyncio.get_running_loop(), Slots(limit))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), ()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _SlotsByLoop)


class Batch(LoadOptions):
    """The base of the loader and the extractor, which each give it the `_work` on one source."""

    _failures: dict[str, SourceError] = PrivateAttr(default_factory=dict)
    _skipped: dict[str, str] = PrivateAttr(default_factory=dict)
    _slots: _SlotsByLoop = PrivateAttr(default_factory=_SlotsByLoop)

    @property
    def failures(self) -> dict[str, SourceError]:
        """The sources that failed in the latest load, each with its error.

        Loads of one file each add up, since that is how a directory reader uses a loader.
        """
        return dict(self._failures)

    @property
    def skipped(self) -> dict[str, str]:
        """What the latest load left out of its folders, each with the reason."""
        return dict(self._skipped)

    def plan(self, sources: Sources, *, fs: FileSystem | None = None) -> Plan:
        """Return what the sources would need to have paid for. Nothing is sent or written.

        `fs` is an fsspec file system for paths.
        """
        with closing(Store(self, read_only=True)) as store:
            planner = Planner(store)
            for source in self._expand(sources, fs):
                planner.add(source.name, self._work_on_one_copy(source))
        return planner.plan

    def __copy__(self) -> Self:
        copy = super().__copy__()
        copy._failures, copy._skipped, copy._slots = self.failures, self.skipped, _SlotsByLoop()
        return copy

    def _expand(self, sources: Any, fs: FileSystem | None) -> Iterator[Any]:
        """Yield the single sources. Each has a `name`, and goes to `_work`."""
        return expand(sources, recursive=self.recursive, fs=fs)

    def _work(self, source: Source) -> Work[Outcome]:
        """Return the work on one source. It keeps a failure in its outcome, and raises none."""
        raise NotImplementedError

    def _size_of(self, outcome: Any) -> int:
        """Estimate how many bytes of memory an outcome takes."""
        return _BYTES_IF_UNKNOWN

    def _pages_in(self, outcome: Any) -> int:
        """Return how many pages an outcome has, for `on_progress`."""
        return 0

    def _work_on_one_copy(self, source: Source) -> Work[Outcome]:
        content = source.content if isinstance(source, File) else None
        with content.held() if isinstance(content, Stored) else nullcontext():
            return (yield from self._work(source))

    def _outcomes(
        self, sources: Any, fs: FileSystem | None, on_progress: OnProgress | None = None
    ) -> Generator[Any, None, None]:
        """Yield what `_work` returns for each source, with its usage."""
        found, progress = self._begin(sources, fs)
        slots, process = Slots(self.max_concurrency), os.getpid()
        with (
            closing(progress),
            BackgroundLoop() as loop,
            closing(Runner(self, slots, is_sync=True)) as runner,
        ):
            for outcome in in_order(
                lambda source: loop.submit(self._finish(source, runner, progress, on_progress)),
                found,
                self._bounds(),
            ):
                yield self._account_for(outcome)
                if os.getpid() != process:  # It would wait for threads that only the parent has.
                    raise InterfazeError("This load began before a fork. Start a new one here.")

    async def _aoutcomes(
        self, sources: Any, fs: FileSystem | None, on_progress: OnProgress | None = None
    ) -> AsyncGenerator[Any, None]:
        """Yield what `_work` returns for each source, with its usage."""
        require_asyncio()
        found, progress = await asyncio.to_thread(self._begin, sources, fs)
        slots = self._slots.for_running_loop(self.max_concurrency)
        with closing(progress):
            runner = await asyncio.to_thread(Runner, self, slots, is_sync=False)
            outcomes = ain_order(
                lambda source: asyncio.create_task(
                    self._finish(source, runner, progress, on_progress)
                ),
                found,
                self._bounds(),
            )
            with closing(runner):
                async with aclosing(outcomes):
                    async for outcome in outcomes:
                        yield self._account_for(outcome)

    def _begin(
        self, sources: Sources, fs: FileSystem | None
    ) -> tuple[Iterator[Source], ProgressBar]:
        found = self._expand(sources, fs)
        first = list(islice(found, 2))
        if len(first) != 1 or was_found(first[0]):
            self._failures, self._skipped = {}, {}
        else:
            self._failures.pop(first[0].name, None)
        if not first:
            warnings.warn("There are no files to load.", LoadWarning, stacklevel=2)
        total = self._count(sources, fs) if self.show_progress else None
        return chain(first, found), ProgressBar(shown=self.show_progress, total=total)

    def _count(self, sources: Any, fs: FileSystem | None) -> int | None:
        """Count the sources, unless that would use them up."""
        if isinstance(sources, str | os.PathLike):
            return sum(1 for _ in expand(sources, recursive=self.recursive, fs=fs))
        if isinstance(sources, list | tuple | set):
            counts = (self._count(source, fs) for source in sources)
            return sum(1 if number is None else number for number in counts)
        return None

    async def _finish(
        self, source: Source, runner: Runner, progress: ProgressBar, on_progress: OnProgress | None
    ) -> Outcome:
        meter = CostMeter()
        own = SourceProgress(source.name, on_progress or (lambda event: None))

        def on_answer(answer: Answer) -> None:
            progress.part_done(answer)
            own.part_done(answer)

        try:
            with metered(progress.meter), metered(meter):
                outcome = await runner.finish(self._work_on_one_copy(source), on_answer)
        except RunStoppedError as stopped:
            error: InterfazeError = stopped.error
        else:
            outcome.usage = meter.total
            progress.source_done()
            own.source_done(self._pages_in(outcome))
            return outcome
        # Without continue_on_error, callers expect any failed request as a `SourceError`.
        if isinstance(error, APIError) and not self.continue_on_error:
            error = also_a_source_error(error, source.name)
        raise error

    def _bounds(self) -> Bounds[Outcome]:
        return Bounds(self.max_concurrency, self._ends_the_run, self._size_of)

    def _ends_the_run(self, outcome: Outcome) -> bool:
        return outcome.error is not None and not self.continue_on_error

    def _account_for(self, outcome: Outcome) -> Outcome:
        source = outcome.source
        if outcome.error:
            self._failures[self._unused_name(source)] = outcome.error
            if not self.continue_on_error:
                raise outcome.error
            logger.warning("%s", outcome.error)
        for name, reason in outcome.skipped.items():
            self._skipped[name] = reason
            logger.warning("Skipped %s: %s.", name, reason)
        for warning in outcome.warnings:
            warnings.warn(f"{source}: {warning}", LoadWarning, stacklevel=2)
        return outcome

    def _unused_name(self, source: str) -> str:
        """Two links may have one name, which leaves out their tokens."""
        name, number = source, 1
        while name in self._failures:
            number += 1
            name = f"{source} ({number})"
        return name
