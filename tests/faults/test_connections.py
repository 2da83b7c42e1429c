import asyncio
import os
import subprocess
import sys
import threading
import weakref
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from interfaze_core import APIError, AsyncInterfaze
from interfaze_core.testing import FakeRaw, FakeReply
from tests.support.both import done, entered, first, listed
from tests.support.callers import CALLERS
from tests.support.clock import PATIENCE, until
from tests.support.wire import DONE, frame, text, whole

STALLS = FakeRaw([text("a"), DONE], frame_delay=600)


@pytest.fixture
async def pool_of_one(new_caller):
    limits = httpx.Limits(max_connections=1)
    with httpx.Client(limits=limits) as sync:
        async with httpx.AsyncClient(limits=limits) as asynchronous:
            yield new_caller(http_client=sync, http_async_client=asynchronous, timeout=PATIENCE)


async def test_twenty_streams_use_one_connection(either, call):
    for _ in range(20):
        await call()
    assert len({request.connection for request in either.requests}) == 1


async def test_each_delta_arrives_before_the_next_is_sent(fake, call):
    received, words = threading.Semaphore(0), ["One", " two", " <b>three", "."]

    def body():
        for word in words:
            yield text(word)
            if not received.acquire(timeout=PATIENCE):
                return
        yield frame(finish="stop")

    fake.script(FakeRaw(body()))
    pieces = await done(call.pieces())
    pieces = pieces.text_deltas() if hasattr(pieces, "text_deltas") else pieces
    for word in words:
        piece = await first(pieces)
        assert word == getattr(piece, "delta", getattr(piece, "content", piece))
        received.release()
    await listed(pieces)


async def test_a_consumer_that_breaks_releases_the_connection(fake, pool_of_one):
    fake.script(STALLS, "next")
    await first(await done(pool_of_one.pieces()))
    assert (await pool_of_one()).text == "next"


async def test_a_consumer_that_raises_releases_the_connection(fake, pool_of_one):
    fake.script(STALLS, "next")

    async def consume():
        if pool_of_one.is_async:
            async for _ in await done(pool_of_one.pieces()):
                raise KeyError
        for _ in pool_of_one.pieces():
            raise KeyError

    with pytest.raises(KeyError) as kept:
        await consume()
    assert (await pool_of_one()).text == "next"
    assert kept.traceback


@pytest.mark.parametrize("name", CALLERS)
async def test_a_cancelled_consumer_releases_the_connection(fake, name, stream):
    fake.script(STALLS, "next")
    async with httpx.AsyncClient(limits=httpx.Limits(max_connections=1)) as http_client:
        call = CALLERS[name](True, http_async_client=http_client, timeout=PATIENCE)
        task = asyncio.create_task(call(stream=stream))
        await until(lambda: fake.requests)
        task.cancel()
        with pytest.raises(asyncio.CancelledError):
            await task
        assert (await call()).text == "next"


async def test_leaving_the_clients_block_releases_the_connection(fake):
    fake.script(STALLS, "next", STALLS, "next")
    limits = httpx.Limits(max_connections=1)
    with httpx.Client(limits=limits) as sync:
        async with httpx.AsyncClient(limits=limits) as asynchronous:
            for is_async in (False, True):
                call = CALLERS["client"](
                    is_async, http_client=sync, http_async_client=asynchronous, timeout=PATIENCE
                )
                async with entered(call.pieces()) as kept:
                    await first(kept)
                assert ((await call()).text, kept.text) == ("next", "a")


def test_one_object_in_many_threads_and_loops(fake, call):
    fake.script(lambda request: request.text)
    words = [f"word{number}" for number in range(40)]
    with ThreadPoolExecutor(8) as threads:
        assert [o.text for o in threads.map(lambda word: asyncio.run(call(word)), words)] == words


SEVERAL_LOOPS = """
import asyncio, gc, os
from tests.support.callers import CALLERS

for make in CALLERS.values():
    asyncio.run(make(False)())
    call = make(True)
    for _ in range(2):
        asyncio.run(call())
        loop = asyncio.new_event_loop()
        loop.run_until_complete(call())
        loop.close()
    gc.collect()
print("done")
"""


