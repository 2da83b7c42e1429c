import pytest
from llama_index.core.agent.workflow import AgentStream, AgentWorkflow, FunctionAgent, ReActAgent
from llama_index.core.chat_engine import SimpleChatEngine
from llama_index.core.llms import ImageBlock
from llama_index.core.program import FunctionCallingProgram
from llama_index.core.tools import FunctionTool
from llama_index.llms.interfaze import Interfaze, capture
from pydantic import BaseModel

from interfaze_core import GuardError, ToolCallError
from interfaze_core.testing import FakeReply, FakeToolCall
from tests.support.both import done
from tests.support.samples import PNG, image_part, uri
from tests.support.wire import OCR

TWO_CALLS = [FakeToolCall("pay", {"cents": 1}, "a"), FakeToolCall("pay", {"cents": 2}, "b")]
streamed_or_not = pytest.mark.parametrize("streaming", [True, False])


def pay(cents: int) -> str:
    """Pay a sum."""
    return f"paid {cents}"


class Rent(BaseModel):
    amount: int


def sent(request):
    return [message["content"] for message in request.messages]


@streamed_or_not
async def test_parallel_calls_run(either, llm, streaming):
    either.script(
        FakeReply(tool_calls=TWO_CALLS, precontext=[OCR]), FakeReply("Paid.", precontext=[OCR])
    )
    with capture() as replies:
        output = await FunctionAgent(tools=[pay], streaming=streaming).run("Pay")
    assert (str(output), output.raw["precontext"]) == ("Paid.", [OCR])
    assert sorted(sent(either.requests[1])[2:]) == ["paid 1", "paid 2"]
    assert [len(reply.tool_calls) for reply in replies] == [2, 0]


@streamed_or_not
async def test_one_call_at_a_time_when_asked(fake, llm, streaming):
    fake.script(FakeReply(tool_calls=TWO_CALLS))
    await FunctionAgent(tools=[pay], streaming=streaming, allow_parallel_tool_calls=False).run(
        "Pay"
    )
    assert sent(fake.requests[1]) == ["Pay", None, "paid 1"]
    assert len(fake.requests[1].messages[1]["tool_calls"]) == 1


@streamed_or_not
async def test_context_is_replayed_and_does_not_push_turns_out_of_memory(
    fake, llm, new_memory, streaming
):
    fake.dialect = "lite"
    pages = "Rent 950. " * 3000
    context = [{"role": "tool", "tool_call_id": "ocr", "content": pages}]
    fake.script(FakeReply(tool_calls=TWO_CALLS[:1], interfaze_context=context), "Paid.", "Yes.")
    agent, memory = (
        FunctionAgent(tools=[pay], streaming=streaming),
        new_memory(token_limit=2000),
    )
    for question in ("Pay", "Done?", "Sure?"):
        await agent.run(question, memory=memory)
    assert sent(fake.requests[1]) == ["Pay", pages, None, "paid 1"]
    assert sent(fake.requests[3]) == ["Pay", None, "paid 1", "Paid.", "Done?", "Yes.", "Sure?"]


@pytest.mark.parametrize("kind", [FunctionAgent, ReActAgent])
async def test_thinking_is_live(fake, llm, kind):
    fake.script(FakeReply("Thought: done.\nAnswer: 950", reasoning="Answer: 1?"))
    handler = kind(tools=[pay]).run("Rent?")
    streamed = [e async for e in handler.stream_events() if isinstance(e, AgentStream)]
    assert [event.thinking_delta for event in streamed[:3]] == ["Answer:", " 1?", None]
    assert str(await handler).endswith("950")


@streamed_or_not
async def test_react_is_not_misled_by_reasoning(fake, llm, streaming):
    action = 'Thought: I pay.\nAction: pay\nAction Input: {"cents": 5}'
    fake.script(FakeReply(action, reasoning="Answer: nothing"), "Thought: done.\nAnswer: Paid.")
    assert str(await ReActAgent(tools=[pay], streaming=streaming).run("Pay")) == "Paid."
    assert "paid 5" in fake.requests[1].text


