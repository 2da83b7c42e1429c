"""Rate limits, stopping, read-ahead, equal files, and other processes."""

import itertools
import pickle
import signal
import subprocess
import sys
import threading
import time
import tracemalloc

import cloudpickle
import pytest
from langchain_core.rate_limiters import BaseRateLimiter as LangChainLimiter
from llama_index.core.rate_limiter import BaseRateLimiter as LlamaIndexLimiter
from llama_index.retrievers.interfaze import InterfazeSearchRetriever as LlamaIndexRetriever

import interfaze_core as core
from interfaze_core import SourceError
from interfaze_core._tasks.requests import ask
from interfaze_core.documents import Loader
from interfaze_core.documents._run import ordered, pace, runner, single
from interfaze_core.documents._stages import Part
from interfaze_core.testing import FakeError, FakeInterfaze, FakeReply
from langchain_interfaze import InterfazeSearchRetriever
from tests.documents.service import RECEIPT, Echo, bytes_in, ran
from tests.support.clock import PATIENCE, until
from tests.support.samples import PNG

AT_ONCE = {"retry-after": "0"}


def pictures(texts):
    return (PNG + f"#{text}".encode() for text in texts)


class Counting:
    asked = 0

    def acquire(self):
        self.asked += 1


class ForLangChain(Counting, LangChainLimiter):
    async def aacquire(self):
        self.asked += 1


class ForLlamaIndex(Counting, LlamaIndexLimiter):
    async def async_acquire(self):
        self.asked += 1


@pytest.mark.parametrize("kind", [ForLangChain, ForLlamaIndex])
async def test_a_limiter_is_asked_before_each_attempt(fake, load, scans, kind):
    fake.script(FakeError(503, headers=AT_ONCE), Echo())
    limiter = kind()
    for _ in range(2):
        await load(scans("a", "b"), rate_limiter=limiter, max_retries=1, cache_dir="cache")
    assert limiter.asked == len(fake.requests) == 3


async def test_retrievers_take_a_limiter_and_raise_plain_errors(fake):
    limiter = ForLangChain()
    fake.script(FakeError(503, headers=AT_ONCE))
    assert InterfazeSearchRetriever(rate_limiter=limiter).invoke("a")
    assert await LlamaIndexRetriever(rate_limiter=limiter).aretrieve("a")
    fake.script(FakeError(401))
    with pytest.raises(core.AuthenticationError):
        InterfazeSearchRetriever(rate_limiter=limiter).invoke("a")
    assert limiter.asked == len(fake.requests) == 4


def test_a_number_is_no_limiter(fake):
    with pytest.raises(core.InvalidInputError, match="requests_per_second"):
        Loader(rate_limiter=5)


def test_the_loads_of_one_loader_share_its_rate(fake):
    loader, start = Loader(requests_per_second=10), time.monotonic()
    for picture in pictures("abcd"):
        list(loader.results(picture))
    assert time.monotonic() - start >= 0.29


def test_the_pace_settles_near_an_unknown_limit_and_follows_it_up(monkeypatch):
    """On a simulated clock: a sliding window of 50 a second, which becomes 200 after 20 s."""
    now, accepted, refused = 0.0, [], 0
    monkeypatch.setattr(pace, "time", type("Clock", (), {"monotonic": lambda: now}))
    paced = pace.Pace()
    while (now := now + 0.001) < 30:
        if paced.take_turn(None) == 0:
            started, limit = paced.start(), 50 if now < 20 else 200
            if len(accepted) < limit or accepted[-limit] < now - 1:
                accepted.append(now)
            else:
                refused += 1
                paced.slow_down(started, pause=0)
    assert sum(1 < moment < 20 for moment in accepted) > 0.9 * 50 * 19
    assert sum(moment > 25 for moment in accepted) > 0.9 * 200 * 5
    assert refused < 0.2 * len(accepted)


def test_a_late_refusal_is_judged_by_the_rate_at_which_it_was_sent(monkeypatch):
    now = 0.0
    monkeypatch.setattr(pace, "time", type("Clock", (), {"monotonic": lambda: now}))
    paced = pace.Pace()
    for _ in range(51):
        now += 0.02
        started = paced.start()
    now += 5
    paced.slow_down(started, pause=0)
    turns = 0
    for _ in range(500):
        now += 0.001
        turns += paced.take_turn(None) == 0
    assert 22 <= turns <= 35


