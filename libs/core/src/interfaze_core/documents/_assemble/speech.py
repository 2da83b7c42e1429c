"""From transcripts to passages of speech.

1. Give each part's segments the times of the whole recording.
2. Group the segments into passages of about the wanted length, which end with a sentence or a turn.
3. Divide any segment that is too long for a passage by itself.
"""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Any

from ..._layout import from_speech
from ...results import Segment, Transcript
from ...results._view import unique
from .._options import LoadOptions
from .._passages import Piece
from .._stages import Answer, Assembled, Place

# Ends a passage whose segments have no times. It is about two minutes of speech.
_UNTIMED_CHARS = 2000
# A passage may be this many times the wanted length, to finish its sentence.
_OVERRUN = 1.5
# A cut moves by at most this share of a part's length to reach the end of a sentence.
_SLACK = 0.2
_SENTENCE_ENDS = tuple(".?!\u2026\u3002\uff1f\uff01")
# After a space, or anywhere in Thai, Lao, Japanese or Chinese that is not before a mark.
_BETWEEN_WORDS = re.compile(
    r"\s+|[\u0e00-\u0eff\u3001-\u9fff\uff01-\uff1f](?=[\u0e01-\u0e2e\u0e81-\u0eae\u3041-\u9fff])"
)


def assemble_speech(answers: list[Answer], options: LoadOptions) -> Assembled:
    """Return the speech that the answers hold. Each is for one part of the recording, in order."""
    seconds, is_cut = options.passage_seconds, len(answers) > 1
    transcripts = []
    for number, answer in enumerate(answers, 1):
        for result in unique(answer.results):
            segments = _segments(Transcript(result))
            if answer.place.seconds:
                segments = _fill_outer_times(
                    segments, answer.place.seconds, 0 if is_cut else seconds
                )
            if is_cut:
                segments = [
                    _place_in_recording(segment, answer.place, number) for segment in segments
                ]
            transcripts.append(segments)
    spoken = [segment for segments in transcripts for segment in segments]
    return Assembled(list(_pieces(transcripts, seconds)), segments=spoken)


def speech_pieces(results: Sequence[Any], seconds: float) -> Iterator[Piece]:
    """Yield a recording in passages of about the given length, with a line for each turn."""
    return _pieces((_segments(Transcript(result)) for result in unique(results)), seconds)


def _pieces(transcripts: Iterable[list[Segment]], seconds: float) -> Iterator[Piece]:
    groups = (group for segments in transcripts for group in _group(segments, seconds))
    for index, group in enumerate(groups):
        divided = [part for segment in group for part in _divide(segment, seconds)]
        # Numbered within their group, so that the passages after a long turn keep their ids.
        for within, passage in enumerate(_group(divided, seconds)):
            yield _piece(f"passage {index}.{within}" if within else f"passage {index}", passage)


def _piece(place: str, group: list[Segment]) -> Piece:
    times = [time for segment in group for time in _times(segment)]
    details = {
        "start_seconds": min(times, default=None),
        "end_seconds": max(times, default=None),
        "speakers": ", ".join(dict.fromkeys(s.speaker for s in group if s.speaker)),
    }
    page = from_speech(group)
    return Piece(place, page.markdown, details, page)


def _segments(transcript: Transcript) -> list[Segment]:
    spoken = [segment for segment in transcript.segments if segment.text]
    return spoken or ([Segment(transcript.text)] if transcript.text else [])


def _with_fields(segment: Segment, **fields: Any) -> Segment:
    raw = segment.raw if isinstance(segment.raw, dict) else {"text": segment.text}
    return Segment(raw | fields)


def _fill_outer_times(
    segments: list[Segment], length: float, passage_seconds: float
) -> list[Segment]:
    """Give a long first or last segment that lacks a time the start or the end of the sound."""
    if not segments:
        return []
    bounded, last = list(segments), len(segments) - 1
    for index in {0, last}:
        segment = segments[index]
        start, end = segment.start, segment.end
        if index == 0 and start is None:
            start = 0
        if index == last and end is None:
            end = length
        if (start, end) != (segment.start, segment.end) and _overruns(start, end, passage_seconds):
            bounded[index] = _with_fields(segment, timestamp=[start, end])
    return bounded


def _overruns(start: float | None, end: float | None, passage_seconds: float) -> bool:
    return start is not None and end is not None and end - start > _OVERRUN * passage_seconds


def _place_in_recording(segment: Segment, place: Place, part: int) -> Segment:
    """Give it the recording's own times, and a label that no other part's speaker has."""
    times = [_time_in_recording(time, place) for time in (segment.start, segment.end)]
    speaker = {"speaker": f"{segment.speaker} (part {part})"} if segment.speaker else {}
    return _with_fields(segment, timestamp=times, **speaker)


def _time_in_recording(time: float | None, place: Place) -> float | None:
    if time is None:
        return None
    if place.seconds:
        time = min(time, place.seconds)
    return round(place.start_seconds + time, 3)


def _divide(segment: Segment, seconds: float) -> list[Segment]:
    """Cut a turn that is too long for a passage. Times are estimated, as for an even pace."""
    text, start, end = segment.text, segment.start, segment.end
    passages = (
        len(text) / _UNTIMED_CHARS if start is None or end is None else (end - start) / seconds
    )
    if passages <= _OVERRUN:
        return [segment]

    def time_at(offset: int) -> float | None:
        if offset == 0:
            return start
        if offset == len(text):
            return end
        if start is None or end is None:
            return None
        return round(start + (end - start) * offset / len(text), 3)

    return [
        _with_fields(segment, text=text[first:last], timestamp=[time_at(first), time_at(last)])
        for first, last in pairwise(_breaks(text, round(min(passages, len(text)))))
    ]


def _breaks(text: str, count: int) -> list[int]:
    """Return offsets that cut a text into about equal parts, at the ends of sentences if near."""
    words = [found.end() for found in _BETWEEN_WORDS.finditer(text)]
    sentences = [at for at in words if text[max(0, at - 4) : at].rstrip().endswith(_SENTENCE_ENDS)]
    size, breaks = len(text) / count, {0, len(text)}
    for target in (size * index for index in range(1, count)):
        sentence = _nearest(sentences, target)
        is_near = abs(sentence - target) <= _SLACK * size
        breaks.add(sentence if is_near else _nearest(words, target))
    return sorted(breaks)


def _nearest(offsets: list[int], target: float) -> int:
    index = bisect_left(offsets, target)
    return min(offsets[max(0, index - 1) : index + 1], key=lambda at: abs(at - target), default=0)


def _times(segment: Segment) -> list[float]:
    return [time for time in (segment.start, segment.end) if time is not None]


def _group(segments: list[Segment], seconds: float) -> Iterator[list[Segment]]:
    """Yield the segments of each passage. Without times, its length is counted in characters."""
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
    """Whether a passage ends between two segments. `full` is 1 at its wanted length."""
    # A segment may be one word, so a passage runs a little over to finish its sentence.
    at_pause = last.speaker != following.speaker or last.text.endswith(_SENTENCE_ENDS)
    return full > (1 if at_pause else _OVERRUN)
