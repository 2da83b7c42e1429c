"""Loads many sources: side by side, in order, and with an account of what was left out."""

import asyncio
import logging
import warnings
from collections.abc import AsyncGenerator, Callable, Generator, Iterator
from contextlib import aclosing, closing, contextmanager
from itertools import count
from typing import Any, Self
from weakref import WeakValueDictionary

from pydantic import PrivateAttr

from .._errors import SourceError
from ._options import LoadOptions
from ._passages import Passage
from ._pipeline import LoadResult, load
from ._run.ordered import ain_order, in_order
from ._run.runner import AsyncRunner, Runner, Slots
from ._sources import FileSystem, Source, Sources, expand, was_found

logger = logging.getLogger("interfaze_core")


class LoadWarning(UserWarning):
    """A source loaded, but pages or text are missing, or its result could not be cached."""


class _SlotsByLoop:
    """A loader's slots in each loop where it is loading. They are no part of its value."""

    def __init__(self) -> None:
        self._slots: WeakValueDictionary[asyncio.AbstractEventLoop, Slots] = WeakValueDictionary()

    def for_running_loop(self, limit: int) -> Slots:
        return self._slots.setdefault(asyncio.get_running_loop(), Slots(limit))

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), ()

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _SlotsByLoop)


class Loader(LoadOptions):
    """Turns files, folders and URLs into passages.

    `task` may be `ocr`, `speech_to_text` or `scraper`. Without it, each source's type decides.
    """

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

    def passages(
        self, sources: Sources, *, fs: FileSystem | None = None
    ) -> Generator[Passage, None, None]:
        """Yield the passages of each source in turn. `fs` is an fsspec file system for paths."""
        found = self._begin(sources, fs)
        work = (load(source, self) for source in found)
        with (
            self._progress(len(found)) as advance,
            closing(in_order(Runner(self).finish, work, self.max_concurrency)) as results,
        ):
            for result in results:
                advance()
                yield from self._deliver(result)

    async def apassages(
        self, sources: Sources, *, fs: FileSystem | None = None
    ) -> AsyncGenerator[Passage, None]:
        """Yield the passages of each source in turn. `fs` is an fsspec file system for paths."""
        found = await asyncio.to_thread(self._begin, sources, fs)
        runner = AsyncRunner(self, self._slots.for_running_loop(self.max_concurrency))
        work = (load(source, self) for source in found)
        with self._progress(len(found)) as advance:
            async with aclosing(ain_order(runner.finish, work, self.max_concurrency)) as results:
                async for result in results:
                    advance()
                    for passage in self._deliver(result):
                        yield passage

    def __copy__(self) -> Self:
        copy = super().__copy__()
        copy._failures, copy._skipped, copy._slots = self.failures, self.skipped, _SlotsByLoop()
        return copy

    def _begin(self, sources: Sources, fs: FileSystem | None) -> list[Source]:
        found = list(expand(sources, recursive=self.recursive, fs=fs))
        if len(found) != 1 or was_found(found[0]):
            self._failures, self._skipped = {}, {}
        else:
            self._failures.pop(found[0].name, None)
        if not found:
            warnings.warn("There are no files to load.", LoadWarning, stacklevel=2)
        return found

    @contextmanager
    def _progress(self, total: int) -> Iterator[Callable[[], object]]:
        if not self.show_progress:
            yield lambda: None
            return
        from tqdm.auto import tqdm

        with tqdm(total=total, desc="Loading", unit="source") as bar:
            yield bar.update

    def _deliver(self, result: LoadResult) -> list[Passage]:
        source = result.source
        if result.error:
            # Two links may have one name, which leaves out their tokens.
            names = (f"{source} ({number})" if number > 1 else source for number in count(1))
            self._failures[next(name for name in names if name not in self._failures)] = (
                result.error
            )
            if not self.continue_on_error:
                raise result.error
            logger.warning("%s", result.error)
        for name, reason in result.skipped.items():
            self._skipped[name] = reason
            logger.warning("Skipped %s: %s.", name, reason)
        for warning in result.warnings:
            warnings.warn(f"{source}: {warning}", LoadWarning, stacklevel=2)
        return result.passages