STREAMS_LEFT_OPEN = """
import asyncio
from tests.support.both import done, first
from tests.support.callers import CALLERS

async def begin(call, kept):
    pieces = await done(call.pieces())
    await first(pieces)
    return pieces if kept else None

for make in CALLERS.values():
    for kept in (False, True):
        asyncio.run(begin(make(True), kept))
print("done")
"""


@pytest.mark.parametrize("program", [SEVERAL_LOOPS, STREAMS_LEFT_OPEN], ids=["loops", "streams"])
def test_no_warning_is_left_at_exit(fake, pytestconfig, program):
    command = [sys.executable, "-W", "error::ResourceWarning", "-c", program]
    result = subprocess.run(command, capture_output=True, text=True, cwd=pytestconfig.rootpath)
    assert (result.stdout, result.stderr) == ("done\n", "")


async def test_openais_variables_have_no_effect(fake, new_caller, monkeypatch):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", "leak")
    monkeypatch.setenv("OPENAI_BASE_URL", f"{fake.base_url}/leak")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "authorization: Bearer leak\nX-Team: leak")
    with httpx.Client() as sync:
        async with httpx.AsyncClient() as asynchronous:
            # With clients of its own, the SDK is sure to be set up under these variables.
            clients = {"http_client": sync, "http_async_client": asynchronous}
            callers = [new_caller(**clients), new_caller(keyless=True, **clients)]
            monkeypatch.setattr(os, "putenv", lambda *_: pytest.fail("the environment was changed"))
            monkeypatch.setattr(os, "unsetenv", os.putenv)
            for call in callers:
                await call()
            monkeypatch.undo()
    assert "leak" not in repr(fake.requests)
    assert [r.headers.get("authorization") for r in fake.requests] == [
        "Bearer fake-interfaze-key",
        None,
    ]


async def test_untidy_settings_are_accepted(fake, new_caller):
    fake.api_key = "key"
    await new_caller(api_key="key\n", base_url=fake.base_url + "/", task="OCR", guard="s1")()
    (request,) = fake.requests
    assert (request.path, request.system) == (
        "/v1/chat/completions",
        "<task>ocr</task>\n<guard>S1</guard>",
    )


async def test_no_cookie_passes_from_one_call_to_the_next(fake, call):
    body = whole("a").body
    fake.script(FakeRaw(body, headers={"Set-Cookie": "session=1"}))
    await call()
    await call()
    assert "cookie" not in fake.requests[1].headers


async def test_a_client_whose_hook_has_read_the_response_still_works(fake, new_caller):
    async def aread(response):
        await response.aread()

    with httpx.Client(event_hooks={"response": [httpx.Response.read]}) as sync:
        async with httpx.AsyncClient(event_hooks={"response": [aread]}) as asynchronous:
            fake.script("a b")
            call = new_caller(http_client=sync, http_async_client=asynchronous)
            assert (await call()).text == "a b"


async def test_a_failed_stream_leaves_no_generator_to_the_collector(fake):
    # A collection in another thread would close them while the loop does, and print an error.
    fake.script(FakeReply("a b", error="It broke."))
    generators = []
    hooks = sys.get_asyncgen_hooks()

    def note(generator):
        generators.append(weakref.ref(generator))
        hooks.firstiter(generator)

    async with AsyncInterfaze(max_retries=0) as client:
        stream = await client.chat.completions.create(
            messages=[{"role": "user", "content": "Hi"}], stream=True
        )
        sys.set_asyncgen_hooks(firstiter=note)
        try:
            with pytest.raises(APIError) as raised:
                _ = [chunk async for chunk in stream]
        finally:
            sys.set_asyncgen_hooks(*hooks)
        suspended = [one.__name__ for ref in generators if (one := ref()) and one.ag_frame]
    assert "It broke" in str(raised.value)
    assert generators
    assert "aiter_bytes" not in suspended
