"""What counts as silence, and which limit ends it."""

import itertools

import httpx
import openai
import pytest
from langchain_core import exceptions as lc

import interfaze_core as core
from interfaze_core.testing import FakeRaw, FakeReply
from langchain_interfaze import ChatInterfaze
from tests.faults.failure import failure
from tests.support.wire import DONE, frame, text

HOUR = 3600


async def silence_after_some_text(fake, new_caller, limit, **settings):
    """Return the error when `limit` runs out in mid-stream, and the call's number of requests."""
    fake.script(lambda _: FakeRaw([text("a"), DONE], frame_delay=600))
    # A socket's timeout takes real time. If it runs out before the text, a longer one is tried.
    for seconds in (0.1, 1, 10, 100):
        call = new_caller(api_key=f"key-{seconds}", **{limit: seconds}, **settings)
        error = await failure(call, core.APITimeoutError, lc.ModelTimeoutError)
        if error.reply and error.reply.text == "a":
            keys = [request.headers["authorization"] for request in fake.requests]
            return error, keys.count(f"Bearer key-{seconds}")
    pytest.fail("The text never arrived.")


async def test_a_silent_server_times_out(fake, new_caller, stream):
    fake.script(FakeReply("late", delay=600))
    await failure(new_caller(timeout=0.05), openai.APITimeoutError, lc.ModelTimeoutError, stream)


async def test_silence_in_mid_stream_ends_at_the_chunk_timeout(fake, new_caller):
    error, requests = await silence_after_some_text(
        fake, new_caller, "stream_chunk_timeout", max_retries=2
    )
    assert "stream_chunk_timeout" in str(error)
    assert requests == 1


async def test_the_error_names_the_timeout_that_ran_out(fake, new_caller):
    error, _ = await silence_after_some_text(fake, new_caller, "timeout", stream_chunk_timeout=300)
    assert "300 s" not in str(error)


@pytest.mark.parametrize(
    "beat",
    [
        [": keep-alive\n\n"],
        [frame()],
        [text("")],
        ["data:\n\n"],
        ["event: ping\ndata: {", "}", "\n\n"],
    ],
    ids=["comment", "no delta", "no text", "no data", "split over reads"],
)
async def test_heartbeats_with_no_content_end_at_the_chunk_timeout(fake, new_caller, clock, beat):
    beats = clock.spaced(itertools.cycle(beat), HOUR / 5)
    fake.script(FakeRaw(itertools.chain([text("a")], beats), frame_delay=0.001))
    call = new_caller(stream_chunk_timeout=HOUR, max_retries=2)
    error = await failure(call, core.APITimeoutError, lc.ModelTimeoutError)
    assert "stream_chunk_timeout" in str(error)
    assert len(fake.requests) == 1


def test_held_back_content_and_a_slow_consumer_do_not_count_as_silence(fake, clock):
    held_back = map(text, ['<precontext>[{"a":"', *"x" * 30, '"}]</precontext>'])
    frames = [text("a"), ": beat\n\n", *held_back, text("b"), frame(finish="stop")]
    # With no socket in between, the time passes exactly between two reads.
    response = httpx.Response(200, content=clock.spaced(map(str.encode, frames), HOUR / 5))
    with httpx.Client(transport=httpx.MockTransport(lambda _: response)) as http_client:
        chunks = ChatInterfaze(stream_chunk_timeout=HOUR, http_client=http_client).stream("Hi")
        next(chunks)
        clock.advance(2 * HOUR)
        assert "".join(chunk.content for chunk in chunks) == "b"
