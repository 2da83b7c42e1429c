"""The old home of `Completions`."""

from .chat import AsyncCompletions, Completions

__all__ = ["AsyncCompletions", "Completions"]
