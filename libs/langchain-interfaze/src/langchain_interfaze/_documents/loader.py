"""`InterfazeLoader`."""

from collections.abc import AsyncIterator, Iterator
from contextlib import aclosing, closing
from typing import TYPE_CHECKING, Any, ClassVar, Unpack

from langchain_core.document_loaders import BaseLoader
from langchain_core.documents import Document
from pydantic import Field

from interfaze_core.documents import Loader, LoaderOptions, Sources

from .._child_runs import awith_child_runs, with_child_runs
from .convert import to_document
from .replay import Replay

if TYPE_CHECKING:
    from fsspec import AbstractFileSystem  # type: ignore[import-untyped, unused-ignore]
else:
    AbstractFileSystem = Any  # fsspec need not be installed.


class InterfazeLoader(Loader, BaseLoader):
    """Loads scans, recordings and web pages: a document for each page or passage of speech.

    ```python
    documents = InterfazeLoader("scans", cache_dir=".interfaze-cache").load()
    ```

    Args:
        sources: Paths of files or folders, http(s) URLs, bytes, streams or uploads: one or many.
        fs: An fsspec file system that holds the paths.
        options: The fields of `interfaze_core.documents.Loader`, which include all settings.
    """

    __module__ = "langchain_interfaze"  # The path that pickles name.

    _live_fields: ClassVar[tuple[str, ...]] = (*Loader._live_fields, "sources")

    sources: Any = Field(exclude=True, repr=False)
    """What to load. It is kept out of logs, since a URL may be signed."""

    fs: Any = Field(default=None, exclude=True, repr=False)
    """An fsspec file system that holds the paths."""

    def __init__(
        self,
        sources: Sources,
        *,
        fs: AbstractFileSystem | None = None,
        **options: Unpack[LoaderOptions],
    ) -> None:
        # Such as `Path.glob`, which would be empty on a second load.
        used_up = isinstance(sources, Iterator) and not hasattr(sources, "read")
        kept = Replay(sources) if used_up else sources  # type: ignore[arg-type]
        fields: dict[str, Any] = {"sources": kept, "fs": fs, **options}
        super().__init__(**fields)

    def lazy_load(self) -> Iterator[Document]:
        """Yield the documents, in the order of the sources."""
        with closing(with_child_runs(self.passages(self.sources, fs=self.fs))) as passages:
            yield from map(to_document, passages)

    async def alazy_load(self) -> AsyncIterator[Document]:
        """Yield the documents, in the order of the sources."""
        passages = awith_child_runs(self.apassages(self.sources, fs=self.fs))
        async with aclosing(passages):
            async for passage in passages:
                yield to_document(passage)
