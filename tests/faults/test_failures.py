"""Failures must be typed errors, and never look like success."""

import itertools
import json
import operator
import socket
import time
import tracemalloc
from email.utils import formatdate

import openai
import pytest
from langchain_core import exceptions as lc
from langchain_core.caches import InMemoryCache

import interfaze_core as core
from interfaze_core.testing import FakeError, FakeRaw, FakeReply, FakeToolCall
from langchain_interfaze import ChatInterfaze
from tests.faults.failure import failure
from tests.support.callers import LangChainCaller
from tests.support.wire import DONE, HI, OCR, frame, text

NOW = {"Retry-After": "0"}


@pytest.mark.parametrize(
    ("ending", "drop"), [([], True), ([], False), ([DONE], False), (['data: {"id'], False)]
)
async def test_a_stream_with_no_finish_reason_is_incomplete(fake, new_caller, ending, drop):
    block = f"<precontext>{json.dumps([OCR])}</precontext><think>Hm.</think>"
    cut_call = frame(
        {
            "tool_calls": [
                {"index": 0, "id": "a", "function": {"name": "pay", "arguments": '{"cents":12'}}
            ]
        }
    )
    fake.script(FakeRaw([text(block), text("It is <"), cut_call, *ending], drop=drop))
    call = new_caller(max_retries=3)
    error = await failure(call, core.IncompleteStreamError, lc.IncompleteStreamError)
    assert (error.is_retryable, error.request_id, len(fake.requests)) == (True, "req-1", 1)
    assert (error.reply.text, error.reply.reasoning, error.reply.precontext) == (
        "It is <",
        "Hm.",
        [OCR],
    )
    if isinstance(call, LangChainCaller):
        assert (error.raw_message.content, error.raw_message.tool_calls) == ("It is <", [])


@pytest.mark.parametrize("cut", [FakeReply("a b", cut_after=1), FakeRaw([text("a"), 'data: {"i'])])
async def test_a_visible_cut_is_an_error_even_where_no_finish_reason_is_required(
    fake, new_caller, cut
):
    fake.script(cut)
    await failure(
        new_caller(require_finish_signal=False), core.IncompleteStreamError, lc.ModelError
    )


def test_a_cut_stream_is_not_cached(fake):
    fake.script(FakeReply("a b", cut_after=1), "whole")
    model = ChatInterfaze(cache=InMemoryCache(), streaming=True)
    with pytest.raises(lc.IncompleteStreamError):
        model.invoke("Hi")
    assert model.invoke("Hi").content == "whole"


def test_langchain_shows_a_calls_name_at_once_and_never_its_cut_arguments(fake):
    fake.script(
        FakeReply(tool_calls=[FakeToolCall("pay", '{"cents":12', "a")], finish_reason="length")
    )
    first, *_ = so_far = list(itertools.accumulate(ChatInterfaze().stream("Pay")))
    assert (first.tool_call_chunks[0]["name"], first.tool_call_chunks[0]["id"]) == ("pay", "a")
    assert not any(call["args"] for message in so_far for call in message.tool_calls)
    assert (so_far[-1].tool_calls, len(so_far[-1].invalid_tool_calls)) == ([], 1)


def test_the_clients_raw_chunks_fail_alike(fake):
    fake.script(FakeReply("a b", cut_after=1), FakeReply("a", error="Overheated"))
    with core.Interfaze() as client:
        for error in (core.IncompleteStreamError, core.APIError):
            with pytest.raises(error):
                list(client.chat.completions.create(messages=HI, stream=True))
    assert len(fake.requests) == 2


ERROR = json.dumps({"error": {"message": "Overheated", "code": "hot", "request_id": "req-9"}})


@pytest.mark.parametrize(
    "response",
    [
        FakeRaw([text("a"), f"data: {ERROR}\n\n", DONE]),
        FakeRaw([text("a") + f"event: error\ndata: {ERROR}\n\n"]),
        FakeRaw([f"event: error\ndata: {json.dumps(json.loads(ERROR)['error'])}"]),
        FakeRaw([text("a"), frame(finish="stop"), f"data: {ERROR}\n\n"]),
        FakeRaw(ERROR, content_type="application/json"),
        FakeRaw([text("a"), frame(choices=[{"finish_reason": "error", **json.loads(ERROR)}])]),
        FakeRaw(json.dumps({"error": True, **json.loads(ERROR)["error"]})),
        FakeRaw('{"error": {"message": "Overheated", "code": "hot"}, "request_id": "req-9"}'),
    ],
)
async def test_an_error_under_http_200(fake, call, stream, response):
    fake.script(response)
    error = await failure(call, openai.APIError, lc.ModelAPIError, stream)
    assert ("Overheated" in str(error), error.code, error.request_id) == (True, "hot", "req-9")


