"""What is asked again, and what is never taken for an answer."""

import asyncio

import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import LLMToolSelectorMiddleware, SummarizationMiddleware
from langchain_core.caches import InMemoryCache
from langchain_core.exceptions import ModelRefusalError
from langchain_core.messages import HumanMessage
from langgraph.checkpoint.memory import InMemorySaver
from pydantic import BaseModel

from interfaze_core.testing import FakeReply
from langchain_interfaze import ChatInterfaze
from tests.support.both import done
from tests.support.wire import OCR

FAILED = {"name": "ocr", "result": {"error": "Timed out"}}
EMPTY = {"name": "ocr", "result": {"extracted_text": ""}}


@pytest.mark.parametrize("precontext", ["full", "off"])
@pytest.mark.parametrize(
    "failure", [FakeReply(precontext=[FAILED]), FakeReply(precontext=[EMPTY]), "No file.", ""]
)
async def test_a_failed_task_is_asked_again_and_a_good_one_is_not(either, run, failure, precontext):
    either.script(failure, FakeReply(precontext=[OCR]))
    model = ChatInterfaze(cache=InMemoryCache(), precontext=precontext).bind(task="ocr")
    answers = [(await run.invoke(model, "Read")).content for _ in range(3)]
    assert ["Rent 950" in answer for answer in answers] == [False, True, True]
    assert len(either.requests) == 2


@pytest.mark.parametrize(("runs", "requests"), [([FAILED], 2), ([FAILED, OCR], 1)])
def test_an_answer_is_cached_unless_a_tools_last_run_failed(fake, runs, requests):
    fake.script(lambda _: FakeReply("Hm.", precontext=runs))
    model = ChatInterfaze(cache=InMemoryCache())
    model.invoke("Read")
    model.invoke("Read")
    assert len(fake.requests) == requests


@pytest.mark.parametrize(
    ("settings", "options", "requests"),
    [
        ({"bypass_cache": True}, {}, 2),
        ({}, {"bypass_cache": True}, 2),
        ({}, {"extra_headers": {"X-Interfaze-Bypass-Cache": "true"}}, 2),
        ({"bypass_cache": True}, {"bypass_cache": False}, 1),
    ],
)
async def test_bypass_cache_bypasses_langchains_too(fake, run, settings, options, requests):
    model = ChatInterfaze(cache=InMemoryCache(), **settings)
    for _ in range(2):
        await run.invoke(model, "Hi", **options)
    assert len(fake.requests) == requests


@pytest.mark.parametrize("method", ["generate", "agenerate"])
async def test_generate_gives_n_answers_and_invoke_pays_for_one(fake, run, method):
    fake.script("A", "B", "C", "D")
    model = ChatInterfaze()
    model.n = 3  # As ragas does.
    result = await done(getattr(model, method)([[HumanMessage("Hi")]]))
    assert [generation.text for generation in result.generations[0]] == ["A", "B", "C"]
    fresh = [request.headers.get("x-interfaze-bypass-cache") for request in fake.requests]
    assert fresh == [None, "true", "true"]
    with pytest.warns(UserWarning, match="n is ignored"):
        assert (await run.invoke(model, "Hi", n=2)).content == "D"
    assert len(fake.requests) == 4


@pytest.mark.parametrize(
    "reply", [FakeReply(unsafe=["S1"]), FakeReply("The us", finish_reason="content_filter")]
)
async def test_a_verdict_is_never_taken_for_a_summary(fake, run, reply):
    fake.script(reply)
    model = ChatInterfaze(guard="S1")
    summaries = SummarizationMiddleware(model, trigger=("messages", 3), keep=("messages", 1))
    agent = create_agent(model, middleware=[summaries], checkpointer=InMemorySaver())
    config = {"configurable": {"thread_id": "1"}}
    with pytest.raises(ModelRefusalError):
        await run.invoke(agent, {"messages": ["One", ("ai", "Two"), "Three"]}, config)
    kept = agent.get_state(config).values["messages"]
    assert ([message.content for message in kept], len(fake.requests)) == (
        ["One", "Two", "Three"],
        1,
    )


async def test_a_verdict_is_never_taken_for_a_tool_selection(fake, run):
    def pay():
        """Pay."""

    fake.script(FakeReply(unsafe=["S1"]))
    selector = LLMToolSelectorMiddleware(on_parsing_failure="all")
    agent = create_agent(ChatInterfaze(guard="S1"), [pay], middleware=[selector])
    with pytest.raises(ModelRefusalError):
        await run.invoke(agent, {"messages": ["Pay"]})
    assert len(fake.requests) == 1


class Name(BaseModel):
    name: str


@pytest.mark.parametrize("method", ["json_schema", "json_mode", "function_calling"])
async def test_a_filtered_object_is_a_refusal(fake, run, method):
    fake.script(lambda _: FakeReply('{"name": "A', finish_reason="content_filter"))
    model = ChatInterfaze()
    for call in (run.invoke, run.stream):
        with pytest.raises(ModelRefusalError):
            await call(model.with_structured_output(Name, method=method), "Who?")
    kept = model.with_structured_output(Name, method=method, include_raw=True)
    assert isinstance((await run.invoke(kept, "Who?"))["parsing_error"], ModelRefusalError)
    with pytest.raises(ModelRefusalError):
        await run.invoke(create_agent(model, response_format=Name), {"messages": ["Who?"]})
    with pytest.raises(ModelRefusalError):
        await run.invoke(model.bind_tools([Name], tool_choice="Name"), "Who?")


async def test_tasks_that_share_a_model_each_get_the_n_that_they_set(fake):
    model = ChatInterfaze()

    async def count(n):
        model.n = n
        return len((await model.agenerate([[HumanMessage("Hi")]])).generations[0])

    assert await asyncio.gather(count(3), count(1), count(2)) == [3, 1, 2]
