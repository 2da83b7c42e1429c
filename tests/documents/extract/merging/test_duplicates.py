"""What a later window states again comes once, and two rows stay two."""

import json
import re

import pytest
from pydantic import BaseModel, Field

from tests.documents.filling import Filling, Row, rows

FILLER = ["The borrower shall keep its books in good order and show them on request.\n"] * 40


class Figure(BaseModel):
    period: str
    revenue: float


class Party(BaseModel):
    name: str
    role: str | None = None


def finding(pattern):
    """A model that lists each match of a pattern once."""

    def script(request):
        found = {m[0]: m.groupdict() or m[0] for m in re.finditer(pattern, request.text)}
        return json.dumps({"result": list(found.values())})

    return script


@pytest.mark.parametrize("lead", [[], FILLER])
def test_a_name_that_is_stated_again_comes_once(fake, extract, lead):
    fake.script(finding(r"\w+ Bank"))
    lines = [*lead, "Acme Bank lends.\n", *FILLER, "Bolt Bank too.\n", *FILLER, "Acme Bank\n"]
    found = extract(list[str], lines, window_chars=2000)
    assert (found.data, found.doubts) == (["Acme Bank", "Bolt Bank"], {})


@pytest.mark.parametrize(
    "again",
    [
        ["Revenue in Q2 was 4048.7 million.\n"],
        ["| Quarter | Sales | Change |", "|---|---|---|", "| Q2 | 4048.7 | 8% |\n"],
    ],
)
def test_a_figure_that_is_stated_again_comes_once(fake, extract, again):
    fake.script(finding(r"(?P<period>Q\d)\D+(?P<revenue>\d+\.\d)"))
    table = ["| Period | Revenue |", "|---|---|", "| Q1 | 3832.7 |", "| Q2 | 4048.7 |\n"]
    found = extract(list[Figure], [*FILLER, *table, *FILLER, *again], window_chars=2000)
    assert [(x.period, x.revenue) for x in found.data] == [("Q1", 3832.7), ("Q2", 4048.7)]
    assert found.doubts == {}


@pytest.mark.parametrize("order", [1, -1])
def test_a_mention_with_fewer_fields_is_the_same_thing(fake, extract, order):
    fake.script(finding(r"(?P<name>\w+ Bank)(?: as (?P<role>\w+))?"))
    lines = ["Acme Bank as agent.\n", *FILLER, "Notices go to Acme Bank.\n"][::order]
    assert extract(list[Party], lines, window_chars=1500).data == [
        Party(name="Acme Bank", role="agent")
    ]


@pytest.mark.parametrize("between", [[], FILLER])
def test_equal_rows_of_a_table_stay_two_also_if_text_interrupts_it(fake, extract, between):
    fake.script(Filling())
    body = ["| {day} | {payee} | {amount} |".format(**dict(row)) for row in rows(60)]
    table = ["| Date | Payee | Amount |", "|---|---|---|", *body, ""]
    assert extract(list[Row], [*table, *between, *table], window_chars=1500).data == rows(60) * 2


def test_rows_of_a_set_that_differ_only_in_an_inferred_field_both_stay(fake, extract):
    class Fee(BaseModel, frozen=True):
        amount: float
        period: str = Field(json_schema_extra={"inferred": True})

    def script(request):
        found = re.findall(r"(\w+) quarter cost (\d+)", request.text)
        return json.dumps({"result": [{"amount": int(n), "period": x[0]} for x, n in found]})

    fake.script(script)
    lines = [*FILLER, "First quarter cost 50.\n", *FILLER, "Second quarter cost 50.\n"]
    found = extract(set[Fee], lines, window_chars=2000)
    assert found.data == {Fee(amount=50, period="F"), Fee(amount=50, period="S")}