@pytest.mark.parametrize(
    ("ending", "retryable"),
    [
        (frame(finish="error"), True),
        ("event: error\n\n" + frame(finish="stop"), True),
        (frame(error={"message": "No", "type": "authentication_error"}), False),
        (frame(error={"message": "No", "code": "insufficient_quota"}), False),
    ],
)
async def test_other_ways_to_fail_in_mid_stream(fake, call, ending, retryable):
    fake.script(FakeRaw([text("a"), ending, DONE]))
    error = await failure(call, core.APIError, lc.ModelAPIError)
    assert (error.reply.text, error.is_retryable) == ("a", retryable)


@pytest.mark.parametrize(
    ("body", "content_type", "shown"),
    [
        ("<html>Log in to the wifi</html>", "text/html", "<html>Log in"),
        ("disabled by the administrator", "text/plain", "disabled by"),
        ("", "application/json", "empty"),
        ("", "text/event-stream", "empty"),
        ('{"choices": [{"mess', "application/json", '{"choices"'),
        ('{"status": "ok"}', "application/json", '{"status"'),
        ("[1]", "application/json", "[1]"),
        (text("a") + "data: {oops}\n\n", "text/event-stream", "{oops}"),
        (frame({"content": 5}), "text/event-stream", "content is of type int"),
    ],
)
async def test_a_body_that_is_not_a_completion(fake, call, stream, body, content_type, shown):
    fake.script(FakeRaw(body, content_type=content_type))
    error = await failure(call, core.InvalidResponseError, lc.ModelAPIError, stream)
    assert "HTTP 200" in str(error)
    assert shown in str(error)


STATUSES = [
    (FakeError(400), openai.BadRequestError, lc.ModelInvalidRequestError, False, "Scripted"),
    (
        FakeError(400, code="context_length_exceeded"),
        core.ContextOverflowError,
        lc.ContextOverflowError,
        False,
        "",
    ),
    (
        FakeError(400, "Over the maximum context length"),
        openai.BadRequestError,
        lc.ContextOverflowError,
        False,
        "",
    ),
    (
        FakeError(401, code="insufficient_quota"),
        openai.AuthenticationError,
        lc.ModelAuthenticationError,
        False,
        "INTERFAZE_API_KEY",
    ),
    (
        FakeError(402),
        core.InsufficientCreditsError,
        lc.ModelPermissionDeniedError,
        False,
        "add credits",
    ),
    (FakeError(403), openai.PermissionDeniedError, lc.ModelPermissionDeniedError, False, "credits"),
    (FakeError(404), openai.NotFoundError, lc.ModelNotFoundError, False, "404"),
    (FakeError(413), core.RequestTooLargeError, lc.ModelInvalidRequestError, False, "by URL"),
    (FakeError(418), openai.APIStatusError, lc.ModelError, False, "418"),
    (FakeError(422), openai.UnprocessableEntityError, lc.ModelInvalidRequestError, False, "422"),
    (FakeError(429, headers=NOW), openai.RateLimitError, lc.ModelRateLimitError, True, "429"),
    (
        FakeError(429, code="keyless_daily_limit_exceeded", headers=NOW),
        openai.RateLimitError,
        lc.ModelRateLimitError,
        False,
        "",
    ),
    (FakeError(500, headers=NOW), openai.InternalServerError, lc.ModelAPIError, True, "500"),
    (
        FakeRaw("<h1>Bad gateway</h1>", status=502, headers=NOW),
        openai.InternalServerError,
        lc.ModelAPIError,
        True,
        "<h1>Bad",
    ),
]


@pytest.mark.parametrize(("response", "kind", "model_error", "retryable", "shown"), STATUSES)
async def test_errors_are_typed_by_status(
    fake, new_caller, response, kind, model_error, retryable, shown
):
    fake.script(lambda _: response)
    error = await failure(new_caller(max_retries=2), kind, model_error)
    assert (error.status_code, error.response.status_code) == (response.status,) * 2
    assert (error.is_retryable, len(fake.requests)) == (retryable, 3 if retryable else 1)
    assert shown in str(error)


