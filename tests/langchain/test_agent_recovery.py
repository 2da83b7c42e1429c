"""An agent goes on, or says why not, where it would with `ChatOpenAI`."""

import pytest
from langchain.agents import create_agent
from langchain.agents.middleware import HumanInTheLoopMiddleware, LLMToolSelectorMiddleware
from langchain_core.exceptions import ModelRefusalError, OutputParserException
from langchain_core.tools import tool
from langgraph.checkpoint.memory import InMemorySaver

from interfaze_core import track_usage
from interfaze_core.testing import FakeReply, FakeToolCall
from langchain_interfaze import ChatInterfaze

ASK = {"messages": ["Pay the rent."]}
UNFIT = ['{"tool": "pay"}', '{"tools": "pay"}', "[]", "Use pay.", ""]


@tool
def pay(cents: int) -> str:
    """Pay a sum."""
    return f"paid {cents}"


@tool
def find(name: str) -> str:
    """Find a tenant."""
    return name


def selecting(model=None, **options):
    selector = LLMToolSelectorMiddleware(**options)
    return create_agent(model or ChatInterfaze(), [pay, find], middleware=[selector])


def offered(request):
    return [each["function"]["name"] for each in request.body.get("tools", ())]


@pytest.mark.parametrize(
    "first", [*UNFIT, '{"tools": ["py"]}', FakeReply('{"tools": ["fi', finish_reason="length")]
)
async def test_the_tool_selector_asks_again(fake, run, first):
    fake.script(first, '{"tools": ["pay"]}', "Done")
    assert (await run.invoke(selecting(), ASK))["messages"][-1].text == "Done"
    assert offered(fake.requests[-1]) == ["pay"]


@pytest.mark.parametrize(
    ("answer", "shown"), [('{"tool": "pay"}', {"tool": "pay"}), ("Use pay.", "Use pay.")]
)
async def test_the_tool_selector_falls_back(fake, run, answer, shown):
    seen = []
    fake.script(answer, answer, "Done")
    await run.invoke(selecting(on_parsing_failure=lambda got: seen.append(got) or ["find"]), ASK)
    assert (seen, offered(fake.requests[-1])) == ([shown], ["find"])


async def test_a_block_still_ends_the_tool_selector(fake, run):
    fake.script(FakeReply(unsafe=["S1"]))
    with pytest.raises(ModelRefusalError):
        await run.invoke(selecting(ChatInterfaze(guard="S1"), on_parsing_failure="all"), ASK)


async def test_any_other_caller_gets_the_error(fake, run):
    fake.script(UNFIT[0])
    schema = {"title": "Choice", "type": "object", "required": ["tools"]}
    with pytest.raises(OutputParserException):
        await run.invoke(ChatInterfaze().with_structured_output(schema), "Choose")


def test_a_new_message_during_a_pause_leaves_no_call_unanswered(fake):
    fake.script(FakeReply(tool_calls=[FakeToolCall("pay", {"cents": 1}, "a")]))
    approval = HumanInTheLoopMiddleware({"pay": True})
    agent = create_agent(
        ChatInterfaze(), [pay], middleware=[approval], checkpointer=InMemorySaver()
    )
    for text in ("Pay the rent.", "No, wait."):
        agent.invoke({"messages": [text]}, {"configurable": {"thread_id": "1"}})
    _, _, result, last = fake.requests[-1].messages
    assert (result["role"], result["tool_call_id"]) == ("tool", "a")
    assert last["content"] == "No, wait."


@pytest.mark.parametrize("choice", [None, "any"])
@pytest.mark.parametrize(
    "theirs",
    [
        {"type": "web_search_preview"},
        {"type": "code_interpreter", "container": {"type": "auto"}},
        {"type": "web_search_20250305", "name": "web_search"},
    ],
    ids=lambda theirs: theirs["type"],
)
async def test_another_provider_s_tool_is_left_out_with_a_warning(fake, run, theirs, choice):
    fake.script(FakeReply(tool_calls=[FakeToolCall("pay", {"cents": 1})]))
    with pytest.warns(UserWarning, match=f"{theirs['type']}.*Remove it"):
        await run.invoke(ChatInterfaze().bind_tools([theirs, pay], tool_choice=choice), "Hi")
    assert offered(fake.requests[0]) == ["pay"]


@pytest.mark.parametrize("streaming", [False, True])
async def test_reasoning_that_uses_up_the_tokens_gives_a_warning(fake, run, streaming):
    fake.script(FakeReply(reasoning="Hm", finish_reason="length"))
    with pytest.warns(UserWarning, match="max_tokens"):
        await run.invoke(create_agent(ChatInterfaze(streaming=streaming), [pay]), ASK)


def test_the_newer_lite_has_limits_and_no_price(fake):
    model = ChatInterfaze(model="interfaze-1.1-lite")
    assert model.profile["video_inputs"] is False
    with track_usage() as usage:
        model.invoke("Hi")
    assert (model.profile["max_input_tokens"], usage.cost) == (131_072, None)
