"""A page's text: rows rebuilt from boxes, and Markdown cut into pages."""

import cmath
import math
import random
import re
import textwrap

import pytest

from interfaze_core.documents import Loader
from tests.documents.service import ocr, pdf_of, ran, section
from tests.support.samples import PNG

CORNERS = ("top_left", "top_right", "bottom_right", "bottom_left")
ITEMS = [(f"ITEM NUMBER {name}", f"{cost}.50") for cost, name in enumerate("ABCDEFGHIJKL", 1)]
ROWS = [" ".join(item) for item in ITEMS]
STORIES = [
    "The tenant shall keep the garden tidy and shall not cut down any of the trees without asking "
    "first. Bins go out on Monday night and come back in by noon on the next day.",
    "The landlord looks after the roof, the walls and the drains, and mends the boiler within "
    "three days of being told that it has failed, at no cost to anyone else.",
    "Either side may end this lease by giving two months of notice in writing, sent by post to "
    "the address that stands at the top of the first page.",
]
COLUMNS = [textwrap.wrap(story, 36) for story in STORIES]


@pytest.fixture
def read(fake, write):
    def read(result):
        total = result.get("total_pages")
        name = write("file.pdf", pdf_of(total)) if total else write("scan.png", PNG)
        fake.script(lambda request: ran("ocr", result))
        return [passage.text for passage in Loader(max_retries=0).passages(name)]

    return read


def scan(cells, degrees=0, *, curl=0, upright=False, words=True, mirrored=False):
    """Each cell is a line: text, left and top. A character is 10 pixels wide and 20 high."""

    def box(left, right, top):
        if mirrored:
            left, right = 1000 - right, 1000 - left
        flat = [(left, top), (right, top), (right, top + 20), (left, top + 20)]
        turn = cmath.rect(1, math.radians(degrees))
        points = [complex(x, y + curl * math.sin(x / 250)) * turn for x, y in flat]
        xs, ys = [round(p.real) + 2000 for p in points], [round(p.imag) + 2000 for p in points]
        if upright:
            return {
                "top_left": {"x": min(xs), "y": min(ys)},
                "bottom_right": {"x": max(xs), "y": max(ys)},
            }
        return {name: {"x": x, "y": y} for name, x, y in zip(CORNERS, xs, ys, strict=True)}

    lines = [
        {
            "text": " ".join(text.split()),
            "bounds": box(left, left + 10 * len(text), top),
            "words": [
                {"text": at[0], "bounds": box(left + 10 * at.start(), left + 10 * at.end(), top)}
                for at in re.finditer(r"\S+", text if words else "")
            ],
        }
        for text, left, top in cells
    ]
    return hosted(lines)


def hosted(lines):
    return ocr({"text": "\n".join(line["text"] for line in lines), "lines": lines})


def lines_in(result):
    return result["sections"][0]["lines"]


def table(rows, lefts=(0, 500), top=0):
    return [
        (text, left, top + 24 * index)
        for index, row in enumerate(rows)
        for text, left in zip(row, lefts, strict=True)
    ]


def prose(columns, top=0, stagger=0):
    return [
        (text, 390 * column, top + 24 * index + stagger * column)
        for column, texts in enumerate(columns)
        for index, text in enumerate(texts)
    ]


def shuffled(cells):
    return random.Random(0).sample(cells, len(cells))


@pytest.mark.parametrize("degrees", [0, 3, -8, 30, 90, 180, 272])
@pytest.mark.parametrize("style", [{}, {"words": False}, {"curl": 15}], ids=str)
def test_a_price_stands_on_the_row_of_its_item(read, degrees, style):
    assert read(scan(shuffled(table(ITEMS)), degrees, **style)) == ["\n".join(ROWS)]


@pytest.mark.parametrize("degrees", [4, -4, 90, 270])
def test_tilt_is_found_from_upright_boxes(read, degrees):
    assert read(scan(shuffled(table(ITEMS)), degrees, upright=True)) == ["\n".join(ROWS)]


def test_a_price_that_ocr_put_on_the_wrong_line_is_moved(read):
    lines = lines_in(scan(table(ITEMS), 3))
    item, price = lines[0], lines.pop(3)
    item.update(text=f"{item['text']} {price['text']}", words=item["words"] + price["words"])
    assert read(hosted(lines)) == ["\n".join(ROWS)]


@pytest.mark.parametrize(
    "rows",
    [
        [(f"Repair of the roof at {n}", f"Paid by bank transfer {n}", "") for n in "ABCDE"],
        [
            (f"we paid for the repair of roof {n}", f"and it was done by firm {n}", "12.50")
            for n in "AB"
        ],
        [(f"The full cost of the repair of roof {n}", "", f"{n}2.50 EUR") for n in "12345"],
    ],
)
def test_a_table_of_phrases_is_read_in_rows(read, rows):
    cells = [cell for cell in table(rows, (0, 400, 800)) if cell[0]]
    expected = "\n".join(" ".join(filter(None, row)) for row in rows)
    assert read(scan(shuffled(cells), 2)) == [expected]


