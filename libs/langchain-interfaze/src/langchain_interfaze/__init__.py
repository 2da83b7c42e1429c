"""An independent LangChain and LangGraph integration for Interfaze."""

from contextlib import suppress as _suppress
from importlib import import_module
from importlib import metadata as _metadata
from typing import TYPE_CHECKING

from ._chat.citations import add_citations
from ._chat.model import ChatInterfaze
from ._pickling import restore as _restore  # noqa: F401

__all__ = [
    "ChatInterfaze",
    "InterfazeExtractor",
    "InterfazeLoader",
    "InterfazeSearchRetriever",
    "InterfazeToolkit",
    "add_citations",
    "aread_attachments",
    "read_attachments",
]

with _suppress(_metadata.PackageNotFoundError):  # The source may be copied, and not installed.
    __version__ = _metadata.version("langchain-interfaze")

# Imported on first use, so that a program that only chats starts no slower for them.
_LAZY = {
    "InterfazeExtractor": "._documents.extractor",
    "InterfazeLoader": "._documents.loader",
    "InterfazeSearchRetriever": "._documents.retriever",
    "InterfazeToolkit": "._documents.toolkit",
    "aread_attachments": "._documents.attachments",
    "read_attachments": "._documents.attachments",
}

if TYPE_CHECKING:
    from ._documents.attachments import aread_attachments, read_attachments
    from ._documents.extractor import InterfazeExtractor
    from ._documents.loader import InterfazeLoader
    from ._documents.retriever import InterfazeSearchRetriever
    from ._documents.toolkit import InterfazeToolkit
else:

    def __getattr__(name: str) -> object:
        if name not in _LAZY:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(_LAZY[name], __name__), name)

    def __dir__() -> list[str]:
        return sorted({*globals(), *__all__})
