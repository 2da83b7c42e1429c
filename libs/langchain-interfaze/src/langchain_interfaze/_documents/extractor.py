"""`InterfazeExtractor`."""

import os
from collections.abc import AsyncIterator, Iterator, Mapping
from contextlib import aclosing, closing
from typing import Any, Unpack
from urllib.parse import urlsplit

from langchain_core.runnables import Runnable, RunnableConfig

from interfaze_core.documents import Extraction, Extractor, LoaderOptions

from .._child_runs import awith_child_runs, with_child_runs
from .convert import model_errors


class InterfazeExtractor(Runnable[Any, list[Extraction]]):
    """Fills a schema from files or from loaded documents, and traces each field to its place.

    Its input is whatever `interfaze_core.documents.Extractor.extract` takes. Each chunk of a
    stream is a list of one extraction, so the chunks add up to what `invoke` returns.

    ```python
    [invoice] = InterfazeExtractor(Invoice).invoke("invoice.pdf")
    ```

    Args:
        schema: A Pydantic model, a dataclass, a type such as `list[Row]`, or a JSON Schema.
        kinds: In place of `schema`, one by name for each kind of document that a source may hold.
        instructions: What else the model should know, such as how dates are written.
        min_confidence: A field that OCR read with less confidence needs review.
        window_chars: Ask about this many characters at a time, also where the whole would fit.
        fs: An fsspec file system that holds the paths.
        options: Those of a loader, which include all settings.
    """

    __module__ = "langchain_interfaze"  # The path that pickles name.

    extractor: Extractor
    """What does the work. It has `plan`, `failures` and `skipped`."""

    def __init__(
        self,
        schema: Any = None,
        *,
        kinds: Mapping[str, Any] | None = None,
        instructions: str | None = None,
        min_confidence: float = 0,
        window_chars: int | None = None,
        fs: Any = None,
        **options: Unpack[LoaderOptions],
    ) -> None:
        self._fs = fs
        self.extractor = Extractor(
            schema,
            kinds=kinds,
            instructions=instructions,
            min_confidence=min_confidence,
            window_chars=window_chars,
            **options,
        )

    def invoke(
        self, input: Any, config: RunnableConfig | None = None, **kwargs: Any
    ) -> list[Extraction]:
        """Return an extraction for each source, or with `kinds` for each document in it."""

        def run(_: object) -> list[Extraction]:
            return [each for [each] in self._chunks(input)]

        return self._call_with_config(run, _for_a_trace(input), config)

    async def ainvoke(
        self, input: Any, config: RunnableConfig | None = None, **kwargs: Any
    ) -> list[Extraction]:
        """Do as `invoke`."""

        async def run(_: object) -> list[Extraction]:
            return [each async for [each] in self._achunks(input)]

        return await self._acall_with_config(run, _for_a_trace(input), config)

    def stream(
        self, input: Any, config: RunnableConfig | None = None, **kwargs: Any
    ) -> Iterator[list[Extraction]]:
        """Yield each extraction as soon as it and those before it are done."""
        shown = iter([_for_a_trace(input)])
        yield from self._transform_stream_with_config(shown, lambda _: self._chunks(input), config)

    async def astream(
        self, input: Any, config: RunnableConfig | None = None, **kwargs: Any
    ) -> AsyncIterator[list[Extraction]]:
        """Do as `stream`."""

        async def shown() -> AsyncIterator[Any]:
            yield _for_a_trace(input)

        chunks: Any = self._atransform_stream_with_config(
            shown(), lambda _: self._achunks(input), config
        )
        async with aclosing(chunks):
            async for chunk in chunks:
                yield chunk

    def _chunks(self, sources: Any) -> Iterator[list[Extraction]]:
        extractions = with_child_runs(self.extractor.extract(sources, fs=self._fs))
        with model_errors(), closing(extractions):
            for extraction in extractions:
                yield [extraction]

    async def _achunks(self, sources: Any) -> AsyncIterator[list[Extraction]]:
        extractions = awith_child_runs(self.extractor.aextract(sources, fs=self._fs))
        with model_errors():
            async with aclosing(extractions):
                async for extraction in extractions:
                    yield [extraction]


def _for_a_trace(sources: Any) -> Any:
    """Name the sources, without their content or the secrets that a URL may hold."""
    if isinstance(sources, list | tuple | set):
        return list(map(_for_a_trace, sources))
    if not isinstance(sources, str | os.PathLike):
        return f"<{type(sources).__name__}>"
    name = os.fspath(sources)
    if name.startswith("data:"):
        return "<data URI>"
    return _host_of(name) if "://" in name else name


def _host_of(url: str) -> str:
    try:
        return f"<URL on {urlsplit(url.strip()).hostname}>"
    except ValueError:
        return "<URL>"
