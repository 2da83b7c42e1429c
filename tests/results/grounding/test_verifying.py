"""`ground`: what verifies, what must not, and which of several places is chosen."""

import json
import pickle
import subprocess
import sys
from dataclasses import dataclass, field
from datetime import date, datetime, time
from decimal import Decimal
from types import SimpleNamespace
from typing import Literal

import pytest
from langchain_core.documents import Document
from llama_index.core.base.response.schema import Response
from llama_index.core.schema import NodeWithScore, TextNode
from pydantic import BaseModel, Field

from interfaze_core import InvalidInputError
from interfaze_core.documents import Passage
from interfaze_core.results import OcrResult, Transcript, get_results, ground
from tests.results.grounding.scans import row_of, scan, unverified


@pytest.mark.parametrize(
    ("value", "printed", "status"),
    [
        ("Acme Ltd", "ACME  LTD", "exact"),
        (950, "Rent 950", "exact"),
        (950, "Rent in RM -\n950", "exact"),
        ("東京都", "住所東京都港区", "exact"),
        (1012.4, "€ 1.012,40", "equivalent"),
        (Decimal("1012.40"), "1 012,40 €", "equivalent"),
        ("1012.40", "CHF 1'012.40", "equivalent"),
        (1234567, "₹12,34,567", "equivalent"),
        (38000, "RP38,000", "equivalent"),
        (-91.1, "$ (91.1)", "equivalent"),
        (-9.32, "9,32-", "equivalent"),
        (-9.32, "€ -9,32", "equivalent"),
        (30, "thirty (30) days", "equivalent"),
        (0.21, "VAT 21%", "equivalent"),
        (950.5, "٩٥٠٫٥٠", "equivalent"),
        (950, "٩٥٠", "equivalent"),
        (date(2027, 3, 4), "4 maart 2027", "equivalent"),
        ("2027-03-04", "March 4th, 2027", "equivalent"),
        ("2027-03-04", "4 de marzo de 2027", "equivalent"),
        ("2027-03-04", "4. März 2027", "equivalent"),
        ("2027-03-04", "4 марта 2027 г.", "equivalent"),
        ("2027-03-04", "2027年3月4日", "equivalent"),
        ("2027-03-04", "04-MAR-27", "equivalent"),
        ("2027-03-04", "04.03.2027", "equivalent"),
        ("2027-03-04", "Statement 2027\n04 Mar Rent", "equivalent"),
        (datetime(2027, 3, 4, 14, 30), "04/03/2027 2:30 PM", "equivalent"),
        (time(14, 30), "14h30", "equivalent"),
        ("+31201234567", "Tel. 020 123 4567", "equivalent"),
        ("8709310505", "(870)-931-0505", "equivalent"),
        ("NL91ABNA0417164300", "NL91 ABNA 0417 1643 00", "equivalent"),
        ("12 High Street, Leeds", "12 High Street\nLeeds", "exact"),
        ("Acme, Inc.", "Acme Inc", "approximate"),
        (38000, "KES38,000", "equivalent"),
        (38000, "3.8万円", "equivalent"),
        (2_500_000, "$2.5M", "equivalent"),
        ("RP38,000", "38000", "equivalent"),
        (-950, "950,00 €-", "equivalent"),
        (-0.032, "(3.2)%", "equivalent"),
        (1000, "one thousand dollars ($1,000.00)", "equivalent"),
        (1950, "1\u202f950,00", "equivalent"),
        ("2027-03-04", "Statement 2027\n03/04 Rent", "equivalent"),
        ("2027-03-04", "2027年\n3月4日", "equivalent"),
        ("2027-03-04", "令和9年3月4日", "equivalent"),
        ("2027-03-04", "4 มีนาคม 2570", "equivalent"),
        (time(14, 30), "午後2時30分", "equivalent"),
        ("14:30:00Z", "14 h 30", "equivalent"),
        (time(2, 30), "下午2:30", "not_found"),
        ("2027-04-03", "Statement 2027\n03/04 Rent\n03/25 Fee", "not_found"),
        ("2027-03-04", "04-Mar-26 until 2027", "not_found"),
        ("2027-03-04", "2026年3月4日 2027", "not_found"),
        (950, "(950.00) Rent, $(950). (950) USD", "not_found"),
        (950, "1\u202f950,00 or 950 000 or 950,000 or 950½", "not_found"),
        (1950, "Pen     1     950.00", "not_found"),
        ("$950", "€950", "not_found"),
        ("5 mg", ".5 mg", "not_found"),
        ("Acme Holdings", "Acrne Ho1dings", "approximate"),
        ("john.doe@example.com", "johndoe@example.com", "approximate"),
        (950, "1,950 -950 950A 9500 (950)", "not_found"),
        ("950", "1,950 -950 (950)", "not_found"),
        (-950, "950", "not_found"),
        (950, "95O", "not_found"),
        (1012, "1.012 and 2.50 and 3.75", "not_found"),
        (3, "2027-03-04 10:03", "not_found"),
        ("2027-03-05", "4 March 2027", "not_found"),
        ("2028-03-04", "4 March 2027 until 2028", "not_found"),
        ("2027-04-03", "04/03/2027 25/03/2027", "not_found"),
        (datetime(2027, 3, 4, 14, 31), "04/03/2027 14:30", "not_found"),
        ("02:30", "2:30 PM", "not_found"),
        ("+32201234567", "+31 20 123 4567", "not_found"),
        ("NL91ABNA0417164301", "NL91 ABNA 0417 1643 00", "not_found"),
        ("NL91ABNA04171643", "NL91 ABNA 0417 1643 00", "not_found"),
        ("INV-2027-002", "INV-2027-001", "not_found"),
        (float("nan"), "nan", "not_found"),
        (True, "True", "unchecked"),
        (None, "None", "unchecked"),
    ],
)
def test_the_status_of_a_value(value, printed, status):
    found = ground({"field": value}, scan(printed))["field"]
    assert found.status == status
    assert found.verified == (status in ("exact", "equivalent"))
    assert (found.match is None) == (status in ("not_found", "unchecked"))


