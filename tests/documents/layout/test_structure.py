"""A page's text is Markdown, and its structure costs no content."""

import io
import random
import re
from collections import Counter

import pytest
from reportlab.lib.styles import getSampleStyleSheet
from reportlab.platypus import PageBreak, Paragraph, SimpleDocTemplate, Table

from interfaze_core.documents import Loader
from tests.documents.layout.scans import STORIES, hosted, lines_in, plain, scan, shuffled, typed
from tests.documents.reading import PdfReading
from tests.documents.service import ocr, section

STATEMENT = """
    Date    Details                  Debit     Credit     Balance
    03 Mar  Rent                    950.00               1,050.00
    04 Mar  Salary                           2,400.00    3,450.00
    07 Mar  Card payment to          12.50               3,437.50
            the corner shop
    09 Mar  Refund                              12.50    3,450.00
"""
STATEMENT_TABLE = """\
| Date | Details | Debit | Credit | Balance |
| --- | --- | --- | --- | --- |
| 03 Mar | Rent | 950.00 |  | 1,050.00 |
| 04 Mar | Salary |  | 2,400.00 | 3,450.00 |
| 07 Mar | Card payment to the corner shop | 12.50 |  | 3,437.50 |
| 09 Mar | Refund |  | 12.50 | 3,450.00 |"""


@pytest.mark.parametrize("degrees", [0, 3, 90])
@pytest.mark.parametrize("style", [{}, {"words": False}], ids=str)
def test_empty_and_wrapped_cells_stand_in_their_columns(read, degrees, style):
    assert read(scan(shuffled(typed(STATEMENT)), degrees, **style)) == [STATEMENT_TABLE]


def test_rows_of_values_get_no_header(read):
    page = typed("""
        Bolts      12     3.00
        Nuts|M4    40     1.50
    """)
    rows = "| Bolts | 12 | 3.00 |\n| Nuts\\|M4 | 40 | 1.50 |"
    assert read(scan(page)) == [f"|  |  |  |\n| --- | --- | --- |\n{rows}"]


def test_a_header_over_several_columns_keeps_its_own_row(read):
    page = typed("""
                       Three months ended
                       2024          2023
        Revenue     $  4,210      $  3,950
        Net loss       (120)         (310)
    """)
    [text] = read(scan(page))
    assert text.splitlines() == [
        "|  | Three months ended |  |",
        "| --- | --- | --- |",
        "|  | 2024 | 2023 |",
        "| Revenue | $ 4,210 | $ 3,950 |",
        "| Net loss | (120) | (310) |",
    ]


def test_a_currency_sign_shares_the_cell_of_a_negative_amount(read):
    page = typed("""
        Item             Net
        Losses     $      (27)
        Gains              229
        Balance    $       202
    """)
    assert read(scan(page))[0].splitlines()[2:] == [
        "| Losses | $ (27) |",
        "| Gains | 229 |",
        "| Balance | $ 202 |",
    ]


def test_another_header_starts_another_table(read):
    page = typed("""
                       2024
                   North    South
        Shoes      3,236    1,982
        Shirts     1,693    1,136
        The year before was better:
                       2023
                   North    South
        Shoes      3,757    2,186
        Shirts     1,668    1,200
    """)
    first, between, second = read(scan(page))[0].split("\n\n")
    assert between == "The year before was better:"
    assert re.findall(r"202\d|3,\d+", first) == ["2024", "3,236"]
    assert re.findall(r"202\d|3,\d+", second) == ["2023", "3,757"]


@pytest.mark.parametrize(
    "page",
    [
        """
        Date      Details        Debit     Credit
        02 Mar    Rent          950.00
        03 Mar    Tesco          12.00
                  eBay refund               45.00
        04 Mar    Coffee          3.50
        """,
        """
        Name      Role       City
        alice     admin      Paris
        bob       editor     Rome
        """,
        """
        Item        Small     Large
        Box          2.00      3.00
        Delivery     Free      Free
        Total        2.00      3.00
        """,
    ],
)
def test_each_printed_row_stays_one_row_of_one_table(read, page):
    [text] = read(scan(typed(page)))
    assert plain(text) == plain(page)
    assert text.count("\n") == page.strip().count("\n") + 1


def test_a_citation_at_the_start_of_a_line_starts_no_list(read):
    lines = [
        "This was first shown by Lozano et al.",
        "[92] and has been shown again by many",
        "others since then.",
    ]
    assert read(scan(typed("\n".join(lines)))) == [" ".join(lines)]


def test_a_scan_has_headings_paragraphs_and_lists(read):
    page = typed("""
        2.1 Duties of the Tenant

        The tenant shall keep the garden tidy and
        shall not cut down any of the trees in it
        without asking first.

        • Bins go out on Monday night and come in
          by noon on the next day.
        • No pets.
    """)
    assert read(scan(page)) == [
        "### 2.1 Duties of the Tenant\n\n"
        "The tenant shall keep the garden tidy and shall not cut down any of the trees in it "
        "without asking first.\n\n"
        "- Bins go out on Monday night and come in by noon on the next day.\n"
        "- No pets."
    ]


