"""Libraries that demand a real openai client take `as_openai()`."""

import importlib
import os
import sys
from types import SimpleNamespace

# Read when the libraries are imported.
os.environ["RAGAS_DO_NOT_TRACK"] = "true"
os.environ["OPENAI_AGENTS_DISABLE_TRACING"] = "1"

import agents
import instructor
import pydantic_ai
import pytest
from langchain_core.prompt_values import StringPromptValue
from pydantic import BaseModel
from pydantic_ai.models.openai import OpenAIChatModel
from pydantic_ai.providers.openai import OpenAIProvider

from interfaze_core import AsyncInterfaze, Interfaze
from interfaze_core.testing import FakeReply, FakeToolCall
from langchain_interfaze import ChatInterfaze
from tests.support.both import done
from tests.support.wire import HI, OCR

MODEL = "interfaze-1"
ANSWER = FakeReply("It is 950.", reasoning="See clause 4.", precontext=[OCR])
LOOK_UP = FakeReply(tool_calls=[FakeToolCall("rent", "{}")])
either_client = pytest.mark.parametrize("kind", [Interfaze, AsyncInterfaze])


class Lease(BaseModel):
    rent: int


def rent() -> int:
    """Look up the rent."""
    return 950


@either_client
@pytest.mark.parametrize("mode", [instructor.Mode.TOOLS, instructor.Mode.JSON])
async def test_instructor(fake, kind, mode):
    fake.script('{"rent": 950}')
    client = instructor.from_openai(kind().as_openai(), mode=mode)
    lease = await done(client.create(model=MODEL, messages=list(HI), response_model=Lease))
    assert lease.rent == 950


@pytest.fixture
def ragas_llms(monkeypatch, tmp_path):
    """ragas 0.4.3 imports two Vertex AI classes that langchain-community no longer has."""
    # It keeps an id in this folder, and leaves the file open if it finds one there.
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    absent = type("Absent", (), {})
    module = SimpleNamespace(ChatVertexAI=absent)
    monkeypatch.setitem(sys.modules, "langchain_community.chat_models.vertexai", module)
    monkeypatch.setitem(
        vars(importlib.import_module("langchain_community.llms")), "VertexAI", absent
    )
    return importlib.import_module("ragas.llms")


@either_client
@pytest.mark.filterwarnings("ignore::DeprecationWarning")
async def test_ragas(fake, ragas_llms, kind):
    fake.script('{"rent": 950}')
    llm = ragas_llms.llm_factory(MODEL, client=kind().as_openai())
    generate = llm.generate if kind is Interfaze else llm.agenerate
    assert (await done(generate("Rent?", Lease))).rent == 950


async def test_openai_agents_streams_no_tags(fake):
    fake.script(LOOK_UP, ANSWER)
    model = agents.OpenAIChatCompletionsModel(MODEL, AsyncInterfaze().as_openai())
    agent = agents.Agent("Clerk", model=model, tools=[agents.function_tool(rent)])
    run = agents.Runner.run_streamed(
        agent, "Rent?", run_config=agents.RunConfig(tracing_disabled=True)
    )
    events = [event.data async for event in run.stream_events() if hasattr(event, "data")]
    deltas = [event.delta for event in events if event.type == "response.output_text.delta"]
    assert "".join(deltas) == run.final_output == "It is 950."
    assert fake.requests[1].messages[-1]["content"] == "950"


async def test_pydantic_ai(fake):
    fake.script(LOOK_UP, ANSWER, FakeReply(tool_calls=[FakeToolCall("final_result", {"rent": 9})]))
    provider = OpenAIProvider(openai_client=AsyncInterfaze().as_openai())
    agent = pydantic_ai.Agent(OpenAIChatModel(MODEL, provider=provider), tools=[rent])
    async with agent.run_stream("Rent?") as run:
        assert await run.get_output() == "It is 950."
    assert (await agent.run("Rent?", output_type=Lease)).output == Lease(rent=9)


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
async def test_ragas_gets_every_generation_that_it_asks_of_the_chat_model(fake, ragas_llms):
    fake.script("a", "b", "c")
    llm = ragas_llms.LangchainLLMWrapper(ChatInterfaze())
    result = await llm.agenerate_text(StringPromptValue(text="Hi"), n=3)
    assert sorted(generation.text for generation in result.generations[0]) == ["a", "b", "c"]
