"""Splits a response's body into frames. It is given the bytes, and does no I/O itself."""

import codecs
import json
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from .. import _json
from .._errors import APIError
from .._reply.sse import SSEReader
from .._reply.usage import read_usage
from .failures import Failures
from .protocols import HttpResponse

# How much of the body's start is kept, for an error to quote.
_START_BYTES = 1024
# An event stream begins with a comment, or with one of the fields data, event, id and retry.
_FIRST_BYTES_OF_A_STREAM = b":deir"
_HEARTBEATS = {b"ping", b"heartbeat", b"keep-alive", b"keepalive"}


class BodyReader:
    """Reads server-sent events or one JSON object, whichever the body turns out to be."""

    def __init__(self, response: HttpResponse, failures: Failures, max_bytes: int) -> None:
        self.saw_done = False
        self.ends_inside_frame = False
        self.is_event_stream: bool | None = None
        """`None` until the first byte that is not white space."""
        self._response = response
        self._failures = failures
        self._max_bytes = max_bytes
        self._size = 0
        self._start = b""
        self._whole: list[bytes] = []
        self._sse = SSEReader()
        self._reply_id: str | None = None

    @property
    def is_inside_frame(self) -> bool:
        """Whether a frame is still arriving. One can run to megabytes."""
        if self.is_event_stream is None:
            return False
        # A JSON body is one frame.
        return self._sse.is_inside_data if self.is_event_stream else True

    @property
    def is_labelled_as_stream(self) -> bool:
        """Whether the content type says that the body is an event stream."""
        return "text/event-stream" in self._response.headers.get("content-type", "")

    def feed(self, chunk: bytes) -> Iterator[dict[str, Any]]:
        """Take the next read, and yield the frames that it completes."""
        self._size += len(chunk)
        if len(self._start) < _START_BYTES:
            self._start += chunk[:_START_BYTES]
        if self._size > self._max_bytes:
            raise self.invalid(f"it is over max_response_bytes ({self._max_bytes:,})")
        # The content type is not trusted: proxies mislabel, and some servers ignore `stream`.
        if self.is_event_stream is None and (first := chunk.lstrip(codecs.BOM_UTF8 + b" \t\r\n")):
            self.is_event_stream = first[:1] in _FIRST_BYTES_OF_A_STREAM
        if not self.is_event_stream:
            self._whole.append(chunk)
            return
        for event, data in self._sse.feed(chunk):
            if frame := self._frame(event, data):
                yield frame

    def flush(self) -> Iterator[dict[str, Any]]:
        """Yield what is left, now that the body has ended."""
        if not self.is_event_stream:
            yield self._whole_frame()
            return
        for event, data in self._sse.flush():
            is_cut = event != b"error" and data != b"[DONE]" and not _is_json(data)
            if is_cut:
                self.ends_inside_frame = not self.saw_done
            elif last := self._frame(event, data):
                yield last

    def invalid(self, problem: str) -> APIError:
        """Make the error for this body."""
        return self._failures.invalid(self._response, problem, self._start)

    def incomplete(self, *, dropped: bool) -> APIError:
        """Make the error for a stream that ended early."""
        return self._failures.incomplete(self._response, dropped=dropped)

    def failed(self, error: object) -> APIError:
        """Make the error for a failure that a frame's choice reports."""
        data = json.dumps({"error": error}).encode()
        return self._failures.from_error_frame(self._response, data, self._reply_id)

    def _whole_frame(self) -> dict[str, Any]:
        data, self._whole = b"".join(self._whole), []
        frame = self._parse(data)
        choices = frame.get("choices")
        if not (isinstance(choices, list) and choices and _has_message(choices[0])):
            raise self.invalid("it holds no message")
        return frame

    def _frame(self, event: bytes, data: bytes) -> dict[str, Any] | None:
        if self.saw_done or data == b"[DONE]":
            self.saw_done = True
            return None
        if event == b"error":
            raise self._failures.from_error_frame(self._response, data, self._reply_id)
        return None if event in _HEARTBEATS else self._parse(data)

    def _parse(self, data: bytes) -> dict[str, Any]:
        try:
            frame = _json.loads(data, keep_surrogates_in="choices")
        except ValueError as error:
            problem = f"it is not valid JSON ({error})"
            raise self._failures.invalid(self._response, problem, data) from None
        if not isinstance(frame, dict):
            raise self._failures.invalid(self._response, "it is not a JSON object", data)
        if self._reply_id is None and isinstance(frame.get("id"), str):
            self._reply_id = frame["id"]
        if frame.get("error"):
            raise self._failures.from_error_frame(self._response, data, self._reply_id)
        return frame


class UsageFinder:
    """Finds the usage in a body that the caller reads itself, and whose faults are not ours."""

    def __init__(self, body: BodyReader) -> None:
        self._body = body
        self._usage: object = None

    def feed(self, chunk: bytes) -> None:
        """Take the next read."""
        self._look_in(self._body.feed(chunk))

    def finish(self) -> dict[str, Any] | None:
        """Return the usage in all that was read."""
        self._look_in(self._body.flush())
        return read_usage(self._usage)

    def _look_in(self, frames: Iterator[dict[str, Any]]) -> None:
        with suppress(APIError):
            for frame in frames:
                self._usage = frame.get("usage") or self._usage


def _has_message(choice: object) -> bool:
    return isinstance(choice, dict) and isinstance(choice.get("message"), dict)


def _is_json(data: bytes) -> bool:
    try:
        _json.loads(data)
    except ValueError:
        return False
    return True
