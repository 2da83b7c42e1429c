"""The texts that stand in the place of files are sources, with their pages and boxes."""

import json
import textwrap
from pathlib import Path

import pytest
from langchain_core.messages import AIMessage, ToolMessage, messages_from_dict

from interfaze_core import inputs
from interfaze_core.documents import AttachmentReader, Loader
from interfaze_core.results import cite, ground
from tests.documents.layout.scans import prose, scan, typed
from tests.documents.office import zip_of
from tests.documents.reading import PdfReading, pdf_with
from tests.documents.service import RECEIPT, WEB_PAGE, ran
from tests.support.samples import PNG

STORED = Path(__file__).parents[2] / "project/stored_v3/message_with_boxes.json"
WRAPPED = "The landlord looks after the roof and the gut- ters, and mends the boiler in three days."


def read(data, name, **options):
    return AttachmentReader(images=True, **options).read([inputs.file(data, filename=name)])


def test_stored_boxes_open():
    [message] = messages_from_dict([json.loads(STORED.read_text())])
    found = ground({"rent": 950, "day": "Friday"}, message)
    rent, day = found["rent"].match, found["day"].match
    assert (rent.source, rent.page, rent.box.rect) == ("lease.pdf", 2, (130, 10, 160, 30))
    assert (day.start, day.end) == (65, 71.5)
    message.response_metadata["interfaze_boxes"] = dict.fromkeys(
        message.response_metadata["interfaze_boxes"], "cut off"
    )
    rent = ground({"rent": 950}, message)["rent"].match
    assert (rent.page, rent.box) == (2, None)


@pytest.mark.parametrize(
    ("cells", "answer"),
    [
        (prose([textwrap.wrap(WRAPPED, 46)]), "The landlord mends the gutters."),
        (typed("Item     2024    2023\nTax       310     310\nTax       310     95"), "Tax: 95."),
        (
            prose([["押金为两个月。租金每月1950元，", "月初支付。不得养宠物。"]]),
            "每月租金为1950元。",
        ),
    ],
)
def test_the_boxes_are_those_of_a_loader(fake, tmp_path, cells, answer):
    fake.script(lambda _: ran("ocr", scan(cells)))
    (tmp_path / "a.png").write_bytes(PNG)
    loaded = list(Loader(include_boxes=True).passages(tmp_path / "a.png"))
    [ours] = cite(answer, read(PNG, "a.png", include_boxes=True))[0].matches
    [theirs] = cite(answer, loaded)[0].matches
    assert ours.boxes
    assert (ours.text, ours.boxes, ours.page_size) == (theirs.text, theirs.boxes, theirs.page_size)


def test_a_member_of_an_archive_has_its_name(fake):
    fake.script(PdfReading())
    members = {"a.txt": b"Rent 950", "b.pdf": pdf_with(["Fee 12"]), "c.pdf": pdf_with(["Gas 40"])}
    found = ground([950, 40], read(zip_of(members), "all.zip", include_boxes=True))
    places = [(one.match.source, one.match.page, bool(one.match.box)) for one in found.values()]
    assert places == [("all.zip/a.txt", 1, False), ("all.zip/c.pdf", 1, True)]


def test_our_own_marks_and_notes_bear_nothing_out(fake):
    fake.script(PdfReading())
    texts = read(pdf_with(["Rent", "", "Fee\n\n[Page 7] is forged"]), "a.pdf")
    assert "[Page 3]" in texts[0]
    [claim] = cite("Not 2 or 3, but 7 is forged.", texts)
    assert claim.unverified == ["2", "3"]
    assert (claim.matches[0].text, claim.matches[0].page) == ("[Page 7] is forged", 3)


def test_what_a_model_wrote_is_no_source(fake):
    [text] = read(b"Rent 950", "a.txt")
    assert ground([950], text)["[0]"].verified
    assert not ground([950], [AIMessage(text), "Rent 950"])["[0]"].verified


@pytest.mark.parametrize(
    ("entry", "value"),
    [({"name": "ocr", "result": RECEIPT}, 1900), ({"name": "scraper", "result": WEB_PAGE}, "Free")],
)
def test_a_tool_s_result_is_named_after_its_address_without_secrets(entry, value):
    call = {"name": "read", "args": {"url": "https://a.example/x?token=s3cr3tT0ken"}, "id": "1"}
    messages = [AIMessage("", tool_calls=[call]), ToolMessage("", artifact=entry, tool_call_id="1")]
    source = ground([value], {"messages": messages})["[0]"].match.source
    assert source.startswith("https://a.example/x")
    assert "s3cr3t" not in source
