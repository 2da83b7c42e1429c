import dataclasses
import json
import pickle

import openai
import pydantic
import pytest
from openai.types.chat import ChatCompletion, ParsedChatCompletion

import interfaze_core as core
from interfaze_core.testing import FakeError, FakeReply, FakeToolCall
from tests.support.both import done, entered, listed
from tests.support.wire import HI, OCR, USAGE, whole

FULL = FakeReply("It is 950.", reasoning="Clause 4.", precontext=[OCR], usage=USAGE, vcache=True)


class Rent(pydantic.BaseModel):
    amount: int


async def test_create_returns_a_chat_completion_with_the_extras(fake, client):
    odd = [{"toolCallId": "t", "input": {}}, {"name": 5}, "text"]
    fake.script(dataclasses.replace(FULL, precontext=[OCR, *odd]))
    completion = await done(client.chat.completions.create(messages=HI, guard=None, task=None))
    assert isinstance(completion, ChatCompletion)
    assert completion.choices[0].message.content == "It is 950."
    assert (completion.reasoning, completion.vcache, completion.debug) == ("Clause 4.", True, None)
    assert (completion.precontext[0].name, completion.precontext[0].result) == tuple(OCR.values())
    assert completion.to_dict()["precontext"] == [OCR, *odd[:2], {"raw": "text"}]
    assert completion.usage.completion_tokens_details.reasoning_tokens == 5
    assert completion._request_id == completion.id
    assert fake.requests[0].body == {"model": "interfaze-1", "messages": HI}
    again = core.InterfazeChatCompletion.model_validate_json(completion.model_dump_json())
    assert again.model_dump() == completion.model_dump()


async def test_a_returned_message_can_be_sent_back_with_its_context(fake, client):
    fake.dialect = "lite"
    context = [{"role": "tool", "tool_call_id": "x", "content": "Unit 4B"}]
    fake.script(FakeReply(tool_calls=[FakeToolCall("f", id="a")], interfaze_context=context))
    completion = await done(client.chat.completions.create(messages=HI, show_additional_info=True))
    assert completion.debug == {"stand_in": True}
    result = {"role": "tool", "tool_call_id": "a", "content": "Done"}
    history = [*HI, completion.choices[0].message, result]
    await done(client.chat.completions.create(messages=history))
    call = {"id": "a", "type": "function", "function": {"name": "f", "arguments": "{}"}}
    said = {"role": "assistant", "content": None, "tool_calls": [call]}
    assert fake.requests[1].messages == [*HI, *context, said, result]


async def test_create_with_stream_yields_the_chunks_untouched(fake, client):
    fake.script(FULL, FULL)
    ours = await listed(client.chat.completions.create(messages=HI, stream=True, stop="is"))
    options = {"model": "interfaze-1", "stream_options": {"include_usage": True}}
    theirs = await listed(
        client.openai.chat.completions.create(messages=HI, stream=True, **options)
    )
    varying = {"id", "created"}
    assert [c.model_dump(exclude=varying) for c in ours] == [
        c.model_dump(exclude=varying) for c in theirs
    ]
    assert ours[0].choices[0].delta.content == "<think>"


async def test_a_json_object_loses_its_fence(fake, client):
    fake.script('{"a": 1}', '{"a": 1}')
    asked = {"messages": HI, "response_format": {"type": "json_object"}}
    completion = await done(client.chat.completions.create(**asked))
    assert completion.choices[0].message.content == '{"a": 1}'
    assert (
        "".join(await listed(client.chat.completions.stream(**asked).text_deltas())) == '{"a": 1}'
    )


async def parse(client, response_format=Rent, **options):
    return await done(
        client.chat.completions.parse(messages=HI, response_format=response_format, **options)
    )


async def test_parse_survives_tags_and_fences(fake, client):
    fake.script(whole('<think>Hm.</think>```json\n{"amount": 950}\n```', precontext=[OCR]))
    completion = await parse(client)
    assert isinstance(completion, ParsedChatCompletion)
    assert isinstance(completion, core.InterfazeChatCompletion)
    assert completion.choices[0].message.parsed == Rent(amount=950)
    assert (completion.reasoning, completion.precontext[0].name) == ("Hm.", "ocr")
    assert completion.model_dump()["choices"][0]["message"]["parsed"] == {"amount": 950}

    await done(client.openai.chat.completions.parse(messages=HI, model="m", response_format=Rent))
    assert fake.requests[0].body["response_format"] == fake.requests[1].body["response_format"]


