"""Decodes and compresses sound with PyAV, a little at a time. Positions count samples."""

from __future__ import annotations

import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from typing import IO, TYPE_CHECKING, Any

from .._extras import needing
from . import containers
from .samples import RATE as RATE
from .samples import SAMPLE_BYTES as SAMPLE_BYTES
from .samples import peak, resample
from .source import UndecodableError

if TYPE_CHECKING:
    from av import AudioFrame
    from av.container import InputContainer

MP3 = "audio/mpeg"
READ_EVERYWHERE = ("audio/wav", MP3, "audio/ogg", "audio/flac")
# Enough for speech in one channel.
_BIT_RATE = 32_000
# Bytes that are set aside for an MP3's header and its encoder's padding.
_MP3_OVERHEAD = 1500

# A playlist or a concat script would make FFmpeg open the files and URLs that it names.
_THIS_FILE_ONLY = {
    "format_whitelist": "aac,aiff,amr,asf,avi,caf,flac,flv,matroska,mov,mp3,mpeg,mpegts,ogg,wav",
    "protocol_whitelist": "none",
}
# A timestamp that is ahead by less is jitter, and by more is a clock that was set anew.
_GAP = range(RATE // 4, 3600 * RATE)
# A timestamp that is off by no more than this, 10 ms, is good enough to find a place by.
_ON_TIME = RATE // 100
# A decoder needs the packets just before the one that is wanted.
_WARM_UP = 2 * RATE
# Of a peak of 32,768. Below it there is only hiss.
_SILENCE = 300
# A miswired channel is so from the start, so a minute will do, or a few loud seconds.
_FRAMES_TO_SAMPLE = 2000
_LOUD_FRAMES_TO_SAMPLE = 100
# A stated bit rate may be rounded up by this factor.
_ROUNDING = 1.05


def is_read_everywhere(mime: str | None, file: IO[bytes]) -> bool:
    """Whether both the hosted and a self-hosted server read a recording as it is."""
    if mime == "audio/mp4":
        return containers.has_index_first(file)
    return mime in READ_EVERYWHERE and not is_joined(file)


def is_joined(file: IO[bytes]) -> bool:
    """Whether a file is several WAV or AIFF files end to end. FFmpeg reads only the first."""
    return len(containers.wav_or_aiff_pieces(file)) > 1


def samples_in(size: int) -> int:
    """Return how much sound fits into so many bytes, once compressed."""
    return (size - _MP3_OVERHEAD) * 8 * RATE // _BIT_RATE


@contextmanager
def open_sound(file: IO[bytes]) -> Iterator[Sound]:
    """Give a file's sound, to be read once. Raises `UndecodableError` if the file is damaged."""
    later_pieces = containers.wav_or_aiff_pieces(file)[1:]
    with _open_container(_UnnamedFile(file)) as container:
        yield Sound(container, [_UnnamedFile(file, piece.start) for piece in later_pieces])


@contextmanager
def _open_container(file: _UnnamedFile) -> Iterator[InputContainer]:
    with needing("audio", "Converting a recording"):
        import av

    # Before 19, PyAV refuses a file whose tags are not UTF-8 unless it gets this argument.
    # Since then it opens any, and refuses the argument.
    major = int(av.__version__.partition(".")[0])
    tags: dict[str, Any] = {"metadata_errors": "ignore"} if major < 19 else {}
    file.seek(0)
    try:
        with av.open(file, "r", container_options=_THIS_FILE_ONLY, **tags) as container:
            if not (container.streams.audio or container.streams.video):
                raise UndecodableError("it holds neither sound nor pictures")
            yield container
    except av.FFmpegError as error:
        raise UndecodableError(error.strerror) from None


class _UnnamedFile:
    """A file from some start, with no name for FFmpeg to judge by. A failed seek does not raise."""

    def __init__(self, file: IO[bytes], start: int = 0) -> None:
        self.read = file.read
        self._file = file
        self._start = start

    def tell(self) -> int:
        return self._file.tell() - self._start

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        if whence == os.SEEK_SET:
            offset += self._start
        try:
            self._file.seek(offset, whence)
        except (OSError, ValueError, OverflowError):
            return -1
        return self.tell()


class Sound:
    """The main sound track of a recording or a video, on the file's own clock."""

    def __init__(self, container: InputContainer, later_pieces: list[_UnnamedFile]) -> None:
        import av

        self._container, self._later_pieces = container, later_pieces
        self._origin = (container.start_time or 0) * RATE // av.time_base
        self.tracks = len(container.streams.audio)
        duration = None if later_pieces else container.duration
        self.stated_seconds = duration / av.time_base if duration else None
        self.damaged_packets = 0
        self.is_on_time = True
        """Whether all that was read lay where its timestamps say, so that they can find a place."""

    def blocks(self, skip_to: int = 0) -> Iterator[tuple[int, bytes]]:
        """Yield positions and 16-bit samples, with silence where the track has gaps.

        Args:
            skip_to: Nothing much before it is decoded. Only for sound that `is_on_time`.
        """
        skip_to = max(0, skip_to - _WARM_UP)
        # After a skip, the position is not known until the first timestamp comes.
        position = None if skip_to else 0
        clock_offset = self._origin  # What the file's clock shows at position 0.
        for stamp, block in resample(self._frames(skip_to)):
            if position is None:
                position = _position_after_skip((stamp or 0) - clock_offset, skip_to)
            if stamp is None:
                self.is_on_time = False
            else:
                ahead = stamp - clock_offset - position
                if ahead in _GAP:
                    yield from _silence(position, position + ahead)
                    position += ahead
                else:
                    clock_offset += self._note_drift(ahead)
            samples = block.speech
            yield position, samples
            position += len(samples) // SAMPLE_BYTES
        if not position:
            raise UndecodableError("none of its sound can be read")

    def _note_drift(self, ahead: int) -> int:
        """Note how far a timestamp is off, and return by how much the clock was set anew."""
        if abs(ahead) > _ON_TIME:
            self.is_on_time = False
        is_jitter = abs(ahead) < _GAP.start
        return 0 if is_jitter else ahead

    def length(self, stop_after: int = sys.maxsize) -> int:
        """Count its samples, since a header may be wrong or missing."""
        length = 0
        for position, samples in self.blocks():
            length = position + len(samples) // SAMPLE_BYTES
            if length > stop_after:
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

    def cancels_out(self) -> bool:
        """Whether one channel is the other turned upside down, so that their mix is silent."""
        codecs = (track.codec_context for track in self._container.streams.audio)
        if not any(codec and len(codec.layout.channels) > 1 for codec in codecs):
            return False
        blocks = islice(resample(self._frames(0)), _FRAMES_TO_SAMPLE)
        loud = (block for _, block in blocks if peak(block.left) > _SILENCE)
        verdicts = [block.cancels_out for block in islice(loud, _LOUD_FRAMES_TO_SAMPLE)]
        return 2 * sum(verdicts) > len(verdicts)

    def missing_seconds(self) -> float:
        """Return by how much the file ends before its header says. Nothing is decoded."""
        if not self.stated_seconds or self._is_length_estimated():
            return 0
        last = 0.0
        for packet in self._container.demux():
            if packet.pts is not None and packet.time_base and packet.size:
                last = max(last, float((packet.pts + (packet.duration or 0)) * packet.time_base))
        return max(0, self.stated_seconds - last)

    def _is_length_estimated(self) -> bool:
        """Where no header states a length, FFmpeg works it out from the size and a bit rate."""
        if self._container.format.name == "mp3" and self.stated_seconds:
            bit_rate = self._container.streams.audio[0].codec_context.bit_rate or 0
            return self.stated_seconds * bit_rate / 8 <= (self._container.size or 0) * _ROUNDING
        return self._container.format.name == "aac"

    def _frames(self, skip_to: int) -> Iterator[AudioFrame]:
        yield from self._decode(self._container, skip_to)
        for piece in self._later_pieces:
            with _open_container(piece) as container:
                for frame in self._decode(container, 0):
                    frame.pts = None  # Its clock starts anew.
                    yield frame

    def _decode(self, container: InputContainer, skip_to: int) -> Iterator[AudioFrame]:
        import av

        stream = container.streams.best("audio")
        if not isinstance(stream, av.AudioStream) or stream.codec_context is None:
            raise UndecodableError("it has no sound in a known format")
        # A packet's `pts` is its timestamp, in units of the stream's `time_base`.
        first_pts = int((skip_to + self._origin) / RATE / (stream.time_base or 1))
        for packet in container.demux(stream):
            if skip_to and packet.pts is not None and packet.pts < first_pts:
                continue
            try:
                yield from stream.decode(packet)
            except av.FFmpegError:
                self.damaged_packets += 1


def _position_after_skip(first_found: int, skip_to: int) -> int:
    """Return where to go on from. If the skip ended in a gap, the rest of that is still to fill."""
    is_in_gap = first_found - skip_to >= _GAP.start
    return skip_to if is_in_gap else first_found


def _silence(start: int, end: int) -> Iterator[tuple[int, bytes]]:
    """Yield positions and silent samples, a second at a time."""
    for position in range(start, end, RATE):
        yield position, bytes(min(RATE, end - position) * SAMPLE_BYTES)
