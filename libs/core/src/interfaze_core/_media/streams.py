"""Reads a stream to its end, which one call of `read` need not do."""

from collections.abc import Iterator
from typing import Any

ONE_READ = 2**20


def reads_of(stream: Any) -> Iterator[Any]:
    """Yield what each read gives: bytes, or text if the stream is open as text."""
    try:
        data = stream.read(ONE_READ)
    except TypeError:  # Its `read` takes no size.
        yield stream.read()
        return
    while data:
        yield data
        data = stream.read(ONE_READ)
