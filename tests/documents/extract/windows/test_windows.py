"""A document goes into one request if it can, and what a window is shown if it cannot."""

import json
import re

import pytest
from pydantic import BaseModel

from interfaze_core.testing import FakeError, FakeReply
from tests.documents.filling import Filling, Row, Statement, rows, rows_in, statement
from tests.documents.reading import PdfReading, pdf_with
from tests.documents.service import ocr, ran, section

PROSE = "The borrower shall keep its books in good order and show them on request. "


class Holder(BaseModel):
    holder: str


def table(listed):
    lines = ("| {day} | {payee} | {amount} |".format(**dict(row)) for row in listed)
    return ["| Date | Payee | Amount |", "|---|---|---|", *lines]


def limited(model, most_rows):
    """Cut an answer off after some rows, as a token limit does."""

    def script(request):
        script.cuts += (is_cut := len(rows_in(request.text)) > most_rows)
        answer = model(request)
        if not is_cut:
            return answer
        end = [row.end() for row in re.finditer("}", answer)][most_rows - 1]
        return FakeReply(answer[:end], finish_reason="length")

    script.cuts = 0
    return script


def test_a_long_document_is_one_request(fake, extract):
    fake.script(Filling())
    lines = ["Holder: Acme Ltd", "", *table(rows(300)), "", *[PROSE * 10 + "\n"] * 200]
    found = extract(Statement, [*lines, "Closing: 77001.25"])
    assert (found.data.rows, found.doubts, len(fake.requests)) == (rows(300), {}, 1)


def test_a_long_table_is_one_request_if_no_list_is_wanted(fake, extract):
    fake.script(Filling())
    assert extract(Holder, statement(rows(3600))).data.holder == "Acme Ltd"
    assert len(fake.requests) == 1


def test_a_document_beyond_the_context_is_cut_to_fit_it(fake, extract):
    fake.script(Filling())
    lines = ["Holder: Acme Ltd", "", *[PROSE * 10 + "\n"] * 600]
    assert extract(Holder, lines, model="interfaze-1-lite").data.holder == "Acme Ltd"
    assert len(fake.requests) == 2
    assert max(len(request.text) for request in fake.requests) < 3 * (131_072 - 32_000)


def test_a_server_with_a_smaller_context_gets_windows(fake, extract):
    model = Filling()
    overflow = FakeError(400, "Too long.", code="context_length_exceeded")
    fake.script(lambda request: overflow if len(request.text) > 15_000 else model(request))
    assert extract(list[Row], statement(rows(900))).data == rows(900)
    assert len(fake.requests) == len(model.asked) + 1


@pytest.mark.parametrize(
    ("lines", "count", "max_tokens", "most_rows"),
    [(statement, 3600, None, 1000), (table, 400, 4000, 125)],
)
def test_a_table_that_no_answer_holds_wastes_none(
    fake, extract, lines, count, max_tokens, most_rows
):
    fake.script(script := limited(Filling(), most_rows))
    found = extract(list[Row], lines(rows(count)), max_tokens=max_tokens)
    assert (found.data, found.doubts, script.cuts) == (rows(count), {}, 0)


def test_one_cut_answer_shows_how_many_rows_fit(fake, extract):
    fake.script(script := limited(Filling(), 100))
    found = extract(list[Row], statement(rows(1000)))
    assert (found.data, found.doubts, script.cuts) == (rows(1000), {}, 1)


def test_a_window_ends_between_blocks(fake, extract):
    fake.script(Filling())
    paragraphs = [f"Clause {n}.\n" + f"{PROSE}\n" * (2 + n % 5) + "So be it.\n" for n in range(40)]
    extract(Holder, ["Holder: Acme Ltd", "", *paragraphs], window_chars=2000)
    assert len(fake.requests) > 5
    assert all(request.text.endswith("So be it.") for request in fake.requests)


def test_each_window_has_the_opening_and_the_header_of_its_table(fake, extract):
    fake.script(Filling())
    lines = ["# Statement", "", "Holder: Acme Ltd", "", *table(rows(300)), "", "Closing: 77001.25"]
    found = extract(Statement, lines, window_chars=2000, max_concurrency=1)
    assert (found.data.rows, found.doubts) == (rows(300), {})
    start = "# Statement\n\nHolder: Acme Ltd\n\n[...]\n\n| Date | Payee | Amount |\n|---|---|---|\n"
    assert len(fake.requests) > 5
    assert all(request.text.startswith(start) for request in fake.requests[1:])


def test_a_page_header_is_shown_once(fake, extract):
    fake.script(PdfReading(otherwise=(model := Filling())))
    bodies = ["Dear all", "It rained", "It snowed"]
    pages = [f"Holder: Acme Ltd\n\n\n\n{body}\nfor days\non end\nin May" for body in bodies]
    assert extract(Holder, pdf_with(pages)).data.holder == "Acme Ltd"
    assert model.asked[0].text.count("Holder") == 1


def test_a_rows_value_that_ends_two_pages_is_shown_twice(fake, extract):
    fake.script(PdfReading(otherwise=(model := Filling())))
    pages = [f"Holder: {name}\nswam {name}\nin lane {name}\n\n\n\nDid not start" for name in "AB"]
    extract(Holder, pdf_with(pages))
    assert model.asked[0].text.count("Did not start") == 2


def test_a_header_that_lite_leaves_out_of_its_markdown_reaches_the_model(fake, extract):
    bodies = ["Bread for the canteen", "Payable in thirty days"]
    sections = [
        section(f"Holder: INV-2291\n{body}\nVAT NL17", n) for n, body in enumerate(bodies, 1)
    ]
    result = ocr(*sections, total_pages=2) | {"extracted_text": "# " + "\n\n".join(bodies)}
    fake.script(lambda r: ran("ocr", result) if r.task else json.dumps({"holder": "INV-2291"}))
    found = extract(Holder, pdf_with(bodies))
    assert fake.requests[-1].text.split("\n\n") == [
        *(
            "Holder: INV-2291",
            "# Bread for the canteen",
            "VAT NL17",
            "Payable in thirty days",
            "VAT NL17",
        )
    ]
    match = found.evidence["holder"].match
    assert (found.doubts, match.page, match.box.rect[1]) == ({}, 1, 10)
