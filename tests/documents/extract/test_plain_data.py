"""Results survive a checkpointer, FastAPI and Pydantic, and hold no secret or file there."""

import json
import logging
from decimal import Decimal
from pathlib import Path
from typing import Any

import pytest
from fastapi import FastAPI
from fastapi.testclient import TestClient
from langgraph.checkpoint.serde.jsonplus import JsonPlusSerializer
from pydantic import BaseModel, Field, HttpUrl, TypeAdapter, ValidationError, create_model
from pydantic_core import to_json

from interfaze_core import InvalidInputError, SourceError
from interfaze_core.documents import Extraction, Loader, LoadResult, write_jsonl
from interfaze_core.results import Box, Claim, Evidence, Match, cite
from tests.documents.extract.invoices import PAGES, PDF, TEXT, Invoice, misreading, reading
from tests.documents.office import zip_of
from tests.documents.reading import pdf_with

LOCKED = pdf_with(PAGES, password="hunter2", noise=20_000)


def checkpointed(value, **options):
    serializer = JsonPlusSerializer(**options)
    return serializer.loads_typed(serializer.dumps_typed(value))


def served(value, annotation):
    """Return what FastAPI sends. Without an annotation it uses an encoder of its own."""
    app = FastAPI()
    app.get("/", response_model=annotation)(lambda: value)
    client = TestClient(app)
    assert client.get("/openapi.json").status_code == 200
    return client.get("/").content


def in_a_model(value):
    holder = create_model("Holder", held=(type(value), ...))
    return json.dumps(json.loads(holder(held=value).model_dump_json())["held"]).encode()


AS_JSON = {
    "FastAPI": lambda value: served(value, None),
    "FastAPI with its type": lambda value: served(value, type(value)),
    "FastAPI with Any": lambda value: served(value, Any),
    "a model": in_a_model,
    "Pydantic with no type": to_json,
}
WRITERS = AS_JSON | {"checkpoint": lambda value: JsonPlusSerializer().dumps_typed(value)[1]}
as_json = pytest.mark.parametrize("written", AS_JSON.values(), ids=AS_JSON)


@pytest.mark.parametrize("written", WRITERS.values(), ids=WRITERS)
def test_no_password_file_or_absolute_path_is_written(invoice, write, written):
    found = invoice(source=write("locked.pdf", LOCKED), password="hunter2")
    stored = written(found)
    assert b"A-17" in stored
    for secret in ("hunter2", "%PDF", "Thank you", Path.cwd().name):
        assert secret.encode() not in stored
    assert len(stored) < 10_000
    assert found.to_html().count("<img") == 2


@as_json
def test_json_gives_the_same_extraction(invoice, written):
    found = invoice(misreading).correct({"total": "650.00"})
    assert Extraction.from_dict(json.loads(written(found)), Invoice) == found


@as_json
def test_json_keeps_an_error(invoice, written):
    failed = invoice(source="gone.pdf")
    error = Extraction.from_dict(json.loads(written(failed)), Invoice).error
    assert (type(error), str(error), error.source) == (SourceError, str(failed.error), "gone.pdf")


def test_a_line_of_json_lines_can_be_read(invoice):
    found = invoice(misreading)
    write_jsonl([found, invoice(source="gone.pdf")], "out.jsonl")
    lines = Path("out.jsonl").read_text().splitlines()
    good, bad = (Extraction.from_dict(json.loads(line), Invoice) for line in lines)
    assert (good.data, good.evidence, good.doubts) == (found.data, found.evidence, found.doubts)
    assert (good.correct({"total": 650}).data.total, bad.error.source) == (650, "gone.pdf")


def test_a_model_takes_an_extraction_back(invoice):
    adapter, found = TypeAdapter(list[Extraction]), invoice(misreading)
    assert adapter.validate_json(adapter.dump_json([found])) == [found]
    assert adapter.validate_python(adapter.dump_python([found])) == [found]
    with pytest.raises(ValidationError, match="source"):
        adapter.validate_python([{}])


def test_two_names_allow_it_in_a_checkpoint(invoice, caplog):
    found = invoice(misreading)
    with caplog.at_level(logging.WARNING):
        again = checkpointed(found, allowed_msgpack_modules=[Extraction, Invoice])
    assert (again, caplog.messages) == (found, [])
    assert again.evidence["total"].value == Decimal("560.00")
    assert again.correct({"total": 650}).data.total == 650


def test_one_that_a_checkpointer_does_not_allow_is_a_dict_to_read(invoice):
    found = invoice(misreading)
    assert Extraction.from_dict(checkpointed(found, allowed_msgpack_modules=None), Invoice) == found


def test_a_failed_one_can_be_mended_after_a_checkpoint(invoice):
    found = invoice(lambda answer: answer | {"number": None})
    again = checkpointed(found)
    assert (type(again.error), str(again.error)) == (SourceError, str(found.error))
    assert again.correct({"number": "A-17"}).data.number == "A-17"


def test_data_that_langgraph_cannot_store_by_itself_comes_back(invoice):
    class Linked(BaseModel):
        site: HttpUrl = Field(alias="web site")

    found = invoice(lambda _: {"web site": "https://example.com/"}, Linked)
    assert checkpointed(found) == found


