"""Markdown from the service is kept, and cut into its pages."""

import pytest

from tests.documents.layout.scans import COLUMNS, STORIES
from tests.documents.service import ocr, section

TABLE = (
    "<table><tr><td>Item</td><td>Debit</td><td>Credit</td></tr>"
    "<tr><td>Rent &amp; rates</td><td></td><td>950</td></tr></table>",
    "Item Debit Credit Rent & rates 950",
)
CLAUSES = ("1. Pay on time.\n2. Keep *no* pets.", "Pay on time.\nKeep no pets.")
TITLE = ("# Acme Lettings", "Acme Lettings")
NAME = ("Acme Lettings", "Acme Lettings")
SUM = ("Rent < 1,000 and deposit > 500", "Rent < 1,000 and deposit > 500")
CHINESE = ("## 租赁合同\n\n1. 每月支付房租。", "租赁合同\n每月支付房租。")


def self_hosted(pages, header="", footer=""):
    """Each page is a list of blocks, and each block its Markdown and its plain text."""
    texts = ["\n".join([header, *(plain for _, plain in page), footer]).strip() for page in pages]
    sections = [section(text.format(n), n) for n, text in enumerate(texts, 1)]
    markdown = "\n\n".join(block for page in pages for block, _ in page)
    return ocr(*sections, total_pages=len(pages), extracted_text=markdown)


def markdown_of(page):
    return "\n\n".join(block for block, _ in page)


@pytest.mark.parametrize(
    "margins",
    [{}, {"header": "Acme Lettings"}, {"footer": "Acme Lettings\nPage {}"}],
    ids=["bare", "header", "footer"],
)
@pytest.mark.parametrize(
    "pages",
    [
        [[TITLE, CLAUSES, TABLE], [TABLE, SUM], [CHINESE]],
        [[CLAUSES, TABLE]] * 7,
        [[TABLE, TABLE], [TABLE], [TABLE, TABLE, TABLE], [TABLE]],
        [[CLAUSES], [TITLE, TABLE], [NAME, SUM], [TABLE]],
        [[CLAUSES, NAME], [TABLE, TITLE], [SUM, TABLE]],
    ],
    ids=["tables at the ends", "like pages", "like blocks", "name first", "name last"],
)
def test_markdown_is_cut_at_its_pages_and_gets_their_margins_back(read, pages, margins):
    header, footer = (margins.get(end, "").splitlines() for end in ("header", "footer"))
    expected = ["\n\n".join([*header, markdown_of(page), *footer]) for page in pages]
    texts = read(self_hosted(pages, **margins))
    assert texts == [text.format(number) for number, text in enumerate(expected, 1)]


@pytest.mark.filterwarnings("ignore:.*returned nothing")
@pytest.mark.parametrize("footer", ["", "Page {}"])
def test_blank_pages_do_not_shift_the_cut(read, footer):
    texts = read(self_hosted([[], [TABLE], *[[]] * 9, [CLAUSES], []], footer=footer))
    bodies = [text.partition("Page")[0].strip() for text in texts]
    assert list(filter(None, bodies)) == [TABLE[0], CLAUSES[0]]


def test_a_header_that_no_other_page_has_is_kept(read):
    result = self_hosted([[TABLE]], header="Invoice 20417", footer="Pay to account 5512")
    assert read(result) == [f"Invoice 20417\n\n{TABLE[0]}\n\nPay to account 5512"]


def test_a_page_that_the_markdown_lacks_is_laid_out_from_its_boxes(read):
    story = "\n".join(COLUMNS[0] + COLUMNS[1])
    result = self_hosted([[TABLE], [("# Garden", f"Garden\n{story}")], [CLAUSES]])
    garden = f"#### Garden\n\n{STORIES[0]}\n{STORIES[1]}"
    assert read(result) == [TABLE[0], garden, CLAUSES[0]]


def test_markdown_that_no_page_has_is_kept(read):
    pages = [[TABLE, ("![A plan of the flat](plan.png)", "")], [("# Terms", ""), CLAUSES]]
    assert read(self_hosted(pages)) == list(map(markdown_of, pages))


def test_a_word_file_keeps_its_markdown(read):
    blocks = [TITLE, ("1. Pay.", "Pay."), ("2. Pay.", "Pay."), TABLE, SUM]
    sections = [{"text": plain} for _, plain in blocks]
    assert read(ocr(*sections, extracted_text=markdown_of(blocks))) == [markdown_of(blocks)]


def test_a_word_file_keeps_a_list_that_spans_paragraphs(read):
    blocks = [TITLE, CLAUSES, TABLE]
    sections = [{"text": text} for _, plain in blocks for text in plain.splitlines()]
    (text,) = read(ocr(*sections, extracted_text=markdown_of(blocks)))
    assert text.split() == markdown_of(blocks).split()


def test_a_note_in_the_margin_does_not_cost_a_page_its_markdown(read):
    result = self_hosted([[TITLE, CLAUSES, SUM, TABLE, CHINESE]])
    first = result["sections"][0]
    first["text"] = first["text"].replace("Item", "Checked by the agent\nItem")
    assert read(result) == [result["extracted_text"] + "\n\nChecked by the agent"]
