"""Reads server-sent events from bytes."""

import codecs

_LONGEST_HEARTBEAT = 1024

Record = tuple[bytes, bytes]
"""An event's name and its data."""


class SSEReader:
    """Splits on bytes, so a character cut between reads, or a U+2028, does no harm."""

    def __init__(self) -> None:
        self._unfinished = bytearray()
        self._after_cr = False
        self._event = b""
        self._data = bytearray()

    @property
    def is_inside_data(self) -> bool:
        """Whether a long data line has begun and not ended."""
        return len(self._unfinished) > _LONGEST_HEARTBEAT and self._unfinished.startswith(b"data:")

    def feed(self, chunk: bytes) -> list[Record]:
        """Take the next read."""
        if self._after_cr and chunk:
            chunk, self._after_cr = chunk.removeprefix(b"\n"), False
        if not chunk:
            return []
        self._after_cr = chunk.endswith(b"\r")
        lines = chunk.splitlines()
        rest = b"" if chunk.endswith((b"\r", b"\n")) else lines.pop()
        if lines and self._unfinished:
            lines[0] = b"".join([self._unfinished, lines[0]])
            self._unfinished.clear()
        self._unfinished += rest

        records = []
        for line in lines:
            if line:
                name, _, value = line.partition(b":")
                if name.lstrip(codecs.BOM_UTF8) == b"data":
                    self._data += value
                    self._data += b"\n"
                elif name == b"event":
                    self._event = value.strip()
                continue
            if (data := bytes(self._data).strip()) or self._event == b"error":
                records.append((self._event, data))
            self._event = b""
            self._data.clear()
        return records

    def flush(self) -> list[Record]:
        """Return a last record that no blank line followed. It may be cut off."""
        return self.feed(b"\r\r")