async def test_refusals_use_up_no_retries_while_others_are_served(fake, load, scans, monkeypatch):
    monkeypatch.setattr(pace, "_SLOWEST_RATE", 1000)
    fake.script(ran("ocr", RECEIPT), *[FakeError(429, headers=AT_ONCE)] * 6)
    assert len(await load(scans("a", "b"), max_concurrency=1, max_retries=1)) == 2


async def test_refusals_that_never_end_stop_the_run(fake, load, scans, monkeypatch):
    monkeypatch.setattr(pace, "_SLOWEST_RATE", 1000)
    fake.script(ran("ocr", RECEIPT), lambda _: FakeError(429, headers=AT_ONCE))
    with pytest.raises(core.RateLimitError):
        await load(scans(*"abcd"), max_concurrency=1, max_retries=1, continue_on_error=True)
    assert len(fake.requests) == 1 + 14


@pytest.mark.parametrize(
    ("reply", "kind", "most"),
    [
        (FakeError(401), core.AuthenticationError, 4),
        (FakeError(402), core.InsufficientCreditsError, 4),
        (FakeError(403), core.PermissionDeniedError, 4),
        (FakeError(429, code="keyless_daily_limit_exceeded"), core.RateLimitError, 4),
        (FakeError(429, headers={"retry-after": "3600"}), core.RateLimitError, 4),
        (FakeError(503), core.InternalServerError, 17),
    ],
    ids=["key", "credits", "denied", "quota", "long wait", "outage"],
)
async def test_a_run_that_cannot_go_on_stops(fake, load, reply, kind, most):
    fake.script(lambda _: reply)
    with pytest.raises(kind) as caught:
        await load(list(pictures(range(40))), continue_on_error=True)
    assert not isinstance(caught.value, SourceError)
    assert len(fake.requests) <= most


def test_failures_between_successes_are_no_outage(fake):
    fake.script(*[FakeError(503), ran("ocr", RECEIPT)] * 15)
    loader = Loader(max_concurrency=1, max_retries=0, continue_on_error=True)
    assert [bool(r.error) for r in loader.results(pictures(range(30)))] == [True, False] * 15


async def test_by_default_the_error_that_stops_a_run_is_a_source_error_too(fake, load, scans):
    fake.script(FakeError(402))
    with pytest.raises(SourceError, match=r"000\.png could not be loaded.*credits") as caught:
        await load(scans("a"))
    for error in (caught.value, pickle.loads(pickle.dumps(caught.value))):
        assert isinstance(error, SourceError)
        assert isinstance(error, core.InsufficientCreditsError)
        assert (error.source, error.status_code) == ("scans/000.png", 402)
        assert type(error.__cause__) is core.InsufficientCreditsError


async def test_the_error_that_stops_a_run_shows_no_signature(fake, load):
    url = "https://example.com/a.pdf?sig=0123456789abcdef"
    fake.script(FakeError(402, f"No credits to read {url}"))
    with pytest.raises(core.InsufficientCreditsError) as caught:
        await load(url)
    assert "0123456789abcdef" not in f"{caught.value} {caught.value.__cause__}"


async def test_leaving_the_loop_ends_the_retries(fake):
    echo, refusal = Echo(), FakeError(503, headers={"retry-after": "60"})
    fake.script(lambda request: echo(request) if bytes_in(request).endswith(b"#0") else refusal)
    before = set(threading.enumerate())
    for _ in Loader().results(pictures(itertools.count())):
        break
    await until(lambda: all(t.name != "interfaze" for t in set(threading.enumerate()) - before))
    assert len(fake.requests) <= 4


async def test_ctrl_c_ends_the_process_with_requests_in_flight(fake, scans):
    scans(*range(20))
    fake.script(lambda _: FakeReply(delay=600))
    program = (
        "import signal; signal.signal(signal.SIGINT, signal.default_int_handler);"
        "from interfaze_core.documents import Loader; list(Loader().results('scans'))"
    )
    with subprocess.Popen([sys.executable, "-c", program], stderr=subprocess.PIPE) as process:  # noqa: ASYNC220
        try:
            await until(lambda: len(fake.requests) == 4)
            process.send_signal(signal.SIGINT)
            assert process.communicate(timeout=PATIENCE)[1].endswith(b"KeyboardInterrupt\n")
        finally:
            process.kill()
    assert len(fake.requests) == 4


