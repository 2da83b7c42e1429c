"""Loading, web search and agent tools, with no framework.

The LangChain and LlamaIndex classes are thin layers over these, and another integration can be too.
"""

from .._pickling import publish as _publish
from ._keywords import LoaderOptions, PacingOptions
from ._loader import Loader, LoadWarning
from ._passages import Passage, trim_boxes
from ._pipeline import LoadResult
from ._run.planning import Plan
from ._search import WebSearch
from ._sources import FILE_SUFFIXES, Sources
from ._tools import Tool, Toolbox, ToolResult

__all__ = [
    "FILE_SUFFIXES",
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
    "trim_boxes",
]

_publish(__name__)
