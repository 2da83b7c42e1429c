"""`Extraction.correct` takes a person's corrections back."""

import json
import pickle
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal
from typing import Annotated

import pytest
from pydantic import (
    AliasChoices,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    PlainSerializer,
    SecretStr,
    computed_field,
    field_validator,
    model_validator,
)

from interfaze_core import InvalidInputError
from interfaze_core.documents import Extraction, Extractor
from tests.documents.extract.invoices import INVOICE, LINES, Invoice, Line, misreading

NEW_ROW = {"item": "Screws", "count": 1, "amount": "5.00"}


class Balanced(Invoice):
    @model_validator(mode="after")
    def _adds_up(self):
        if sum(line.amount for line in self.lines) != self.total:
            raise ValueError("The lines do not add up")
        return self


def test_the_doubts_go_and_the_old_values_are_kept(fake, invoice):
    found = invoice(misreading)
    before, requests = found.to_dict(), len(fake.requests)
    assert set(found.doubts) == {"total", "lines[2].amount"}
    mended = found.correct({"total": "650.00", "lines[2].amount": 300})
    assert (mended.data, mended.doubts, mended.needs_review) == (INVOICE, {}, False)
    assert mended.corrections == [
        {"path": "total", "old": "560.00", "new": "650.00"},
        {"path": "lines[2].amount", "old": "120.00", "new": 300},
    ]
    assert mended.values["total"] == "650.00"
    amount = mended.evidence["lines[2].amount"]
    assert (amount.value, amount.status, amount.match) == (Decimal(300), "unchecked", None)
    assert mended.evidence["number"] == found.evidence["number"]
    assert (found.to_dict(), len(fake.requests)) == (before, requests)
    assert mended.to_html().count("<img") == 2


@pytest.mark.parametrize("value", ["120.00", 120, Decimal("120.0")])
def test_the_present_value_confirms_a_field(invoice, value):
    found = invoice(misreading)
    confirmed = found.correct({"lines[2].amount": value})
    assert (confirmed.data, list(confirmed.doubts)) == (found.data, ["total"])
    assert confirmed.evidence == found.evidence


def test_corrections_add_up(invoice):
    mended = invoice(misreading).correct({"total": 1}).correct({}).correct({"total": 650})
    assert [(each["old"], each["new"]) for each in mended.corrections] == [
        ("560.00", 1),
        ("1", 650),
    ]


def test_a_row_s_doubt_and_evidence_move_with_it(invoice):
    found = invoice(misreading)
    moved = found.correct({"lines[0]": None, "lines[3]": NEW_ROW, "lines[4]": LINES[0]})
    assert [line.item for line in moved.data.lines] == ["Nuts", "Washers", "Screws", "Bolts"]
    assert set(moved.doubts) == {"total", "lines[1].amount"}
    assert moved.evidence["lines[1].item"] == found.evidence["lines[2].item"]
    assert moved.evidence["lines[2].item"].status == "unchecked"
    assert list(found.correct({"lines[2]": None}).doubts) == ["total"]


def test_indexes_are_those_before_the_call(invoice):
    changes = {"lines[0]": None, "lines[2].amount": "300.00", "lines[1]": None}
    assert invoice(misreading).correct(changes).data.lines == LINES[2:]


def test_a_whole_list_or_everything_can_be_given(invoice):
    found = invoice(misreading)
    mended = found.correct({"lines": LINES[1:]})
    assert list(mended.doubts) == ["total"]
    assert mended.evidence["lines[0].count"] == found.evidence["lines[1].count"]
    assert not found.correct({"": found.data}).needs_review


def test_a_field_that_took_its_default_can_be_set_and_emptied(invoice):
    noted = invoice().correct({"note": "Paid", "issued": date(2027, 4, 3)})
    assert (noted.data.note, noted.data.issued) == ("Paid", date(2027, 4, 3))
    assert noted.correct({"note": None}).data.note is None


