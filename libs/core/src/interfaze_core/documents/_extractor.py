"""`Extractor`."""

from collections.abc import AsyncGenerator, Generator, Mapping
from contextlib import aclosing, closing
from typing import Any, Unpack

from ._batch import Batch
from ._extract.extraction import Extraction
from ._extract.options import ExtractOptions
from ._extract.packet import Packet
from ._extract.work import extract
from ._keywords import LoaderOptions
from ._sources import FileSystem, Source, Sources
from ._stages import Work


class Extractor(ExtractOptions, Batch):
    """Fills a schema from each source, of any length, and traces each field to the document.

    Args:
        schema: A Pydantic model, a dataclass, a type such as `list[Row]`, or a JSON Schema.
        kinds: In place of `schema`, one by name for each kind of document that a source may hold.
        instructions: What else the model should know, such as how dates are written.
        min_confidence: A field that OCR read with less confidence needs review.
        window_chars: Ask about this many characters at a time, also where the whole would fit.
        options: Those of `Loader`.
    """

    def __init__(
        self,
        schema: Any = None,
        *,
        kinds: Mapping[str, Any] | None = None,
        instructions: str | None = None,
        min_confidence: float = 0,
        window_chars: int | None = None,
        **options: Unpack[LoaderOptions],
    ) -> None:
        fields: dict[str, Any] = {
            "output_schema": schema,
            "kinds": kinds,
            "instructions": instructions,
            "min_confidence": min_confidence,
            "window_chars": window_chars,
            **options,
        }
        super().__init__(**fields)

    def extract(
        self, sources: Sources, *, fs: FileSystem | None = None
    ) -> Generator[Extraction, None, None]:
        """Yield an extraction for each source in turn, or with `kinds` for each document in it.

        A source that fails raises its `SourceError`. With `continue_on_error`, it is in `error`.

        Args:
            sources: A path, folder, URL, bytes or upload, or an iterable of them.
            fs: An fsspec file system that holds the paths.
        """
        with closing(self._outcomes(sources, fs)) as packets:
            for packet in packets:
                yield from packet.results()

    async def aextract(
        self, sources: Sources, *, fs: FileSystem | None = None
    ) -> AsyncGenerator[Extraction, None]:
        """Do as `extract`, for `async for`."""
        async with aclosing(self._aoutcomes(sources, fs)) as packets:
            async for packet in packets:
                for extraction in packet.results():
                    yield extraction

    def _work(self, source: Source) -> Work[Packet]:
        return extract(source, self)
