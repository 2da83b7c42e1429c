import httpx
import pytest
from langchain_core.callbacks import UsageMetadataCallbackHandler
from langchain_core.exceptions import ModelRefusalError
from langchain_core.messages import (
    AIMessage,
    HumanMessage,
    SystemMessage,
    ToolMessage,
    trim_messages,
)
from langchain_openai import ChatOpenAI
from pydantic import BaseModel

from interfaze_core import ToolCallError
from interfaze_core.testing import FakeError, FakeReply, FakeToolCall
from langchain_interfaze import ChatInterfaze
from tests.support.samples import PDF, b64
from tests.support.wire import OCR, USAGE, function, whole

PAY = function("pay", cents={"type": "integer"})


def openai_model(fake, **options):
    return ChatOpenAI(model="interfaze-1", base_url=fake.base_url, api_key="key", **options)


CALL = {"name": "pay", "args": {"cents": 5}, "id": "a"}
CONVERSATIONS = {
    "text": (
        [SystemMessage("Be brief."), HumanMessage("Hi", name="ann")],
        FakeReply("Hello there.", usage=USAGE),
    ),
    "a name in kwargs": (
        [HumanMessage("Hi", additional_kwargs={"name": "ann"})],
        FakeReply("Hello.", usage=USAGE),
    ),
    "cut": ([HumanMessage("Hi")], FakeReply("Hel", finish_reason="length", usage=USAGE)),
    "calls": (
        [HumanMessage("Pay")],
        FakeReply(
            tool_calls=[FakeToolCall("pay", {"cents": 5}, "a"), FakeToolCall("pay", {}, "b")],
            usage=USAGE,
        ),
    ),
    "results": (
        [
            HumanMessage("Pay"),
            AIMessage("", tool_calls=[CALL]),
            ToolMessage("ok", tool_call_id="a"),
        ],
        FakeReply("Paid.", usage=USAGE),
    ),
}


@pytest.mark.parametrize("how", ["invoke", "merged"])
@pytest.mark.parametrize("name", CONVERSATIONS)
async def test_a_conversation_goes_as_with_chat_openai(fake, run, name, how):
    fake.dialect = "lite"  # ChatOpenAI needs a role in the stream.
    messages, reply = CONVERSATIONS[name]
    fake.script(reply, reply)
    with httpx.Client() as sync:
        async with httpx.AsyncClient() as asynchronous:
            models = [
                ChatInterfaze(),
                openai_model(fake, http_client=sync, http_async_client=asynchronous),
            ]
            ours, theirs = [await getattr(run, how)(m.bind_tools([PAY]), messages) for m in models]
    for field in ("type", "content", "tool_calls", "invalid_tool_calls", "usage_metadata"):
        assert getattr(ours, field) == getattr(theirs, field)
    for key in ("model_name", "finish_reason", "normalized_finish_reason"):
        assert ours.response_metadata[key] == theirs.response_metadata[key]
    assert fake.requests[0].messages == fake.requests[1].messages


@pytest.mark.parametrize("output_version", [None, "v1"])
async def test_our_history_can_be_handed_to_chat_openai(fake, run, output_version):
    fake.script(
        FakeReply(
            "Paying.", reasoning="Hm.", precontext=[OCR], tool_calls=[FakeToolCall("pay", id="a")]
        )
    )
    said = await run.merged(ChatInterfaze(output_version=output_version), "Pay")
    fake.dialect = "lite"
    with httpx.Client() as client:
        openai_model(fake, http_client=client).invoke([said, ToolMessage("ok", tool_call_id="a")])
    sent = fake.requests[1].messages[0]
    assert sent["content"] in ("Paying.", [{"type": "text", "text": "Paying."}])
    assert set(sent) == {"role", "content", "tool_calls"}


async def test_our_history_has_the_standard_blocks_that_other_providers_read(fake, run):
    fake.script(
        FakeReply("Ok.", reasoning="Hm.", tool_calls=[FakeToolCall("pay", {"cents": 5}, "a")])
    )
    said = await run.merged(ChatInterfaze(), "Pay")
    assert said.content_blocks == [
        {"type": "reasoning", "reasoning": "Hm."},
        {"type": "text", "text": "Ok."},
        {"type": "tool_call", **CALL},
    ]


