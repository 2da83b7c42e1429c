"""Splits a reply's content into answer, reasoning and precontext.

docs/internals/replies.md gives the grammar. In short: blocks ahead of the answer are the service's.
Once the answer has begun, a block may be the answer's own text, so it is held back until it
proves to be one or the other.

The parser is a state machine. Each state reads `_text` from `_at`, and returns `False` when it
needs more. What it leaves unread is never longer than a tag, so the cost is linear.
"""

import json
import logging
import re
from collections.abc import Callable
from typing import Any

from .. import _json
from .blocks import PRECONTEXT, PRECONTEXT_END, THINK, THINK_END, JsonScanner, partial_start
from .events import Event, PrecontextDelta, ReasoningDelta, TextDelta
from .markdown import CodeTracker

logger = logging.getLogger("interfaze_core")

_OPENING_TAG = re.compile(f"{THINK}|{PRECONTEXT}")
_START_OF_ENTRIES = re.compile(r"\s*+\[?\s*+(\{|$)")
_VISIBLE = re.compile(r"\S")


class TagParser:
    """Turns pieces of content into events that do not depend on where the pieces were cut."""

    def __init__(self) -> None:
        self._state: Callable[[], bool] = self._before_answer
        self._text = ""
        self._at = 0
        self._held: list[str] = []
        self._events: list[Event] = []
        self._in_plain_text = False
        self._ended = False
        self._cut_by_length = False

        self._saw_block = False
        self._answer_begun = False
        self._answer_is_json = False
        self._code = CodeTracker()
        self._scanner = JsonScanner()
        self._no_think_end_left = False
        self._saw_reasoning = False
        self._think_is_empty = True

    def feed(self, piece: str) -> list[Event]:
        """Take the next piece of content."""
        if self._in_plain_text and "<" not in piece:  # As for nearly every piece.
            self._code.add(piece)
            return [TextDelta(piece)] if piece else []
        self._text, self._at = self._text[self._at :] + piece, 0
        while self._state():
            pass
        self._in_plain_text = self._state == self._in_answer and self._at == len(self._text)
        events, self._events = self._events, []
        return events

    def flush(self, *, cut_by_length: bool) -> list[Event]:
        """Release whatever is held back, now that the reply has ended."""
        self._ended, self._cut_by_length = True, cut_by_length
        return self.feed("")

    def _before_answer(self) -> bool:
        visible = _VISIBLE.search(self._text, self._at)
        self._held.append(self._take(visible.start() if visible else len(self._text)))
        if tag := _OPENING_TAG.match(self._text, self._at):
            self._held.clear()
            self._saw_block = True
            self._at = tag.end()
            self._open(tag[0], self._leading_think)
            return True
        if not self._ended and self._safe_end(THINK, PRECONTEXT) == self._at:
            return False
        space = self._release()
        if not self._saw_block:
            self._emit_answer(space)
        self._answer_begun = True
        self._answer_is_json = self._text.startswith(("{", "["), self._at)
        self._state = self._in_answer
        return True

    def _in_answer(self) -> bool:
        tag = _OPENING_TAG.search(self._text, self._at)
        if tag is None:
            self._emit_answer(self._take(self._safe_end(THINK, PRECONTEXT)))
            return False
        self._emit_answer(self._take(tag.start()))
        self._at = tag.end()
        if self._code.in_code() or (tag[0] == THINK and self._answer_is_json):
            self._emit_answer(tag[0])
        else:
            self._open(tag[0], self._after_late_think_tag)
        return True

    def _open(self, tag: str, think_state: Callable[[], bool]) -> None:
        if tag == THINK:
            self._think_is_empty = True
            self._state = think_state
        else:
            self._scanner = JsonScanner()
            self._state = self._precontext

    def _leading_think(self) -> bool:
        text, closed = self._take_until(THINK_END)
        # White space waits for more text, because the block is trimmed.
        if body := text.rstrip():
            self._emit_reasoning(self._release() + body)
        self._held.append(text[len(body) :])
        if closed:
            self._held.clear()
            self._state = self._before_answer
        return closed

    def _after_late_think_tag(self) -> bool:
        if self._at == len(self._text) and not self._ended:
            return False
        if self._no_think_end_left or self._text.startswith(" ", self._at):
            return self._not_a_block(THINK)
        self._state = self._late_think
        return True

    def _late_think(self) -> bool:
        text, closed = self._take_until(THINK_END)
        self._held.append(text)
        if closed or self._cut_by_length:
            self._emit_reasoning(self._release().rstrip())
            self._state = self._in_answer
            return True
        if self._ended:
            self._no_think_end_left = True
            return self._not_a_block(THINK)
        return False

    def _precontext(self) -> bool:
        end, stopped = self._scanner.scan(self._text, self._at)
        self._held.append(self._take(end))
        if stopped and self._text.startswith(PRECONTEXT_END, end):
            return self._at_closing_tag()
        may_go_on = not stopped or self._safe_end(PRECONTEXT_END) == end
        if may_go_on and not self._ended:
            return False
        # In the answer, a block that does not close is text, unless the reply was cut inside it.
        is_cut = self._cut_by_length and self._holds_start_of_entries(stopped)
        if self._answer_begun and not is_cut:
            return self._not_a_block(PRECONTEXT)
        return self._not_json()

    def _at_closing_tag(self) -> bool:
        """End a precontext block. In the answer, only one that has entries is the service's."""
        entries = _entries("".join(self._held))
        has_entries = any(isinstance(entry, dict) and entry for entry in entries or ())
        if self._answer_begun and not has_entries:
            return self._not_a_block(PRECONTEXT)
        if entries is None:
            return self._not_json()
        self._held.clear()
        self._at += len(PRECONTEXT_END)
        self._end_precontext(entries)
        return True

    def _holds_start_of_entries(self, stopped: bool) -> bool:
        """Whether the reply ends in what could have become a whole block."""
        rest = self._text[self._at : self._at + len(PRECONTEXT_END)] if stopped else ""
        begins_well = _START_OF_ENTRIES.match("".join(self._held)) is not None
        return begins_well and PRECONTEXT_END.startswith(rest)

    def _broken_precontext(self) -> bool:
        text, closed = self._take_until(PRECONTEXT_END)
        self._held.append(text)
        if not closed and not self._ended:
            return False
        raw = self._release().strip()
        json_end = 0 if closed else _end_of_json(raw)
        if (entries := _entries(raw[:json_end])) is None:
            logger.warning("A precontext block is not JSON. It is kept as raw text.")
            entries = [{"name": None, "raw": raw}]
        elif not PRECONTEXT_END.startswith(raw[json_end:].lstrip()):
            # The closing tag never came, and the answer followed the JSON.
            self._text, self._at = raw[json_end:], 0
        self._end_precontext(entries)
        return True

    def _end_precontext(self, entries: list[Any]) -> None:
        if entries:
            self._events.append(PrecontextDelta(entries))
        self._state = self._in_answer if self._answer_begun else self._before_answer

    def _not_a_block(self, tag: str) -> bool:
        self._emit_answer(tag)
        self._rewind()
        self._state = self._in_answer
        return True

    def _not_json(self) -> bool:
        self._rewind()
        self._state = self._broken_precontext
        return True

    def _emit_answer(self, text: str) -> None:
        if text:
            self._code.add(text)
            self._events.append(TextDelta(text))

    def _emit_reasoning(self, text: str) -> None:
        if self._think_is_empty:
            text = text.lstrip()
            if not text:
                return
            if self._saw_reasoning:
                text = "\n" + text
            self._think_is_empty, self._saw_reasoning = False, True
        self._events.append(ReasoningDelta(text))

    def _take(self, end: int) -> str:
        text, self._at = self._text[self._at : end], end
        return text

    def _take_until(self, tag: str) -> tuple[str, bool]:
        """Read up to and over `tag`. Without it, read all that cannot be its start."""
        end = self._text.find(tag, self._at)
        if end < 0:
            return self._take(self._safe_end(tag)), False
        text = self._take(end)
        self._at += len(tag)
        return text, True

    def _safe_end(self, *tags: str) -> int:
        """Return how far the text can be read without taking what may be the start of a tag."""
        if self._ended:
            return len(self._text)
        return min(partial_start(self._text, self._at, tag) for tag in tags)

    def _release(self) -> str:
        text = "".join(self._held)
        self._held.clear()
        return text

    def _rewind(self) -> None:
        """Put the held text back, to be read again."""
        held = self._release()
        if len(held) <= self._at:
            self._at -= len(held)
        else:
            self._text, self._at = held + self._text[self._at :], 0


def _entries(text: str) -> list[Any] | None:
    try:
        value = _json.loads(text.strip())
    except ValueError:
        return None
    if isinstance(value, dict):
        return [value]
    return value if isinstance(value, list) else None


def _end_of_json(text: str) -> int:
    try:
        return json.JSONDecoder().raw_decode(text)[1]
    except (ValueError, RecursionError):
        return 0