def test_an_address_keeps_its_lines(read):
    address = "Acme Lettings Ltd\n12 Mill Lane\nLeeds LS1 4AB"
    assert read(scan(typed(address))) == [address]


@pytest.mark.parametrize(
    ("end", "start", "whole"),
    [
        ("knowl-", "edge", "knowledge"),
        ("knowl\u00ad", "edge", "knowledge"),
        ("self-", "help", "self-help"),
        ("co-", "signer", "co-signer"),
        ("Anglo-", "Saxon", "Anglo-Saxon"),
        ("pre-", "and", "pre- and"),
        ("jane-", "doe@example.com", "jane-doe@example.com"),
        ("my-", "server.example.com", "my-server.example.com"),
        ("INV-", "2024-001", "INV-2024-001"),
    ],
)
def test_a_word_that_was_hyphenated_is_whole(read, end, start, whole):
    first, last = "The co-signer of this lease has full", "of all that it says in it."
    assert read(scan(typed(f"{first} {end}\n{start} {last}"))) == [f"{first} {whole} {last}"]


@pytest.mark.parametrize("line", ["# of items 3", "> 5 days late", "| signed", "```", "-----"])
def test_printed_marks_do_not_become_markdown(read, line):
    assert read(scan(typed(f"Paid\n{line}"))) == [f"Paid\n\\{line}"]


def test_the_service_s_lines_are_trusted_where_many_words_have_no_box(read):
    lines = lines_in(scan([("TOTAL 174,600", 0, 0), ("CASH 200,000", 0, 24)]))
    lines += lines_in(scan([("CHANGE 25,400", 200, 26)]))
    for line in lines[1:]:
        del line["words"][1]["bounds"]
    assert read(hosted(lines)) == ["TOTAL 174,600\nCASH 200,000\nCHANGE 25,400"]


@pytest.mark.parametrize("in_section", [True, False])
def test_markdown_from_the_hosted_service_is_kept(read, in_section):
    markdown = f"## Statement\n\n{STATEMENT_TABLE}"
    lines = lines_in(scan(typed(f"    Statement\n{STATEMENT}")))
    text = markdown if in_section else "\n".join(line["text"] for line in lines)
    assert read(ocr({"text": text, "lines": lines}, extracted_text=markdown)) == [markdown]


def test_a_running_header_is_kept_and_is_no_heading(read):
    pages = [f"Acme Lettings Report\n{story[:50]}\n{story[50:95]}." for story in STORIES]
    result = ocr(*(section(text, n) for n, text in enumerate(pages, 1)), total_pages=3)
    assert [text.splitlines()[0] for text in read(result)] == ["Acme Lettings Report"] * 3


@pytest.mark.parametrize("seed", range(30))
def test_every_word_is_written_once(read, seed):
    chance = random.Random(seed)
    numbered = (
        chance.choice(["rent{}", "Flat{}", "{}.50", "{}", "({})"]).format(n) for n in range(9999)
    )
    cells = [
        (" ".join(next(numbered) for _ in range(chance.randint(1, 4))), left, 24 * row + jitter)
        for row in range(25)
        for left in range(0, 1200, chance.choice([300, 400, 400]))
        if (jitter := chance.choice([0, 0, 0, 0, 3, 12, None])) is not None
    ]
    [text] = read(scan(shuffled(cells), chance.choice([0, 2, -5])))
    assert Counter(" ".join(plain(text)).split()) == Counter(w for c in cells for w in c[0].split())


@pytest.mark.parametrize("text_layer", [True, False])
def test_a_typeset_report_reads_as_it_was_written(fake, text_layer):
    styles, file = getSampleStyleSheet(), io.BytesIO()
    rows = [line[2:-2].split(" | ") for line in STATEMENT_TABLE.splitlines() if "---" not in line]
    rows[3][1] = Paragraph(rows[3][1], styles["Normal"])
    story = [
        Paragraph("Yearly report", styles["Title"]),
        Paragraph(" ".join(STORIES), styles["Normal"]),
        Paragraph("Payments", styles["Heading2"]),
        Table(rows, colWidths=90, style=[("ALIGN", (2, 0), (-1, -1), "RIGHT")]),
        PageBreak(),
    ]
    SimpleDocTemplate(file).build(story)
    fake.script(PdfReading())
    [page] = Loader(text_layer=text_layer).passages(file.getvalue())
    assert re.sub("#+", "#", page.text).split("\n\n") == [
        "# Yearly report",
        " ".join(STORIES),
        "# Payments",
        STATEMENT_TABLE,
    ]