def test_a_number_of_25_digits_comes_back(invoice):
    found = invoice(lambda _: {"parcel": 10**24 + 1}, create_model("Parcel", parcel=(int, ...)))
    assert checkpointed(found) == found


def test_models_that_share_a_name_are_told_apart(invoice):
    models = [create_model("Made", **{name: (str, ...)}) for name in ("number", "total")]
    found = [invoice(schema=model) for model in models]
    assert [type(each.data) for each in checkpointed(found)] == models


def test_what_the_user_changed_in_the_data_is_kept(invoice):
    found = invoice()
    found.data.number = "B-1"
    assert checkpointed(found).data.number == found.correct({"note": "Paid"}).data.number == "B-1"


def test_what_is_no_stored_extraction_or_of_another_schema_is_refused(invoice):
    with pytest.raises(InvalidInputError, match="to_dict"):
        Extraction.from_dict({"total": 1}, Invoice)
    with pytest.raises(InvalidInputError, match="not of this schema"):
        Extraction.from_dict(invoice().to_dict(), create_model("Other", name=(str, ...)))


def test_a_stored_one_shows_the_file_that_it_is_given(fake, invoice, write):
    stored = checkpointed(invoice(source=write("locked.pdf", LOCKED), password="hunter2"))
    sent = len(fake.requests)
    assert (stored.to_html().count("<svg"), "give it to to_html" in stored.to_html()) == (2, True)
    assert "takes its password" in stored.to_html("locked.pdf")
    for source in ("locked.pdf", LOCKED):
        assert stored.to_html(source, password="hunter2").count("<img") == 2
    assert "has changed" in stored.to_html(PDF)
    for wrong in ("gone.pdf", "https://example.com/a.pdf"):
        with pytest.raises(InvalidInputError, match=r"does not exist|not fetched"):
            stored.to_html(wrong)
    assert len(fake.requests) == sent


def test_a_stored_one_shows_a_text_as_the_fresh_one_did(invoice, write):
    found = invoice(misreading, source=write("invoice.txt", TEXT.encode()))
    stored = checkpointed(found)
    for source in ("invoice.txt", Path("invoice.txt").absolute(), Loader().results("invoice.txt")):
        assert stored.to_html(source) == found.to_html()


def test_a_stored_archive_shows_its_texts_and_the_words_of_its_scans(invoice):
    archive = zip_of({"a.txt": PAGES[0].encode(), "b.pdf": pdf_with(PAGES[1:])})
    html = checkpointed(invoice(source=archive)).to_html(archive)
    assert ("INVOICE" in html, html.count("<svg"), "Thank you" in html) == (True, 1, False)


def test_an_error_in_a_checkpoint_of_version_0_2_is_an_error_again():
    written = repr(SourceError('It\'s "gone".', source="a.pdf"))
    for result in (Extraction("a.pdf", error=written), LoadResult("a.pdf", error=written)):
        assert (str(result.error), result.error.source) == ('It\'s "gone".', "a.pdf")


@pytest.fixture
def loaded(fake, write):
    fake.script(reading())
    loader = Loader(password="hunter2", continue_on_error=True)
    return list(loader.results([write("locked.pdf", LOCKED), "gone.pdf"]))


@pytest.mark.parametrize("options", [{}, {"allowed_msgpack_modules": [LoadResult]}])
def test_a_load_result_comes_back_from_a_checkpoint(loaded, options):
    loaded[1].error.is_retryable = True
    good, bad = checkpointed(loaded, **options)
    assert good == loaded[0]
    assert good.pages[1].lines[0].words[0].text == "Washers"
    assert (str(bad.error), bad.error.is_retryable) == (str(loaded[1].error), True)


@as_json
def test_a_load_result_comes_back_from_json(loaded, written):
    good, bad = (TypeAdapter(LoadResult).validate_json(written(each)) for each in loaded)
    assert (good, str(bad.error)) == (loaded[0], str(loaded[1].error))
    assert b"hunter2" not in written(loaded[0])


def test_evidence_comes_back_from_a_checkpoint(invoice):
    evidence = invoice().evidence["total"]
    again = checkpointed(evidence)
    assert (again, hash(again)) == (evidence, hash(evidence))
    assert (again.match.boxes, again.match.page_size) == (evidence.match.boxes, (1224, 1584))


@as_json
def test_evidence_comes_back_from_json(invoice, written):
    evidence = invoice().evidence["number"]
    assert TypeAdapter(Evidence).validate_json(written(evidence)) == evidence


def test_a_claim_comes_back_from_a_checkpoint(loaded):
    [claim] = cite("The total is 650.00.", loaded[0])
    again = checkpointed(claim, allowed_msgpack_modules=[Claim, Match, Box])
    assert (again, again.matches[0].boxes) == (claim, claim.matches[0].boxes)


@as_json
def test_a_claim_comes_back_from_json(loaded, written):
    [claim] = cite("The total is 650.00.", loaded[0])
    assert claim.matches[0].box
    assert TypeAdapter(Claim).validate_json(written(claim)) == claim
