"""Answers carry standard `citation` annotations."""

import copy
import io
from pathlib import Path

import pytest
from langchain_core.caches import InMemoryCache
from langchain_core.callbacks import BaseCallbackHandler
from langchain_core.documents import Document
from langchain_core.load import dumps
from langchain_core.messages import AIMessage, HumanMessage, ToolMessage
from PIL import Image
from pydantic import BaseModel

from interfaze_core import InvalidInputError, inputs
from interfaze_core.testing import FakeReply
from langchain_interfaze import ChatInterfaze, add_citations, read_attachments
from tests.documents.reading import PdfReading, pdf_with, read_pdf
from tests.documents.service import CALL, LEASE, RECEIPT, WEB_PAGE, by_type, hit
from tests.support.samples import PNG, WAV

ANSWER = "The rent is 950. The boiler gets mended on Friday. Parking costs 40. It is open daily. 7."
ENTRIES = [
    {"name": "ocr", "result": LEASE},
    {"name": "stt", "result": CALL},
    {"name": "search", "result": [hit(1, content="Parking costs 40 a month."), hit(2)]},
    {"name": "web_extract", "result": WEB_PAGE},
]
FEES = Document("The fee is 75.", metadata={"source": "fees.pdf", "page_label": "3"})
BILLS = {name: pdf_with([f"Bill of {name}\nTotal {n}"]) for name, n in (("acme", 15), ("bolt", 27))}


class Bill(BaseModel):
    total: int


def annotations(message):
    return [one for block in message.content_blocks for one in block.get("annotations", ())]


def bills():
    return [inputs.file(data, filename=f"{name}.pdf") for name, data in BILLS.items()]


@pytest.mark.parametrize("precontext", ["full", "compact", "off"])
async def test_a_reply_s_own_results_are_cited_streamed_or_not(either, run, precontext):
    either.script(lambda _: FakeReply(ANSWER, precontext=ENTRIES))
    files = [inputs.file(BILLS["acme"], filename="lease.pdf"), inputs.audio(WAV)]
    model = ChatInterfaze(citations=True, precontext=precontext)
    whole = await run.invoke(model, [HumanMessage(files)])
    merged = await run.merged(model, [HumanMessage(files)])
    assert (whole.content, whole.content_blocks) == (merged.content, merged.content_blocks)
    assert whole.content == ANSWER
    assert whole.response_metadata["unverified"] == merged.response_metadata["unverified"] == ["7"]
    rent, boiler, parking, hours = annotations(whole)
    assert rent == {
        "type": "citation",
        "start_index": 0,
        "end_index": 16,
        "cited_text": "The rent is 950 a month",
        "title": "lease.pdf",
        "extras": {
            "source": "lease.pdf",
            "page": 2,
            "boxes": [[10, 10, 240, 30]],
            "page_size": [400, 200],
        },
    }
    assert (boiler["extras"]["start_seconds"], boiler["extras"]["end_seconds"]) == (65, 71.5)
    assert (parking["url"], parking["title"]) == ("https://example.com/1", "Title 1")
    assert (hours["title"], hours["cited_text"]) == ("Museum", "Open daily")


async def test_it_is_also_an_option_of_a_call_and_is_never_sent(fake, run):
    fake.script(lambda _: FakeReply(ANSWER, precontext=ENTRIES[:1]))
    plain = await run.invoke(ChatInterfaze(citations=True), "Rent?", citations=False)
    assert not annotations(plain)
    assert "unverified" not in plain.response_metadata
    cited = await run.invoke(ChatInterfaze(), "Rent?", citations=True)
    assert annotations(cited)
    await run.invoke(ChatInterfaze(), ["Rent?", cited, "Sure?"])
    assert not any("cit" in str(request.body) for request in fake.requests)


@pytest.mark.parametrize("version", ["v0", "v1"])
async def test_the_conversation_is_cited(fake, run, version):
    fake.script(PdfReading(otherwise=lambda _: "Bolt's total is 27. The fee is 75."))
    history = [
        read_attachments(HumanMessage(["Costs?", *bills()]), include_boxes=True),
        AIMessage("Total 27", tool_calls=[{"name": "search", "args": {}, "id": "1"}]),
        ToolMessage("Found", artifact=[FEES], tool_call_id="1"),
    ]
    for call in (run.invoke, run.merged):
        answer = await call(ChatInterfaze(citations=True, output_version=version), history)
        total, *_, fee = annotations(answer)
        assert (total["title"], total["cited_text"]) == ("bolt.pdf", "Total 27")
        assert total["extras"]["boxes"]
        assert fee["extras"] == {"source": "fees.pdf", "page": 3}
    assert "boxes" not in str(fake.requests[-1].body)


def test_json_is_not_cited(fake):
    fake.script(FakeReply('{"total": 950}', precontext=ENTRIES[:1]))
    model = ChatInterfaze(citations=True).with_structured_output(Bill, include_raw=True)
    assert not annotations(model.invoke("Total?")["raw"])


