"""`Extractor`. Its steps are in `_extract/`."""

from collections.abc import AsyncGenerator, Generator, Iterator, Mapping
from contextlib import aclosing, closing
from typing import Any, Unpack

from ._batch import Batch
from ._extract.extraction import Extraction
from ._extract.inputs import Inputs, LoadedSource, expand_inputs, is_loaded
from ._extract.options import ExtractOptions
from ._extract.original import Original
from ._extract.pipeline.packet import Packet
from ._extract.pipeline.source import extract, extract_loaded
from ._extract.schema import labels
from ._keywords import LoaderOptions
from ._sources import FileSystem, Source
from ._stages import Work

# A field's value, its match and its boxes, roughly.
_BYTES_OF_EVIDENCE = 1500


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
        # So that a process which only resumes a graph knows the schemas of its extractions.
        for each in (self.output_schema, *(self.kinds or {}).values()):
            labels.remember(each)

    def extract(
        self, sources: Inputs, *, fs: FileSystem | None = None
    ) -> Generator[Extraction, None, None]:
        """Yield an extraction for each source in turn, or with `kinds` for each document in it.

        A source that fails raises its `SourceError`. With `continue_on_error`, it is in `error`.

        Args:
            sources: A path, folder, URL, bytes or upload, or an iterable of them. Also what is
                loaded already: a `LoadResult`, passages, LangChain documents or LlamaIndex nodes.
                Those of one source are one document; from an iterator, if they follow one another.
            fs: An fsspec file system that holds the paths.
        """
        with closing(self._outcomes(sources, fs)) as packets:
            for packet in packets:
                yield from map(self._with_schema, packet.results())

    async def aextract(
        self, sources: Inputs, *, fs: FileSystem | None = None
    ) -> AsyncGenerator[Extraction, None]:
        """Do as `extract`, for `async for`."""
        async with aclosing(self._aoutcomes(sources, fs)) as packets:
            async for packet in packets:
                for extraction in packet.results():
                    yield self._with_schema(extraction)

    def _expand(self, sources: Inputs, fs: FileSystem | None) -> Iterator[Source | LoadedSource]:
        return expand_inputs(sources, recursive=self.recursive, fs=fs)

    def _count(self, sources: Any, fs: FileSystem | None) -> int | None:
        if isinstance(sources, list | tuple) and all(map(is_loaded, sources)):
            return sum(1 for _ in self._expand(sources, fs))
        return super()._count(sources, fs)

    def _work(self, source: Source | LoadedSource) -> Work[Packet]:
        if not isinstance(source, LoadedSource):
            return (yield from extract(source, self))
        result, pages = source.pages(self.pages)
        return (yield from extract_loaded(result, pages, Original(result.passages), self))

    def _size_of(self, outcome: Packet) -> int:
        return sum(
            each._original.size + len(each.evidence) * _BYTES_OF_EVIDENCE
            for each in outcome.extractions
        )

    def _with_schema(self, extraction: Extraction) -> Extraction:
        kind = extraction.kind
        extraction._schema = self.kinds[kind] if self.kinds and kind else self.output_schema
        return extraction
