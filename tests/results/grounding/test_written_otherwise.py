"""Currencies, scales, placeholders and punctuation, which a document states in its own way."""

import pytest

from interfaze_core.results import ground
from tests.results.grounding.scans import scan, unverified

CLAUSE = "The so-called \u201cLender\u201d may end this Agree-\nment, at 2.5% above cost."


@pytest.mark.parametrize(
    ("name", "value", "printed", "status"),
    [
        ("currency", "USD", "Total $9.00", "equivalent"),
        ("currency", "USD", "Total US$ 9.00", "equivalent"),
        ("currency", "EUR", "Total 9,00 €", "equivalent"),
        ("currency", "MYR", "Total RM9.00", "equivalent"),
        ("currency", "USD", "Total C$9.00", "not_found"),
        ("currency", "USD", "Prices in CAD\nTotal $9.00", "not_found"),
        ("currency", "EUR", "Total $9.00", "not_found"),
        ("scale", 1_000_000, "(in millions)", "equivalent"),
        ("scale", 1000, "Sales ($000)", "equivalent"),
        ("scale", 1000, "(in millions)", "not_found"),
        ("scale", 1, "Sales", "unchecked"),
        ("amount", 1_000_000, "(in millions)", "not_found"),
        *(("name", text, "Acme", "unchecked") for text in ("NA", "n/a", "NOT_FOUND", "-")),
        ("country", "NA", "Windhoek NA", "exact"),
        (
            "x",
            "The so called 'Lender' may end this Agreement at 2.5% above cost",
            CLAUSE,
            "equivalent",
        ),
        (
            "x",
            "The so called Lender may end this Agreement at 25% above cost",
            CLAUSE,
            "approximate",
        ),
        (
            "x",
            "The so called Lender may end this Agreement at 2.5 above cost",
            CLAUSE,
            "approximate",
        ),
        ("x", "The so called Lender may not end this Agreement", CLAUSE, "approximate"),
    ],
)
def test_the_status_of_a_value(name, value, printed, status):
    assert ground({name: value}, scan(printed))[name].status == status


def test_a_currency_and_a_scale_hold_for_the_rows_below():
    page = scan(
        "(in millions)\nSales $ 410\nCosts 305\nWe won $4 billion\nTax 21\n(in thousands)\nFees 77"
    )
    scales = {410: 10**6, 305: 10**6, 21: 10**6, 77: 10**3}
    data = [{"unit": "USD", "scale": scale, "value": value} for value, scale in scales.items()]
    assert not unverified(ground(data, page))
    data[3]["scale"] = 10**6
    assert list(unverified(ground(data, page))) == ["[3].scale"]


def test_a_row_with_its_own_currency_takes_no_other():
    data = [{"name": "Pen", "price": 1.5, "in": "USD"}, {"name": "Ink", "price": 3, "in": "USD"}]
    assert list(unverified(ground(data, scan("Pen $1.50\nInk €3.00")))) == ["[1].in"]


def test_a_long_text_in_another_items_row_is_still_misplaced():
    page = scan("Pen, blue - box of twelve 1.50 A1\nInk, red - bottle of glass 3.00 B2")
    names = ["Ink red bottle of glass", "Pen blue box of twelve"]
    data = [
        {"price": 1.5, "code": "A1", "name": names[0]},
        {"price": 3, "code": "B2", "name": names[1]},
    ]
    assert unverified(ground(data, page)) == {"[0].name": "misplaced", "[1].name": "misplaced"}
