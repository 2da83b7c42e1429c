"""Interfaze's tasks as tools for any LlamaIndex agent."""

from ._spec import InterfazeToolSpec

__all__ = ["InterfazeToolSpec"]
