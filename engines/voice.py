"""Speaks a text with Piper, so that tests can make their own recordings."""

import io
import wave
from collections.abc import Iterable
from pathlib import Path

from piper import PiperVoice, SynthesisConfig

from . import models

MODEL = "rhasspy/piper-voices"
_VOICE = "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx"
# With no noise, a text always sounds the same.
_STEADY = SynthesisConfig(noise_scale=0, noise_w_scale=0)
_SAMPLE_BYTES = 2


def prepare() -> Path:
    """Return the voice's file, which is downloaded on first use."""
    return models.fetch(MODEL, [_VOICE, f"{_VOICE}.json"]) / _VOICE


def speak(sentences: Iterable[str], pause: float = 0.6) -> bytes:
    """Return a WAV file of English sentences, with a pause of so many seconds after each."""
    voice = PiperVoice.load(prepare())
    rate = voice.config.sample_rate
    file = io.BytesIO()
    with wave.open(file, "wb") as recording:
        recording.setnchannels(1)
        recording.setsampwidth(_SAMPLE_BYTES)
        recording.setframerate(rate)
        for sentence in sentences:
            for chunk in voice.synthesize(sentence, _STEADY):
                recording.writeframes(chunk.audio_int16_bytes)
            recording.writeframes(bytes(round(pause * rate) * _SAMPLE_BYTES))
    return file.getvalue()