@pytest.mark.parametrize("provider", [None, "openai", "anthropic", "interfaze"])
def test_any_model_s_message_gets_a_cited_copy(provider):
    call = {"name": "pay", "args": {}, "id": "1"}
    metadata = {"model_provider": provider} if provider else {}
    message = AIMessage("Hi. The fee is 75 or 80.", response_metadata=metadata, tool_calls=[call])
    before = copy.deepcopy(message)
    cited = add_citations(message, iter([FEES]))
    [citation] = annotations(cited)
    assert (citation["start_index"], citation["end_index"]) == (4, 24)
    assert (cited.text, cited.tool_calls) == (message.text, message.tool_calls)
    assert [block["type"] for block in cited.content_blocks] == ["text", "tool_call"]
    assert cited.response_metadata["unverified"] == ["80"]
    assert message == before
    assert add_citations(cited, [FEES]) == cited
    assert not annotations(add_citations(cited, []))


def test_indexes_are_within_each_block_and_other_annotations_stay():
    theirs = {"type": "citation", "url": "https://example.com"}
    blocks = [
        {"type": "reasoning", "reasoning": "Is it 12?"},
        {"type": "text", "text": "Hi. The fee ", "annotations": [theirs]},
        {"type": "text", "text": "is 75."},
    ]
    cited = add_citations(AIMessage(blocks, response_metadata={"output_version": "v1"}), FEES)
    kept, *ours = annotations(cited)
    assert (kept, cited.response_metadata["unverified"]) == (theirs, [])
    assert [(one["start_index"], one["end_index"]) for one in ours] == [(4, 12), (0, 6)]


def test_only_an_ai_message_is_cited():
    with pytest.raises(InvalidInputError, match="AIMessage, not a str"):
        add_citations("The fee is 75.", [FEES])


@pytest.mark.parametrize("boxes", [False, True])
async def test_evidence_is_found_in_files_that_were_read_first(fake, run, boxes):
    class Trace(BaseCallbackHandler):
        def on_llm_end(self, response, **_):
            traced.append(dumps(response.generations[0][0].message))

    traced = []
    fake.script(PdfReading(otherwise=lambda _: '{"total": 27}'))
    message = read_attachments(HumanMessage(bills()), include_boxes=boxes)
    model = ChatInterfaze(cache=InMemoryCache(), callbacks=[Trace()])
    model = model.with_structured_output(Bill, include_evidence=True)
    for call in (run.invoke, run.invoke, run.merged):
        result = await call(model, [message])
        match = result["evidence"]["total"].match
        assert (match.source, match.page, match.box is not None) == ("bolt.pdf", 1, boxes)
        assert not result["raw"].additional_kwargs
    assert len(traced) == 3
    assert "Bill of" not in str(traced)


def named(fake, files, *results):
    entries = [{"name": "ocr", "result": result} for result in results]
    fake.script(FakeReply('{"total": 27}', precontext=entries))
    model = ChatInterfaze().with_structured_output(Bill, include_evidence=True)
    return model.invoke([HumanMessage(files)])["evidence"]["total"].match.source


@pytest.mark.parametrize("order", [("acme", "bolt"), ("bolt", "acme"), ("bolt",)])
def test_a_result_is_named_after_its_file_in_any_order(fake, order):
    assert named(fake, bills(), *(read_pdf(BILLS[name]) for name in order)) == "bolt.pdf"


def test_like_scans_cannot_be_told_apart(fake):
    scans = [inputs.file(pdf_with([""]), filename=f"{name}.pdf") for name in BILLS]
    assert named(fake, scans, *map(read_pdf, BILLS.values())) == "ocr[1]"


def test_pictures_are_told_apart_by_their_size(fake, tmp_path):
    Image.new("L", (400, 200)).save(tmp_path / "bolt.png")
    Image.new("L", (300, 200)).save(tmp_path / "acme.png")
    pictures = [inputs.image(tmp_path / f"{name}.png") for name in BILLS]
    scan = {**RECEIPT, "extracted_text": "Total 27", "sections": [{"text": "Total 27"}]}
    assert named(fake, [*pictures, *bills()], scan) == "bolt.png"


def test_a_picture_and_a_recording_keep_their_names(fake, tmp_path):
    fake.script(by_type)
    Path(tmp_path, "till.png").write_bytes(PNG)
    Path(tmp_path, "call.wav").write_bytes(WAV)
    parts = [inputs.image(tmp_path / "till.png"), inputs.audio(tmp_path / "call.wav")]
    text = read_attachments(HumanMessage(parts), images=True).text
    assert 'name="till.png"' in text
    assert 'name="call.wav"' in text
    assert "filename" not in str([inputs.image(io.BytesIO(PNG)), inputs.audio(WAV)])
    fake.script(FakeReply("They mend the boiler on Friday.", precontext=ENTRIES[1:2]))
    [citation] = annotations(ChatInterfaze(citations=True).invoke([HumanMessage(parts)]))
    assert citation["title"] == "call.wav"
    assert "filename" not in str(fake.requests[-1].body)
