"""The memory and CPU that it takes to load a long recording.

The recording is a stereo 44.1 kHz WAV file of tones with pauses, of which three hours are 1.9 GB
in the temporary folder. A fresh process loads it with the default options, from the stand-in in
this process, and reports its own peak resident memory (Linux only), imports included, and its CPU
time. The stand-in answers with two timed words for each second that it is sent, and the run fails
unless the passages reach the end of the recording.
"""

import base64
import json
import math
import re
import subprocess
import sys
import tempfile
import time
import wave
from array import array
from pathlib import Path

from interfaze_core.documents import Loader
from interfaze_core.testing import FakeInterfaze, FakeReply, FakeRequest

HOURS = 3
TARGET_MB = 400
RATE = 44_100
MP3_BYTES_A_SECOND = 4000


def write_recording(path: Path, seconds: int) -> None:
    tone = (int(9000 * math.sin(n // 2 / 15)) if n < 1.5 * RATE else 0 for n in range(2 * RATE))
    second = array("h", tone).tobytes()
    with wave.open(str(path), "wb") as file:
        file.setparams((2, 2, RATE, seconds * RATE, "NONE", ""))
        for _ in range(seconds):
            file.writeframesraw(second)


def transcribe(request: FakeRequest) -> FakeReply:
    location = request.messages[-1]["content"][-1]["file"]["file_data"]
    seconds = len(base64.b64decode(location.partition(",")[2])) // MP3_BYTES_A_SECOND
    chunks = [
        {"text": "word.", "timestamp": [n / 2, (n + 1) / 2], "speaker": "SPEAKER_00"}
        for n in range(2 * seconds)
    ]
    return FakeReply(precontext=[{"name": "stt", "result": {"chunks": chunks}}])


def load(path: str, base_url: str) -> None:
    passages = list(Loader(base_url=base_url, api_key="none").passages(path))
    # `getrusage` would also count what the parent held when it started this process.
    peak = re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]
    print(json.dumps([int(peak) * 1024, time.process_time(), passages[-1].metadata["end_seconds"]]))


def report() -> None:
    """Print the table."""
    print("| Recording | File | Peak memory | Target | CPU |\n| --- | --- | --- | --- | --- |")
    with tempfile.TemporaryDirectory() as folder, FakeInterfaze(transcribe, record=False) as fake:
        path = Path(folder, "meeting.wav")
        write_recording(path, HOURS * 3600)
        command = [sys.executable, "-m", "benchmarks.recordings", str(path), fake.base_url]
        peak, cpu, end = json.loads(subprocess.check_output(command))
        if abs(end - HOURS * 3600) > 2:
            raise SystemExit(f"The passages end at {end} seconds.")
        print(
            f"| {HOURS} hours | {path.stat().st_size / 1e6:,.0f} MB | {peak / 1e6:.0f} MB "
            f"| under {TARGET_MB} MB | {cpu:.0f} s |"
        )


if __name__ == "__main__":
    if sys.argv[1:]:
        load(*sys.argv[1:])
    else:
        report()
