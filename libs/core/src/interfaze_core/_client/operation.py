"""The old home of `Backend`."""

from .backend import Backend

__all__ = ["Backend"]
