"""Keyless access limits the calls in progress, and not their rate."""

import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from interfaze_core import RateLimitError, SourceError
from interfaze_core.documents import Loader
from interfaze_core.documents._run import pace
from interfaze_core.testing import FakeError
from tests.documents.service import Echo
from tests.support.samples import PNG


def busy(seconds="0"):
    return FakeError(429, code="keyless_inflight_limit_exceeded", headers={"retry-after": seconds})


class OneAtATime:
    """The first request lasts until the others could have used up all their tries."""

    def __init__(self, refusal):
        self._slot, self._refusal, self._seconds = threading.Lock(), refusal, [1]

    def __call__(self, request):
        if not self._slot.acquire(blocking=False):
            return self._refusal
        time.sleep(self._seconds.pop() if self._seconds else 0)
        self._slot.release()
        return Echo()(request)


@pytest.fixture(autouse=True)
def _quick_retries(monkeypatch):
    monkeypatch.setattr(pace, "_SLOWEST_RATE", 1000)


@pytest.mark.parametrize("retry_after", ["0", "300"])
async def test_a_run_waits_for_its_own_slow_request(fake, load, scans, retry_after):
    fake.script(OneAtATime(busy(retry_after)))
    assert await load.texts(scans(*"ab"), max_retries=1, keyless=True) == list("ab")
    assert len(fake.requests) == 3


def test_loaders_wait_for_each_other(fake):
    def load(text):
        loader = Loader(max_retries=1, keyless=True)
        return [p.text for p in loader.passages([PNG + f"#{text}{n}".encode() for n in "12"])]

    fake.script(OneAtATime(busy()))
    with ThreadPoolExecutor(3) as threads:
        assert list(threads.map(load, "abc")) == [[f"{text}1", f"{text}2"] for text in "abc"]


async def test_a_slot_that_a_stranger_holds_is_not_waited_for_without_end(fake, load, scans):
    fake.script(lambda _: busy())
    with pytest.raises(SourceError) as failed:
        await load(scans(*"abcd"), max_retries=1, keyless=True)
    assert isinstance(failed.value.__cause__, RateLimitError)
