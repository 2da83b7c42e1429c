"""Order, concurrency, laziness, progress and failures."""

import asyncio
import gc
import os
import pickle
import tracemalloc
from contextlib import aclosing

import pytest
from llama_index.readers.interfaze import InterfazeReader

from interfaze_core import BadRequestError, SourceError
from interfaze_core.testing import FakeError, FakeInterfaze, FakeReply
from langchain_interfaze import InterfazeLoader
from tests.documents.service import RECEIPT, Echo, ran
from tests.support.both import done
from tests.support.clock import PATIENCE, until
from tests.support.samples import GIF, PNG


async def test_sources_run_side_by_side_within_the_limit_and_keep_their_order(fake, load, scans):
    fake.script(echo := Echo(at_once=3, overtaken_by=4))
    texts = ["slow", *"abcdefg"]
    assert await load.texts(scans(*texts), max_concurrency=3) == texts
    assert echo.most == 3


@pytest.mark.parametrize(
    "start",
    [
        lambda: InterfazeLoader("scans", max_concurrency=1).lazy_load(),
        lambda: InterfazeReader(max_concurrency=1).lazy_load_data("scans"),
    ],
    ids=["langchain", "llamaindex"],
)
def test_loading_is_lazy(fake, scans, start):
    scans(*"abcdef")
    documents = start()
    assert fake.requests == []
    next(documents)
    documents.close()
    assert len(fake.requests) == 1


async def test_an_async_load_that_is_left_cancels_its_requests(fake, scans):
    slow = ran("ocr", RECEIPT, delay=600)
    fake.script(lambda request: None if "000.png" in str(request.messages) else slow)
    tasks = asyncio.all_tasks()
    loader = InterfazeLoader(scans(*"abcdef"), max_concurrency=2)
    async with asyncio.timeout(PATIENCE), aclosing(loader.alazy_load()) as documents:
        await anext(documents)
    assert asyncio.all_tasks() == tasks
    assert len(fake.requests) <= 2


@pytest.mark.parametrize(
    "start",
    [
        lambda: InterfazeLoader("scans", max_concurrency=40).aload(),
        lambda: InterfazeReader(max_concurrency=40).aload_data("scans"),
        lambda: InterfazeReader(max_concurrency=40).alazy_load_data("scans"),
    ],
)
async def test_async_requests_wait_in_the_loop_not_in_threads(fake, scans, start):
    # The loop's executor has at most 32 threads.
    scans(*range(40))
    fake.script(lambda _: FakeReply(delay=600))
    loading = asyncio.ensure_future(start())
    await until(lambda: len(fake.requests) >= 40)
    loading.cancel()
    with pytest.raises(asyncio.CancelledError):
        await loading


async def test_progress_is_shown_on_request(fake, load, scans, capsys):
    await load(scans("a", "b"))
    assert capsys.readouterr().err == ""
    await load("scans", show_progress=True)
    assert "2/2" in capsys.readouterr().err


async def test_a_failure_names_its_source(fake, load, scans):
    fake.script(Echo())
    with pytest.raises(SourceError, match=r"scans/001\.png could not .*Unreadable") as caught:
        await load(scans("a", "bad"))
    assert isinstance(caught.value.__cause__, BadRequestError)
    assert pickle.loads(pickle.dumps(caught.value)).source == "scans/001.png"


def test_the_documents_before_a_failure_are_yielded(fake, scans):
    fake.script(Echo(overtaken_by=1))
    documents = InterfazeLoader(scans("slow", "bad")).lazy_load()
    assert next(documents).page_content == "slow"
    with pytest.raises(SourceError):
        next(documents)


async def test_on_request_the_rest_continue_and_failures_are_listed(fake, load, scans, caplog):
    fake.script(Echo())
    scans("a", "bad", "c")
    assert await load.texts("scans", continue_on_error=True) == ["a", "c"]
    [(name, error)] = load.loader.failures.items()
    assert (name, error.__cause__.response.status_code) == ("scans/001.png", 400)
    assert name in caplog.text

    os.remove(name)
    await done(load.again())
    assert load.loader.failures == {}


async def test_listed_failures_do_not_hold_their_files(load, write):
    for number in range(10):
        write(f"in/{number}.png", PNG + bytes(1_000_000))
    with FakeInterfaze(lambda _: FakeError(500), record=False) as down:
        await load("in/0.png", base_url=down.base_url, continue_on_error=True)
        tracemalloc.start()
        try:
            await load("in", base_url=down.base_url, continue_on_error=True, max_concurrency=1)
            gc.collect()
            held, _ = tracemalloc.get_traced_memory()
        finally:
            tracemalloc.stop()
    assert [error.is_retryable for error in load.loader.failures.values()] == [True] * 10
    assert held < 6_000_000


@pytest.mark.parametrize(
    ("reply", "said"),
    [
        (ran("ocr", {"error": "Too blurred"}), "Too blurred"),
        (FakeReply("I see no file."), "did not run.*I see no file"),
        (FakeReply(unsafe=["S1"]), "guard blocked"),
    ],
)
async def test_a_failure_under_http_200_is_no_document(fake, load, write, reply, said):
    fake.script(reply)
    with pytest.raises(SourceError, match=rf"a\.png .*{said}"):
        await load(write("a.png", PNG), guard="S1")


@pytest.mark.parametrize(
    ("name", "data", "options", "said"),
    [
        ("absent.pdf", None, {}, "does not exist"),
        ("s3://bucket/a.pdf", None, {}, "pass fs="),
        ("a.gif", GIF, {}, "rejects GIF"),
        ("a.pdf", b"", {}, "is empty"),
        ("a.bin", bytes(range(256)), {}, "pass task="),
        ("a.png", PNG, {"max_file_bytes": 10}, "over the limit"),
        ("a.png", PNG, {"task": "scraper"}, "URL can be scraped"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
async def test_a_named_source_is_never_skipped(fake, load, write, name, data, options, said):
    if data is not None:
        write(name, data)
    with pytest.raises(SourceError, match=f"{name} could not be loaded.*{said}"):
        await load(name, **options)
    assert fake.requests == []
