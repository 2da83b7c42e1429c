"""The requests for a recording, or for the sound of a video."""

import os
from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import PurePath
from typing import IO, NamedTuple

from ..._errors import InvalidInputError
from ..._extras import MissingExtraError
from ..._media import containers, sound, types
from ..._media.attachment import TypedAttachment
from ..._media.sound import RATE, open_sound
from ..._media.source import UndecodableError
from ..._tasks.requests import TaskRequest
from .._options import LoadOptions
from .._sources import File
from .._stages import Answer, Media, Part, Place, Work
from .parts import ask_unconverted, cache_key, from_cache, request_for, whole_part
from .pauses import boundaries

# The service allows a request five minutes, which is enough at six times the speed of speech.
# Shorter parts would be safer still, but a speaker keeps one label only within a part.
PART_SECONDS = 30 * 60
_SHORTEST_PART_SECONDS = 2
_TASK = "speech_to_text"
# A sound file may state a little more than it holds, for its encoder's padding.
_SECONDS_OF_PADDING, _SHARE_OF_PADDING = 1, 0.02
# Some writers of WAV count its header twice.
_BYTES_OF_HEADER = 100
_CUT_SHORT = "It is cut short: about {:.0%} of its stated length is missing."


@dataclass(frozen=True, slots=True)
class _Stretch:
    """Some of a file's sound, which is compressed only if it has to be sent."""

    file: File
    start: int
    end: int
    may_skip: bool
    prompt: str | None

    def build(self) -> TaskRequest:
        with self.file.open() as opened, open_sound(opened) as recording:
            data = recording.mp3(self.start, self.end, may_skip=self.may_skip)
        attachment = TypedAttachment("file", data, sound.MP3, PurePath(self.file.name).name)
        return request_for(_TASK, attachment, self.prompt)


class _Survey(NamedTuple):
    """What a look at the start of a recording shows."""

    has_sound: bool
    seconds: float | None
    is_misread: bool
    """Whether a plain decoder would lose speech in it."""


def ask_for_speech(media: Media, options: LoadOptions) -> Work[list[Answer]]:
    """Ask for all of it, and return the answers in order."""
    file = media.source
    if not isinstance(file, File) or not types.is_recording(media.mime):
        return (yield [whole_part(media, options)])
    sha256 = file.sha256()
    whole = Part(None, cache_key(sha256, _TASK, options))
    try:
        return (yield from _ask_decoded(media, file, sha256, options))
    except (MissingExtraError, UndecodableError) as problem:
        answers = yield from ask_unconverted(media, options, whole, file.size(), problem)
    with file.open() as opened:
        warnings = _header_truncation_warnings(opened)
        if sound.is_joined(opened):
            warnings.append(
                "It is several WAV files end to end. Only the first may have been read."
            )
    return _with_warnings(answers, warnings)


def _ask_decoded(media: Media, file: File, sha256: str, options: LoadOptions) -> Work[list[Answer]]:
    """Send the file as it is if every server can read it, and else as stretches of MP3."""
    survey = _survey(file)
    key, whole = cache_key(sha256, _TASK, options), Place(seconds=survey.seconds)
    if not survey.is_misread:
        if _may_go_as_it_is(file, media.mime, survey, options):
            warnings = _truncation_warnings(file)
            answers = yield [replace(whole_part(media, options), place=whole)]
            return _with_warnings(answers, warnings)
        if cached := (yield from from_cache(key, whole, options)):
            return cached
    if not survey.has_sound:
        return [Answer(Place(), [], ("It has no sound.",))]
    stretches, warnings = _cut_at_pauses(file, options)
    parts = [_part(stretch, sha256, options) for stretch in stretches]
    if len(parts) == 1 and not (warnings or survey.is_misread):
        # Under the file's own key it is found next time with no decoding.
        place = whole if whole.seconds else parts[0].place
        parts = [replace(parts[0], key=key, place=place)]
    return _with_warnings((yield parts), warnings)


def _survey(file: File) -> _Survey:
    with file.open() as opened:
        is_joined = sound.is_joined(opened)
        with open_sound(opened) as recording:
            is_misread = is_joined or recording.cancels_out()
            return _Survey(recording.tracks > 0, recording.stated_seconds, is_misread)


def _may_go_as_it_is(file: File, mime: str | None, survey: _Survey, options: LoadOptions) -> bool:
    if file.size() > options.max_file_bytes or (survey.seconds or 0) > PART_SECONDS:
        return False
    with file.open() as opened:
        return sound.is_read_everywhere(mime, opened)


def _part(stretch: _Stretch, sha256: str, options: LoadOptions) -> Part:
    start, end = stretch.start, stretch.end
    key = cache_key(sha256, _TASK, options, samples=[start, end])
    place = Place(start_seconds=start / RATE, seconds=(end - start) / RATE)
    return Part(stretch, key, place, may_be_wordless=True)


def _with_warnings(answers: list[Answer], warnings: list[str]) -> list[Answer]:
    first, *others = answers
    return [replace(first, warnings=(*warnings, *first.warnings)), *others]


def _truncation_warnings(file: File) -> list[str]:
    """Return a warning if the file ends well before its header says, as a broken download does."""
    with file.open() as opened:
        if containers.wav_or_aiff_pieces(opened):  # FFmpeg corrects the length that these state.
            return _header_truncation_warnings(opened)
        with open_sound(opened) as recording:
            missing, stated = recording.missing_seconds(), recording.stated_seconds or 0
    is_short = missing > max(_SECONDS_OF_PADDING, _SHARE_OF_PADDING * stated)
    return [_CUT_SHORT.format(missing / stated)] if is_short else []


def _header_truncation_warnings(file: IO[bytes]) -> list[str]:
    stated = max((piece.end for piece in containers.wav_or_aiff_pieces(file)), default=0)
    missing = stated - file.seek(0, os.SEEK_END)
    is_short = missing > max(_BYTES_OF_HEADER, _SHARE_OF_PADDING * stated)
    return [_CUT_SHORT.format(missing / stated)] if is_short else []


def _cut_at_pauses(file: File, options: LoadOptions) -> tuple[list[_Stretch], list[str]]:
    """Decode all of the sound. Return its stretches, and warnings of what is left out."""
    most = min(PART_SECONDS * RATE, sound.samples_in(options.max_file_bytes))
    if most < _SHORTEST_PART_SECONDS * RATE:
        raise InvalidInputError(
            f"No speech fits within the limit of {options.max_file_bytes:,} bytes. "
            "Raise max_file_bytes."
        )
    with file.open() as opened, open_sound(opened) as recording:
        cuts = boundaries(recording.blocks(), most)
    warnings = _truncation_warnings(file)
    if recording.tracks > 1:
        warnings.append(f"It has {recording.tracks} sound tracks, and only the main one was read.")
    if recording.damaged_packets:
        warnings.append(f"Its sound is damaged. Packets left out: {recording.damaged_packets}.")
    stretches = [
        _Stretch(file, start, end, recording.is_on_time, options.prompt)
        for start, end in pairwise(cuts)
    ]
    return stretches, warnings
