"""Interfaze's web search as a LlamaIndex retriever."""

from ._retriever import InterfazeSearchRetriever

__all__ = ["InterfazeSearchRetriever"]
