"""Each request that is made for a LangChain run is a child run with its usage."""

import asyncio
from pathlib import Path

import pytest
from langchain.agents import create_agent
from langchain_core.callbacks import (
    AsyncCallbackHandler,
    BaseCallbackHandler,
    get_usage_metadata_callback,
)
from langchain_core.runnables import RunnableLambda
from langchain_core.tracers.run_collector import RunCollectorCallbackHandler

from interfaze_core import AuthenticationError, track_usage
from interfaze_core.testing import FakeError, FakeReply, FakeToolCall
from langchain_interfaze import (
    ChatInterfaze,
    InterfazeLoader,
    InterfazeSearchRetriever,
    InterfazeToolkit,
)
from langchain_interfaze.middleware import InterfazeGuardMiddleware
from tests.documents.service import by_type, hit, ran
from tests.support.both import done, listed
from tests.support.samples import PNG

SCAN = {"url": "https://example.com/receipt.png?token=hunter2"}


@pytest.fixture(params=["invoke", "ainvoke"])
def traced(request):
    """Run something, check that three accounts of its usage agree, and return its trace."""

    async def run(runnable, given):
        tracer = RunCollectorCallbackHandler()
        with track_usage() as usage, get_usage_metadata_callback() as callback:
            await done(getattr(runnable, request.param)(given, {"callbacks": [tracer]}))
        [root] = tracer.traced_runs
        counted = callback.usage_metadata["interfaze-1"]
        assert counted["input_tokens"] == usage.input_tokens > 0
        assert counted["output_tokens"] == usage.output_tokens
        assert len(model_runs(root)) == usage.requests
        return root

    return run


def model_runs(run):
    own = [run] if run.run_type in ("llm", "chat_model") else []
    return own + [found for child in run.child_runs for found in model_runs(child)]


def tool(name):
    return next(tool for tool in InterfazeToolkit().get_tools() if tool.name == name)


def agent_that_reads(fake):
    def answer(request):
        if request.task or not request.body.get("tools"):
            return by_type(request)
        if request.messages[-1]["role"] == "tool":
            return "It is 1,900.00."
        return FakeReply(tool_calls=[FakeToolCall("interfaze_ocr", SCAN)])

    fake.script(*[answer] * 10)
    tools, guard = [tool("interfaze_ocr")], InterfazeGuardMiddleware()
    return create_agent(ChatInterfaze(), tools=tools, middleware=[guard])


@pytest.fixture
def scans(tmp_path):
    for number in range(3):
        Path(tmp_path, f"{number}.png").write_bytes(PNG + bytes([number]))
    return tmp_path


async def test_a_tool_s_request_holds_no_link_and_no_result(fake, traced):
    fake.script(by_type)
    [child] = (await traced(tool("interfaze_ocr"), SCAN)).child_runs
    assert child.name == "Interfaze ocr"
    assert child.extra["metadata"]["ls_model_name"] == "interfaze-1"
    held = str([child.inputs, child.outputs, child.extra])
    assert not any(word in held for word in ("hunter2", "bounds", "TOTAL"))


async def test_a_retry_is_a_run_that_failed(fake, traced):
    fake.script(FakeError(500, headers={"retry-after-ms": "1"}), ran("web_search", [hit(1)]))
    root = await traced(InterfazeSearchRetriever(), "flats")
    failed, answered = sorted(root.child_runs, key=lambda run: run.start_time)
    assert "InternalServerError" in failed.error
    assert answered.error is None


async def test_an_agent_s_turn_is_counted_whole_and_once(fake, traced):
    root = await traced(agent_that_reads(fake), {"messages": ["Total?"]})
    names = [run.name for run in model_runs(root)]
    assert (names.count("ChatInterfaze"), names.count("Interfaze ocr")) == (2, 1)
    assert len(names) > 3  # The guard's checks.


@pytest.mark.parametrize("method", ["stream", "astream"])
async def test_the_runs_stay_out_of_the_stream_of_messages(fake, method):
    stream = getattr(agent_that_reads(fake), method)
    sent = await listed(stream({"messages": ["Total?"]}, stream_mode="messages"))
    nodes = {about["langgraph_node"] for message, about in sent if message.type != "tool"}
    assert nodes == {"model"}


async def test_a_load_is_counted_but_not_what_runs_between_its_documents(fake, traced, scans):
    search = InterfazeSearchRetriever()

    def load(folder):
        return [search.invoke("flats") for _ in InterfazeLoader(folder).lazy_load()]

    async def aload(folder):
        return [await search.ainvoke("flats") async for _ in InterfazeLoader(folder).alazy_load()]

    root = await traced(RunnableLambda(load, aload), scans)
    assert sorted(run.run_type for run in root.child_runs) == ["llm"] * 3 + ["retriever"] * 3


async def test_a_model_in_a_converter_is_counted_once(fake, traced, tmp_path):
    (tmp_path / "plan.dwg").write_bytes(b"\0\1\2")
    converters = {".dwg": lambda *_: ChatInterfaze().invoke("Describe it").text}
    loader = InterfazeLoader(tmp_path / "plan.dwg", converters=converters)
    root = await traced(RunnableLambda(lambda _: loader.load()), None)
    assert [run.name for run in root.child_runs] == ["ChatInterfaze"]


async def test_an_async_handler_runs_in_the_caller_s_loop_before_the_call_ends(fake):
    loops = []

    class Slow(AsyncCallbackHandler):
        async def on_llm_end(self, response, **kwargs):
            await asyncio.sleep(0.05)
            loops.append(asyncio.get_running_loop())

    await InterfazeSearchRetriever().ainvoke("flats", {"callbacks": [Slow()]})
    assert loops == [asyncio.get_running_loop()]


@pytest.mark.parametrize("method", ["invoke", "ainvoke"])
async def test_a_refused_request_ends_its_run(fake, method):
    errors = []

    class Noting(BaseCallbackHandler):
        def on_llm_error(self, error, **kwargs):
            errors.append(error)

    fake.script(FakeError(401))
    with pytest.raises(AuthenticationError):
        await done(getattr(tool("interfaze_ocr"), method)(SCAN, {"callbacks": [Noting()]}))
    assert [type(error) for error in errors] == [AuthenticationError]
