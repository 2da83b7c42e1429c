"""Brings decoded sound to one form: 16-bit samples in one channel, at the rate for speech."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

if TYPE_CHECKING:
    from av import AudioFrame

RATE = 16_000
"""Samples a second, in one channel: what speech models listen to."""
SAMPLE_BYTES = 2

# Two channels cancel out if their mix is this many times quieter than one of them.
_CANCELLING = 5
# Loudness is judged by one sample in so many, which is faster.
_STRIDE = 7


class SoundBlock(NamedTuple):
    """A moment of sound, as 16-bit samples."""

    mix: bytes
    left: bytes
    """Empty if there is only one channel."""

    @property
    def cancels_out(self) -> bool:
        """Whether the channels are in opposite phase, as a miswired microphone makes them."""
        return bool(self.left) and peak(self.left) > _CANCELLING * peak(self.mix)

    @property
    def speech(self) -> bytes:
        """The samples to listen to: the mix, unless that is silent where one channel is not."""
        return self.left if self.cancels_out else self.mix


def peak(samples: bytes) -> int:
    """Return roughly the greatest amplitude."""
    some = memoryview(samples).cast("h")[::_STRIDE].tolist()
    return max(max(some), -min(some)) if some else 0


def resample(frames: Iterator[AudioFrame]) -> Iterator[tuple[int | None, SoundBlock]]:
    """Yield each frame's timestamp in samples, if it has one, and its sound."""
    mixer = None
    stamp = None
    for frame in frames:
        # A stream may change its form midway, and PyAV's resampler takes only one form.
        if mixer is None or mixer.form != _form_of(frame):
            if mixer:
                yield stamp, mixer.convert(None)
            mixer = _Mixer(frame)
        stamp = None if frame.time is None else round(frame.time * RATE)
        frame.pts = None
        block = mixer.convert(frame)
        yield stamp, block
        if stamp is not None:  # What the mixer still holds comes after this block.
            stamp += len(block.mix) // SAMPLE_BYTES
    if mixer:
        rest = mixer.convert(None)
        if rest.mix:
            yield stamp, rest


class _Mixer:
    """Converts frames that have the same form as the first."""

    def __init__(self, first: AudioFrame) -> None:
        import av

        self.form = _form_of(first)
        self._is_mono = len(first.layout.channels) == 1
        self._to_rate = av.AudioResampler("s16p", "mono" if self._is_mono else "stereo", RATE)
        self._to_mono = av.AudioResampler("s16p", "mono", RATE)

    def convert(self, frame: AudioFrame | None) -> SoundBlock:
        """Return a frame's sound. With no frame, return what the resampler still holds."""
        frames = self._to_rate.resample(frame)
        if self._is_mono:
            return SoundBlock(mix=_first_channel(frames), left=b"")
        mixed = [mono for stereo in frames for mono in self._to_mono.resample(stereo)]
        return SoundBlock(mix=_first_channel(mixed), left=_first_channel(frames))


def _form_of(frame: AudioFrame) -> tuple[str, str, int]:
    return frame.format.name, frame.layout.name, frame.sample_rate


def _first_channel(frames: list[AudioFrame]) -> bytes:
    # FFmpeg pads a plane beyond its samples.
    return b"".join(bytes(each.planes[0])[: each.samples * SAMPLE_BYTES] for each in frames)
