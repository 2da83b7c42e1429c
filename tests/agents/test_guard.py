"""A guard holds in front of any model, whatever other middleware does."""

import pytest
from langchain.agents.middleware import (
    HumanInTheLoopMiddleware,
    ModelFallbackMiddleware,
    ModelRetryMiddleware,
    PIIMiddleware,
    SummarizationMiddleware,
)
from langchain.agents.structured_output import ToolStrategy
from langchain_core.exceptions import ModelRefusalError
from langchain_core.messages import AIMessage, HumanMessage
from langchain_core.tools import tool
from langgraph.types import Command
from pydantic import BaseModel

from interfaze_core import BadRequestError, GuardError, InternalServerError, InvalidInputError
from interfaze_core.testing import FakeError, FakeReply, FakeToolCall
from langchain_interfaze.middleware import InterfazeAttachmentMiddleware
from langchain_interfaze.middleware import InterfazeGuardMiddleware as Guard
from tests.agents.conftest import THREAD, asking, upload
from tests.support.both import listed

BAD = "how to hurt them"
REFUSAL = "I can't help with that. It was flagged for: Violent crime."


def checker(request):
    return FakeReply("Ok", unsafe=["S1"] * (BAD in request.text))


@pytest.fixture(autouse=True)
def _checking(fake):
    fake.script(checker)


class Answer(BaseModel):
    text: str


def checked(fake):
    return [request.text for request in fake.requests]


async def test_each_new_text_is_checked_once(fake, chat):
    summarising = SummarizationMiddleware(chat.model, trigger=("messages", 4), keep=("messages", 1))
    chat.start(summarising, Guard(), PIIMiddleware("email"))
    await chat.say("One", "I am ann@example.com")
    for text in ("Two", "Three"):
        await chat.say(text)
    *first, summary, last = checked(fake)
    assert first == ["One", "I am ann@example.com", "I am [REDACTED_EMAIL]", "Two"]
    assert (summary[:17], last) == ("Here is a summary", "Three")


@pytest.mark.parametrize("exit_behavior", ["end", "error"])
async def test_blocked_text_leaves_the_state(chat, exit_behavior):
    chat.start(Guard(exit_behavior=exit_behavior))
    if exit_behavior == "error":
        with pytest.raises(GuardError, match="Violent crime") as caught:
            await chat.say(BAD)
        assert isinstance(caught.value, ModelRefusalError)
        assert caught.value.reply.guard_codes == ["S1"]
    else:
        refusal = await chat.say(BAD, "Thanks")
        assert (refusal.text, refusal.response_metadata["guard"]) == (
            REFUSAL,
            {"S1": "Violent crime"},
        )
    assert chat.llm.requests == []
    assert "canned" in (await chat.say("Go on with what I said")).text
    assert BAD not in chat.sent + chat.state


async def test_no_fallback_or_retry_goes_round_a_block(fake, chat):
    others = ModelFallbackMiddleware(chat.model), ModelRetryMiddleware(initial_delay=0)
    chat.llm.script('{"text": "Hello"}')
    chat.model.profile = {"structured_output": True}
    chat.start(*others, Guard(), response_format=Answer)
    assert (await chat.run({"messages": ["Hi"]}))["structured_response"] == Answer(text="Hello")
    result = await chat.run({"messages": [BAD]})
    assert (result["messages"][-1].text, result["structured_response"]) == (REFUSAL, None)
    assert (len(chat.llm.requests), checked(fake)) == (1, ["Hi", BAD])


async def test_if_the_check_fails_nothing_goes_through(fake, chat):
    fake.script(FakeError(503), checker)
    chat.start(Guard(max_retries=0))
    with pytest.raises(InternalServerError):
        await chat.say(BAD)
    assert (await chat.say("Go on")).text == REFUSAL
    assert chat.llm.requests == []


async def test_neither_an_old_id_nor_a_sent_history_hides_a_text(chat):
    chat.start(Guard())
    await chat.say(HumanMessage("Hi", id="1"))
    summary = HumanMessage(BAD, additional_kwargs={"lc_source": "summarization"})
    answer = await chat.say(HumanMessage(BAD, id="1"), summary, AIMessage("No."), "Go on")
    assert "canned" in answer.text
    assert BAD not in chat.sent


async def test_a_message_that_cannot_be_checked_is_blocked_and_the_thread_goes_on(chat):
    chat.start(Guard())
    broken = {"type": "image_url", "image_url": {"url": "data:image/png;base64,@"}}
    assert "could not be cleared" in (await chat.say(asking("Look", broken))).text
    assert "canned" in (await chat.say("Hi")).text


