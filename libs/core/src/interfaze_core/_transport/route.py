"""The old home of `checked_headers`."""

from .sender import checked_headers

__all__ = ["checked_headers"]
