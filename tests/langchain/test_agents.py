import json

import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import (
    ModelRefusalMiddleware,
    ModelRetryMiddleware,
    SummarizationMiddleware,
)
from langchain.agents.structured_output import ToolStrategy
from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.exceptions import ModelPermissionDeniedError, ModelRefusalError
from langchain_core.messages import AIMessage, HumanMessage
from langchain_core.output_parsers import StrOutputParser
from langchain_core.tools import tool
from langgraph.checkpoint.sqlite import SqliteSaver
from langgraph.checkpoint.sqlite.aio import AsyncSqliteSaver
from pydantic import BaseModel

from interfaze_core.testing import FakeError, FakeReply, FakeToolCall
from langchain_interfaze import ChatInterfaze
from tests.support.both import done, entered, listed
from tests.support.samples import PNG, b64, image_part, uri
from tests.support.wire import OCR, USAGE

ASK = {"messages": [HumanMessage("Pay the rent.")]}
PAYING = FakeReply(
    "On it.",
    reasoning="Two bills.",
    precontext=[OCR],
    tool_calls=[FakeToolCall("pay", {"cents": 1}, "a"), FakeToolCall("pay", {"cents": 2}, "b")],
    usage=USAGE,
)
CALLS = [
    {"type": "tool_call", "name": "pay", "args": {"cents": n}, "id": i}
    for n, i in [(1, "a"), (2, "b")]
]


@tool
def pay(cents: int) -> str:
    """Pay a sum."""
    return f"paid {cents}"


@tool
def photograph() -> list:
    """Photograph the meter."""
    return [{"type": "image", "base64": b64(PNG), "mime_type": "image/png"}]


class Rent(BaseModel):
    amount: int


@pytest.mark.parametrize("output_version", [None, "v1"])
@pytest.mark.parametrize("streaming", [None, True])
async def test_parallel_calls_run_and_the_document_is_not_read_twice(
    fake, run, streaming, output_version
):
    fake.dialect = "lite"
    context = [{"role": "tool", "tool_call_id": "ocr", "content": "Rent 950"}]
    fake.script(FakeReply(tool_calls=PAYING.tool_calls, interfaze_context=context), "Paid.")
    agent = create_agent(ChatInterfaze(streaming=streaming, output_version=output_version), [pay])
    result = await run.invoke(agent, ASK)
    assert [message.text for message in result["messages"][2:]] == ["paid 1", "paid 2", "Paid."]
    assert [m["content"] for m in fake.requests[1].messages] == [
        *("Pay the rent.", "Rent 950", None, "paid 1", "paid 2")
    ]


async def test_media_from_a_tool_reaches_the_model(fake, run):
    fake.script(FakeReply(tool_calls=[FakeToolCall("photograph")]))
    await run.invoke(create_agent(ChatInterfaze(), [photograph]), ASK)
    *_, result, shown = fake.requests[1].messages
    assert (result["role"], shown["role"]) == ("tool", "user")
    assert shown["content"][-1] == image_part(uri("image/png", PNG))


async def test_data_from_a_tool_that_only_looks_like_media_is_sent_as_json(fake, run):
    rows = [{"type": "file", "name": "a.pdf"}, {"type": "document", "source": "archive"}]

    @tool
    def find() -> list:
        """List the files."""
        return rows

    fake.script(FakeReply(tool_calls=[FakeToolCall("find")]))
    await run.invoke(create_agent(ChatInterfaze(), [find]), ASK)
    sent = fake.requests[1].messages[-1]["content"]
    assert all(json.dumps(row) in sent for row in rows)


@pytest.mark.parametrize("tools", [[], [pay]])
async def test_response_format(fake, run, tools):
    fake.script(FakeReply('```json\n{"amount": 950}\n```', precontext=[OCR]))
    agent = create_agent(ChatInterfaze(streaming=True), tools, response_format=Rent)
    assert (await run.invoke(agent, ASK))["structured_response"] == Rent(amount=950)
    assert list(fake.requests[0].schema["properties"]) == ["amount"]


async def test_the_tool_strategy_ends_even_if_the_model_answers_in_prose(fake, run):
    fake.script("It is 950.", json.dumps({"name": "Rent", "arguments": {"amount": 950}}))
    agent = create_agent(ChatInterfaze(), [pay], response_format=ToolStrategy(Rent))
    assert (await run.invoke(agent, ASK))["structured_response"] == Rent(amount=950)


def kinds(chunks):
    """Name what each chunk brings, once for each run of the same kind."""
    named = [
        kind
        for chunk in chunks
        for kind in [block["type"] for block in chunk.content_blocks]
        or list(chunk.additional_kwargs)
    ]
    return [kind for at, kind in enumerate(named) if kind not in named[at - 1 : at]]


ORDER = ["precontext", "reasoning", "text", "tool_call_chunk"]


@pytest.mark.parametrize("output_version", [None, "v1"])
async def test_stream_mode_messages(fake, run, output_version):
    fake.script(PAYING, FakeReply(""))
    agent = create_agent(ChatInterfaze(output_version=output_version), [pay])
    streamed = await run.stream(agent, ASK, stream_mode="messages")
    assert kinds(chunk for chunk, meta in streamed if meta["langgraph_node"] == "model") == ORDER


async def test_events_v2(fake):
    fake.script(PAYING, FakeReply(""))
    events = await listed(create_agent(ChatInterfaze(), [pay]).astream_events(ASK, version="v2"))
    assert (
        kinds(e["data"]["chunk"] for e in events if e["event"] == "on_chat_model_stream") == ORDER
    )


def without_index(blocks):
    return [{key: value for key, value in block.items() if key != "index"} for block in blocks]


