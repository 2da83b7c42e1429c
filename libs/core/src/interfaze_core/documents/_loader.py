"""`Loader`."""

from collections.abc import AsyncGenerator, Generator
from contextlib import aclosing, closing

from ._batch import Batch
from ._batch import LoadWarning as LoadWarning  # Pickles of release 0.1 look for it here.
from ._passages import Passage
from ._pipeline import LoadResult, load
from ._sources import FileSystem, Source, Sources
from ._stages import Work

# An OCR result has several dicts for each word's box.
_BYTES_FOR_A_CHARACTER_OF_OCR = 250
_BYTES_FOR_A_CHARACTER = 4
_BYTES_OF_A_RECORD = 500


class Loader(Batch):
    """Turns files, folders and URLs into passages.

    `task` may be `ocr`, `speech_to_text` or `scraper`. Without it, each source's type decides.
    """

    def results(
        self, sources: Sources, *, fs: FileSystem | None = None
    ) -> Generator[LoadResult, None, None]:
        """Yield a result for each source in turn.

        A source that fails raises its `SourceError`. With `continue_on_error`, its result has it.

        Args:
            sources: A path, folder, URL, bytes or upload, or an iterable of them.
            fs: An fsspec file system that holds the paths.
        """
        return self._outcomes(sources, fs)

    def aresults(
        self, sources: Sources, *, fs: FileSystem | None = None
    ) -> AsyncGenerator[LoadResult, None]:
        """Do as `results`, for `async for`."""
        return self._aoutcomes(sources, fs)

    def passages(
        self, sources: Sources, *, fs: FileSystem | None = None
    ) -> Generator[Passage, None, None]:
        """Yield the passages of each source in turn.

        Args:
            sources: A path, folder, URL, bytes or upload, or an iterable of them.
            fs: An fsspec file system that holds the paths.
        """
        with closing(self.results(sources, fs=fs)) as results:
            for result in results:
                yield from result.passages

    async def apassages(
        self, sources: Sources, *, fs: FileSystem | None = None
    ) -> AsyncGenerator[Passage, None]:
        """Do as `passages`, for `async for`."""
        async with aclosing(self.aresults(sources, fs=fs)) as results:
            async for result in results:
                for passage in result.passages:
                    yield passage

    def _work(self, source: Source) -> Work[LoadResult]:
        return load(source, self, self.chunk_size)

    def _size_of(self, outcome: LoadResult) -> int:
        read = sum(len(page.text) for page in outcome.pages)
        written = sum(len(passage.text) for passage in outcome.passages)
        records = len(outcome.passages) + len(outcome.segments)
        return (
            read * _BYTES_FOR_A_CHARACTER_OF_OCR
            + written * _BYTES_FOR_A_CHARACTER
            + records * _BYTES_OF_A_RECORD
        )
