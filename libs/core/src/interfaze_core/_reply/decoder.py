"""Decodes the frames of one response. A whole reply is a stream of one frame."""

from dataclasses import dataclass
from typing import Any

from .._json import well_formed, without_surrogates
from .events import Event, PrecontextDelta, ReasoningDelta, Reply, TextDelta
from .extras import Extras
from .filters import FenceRemover, StopCutter, SurrogateJoiner, TextFilter, VerdictReader
from .tags import TagParser
from .tool_calls import ToolCallAssembler
from .usage import read_usage

_CUT_SHORT = ("length", "content_filter")
_METADATA_TYPES = {
    "id": str,
    "model": str,
    "created": int,
    "system_fingerprint": str,
    "vcache": bool,
    "debug": object,
    "interfaze_context": list,
}


class MalformedReplyError(Exception):
    """What arrived is not a chat completion. The transport adds the details of the response."""


class FailedReplyError(Exception):
    """A choice says that the model failed. Its one argument is what it says."""


@dataclass(frozen=True, slots=True, kw_only=True)
class DecodeOptions:
    """What the request implies for reading its reply."""

    parse_tags: bool = True
    json_requested: bool = False
    guarded: bool = False
    stop: tuple[str, ...] = ()


class ReplyDecoder:
    """Turns parsed frames into events, and adds them up to a `Reply`."""

    def __init__(self, options: DecodeOptions, extras: Extras) -> None:
        self.finish_reason: str | None = None
        self.pieces_read = 0
        """How much content has come, counting what is held back."""
        self._extras = extras
        extras.begin_reply()
        self._joiner = SurrogateJoiner()
        self._tags = TagParser() if options.parse_tags else None
        self._verdict = VerdictReader()
        self._cutter = StopCutter(options.stop)
        steps: list[tuple[TextFilter, bool]] = [
            (self._verdict, options.guarded),
            (FenceRemover(), options.json_requested),
            (self._cutter, bool(options.stop)),
        ]
        self._filters = [step for step, wanted in steps if wanted]
        self._tool_calls = ToolCallAssembler()
        self._text: list[str] = []
        self._refusal: list[str] = []
        self._metadata: dict[str, Any] = {}
        self._usage: Any = None
        self._last_envelope: dict[str, Any] = {}

    @property
    def usage(self) -> dict[str, Any] | None:
        """The latest token counts that have come."""
        return read_usage(self._usage)

    def feed(self, frame: dict[str, Any]) -> list[Event]:
        """Take a stream's chunk, or a whole completion."""
        envelope = frame.copy()
        choices = _expect(envelope.pop("choices", None), list, "choices")
        # Apart from its choices, nearly every frame of a stream repeats the last one.
        events = [] if envelope == self._last_envelope else self._read_envelope(envelope)
        choice = _expect(choices[0], dict, "a choice") if choices else None
        if not choice:
            return events

        events += self._read_message(choice)
        reason = choice.get("finish_reason")
        if reason == "error" or choice.get("error"):
            raise FailedReplyError(choice.get("error") or 'the finish reason is "error"')
        if reason is not None:
            self._read_finish_reason(_expect(reason, str, "finish_reason"))
        return events

    def flush(self, *, interrupted: bool = False) -> list[Event]:
        """Release everything that was held back."""
        cut_by_length = self.finish_reason == "length"
        events = self._read_content(self._joiner.flush())
        if self._tags:
            events += self._route(self._tags.flush(cut_by_length=cut_by_length or interrupted))
        events += self._extras.release_reasoning()
        if text := self._flush_filters():
            self._text.append(text)
            events.append(TextDelta(text))
        events += self._tool_calls.flush(cut=interrupted or self.finish_reason in _CUT_SHORT)
        if self._cutter.stopped and not interrupted and not self._tool_calls.calls():
            self.finish_reason = "stop"
        return events

    def reply(self) -> Reply:
        """Return the reply as far as it has been decoded."""
        text = "".join(self._text)
        refusal = text if self._verdict.codes else well_formed("".join(self._refusal))
        return Reply(
            text=text,
            refusal=refusal or None,
            reasoning=self._extras.reasoning,
            precontext=list(self._extras.precontext),
            tool_calls=self._tool_calls.calls(),
            guard_codes=self._verdict.codes,
            finish_reason=self.finish_reason,
            usage=self.usage,
            **self._metadata,
        )

    def _read_envelope(self, envelope: dict[str, Any]) -> list[Event]:
        self._last_envelope = envelope
        self.pieces_read += bool(envelope.get("reasoning") or envelope.get("precontext"))
        for key, kind in _METADATA_TYPES.items():
            if (value := envelope.get(key)) not in (None, "") and isinstance(value, kind):
                self._metadata[key] = value
        self._usage = envelope.get("usage") or self._usage
        return self._extras.read_fields(envelope)

    def _read_message(self, choice: dict[str, Any]) -> list[Event]:
        """Read a chunk's `delta`, or a whole completion's `message`."""
        whole = "message" in choice and not choice.get("delta")
        delta = _expect(choice.get("message" if whole else "delta"), dict, "the message") or {}
        events: list[Event] = []
        if content := _expect(delta.get("content"), str, "content"):
            self.pieces_read += 1
            events = self._read_content(self._joiner.feed(content))
        if "tool_calls" in delta:
            events += self._read_calls(_expect(delta["tool_calls"], list, "tool_calls"), whole)
        if "refusal" in delta:
            self.pieces_read += bool(delta["refusal"])
            self._refusal.append(_expect(delta["refusal"], str, "refusal") or "")
        if "interfaze_context" in delta:
            self._read_context(_expect(delta["interfaze_context"], list, "interfaze_context"))
        return events

    def _read_calls(self, fragments: list[Any] | None, whole: bool) -> list[Event]:
        events: list[Event] = []
        for position, fragment in enumerate(fragments or ()):
            self.pieces_read += 1
            if _expect(fragment, dict, "a tool call") and not self._cutter.stopped:
                events += self._extras.release_reasoning()
                events += self._tool_calls.feed(fragment, whole=whole, position=position)
        return events

    def _read_context(self, context: list[Any] | None) -> None:
        if context:
            self._metadata["interfaze_context"] = without_surrogates(context)

    def _read_finish_reason(self, reason: str) -> None:
        # A second finish frame must not hide that the reply was cut or has calls.
        if reason and self.finish_reason in (None, "stop"):
            self.finish_reason = well_formed(reason)

    def _read_content(self, content: str) -> list[Event]:
        return self._route(self._tags.feed(content) if self._tags else [TextDelta(content)])

    def _route(self, parsed: list[Event]) -> list[Event]:
        """Send the answer through the filters, and reasoning and precontext to the extras."""
        events: list[Event] = []
        for event in parsed:
            if isinstance(event, TextDelta):
                text = event.text
                for step in self._filters:
                    text = step.feed(text)
                if text:
                    self._text.append(text)
                    events += self._extras.release_reasoning()
                    events.append(event if text is event.text else TextDelta(text))
            elif isinstance(event, ReasoningDelta):
                events += self._extras.add_inline_reasoning(event.text)
            elif isinstance(event, PrecontextDelta):
                events += self._extras.add_inline_precontext(event.entries)
        return events

    def _flush_filters(self) -> str:
        """Pass what each filter held back through the filters after it."""
        text = ""
        for step in self._filters:
            if self._verdict.codes:
                break  # A stop sequence must not cut a verdict.
            text = step.feed(text) + step.flush()
        return text


def _expect(value: Any, kind: type, name: str) -> Any:
    if value is None or isinstance(value, kind):
        return value
    raise MalformedReplyError(f"{name} is of type {type(value).__name__}, not {kind.__name__}")
