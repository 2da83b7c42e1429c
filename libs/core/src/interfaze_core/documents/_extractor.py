"""`Extractor`."""

from collections.abc import AsyncGenerator, Generator
from contextlib import aclosing, closing
from typing import Any, Unpack

from pydantic import Field, field_validator

from ._batch import Batch
from ._extract.extraction import Extraction
from ._extract.schema import Schema
from ._extract.work import extract
from ._keywords import LoaderOptions
from ._sources import FileSystem, Source, Sources
from ._stages import Work


class Extractor(Batch):
    """Fills a schema from each source, of any length, and traces each field to the document.

    Args:
        schema: A Pydantic model, a dataclass, a type such as `list[Row]`, or a JSON Schema.
        instructions: What else the model should know, such as how dates are written.
        min_confidence: A field that OCR read with less confidence needs review.
        options: Those of `Loader`.
    """

    # Pydantic has its own use for the name `schema`.
    output_schema: Any = Field(exclude=True)
    """Holds what was given as `schema`."""
    instructions: str | None = None
    min_confidence: float = Field(default=0, ge=0, le=1)

    def __init__(
        self,
        schema: Any,
        *,
        instructions: str | None = None,
        min_confidence: float = 0,
        **options: Unpack[LoaderOptions],
    ) -> None:
        own = {"instructions": instructions, "min_confidence": min_confidence}
        fields: dict[str, Any] = {"output_schema": schema, **own, **options}
        super().__init__(**fields)

    @field_validator("output_schema")
    @classmethod
    def _check_schema(cls, schema: Any) -> Any:
        return Schema(schema).given

    def extract(
        self, sources: Sources, *, fs: FileSystem | None = None
    ) -> Generator[Extraction, None, None]:
        """Yield an extraction for each source in turn.

        A source that fails raises its `SourceError`. With `continue_on_error`, it is in `error`.

        Args:
            sources: A path, folder, URL, bytes or upload, or an iterable of them.
            fs: An fsspec file system that holds the paths.
        """
        with closing(self._outcomes(sources, fs)) as extractions:
            yield from (found for found in extractions if found.source not in found.skipped)

    async def aextract(
        self, sources: Sources, *, fs: FileSystem | None = None
    ) -> AsyncGenerator[Extraction, None]:
        """Do as `extract`, for `async for`."""
        async with aclosing(self._aoutcomes(sources, fs)) as extractions:
            async for found in extractions:
                if found.source not in found.skipped:
                    yield found

    def _work(self, source: Source) -> Work[Extraction]:
        return extract(source, self, self.output_schema, self.instructions, self.min_confidence)