@pydantic.dataclasses.dataclass
class Flat:
    unit: str


async def test_parse_takes_dataclasses_and_lists(fake, client):
    fake.script('{"unit": "4B"}', '{"result": [{"amount": 1}]}')
    assert (await parse(client, Flat)).choices[0].message.parsed == Flat("4B")
    rents = await parse(client, pydantic.RootModel[list[Rent]])
    assert rents.choices[0].message.parsed.root == [Rent(amount=1)]
    assert [request.schema["type"] for request in fake.requests] == ["object", "object"]


async def test_a_guard_verdict_is_a_refusal(fake, client):
    fake.script(FakeReply(unsafe=["S1"]), FakeReply(unsafe=["S1"]), "unsafe S1")
    message = (await parse(client, guard="S1")).choices[0].message
    assert (message.refusal, message.parsed, message.content) == ("unsafe S1", None, None)
    for guard, refusal in [("S1", "unsafe S1"), (None, None)]:
        completion = await done(client.chat.completions.create(messages=HI, guard=guard))
        message = completion.choices[0].message
        assert (message.refusal, message.content) == (refusal, "unsafe S1")


async def test_a_reply_cut_by_length_raises_as_openais_does(fake, client):
    fake.script(FakeReply('{"amount": 9', finish_reason="length", usage=USAGE))
    with pytest.raises(openai.LengthFinishReasonError) as caught:
        await parse(client)
    error = pickle.loads(pickle.dumps(caught.value))
    assert isinstance(error, core.InterfazeError)
    assert error.completion.usage.total_tokens == 102


@pytest.mark.parametrize("text", ['{"amount": "{many}"}', "Sorry, no.", ""])
async def test_an_answer_that_does_not_fit_is_a_validation_error_and_ours(fake, client, text):
    fake.script(FakeReply(text))
    with pytest.raises(pydantic.ValidationError) as caught:
        await parse(client)
    error = pickle.loads(pickle.dumps(caught.value))
    assert isinstance(error, core.StructuredOutputError)
    assert (error.reply.text, str(error)) == (text, str(caught.value))


async def test_with_raw_response(fake, client):
    fake.script(FakeError(429, headers={"Retry-After": "0"}), '{"a": 1}', '{"amount": 1}', FULL)
    raw = client.chat.completions.with_raw_response
    asked = {"response_format": {"type": "json_object"}, "task": "ocr", "guard": "S1"}
    response = await done(raw.create(messages=HI, max_retries=1, **asked))
    assert (response.status_code, response.retries_taken) == (200, 1)
    assert response.headers["content-type"] == "application/json"
    assert "```json" in response.text
    assert response.parse().choices[0].message.content == '{"a": 1}'
    request = fake.requests[1]
    assert (request.body["model"], request.task, request.guard) == ("interfaze-1", "ocr", ["S1"])

    parsed = await done(
        client.with_raw_response.chat.completions.parse(messages=HI, response_format=Rent)
    )
    assert parsed.parse().choices[0].message.parsed == Rent(amount=1)
    streamed = await done(raw.create(messages=HI, stream=True))
    assert (await listed(streamed.parse()))[0].choices[0].delta.content == "<think>"


async def test_with_streaming_response(fake, client):
    fake.script(lambda _: FULL)
    create = client.chat.completions.with_streaming_response.create
    async with entered(create(messages=HI, guard="S2")) as response:
        assert (await done(response.parse())).reasoning == "Clause 4."
        assert (await done(response.json()))["vcache"] is True
    async with entered(create(messages=HI, stream=True)) as response:
        lines = await listed(response.iter_lines())
        assert json.loads(lines[0].removeprefix("data:"))["model"] == "interfaze-1"
    async with entered(create(messages=HI, stream=True)) as response:
        assert (await listed(response.parse()))[-1].usage.total_tokens == 102
    async with entered(create(messages=HI, stream=True)) as response:
        assert not response.is_closed
    assert response.is_closed
    assert fake.requests[0].guard == ["S2"]