async def test_an_anthropic_history_can_be_handed_to_us(fake, run):
    thought = {"type": "thinking", "thinking": "Hm.", "signature": "x"}
    use = {"type": "tool_use", "id": "a", "name": "pay", "input": {"cents": 5}}
    result = {
        "type": "tool_result",
        "tool_use_id": "a",
        "content": [{"type": "text", "text": "ok"}],
    }
    document = {
        "type": "document",
        "source": {"type": "base64", "media_type": "application/pdf", "data": b64(PDF)},
    }
    await run.invoke(ChatInterfaze(), [AIMessage([thought, use]), HumanMessage([result, document])])
    said, answered, asked = fake.requests[0].messages
    assert said["tool_calls"][0]["function"] == {"name": "pay", "arguments": '{"cents": 5}'}
    assert answered == {"role": "tool", "tool_call_id": "a", "content": "ok"}
    assert asked["content"][0]["file"]["format"] == "application/pdf"


async def test_stop_on_the_model_or_the_call(fake, run):
    fake.script(lambda _: FakeReply(["a b", " c d"], usage=USAGE))
    model = ChatInterfaze(stop_sequences=["b c"])
    message = await run.merged(model, "Hi")
    assert (message.content, message.usage_metadata["total_tokens"]) == ("a ", 102)
    assert (await run.invoke(model, "Hi", stop=["d"])).content == "a b c "


@pytest.mark.parametrize("how", ["invoke", "merged"])
async def test_tool_choice_ends_in_a_call_or_an_error(fake, run, how):
    async def choosing(choice, *replies):
        fake.script(*replies)
        model = ChatInterfaze(guard="S1").bind_tools([PAY], tool_choice=choice)
        return await getattr(run, how)(model, "Pay")

    assert (await choosing("none", "No.")).content == "No."
    assert "tools" not in fake.requests[0].body
    replies = [FakeReply(text, usage=USAGE) for text in ("Sure.", '{"cents": 5}')]
    message = await choosing("any", *replies)
    assert (message.content, message.tool_calls[0]["args"]) == ("", {"cents": 5})
    assert message.usage_metadata["total_tokens"] == 204
    with pytest.raises(ToolCallError, match="Sure"):
        await choosing("pay", "Sure.")
    with pytest.raises(ModelRefusalError, match="S1"):
        await choosing("any", FakeReply(unsafe=["S1"]))


class Rent(BaseModel):
    amount: int


async def test_task_and_guard_on_the_model_bound_and_per_call(fake, run):
    model, bound = ChatInterfaze(), ChatInterfaze().bind(guard="S1")
    await run.invoke(ChatInterfaze(task="ocr", guard="S1"), "Hi")
    await run.merged(model.bind(task="ocr", guard="S1"), "Hi")
    await run.invoke(model, "Hi", task="ocr", guard="S1")
    await run.invoke(bound.bind_tools([PAY]), "Hi")
    await run.invoke(bound.with_structured_output(Rent), "Hi")
    assert [request.guard for request in fake.requests] == [["S1"]] * 5
    assert [request.task for request in fake.requests] == ["ocr"] * 3 + [None] * 2


@pytest.mark.parametrize("how", ["invoke", "merged"])
async def test_a_guard_block_is_a_message_with_a_refusal(fake, run, how):
    fake.script(FakeReply(unsafe=["S1", "S10"]))
    message = await getattr(run, how)(ChatInterfaze(guard="ALL"), "Hi")
    names = {"S1": "Violent crime", "S10": "Hate"}
    assert message.content_blocks[-1] == {
        "type": "refusal",
        "refusal": "unsafe S1 S10",
        "extras": {"category": "Violent crime, Hate", "guard": names},
    }
    assert message.response_metadata["normalized_finish_reason"] == "refusal"
    assert message.response_metadata["guard"] == names


