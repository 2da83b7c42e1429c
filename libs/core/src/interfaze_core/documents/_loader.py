"""Loads many sources: side by side, in order, and with an account of what was left out."""

import asyncio
import logging
import warnings
from collections.abc import AsyncGenerator, Generator, Iterator
from contextlib import aclosing, closing, contextmanager
from itertools import count
from pathlib import Path
from typing import Any
from weakref import WeakValueDictionary

from pydantic import Field, PrivateAttr, field_serializer, field_validator

from .._errors import InvalidInputError, SourceError
from .._settings import Settings
from ._cache import Cache
from ._job import Job
from ._ordered import ain_order, in_order
from ._passages import Passage
from ._sources import Sources, expand, was_found

logger = logging.getLogger("interfaze_core")

_TASKS = ("ocr", "speech_to_text", "scraper")
# `SimpleDirectoryReader` starts one load for each file, all at once, so a loader's loads share one
# limit. It is kept here because a loader must stay fit to copy and pickle.
_limits: WeakValueDictionary[tuple[int, object], asyncio.Semaphore] = WeakValueDictionary()


class LoadWarning(UserWarning):
    """A source loaded, but pages or text are missing, or its result could not be cached."""


class Loader(Settings):
    """Turns files, folders and URLs into passages.

    `task` may be `ocr`, `speech_to_text` or `scraper`. Without it, each source's type decides.
    """

    prompt: str | None = None
    """What to ask of the task, in place of all the text."""

    recursive: bool = True
    """Load the folders inside a folder."""

    passage_seconds: float = Field(default=60, gt=0)
    """About how long a passage of a recording is."""

    include_boxes: bool = False
    """Add `boxes`, `page_width` and `page_height` to each page's metadata."""

    max_concurrency: int = Field(default=4, ge=1)
    """How many sources to work on at once."""

    show_progress: bool = False
    """Show a progress bar."""

    continue_on_error: bool = False
    """Go on after a source fails, and list it in `failures`."""

    cache_dir: Path | None = None
    """A folder in which to keep results, so that no file is paid for twice."""

    _failures: dict[str, SourceError] = PrivateAttr(default_factory=dict)
    _skipped: dict[str, str] = PrivateAttr(default_factory=dict)

    @field_validator("task")
    @classmethod
    def _check_loading_task(cls, task: str | None) -> str | None:
        if task not in (None, *_TASKS):
            raise InvalidInputError(f"A loader's task is one of {', '.join(_TASKS)}, not {task!r}.")
        return task

    @field_serializer("cache_dir")
    def _dump_cache_dir(self, folder: Path | None) -> str | None:
        # LlamaIndex hands a plain dump to `json`.
        return None if folder is None else str(folder)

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

    def passages(self, sources: Sources, *, fs: Any = None) -> Generator[Passage, None, None]:
        """Yield the passages of each source in turn. `fs` is an fsspec file system for paths."""
        jobs = self._jobs(sources, fs)
        with (
            self._progress(len(jobs)) as bar,
            closing(in_order(_run, _drained(jobs), self.max_concurrency)) as finished,
        ):
            for job in finished:
                yield from self._deliver(job, bar)

    async def apassages(self, sources: Sources, *, fs: Any = None) -> AsyncGenerator[Passage, None]:
        """Yield the passages of each source in turn. `fs` is an fsspec file system for paths."""
        jobs = await asyncio.to_thread(self._jobs, sources, fs)
        limit = _limits.setdefault(
            (id(self), asyncio.get_running_loop()), asyncio.Semaphore(self.max_concurrency)
        )
        running = ain_order(lambda job: _arun(job, limit), _drained(jobs), self.max_concurrency)
        with self._progress(len(jobs)) as bar:
            async with aclosing(running) as finished:
                async for job in finished:
                    for passage in self._deliver(job, bar):
                        yield passage

    def _jobs(self, sources: Sources, fs: Any) -> list[Job]:
        items = list(expand(sources, recursive=self.recursive, fs=fs))
        if len(items) != 1 or was_found(items[0]):
            self._failures, self._skipped = {}, {}
        else:
            self._failures.pop(items[0].name, None)
        if not items:
            warnings.warn("There are no files to load.", LoadWarning, stacklevel=2)
        cache = Cache(self.cache_dir) if self.cache_dir else None
        return [Job(self, item, cache) for item in items]

    @contextmanager
    def _progress(self, total: int) -> Iterator[Any]:
        if not self.show_progress:
            yield None
            return
        from tqdm.auto import tqdm

        with tqdm(total=total, desc="Loading", unit="source") as bar:
            yield bar

    def _deliver(self, job: Job, bar: Any) -> list[Passage]:
        if job.error:
            # Two links may have one name, which leaves out their tokens.
            names = (f"{job.name} ({number})" if number > 1 else job.name for number in count(1))
            self._failures[next(name for name in names if name not in self._failures)] = job.error
            if not self.continue_on_error:
                raise job.error
            logger.warning("%s", job.error)
        if job.skipped:
            self._skipped[job.name] = job.skipped
            logger.warning("Skipped %s: %s.", job.name, job.skipped)
        for warning in job.warnings:
            warnings.warn(f"{job.name}: {warning}", LoadWarning, stacklevel=2)
        if bar is not None:
            bar.update()
        return job.passages


def _drained(jobs: list[Job]) -> Iterator[Job]:
    """Hand the jobs over, so that their passages are freed once they have been delivered."""
    jobs.reverse()
    while jobs:
        yield jobs.pop()


def _run(job: Job) -> Job:
    with job.keeping_errors():
        if call := job.prepare():
            job.finish(call.run())
    return job


async def _arun(job: Job, limit: asyncio.Semaphore) -> Job:
    async with limit:
        with job.keeping_errors():
            if call := await asyncio.to_thread(job.prepare):
                await asyncio.to_thread(job.finish, await call.arun())
    return job
