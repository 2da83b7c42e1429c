"""The state of one call, from its first request to its reply. It does no I/O."""

import time
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, Protocol

from .._errors import APIError, APITimeoutError, InterfazeError, ToolCallError
from .._reply.decoder import FailedReplyError, MalformedReplyError, ReplyDecoder
from .._reply.events import Event, Reply, ReplyDone
from .._reply.extras import Extras
from .._reply.forced import RequiredCallReader
from .._reply.usage import add_usage
from .._request.prepared import ChatRequest
from .._settings import Settings
from . import http
from .body import BodyReader
from .pool import Pool
from .protocols import HttpResponse
from .sender import Sender


@dataclass(slots=True)
class DecodedFrame:
    """The events of one frame. `frame` is `None` when a response begins and when it ends."""

    frame: dict[str, Any] | None
    events: list[Event]


class UsageListener(Protocol):
    """Hears of each request of a call."""

    @property
    def is_awaited(self) -> bool:
        """Whether anyone has yet to hear how the latest request ended."""

    def start(self) -> None:
        """Hear that a request is about to be sent. An error raised here stops it."""

    def end(self, usage: dict[str, Any] | None, error: Exception | None = None) -> None:
        """Hear how the latest request ended. Only the first report counts."""


class CallState:
    """Makes every decision of a call, so that the sync and async loops need make none."""

    def __init__(
        self,
        settings: Settings,
        requests: list[ChatRequest],
        pool: Pool | None,
        usage: UsageListener,
    ) -> None:
        self._result: Reply | None = None
        self._settings = settings
        self._requests = list(requests)
        self._http = requests[0].http
        self._longest_silence = self._http.stream_chunk_timeout
        self._streams = requests[0].stream
        self.raw_chunks = requests[0].raw_chunks
        self.sender = Sender(
            settings,
            "/chat/completions",
            self._http,
            pool,
            usage.start,
            requests[0].body.get("messages"),
        )
        self.usage = usage
        # Once the caller has had any output, a retry would repeat it.
        self._delivered = False
        # The usage of the call's earlier requests, if a fallback was needed.
        self._earlier_usage: dict[str, Any] | None = None
        self._extras = Extras()
        self._body: BodyReader | None = None
        self.response: HttpResponse | None = None
        self.abandoned = False
        """Set when the caller closes the stream, perhaps from another thread."""

    @property
    def done(self) -> bool:
        """Whether the call has its reply."""
        return self._result is not None

    def result(self) -> Reply:
        """Return the reply of a call that is `done`."""
        assert self._result
        return self._result

    def reply_so_far(self) -> Reply:
        """Return the reply as far as it has been passed on."""
        if self._result:
            return self._result
        if self.response is None:
            return Reply()
        reply = self._reply()
        if self._required and not self._required.called:
            return replace(reply, text="")  # The text is still held back.
        return reply

    @property
    def saw_done(self) -> bool:
        """Whether the stream has said that nothing more will come."""
        return self._body is not None and self._body.saw_done

    def next_body(self) -> bytes:
        """Return the body of the request to send now."""
        self._body = None
        return self._requests[0].encode()

    def begin(self, response: HttpResponse) -> DecodedFrame:
        """Start on a response."""
        request = self._requests[0]
        self.response = response
        self._body = self.body_reader(response)
        self._decoder = ReplyDecoder(request.decoding, self._extras)
        self._required = RequiredCallReader(request.required) if request.required else None
        self._saw_frame = False
        self._last_content = time.monotonic()
        return DecodedFrame(None, [])

    def body_reader(self, response: HttpResponse) -> BodyReader:
        """Return a new reader for a response's frames."""
        return BodyReader(response, self.sender.failures, self._settings.max_response_bytes)

    def feed(self, chunk: bytes) -> Iterator[DecodedFrame]:
        """Take the next read."""
        assert self._body
        if self.abandoned:
            raise self.closed_error()
        pieces = self._decoder.pieces_read
        for frame in self._body.feed(chunk):
            yield self._decode(frame)
        if self._longest_silence is None:
            return
        # The clock restarts after the caller has had the events, so its own time does not count.
        if self._decoder.pieces_read > pieces or self._body.is_inside_frame:
            self._last_content = time.monotonic()
        elif time.monotonic() - self._last_content > self._longest_silence:
            raise self.sender.failures.stalled(self._longest_silence)

    def end(self) -> Iterator[DecodedFrame]:
        """End the response. If the call is not `done` then, another request is due."""
        assert self._body
        for frame in self._body.flush():
            yield self._decode(frame)
        self.report_usage()
        self._check_stream_finished(self._body)
        events = self._pass_on(self._decoder.flush())
        reply = self._reply()
        outcome = self._required.finish(reply) if self._required else (reply, [])
        if outcome is None:
            yield DecodedFrame(None, events)
            self._try_next_request(reply)
            return
        self._result, last_events = outcome
        yield DecodedFrame(None, [*events, *last_events, ReplyDone(self._result)])

    def report_usage(self, error: Exception | None = None) -> None:
        """Report what the latest request has brought, however it ended. A repeat does nothing."""
        if self.usage.is_awaited:
            self.usage.end(self._decoder.usage if self._body else None, error)

    def delay_or_raise(self, error: Exception) -> float:
        """Return the seconds to wait before the request is repeated, or raise the error."""
        if self.abandoned:
            self.report_usage()
            raise self.closed_error() from None
        failure = self._failure(error)
        self.report_usage(failure)
        self._attach_reply(failure)
        stalled = self._longest_silence is not None and isinstance(failure, APITimeoutError)
        if self._delivered or stalled:
            raise failure from failure.__cause__
        if self._earlier_usage is None:
            self._extras = Extras()  # Forget what the failed attempt brought.
        return self.sender.delay_or_raise(failure)

    def closed_error(self) -> InterfazeError:
        """Make the error for reading on after the stream was closed."""
        error = InterfazeError(
            "The stream was closed before its end. What had arrived is in this error's reply."
        )
        error.reply = self.reply_so_far()
        return error

    def survives(self, error: Exception) -> bool:
        """Whether a failed read does no harm, because the reply had already finished."""
        return http.is_network_error(error) and self._decoder.finish_reason is not None

    def _check_stream_finished(self, body: BodyReader) -> None:
        """Raise for a stream that ended with no finish reason, unless the settings allow that."""
        if not body.is_event_stream or self._decoder.finish_reason is not None:
            return
        if not (self._saw_frame or body.saw_done or body.is_labelled_as_stream):
            raise body.invalid("it is neither JSON nor an event stream")
        if body.ends_inside_frame:
            raise body.incomplete(dropped=True)
        if self._settings.require_finish_signal is not False:
            raise body.incomplete(dropped=False)

    def _failure(self, error: Exception) -> Exception:
        """Return our error for whatever a request raised."""
        if self._body and (failure := self._read_failure(self._body, error)):
            return failure
        return self.sender.translate(error)

    def _read_failure(self, body: BodyReader, error: Exception) -> APIError | None:
        """Return the error for a failure that only the reading of a body can have."""
        if isinstance(error, MalformedReplyError):
            return body.invalid(str(error))
        if isinstance(error, FailedReplyError):
            return body.failed(*error.args)
        if isinstance(error, APIError) or not http.is_network_error(error):
            return None
        if http.is_timeout(error):
            # `stream_chunk_timeout` is the read timeout, if it is the shorter of the two.
            limit = http.make_timeout(self._http.timeout, self._longest_silence).read
            if limit and limit == self._longest_silence:
                return self.sender.failures.stalled(limit)
        elif body.is_event_stream or body.is_labelled_as_stream:
            return body.incomplete(dropped=True)
        return None

    def _attach_reply(self, failure: Exception) -> None:
        """Give an error as much of the reply as had arrived."""
        if self._body and isinstance(failure, InterfazeError) and failure.reply is None:
            self._decoder.flush(interrupted=True)
            failure.reply = self._reply()
        if isinstance(failure, APIError) and failure.reply:
            failure.request_id = failure.request_id or failure.reply.request_id

    def _decode(self, frame: dict[str, Any]) -> DecodedFrame:
        self._saw_frame = True
        return DecodedFrame(frame, self._pass_on(self._decoder.feed(frame)))

    def _pass_on(self, events: list[Event]) -> list[Event]:
        if self._required:
            events = self._required.feed(events)
        if self._streams and (events or self.raw_chunks):
            self._delivered = True
        return events

    def _reply(self) -> Reply:
        assert self.response is not None
        reply, headers = self._decoder.reply(), dict(self.response.headers)
        return replace(
            reply,
            usage=add_usage(self._earlier_usage, reply.usage),
            request_id=headers.get("x-request-id") or reply.id,
            headers=headers,
        )

    def _try_next_request(self, reply: Reply) -> None:
        """Move on to the fallback, after a reply that lacks the required call."""
        required = self._requests.pop(0).required
        self._earlier_usage = reply.usage
        if self._requests or not required:
            return
        is_cut = reply.finish_reason == "length"
        problem = "was cut off by the token limit" if is_cut else "is not one"
        raise ToolCallError(
            f"A call of {' or '.join(required.names)} was required, but the reply {problem}: "
            f"{reply.text[:200]!r}",
            reply=reply,
        )
