"""Steps that an answer's text passes through. Each holds back only what it cannot yet judge."""

import re
from collections.abc import Sequence
from typing import Protocol

from .._json import well_formed


class TextFilter(Protocol):
    """A step that works on text in pieces."""

    def feed(self, text: str) -> str:
        """Take a piece, and return what can be passed on."""

    def flush(self) -> str:
        """Return what was held back."""


class SurrogateJoiner:
    """Mends a surrogate pair that was split over two pieces.

    JSON escapes a character beyond U+FFFF as such a pair (RFC 8259, section 7).
    """

    def __init__(self) -> None:
        self._held = ""

    def feed(self, text: str) -> str:
        text, self._held = self._held + text, ""
        if text.isascii():
            return text
        if "\ud800" <= text[-1] <= "\udbff":  # A high surrogate, the first of a pair.
            text, self._held = text[:-1], text[-1]
        return well_formed(text)

    def flush(self) -> str:
        held, self._held = self._held, ""
        return well_formed(held)


class FenceRemover:
    """Removes the Markdown fence that the hosted service puts around JSON."""

    # The bounds keep what is held back short, as it is matched again with each piece.
    _LANGUAGE = r"(?:[A-Za-z][\w-]{0,20}+)?+"
    _OPENING = re.compile(rf"\s*+`{{3,20}}+(?:{_LANGUAGE}(?!`))?\s*+")
    _UNDECIDED = re.compile(rf"\s*+(?:`{{0,2}}|`{{3,20}}+{_LANGUAGE}\s*+)")

    def __init__(self) -> None:
        self._fenced: bool | None = None
        self._held: list[str] = []

    def feed(self, text: str) -> str:
        if self._fenced is None:
            self._held.append(text)
            if text.isspace() or self._UNDECIDED.fullmatch("".join(self._held)):
                return ""
            text = self._release()
            opening = self._OPENING.match(text)
            self._fenced = opening is not None
            if opening:
                text = text[opening.end() :]
        if not self._fenced:
            return text
        # Backticks and white space at the end may be the closing fence.
        body = text.rstrip(" \t\r\n`")
        released = self._release() + body if body else ""
        self._held.append(text[len(body) :])
        return released

    def flush(self) -> str:
        held = self._release()
        if self._fenced and "```" in held:
            return held[: held.rindex("```")].rstrip("`").rstrip()
        return held

    def _release(self) -> str:
        held = "".join(self._held)
        self._held.clear()
        return held


class StopCutter:
    """Ends the answer at the first stop sequence to be completed, as the service does not."""

    def __init__(self, sequences: Sequence[str]) -> None:
        self._sequences = sequences
        self._held = ""
        self.stopped = False

    def feed(self, text: str) -> str:
        if self.stopped:
            return ""
        text, self._held = self._held + text, ""
        matches = []
        for stop in self._sequences:
            if (start := text.find(stop)) >= 0:
                matches.append((start + len(stop), start))
        if matches:
            self.stopped = True
            _, start = min(matches)  # The one that ends first, however the text was cut.
            return text[:start]
        keep = max(_overlap(text, stop) for stop in self._sequences)
        self._held = text[len(text) - keep :]
        return text[: len(text) - keep]

    def flush(self) -> str:
        held, self._held = self._held, ""
        return held


def _overlap(text: str, stop: str) -> int:
    """Return the length of the longest start of `stop` that `text` ends with."""
    sizes = range(min(len(stop) - 1, len(text)), 0, -1)
    return next((size for size in sizes if text.endswith(stop[:size])), 0)


class VerdictReader:
    """Recognises a guard's verdict: a whole answer like `unsafe S1 S12_IMAGE`."""

    _CODE = r"S\d{1,2}(?:_IMAGE)?"
    _VERDICT = re.compile(rf"\s*unsafe(?:[\s,]+{_CODE})+\s*")
    _MAY_GO_ON = re.compile(r"unsafe[\s,][\s,S\d_IMAGE]*")
    _LONGEST = 200  # Characters. A verdict with every code has under half as many.

    def __init__(self) -> None:
        self._held: str | None = ""  # `None` once the answer cannot be a verdict.
        self.codes: list[str] = []

    def feed(self, text: str) -> str:
        if self._held is None:
            return text
        text = self._held + text
        start = text.lstrip()
        possible = "unsafe".startswith(start) or self._MAY_GO_ON.fullmatch(start)
        if possible and len(text) <= self._LONGEST:
            self._held = text
            return ""
        self._held = None
        return text

    def flush(self) -> str:
        held, self._held = self._held or "", None
        if self._VERDICT.fullmatch(held):
            self.codes = re.findall(self._CODE, held)
        return held
