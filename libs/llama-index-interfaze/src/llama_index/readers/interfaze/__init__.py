"""Interfaze as a LlamaIndex reader of scans, recordings and web pages."""

from ._attachments import aread_attachments, read_attachments
from ._boxes import TrimBoxes
from ._reader import InterfazeReader

__all__ = ["InterfazeReader", "TrimBoxes", "aread_attachments", "read_attachments"]
