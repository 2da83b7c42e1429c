"""Only what deserves a look is a doubt, and the weightiest comes first."""

import json
from pathlib import Path

import pytest

from interfaze_core.documents import LoadWarning
from tests.documents.filling import Filling, Statement, rows, statement
from tests.documents.reading import PdfReading, pdf_with


@pytest.fixture
def doubts(fake, extract):
    def doubts(answer, *lines):
        fake.script(json.dumps(answer))
        found = extract({"properties": {name: {} for name in answer}}, list(lines))
        doubts.evidence = found.evidence
        return found.doubts

    return doubts


def test_a_field_that_is_seldom_printed_is_one_doubt(doubts):
    listed = [{"period": f"FY27 Q{n}", "value": 100 + n} for n in range(1, 5)]
    answer = {"sales": listed, "costs": [{"period": "FY27 H1", "value": 999}]}
    found = doubts(answer, "Sales 101 102 103 104", "Costs 55")
    assert list(found) == ["costs[0].value", "sales[].period"]
    assert "5 of the 5 rows of 2 such lists" in found["sales[].period"]
    assert '"inferred"' in found["sales[].period"]
    assert doubts.evidence["sales[2].period"].status == "not_found"


def test_a_few_wrong_rows_are_a_doubt_each(doubts):
    answer = {"rows": [{"value": 100 + n} for n in range(8)]}
    found = doubts(answer, *(f"Fee {100 + n}" for n in range(5)))
    assert list(found) == ["rows[5].value", "rows[6].value", "rows[7].value"]


def test_figures_dates_and_codes_come_first(doubts):
    answer = {"terms": "Never printed. " * 9, "name": "Bolt Ltd", "day": "2027-03-04"}
    found = doubts(answer | {"code": "INV-17", "total": 12.5}, "Acme")
    assert list(found) == ["day", "code", "total", "name", "terms"]


def test_an_amount_under_another_label_says_so(doubts):
    assert "another label" in doubts({"total": 20}, "Total 9.00", "Cash 20.00")["total"]


def test_a_cache_that_cannot_be_written_is_no_doubt(fake, extract):
    fake.script(PdfReading(otherwise=Filling()))
    Path("cache").mkdir()
    for number in range(256):  # A file stands where each subfolder would.
        Path("cache", f"{number:02x}").touch()
    with pytest.warns(LoadWarning, match="cache"):
        found = extract(Statement, pdf_with(statement(rows(2))), cache_dir="cache")
    assert (found.data.rows, found.doubts) == (rows(2), {})
