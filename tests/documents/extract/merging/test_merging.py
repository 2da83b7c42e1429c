"""Every row comes once and in order, wherever windows end. Cut answers give many short windows."""

import json
import re
from pathlib import Path

import pytest
from pydantic import BaseModel, Field

from interfaze_core.documents import Extractor
from interfaze_core.testing import FakeReply
from tests.documents.filling import Filling, Row, Statement, rows, rows_in, statement
from tests.documents.reading import PdfReading, pdf_with

LISTS = {
    "distinct": rows(70),
    "in pairs": [row for row in rows(35) for _ in range(2)],
    "all equal": rows(1) * 70,
    "periodic": rows(3) * 23,
}


def extracted(schema, lines, name="document.txt"):
    Path(name).write_text("\n".join(lines))
    [found] = Extractor(schema, window_chars=12_000).extract(name)
    return found


@pytest.mark.parametrize("most_rows", [6, 25])
@pytest.mark.parametrize("wrapped", [False, True])
@pytest.mark.parametrize("listed", LISTS.values(), ids=LISTS)
def test_rows(fake, listed, wrapped, most_rows):
    fake.script(PdfReading(otherwise=Filling(most_rows)))
    [found] = Extractor(Statement).extract(pdf_with(statement(listed, wrapped=wrapped)))
    assert found.data.rows == listed
    assert "disagree" not in str(found.doubts)


@pytest.mark.parametrize("listed", LISTS.values(), ids=LISTS)
def test_a_model_that_leaves_out_the_rows_that_are_cut(fake, listed):
    def whole_rows(answer, _):
        answer["rows"] = [row for row in answer["rows"] if all(row.values())]

    fake.script(Filling(9, whole_rows))
    assert extracted(Statement, statement(listed, wrapped=True)).data.rows == listed


def test_windows_too_short_to_hold_a_row_need_review(fake):
    def whole_rows(answer, _):
        answer["rows"] = [row for row in answer["rows"] if all(row.values())]

    fake.script(PdfReading(otherwise=Filling(4, whole_rows)))
    [found] = Extractor(Statement).extract(pdf_with(statement(rows(50), wrapped=True)))
    assert "may be missing" in found.doubts[""]


def test_a_row_that_one_window_misreads_stays_one_and_is_flagged(fake):
    def misread_the_first(answer, request):
        if "Closing" in request.text:
            answer["rows"][0]["amount"] = "0.01"

    fake.script(Filling(change=misread_the_first))
    found = extracted(Statement, statement(rows(600)))
    assert found.data.rows == rows(600)
    [(path, doubt)] = found.doubts.items()
    assert re.fullmatch(r"rows\[\d+\]\.amount", path)
    assert "'0.01'" in doubt


def test_rows_that_are_nowhere_in_the_text(fake):
    def translate(answer, _):
        return {"result": [f"no. {row['amount'][::-1]}x" for row in answer["result"]]}

    fake.script(Filling(20, translate))
    found = extracted(list[str], statement(rows(70)))
    assert found.data == [f"no. {str(row.amount)[::-1]}x" for row in rows(70)]


def test_equal_numbers_stay_and_a_name_that_is_often_mentioned_comes_once(fake):
    class Listed(BaseModel):
        amounts: list[float]
        payees: list[str]

    def listing(answer, _):
        payees = dict.fromkeys(row["payee"] for row in answer["payees"])
        return {"amounts": [float(row["amount"]) for row in answer["amounts"]], "payees": [*payees]}

    fake.script(Filling(25, listing))
    found = extracted(Listed, statement(rows(2) * 35))
    assert found.data == Listed(amounts=[1.1, 38.11] * 35, payees=["Bakery", "Rent"])


class Account(BaseModel):
    number: str
    rows: list[Row]


@pytest.mark.parametrize("sizes", [[50, 3, 40], [1] * 30, [7, 0, 12, 9, 30]])
@pytest.mark.parametrize("equal", [False, True])
def test_a_nested_list_that_runs_through_windows(fake, sizes, equal):
    def grouped(answer, request):
        first, *groups = re.split(r"Account (\w+)", request.text)
        pairs = [(None, first), *zip(groups[::2], groups[1::2], strict=True)]
        return {"result": [{"number": number, "rows": rows_in(text)} for number, text in pairs]}

    fake.script(Filling(12, grouped))
    supply = iter(rows(1) * 100 if equal else rows(100))
    accounts = [
        Account(number=f"NL{index}X", rows=[next(supply) for _ in range(size)])
        for index, size in enumerate(sizes)
    ]
    lines = [
        line
        for account in accounts
        for line in [f"Account {account.number}"]
        + ["{day} {payee} {amount}".format(**dict(row)) for row in account.rows]
    ]
    found = extracted(list[Account], lines)
    assert (found.data, found.doubts) == (accounts, {})


def test_a_text_that_runs_through_windows(fake):
    class Clause(BaseModel):
        title: str
        text: str
        gist: str = Field(json_schema_extra={"inferred": True})

    def read(request):
        if len(request.text) > 500:
            return FakeReply("{", finish_reason="length")
        first, *parts = re.split(r"(Clause \d+)", request.text)
        pairs = [(None, first), *zip(parts[::2], parts[1::2], strict=True)]
        clauses = [
            {"title": title, "text": " ".join(text.split()) or None, "gist": f"{len(text)} long"}
            for title, text in pairs
            if title or text
        ]
        return json.dumps({"result": clauses})

    fake.script(read)
    texts = [[f"the tenant owes item{c}x{n} in full" for n in range(20)] for c in range(3)]
    lines = [line for c, text in enumerate(texts) for line in [f"Clause {c}", *text]]
    found = extracted(list[Clause], lines)
    assert [(x.title, x.text) for x in found.data] == [
        (f"Clause {c}", " ".join(text)) for c, text in enumerate(texts)
    ]
    assert found.doubts == {}


def test_rows_on_one_long_line(fake):
    def read(request):
        found = re.findall(r"(\d{4}-\d\d-\d\d) ([A-Za-z ]+) (\d+\.\d\d)", request.text)
        return json.dumps({"result": [dict(zip(Row.model_fields, x, strict=True)) for x in found]})

    fake.script(read)
    line = " ".join("{day} {payee} {amount}".format(**dict(row)) for row in rows(600))
    assert extracted(list[Row], [line]).data == rows(600)
    assert len(fake.requests) == 2


@pytest.mark.parametrize(
    ("name", "heading", "form"),
    [
        ("a.csv", ["Date,Payee,Amount"], "{day},{payee},{amount}"),
        ("a.md", ["| Date | Payee | Amount |", "|---|---|---|"], "| {day} | {payee} | {amount} |"),
    ],
)
def test_each_window_of_a_table_has_its_heading(fake, name, heading, form):
    fake.script(Filling())
    found = extracted(list[Row], heading + [form.format(**dict(row)) for row in rows(900)], name)
    assert (found.data, found.doubts) == (rows(900), {})
    assert len(fake.requests) > 1
    assert all("Payee" in request.text.splitlines()[0] for request in fake.requests)


@pytest.mark.parametrize("most_rows", [None, 25])
def test_a_carried_sum_that_the_model_takes_for_a_row(fake, most_rows):
    def carry(answer, request):
        if "Brought forward" in request.text:
            answer["rows"].insert(1, {"day": None, "payee": "Brought forward", "amount": "5.55"})

    fake.script(PdfReading(otherwise=Filling(most_rows, carry)))
    [found] = Extractor(Statement).extract(pdf_with(statement(rows(70))))
    assert found.data.rows == rows(70)
    assert "left out as a page's header or footer: Brought forward" in found.doubts[""]
