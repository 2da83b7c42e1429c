"""An answer that fails is asked for once more, is not cached, and takes nothing else with it."""

import json
import shutil
from decimal import Decimal
from pathlib import Path

import pytest
from pydantic import BaseModel, model_validator

from interfaze_core import GuardError, SourceError, StructuredOutputError
from interfaze_core.documents import Extractor, LoadWarning
from interfaze_core.testing import FakeReply
from tests.documents.filling import Filling, Row, Statement, rows, statement

LINES = statement(rows(160))
LACKING = str(rows(160)[100].amount)
FAILURES = [FakeReply("Sorry, I cannot."), FakeReply("", finish_reason="content_filter")]


class Summed(BaseModel):
    rows: list[Row]
    closing: Decimal

    @model_validator(mode="after")
    def adds_up(self):
        if sum(row.amount for row in self.rows) != self.closing:
            raise ValueError("The lines do not add up")
        return self


def lacks_an_amount(answer, _):
    for row in answer["rows"]:
        if row["amount"] == LACKING:
            row["amount"] = None


def is_a_retry(request):
    return "An earlier answer was refused" in request.system


@pytest.mark.parametrize("failure", FAILURES)
def test_a_window_that_fails_leaves_the_other_rows_and_a_doubt(fake, extract, failure):
    model = Filling()
    fake.script(lambda request: failure if LACKING in request.text else model(request))
    found = extract(Statement, LINES, window_chars=1500, cache_dir="cache")
    assert (found.error, found.needs_review) == (None, True)
    assert found.data.rows[:60] + found.data.rows[-20:] == rows(160)[:60] + rows(160)[-20:]
    assert "may be missing" in found.doubts[""]
    fake.script(model)
    again = extract(Statement, LINES, window_chars=1500, cache_dir="cache")
    assert (again.data.rows, again.doubts) == (rows(160), {})
    assert again.usage.requests <= 2


@pytest.mark.parametrize(
    ("failure", "cause"), list(zip(FAILURES, [StructuredOutputError, GuardError], strict=True))
)
def test_with_no_answer_at_all_the_source_fails(fake, extract, failure, cause):
    fake.script(lambda _: failure)
    with pytest.raises(SourceError, match="Nothing could be extracted") as raised:
        extract(Statement, LINES)
    assert isinstance(raised.value.__cause__, cause)


def test_a_guard_that_blocks_one_window_fails_the_document(fake, extract):
    model = Filling()
    fake.script(lambda request: "unsafe S1" if LACKING in request.text else model(request))
    with pytest.raises(SourceError, match="A guard blocked"):
        extract(Statement, LINES, window_chars=1500, guard="S1")


def test_an_answer_in_prose_is_asked_for_once_more(fake, extract):
    model = Filling()
    fake.script(lambda request: model(request) if is_a_retry(request) else "Here you are!")
    assert extract(Statement, LINES, cache_dir="cache").data.rows == rows(160)
    assert extract(Statement, LINES, cache_dir="cache").usage.requests == 0


@pytest.mark.parametrize("window_chars", [None, 1500])
def test_an_invalid_answer_is_mended_with_its_error_and_cached_so(fake, extract, window_chars):
    model = Filling(
        change=lambda a, request: is_a_retry(request) is False and lacks_an_amount(a, 0)
    )
    fake.script(model)
    options = {"cache_dir": "cache", "window_chars": window_chars}
    found = extract(Statement, LINES, **options)
    assert (found.data.rows, found.doubts, found.warnings) == (rows(160), {}, [])
    retries = list(filter(is_a_retry, model.asked))
    assert retries
    assert all(LACKING in request.text for request in retries)
    assert "rows[100].amount: It was not found. The row was {" in retries[0].system
    again = extract(Statement, LINES, **options)
    assert (again.data, again.usage.requests) == (found.data, 0)


@pytest.mark.parametrize("broken", ["cache/*/", "cache"])
@pytest.mark.parametrize("is_mended", [True, False])
def test_a_second_answer_that_cannot_be_cached_is_reported(fake, extract, broken, is_mended):
    def change(answer, request):
        if is_a_retry(request):
            for folder in list(Path().glob(broken)):
                shutil.rmtree(folder)
                folder.touch()
        if not (is_mended and is_a_retry(request)):
            lacks_an_amount(answer, request)

    fake.script(Filling(change=change))
    with pytest.warns(LoadWarning, match="could not be cached"):
        found = extract(Statement, LINES, cache_dir="cache", continue_on_error=True)
    assert (len(found.values["rows"]), found.needs_review) == (160, not is_mended)
    assert len(found.warnings) == 1


def test_an_answer_that_fails_twice_is_not_kept(fake, extract):
    fake.script(Filling(change=lacks_an_amount))
    found = extract(Statement, LINES, cache_dir="cache", continue_on_error=True)
    assert (found.data, found.usage.requests) == (None, 2)
    assert Extractor(Statement, cache_dir="cache").plan("document.md").requests == 1
    fake.script(Filling())
    again = extract(Statement, LINES, cache_dir="cache")
    assert (again.data.rows, again.usage.requests) == (rows(160), 1)


@pytest.mark.parametrize("schema", [Statement, Statement.model_json_schema()])
def test_a_row_that_lacks_a_field_is_named_and_all_values_are_kept(fake, extract, schema):
    fake.script(Filling(change=lacks_an_amount))
    found = extract(schema, LINES, continue_on_error=True)
    assert (found.data, found.doubts) == (None, {"rows[100].amount": "It was not found."})
    assert "rows[100].amount" in str(found.error)
    expected = [row.model_dump(mode="json") for row in rows(160)]
    del expected[100]["amount"]
    assert json.loads(json.dumps(found.values))["rows"] == expected
    assert found.evidence["rows[159].amount"].verified


def test_a_field_that_every_row_lacks_is_one_doubt(fake, extract):
    fake.script(Filling(change=lambda a, _: a | {"rows": [x | {"day": None} for x in a["rows"]]}))
    found = extract(Statement, LINES, continue_on_error=True)
    assert found.doubts == {"rows[].day": "In 160 rows, from rows[0].day on: It was not found."}


def test_a_broken_rule_is_named(fake, extract):
    fake.script(Filling())
    found = extract(Summed, LINES, continue_on_error=True)
    assert (found.data, found.doubts) == (None, {"": "The lines do not add up."})
    assert (len(found.values["rows"]), found.values["closing"]) == (160, "77001.25")
    assert "The lines do not add up" in fake.requests[-1].system


def test_a_second_answer_that_drops_the_faulty_row_is_flagged(fake, extract):
    def drop_it(answer, request):
        lacks_an_amount(answer, request)
        if is_a_retry(request):
            del answer["rows"][100]

    fake.script(Filling(change=drop_it))
    for _ in range(2):
        found = extract(Statement, LINES, cache_dir="cache")
        assert "left out 1 of its rows" in found.doubts[""]