@pytest.mark.parametrize(
    ("changes", "words"),
    [
        ({"totl": 1}, "no field 'totl'. Did you mean 'total'"),
        ({"lines[3].amount": 1}, "lines has 3 rows"),
        ({"lines[4]": NEW_ROW}, r"give a whole row for \[3\]"),
        ({"lines[3]": None}, "lines has 3 rows"),
        ({"lines[-1].amount": 1}, "needs an index"),
        ({"lines.amount": 1}, "needs an index"),
        ({"total.cents": 1}, "total has no fields"),
        ({"total[0]": 1}, "total is no list"),
        ({"number": "B", "total": "much"}, "total: Input should be a valid decimal"),
        ({"total": None}, "total: "),
        ({"lines[3]": {"item": "Screws"}}, r"lines\[3\].count"),
        ({"lines[3]": NEW_ROW | {"amuont": 6}}, r"lines\[3\] has no field 'amuont'. Did you mean"),
        ({"lines[0]": {"item": "Nails", "cuont": 1, "amount": 2}}, "Did you mean 'count'"),
        (
            {"lines": [NEW_ROW, NEW_ROW | {"vat": 1}]},
            r"lines\[1\] has no field 'vat'. It has",
        ),
        ({"": INVOICE.model_dump() | {"nite": "Paid"}}, "The data has no field 'nite'"),
        ({"lines[1]": None, "lines[1].count": 2}, "given twice"),
        ('{"total": 1}', "Give a dict"),
    ],
)
def test_a_wrong_path_or_value_changes_nothing(invoice, changes, words):
    found = invoice(misreading)
    before = found.to_dict()
    with pytest.raises(InvalidInputError, match=words):
        found.correct(changes)
    assert found.to_dict() == before


def test_a_misspelt_key_in_a_row_of_a_json_schema_is_refused(invoice):
    found = invoice(schema=Invoice.model_json_schema())
    with pytest.raises(InvalidInputError, match=r"no field 'amuont'. Did you mean 'amount'"):
        found.correct({"lines[3]": NEW_ROW | {"amuont": "6.00"}})


def test_a_row_may_have_any_key_that_its_class_knows(invoice):
    class Priced(Line):
        count: int = Field(1, validation_alias=AliasChoices("count", "quantity"))
        tags: dict[str, str] = Field(default_factory=dict)

        @computed_field
        def each(self) -> Decimal:
            return self.amount / self.count

    class Bill(BaseModel):
        lines: list[Priced]

    empty = invoice(lambda answer: {"lines": []}, schema=Bill)
    row = Priced(item="Screws", count=2, amount=5, tags={"size": "M4"})
    by_alias = {"item": "Screws", "quantity": 2, "amount": 5, "tags": {"size": "M4"}}
    for given in (row, row.model_dump(), by_alias):
        assert empty.correct({"lines[0]": given}).data.lines == [row]


def test_a_broken_rule_is_mended_step_by_step(invoice):
    found = invoice(misreading, Balanced)
    assert (found.data, found.doubts[""]) == (None, "The lines do not add up.")
    partly = found.correct({"total": "650.00"})
    assert "do not add up" in str(partly.error)
    assert set(partly.doubts) == {"", "lines[2].amount"}
    mended = partly.correct({"lines[2].amount": "300.00"})
    assert (dict(mended.data), mended.error, mended.doubts) == (dict(INVOICE), None, {})
    assert mended.evidence["issued"].value == date(2027, 3, 4)
    assert mended.evidence["issued"].verified
    with pytest.raises(InvalidInputError, match="do not add up"):
        mended.correct({"total": 1})


def test_a_missing_field_is_filled_in(invoice):
    def lacking(answer):
        answer["number"] = answer["lines"][1]["count"] = None

    found = invoice(lacking)
    assert set(found.doubts) == {"number", "lines[1].count"}
    with pytest.raises(InvalidInputError, match="valid integer"):
        found.correct({"lines[0]": None, "lines[1].count": "many"})
    assert list(found.correct({"lines[1]": None}).doubts) == ["number"]
    assert found.correct({"number": "A-17", "lines[1].count": 9}).data == INVOICE


def test_a_doubt_about_a_column_goes_with_its_last_value(invoice):
    def unprinted(answer):
        for row in answer["lines"]:
            row["item"] = "Hardware"

    found = invoice(unprinted)
    assert list(found.doubts) == ["lines[].item"]
    partly = found.correct({"lines[0].item": "Hardware", "lines[1].item": "Nuts"})
    assert list(partly.doubts) == ["lines[].item"]
    assert not partly.correct({"lines[2].item": "Washers"}).doubts
    assert not found.correct({"lines[].item": "Hardware"}).doubts


