"""Decodes and compresses sound with PyAV, a little at a time. Positions count samples."""

from __future__ import annotations

import io
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import IO, TYPE_CHECKING, Any

from .._extras import needing
from . import containers
from .source import UndecodableError

if TYPE_CHECKING:
    from av import AudioFrame, AudioResampler
    from av.container import InputContainer

RATE = 16_000
"""Samples a second, in one channel: what speech models listen to."""
SAMPLE_BYTES = 2
MP3 = "audio/mpeg"
READ_EVERYWHERE = ("audio/wav", MP3, "audio/ogg", "audio/flac")
_BIT_RATE = 32_000
_MP3_OVERHEAD = 1500

# A playlist or a concat script would make FFmpeg open the files and URLs that it names.
_THIS_FILE_ONLY = {
    "format_whitelist": "aac,aiff,amr,asf,avi,caf,flac,flv,matroska,mov,mp3,mpeg,mpegts,ogg,wav",
    "protocol_whitelist": "none",
}
# A timestamp that is ahead by less is jitter, and by more is a clock that was set anew.
_GAP = range(RATE // 4, 3600 * RATE)
_ON_TIME = RATE // 100
# A decoder needs the packets just before the one that is wanted.
_WARM_UP = 2 * RATE


def is_read_everywhere(mime: str | None, file: IO[bytes]) -> bool:
    """Whether both the hosted and a self-hosted server read a recording as it is."""
    if mime == "audio/mp4":
        return containers.has_index_first(file)
    return mime in READ_EVERYWHERE


def samples_in(size: int) -> int:
    """Return how much sound fits into so many bytes, once compressed."""
    return (size - _MP3_OVERHEAD) * 8 * RATE // _BIT_RATE


@contextmanager
def open_sound(file: IO[bytes]) -> Iterator[Sound]:
    """Give a file's sound, to be read once. Raises `UndecodableError` if the file is damaged."""
    with needing("audio", "Converting a recording"):
        import av

    # Before 19, PyAV refuses a file whose tags are not UTF-8 unless it gets this argument.
    # Since then it opens any, and refuses the argument.
    major = int(av.__version__.partition(".")[0])
    tags: dict[str, Any] = {"metadata_errors": "ignore"} if major < 19 else {}
    file.seek(0)
    try:
        with av.open(_Unnamed(file), "r", container_options=_THIS_FILE_ONLY, **tags) as container:
            if not (container.streams.audio or container.streams.video):
                raise UndecodableError("it holds neither sound nor pictures")
            yield Sound(container)
    except av.FFmpegError as error:
        raise UndecodableError(error.strerror) from None


class _Unnamed:
    """A file with no name for FFmpeg to judge by, whose failed seeks are not exceptions."""

    def __init__(self, file: IO[bytes]) -> None:
        self.read, self.tell, self._file = file.read, file.tell, file

    def seek(self, offset: int, whence: int = 0) -> int:
        try:
            self._file.seek(offset, whence)
        except (OSError, ValueError, OverflowError):
            return -1
        return self.tell()


class Sound:
    """The main sound track of a recording or a video, on the file's own clock."""

    def __init__(self, container: InputContainer) -> None:
        import av

        self._container = container
        self._origin = (container.start_time or 0) * RATE // av.time_base
        self.tracks = len(container.streams.audio)
        self.stated_seconds = (container.duration or 0) / av.time_base or None
        self.damaged_packets = 0
        self.is_on_time = True
        """Whether all that was read lay where its timestamps say, so that they can find a place."""

    def blocks(self, skip_to: int = 0) -> Iterator[tuple[int, bytes]]:
        """Yield positions and 16-bit samples, with silence where the track has gaps.

        Args:
            skip_to: Nothing much before it is decoded. Only for sound that `is_on_time`.
        """
        skip_to = max(0, skip_to - _WARM_UP)
        position, shift = None if skip_to else 0, self._origin
        for stamp, samples in _resampled(self._frames(skip_to)):
            if position is None:
                found = (stamp or 0) - shift
                position = skip_to if found - skip_to >= _GAP.start else found
            ahead = 0 if stamp is None else stamp - shift - position
            if ahead in _GAP:
                for start in range(position, position + ahead, RATE):
                    yield start, bytes(min(RATE, position + ahead - start) * SAMPLE_BYTES)
                position += ahead
            elif stamp is None or abs(ahead) > _ON_TIME:
                self.is_on_time = False
                shift += ahead if abs(ahead) >= _GAP.start else 0
            yield position, samples
            position += len(samples) // SAMPLE_BYTES
        if not position:
            raise UndecodableError("none of its sound can be read")

    def length(self, stop_after: int = sys.maxsize) -> int:
        """Count its samples, since a header may be wrong or missing."""
        length = 0
        for position, samples in self.blocks():
            if (length := position + len(samples) // SAMPLE_BYTES) > stop_after:
                break
        return length

    def mp3(self, start: int, end: int, *, may_skip: bool = False) -> bytes:
        """Return a stretch of the sound, compressed."""
        import av

        output = io.BytesIO()
        with av.open(output, "w", format="mp3") as container:
            stream = container.add_stream("libmp3lame", RATE, layout="mono", bit_rate=_BIT_RATE)
            assert isinstance(stream, av.AudioStream)
            for position, block in self.blocks(start if may_skip else 0):
                if position >= end:
                    break
                first, last = max(0, start - position), end - position
                if samples := block[first * SAMPLE_BYTES : last * SAMPLE_BYTES]:
                    frame = av.AudioFrame("s16p", "mono", len(samples) // SAMPLE_BYTES, align=1)
                    frame.planes[0].update(samples)
                    frame.sample_rate = RATE
                    container.mux(stream.encode(frame))
            container.mux(stream.encode(None))
        return output.getvalue()

    def _frames(self, skip_to: int) -> Iterator[AudioFrame]:
        import av

        stream = self._container.streams.best("audio")
        if not isinstance(stream, av.AudioStream) or stream.codec_context is None:
            raise UndecodableError("it has no sound in a known format")
        first = int((skip_to + self._origin) / RATE / (stream.time_base or 1)) if skip_to else None
        for packet in self._container.demux(stream):
            if first is not None and packet.pts is not None and packet.pts < first:
                continue
            try:
                yield from stream.decode(packet)
            except av.FFmpegError:
                self.damaged_packets += 1


def _resampled(frames: Iterator[AudioFrame]) -> Iterator[tuple[int | None, bytes]]:
    """Yield each frame's timestamp and its samples. A stream may change its form midway."""
    import av

    form, resampler, stamp = None, None, None
    for frame in frames:
        samples = b""
        if form != (form := (frame.format.name, frame.layout.name, frame.sample_rate)):
            samples = _through(resampler, None)
            resampler = av.AudioResampler("s16", "mono", RATE)
        stamp = None if frame.time is None else round(frame.time * RATE)
        frame.pts = None
        yield stamp, (samples := samples + _through(resampler, frame))
        stamp = None if stamp is None else stamp + len(samples) // SAMPLE_BYTES
    if rest := _through(resampler, None):
        yield stamp, rest


def _through(resampler: AudioResampler | None, frame: AudioFrame | None) -> bytes:
    frames = resampler.resample(frame) if resampler else []
    return b"".join(bytes(each.planes[0])[: each.samples * SAMPLE_BYTES] for each in frames)
