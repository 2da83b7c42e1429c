"""An engine's answer is cited to its source nodes."""

import pickle

import pytest
from llama_index.core import Document, SummaryIndex
from llama_index.core.agent.workflow import FunctionAgent
from llama_index.core.llms import ChatMessage, DocumentBlock
from llama_index.llms.interfaze import capture, citations
from llama_index.readers.interfaze import InterfazeReader, read_attachments

from interfaze_core import InvalidInputError
from interfaze_core.results import ground
from interfaze_core.testing import FakeReply
from tests.documents.reading import PdfReading, pdf_with
from tests.support.both import done

ANSWER = "Sure. You pay 950 in rent."
LEASE = pdf_with(["Lease of flat 4B", "The rent is 950 a month."])


@pytest.fixture
def lease(fake, llm, tmp_path):
    fake.script(PdfReading(otherwise=lambda _: ANSWER))
    (tmp_path / "lease.pdf").write_bytes(LEASE)
    reader = InterfazeReader(include_boxes=True, chunk_size=500)
    return SummaryIndex.from_documents(reader.load_data(tmp_path / "lease.pdf"))


def check(response):
    [block] = citations(response)
    assert block.cited_content.text == "The rent is 950 a month."
    assert block.source.endswith("lease.pdf")
    place = block.additional_location_info
    assert ANSWER[place["start_index"] : place["end_index"]] == "You pay 950 in rent."
    assert (place["page"], place["page_width"], place["page_height"]) == (2, 1224, 1584)
    assert (place["boxes"], place["left"], place["box_0_left"]) == (1, 144, 144)
    assert place["box_0_top"] < 144 < place["box_0_bottom"]


async def test_a_query_engine_and_a_chat_engine(lease, a, new_memory):
    check(await done(getattr(lease.as_query_engine(), f"{a}query")("Rent?")))
    check(
        await done(
            getattr(lease.as_chat_engine("context", memory=new_memory()), f"{a}chat")("Rent?")
        )
    )


async def test_streams(lease, new_memory):
    check(lease.as_query_engine(streaming=True).query("Rent?"))
    stream = await lease.as_query_engine(streaming=True).aquery("Rent?")
    with pytest.raises(InvalidInputError, match="Read it to its end"):
        citations(stream)
    assert "".join([text async for text in stream.async_response_gen()]) == ANSWER
    check(stream)
    stream = lease.as_chat_engine("context", memory=new_memory()).stream_chat("Rent?")
    assert "".join(stream.response_gen) == ANSWER
    check(stream)


def test_speech_has_its_seconds_and_a_web_page_its_title(fake, llm):
    fake.script(lambda _: "The boiler is mended. Parking is free.")
    times = {"source": "call.wav", "start_seconds": 65.5, "end_seconds": 71.2}
    documents = [
        Document(text="The boiler is mended.", metadata=times),
        Document(text="Parking is free.", metadata={"source": "https://a.example", "title": "A"}),
    ]
    call, page = citations(SummaryIndex.from_documents(documents).as_query_engine().query("?"))
    place = call.additional_location_info
    assert (place["start_seconds"], place["end_seconds"], page.title) == (65, 72, "A")


@pytest.mark.parametrize("boxes", [False, True])
def test_ground_takes_a_message_that_was_read(fake, llm, boxes):
    fake.script(PdfReading())
    message = ChatMessage(blocks=[DocumentBlock(data=LEASE, title="lease.pdf")])
    message = read_attachments(message, include_boxes=boxes)
    match = ground({"rent": 950}, [message])["rent"].match
    assert (match.source, match.page, match.box is not None) == ("lease.pdf", 2, boxes)
    assert b"interfaze" not in pickle.dumps(message)
    stored = ChatMessage.model_validate_json(message.model_dump_json())
    assert ground({"rent": 950}, stored)["rent"].match.page == 2
    llm.chat([message])
    assert fake.requests[-1].text == message.content


async def test_sources_come_as_citations_and_stay_out_of_memory(fake, llm, new_memory):
    hit = {"url": "https://a.example/", "title": "A", "description": "Sunny."}
    fake.script(lambda _: FakeReply("Sunny.", precontext=[{"name": "search", "result": [hit]}]))
    memory = new_memory()
    with capture() as replies:
        output = await FunctionAgent().run("Weather?", memory=memory)
    for reply in (replies, output, llm.complete("Hi"), list(llm.stream_complete("Hi"))[-1]):
        (block,) = citations(reply)
        assert (block.source, block.title, block.cited_content.text) == tuple(hit.values())
    assert "a.example" not in repr(await memory.aget_all())