def test_a_field_goes_by_its_name_or_its_alias(invoice):
    class Aliased(BaseModel):
        model_config = ConfigDict(extra="forbid")
        code: str = Field(alias="Inv. no")
        rows: list[Line] = Field(alias="lines")

        @computed_field
        def size(self) -> int:
            return len(self.rows)

    found = invoice(lambda answer: {"Inv. no": "A-71", "lines": answer["lines"]}, Aliased)
    for path in ("code", "Inv. no"):
        mended = found.correct({path: "A-17", "rows[0].count": 5})
        assert (mended.data.code, mended.data.rows[0].count, mended.doubts) == ("A-17", 5, {})
        assert mended.values["Inv. no"] == "A-17"
    with pytest.raises(InvalidInputError, match="no field 'size'"):
        found.correct({"size": 9})


def test_a_validator_that_converts_does_so_once(invoice):
    class InCents(Invoice):
        @field_validator("total")
        @classmethod
        def _cents(cls, total):
            return total * 100

    found = invoice(schema=InCents)
    assert found.correct({"number": "B", "total": found.data.total}).data.total == 65000
    assert Extraction.from_dict(found.to_dict(), InCents).data.total == 65000


def test_an_index_means_the_row_that_a_validator_has_put_there(invoice):
    class Sorted(Invoice):
        @field_validator("lines")
        @classmethod
        def _by_count(cls, lines):
            return sorted(lines, key=lambda line: line.count)

    found = invoice(schema=Sorted)
    mended = found.correct({"lines[1].count": 1})
    assert [(x.item, x.count) for x in mended.data.lines] == [
        ("Washers", 1),
        ("Bolts", 4),
        ("Nuts", 9),
    ]
    assert mended.evidence["lines[0].item"] == found.evidence["lines[1].item"]


@dataclass
class Sum:
    total: float


@pytest.mark.parametrize(
    ("schema", "answer", "path", "data"),
    [
        (Sum, {"total": 1}, "total", Sum(650)),
        (list[Sum], {"result": [{"total": 1}]}, "[0].total", [Sum(650)]),
        ({"properties": {"total": {"type": "number"}}}, {"total": 1}, "total", {"total": 650}),
    ],
)
@pytest.mark.parametrize(
    "stored",
    [
        lambda found: found,
        lambda found: pickle.loads(pickle.dumps(found)),
        lambda found: Extraction.from_dict(json.loads(json.dumps(found.to_dict()))),
    ],
    ids=["fresh", "pickle", "JSON"],
)
def test_each_kind_of_schema(invoice, schema, answer, path, data, stored):
    found = stored(invoice(lambda _: answer, schema))
    assert list(found.doubts) == [path]
    assert found.correct({path: 650}).data == data
    with pytest.raises(InvalidInputError, match="does not fit"):
        found.correct({path: "much"})


def test_without_its_schema_it_says_what_to_do(invoice):
    stored = invoice(misreading).to_dict() | {"schema_label": "os.system"}
    with pytest.raises(InvalidInputError, match="from_dict"):
        Extraction.from_dict(stored).correct({"total": 650})
    assert Extraction.from_dict(stored, Invoice).correct({"total": 650}).data.total == 650


class Account(BaseModel):
    name: str
    number: SecretStr
    due: Annotated[date, BeforeValidator(lambda text: datetime.strptime(text, "%d/%m/%Y").date())]
    total: Annotated[Decimal, PlainSerializer(lambda amount: f"${amount:,.2f}")]


def test_fields_whose_json_is_not_their_input_stay_as_they_are(fake):
    fake.script(json.dumps({"name": "Ade", "number": "123", "due": "25/03/2025", "total": "1650"}))
    [found] = Extractor(Account).extract(b"Ada, number 123, owes 1,650.00 by 25/03/2025")
    assert found.correct({"name": "Ada"}).data == found.data.model_copy(update={"name": "Ada"})
