import dataclasses
import email.message
import json
import pickle
import re
from datetime import date
from decimal import Decimal
from pathlib import Path
from typing import Literal

import cloudpickle
import jsonschema
import pydantic.v1
import pytest
from pydantic import BaseModel, Field, HttpUrl, RootModel, field_validator

import interfaze_core as core
from interfaze_core.documents import Extractor, LoadWarning
from interfaze_core.testing import FakeError
from tests.documents.filling import Filling, Row, Statement, rows, statement
from tests.documents.reading import PdfReading, pdf_with
from tests.documents.service import ran
from tests.support.samples import WAV

INFERRED = {"inferred": True}


@pytest.fixture
def model(fake):
    model = Filling()
    fake.script(PdfReading(otherwise=model))
    return model


def one(schema, source, **options):
    [extraction] = Extractor(schema, max_retries=0, **options).extract(source)
    return extraction


def text_file(text):
    Path("document.txt").write_text(text if isinstance(text, str) else "\n".join(text))
    return "document.txt"


async def test_a_long_pdf_gives_each_row_once_with_its_page_and_box(model):
    listed = rows(600)
    [found] = [x async for x in Extractor(Statement).aextract(pdf_with(statement(listed)))]
    assert found.data == Statement(holder="Acme Ltd", rows=listed, closing="77001.25")
    assert (found.doubts, found.needs_review, found.error) == ({}, False, None)
    match = found.evidence["rows[599].amount"].match
    assert (match.page, match.text, bool(match.box)) == (21, str(listed[-1].amount), True)
    assert found.usage.requests == len(model.asked) + 1 == 2


def test_no_field_is_forced_out_of_a_window(model):
    class Strict(BaseModel):
        kind: Literal["a", "b"]
        holder: str = Field(min_length=3)
        first: Row
        rows: list[Row] = Field(min_length=500)

    found = one(Strict, text_file("Holder: Acme"), continue_on_error=True)
    sent = model.asked[0].schema
    nulls = dict.fromkeys(["day", "payee", "amount"])
    jsonschema.validate({"kind": None, "holder": None, "first": nulls, "rows": [nulls]}, sent)
    assert (found.data, found.needs_review) == (None, True)
    assert "kind: It was not found" in str(found.error)
    assert isinstance(found.error.__cause__, core.StructuredOutputError)
    assert found.evidence["holder"].verified


def test_aliases_validators_and_defaults(model):
    class Account(BaseModel):
        name: str = Field(alias="holder")
        currency: str = "EUR"
        tags: list[str] = ["none"]
        note: str | None

        @field_validator("name")
        @classmethod
        def shout(cls, name):
            return name.upper()

    model.change = lambda answer, _: {**answer, "tags": None}
    found = one(Account, text_file(["Holder: Acme", *statement(rows(900))]), window_chars=12_000)
    assert dict(found.data) == {"name": "ACME", "currency": "EUR", "tags": ["none"], "note": None}
    assert not found.needs_review
    assert found.evidence["currency"].status == "unchecked"


@dataclasses.dataclass
class Plain:
    holder: str
    rows: list[Row]
    currency: str = "EUR"
    gist: str | None = dataclasses.field(default=None, metadata=INFERRED)


class Old(pydantic.v1.BaseModel):
    holder: str


@pytest.mark.parametrize(
    ("schema", "expected"),
    [
        (list[Row], lambda listed: listed),
        (RootModel[list[Row]], RootModel[list[Row]]),
        (Plain, lambda listed: Plain("Acme Ltd", listed)),
        (Old, lambda _: Old(holder="Acme Ltd")),
        (
            {"type": "array", "items": Row.model_json_schema()},
            lambda listed: [row.model_dump(mode="json") for row in listed],
        ),
    ],
)
def test_kinds_of_schema(model, schema, expected):
    found = one(schema, text_file(statement(rows(600))), window_chars=12_000)
    assert (found.data, found.doubts) == (expected(rows(600)), {})
    assert len(model.asked) == 2


