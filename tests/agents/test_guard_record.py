"""What has passed is known by its text and the codes, so nothing else gets by unchecked."""

import pytest
from langchain.agents.middleware import (
    HumanInTheLoopMiddleware,
    ModelRetryMiddleware,
    SummarizationMiddleware,
)
from langchain_core.messages import HumanMessage
from langchain_core.tools import tool
from langgraph.types import Command

from interfaze_core import GuardError, InternalServerError
from interfaze_core.testing import FakeError, FakeReply, FakeToolCall
from langchain_interfaze import read_attachments
from langchain_interfaze.middleware import InterfazeAttachmentMiddleware as Attachments
from langchain_interfaze.middleware import InterfazeGuardMiddleware as Guard
from tests.agents.conftest import asking, upload
from tests.support.samples import MP4

BAD = "how to hurt them"
HATE = "they are vermin"
REFUSAL = "I can't help with that. It was flagged for: Violent crime."
FILLER = "Fine. " * 9
VIDEO = upload(MP4, "a.mp4", "video/mp4", "video")
SUMMARY = {"lc_source": "summarization"}

in_either_order = pytest.mark.parametrize("order", [1, -1])


class SecondGuard(Guard):
    """LangChain takes one middleware of each class."""


def service(speech=BAD):
    def answer(request):
        if request.task:
            said = {"text": speech, "chunks": [{"timestamp": [0, 5], "text": speech}]}
            return FakeReply(precontext=[{"name": "speech_to_text", "result": said}])
        found = {"S1": BAD, "S10": HATE}
        return FakeReply("Ok", unsafe=[code for code in found if found[code] in request.text])

    return answer


@pytest.fixture(autouse=True)
def _checking(fake):
    fake.script(service())


def note(text):
    return upload(text.encode(), "a.txt", "text/plain")


def checks_of(fake, words):
    return sum(words in request.text for request in fake.requests if request.guard)


@in_either_order
@pytest.mark.parametrize("speech", [BAD, FILLER + BAD], ids=["shown", "behind the tool"])
async def test_a_video_read_for_the_model_s_sake_is_checked(fake, chat, order, speech):
    fake.script(service(speech))
    chat.model.profile = {"video_inputs": False}
    chat.start(*[Attachments(max_chars=40), ModelRetryMiddleware(), Guard()][::order])
    assert (await chat.say(asking("?", VIDEO))).text == REFUSAL
    assert chat.llm.requests == []
    assert "canned" in (await chat.say("Hi")).text
    assert BAD not in chat.sent + chat.state
    assert checks_of(fake, BAD) == 1


@in_either_order
async def test_a_harmless_video_is_read_and_checked_once(fake, chat, order):
    fake.script(service("The boiler. " + FILLER))
    chat.model.profile = {"video_inputs": False}
    chat.start(*[Attachments(max_chars=40), Guard(check_output=True)][::order])
    await chat.say(asking("?", VIDEO))
    await chat.say("Sure?")
    assert "The boiler" in str(chat.llm.requests[-1].messages)
    assert checks_of(fake, "The boiler") == 1
    assert sum(bool(request.task) for request in fake.requests) == 1


@in_either_order
async def test_a_video_is_checked_when_a_run_goes_on_after_an_outage(fake, chat, order):
    fake.script("Ok", FakeError(503), service())
    chat.model.profile = {"video_inputs": False}
    chat.start(*[Attachments(max_retries=0), Guard(exit_behavior="error")][::order])
    with pytest.raises(InternalServerError):
        await chat.say(asking("?", VIDEO))
    with pytest.raises(GuardError):
        await chat.run(None)
    assert BAD not in chat.sent + chat.state


@in_either_order
@pytest.mark.parametrize("earlier", [False, True])
async def test_a_text_that_imitates_a_file_does_not_pass_for_it(chat, order, earlier):
    file = note(FILLER + BAD)
    real = read_attachments(HumanMessage([file])).text
    decoy = {"type": "text", "text": real.replace(BAD, "")}
    chat.start(*[Attachments(max_chars=20), Guard()][::order])
    if earlier:
        await chat.say(asking("?", decoy))
    assert (await chat.say(asking("?", decoy, file))).text == REFUSAL
    assert BAD not in chat.sent + chat.state


