"""Loading, extraction, web search and agent tools, with no framework.

The LangChain and LlamaIndex classes are thin layers over these, and another integration can be too.
"""

from .._pickling import publish as _publish
from . import _moved  # noqa: F401
from ._attachments import AttachmentOptions, AttachmentReader
from ._convert.formats import FILE_SUFFIXES
from ._extract.extraction import Extraction
from ._extract.writers import write_csv, write_jsonl
from ._extractor import Extractor
from ._keywords import LoaderOptions, PacingOptions
from ._load_result import LoadResult
from ._loader import Loader, LoadWarning
from ._pages.ranges import page_ranges
from ._passages import Passage, trim_boxes
from ._run.planning import Plan
from ._search import WebSearch
from ._sources import Sources
from ._tools import Tool, Toolbox, ToolResult

__all__ = [
    "FILE_SUFFIXES",
    "AttachmentOptions",
    "AttachmentReader",
    "Extraction",
    "Extractor",
    "LoadResult",
    "LoadWarning",
    "Loader",
    "LoaderOptions",
    "PacingOptions",
    "Passage",
    "Plan",
    "Sources",
    "Tool",
    "ToolResult",
    "Toolbox",
    "WebSearch",
    "page_ranges",
    "trim_boxes",
    "write_csv",
    "write_jsonl",
]

_publish(__name__)