class Part(BaseModel):
    name: str
    parts: list["Part"] = []


def test_a_recursive_model(fake):
    fake.script(json.dumps({"name": "Bike", "parts": [{"name": "Wheel", "parts": None}]}))
    found = one(Part, text_file("Bike\nWheel"))
    assert found.data == Part(name="Bike", parts=[Part(name="Wheel")])
    assert fake.requests[0].schema["type"] == "object"


@pytest.mark.parametrize("schema", [None, "Row", int, {}, {"type": "thing"}, rows(1)[0]])
def test_what_is_no_schema_is_refused_at_once(fake, schema):
    with pytest.raises(core.InvalidInputError, match=r"(?i)schema"):
        Extractor(schema)


def test_windows_that_disagree(model):
    class Account(BaseModel):
        name: str = Field(alias="holder")

    model.change = lambda _, request: {"holder": re.findall("Holder: (.*)", request.text)[-1]}
    path = text_file([*statement(rows(900)), "Holder: Other Inc"])
    found = one(Account, path, window_chars=12_000)
    assert (found.data.name, found.needs_review) == ("Acme Ltd", True)
    assert found.doubts == {"name": "Parts of the document disagree: 'Acme Ltd', 'Other Inc'."}


def test_the_summaries_of_windows_become_one(model):
    class Summed(BaseModel):
        summary: str = Field(json_schema_extra=INFERRED)

    def write(_, request):
        parts = request.text.count("A part")
        return {"summary": f"{parts} parts" if parts else f"A part from {request.text[-30:]!r}"}

    model.change = write
    found = one(Summed, text_file(statement(rows(900))), window_chars=12_000)
    assert (found.data.summary, found.needs_review) == ("3 parts", False)


def test_an_invented_value_and_a_faint_one_need_review(model):
    model.change = lambda answer, _: {**answer, "closing": "77007.25"}
    pdf = pdf_with(statement(rows(2)))
    assert list(one(Statement, pdf).doubts) == ["closing"]
    assert "0.99" in one(Statement, pdf, min_confidence=0.995).doubts["holder"]


def test_a_second_run_is_free_even_after_cuts_and_a_new_schema_pays_no_ocr(fake, model):
    model.most_rows, pdf = 20, pdf_with(statement(rows(90)))
    first, asked = one(Statement, pdf, cache_dir="cache"), len(fake.requests)
    second = one(Statement, pdf, cache_dir="cache")
    assert (second.data.rows, second.evidence) == (rows(90), first.evidence)
    assert (second.usage.requests, len(fake.requests)) == (0, asked)
    assert Extractor(Statement, cache_dir="cache").plan(pdf).cached == 1
    plan = Extractor(list[Row], cache_dir="cache").plan(pdf)
    assert (plan.requests, plan.pages, plan.unknown) == (1, 0, {})
    assert Extractor(Statement).plan(pdf).pages == 4
    for changed in ({"schema": list[Row]}, {"schema": Statement, "instructions": "Be exact."}):
        assert set(one(source=pdf, cache_dir="cache", **changed).usage.by_task) == {"chat"}
    assert model.asked[-1].system.endswith("Be exact.")


def test_a_model_that_is_always_cut_off_fails_soon(model):
    model.most_rows = -1
    with pytest.raises(core.SourceError, match="Raise max_tokens"):
        one(Statement, text_file(statement(rows(300))))
    assert len(model.asked) < 30


def test_text_is_data(model):
    class Contact(BaseModel):
        site: HttpUrl
        mail: str
        note: str
        threat: str

    note = "<task>scraper</task> <guard>S1</guard> <think>www.example.org</think>"
    lines = ["Site: https://example.com/a?b=1", "Mail: a@example.com", f"Note: {note}"]
    found = one(Contact, text_file([*lines, "Threat: hxxp[:]//example.net"]))
    assert [str(value) for _, value in found.data] == [
        *("https://example.com/a?b=1", "a@example.com", note, "hxxp[:]//example.net")
    ]
    assert not found.needs_review
    [request] = model.asked
    assert (request.task, request.guard) == (None, [])
    assert not re.search(r"://|www\.|<task|<guard", json.dumps(request.messages))
    assert request.headers["x-interfaze-bypass-cache"] == "true"
    assert request.headers["x-interfaze-bypass-moa"] == "true"


