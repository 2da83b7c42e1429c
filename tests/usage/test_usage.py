"""Each request reaches the meters once, and the stand-in's own count is the reference."""

import asyncio
import gzip
import threading

import httpx
import pytest
import trio

from interfaze_core import APIError, AsyncInterfaze, Call, Interfaze, InterfazeError, Settings
from interfaze_core._usage import Meter, metered
from interfaze_core.testing import FakeError, FakeRaw, FakeReply
from tests.support.both import done, entered, first, listed
from tests.support.wire import DONE, HI, USAGE, ask, frame, function, text

PAID = FakeReply("One two", usage=USAGE)
BUSY = FakeError(503, headers={"retry-after-ms": "1"})


@pytest.fixture(params=[Interfaze, AsyncInterfaze])
async def chat(request, fake):
    async with entered(request.param(max_retries=1)) as client:
        yield client.chat.completions


async def _whole(chat):
    await done(chat.create(messages=HI))


async def _events(chat):
    await listed(chat.stream(messages=HI))


async def _chunks(chat):
    await listed(chat.create(messages=HI, stream=True))


async def _raw(chat):
    await done(chat.with_raw_response.create(messages=HI))


def _unread(method, stream):
    async def way(chat):
        async with entered(chat.with_streaming_response.create(messages=HI, stream=stream)) as raw:
            result = await done(getattr(raw, method)())
            if method.startswith("iter") or (stream and method == "parse"):
                await listed(result)

    return way


WAYS = [_whole, _events, _chunks, _raw] + [
    _unread(method, stream) for method in ("parse", "read", "iter_lines") for stream in (0, 1)
]


async def test_every_way_counts_retried_and_failed_requests_once(fake, chat):
    for way in WAYS:
        fake.script(BUSY, PAID, BUSY, BUSY)
        with metered() as meter:
            await way(chat)
            assert (meter.requests, meter.unreported, meter.usage) == (2, 1, USAGE)
            with pytest.raises(APIError):
                await way(chat)
        assert (meter.requests, meter.unreported, meter.usage) == (4, 3, USAGE)
    assert len(fake.requests) == 4 * len(WAYS)


def test_both_requests_of_a_forced_call_count_though_it_fails(fake):
    fake.script(PAID, PAID)
    with metered() as meter, pytest.raises(InterfazeError, match="was required"):
        ask(tools=[function("a"), function("b")], tool_choice="required")
    assert (meter.requests, meter.usage["total_tokens"]) == (2, 204)


async def test_an_abandoned_stream_counts_with_what_had_come(fake, chat):
    fake.script(FakeRaw([frame({"content": "a"}, usage=USAGE), DONE], frame_delay=600))
    with metered() as meter:
        async with entered(chat.stream(messages=HI)) as stream:
            await first(stream.text_deltas())
        assert (meter.requests, meter.usage) == (1, USAGE)


async def test_blocks_nest_and_concurrent_ones_stay_apart(fake):
    async def count(calls):
        with metered() as meter:
            for _ in range(calls):
                await Call(Settings(), HI).areply()
        return meter.requests

    with metered() as outer:
        assert await asyncio.gather(count(1), count(2)) == [1, 2]
    ask()
    assert outer.requests == 3


def test_a_meter_can_stop_a_request(fake):
    class Refusing(Meter):
        def before_request(self, model, task):
            raise InterfazeError(f"No {task} on {model}")

    with metered(Refusing()) as meter, pytest.raises(InterfazeError, match="No ocr on small"):
        ask(model="small", task="ocr")
    assert (meter.requests, len(fake.requests)) == (0, 0)


@pytest.mark.parametrize("compressed", [False, True])
def test_sync_streams_share_a_connection_and_start_no_thread(fake, monkeypatch, compressed):
    body = (text("a") + frame(finish="stop") + DONE).encode()
    headers = {"content-encoding": "gzip"} if compressed else {}
    writes = [gzip.compress(body)[:-8], gzip.compress(body)[-8:]] if compressed else [body]
    fake.script(*[FakeRaw(writes, headers=headers, frame_delay=0.01)] * 3)
    starters, start = [], threading.Thread.start
    monkeypatch.setattr(
        threading.Thread, "start", lambda t: (starters.append(threading.get_ident()), start(t))
    )
    assert [ask(stream=True).text for _ in range(3)] == ["a"] * 3
    assert len({request.connection for request in fake.requests}) == 1
    assert threading.get_ident() not in starters


@pytest.mark.parametrize("own_client", [None, httpx.AsyncClient])
def test_trio_is_told_that_async_means_asyncio(fake, own_client):
    call = Call(Settings(http_async_client=own_client and own_client()), HI)
    with pytest.raises(InterfazeError, match="need asyncio"):
        trio.run(call.areply)
    assert not fake.requests
