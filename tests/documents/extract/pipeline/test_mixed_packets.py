"""A source that holds several documents gives an extraction for each."""

import csv
import io
import json
import re
import zipfile
from pathlib import Path

import pytest
from pydantic import BaseModel

from interfaze_core import InvalidInputError, SourceError
from interfaze_core.documents import Extractor, write_csv, write_jsonl
from tests.documents.filling import Filling
from tests.documents.reading import PdfReading, pdf_with


class Invoice(BaseModel):
    """A bill for goods or work."""

    number: str
    total: float


class Identity(BaseModel):
    name: str


KINDS = {"invoice": Invoice, "id": Identity}
TITLES = {"INVOICE": "invoice", "PASSPORT": "id", "LETTER": None}
PAGES = [
    "INVOICE\nNumber: A-17",
    "Total: 120.50",
    "INVOICE\nNumber: A-18\nTotal: 99.00",
    "LETTER\nDear all",
    "PASSPORT\nName: Ada Byron",
]


def sorting(request):
    """Start a document on each page that has a title, and on the first."""
    if "documents" not in (request.schema or {}).get("properties", ()):
        return None
    pages = re.findall(r"=== Page (\d+) ===\n\W*(\w+)", request.text)
    starts = [
        {"first_page": int(number), "kind": TITLES.get(word)}
        for number, word in pages
        if word in TITLES or number == "1"
    ]
    return json.dumps({"documents": starts})


@pytest.fixture(autouse=True)
def _model(fake):
    filling = Filling()
    fake.script(PdfReading(otherwise=lambda request: sorting(request) or filling(request)))


def test_each_document_has_its_kind_its_pages_and_its_own_values(fake, write):
    found = list(Extractor(kinds=KINDS).extract(write("claim.pdf", pdf_with(PAGES))))
    assert [(each.kind, each.pages, each.data) for each in found] == [
        ("invoice", [1, 2], Invoice(number="A-17", total=120.5)),
        ("invoice", [3], Invoice(number="A-18", total=99)),
        (None, [4], None),
        ("id", [5], Identity(name="Ada Byron")),
    ]
    assert [each.needs_review for each in found] == [False, False, True, False]
    assert found[2].doubts == {"": "None of the kinds (invoice, id) fits page 4 of claim.pdf."}
    assert found[0].evidence["total"].match.page == 2
    assert found[3].values == {"name": "Ada Byron"}
    assert [request.task for request in fake.requests].count("ocr") == 1
    assert sum(each.usage.requests for each in found) == len(fake.requests)
    assert "Ada Byron" in found[3].to_html()
    assert "Ada Byron" not in found[0].to_html()


@pytest.mark.filterwarnings("ignore::interfaze_core.documents.LoadWarning")
async def test_a_blank_page_goes_with_the_document_before_it():
    packet = pdf_with(["", PAGES[2], "", PAGES[4], ""])
    found = [each async for each in Extractor(kinds=KINDS).aextract(packet)]
    assert [(each.kind, each.pages) for each in found] == [("invoice", [1, 2, 3]), ("id", [4, 5])]


def test_a_document_may_cross_the_requests_that_sort_a_long_packet():
    pages = [PAGES[4], *PAGES[:2] * 45]
    found = list(Extractor(kinds=KINDS).extract(pdf_with(pages)))
    assert [each.pages for each in found] == [[1], *([n, n + 1] for n in range(2, 92, 2))]


def test_the_members_of_an_archive_are_told_apart(write):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("bills.pdf", pdf_with(PAGES[:3]))
        archive.writestr("who.txt", PAGES[4])
    found = list(Extractor(kinds=KINDS).extract(write("claim.zip", file.getvalue())))
    assert [(each.source, each.kind, each.pages) for each in found] == [
        ("claim.zip/bills.pdf", "invoice", [1, 2]),
        ("claim.zip/bills.pdf", "invoice", [3]),
        ("claim.zip/who.txt", "id", [1]),
    ]
    assert not any(each.needs_review for each in found)


def test_the_model_is_told_what_each_kind_is(fake):
    list(Extractor(kinds=KINDS).extract(pdf_with(PAGES)))
    system = fake.requests[1].messages[0]["content"]
    assert '"invoice": A bill for goods or work.\n- "id": It has these fields: name.' in system


def test_a_document_that_fails_leaves_the_others_whole(write):
    packet = write("claim.pdf", pdf_with([PAGES[0], PAGES[4]]))
    extractor = Extractor(kinds=KINDS, continue_on_error=True)
    invoice, identity = extractor.extract(packet)
    assert (invoice.data, invoice.values, identity.error) == (None, {"number": "A-17"}, None)
    assert list(extractor.failures) == ["claim.pdf"]
    with pytest.raises(SourceError, match=r"page 1 of claim\.pdf"):
        list(Extractor(kinds=KINDS).extract(packet))


def test_the_written_files_tell_the_documents_apart(write):
    found = list(Extractor(kinds=KINDS).extract(write("claim.pdf", pdf_with(PAGES[:3]))))
    write_csv(found, "out.csv")
    write_jsonl(found, "out.jsonl")
    rows = csv.DictReader(Path("out.csv").read_text("utf-8-sig").splitlines())
    names = {"claim.pdf (invoice, pages 1-2)", "claim.pdf (invoice, page 3)"}
    assert {row["source"] for row in rows} == names
    records = map(json.loads, Path("out.jsonl").read_text().splitlines())
    assert [(x["kind"], x["pages"]) for x in records] == [("invoice", [1, 2]), ("invoice", [3])]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({}, "Give a schema, or kinds"),
        ({"schema": Invoice, "kinds": KINDS}, "not both"),
        ({"kinds": {}}, "must give each schema a name"),
        ({"kinds": [Invoice]}, "must give each schema a name"),
        ({"kinds": {"id": 5}}, r"kinds\['id'\]: 5 is not a schema"),
    ],
)
def test_bad_kinds_are_refused(arguments, message):
    with pytest.raises(InvalidInputError, match=message):
        Extractor(**arguments)