def test_brackets_are_no_sign_if_both_field_and_row_name_an_outlay():
    data = {"dividends_paid": 94.1, "net_income": 94.1, "purchases": [12]}
    evidence = ground(data, scan("Dividends (94.1)\nRefund (12.00)"))
    assert unverified(evidence) == {"net_income": "not_found", "purchases[0]": "not_found"}


TABLE = "Pen    1   1.50\nInk    1   3.00\nPad    2   1.50\nPad    2   1.50\nCash 9.00\nTotal 9.00"


def lines(*rows):
    return [dict(zip(("name", "qty", "price"), row, strict=True)) for row in rows]


def test_repeated_values_go_to_their_own_row_or_label():
    rows = lines(("Pen", 1, 1.5), ("Ink", 1, 3), ("Pad", 2, 1.5), ("Pad", 2, 1.5))
    evidence = ground({"lines": rows, "total": 9}, scan(TABLE))
    assert not unverified(evidence)
    assert [row_of(found) for found in evidence.values()] == [*sorted([0, 1, 2, 3] * 3), 5]


def test_values_from_another_row_are_misplaced():
    evidence = ground(lines(("Pen", 1, 3), ("Ink", 1, 1.5), ("Pad", 2, 1.5)), scan(TABLE))
    assert unverified(evidence) == {"[0].price": "misplaced", "[1].price": "misplaced"}
    assert row_of(evidence["[0].price"]) == 1


def test_a_row_does_not_borrow_a_value_from_outside_the_table():
    rows = lines(("Pen", 1, 9), ("Ink", 1, 3), ("Pad", 2, 1.5), ("Pad", 2, 1.5))
    evidence = ground([row | {"currency": "EUR"} for row in rows], scan(f"In EUR\n{TABLE}"))
    assert unverified(evidence) == {"[0].price": "misplaced"}


def test_an_item_given_twice_but_printed_once_is_flagged():
    evidence = ground(lines(("Pen", 1, 1.5), ("Ink", 1, 3), ("Ink", 1, 3)), scan(TABLE))
    assert set(unverified(evidence)) == {"[2].name", "[2].qty", "[2].price"}


@pytest.mark.parametrize("form", ["{0}\n{1} x {2:.2f}", "Name: {0}\nQty: {1}\nPrice: {2:.2f}"])
def test_items_of_several_lines(form):
    rows = [("Pen", 1, 1.5), ("Ink", 5, 3.25), ("Pad", 2, 4.5), ("Cap", 7, 8.5), ("Box", 9, 6.5)]
    page = scan("\n".join(form.format(*row) for row in rows))
    data = lines(*rows)
    assert not unverified(ground(data, page))
    data[1]["price"], data[2]["price"] = data[2]["price"], data[1]["price"]
    assert set(unverified(ground(data, page))) == {"[1].price", "[2].price"}


PAYMENTS = [
    {"day": f"2027-01-0{day}", "payee": payee, "amount": amount}
    for day, payee, amount in [
        (1, "Bakery", 4.5),
        (1, "Bakery", 4.5),
        (1, "Rent", 950.25),
        (2, "Books", 12.5),
        (2, "Books", 12.5),
        (2, "Books", 12.5),
        (3, "Bakery", 4.5),
    ]
]
LINES = ["{day} {payee} {amount}".format(**row) for row in PAYMENTS]


def test_equal_items_each_have_their_row_in_any_layout():
    tall = scan("\n".join(LINES).replace(" ", "\n"))
    assert not unverified(ground(PAYMENTS, tall))
    assert not unverified(ground(PAYMENTS[::-1], scan("\n".join(LINES))))
    first, amount = "\n".join(LINES[:4]).rsplit(" ", 1)
    pages = scan(f"{first}\nPage one", "\n".join(["Bank", "Day Payee Amount", amount, *LINES[4:]]))
    assert not unverified(ground(PAYMENTS, pages))


def test_a_date_printed_once_holds_until_the_next():
    printed = [line if n in (0, 3, 6) else " " * 10 + line[10:] for n, line in enumerate(LINES)]
    page = scan("\n".join(printed))
    assert not unverified(ground(PAYMENTS, page))
    wrong = [*PAYMENTS[:6], PAYMENTS[6] | {"day": "2027-01-02"}]
    assert "[6].day" in unverified(ground(wrong, page))


