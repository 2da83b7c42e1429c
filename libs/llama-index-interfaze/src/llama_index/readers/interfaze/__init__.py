"""Interfaze as a LlamaIndex reader of scans, recordings and web pages."""

from ._boxes import TrimBoxes
from ._reader import InterfazeReader

__all__ = ["InterfazeReader", "TrimBoxes"]