async def test_handoff(fake, llm):
    handoff = FakeToolCall("handoff", {"to_agent": "cashier", "reason": "Money"})
    fake.script(FakeReply(tool_calls=[handoff]), FakeReply(tool_calls=TWO_CALLS[:1]), "Paid.")
    agents = [
        FunctionAgent(name="desk", description="Greets", system_prompt="Greet."),
        FunctionAgent(name="cashier", description="Pays", system_prompt="Pay.", tools=[pay]),
    ]
    output = await AgentWorkflow(agents, root_agent="desk").run("Pay")
    assert (str(output), output.current_agent_name) == ("Paid.", "cashier")
    assert [request.system for request in fake.requests] == ["Greet.", "Pay.", "Pay."]


async def test_media_from_a_tool_reaches_the_model(fake, llm):
    def photograph() -> ImageBlock:
        """Photograph the meter."""
        return ImageBlock(image=PNG)

    fake.script(FakeReply(tool_calls=[FakeToolCall("photograph")]))
    await FunctionAgent(tools=[photograph]).run("Look")
    assert sent(fake.requests[1])[-1][-1] == image_part(uri("image/png", PNG))


@streamed_or_not
async def test_cut_arguments_never_run(fake, llm, streaming):
    fake.script(FakeReply(tool_calls=[FakeToolCall("pay", '{"cents":12')], finish_reason="length"))
    with pytest.raises(ToolCallError, match='"cents":12'):
        await FunctionAgent(tools=[pay], streaming=streaming).run("Pay")


async def test_initial_tool_choice_and_output_cls(fake, llm):
    fake.script('{"cents": 5}', "Paid 950.", '{"amount": 950}')
    output = await FunctionAgent(tools=[pay], initial_tool_choice="pay", output_cls=Rent).run("Pay")
    assert sent(fake.requests[1])[-1] == "paid 5"
    assert output.get_pydantic_model(Rent) == Rent(amount=950)


async def test_a_function_calling_program(fake, llm, a):
    fake.script('{"amount": 950}', FakeReply(unsafe=["S1"]))
    program = FunctionCallingProgram.from_defaults(Rent, "Rent?", llm=Interfaze(guard="S1"))
    call = program.acall if a else program
    assert await done(call()) == Rent(amount=950)
    with pytest.raises(GuardError):
        await done(call())


async def test_tool_required_after_prose(fake, llm, a):
    fake.script("Prose.", '{"cents": 5}')
    method = getattr(llm, a + "chat_with_tools")
    history = []
    response = await done(
        method(
            [FunctionTool.from_defaults(pay)],
            "Pay",
            history,
            allow_parallel_tool_calls=True,
            tool_required=True,
        )
    )
    assert [call.tool_kwargs for call in llm.get_tool_calls_from_response(response)] == [
        {"cents": 5}
    ]
    assert history == []


@streamed_or_not
# LlamaIndex's own, on Python 3.14. `pytest.warns` raises it anew, past the filter for its module.
@pytest.mark.filterwarnings("ignore:'asyncio.iscoroutinefunction':DeprecationWarning")
async def test_reasoning_that_uses_up_the_tokens_gives_a_warning(new_memory, fake, llm, streaming):
    fake.script(lambda request: FakeReply(reasoning="Hm", finish_reason="length"))
    with pytest.warns(UserWarning, match="max_tokens"):
        await FunctionAgent(llm=llm, tools=[pay], streaming=streaming).run("Pay")
    with pytest.warns(UserWarning, match="max_tokens"):
        await SimpleChatEngine.from_defaults(llm=llm, memory=new_memory()).achat("Hi")


def test_a_tool_cannot_be_required_of_none(fake):
    fake.script("Hello.")
    assert Interfaze().chat_with_tools([], "Hi", tool_required=True).message.content == "Hello."
