"""The attachment middleware cites an agent's answers, and keeps what `ground` needs."""

import base64
import json
import zlib

import pytest
from langchain.agents.middleware import PIIMiddleware, SummarizationMiddleware
from langchain_core.documents import Document
from langchain_core.language_models import FakeListChatModel
from langchain_core.messages import ToolMessage
from langchain_core.tools import tool

from interfaze_core.results import ground
from interfaze_core.testing import FakeReply, FakeToolCall
from langchain_interfaze import InterfazeLoader, read_attachments
from langchain_interfaze.middleware import InterfazeAttachmentMiddleware as Attachments
from tests.agents.conftest import THREAD, asking, upload
from tests.documents.reading import PdfReading, numbered, pdf_with
from tests.documents.service import by_type
from tests.support.samples import WAV

LEASE = pdf_with(
    [*numbered(29), "The rent is 1,950.00 a month.\n\nWrite to ann@example.com today."]
)
ANSWER = "You pay 1950 a month in rent. The fee is 75."
RENT = "The rent is 1,950.00 a month."


@pytest.fixture(autouse=True)
def _reading(fake):
    fake.script(PdfReading(otherwise=by_type))


def annotations(message):
    return [one for block in message.content_blocks for one in block.get("annotations", ())]


def check(message):
    [citation] = annotations(message)
    assert message.text == ANSWER
    assert ANSWER[citation["start_index"] : citation["end_index"]] == ANSWER.partition(" The")[0]
    assert (citation["cited_text"], citation["title"]) == (RENT, "lease.pdf")
    place = citation["extras"]
    assert (place["page"], place["page_size"], place["boxes"][0][0]) == (30, [1224, 1584], 144)
    assert message.response_metadata["unverified"] == ["75"]


async def test_each_turn_is_cited_also_past_the_cut_and_after_a_summary(fake, chat):
    summary = SummarizationMiddleware(
        FakeListChatModel(responses=["A lease."]), trigger=("messages", 4), keep=("messages", 1)
    )
    chat.start(Attachments(citations=True, max_chars=200), summary)
    chat.llm.script(lambda _: ANSWER)
    for message in (asking("Rent?", upload(LEASE)), "Sure?", "Really?"):
        check(await chat.say(message))
    assert "<attachment" not in str(chat.llm.requests[-1].messages)
    check(chat.agent.get_state(THREAD).values["messages"][-1])
    assert len(fake.requests) == 1
    assert ANSWER in chat.sent
    assert not any(word in chat.sent for word in ("citation", "annotations", "boxes", RENT))


async def test_what_a_tool_returns_is_cited(chat):
    @tool(response_format="content_and_artifact")
    def search():
        """Search."""
        return "Found", [Document("The fee is 75.", metadata={"source": "a.md", "title": "Fees"})]

    @tool
    def fetch():
        """Fetch."""
        return [upload(LEASE)]

    chat.start(Attachments(citations=True), tools=[search, fetch])
    chat.llm.script(
        FakeReply(tool_calls=[FakeToolCall("search"), FakeToolCall("fetch")]), lambda _: ANSWER
    )
    for question in ("Costs?", "Sure?"):
        answer = await chat.say(question)
        rent, fee = annotations(answer)
        assert (rent["extras"]["page"], len(rent["extras"]["boxes"])) == (30, 1)
        assert (fee["title"], answer.response_metadata["unverified"]) == ("Fees", [])
    stored = chat.agent.get_state(THREAD).values["messages"]
    assert not any(one.response_metadata for one in stored if isinstance(one, ToolMessage))


async def test_speech_is_cited_to_its_segment(chat):
    chat.start(Attachments(citations=True))
    chat.llm.script("They mend the boiler on Friday.")
    answer = await chat.say(asking("When?", upload(WAV, "call.wav", "audio/wav", "audio")))
    [citation] = annotations(answer)
    assert citation["extras"] == {"source": "call.wav", "start_seconds": 65, "end_seconds": 71.5}


@pytest.mark.parametrize("boxes", [False, True])
@pytest.mark.parametrize("read_first", [False, True])
async def test_ground_takes_the_result_or_the_state(chat, tmp_path, boxes, read_first):
    (tmp_path / "lease.pdf").write_bytes(LEASE)
    loaded = InterfazeLoader(tmp_path / "lease.pdf", include_boxes=boxes).load()
    wanted = ground({"rent": 1950}, loaded)["rent"].match
    message = asking("Rent?", upload(LEASE))
    chat.start(Attachments(max_chars=200, include_boxes=boxes and not read_first))
    await chat.say(read_attachments(message, include_boxes=boxes) if read_first else message)
    result, snapshot = await chat.run({"messages": ["Sure?"]}), chat.agent.get_state(THREAD)
    for state in (result, snapshot, snapshot.values):
        match = ground({"rent": 1950}, state)["rent"].match
        assert (match.source, match.page, match.box is not None) == ("lease.pdf", 30, boxes)
        assert (match.boxes, match.confidence) == (wanted.boxes, wanted.confidence)
    assert not annotations(result["messages"][-1])
    assert "interfaze_sources" not in chat.state + str(chat.saver.writes)


async def test_without_the_option_a_short_file_adds_nothing(chat):
    chat.start(Attachments())
    result = await chat.run({"messages": [asking("Rent?", upload(LEASE))]})
    assert list(result) == ["messages"]
    assert "unverified" not in result["messages"][-1].response_metadata
    assert not chat.agent.get_state(THREAD).values.get("interfaze_boxes")


async def test_the_boxes_hold_nothing_that_was_redacted(chat):
    chat.start(Attachments(citations=True), PIIMiddleware("email"))
    chat.llm.script(ANSWER)
    check(await chat.say(asking("Rent?", upload(LEASE))))
    [boxes] = chat.agent.get_state(THREAD).values["interfaze_boxes"].values()
    unpacked = zlib.decompress(base64.b64decode(boxes)).decode()
    assert len(json.loads(unpacked)) == 30
    assert not any(map(str.isalpha, unpacked))
    assert "ann@" not in chat.state