async def test_the_others_go_on_past_one_slow_file(fake, load):
    fake.script(Echo(overtaken_by=59))
    texts = ["slow", *map(str, range(59))]
    assert await load.texts(list(pictures(texts))) == texts


def test_read_ahead_is_bounded_by_memory(fake, monkeypatch):
    monkeypatch.setattr(ordered, "_READ_AHEAD_BYTES", 1)
    fake.script(Echo(overtaken_by=1))
    sources = pictures(itertools.chain(["slow"], itertools.count()))
    next(Loader(max_concurrency=2).results(sources))
    assert len(fake.requests) == 2


async def test_fewer_large_files_are_sent_at_once(fake, load, monkeypatch):
    monkeypatch.setattr(runner, "_BYTES_FOR_EACH_REQUEST", len(PNG) // 2 + 4)
    fake.script(echo := Echo(at_once=2))
    await load(list(pictures("abcdef")), max_concurrency=4)
    assert echo.most == 2


def test_a_sources_failed_parts_do_not_pile_up():
    def work():
        yield (Part(ask.ocr(PNG + bytes(500_000)), f"key {number}") for number in range(100))

    with FakeInterfaze(lambda _: FakeError(400), record=False) as down:
        loader = Loader(base_url=down.base_url, max_retries=0)
        tracemalloc.start()
        try:
            with pytest.raises(core.BadRequestError), core.track_usage() as usage:
                single.finish(work(), loader)
            _, peak = tracemalloc.get_traced_memory()
        finally:
            tracemalloc.stop()
    assert usage.requests == 100
    assert peak < 40_000_000


async def test_one_part_can_be_run_with_the_cache_and_the_limiter(fake):
    part, limiter = Part(ask.ocr(PNG), "key"), ForLangChain()
    settings = Loader(cache_dir="cache", rate_limiter=limiter)
    first = single.finish(single.answer_to(part), settings)
    assert first.results
    assert await single.afinish(single.answer_to(part), settings) == first
    assert limiter.asked == len(fake.requests) == 1


def test_a_bad_source_waits_for_those_before_it(fake):
    fake.script(Echo())
    results = Loader().results(itertools.chain(pictures("abc"), [7]))
    assert [next(results).passages[0].text for _ in range(3)] == list("abc")
    with pytest.raises(core.InvalidInputError, match="not a source"):
        next(results)


@pytest.mark.parametrize(
    "options", [{}, {"cache_dir": "cache"}, {"cache_dir": "cache", "bypass_cache": True}], ids=repr
)
async def test_equal_files_in_one_run_make_one_request(fake, load, scans, options):
    fake.script(Echo())
    texts = list("aaaabcdefa")
    assert await load.texts(scans(*texts), **options) == texts
    assert len(fake.requests) == 6


@pytest.mark.parametrize("dumps", [pickle.dumps, cloudpickle.dumps])
async def test_a_used_loader_and_its_results_can_be_pickled(fake, dumps):
    fake.script(Echo())
    loader = Loader(continue_on_error=True, requests_per_second=500, cache_dir="cache")
    results = [result async for result in loader.aresults(pictures(["a", "bad"]))]
    copy, (good, bad) = pickle.loads(dumps((loader, results)))
    assert (good, good.usage.requests) == (results[0], 1)
    assert isinstance(bad.error.__cause__, core.BadRequestError)
    assert list(copy.failures) == [bad.source]
    assert [passage.text for passage in copy.passages(pictures("b"))] == ["b"]


def test_an_error_about_a_reply_has_a_response(fake):
    fake.script("I see no file.")
    with pytest.raises(core.TaskError) as caught:
        core.Interfaze().tasks.ocr(PNG)
    said = caught.value.response.json()["choices"][0]["message"]["content"]
    assert "I see no file." in said
    assert pickle.loads(pickle.dumps(caught.value)).response.status_code == 200


def test_a_cause_that_cannot_be_pickled_leaves_its_words():
    error = SourceError("It failed.", source="a.pdf")
    error.__cause__ = RuntimeError("Held", threading.Lock())
    assert "RuntimeError: ('Held'" in str(pickle.loads(pickle.dumps(error)).__cause__)


def test_cloudpickle_keeps_functions(fake):
    loader = Loader(api_key=lambda: "made", converters={"text/csv": lambda data: "rows"})
    copy = pickle.loads(cloudpickle.dumps(loader))
    assert (copy.api_key(), copy.converters["text/csv"](b"")) == ("made", "rows")