BLOCKS = [
    {"type": "reasoning", "reasoning": "Two bills."},
    {"type": "text", "text": "On it."},
    *CALLS,
]


async def test_output_version_v1(fake, run):
    fake.script(PAYING, PAYING)
    for call in (run.invoke, run.merged):
        assert (
            without_index((await call(ChatInterfaze(output_version="v1"), "Pay")).content) == BLOCKS
        )


async def test_events_v3(fake, run):
    fake.script(PAYING)
    model = ChatInterfaze()
    stream = await done(
        (model.astream_events if run.is_async else model.stream_events)("Pay", version="v3")
    )
    events = [event async for event in stream] if run.is_async else list(stream)
    deltas = [event["delta"] for event in events if event["event"] == "content-block-delta"]
    assert [d.get("reasoning") or d.get("text") for d in deltas[:4]] == [
        "Two",
        " bills.",
        "On",
        " it.",
    ]
    message = await done(stream.output)
    assert without_index(message.content) == BLOCKS
    assert message.tool_calls == CALLS
    assert (
        message.response_metadata["precontext"] == message.additional_kwargs["precontext"] == [OCR]
    )


@pytest.mark.filterwarnings("ignore:.*v3.*is deprecated")
async def test_events_v3_from_an_agent(fake):
    fake.script(PAYING, FakeReply("Paid.", reasoning="Both done."))
    stream = await create_agent(ChatInterfaze(), [pay]).astream_events(ASK, version="v3")
    reasoning = [[delta async for delta in message.reasoning] async for message in stream.messages]
    assert reasoning == [["Two", " bills."], ["Both", " done."]]
    assert fake.requests[1].messages[1]["content"] == "On it."


async def test_no_callback_sees_a_tag(fake, run):
    seen = []

    class Spy(BaseCallbackHandler):
        def on_llm_new_token(self, token, **kwargs):
            seen.append((token, kwargs["chunk"]))

        def on_llm_end(self, response, **kwargs):
            seen.append(response)

    fake.script(FakeReply(["<thi", "nk>a</think>", "Yes."], precontext=[OCR]))
    assert (
        await run.merged(ChatInterfaze() | StrOutputParser(), "Hi", {"callbacks": [Spy()]})
        == "Yes."
    )
    assert len(seen) == 5
    assert "<" not in repr(seen)


SCAN = {
    "name": "ocr",
    "result": {"extracted_text": "Rent", "sections": [{"text": "Rent", "page": 1, "lines": [{}]}]},
}
HITS = {"name": "search", "result": [{"title": "T", "url": "https://a.test", "content": "Long"}]}
FOUND = {
    "name": "object_detection",
    "result": {"detected_objects": [{"label": "cat", "mask": "AA", "bounds": {}}]},
}
COMPACT = [
    {
        "name": "ocr",
        "result": {"extracted_text": "Rent", "sections": [{"text": "Rent", "page": 1}]},
    },
    {"name": "search", "result": [{"title": "T", "url": "https://a.test"}]},
    {"name": "object_detection", "result": {"detected_objects": [{"label": "cat"}]}},
]


@pytest.mark.parametrize("streaming", [None, True])
@pytest.mark.parametrize(
    ("mode", "kept"), [("full", [SCAN, HITS, FOUND]), ("compact", COMPACT), ("off", None)]
)
async def test_messages_come_back_equal_from_sqlite(fake, run, tmp_path, streaming, mode, kept):
    fake.script(PAYING, FakeReply("Paid.", reasoning="Done.", precontext=[SCAN, HITS, FOUND]))
    saver = AsyncSqliteSaver if run.is_async else SqliteSaver
    model, thread = (
        ChatInterfaze(precontext=mode, streaming=streaming),
        {"configurable": {"thread_id": "1"}},
    )
    async with entered(saver.from_conn_string(str(tmp_path / "db"))) as checkpointer:
        result = await run.invoke(
            create_agent(model, [pay], checkpointer=checkpointer), ASK, thread
        )
    with SqliteSaver.from_conn_string(str(tmp_path / "db")) as checkpointer:
        stored = checkpointer.get(thread)["channel_values"]["messages"]
    assert stored == result["messages"]
    assert stored[-1].response_metadata.get("precontext") == kept
    assert stored[-1].additional_kwargs.get("precontext") == kept


async def test_summarization_by_a_fraction_of_the_window(fake, run):
    fake.script("A summary.", "Done.")
    model = ChatInterfaze(model="interfaze-1-lite")
    middleware = SummarizationMiddleware(
        model,
        trigger=("fraction", 0.01),
        keep=("messages", 1),
        token_counter=model.get_num_tokens_from_messages,
    )
    history = [HumanMessage("word " * 2000), AIMessage("Yes."), HumanMessage("And?")]
    await run.invoke(create_agent(model, middleware=[middleware]), {"messages": history})
    assert "A summary." in fake.requests[1].messages[0]["content"]


async def test_refusal_middleware(fake, run):
    fake.script(FakeReply(unsafe=["S1"]))
    agent = create_agent(ChatInterfaze(guard="S1"), middleware=[ModelRefusalMiddleware()])
    with pytest.raises(ModelRefusalError, match="Violent crime"):
        await run.invoke(agent, ASK)


async def test_retry_middleware_repeats_only_what_may_succeed(fake, run):
    fake.script(FakeError(503), FakeError(402))
    retry = ModelRetryMiddleware(max_retries=5, initial_delay=0, on_failure="error")
    with pytest.raises(ModelPermissionDeniedError):
        await run.invoke(create_agent(ChatInterfaze(max_retries=0), middleware=[retry]), ASK)
    assert len(fake.requests) == 2
