"""Limits count decoded bytes, and many calls or entries cost no more each than a few."""

import gzip
import json
import sys
import tracemalloc

import openai
import pytest

import interfaze_core as core
from interfaze_core._reply.decoder import DecodeOptions, ReplyDecoder
from interfaze_core._reply.extras import Extras
from interfaze_core.testing import FakeError, FakeRaw
from tests.support.both import done
from tests.support.wire import DONE, HI, frame, text


def zipped(body, times=1, **more):
    for _ in range(times):
        body = gzip.compress(body, 1)
    return FakeRaw(body, headers={"Content-Encoding": ", ".join(["gzip"] * times)}, **more)


@pytest.fixture(scope="module")
def bomb():
    return gzip.compress(gzip.compress(b"{" + b" " * 60_000_000))


async def test_a_large_gzipped_error_is_its_status_s_error(fake, new_caller):
    fake.script(zipped(json.dumps([hash(str(n)) for n in range(20_000)]).encode(), status=422))
    with pytest.raises(core.UnprocessableEntityError):
        await new_caller(max_retries=2)()
    assert len(fake.requests) == 1


async def test_a_gzipped_stream_is_read(fake, call):
    fake.script(zipped((text("Hello") + frame(finish="stop") + DONE).encode(), 2))
    assert (await call()).text == "Hello"


@pytest.mark.skipif(openai.__version__.startswith("2."), reason="httpx inflates each read whole")
@pytest.mark.parametrize(("status", "raw"), [(200, False), (200, True), (422, False)])
@pytest.mark.parametrize("kind", [core.Interfaze, core.AsyncInterfaze])
async def test_a_body_gzipped_twice_takes_little_memory(fake, bomb, kind, status, raw):
    client = kind(max_response_bytes=100_000)
    completions = (client.with_raw_response if raw else client).chat.completions
    await done(completions.create(messages=HI))
    fake.script(FakeRaw(bomb, status=status, headers={"Content-Encoding": "gzip, gzip"}))
    expected = core.InvalidResponseError if status == 200 else core.UnprocessableEntityError
    tracemalloc.start()
    try:
        with pytest.raises(expected):
            await done(completions.create(messages=HI))
        assert tracemalloc.get_traced_memory()[1] < 10_000_000
    finally:
        tracemalloc.stop()
        await done(client.close())


@pytest.mark.parametrize("kind", [core.Interfaze, core.AsyncInterfaze])
async def test_the_list_of_models_has_the_same_limit(fake, kind):
    with pytest.raises(core.InvalidResponseError, match="max_response_bytes"):
        await done(kind(max_response_bytes=10).models.list())


@pytest.mark.parametrize("status", [200, 400, 500])
async def test_an_overflow_is_known_by_its_type(fake, call, status):
    body = json.dumps({"error": {"type": "exceed_context_size_error", "message": "Too many."}})
    fake.script(FakeRaw(body, status=status, content_type="application/json"))
    with pytest.raises(core.ContextOverflowError):
        await call()


def calling(arguments, name="f", **more):
    call = {"function": {"name": name, "arguments": arguments}, **more}
    return {"choices": [{"delta": {"tool_calls": [call]}}]}


def decode(frames):
    decoder = ReplyDecoder(DecodeOptions(), Extras())
    for each in frames:
        decoder.feed(each)
    decoder.flush()
    return decoder.reply()


@pytest.mark.parametrize("more", [{}, {"index": 0}, {"index": 0, "id": "a"}])
def test_a_name_repeated_in_each_fragment_is_one_call(more):
    reply = decode([calling(piece, **more) for piece in ("", '{"a"', ":1}", "")])
    assert [call.arguments for call in reply.tool_calls] == ['{"a":1}']


def test_a_name_that_comes_again_before_new_arguments_is_a_second_call():
    reply = decode([calling(""), calling('{"a":1}', None), calling(""), calling('{"a":2}', None)])
    assert [call.parse_arguments() for call in reply.tool_calls] == [{"a": 1}, {"a": 2}]


@pytest.mark.parametrize(
    "make",
    [
        lambda n: calling("{}", index=n, id=f"call_{n}"),
        lambda n: calling("{}", id=f"call_{n}"),
        lambda n: {"precontext": [Compared(name="ocr", result=n)]},
    ],
)
def test_many_calls_or_entries_take_linear_work(make):
    def lines_run(count):
        frames, lines, before = list(map(make, range(count))), [], sys.gettrace()

        def trace(*_):
            lines.append(None)
            return trace

        sys.settrace(trace)
        try:
            reply = decode(frames)
        finally:
            sys.settrace(before)
        assert len(reply.tool_calls or reply.precontext) == count
        return len(lines)

    assert lines_run(500) < 12 * lines_run(50)


class Compared(dict):
    """Makes each comparison a line of Python, which a trace can count."""

    def __eq__(self, other):
        return dict.__eq__(self, other)


@pytest.mark.parametrize(
    "message",
    [
        "Input length 5000 exceeds the maximum allowed length 4096 tokens",
        "The input token count (5000) exceeds the maximum number of tokens allowed (4096).",
        "`inputs` tokens + `max_new_tokens` must be <= 4096",
    ],
)
def test_an_overflow_is_known_in_other_servers_words(fake, message):
    fake.script(FakeError(400, message))
    with pytest.raises(core.ContextOverflowError):
        core.Interfaze().chat.completions.create(messages=HI)