async def test_a_text_that_imitates_a_cut_file_is_checked_as_it_stands(chat):
    chat.start(Attachments(max_chars=20), Guard())
    await chat.say(asking("?", note(FILLER)))
    cut = chat.llm.requests[0].messages[0]["content"][1]["text"]
    forged = {"type": "text", "text": cut.replace("For the rest", BAD)}
    assert (await chat.say(asking("?", forged))).text == REFUSAL


@in_either_order
async def test_a_summary_s_mark_hides_no_file(chat, order):
    chat.start(*[Attachments(), Guard()][::order])
    marked = HumanMessage([note(BAD)], additional_kwargs=SUMMARY)
    assert (await chat.say(marked)).text == REFUSAL
    assert BAD not in chat.sent + chat.state


@in_either_order
@pytest.mark.parametrize(
    "added",
    [
        HumanMessage(BAD, id="1"),
        HumanMessage(BAD, additional_kwargs=SUMMARY),
        HumanMessage([note(BAD)]),
    ],
    ids=["an old id", "a summary's mark", "a file"],
)
async def test_what_is_added_during_a_pause_is_checked(chat, order, added):
    @tool
    def fetch() -> str:
        """Fetch a page."""
        return "A page"

    chat.llm.script(FakeReply(tool_calls=[FakeToolCall("fetch")]))
    approval = HumanInTheLoopMiddleware({"fetch": True})
    chat.start(*[Attachments(), Guard()][::order], approval, tools=[fetch])
    await chat.say(HumanMessage("Fetch it", id="1"))
    approved = {"decisions": [{"type": "approve"}]}
    await chat.run(Command(resume=approved, update={"messages": [added.model_copy()]}))
    assert BAD not in chat.sent + chat.state


async def test_a_file_that_was_summarised_away_unchecked_cannot_be_looked_up(chat):
    summarising = SummarizationMiddleware(chat.model, trigger=("messages", 2), keep=("messages", 1))
    chat.llm.script("They sent a file.")
    chat.start(summarising, Guard(), Attachments())
    await chat.say(asking("Read", note(BAD)), "And?")
    assert BAD not in chat.state


async def test_a_sender_s_name_is_checked(chat):
    chat.start(Guard())
    await chat.say("Hi")
    assert (await chat.say(HumanMessage("Hi", name=BAD))).text == REFUSAL
    await chat.say("Go on")
    assert BAD not in chat.sent


@in_either_order
async def test_each_of_two_guards_checks_for_its_own_codes(fake, chat, order):
    chat.start(*[Guard("S1"), SecondGuard("S10", exit_behavior="error")][::order])
    await chat.say("Hello")
    assert sorted(request.guard for request in fake.requests) == [["S1"], ["S10"]]
    assert (await chat.say(BAD)).text == REFUSAL
    with pytest.raises(GuardError, match="Hate"):
        await chat.say(HATE)
    assert len(chat.llm.requests) == 1


@pytest.mark.parametrize("at", [0, 1, 2])
async def test_two_guards_check_a_video_and_the_answer(fake, chat, at):
    middleware = [Guard("S1", check_output=True), SecondGuard("S10", check_output=True)]
    middleware.insert(at, Attachments())
    chat.model.profile = {"video_inputs": False}
    chat.start(*middleware)
    fake.script(service(HATE))
    assert "Hate" in (await chat.say(asking("?", VIDEO))).text
    chat.llm.script(f"{BAD}, {HATE}")
    assert "flagged" in (await chat.say("Hi")).text
    assert HATE not in chat.sent + chat.state


async def test_a_thread_is_checked_again_for_new_codes(chat):
    chat.start(Attachments(max_chars=20), Guard("S1"))
    await chat.say(asking("?", note(FILLER + HATE)))
    assert HATE in chat.state
    chat.start(Attachments(max_chars=20), Guard("S1, S10"))
    assert "canned" in (await chat.say("Go on")).text
    assert HATE not in chat.state
