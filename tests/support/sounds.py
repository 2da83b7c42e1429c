"""Real recordings in which tones stand for words, and a script that really listens to them."""

import functools
import io
import math
from array import array
from fractions import Fraction

import av

from tests.documents.service import bytes_in, ran, speech

WORD_SECONDS = 0.4
_STEP = 160  # A hundredth of a second, as the listener hears it.


def pitch(word):
    return 300 + 50 * (word % 40)


def said(count, first=0):
    """Return each word's name and start. The pauses between them differ."""
    return [(f"w{n % 40}", first + 0.3 + n * 0.7 + n % 3 * 0.05) for n in range(count)]


@functools.cache
def _tone(hertz, rate):
    steps = range(int(WORD_SECONDS * rate))
    return array("h", (int(12000 * math.sin(2 * math.pi * hertz * n / rate)) for n in steps))


def recording(count, form="wav", codec="pcm_s16le", *, rate=16000, video=False, first=0, gap=0):
    """Return a file of words. Its sound starts at `first`, and after word 9 has a hole of `gap`."""
    samples = array("h", bytes(2 * int((count * 0.7 + 0.5) * rate)))
    for word, (_, start) in enumerate(said(count)):
        tone = _tone(pitch(word), rate)
        samples[int(start * rate) : int(start * rate) + len(tone)] = tone
    form_of_sound = {"rate": rate, "layout": "stereo", "bit_rate": 64000}
    with av.open(file := io.BytesIO(), "w", format=form) as container:
        stream = container.add_stream(codec, **form_of_sound) if codec else None
        if video:
            pictures = container.add_stream("mpeg4", rate=1, width=32, height=32)
            container.mux(pictures.encode(av.VideoFrame(32, 32, "yuv420p")) + pictures.encode(None))
        for at in range(0, len(samples), rate // 10) if codec else ():
            block = samples[at : at + rate // 10].tobytes()
            frame = av.AudioFrame("s16", "mono", len(block) // 2, align=1)
            frame.planes[0].update(block)
            frame.sample_rate, frame.time_base = rate, Fraction(1, rate)
            frame.pts = at + rate * (first + (gap if at >= 7.2 * rate else 0))
            container.mux(stream.encode(frame))
        if codec:
            container.mux(stream.encode(None))
    return file.getvalue()


def heard(data):
    """Return each word's name, start and end. A tone that is not whole is `cut`."""
    samples, resampler = array("h"), av.AudioResampler("s16", "mono", 16000)
    with av.open(io.BytesIO(data)) as container:
        for frame in container.decode(audio=0):
            for each in resampler.resample(frame):
                samples.frombytes(bytes(each.planes[0])[: 2 * each.samples])
    words, start = [], None
    for at in range(0, len(samples) + _STEP, _STEP):
        is_loud = max(samples[at : at + _STEP], default=0) > 4000
        if is_loud and start is None:
            start = at
        elif not is_loud and start is not None:
            middle = samples[start + 1600 : start + 4800]
            rises = sum(a < 0 <= b for a, b in zip(middle, middle[1:], strict=False))  # noqa: RUF007
            is_whole = abs((at - start) / 16000 - WORD_SECONDS) < 0.04
            name = f"w{round((rises * 5 - 300) / 50)}" if is_whole else "cut"
            words.append((name, start / 16000, at / 16000))
            start = None
    return words


def listen(request):
    """Transcribe what was sent. As on the service, the first to speak is `SPEAKER_00`."""
    return ran("stt", speech(*((*word, "SPEAKER_00") for word in heard(bytes_in(request)))))
