from unittest.mock import MagicMock

import langsmith
import openai
import pytest
from langsmith.wrappers import wrap_openai
from pydantic import BaseModel

import interfaze_core as core
from interfaze_core._usage import metered
from interfaze_core.testing import FakeError, FakeReply
from tests.support.both import done, listed
from tests.support.wire import HI, OCR, function

ASK = {"model": "interfaze-1", "messages": HI}
REPLY = FakeReply("It is 950.", reasoning="See clause 4.", precontext=[OCR])


class Lease(BaseModel):
    rent: int


def text_of(chunks):
    return "".join(chunk.choices[0].delta.content or "" for chunk in chunks if chunk.choices)


async def test_it_is_a_real_client_that_decodes_and_is_metered(fake, client):
    fake.script(lambda request: REPLY)
    sdk = client.as_openai()
    assert isinstance(sdk, openai.OpenAI | openai.AsyncOpenAI)
    with metered() as meter:
        whole = await done(sdk.chat.completions.create(**ASK))
        chunks = await listed(sdk.chat.completions.create(**ASK, stream=True))
    assert whole.choices[0].message.content == text_of(chunks) == "It is 950."
    for end in (whole, chunks[-1]):
        assert (end.reasoning, end.precontext) == ("See clause 4.", [OCR])
    assert (meter.requests, meter.usage["total_tokens"]) == (2, 2 * whole.usage.total_tokens)
    for raw in (client, client.openai):
        assert "<think>" in text_of(await listed(raw.chat.completions.create(**ASK, stream=True)))


async def test_fences_go_and_tool_choice_is_supplied(fake, client):
    fake.script(lambda request: '```json\n{"rent": 950}\n```')
    completions = client.as_openai().chat.completions
    parsed = await done(completions.parse(**ASK, response_format=Lease))
    assert parsed.choices[0].message.parsed == Lease(rent=950)
    tool = function("pay", rent={"type": "integer"})
    forced = await done(completions.create(**ASK, tools=[tool], tool_choice=tool))
    assert forced.choices[0].message.tool_calls[0].function.arguments == '{"rent": 950}'


async def test_both_clients_options_count(fake, client):
    fake.script(FakeError(429, headers={"Retry-After": "0"}), "Hello")
    ours = client.with_options(guard="S1", zero_data_retention=True, default_query={"a": "1"})
    sdk = ours.as_openai().with_options(api_key="other", max_retries=1)
    await done(sdk.chat.completions.create(**ASK, extra_body={"top_k": 3}))
    _, request = fake.requests
    assert (request.guard, request.body["top_k"]) == (["S1"], 3)
    assert request.path.endswith("/v1/chat/completions?a=1")
    assert request.headers["authorization"] == "Bearer other"
    assert request.headers["x-interfaze-zdr"] == "true"


async def test_errors_are_ours_and_are_retried_once_over(fake, client):
    sdk = client.with_options(max_retries=1).as_openai()
    fake.script(lambda request: FakeError(500, headers={"Retry-After": "0"}))
    with pytest.raises(core.InternalServerError):
        await done(sdk.chat.completions.create(**ASK))
    assert len(fake.requests) == 2
    with pytest.raises(core.InvalidInputError, match="no /responses"):
        await done(sdk.responses.create(model="m", input="Hi"))
    assert (await done(sdk.models.list())).data[0].id


async def test_a_key_function_is_asked(fake, client):
    keys = iter(["first"])
    completions = client.with_options(api_key=lambda: next(keys)).as_openai().chat.completions
    await done(completions.create(**ASK))
    assert fake.requests[0].headers["authorization"] == "Bearer first"
    with pytest.raises(core.InvalidInputError, match="api_key function"):
        await done(completions.create(**ASK))


async def test_a_cut_stream_is_an_error(fake, client):
    fake.script(FakeReply(["a", "b", "c"], cut_after=2))
    with pytest.raises(core.IncompleteStreamError):
        await listed(client.as_openai().chat.completions.create(**ASK, stream=True))


async def test_langsmith_wraps_the_client_as_it_is(fake, client):
    fake.script("Hello", "Hello", '{"rent": 950}')
    recorder = MagicMock(spec=langsmith.Client, otel_exporter=None)
    completions = wrap_openai(client, tracing_extra={"client": recorder}).chat.completions
    with langsmith.tracing_context(enabled=True, client=recorder):
        await done(completions.create(messages=HI))
        assert text_of(await listed(completions.create(messages=HI, stream=True))) == "Hello"
        await done(completions.parse(messages=HI, response_format=Lease))
    outputs = [call.kwargs["outputs"] for call in recorder.update_run.call_args_list]
    texts = [output["choices"][0]["message"]["content"] for output in outputs]
    assert texts == ["Hello", "Hello", '{"rent": 950}']
