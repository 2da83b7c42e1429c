"""Hears a recording with whisper-tiny, and gives the result in the service's shape."""

import io
from pathlib import Path
from typing import Any

import av
import numpy as np
from faster_whisper import WhisperModel

from . import models
from .convert import whisper
from .errors import UnreadableError

MODEL = "openai/whisper-tiny"
_RATE = 16_000


def prepare() -> Path:
    """Return the model's folder, which is made on first use."""
    return models.fetch(MODEL, ["*.json", "model.safetensors"], whisper.convert)


class Speech:
    """The speech engine. It tells no speakers apart."""

    def __init__(self) -> None:
        self._model = WhisperModel(str(prepare()), device="cpu")

    def transcribe(self, data: bytes) -> dict[str, Any]:
        """Return the service's result for a recording, with a chunk for each word."""
        segments, _ = self._model.transcribe(
            _samples(data),
            temperature=0,
            word_timestamps=True,
            condition_on_previous_text=False,
            # Whisper makes up words for silence.
            vad_filter=True,
        )
        words = [word for segment in segments for word in segment.words]
        chunks = [
            {"text": word.word.strip(), "timestamp": [float(word.start), float(word.end)]}
            for word in words
        ]
        return {"text": "".join(word.word for word in words).strip(), "chunks": chunks}


def _samples(data: bytes) -> np.ndarray:
    # faster-whisper's own decoding fails with av 19.
    resampler = av.AudioResampler("flt", "mono", _RATE)
    blocks = [np.zeros(0, np.float32)]
    try:
        with av.open(io.BytesIO(data)) as recording:
            if not recording.streams.audio:
                raise UnreadableError("The file has no sound.")
            for frame in recording.decode(audio=0):
                blocks += [block.to_ndarray()[0] for block in resampler.resample(frame)]
    except av.FFmpegError as error:
        raise UnreadableError(f"The recording cannot be decoded: {error.strerror}.") from error
    blocks += [block.to_ndarray()[0] for block in resampler.resample(None)]
    return np.concatenate(blocks)
