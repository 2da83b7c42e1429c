"""The requests for a recording, or for the sound of a video."""

from dataclasses import dataclass, replace
from itertools import pairwise
from pathlib import PurePath

from ..._errors import InvalidInputError
from ..._extras import MissingExtraError
from ..._media import sound, types
from ..._media.attachment import Attachment
from ..._media.sound import RATE, open_sound
from ..._media.source import UndecodableError
from ..._tasks.requests import TaskRequest
from .._options import LoadOptions
from .._sources import File
from .._stages import Answer, Media, Part, Place, Work
from .parts import as_it_is, cache_key, from_cache, request_for, whole_part
from .pauses import boundaries

# The service allows a request five minutes, which is enough at six times the speed of speech.
# Shorter parts would be safer still, but a speaker keeps one label only within a part.
PART_SECONDS = 30 * 60
_SHORTEST_PART_SECONDS = 2
_TASK = "speech_to_text"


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
        attachment = Attachment("file", data, sound.MP3, PurePath(self.file.name).name)
        return request_for(_TASK, attachment, self.prompt)


def ask_for_speech(media: Media, options: LoadOptions) -> Work[list[Answer]]:
    """Ask for all of it, and return the answers in order."""
    file = media.source
    if not isinstance(file, File) or not types.is_recording(media.mime):
        return (yield [whole_part(media, options)])
    sha256, size = file.sha256(), file.size()
    key = cache_key(sha256, _TASK, options)
    with file.open() as opened:
        is_plain = size <= options.max_file_bytes and sound.is_read_everywhere(media.mime, opened)
    try:
        with file.open() as opened, open_sound(opened) as recording:
            has_sound, whole = recording.tracks > 0, Place(seconds=recording.stated_seconds)
        if is_plain and (whole.seconds or 0) <= PART_SECONDS:
            return (yield [replace(whole_part(media, options), place=whole)])
        if cached := (yield from from_cache(key, whole, options)):
            return cached
        if not has_sound:
            return [Answer(Place(), [], ("It has no sound.",))]
        stretches, warnings = _stretches(file, options)
    except (MissingExtraError, UndecodableError) as problem:
        return (yield from as_it_is(media, options, Part(None, key), size, problem))
    parts = [
        Part(
            stretch,
            cache_key(sha256, _TASK, options, samples=[stretch.start, stretch.end]),
            Place(start_seconds=stretch.start / RATE, seconds=(stretch.end - stretch.start) / RATE),
            may_be_wordless=True,
        )
        for stretch in stretches
    ]
    if len(parts) == 1 and not warnings:
        # Under the file's own key it is found next time with no decoding.
        parts = [replace(parts[0], key=key, place=whole if whole.seconds else parts[0].place)]
    first, *others = yield parts
    return [replace(first, warnings=(*warnings, *first.warnings)), *others]


def _stretches(file: File, options: LoadOptions) -> tuple[list[_Stretch], list[str]]:
    """Listen to it all, and return where it is cut and what is left out."""
    most = min(PART_SECONDS * RATE, sound.samples_in(options.max_file_bytes))
    if most < _SHORTEST_PART_SECONDS * RATE:
        raise InvalidInputError(
            f"No speech fits within the limit of {options.max_file_bytes:,} bytes. "
            "Raise max_file_bytes."
        )
    with file.open() as opened, open_sound(opened) as recording:
        cuts = boundaries(recording.blocks(), most)
    warnings = []
    if recording.tracks > 1:
        warnings.append(f"It has {recording.tracks} sound tracks, and only the main one was read.")
    if recording.damaged_packets:
        warnings.append(f"Its sound is damaged. Packets left out: {recording.damaged_packets}.")
    return [
        _Stretch(file, start, end, recording.is_on_time, options.prompt)
        for start, end in pairwise(cuts)
    ], warnings
