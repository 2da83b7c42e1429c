"""A loader against a rate limit that it is not told of, and its memory for many files.

Rate limit: the stand-in, in its own process, accepts 50 requests a second and takes 0.2 s for each.
It counts in one of three usual ways. The loader has `max_concurrency=64` and nothing else set. The
throughput is the files, less those that the limit lets through at once, over the run's wall time.
The target is 85% of the limit, with no file failed.

Memory: the peak resident size of a new process that loads a generator of distinct files, with no
cache, and keeps no result.
"""

import math
import resource
import subprocess
import sys
import threading
import time
from collections import deque
from collections.abc import Iterator
from contextlib import contextmanager

from interfaze_core import track_usage
from interfaze_core.documents import Loader
from interfaze_core.testing import FakeError, FakeInterfaze, FakeReply, FakeRequest

LIMIT = 50
FILES = 800
LATENCY = 0.2
BURSTS = {"sliding window": LIMIT, "fixed window": LIMIT, "token bucket": 10}
PAGE = [{"name": "ocr", "result": {"extracted_text": "word " * 400}}]


class Limit:
    """A script for the stand-in that refuses what is over the limit."""

    def __init__(self, kind: str, *, retry_after: bool) -> None:
        self._kind = kind
        self._headers = {"Retry-After": "1"} if retry_after else {}
        self._lock = threading.Lock()
        self._accepted: deque[float] = deque()
        self._tokens, self._filled = float(BURSTS[kind]), time.monotonic()

    def __call__(self, request: FakeRequest) -> FakeReply | FakeError:
        with self._lock:
            if self._accepts(time.monotonic()):
                return FakeReply(precontext=PAGE, delay=LATENCY)
        return FakeError(429, "Too many requests", headers=self._headers)

    def _accepts(self, now: float) -> bool:
        if self._kind == "token bucket":
            self._tokens = min(self._tokens + (now - self._filled) * LIMIT, BURSTS[self._kind])
            self._filled, accepts = now, self._tokens >= 1
            self._tokens -= accepts
            return accepts
        since = now - 1 if self._kind == "sliding window" else math.floor(now)
        while self._accepted and self._accepted[0] < since:
            self._accepted.popleft()
        if accepts := len(self._accepted) < LIMIT:
            self._accepted.append(now)
        return accepts


def files(number: int) -> Iterator[bytes]:
    return (b"\x89PNG\r\n\x1a\n" + bytes(10_000) + b"%d" % index for index in range(number))


def command(*arguments: object) -> list[str]:
    return [sys.executable, "-m", "benchmarks.large_runs", *map(str, arguments)]


@contextmanager
def server(kind: str, retry_after: bool = False) -> Iterator[str]:
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command("serve", kind, retry_after), text=True, **pipes) as process:
        yield process.stdout.readline().strip()


def serve(kind: str, retry_after: str) -> None:
    if kind in BURSTS:
        script = Limit(kind, retry_after=retry_after == "True")
    else:
        script = lambda _: FakeReply(precontext=PAGE)  # noqa: E731
    with FakeInterfaze(script, record=False) as fake:
        print(fake.base_url, flush=True)
        sys.stdin.read()


def rate_row(kind: str, retry_after: bool) -> str:
    with server(kind, retry_after) as url, track_usage() as usage:
        loader = Loader(base_url=url, max_concurrency=64, continue_on_error=True)
        start = time.monotonic()
        loaded = sum(result.error is None for result in loader.results(files(FILES)))
        share = (loaded - BURSTS[kind]) / (time.monotonic() - start) / LIMIT
    header = "1 s" if retry_after else "none"
    return f"| {kind} | {header} | {FILES - loaded} | {usage.requests - loaded} | {share:.0%} |"


def print_peak(url: str, number: str) -> None:
    loader = Loader(base_url=url, max_concurrency=8)
    assert sum(1 for _ in loader.passages(files(int(number)))) == int(number)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    print(peak if sys.platform == "darwin" else peak * 1024)


def report() -> None:
    print(f"| Limit of {LIMIT} a second | Retry-After | Failed of {FILES} | 429s | Throughput |")
    print("| --- | --- | --- | --- | --- |")
    for kind in BURSTS:
        for retry_after in (True, False):
            print(rate_row(kind, retry_after), flush=True)
    print("\n| Files | Peak memory |\n| --- | --- |")
    with server("no limit") as url:
        for number in (1_000, 10_000):
            peak = int(subprocess.check_output(command("peak", url, number)))
            print(f"| {number:,} | {peak / 1e6:.0f} MB |", flush=True)


if __name__ == "__main__":
    name, *arguments = sys.argv[1:] or ["report"]
    {"report": report, "serve": serve, "peak": print_peak}[name](*arguments)
