"""Reads base64 as a file, so that a look at its headers does not decode all of it."""

import base64
import io
from typing import Any


class Base64File(io.RawIOBase):
    """The `size` bytes that `text[start:]` spells out."""

    def __init__(self, text: str, start: int, size: int) -> None:
        self._text, self._start, self._size = text, start, size
        self._position = 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        origins = {io.SEEK_SET: 0, io.SEEK_CUR: self._position, io.SEEK_END: self._size}
        self._position = max(0, origins[whence] + offset)
        return self._position

    def readinto(self, buffer: Any) -> int:
        # Four characters hold three bytes.
        group, skipped = divmod(self._position, 3)
        first = self._start + 4 * group
        last = first + 4 * ((skipped + len(buffer) + 2) // 3)
        data = base64.b64decode(self._text[first:last])[skipped : skipped + len(buffer)]
        buffer[: len(data)] = data
        self._position += len(data)
        return len(data)
