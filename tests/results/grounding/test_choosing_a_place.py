"""Which of a value's places is chosen. Each case fails without the rule that it names."""

import pytest

from interfaze_core.results import ground
from tests.results.grounding.scans import row_of, scan


def rows_of(data, *lines):
    return {path: row_of(found) for path, found in ground(data, scan("\n".join(lines))).items()}


@pytest.mark.parametrize(
    ("name", "lines"),
    [
        pytest.param("total", ["Sub-total 9.00", "Amount due 9.00"], id="not the subtotal"),
        pytest.param("total", ["Total qty 9", "Total incl. VAT 9.00"], id="not the quantity"),
        pytest.param("rent", ["Fee 9.00", "Rent 9.00"], id="a label"),
        pytest.param("rent", ["Rent last year 9.00", "Rent 9.00"], id="no other words"),
        pytest.param("rent", ["9.00 fee", "9.00 rent"], id="a label after it"),
        pytest.param("rent", ["9.00", "Rent", "9.00"], id="a label above it"),
    ],
)
def test_a_lone_value_goes_by_its_label(name, lines):
    assert rows_of({name: 9}, *lines) == {name: len(lines) - 1}


def test_a_lone_value_goes_with_its_siblings():
    data = {"buyer": {"name": "Acme", "town": "Leeds"}}
    assert rows_of(data, "Bolt", "Leeds", "a", "b", "c", "d", "Acme", "Leeds")["buyer.town"] == 7


def test_a_lone_value_is_not_taken_from_an_items_row():
    assert rows_of({"lines": [{"name": "Pen"}], "sum": 9}, "Pen 9.00", "9.00")["sum"] == 1


def test_an_item_goes_to_the_row_with_its_lists_name():
    assert rows_of({"revenue": [{"x": 50}]}, "Costs 50", "Revenue 50") == {"revenue[0].x": 1}


def test_an_item_goes_near_its_further_lines():
    data = [{"name": "Pen", "price": 1.5}]
    assert rows_of(data, "Pen", *"abcd", "1.50", *"efgh", "Pen", "1.50")["[0].name"] == 10


def test_an_item_goes_after_the_one_before():
    assert rows_of(["Ink", "Pen"], "Pen", "Ink", "Pen") == {"[0]": 1, "[1]": 2}


def test_items_stay_close_together():
    assert rows_of(["Ink", "Pen"], "Ink", *"abcdef", "Ink", "Pen") == {"[0]": 7, "[1]": 8}


def test_items_may_share_a_row():
    lines = ["Costs 50", *"abcdefghijklmnopqrstuvwxyz", "Sales 50 60"]
    assert rows_of([50, 60], *lines) == {"[0]": 27, "[1]": 27}


def test_a_value_that_every_item_has_does_not_choose_the_row():
    data = [{"bank": "Acme", "year": 2027, "fee": fee} for fee in (15, 25)]
    lines = ["Acme 2027", *"abcd", "15", "25"]
    evidence = ground(data, scan("\n".join(lines)))
    assert [found.status for found in evidence.values()] == ["exact"] * 6


def test_a_value_that_is_all_over_the_document_does_not_choose_the_row():
    data = [{"qty": 1, "box": 2, "name": "Pen"}, {"name": "Ink"}]
    evidence = ground(data, scan("\n".join([*["1 2"] * 20, *"abcdefghij", "Pen", "Ink"])))
    assert row_of(evidence["[0].qty"]) == 19


def test_items_of_several_lines_all_go_by_the_same_line():
    rows = [("Pen", 1.5), ("Ink", 3.25), ("Pad", 4.5), ("Cap", 8.5)]
    data = [{"name": name, "price": price} for name, price in rows]
    data[1]["price"], data[2]["price"] = data[2]["price"], data[1]["price"]
    evidence = ground(data, scan("\n".join(f"{name}\n{price:.2f}" for name, price in rows)))
    assert not evidence["[1].price"].verified or not evidence["[1].name"].verified
    assert not evidence["[2].price"].verified or not evidence["[2].name"].verified
