"""The files that extractions are written to."""

import csv
import json
from decimal import Decimal
from pathlib import Path

import pytest

from interfaze_core.documents import Extraction, Extractor, write_csv, write_jsonl
from interfaze_core.results import Evidence
from tests.documents.filling import Filling, Statement, rows, statement
from tests.documents.reading import PdfReading, pdf_with


def test_json_lines_and_failures(fake):
    fake.script(PdfReading(otherwise=Filling(change=lambda given, _: given | {"closing": "9.99"})))
    sources = [pdf_with(statement(rows(40))), "missing.pdf"]
    found, failed = Extractor(Statement, continue_on_error=True).extract(sources)
    assert "does not exist" in failed.to_html()
    write_jsonl(iter([found, failed]), "out.jsonl")
    good, bad = map(json.loads, Path("out.jsonl").read_text().splitlines())
    assert Statement(**good["data"]).rows == rows(40)
    assert (good["needs_review"], list(good["doubts"])) == (True, ["closing"])
    match = good["evidence"]["rows[39].day"]["match"]
    assert (match["page"], match["page_size"], match["boxes"]) == (2, [1224, 1584], [match["box"]])
    assert (bad["data"], "does not exist" in bad["error"]) == (None, True)
    write_csv([failed], "out.csv")
    assert "missing.pdf,,,error,,,true," in Path("out.csv").read_text()


@pytest.mark.parametrize(
    ("value", "cell"),
    [
        *((text, f"'{text}") for text in ["=1+1", "+31 20", "-1+A1", "@SUM(A1)", "\t1", " =1"]),
        *((text, f"'{text}") for text in ["00123", "4111111111111111", "12E3"]),
        *((text, text) for text in ["-12.50", "0.5", "0", "Zoë 東京", 'a,"b"\nc']),
        ("a;=1", "a;'=1"),
        (Decimal("-0.10"), "-0.10"),
        (-3, "-3"),
        (None, ""),
    ],
)
def test_a_csv_opens_safely(value, cell):
    write_csv([Extraction("=a.pdf", evidence={"@x": Evidence(value, "exact")})], "out.csv")
    assert Path("out.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    with open("out.csv", encoding="utf-8-sig", newline="") as file:
        [row] = csv.DictReader(file)
    assert (row["source"], row["field"], row["value"]) == ("'=a.pdf", "'@x", cell)
