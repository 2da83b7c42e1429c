"""Makes the page model from a transcript's segments: a line for each speaker's turn."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Protocol

from .model import Block, PageModel, PlacedWord, Row
from .text.markdown import words_in

_LONGEST_SENTENCE = 40
"""A row ends after this many segments, because some transcripts have no full stops."""
_FULL_STOPS = tuple(".?!\u3002")


class Spoken(Protocol):
    """A segment of speech."""

    @property
    def text(self) -> str:
        """What was said."""

    @property
    def start(self) -> float | None:
        """In seconds."""

    @property
    def end(self) -> float | None:
        """In seconds."""

    @property
    def speaker(self) -> str | None:
        """Who said it."""


def from_speech(segments: Sequence[Spoken]) -> PageModel:
    """Return the model of a stretch of speech."""
    texts, blocks, length = [], [], 0
    for speaker, spoken in groupby(segments, lambda segment: segment.speaker):
        turn = list(spoken)
        label = f"{speaker}: " if speaker else ""
        texts.append(label + " ".join(segment.text for segment in turn))
        rows = list(_sentences(turn, length + len(label)))
        # The speaker's label is in the first row's span, but is none of its words.
        rows[0] = rows[0]._replace(start=length)
        blocks.append(Block("turn", length, rows[-1].end, tuple(rows)))
        length = rows[-1].end + 1
    return PageModel("\n".join(texts), tuple(blocks))


def _sentences(turn: list[Spoken], position: int) -> Iterator[Row]:
    """Yield a row for each sentence of a turn, whose text starts at a position."""
    start, count = position, 0
    words: list[PlacedWord] = []
    for segment in turn:
        text, times = segment.text, (segment.start, segment.end)
        for word in words_in(text, 0, len(text)):
            span = position + word.start, position + word.end
            words.append(PlacedWord(word.text, *span, times=times))
        position += len(text) + 1
        count += 1
        if text.endswith(_FULL_STOPS) or count == _LONGEST_SENTENCE or segment is turn[-1]:
            yield Row(start, position - 1, (tuple(words),))
            start, count, words = position, 0, []