@pytest.mark.parametrize("count", [2, 3])
@pytest.mark.parametrize(("degrees", "stagger"), [(0, 0), (4, 0), (-3, 12), (90, 7)])
def test_columns_of_prose_are_read_one_after_the_other(read, count, degrees, stagger):
    heading = "Terms of the lease of flat 4B " * (count - 1) + "in the old mill by the river"
    cells = [(heading, 100, 0), *prose(COLUMNS[:count], 40, stagger), *table(ITEMS, top=220)]
    expected = [heading, *(text for column in COLUMNS[:count] for text in column), *ROWS]
    assert read(scan(shuffled(cells), degrees)) == ["\n".join(expected)]


def test_lines_that_ocr_ran_across_a_gutter_are_parted(read):
    left, right = COLUMNS[0][:4], COLUMNS[1][:4]
    rows = [(one.ljust(39) + other,) for one, other in zip(left, right, strict=True)]
    assert read(scan(table(rows, [0]), 2)) == ["\n".join(left + right)]


def test_a_header_and_a_footer_stay_outside_the_columns(read):
    margins = table([("Lease", "Draft")], top=0) + table([("Signed by both", "Copy")], top=400)
    expected = ["Lease Draft", *COLUMNS[0], *COLUMNS[1], "Signed by both Copy"]
    assert read(scan(margins + prose(COLUMNS[:2], 100))) == ["\n".join(expected)]


def test_text_that_is_in_order_keeps_its_spacing(read):
    result = scan(prose(COLUMNS[:2]), 2)
    text = "\n\n".join("  \n".join(column) for column in COLUMNS[:2])
    assert read(ocr({"text": text, "lines": lines_in(result)})) == [text]


def test_what_has_no_box_is_kept(read):
    lines = lines_in(scan(table(ITEMS[:2])[::-1], 3))
    del lines[1]["words"][1]["bounds"]
    lines[3]["words"] = [{"text": word["text"]} for word in lines[3]["words"]]
    lines = [{"text": "Shop"}, *lines[:2], {"text": "on offer"}, *lines[2:]]
    text = "\n".join([*(line["text"] for line in lines), "Thank you"])
    expected = ["Shop", *ROWS[:2], "on offer", "Thank you"]
    assert read(ocr({"text": text, "lines": lines})) == ["\n".join(expected)]


@pytest.mark.parametrize("size", [0, 1e-300, 20, 1e300])
def test_boxes_that_say_nothing_leave_the_text_alone(read, size):
    box = {"top_left": {"x": 0, "y": 0}, "bottom_right": {"x": size * 9, "y": size}}
    assert read(hosted([{"text": row, "bounds": box} for row in ROWS])) == ["\n".join(ROWS)]


def test_a_tick_box_stays_beside_its_label(read):
    cells = [("Pets allowed", 25, 0), ("Smoking allowed", 25, 24), ("[x]", 10, 1), ("yes", 300, 0)]
    assert read(scan(cells, 2)) == ["[x] Pets allowed yes\nSmoking allowed"]


@pytest.mark.parametrize("degrees", [0, 4, 90])
def test_hebrew_rows_run_from_the_right(read, degrees):
    rows = [("שכר דירה חודשי", "950"), ("חשבון מים וחשמל", "120"), ("סך הכל", "1070")]
    result = scan(shuffled(table(rows)), degrees, mirrored=True)
    assert read(result) == ["\n".join(map(" ".join, rows))]


def test_chinese_gains_no_spaces(read):
    rows = [("每 月 房 租", "950"), ("水 电 费", "120")]
    lines = lines_in(scan(table(rows)[::-1], 3))
    lines = [line | {"text": line["text"].replace(" ", "")} for line in lines]
    assert read(hosted(lines)) == ["每月房租 950\n水电费 120"]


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
def test_markdown_is_cut_at_its_pages(read, pages, margins):
    assert read(self_hosted(pages, **margins)) == list(map(markdown_of, pages))


@pytest.mark.filterwarnings("ignore:.*returned nothing")
@pytest.mark.parametrize("footer", ["", "Page {}"])
def test_blank_pages_do_not_shift_the_cut(read, footer):
    texts = read(self_hosted([[], [TABLE], *[[]] * 9, [CLAUSES], []], footer=footer))
    assert [text for text in texts if not text.startswith("Page")] == [TABLE[0], CLAUSES[0]]


def test_a_header_that_no_other_page_has_is_kept(read):
    result = self_hosted([[TABLE]], header="Invoice 20417", footer="Pay to account 5512")
    assert read(result) == [f"Invoice 20417\n\n{TABLE[0]}\n\nPay to account 5512"]


def test_a_page_that_the_markdown_lacks_keeps_its_plain_text(read):
    story = "\n".join(COLUMNS[0] + COLUMNS[1])
    result = self_hosted([[TABLE], [("# Garden", f"Garden\n{story}")], [CLAUSES]])
    assert read(result) == [TABLE[0], f"Garden\n{story}", CLAUSES[0]]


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


@pytest.mark.parametrize(
    ("story", "mirrored"),
    [("租客应当保持花园整洁未经房东同意不得砍伐", False), ("השוכר ישמור על הגינה נקייה", True)],
    ids=["chinese", "hebrew"],
)
def test_columns_of_other_scripts_are_not_woven(read, story, mirrored):
    columns = [[story[:-1] + letter for letter in part] for part in (story[:4], story[6:10])]
    result = scan(shuffled(prose(columns)), 3, mirrored=mirrored)
    assert read(result) == ["\n".join(columns[0] + columns[1])]
