"""From transcripts to passages of speech."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

from ...results import Segment, Transcript
from ...results._view import unique
from .._options import LoadOptions
from .._passages import Piece
from .._stages import Answer, Assembled

# Ends a passage whose segments have no times. It is about two minutes of speech.
_UNTIMED_CHARS = 2000
_SENTENCE_ENDS = tuple(".?!\u2026\u3002\uff1f\uff01")


def assemble_speech(answers: list[Answer], options: LoadOptions) -> Assembled:
    """Return the speech that the answers hold."""
    results = [result for answer in answers for result in answer.results]
    return Assembled(list(speech_pieces(results, options.passage_seconds)))


def speech_pieces(results: Sequence[Any], seconds: float) -> Iterator[Piece]:
    """Yield a recording in passages of about the given length, with a line for each turn."""
    groups = (
        group
        for result in unique(results)
        for group in _grouped(_segments(Transcript(result)), seconds)
    )
    for index, group in enumerate(groups):
        times = [time for segment in group for time in _times(segment)]
        details = {
            "start_seconds": min(times, default=None),
            "end_seconds": max(times, default=None),
            "speakers": ", ".join(dict.fromkeys(s.speaker for s in group if s.speaker)),
        }
        turns = [
            (f"{speaker}: " if speaker else "") + " ".join(segment.text for segment in turn)
            for speaker, turn in groupby(group, lambda segment: segment.speaker)
        ]
        yield Piece(f"passage {index}", "\n".join(turns), details)


def _segments(transcript: Transcript) -> list[Segment]:
    spoken = [segment for segment in transcript.segments if segment.text]
    return spoken or ([Segment(transcript.text)] if transcript.text else [])


def _times(segment: Segment) -> list[float]:
    return [time for time in (segment.start, segment.end) if time is not None]


def _grouped(segments: list[Segment], seconds: float) -> Iterator[list[Segment]]:
    group: list[Segment] = []
    start, chars = None, 0
    for segment in segments:
        times = _times(segment)
        full = (times[-1] - start) / seconds if times and start is not None else None
        if group and _ends_here(group[-1], segment, full or chars / _UNTIMED_CHARS):
            yield group
            group, start, chars = [], None, 0
        group.append(segment)
        chars += len(segment.text)
        if start is None and times:
            start = times[0]
    if group:
        yield group


def _ends_here(last: Segment, following: Segment, full: float) -> bool:
    # A segment may be one word, so a passage runs a little over to finish its sentence.
    at_pause = last.speaker != following.speaker or last.text.endswith(_SENTENCE_ENDS)
    return full > (1 if at_pause else 1.5)