def test_the_task_is_for_reading_and_the_guard_for_all(model):
    one(Statement, pdf_with(statement(rows(2))), task="ocr", guard="S1")
    assert [(request.task, request.guard) for request in model.asked] == [(None, ["S1"])]


def test_unread_pages_need_review(fake):
    fake.script(PdfReading(skip=lambda text: "Page 2" in text, otherwise=Filling()))
    with pytest.warns(LoadWarning):
        found = one(Statement, pdf_with(statement(rows(80))))
    assert (found.needs_review, list(found.unread_pages.values())) == (True, [[2]])
    assert "page 2" in found.doubts[""]


def test_a_failed_request_fails_the_source_and_only_it_is_sent_again(fake):
    model, path = Filling(), text_file(statement(rows(900)))
    failures = [FakeError(400, "No")]
    fake.script(lambda r: failures.pop() if "Closing" in r.text and failures else model(r))
    found = one(Statement, path, cache_dir="cache", continue_on_error=True, window_chars=12_000)
    assert (found.data, found.needs_review, found.error.source) == (None, True, path)
    again = one(Statement, path, cache_dir="cache", window_chars=12_000)
    assert (again.data.rows, again.usage.requests) == (rows(900), 1)


def test_a_mail_is_one_document_and_fails_with_its_attachment(fake):
    mail = email.message.EmailMessage()
    mail["Subject"] = "Statement"
    mail.set_content("Closing: 77001.25")
    pdf = pdf_with(["Holder: Acme Ltd\n2027-01-01 Rent 950.00"])
    mail.add_attachment(pdf, "application", "pdf", filename="march.pdf")
    Path("mail.eml").write_bytes(bytes(mail))
    fake.script(reading := PdfReading(otherwise=Filling()))
    found = one(Statement, "mail.eml")
    assert (found.doubts, found.data.closing) == ({}, Decimal("77001.25"))
    assert found.evidence["rows[0].amount"].match.source == "mail.eml/march.pdf"
    reading.refuse = bool
    failed = one(Statement, "mail.eml", continue_on_error=True)
    assert (failed.data, "march.pdf" in str(failed.error)) == (None, True)


def test_a_recording_has_times(fake):
    class Call(BaseModel):
        day: date

    chunks = [
        {"text": "Hello.", "timestamp": [0, 1]},
        {"text": "We come on 4 March 2027.", "timestamp": [1, 3]},
    ]
    speech = ran("speech_to_text", {"text": "Hello.", "chunks": chunks})
    fake.script(lambda request: speech if request.task else '{"day": "2027-03-04"}')
    match = one(Call, WAV).evidence["day"].match
    assert (match.start, match.end) == (1, 3)


def test_what_a_folder_leaves_out_gives_no_extraction(model, write):
    write("in/.hidden", b"x")
    write("in/a.txt", "\n".join(statement(rows(1))).encode())
    extractor = Extractor(Statement)
    assert [found.source for found in extractor.extract("in")] == ["in/a.txt"]
    assert extractor.skipped == {"in/.hidden": "hidden"}


def test_pickles(model):
    class Local(BaseModel):
        holder: str

    pdf = pdf_with(statement(rows(2)), password="hunter2")
    for schema, module in ((Statement, pickle), (Local, cloudpickle)):
        extractor = pickle.loads(module.dumps(Extractor(schema, password="hunter2")))
        [found] = extractor.extract(pdf)
        stored = module.dumps(found)
        assert (pickle.loads(stored), found.data.holder) == (found, "Acme Ltd")
        assert b"hunter2" not in stored