async def test_an_overflow_in_mid_stream_is_an_overflow(fake, call):
    fake.dialect = "lite"
    fake.script(FakeReply(error="This model's maximum context length is 131072 tokens"))
    assert not (
        await failure(call, core.ContextOverflowError, lc.ContextOverflowError)
    ).is_retryable


async def test_failures_before_any_output_are_retried(fake, new_caller, stream, waits):
    dropped = FakeReply("lost", precontext=[{"name": "lost"}], cut_after=0)
    fake.script(FakeError(429, headers=NOW), FakeError(503, headers=NOW), "ok")
    assert (await new_caller(max_retries=2)(stream=stream)).text == "ok"
    fake.script(dropped, "ok")
    outcome = await new_caller(max_retries=1)(stream=stream)
    assert (outcome.text, outcome.precontext) == ("ok", [])


async def test_the_waits_between_retries(fake, new_caller, waits, monkeypatch):
    now = int(time.time())
    monkeypatch.setattr("time.time", lambda: now)
    in_a_minute = formatdate(now + 60, usegmt=True)
    asked = [{"Retry-After": "7"}, {"retry-after-ms": "250"}, {"Retry-After": in_a_minute}]
    asked = [{}, {"Retry-After": "soon"}, *asked, {"Retry-After": "3600"}]
    fake.script(*(FakeError(429, headers=headers) for headers in asked))
    await failure(new_caller(max_retries=9), core.RateLimitError, lc.ModelRateLimitError)
    first, second, *honoured = [seconds for seconds in waits if seconds]
    assert 0.375 <= first <= 0.5 < second <= 1
    assert honoured == [7, 0.25, 60]


async def test_nothing_listening(new_caller):
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        call = new_caller(base_url=f"http://127.0.0.1:{unused.getsockname()[1]}/v1")
        error = await failure(call, openai.APIConnectionError, lc.ModelConnectionError)
    assert error.is_retryable
    assert "127.0.0.1" in str(error)


MEGABYTE = b"x" * 2**20


@pytest.mark.parametrize("start", ["data: ", '{"choices": "', "<html>"])
async def test_an_endless_reply_ends_at_the_limit(fake, new_caller, start):
    fake.script(FakeRaw(itertools.chain([start], itertools.repeat(MEGABYTE, 1000))))
    call = new_caller(max_response_bytes=4 * 2**20)
    tracemalloc.start()
    try:
        error = await failure(call, core.InvalidResponseError, lc.ModelAPIError)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert "max_response_bytes" in str(error)
    assert peak < 32 * 2**20


def test_an_endless_frame_of_short_lines_stays_under_the_limit(fake):
    fake.script(FakeRaw(itertools.repeat(b"data:xy\n" * 8192, 100)))
    model = ChatInterfaze(max_response_bytes=4 * 2**20)
    tracemalloc.start()
    try:
        with pytest.raises(core.InvalidResponseError, match="max_response_bytes"):
            model.invoke("Hi")
        assert tracemalloc.get_traced_memory()[1] < 8 * 2**20
    finally:
        tracemalloc.stop()


async def test_an_endless_error_page_is_cut_short(fake, call):
    unsent = itertools.repeat(MEGABYTE, 100)
    fake.script(FakeRaw(unsent, status=500))
    await failure(call, core.InternalServerError, lc.ModelAPIError)
    assert operator.length_hint(unsent) > 50


def test_the_default_limit_is_256_mb(fake):
    fake.script(FakeRaw(itertools.chain(["data: "], itertools.repeat(MEGABYTE, 257))))
    with pytest.raises(core.InvalidResponseError, match="268,435,456"):
        ChatInterfaze().invoke("Hi")


@pytest.mark.parametrize("depth", [900, 100_000])
async def test_json_nested_too_deeply(fake, call, stream, depth):
    body = '{"precontext":' + "[" * depth + "]" * depth + "}"
    fake.script(FakeRaw(f"data: {body}\n\n" if stream else body))
    error = await failure(call, core.InvalidResponseError, lc.ModelAPIError, stream)
    assert "nested too deeply" in str(error)


def test_an_error_about_a_reply_has_a_response(fake):
    fake.script(FakeReply(precontext=[{"name": "ocr", "result": {"error": "Unreadable"}}]))
    with pytest.raises(core.TaskError) as caught:
        core.Interfaze().tasks.ocr("https://example.com/a.png")
    response = caught.value.response
    assert (response.status_code, response.json()["id"]) == (200, caught.value.reply.id)