async def test_a_servers_own_refusal_is_a_refusal(fake, run):
    fake.script(lambda _: whole(None, message={"refusal": "I cannot."}))
    message = await run.invoke(ChatInterfaze(), "Hi")
    assert message.additional_kwargs == {"refusal": "I cannot."}
    assert message.response_metadata["normalized_finish_reason"] == "refusal"
    with pytest.raises(ModelRefusalError, match="I cannot"):
        await run.invoke(ChatInterfaze().with_structured_output(Rent), "Hi")


@pytest.mark.parametrize("how", ["invoke", "merged"])
async def test_a_model_as_response_format_is_parsed(fake, run, how):
    fake.script(lambda _: '{"amount": 950}')
    plain = ChatInterfaze()
    for model in (plain.bind(response_format=Rent), plain.bind_tools([PAY], response_format=Rent)):
        message = await getattr(run, how)(model, "Rent?")
        assert message.additional_kwargs["parsed"] == Rent(amount=950)


@pytest.mark.parametrize("wrapper", ["with_config", "with_listeners", "with_types"])
async def test_a_guard_bound_after_a_wrapper_survives_bind_tools(fake, run, wrapper):
    model = getattr(ChatInterfaze(), wrapper)().bind(guard="S1").bind_tools([PAY])
    await run.invoke(model, "Hi")
    assert (fake.requests[0].guard, len(fake.requests[0].body["tools"])) == (["S1"], 1)


def test_profiles(fake):
    def limits(model):
        return [
            model.profile.get(key)
            for key in ("max_input_tokens", "max_output_tokens", "video_inputs")
        ]

    flagship = ChatInterfaze()
    assert (
        limits(flagship)
        == limits(ChatInterfaze(model="interfaze-beta"))
        == [1_000_000, 32_000, True]
    )
    assert limits(flagship.model_copy(update={"model_name": "interfaze-1-lite"})) == [
        131_072,
        32_000,
        False,
    ]
    assert limits(ChatInterfaze(model="mine")) == [None, None, None]
    assert ChatInterfaze(profile={"max_input_tokens": 5}).profile == {"max_input_tokens": 5}


def test_tokens_are_counted_offline_and_media_has_a_flat_price(fake):
    model = ChatInterfaze()
    assert model.get_num_tokens("a" * 401) == len(model.get_token_ids("a" * 401)) == 101
    scan = HumanMessage([{"type": "file", "base64": "A" * 10**6, "mime_type": "application/pdf"}])
    assert model.get_num_tokens_from_messages([scan]) == 3004
    assert model.get_num_tokens_from_messages([scan], tools=[PAY]) > 3020
    history = [HumanMessage("a" * 40_000), scan, AIMessage("Yes.")]
    assert trim_messages(history, max_tokens=4000, token_counter=model) == history[1:]


async def test_trimming_in_a_chain(fake, run):
    model = ChatInterfaze()
    chain = trim_messages(max_tokens=100, token_counter=model) | model
    await run.invoke(chain, [HumanMessage("a" * 4000), AIMessage("Yes."), HumanMessage("Sure?")])
    assert [message["content"] for message in fake.requests[0].messages] == ["Yes.", "Sure?"]


async def test_with_retry_and_with_fallbacks(fake, run):
    fake.script(FakeError(503), "again", FakeError(402), "spare")
    model = ChatInterfaze(max_retries=0)
    assert (
        await run.invoke(model.with_retry(wait_exponential_jitter=False), "Hi")
    ).content == "again"
    assert (await run.invoke(model.with_fallbacks([ChatInterfaze()]), "Hi")).content == "spare"


async def test_usage_reaches_callbacks_and_llm_output(fake, run):
    fake.script(lambda _: FakeReply("a", usage=USAGE))
    handler = UsageMetadataCallbackHandler()
    await run.merged(ChatInterfaze(), "Hi", {"callbacks": [handler]})
    assert handler.usage_metadata["interfaze-1"]["total_tokens"] == 102
    result = ChatInterfaze().generate([[HumanMessage("a")], [HumanMessage("b")]])
    assert result.llm_output["token_usage"]["total_tokens"] == 204