def test_a_text_goes_on_in_its_cell():
    page = scan("Beeswax XL      1    42.00\nAcme wax")
    assert ground({"name": "Beeswax XL Acme wax"}, page)["name"].status == "exact"


class Note(BaseModel):
    due: float = Field(alias="amountDue")
    kind: Literal["bill", "note"]
    summary: str = Field(json_schema_extra={"inferred": True})


class Notes(BaseModel):
    notes: list[Note] | None


@dataclass
class Plain:
    due: float
    kind: Literal["bill", "note"]
    summary: str = field(metadata={"inferred": True})


NOTES = {"notes": [{"amountDue": 5, "kind": "bill", "summary": "A bill"}]}


@pytest.mark.parametrize(
    ("data", "schema"),
    [
        (Notes(**NOTES), None),
        (NOTES, Notes),
        (NOTES, Notes.model_json_schema()),
        (Plain(5, "bill", "A bill"), None),
    ],
)
def test_enums_and_inferred_fields_are_unchecked(data, schema):
    evidence = ground(data, scan("A bill for 5"), schema=schema)
    assert [found.status for found in evidence.values()] == ["exact", "unchecked", "unchecked"]


def test_a_match_in_speech_has_times():
    words = ["The", "rent", "is", "950", "euros."]
    chunks = [{"text": word, "timestamp": [n, n + 1]} for n, word in enumerate(words)]
    match = ground({"rent": 950}, Transcript({"chunks": chunks}))["rent"].match
    assert (match.start, match.end, match.box) == (3, 4, None)


def test_words_without_boxes_match():
    page = {"text": "Rent 950\nDeposit 1,900", "lines": [{"words": [{"text": "Rent"}, "950"]}]}
    evidence = ground([950, 1900], OcrResult({"sections": [page]}))
    assert [(found.verified, found.match.box) for found in evidence.values()] == [(True, None)] * 2


def test_nodes_documents_and_passages_give_their_boxes_and_source():
    boxes = json.dumps([{"text": "Rent 950", "box": [1, 2, 30, 9], "confidence": 0.8}])
    about = {"source": "lease.pdf", "page_label": "3", "boxes": boxes}
    node = NodeWithScore(node=TextNode(text="Rent 950", metadata=about))
    others = [Document("Rent 950", metadata=about)], [Passage("id", "Rent 950", about)]
    for given in (Response("", source_nodes=[node]), [node], *others):
        match = ground({"rent": 950}, given)["rent"].match
        assert (match.source, match.page, match.box.rect) == ("lease.pdf", 3, (1, 2, 30, 9))


def test_a_loaded_archive_names_the_member():
    texts = {"a.zip/a.pdf": "Rent 950", "a.zip/b.pdf": "Fee 12"}
    loaded = SimpleNamespace(
        source="a.zip",
        pages=[scan(text).pages[0] for text in texts.values()],
        passages=[Passage("", t, {"source": s, "page_label": "1"}) for s, t in texts.items()],
    )
    match = ground({"fee": 12}, loaded)["fee"].match
    assert (match.source, match.box.rect) == ("a.zip/b.pdf", (40, 0, 60, 20))


def test_of_several_results_a_match_says_which():
    entries = [{"name": "ocr", "result": scan(text).raw} for text in ("Rent 950", "Fee 12")]
    evidence = ground({"fee": 12}, entries)
    assert evidence["fee"].match.source == "ocr[1]"
    assert pickle.loads(pickle.dumps(evidence)) == evidence


def test_without_babel_a_foreign_month_names_the_extra():
    program = """
import sys; sys.modules["babel"] = None
from interfaze_core.results import OcrResult, ground
page = OcrResult({"extracted_text": "4 maart 2027, 5 May 2027"})
print(*(found.status for found in ground(["2027-03-04", "2027-05-05"], page).values()))
"""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.stdout.split() == ["not_found", "equivalent"]
    assert "interfaze-core[dates]" in done.stderr


def test_bad_input_is_named():
    with pytest.raises(InvalidInputError, match="not a str"):
        ground("950", scan("950"))
    with pytest.raises(InvalidInputError, match="holds no results"):
        ground({}, 5)


def test_find_takes_an_iban_however_it_is_grouped():
    assert scan("NL91 ABNA 0417 1643 00").find("NL91ABNA0417164300")
    assert scan("NL91ABNA0417164300").find("NL91 ABNA 0417 1643 00")


def test_unread_pages_are_counted_over_all_results():
    parts = [{"total_pages": 4, "sections": [{"page": n, "text": "a"}]} for n in (1, 3)]
    assert get_results([{"name": "ocr", "result": p} for p in parts]).unread_pages == [2, 4]


def test_the_released_error_for_pillow_still_opens():
    stored = b"cinterfaze_core.results._draw\nMissingPillowError\n(VNo Pillow\ntR."
    assert isinstance(pickle.loads(stored), ImportError)
