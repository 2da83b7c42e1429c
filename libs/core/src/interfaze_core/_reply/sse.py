"""Reads server-sent events, after "Interpreting an event stream" in the WHATWG HTML standard."""

import codecs

# An unfinished data line with more bytes than this is content on its way, and no heartbeat.
_LONGEST_HEARTBEAT = 1024

ServerSentEvent = tuple[bytes, bytes]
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

    def feed(self, chunk: bytes) -> list[ServerSentEvent]:
        """Take the next read, and return the events that it completes."""
        events = []
        for line in self._whole_lines(chunk):
            if line:
                name, _, value = line.partition(b":")
                if name.lstrip(codecs.BOM_UTF8) == b"data":
                    self._data += value
                    self._data += b"\n"
                elif name == b"event":
                    self._event = value.strip()
                continue
            # A blank line ends the event. The standard drops one with no data, but an error counts.
            data = bytes(self._data).strip()
            if data or self._event == b"error":
                events.append((self._event, data))
            self._event = b""
            self._data.clear()
        return events

    def flush(self) -> list[ServerSentEvent]:
        """Return a last event that no blank line followed. It may be cut off."""
        return self.feed(b"\r\r")

    def _whole_lines(self, chunk: bytes) -> list[bytes]:
        """Return the lines that a read completes. A line ends at CRLF, LF or CR."""
        if self._after_cr and chunk:
            chunk = chunk.removeprefix(b"\n")  # The second half of a CRLF.
            self._after_cr = False
        if not chunk:
            return []
        self._after_cr = chunk.endswith(b"\r")
        lines = chunk.splitlines()
        rest = b"" if chunk.endswith((b"\r", b"\n")) else lines.pop()
        if lines and self._unfinished:
            lines[0] = b"".join([self._unfinished, lines[0]])
            self._unfinished.clear()
        self._unfinished += rest
        return lines
