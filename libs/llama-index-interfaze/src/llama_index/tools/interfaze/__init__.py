"""Interfaze's tasks as tools for any LlamaIndex agent."""

from contextlib import suppress as _suppress
from importlib import metadata as _metadata

from ...llms.interfaze import _spans  # noqa: F401
from ._spec import InterfazeToolSpec

__all__ = ["InterfazeToolSpec"]

with _suppress(_metadata.PackageNotFoundError):  # The source may be copied, and not installed.
    __version__ = _metadata.version("llama-index-interfaze")