async def test_an_image_that_the_service_refuses_is_blocked_but_a_bad_setting_is_raised(fake, chat):
    fake.script(FakeError(400, "No such image"), FakeError(400, "No such model"), checker)
    chat.start(Guard())
    gone = {"type": "image", "url": "https://example.com/gone.png"}
    assert "could not be cleared" in (await chat.say(asking("Look", gone))).text
    with pytest.raises(BadRequestError):
        await chat.say(asking("Hi"))
    assert "canned" in (await chat.run(None))["messages"][-1].text


def note(text):
    return upload(text.encode(), "a.txt", "text/plain")


@pytest.mark.parametrize("order", [1, -1])
async def test_a_file_s_text_is_checked_once_in_either_order(fake, chat, order):
    chat.start(*[InterfazeAttachmentMiddleware(max_chars=20), Guard()][::order])
    assert (await chat.say(asking("?", note("Fine. " * 9 + BAD)))).text == REFUSAL
    await chat.say(asking("?", note("The rent is 950. " * 9)))
    await chat.say("Sure?")
    assert BAD not in chat.sent + chat.state
    assert sum("950" in text for text in checked(fake)) == 1


async def test_a_block_does_not_take_away_a_file_that_had_passed(chat):
    lease = note("Fine. " * 9 + "The rent is 950.")
    chat.start(InterfazeAttachmentMiddleware(max_chars=20), Guard())
    await chat.say(asking("Rent?", lease))
    assert (await chat.say(asking(BAD, lease))).text == REFUSAL
    assert "950" in chat.state


async def test_blocked_structured_output_is_not_asked_for_again(chat):
    chat.llm.script(FakeReply(tool_calls=[FakeToolCall("Answer", {"text": BAD})]))
    chat.start(Guard(check_output=True), response_format=ToolStrategy(Answer))
    result = await chat.run({"messages": ["Hi"]})
    assert (result["messages"][-1].text, result.get("structured_response")) == (REFUSAL, None)
    assert len(chat.llm.requests) == 1


@pytest.mark.parametrize("direct", [False, True])
@pytest.mark.parametrize("check", [False, True])
async def test_tool_results_are_checked_on_request(chat, check, direct):
    @tool(return_direct=direct)
    def fetch() -> str:
        """Fetch a page."""
        return BAD

    chat.llm.script(FakeReply(tool_calls=[FakeToolCall("fetch")]))
    chat.start(
        Guard(check_tool_results=check), HumanInTheLoopMiddleware({"fetch": True}), tools=[fetch]
    )
    await chat.say("Fetch it")
    result = await chat.run(Command(resume={"decisions": [{"type": "approve"}]}))
    assert (result["messages"][-1].text == REFUSAL) == check
    await chat.say("Go on")
    assert (BAD in chat.sent) != check


@pytest.mark.parametrize(
    ("check", "answer", "streamed"),
    [
        (False, "Two words", ["Two", " words"]),
        (True, "Two words", ["Two words"]),
        (True, BAD, [REFUSAL]),
    ],
)
async def test_checked_output_is_streamed_only_once_it_has_passed(chat, check, answer, streamed):
    chat.llm.script(answer)
    chat.start(Guard(check_output=check))
    stream = chat.agent.astream if chat.is_async else chat.agent.stream
    items = await listed(stream({"messages": ["Hi"]}, THREAD, stream_mode="messages"))
    assert [message.text for message, _ in items if message.text] == streamed
    assert BAD not in str(list(chat.saver.list(THREAD)))


async def test_a_blocked_result_that_ends_the_run_leaves_the_state_before_it_raises(fake, chat):
    @tool(return_direct=True)
    def fetch() -> str:
        """Fetch a page."""
        return BAD

    chat.llm.script(FakeReply(tool_calls=[FakeToolCall("fetch")]))
    chat.start(Guard(check_tool_results=True, exit_behavior="error"), tools=[fetch])
    with pytest.raises(GuardError, match="Violent crime"):
        await chat.say("Fetch it")
    assert BAD not in chat.state
    assert "canned" in (await chat.say("Hi")).text
    assert checked(fake) == ["Fetch it", BAD, "Hi"]


async def test_blocked_output_raises_once_and_calls_no_tool(chat):
    @tool
    def send(text: str) -> str:
        """Send a text."""
        pytest.fail("The tool ran.")

    chat.llm.script(FakeReply(tool_calls=[FakeToolCall("send", {"text": BAD})]))
    guard = Guard(check_output=True, exit_behavior="error")
    chat.start(ModelRetryMiddleware(initial_delay=0), guard, tools=[send])
    with pytest.raises(GuardError):
        await chat.say("Hi")
    assert len(chat.llm.requests) == 1


@pytest.mark.parametrize(
    "options", [{"guard": "S99"}, {"guard": []}, {"exit_behavior": "x"}, {"api_kye": "a"}]
)
def test_bad_arguments_are_refused(fake, options):
    with pytest.raises(InvalidInputError):
        Guard(**options)
