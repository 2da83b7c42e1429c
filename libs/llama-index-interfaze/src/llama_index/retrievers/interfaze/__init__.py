"""Interfaze's web search as a LlamaIndex retriever."""

from contextlib import suppress as _suppress
from importlib import metadata as _metadata

from ...llms.interfaze import _spans  # noqa: F401
from ._retriever import InterfazeSearchRetriever

__all__ = ["InterfazeSearchRetriever"]

with _suppress(_metadata.PackageNotFoundError):  # The source may be copied, and not installed.
    __version__ = _metadata.version("llama-index-interfaze")
