"""A value that stands only under another field's label is misplaced."""

import pytest

from interfaze_core.documents import Passage
from interfaze_core.results import ground
from tests.results.grounding.scans import row_of, scan, unverified

RECEIPT = """Bread 2 4.25 8.50
Sub-total RM 8.50
GST @ 6% 0.51
Total qty: 2
Total (incl. GST): RM 9.01
Cash RM 20.00
Change 10.99"""


@pytest.mark.parametrize("name", ["total", "grandTotal", "amount_due"])
@pytest.mark.parametrize("wrong", [8.5, 0.51, 2, 20, "10.99"])
def test_another_amount_of_a_bill_is_no_total(name, wrong):
    assert ground({name: wrong}, scan(RECEIPT))[name].status == "misplaced"


def test_each_amount_under_its_own_label_is_verified():
    data = {"subtotal": 8.5, "tax": 0.51, "total": 9.01, "change": 10.99, "amount_paid": 9.01}
    evidence = ground(data, scan(RECEIPT))
    assert not unverified(evidence)
    assert [row_of(found) for found in evidence.values()] == [1, 2, 4, 6, 4]
    swapped = data | {"subtotal": 9.01, "tax": 8.5}
    assert list(unverified(ground(swapped, scan(RECEIPT)))) == ["subtotal", "tax"]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        pytest.param("total", "Cash 9.00", id="no better label"),
        pytest.param("total", "Total 9.01\nAmount to be paid 9.00", id="another word for it"),
        pytest.param("total", "Total 9.01\nNett 9.00", id="a label that says nothing"),
        pytest.param("total", "Total 9.01\nA payment of 9.00 is owed", id="a sentence"),
        pytest.param("total_assets", "Total 12.00\nCash 9.00", id="no field of a bill"),
    ],
)
def test_a_label_that_does_not_contradict_leaves_it_verified(name, text):
    assert ground({name: 9}, scan(text))[name].verified


def test_the_header_of_a_one_row_table_is_a_label():
    table = "| Subtotal | VAT | Total |\n|---|---|---|\n| 100.00 | 21.00 | 121.00 |"
    page = [Passage("id", table, {"source": "bill.md"})]
    assert [ground({"total": x}, page)["total"].verified for x in (100, 121)] == [False, True]


def test_dates_and_codes_under_each_others_labels():
    page = scan("Invoice date: 2027-03-04\nDue date: 2027-04-03\nOrder: A-17\nCustomer: C-220")
    right = {"invoice_date": "2027-03-04", "due_date": "2027-04-03", "order": "A-17"}
    assert not unverified(ground(right | {"issued": "2027-03-04"}, page))
    wrong = {"due_date": "2027-03-04", "order": "C-220", "customer": "A-17"}
    assert unverified(ground(wrong, page)) == dict.fromkeys(wrong, "misplaced")
