"""Interfaze as a LlamaIndex reader of scans, recordings and web pages."""

from contextlib import suppress as _suppress
from importlib import metadata as _metadata

from ...llms.interfaze import _spans  # noqa: F401
from ._attachments import aread_attachments, read_attachments
from ._boxes import TrimBoxes
from ._reader import InterfazeReader

__all__ = ["InterfazeReader", "TrimBoxes", "aread_attachments", "read_attachments"]

with _suppress(_metadata.PackageNotFoundError):  # The source may be copied, and not installed.
    __version__ = _metadata.version("llama-index-interfaze")
