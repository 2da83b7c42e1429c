"""Decodes and compresses sound with PyAV, a little at a time. Positions count samples."""

from __future__ import annotations

import io
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from typing import IO, TYPE_CHECKING, Any, NamedTuple

from .._extras import needing
from . import containers
from .source import UndecodableError

if TYPE_CHECKING:
    from av import AudioFrame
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
# Two channels cancel out if their mix is this many times quieter than one of them.
_CANCELLING = 5
# Loudness is judged by one sample in so many, which is faster.
_STRIDE = 7
# Of a peak of 32,768. Below it there is only hiss.
_SILENCE = 300
# A miswired channel is so from the start, so a minute will do, or a few loud seconds.
_FRAMES_TO_SAMPLE, _LOUD_FRAMES_TO_SAMPLE = 2000, 100
# A stated bit rate may be rounded up by this factor.
_ROUNDING = 1.05


def is_read_everywhere(mime: str | None, file: IO[bytes]) -> bool:
    """Whether both the hosted and a self-hosted server read a recording as it is."""
    if mime == "audio/mp4":
        return containers.has_index_first(file)
    return mime in READ_EVERYWHERE and not is_joined(file)


def is_joined(file: IO[bytes]) -> bool:
    """Whether a file is several WAV files end to end, of which FFmpeg reads only the first."""
    return len(containers.wav_pieces(file)) > 1


def samples_in(size: int) -> int:
    """Return how much sound fits into so many bytes, once compressed."""
    return (size - _MP3_OVERHEAD) * 8 * RATE // _BIT_RATE


@contextmanager
def open_sound(file: IO[bytes]) -> Iterator[Sound]:
    """Give a file's sound, to be read once. Raises `UndecodableError` if the file is damaged."""
    later_pieces = containers.wav_pieces(file)[1:]
    with _opened(_Unnamed(file)) as container:
        yield Sound(container, [_Unnamed(file, piece.start) for piece in later_pieces])


@contextmanager
def _opened(file: _Unnamed) -> Iterator[InputContainer]:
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


class _Unnamed:
    """A file from some start, with no name for FFmpeg to judge by. A failed seek does not raise."""

    def __init__(self, file: IO[bytes], start: int = 0) -> None:
        self.read, self._file, self._start = file.read, file, start

    def tell(self) -> int:
        return self._file.tell() - self._start

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        try:
            self._file.seek(offset + (self._start if whence == os.SEEK_SET else 0), whence)
        except (OSError, ValueError, OverflowError):
            return -1
        return self.tell()


class Sound:
    """The main sound track of a recording or a video, on the file's own clock."""

    def __init__(self, container: InputContainer, later_pieces: list[_Unnamed]) -> None:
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
        position, shift = None if skip_to else 0, self._origin
        for stamp, block in _resampled(self._frames(skip_to)):
            samples = block.left if block.cancels_out else block.mix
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

    def cancels_out(self) -> bool:
        """Whether one channel is the other turned upside down, so that their mix is silent."""
        codecs = (track.codec_context for track in self._container.streams.audio)
        if not any(codec and len(codec.layout.channels) > 1 for codec in codecs):
            return False
        blocks = islice(_resampled(self._frames(0)), _FRAMES_TO_SAMPLE)
        loud = (block for _, block in blocks if _peak(block.left) > _SILENCE)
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
        yield from self._decoded(self._container, skip_to)
        for piece in self._later_pieces:
            with _opened(piece) as container:
                for frame in self._decoded(container, 0):
                    frame.pts = None  # Its clock starts anew.
                    yield frame

    def _decoded(self, container: InputContainer, skip_to: int) -> Iterator[AudioFrame]:
        import av

        stream = container.streams.best("audio")
        if not isinstance(stream, av.AudioStream) or stream.codec_context is None:
            raise UndecodableError("it has no sound in a known format")
        first = int((skip_to + self._origin) / RATE / (stream.time_base or 1)) if skip_to else None
        for packet in container.demux(stream):
            if first is not None and packet.pts is not None and packet.pts < first:
                continue
            try:
                yield from stream.decode(packet)
            except av.FFmpegError:
                self.damaged_packets += 1


class _SoundBlock(NamedTuple):
    """A moment of sound, as 16-bit samples."""

    mix: bytes
    left: bytes
    """Empty if there is only one channel."""

    @property
    def cancels_out(self) -> bool:
        return bool(self.left) and _peak(self.left) > _CANCELLING * _peak(self.mix)


def _peak(samples: bytes) -> int:
    some = memoryview(samples).cast("h")[::_STRIDE].tolist()
    return max(max(some), -min(some)) if some else 0


class _Mixer:
    """Brings frames of one form to the rate for speech."""

    def __init__(self, channels: int) -> None:
        import av

        self._is_mono = channels == 1
        self._to_rate = av.AudioResampler("s16p", "mono" if self._is_mono else "stereo", RATE)
        self._to_mono = av.AudioResampler("s16p", "mono", RATE)

    def block(self, frame: AudioFrame | None) -> _SoundBlock:
        """With no frame, return what it still holds."""
        frames = self._to_rate.resample(frame)
        if self._is_mono:
            return _SoundBlock(_first_channel(frames), b"")
        mixed = [mono for stereo in frames for mono in self._to_mono.resample(stereo)]
        return _SoundBlock(_first_channel(mixed), _first_channel(frames))


def _first_channel(frames: list[AudioFrame]) -> bytes:
    return b"".join(bytes(each.planes[0])[: each.samples * SAMPLE_BYTES] for each in frames)


def _resampled(frames: Iterator[AudioFrame]) -> Iterator[tuple[int | None, _SoundBlock]]:
    """Yield each frame's timestamp and its sound. A stream may change its form midway."""
    form, mixer, stamp = None, None, None
    for frame in frames:
        if form != (form := (frame.format.name, frame.layout.name, frame.sample_rate)):
            if mixer:
                yield stamp, mixer.block(None)
            mixer = _Mixer(len(frame.layout.channels))
        assert mixer
        stamp = None if frame.time is None else round(frame.time * RATE)
        frame.pts = None
        yield stamp, (block := mixer.block(frame))
        stamp = None if stamp is None else stamp + len(block.mix) // SAMPLE_BYTES
    if mixer and (rest := mixer.block(None)).mix:
        yield stamp, rest
