"""`InterfazeReader`."""

import mimetypes
import re
from collections.abc import Iterator, Mapping
from contextlib import closing
from typing import TYPE_CHECKING, Any, ClassVar, Unpack
from urllib.parse import unquote

from fsspec import AbstractFileSystem  # type: ignore[import-untyped, unused-ignore]
from llama_index.core.readers.base import BasePydanticReader, BaseReader
from llama_index.core.schema import Document

from interfaze_core.documents import FILE_SUFFIXES, Loader, LoaderOptions, Passage, Sources

# Metadata counts against the chunk size unless both the LLM and the embedding go without it.
_FOR_EMBEDDING = ("title", "headings")
_FOR_CITING = (
    *_FOR_EMBEDDING,
    "source",
    "source_name",
    "page_label",
    "start_seconds",
    "end_seconds",
)
_LINK = re.compile(r"https?://", re.IGNORECASE)
# Suffixes of files that more often end the name of a site.
_DOMAINS = ("org", "rest", "wiki")


class ReaderOptions(LoaderOptions, total=False):
    """A loader's options, and LlamaIndex's own."""

    api_base: str | None
    is_remote: bool


class InterfazeReader(Loader, BasePydanticReader):
    """Reads scans, recordings and web pages: a document for each page or passage of speech.

    It takes the fields of `interfaze_core.documents.Loader`, which include all settings.

    ```python
    documents = InterfazeReader(cache_dir=".interfaze-cache").load_data("scans")
    ```
    """

    __module__ = "llama_index.readers.interfaze"  # The path that pickles name.

    _aliases: ClassVar[Mapping[str, str]] = {"api_base": "base_url"}

    if TYPE_CHECKING:

        def __init__(self, **options: Unpack[ReaderOptions]) -> None: ...

    @classmethod
    def class_name(cls) -> str:
        """Return the name under which the reader is serialized."""
        return "InterfazeReader"

    def file_extractor(self) -> dict[str, BaseReader]:
        """Return the suffix map for `SimpleDirectoryReader`. It covers files with no suffix too."""
        suffixes = list(FILE_SUFFIXES)
        for key in self.converters or ():
            is_mime_type = "/" in key
            suffixes += mimetypes.guess_all_extensions(key) if is_mime_type else [key.lower()]
        return dict.fromkeys([*suffixes, ""], self)

    def lazy_load_data(
        self,
        sources: Sources,
        *,
        extra_info: Mapping[str, Any] | None = None,
        fs: AbstractFileSystem | None = None,
    ) -> Iterator[Document]:
        """Yield the documents, in the order of the sources. `load_data` takes the same arguments.

        Args:
            sources: Paths of files or folders, http(s) URLs, bytes, streams or uploads.
            extra_info: More metadata for every document.
            fs: An fsspec file system that holds the paths.
        """
        with closing(self.passages(sources, fs=fs)) as passages:
            for passage in passages:
                yield _to_document(passage, extra_info)

    async def aload_data(
        self,
        sources: Sources,
        *,
        extra_info: Mapping[str, Any] | None = None,
        fs: AbstractFileSystem | None = None,
    ) -> list[Document]:
        """Return the documents, in the order of the sources."""
        return [_to_document(found, extra_info) async for found in self.apassages(sources, fs=fs)]

    async def alazy_load_data(self, *args: Any, **load_kwargs: Any) -> list[Document]:
        """Do as `aload_data`: LlamaIndex wants a sync iterable, and a lazy one blocks the loop."""
        return await self.aload_data(*args, **load_kwargs)


def _to_document(passage: Passage, extra_info: Mapping[str, Any] | None) -> Document:
    metadata = dict(passage.metadata)
    # The service fetches a URL that it finds in a prompt, and would on every query.
    links = [key for key in _FOR_CITING if _LINK.search(str(metadata.get(key, "")))]
    has_title = "title" in metadata and "title" not in links
    if "source" in links and not has_title:
        metadata["source_name"] = _name_for_link(str(metadata["source"]))
    for_the_llm = set(_FOR_CITING).difference(links)
    return Document(
        id_=passage.id,
        text=passage.text,
        metadata={**metadata, **(extra_info or {})},
        excluded_llm_metadata_keys=[key for key in metadata if key not in for_the_llm],
        excluded_embed_metadata_keys=[key for key in metadata if key not in _FOR_EMBEDDING],
    )


def _name_for_link(url: str) -> str:
    """Return a name such as `lease.pdf (example com)`, in which no address is left."""
    host, _, path = re.split(r"[?#]", url.partition("://")[2])[0].partition("/")
    site = re.sub(r"[.:]", " ", host.removeprefix("www."))
    stem, dot, suffix = unquote(path).rstrip("/").rpartition("/")[2].rpartition(".")
    is_file = dot + suffix.lower() in FILE_SUFFIXES and suffix.lower() not in _DOMAINS
    name = f"{stem.replace('.', ' ')}{'.' if is_file else ' '}{suffix}".strip()
    return f"{name} ({site})" if name else site
