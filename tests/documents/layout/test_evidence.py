"""`ground` reads the page model: its cells, its columns and the place of each word."""

import json
from pathlib import Path

import pytest

from interfaze_core.documents import Loader, Passage
from interfaze_core.results import OcrResult, ground
from tests.documents.layout.scans import scan, typed

pytestmark = pytest.mark.usefixtures("fake")

ACCOUNTS = """
                   2024      2023
    Revenue       4,210     3,950
    Net income      120       310
"""
MARKDOWN = "| | 2024 | 2023 |\n|---|---|---|\n| Revenue | 4,210 | 3,950 |\n| Profit | 120 | 310 |"


def loaded(name, text):
    Path(name).write_text(text, "utf-8")
    return list(Loader().passages(name))


def statuses(data, source):
    return [evidence.status for evidence in ground(data, source).values()]


@pytest.mark.parametrize("header", ["", "id,qty,price,date\n"])
@pytest.mark.parametrize("delimiter", ",;\t")
def test_each_value_of_a_csv_row_is_verified(header, delimiter):
    text = f"{header}A-1001,3,19.99,2024-03-05\n".replace(",", delimiter)
    data = {"id": "A-1001", "qty": 3, "price": 19.99, "date": "2024-03-05"}
    assert statuses(data, loaded("orders.csv", text)) == ["exact"] * 4


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.csv", "item,qty,price\nbolts,12,250.00\n"),
        ("a.csv", "bolts,12,250.00\n"),
        ("a.md", "| item | qty | price |\n|---|---|---|\n| bolts | 12 | 250.00 |"),
        ("a.md", "<table><tr><td>bolts</td><td>12</td><td>250.00</td></tr></table>"),
    ],
)
def test_a_value_never_spans_cells(name, text):
    found = ground([12, 250, 12250, "bolts 12"], loaded(name, text))
    assert [evidence.verified for evidence in found.values()] == [True, True, False, False]


def test_a_quoted_cell_is_one_value():
    source = loaded("a.csv", 'item,total\n"Bolts, ""M4""","12,250.00"\n')
    found = ground({"item": 'Bolts, "M4"', "total": 12250, "qty": 12}, source)
    assert [evidence.verified for evidence in found.values()] == [True, True, False]


@pytest.mark.parametrize("name", [lambda year: year, "FY{}".format], ids=["number", "label"])
@pytest.mark.parametrize("is_scan", [True, False])
def test_a_figure_from_another_year_s_column_is_misplaced(is_scan, name):
    source = OcrResult(scan(typed(ACCOUNTS))) if is_scan else loaded("a.md", MARKDOWN)

    def revenues(*values):
        pairs = zip((2024, 2023), values, strict=True)
        found = ground([{"year": name(year), "revenue": value} for year, value in pairs], source)
        return [found[f"[{index}].revenue"].status for index in range(2)]

    assert revenues(4210, 3950) == ["equivalent"] * 2
    assert revenues(3950, 4210) == ["misplaced"] * 2


@pytest.mark.parametrize("is_stored", [True, False])
def test_a_hyphenated_word_is_verified_with_a_box_on_each_line(passages, is_stored):
    page = scan(typed("The tenant of the flat has full knowl-\nedge of all that the lease says."))
    source = passages(page, include_boxes=True) if is_stored else OcrResult(page)
    evidence = ground({"has": "full knowledge"}, source)["has"]
    assert (evidence.status, evidence.match.text) == ("exact", "full knowledge")
    assert [box.rect for box in evidence.match.boxes] == [
        (2270, 2000, 2380, 2020),
        (2000, 2024, 2040, 2044),
    ]
    assert evidence.match.page_size == (400, 200)


def test_boxes_that_were_stored_with_no_words_give_the_line_s_box():
    boxes = json.dumps([{"text": "Rent 950", "box": [10, 10, 90, 30], "confidence": 0.9}])
    stored = Passage("1", "Rent 950", {"source": "a.pdf", "page_label": "2", "boxes": boxes})
    match = ground({"rent": 950}, stored)["rent"].match
    assert (match.page, match.box.rect, match.confidence) == (2, (10, 10, 90, 30), 0.9)


def test_a_name_is_verified_though_a_guessed_column_runs_through_it():
    page = typed("""
        Bolts     0012     3.00
        Nuts      0040     1.50
        Apple 3 Bag 0047   6.47
    """)
    assert statuses(["Apple 3 Bag", 47], OcrResult(scan(page))) == ["exact", "equivalent"]


def test_what_is_struck_out_or_a_footnote_s_number_verifies_nothing():
    page = Passage("1", "Total ~~up to $500~~ $480<sup>2</sup>", {"source": "a.html"})
    found = ground([500, 2, 480], [page])
    assert [evidence.verified for evidence in found.values()] == [False, False, True]


def test_the_page_of_another_loader_s_document_counts_from_zero():
    page = Passage("1", "The bolt is steel.", {"source": "a.pdf", "page": 1})
    assert ground({"item": "bolt"}, [page])["item"].match.page == 2
