"""Workbooks: a table for each sheet."""

import re
import struct
import tracemalloc
from datetime import date, datetime, time, timedelta

import openpyxl
import pytest
import xlwt
from openpyxl.cell.rich_text import CellRichText, TextBlock
from openpyxl.cell.text import InlineFont
from openpyxl.comments import Comment
from openpyxl.drawing.image import Image as SheetPicture
from openpyxl.styles import Font

from interfaze_core.documents import Loader, LoadWarning
from tests.documents.convert.files import (
    SAMPLES,
    by_source,
    either_workbook,
    open_document,
    picture,
    result_of,
    seconds_to_load,
    texts,
    workbook,
)
from tests.documents.office import saved, with_part, zip_of

pytestmark = pytest.mark.usefixtures("fake")


@either_workbook
def test_cells_keep_what_their_format_shows(kind):
    shown = [
        ((123, "00000"), "00123"),
        ("007", "007"),
        ((12345678, "000\\-00\\-0000"), "012-34-5678"),
        ((2134, "[<=99999]00000;00000"), "02134"),
        ((42, '"INV-"0000'), "INV-0042"),
        ((0.075, "0.0%"), "7.5%"),
        ((0.07, "0%"), "7%"),
        ((-1234.5, "#,##0.00\\ [$€-407];[Red](#,##0.00)"), "-1234.50 €"),
        ((1.239, "0.00"), "1.239"),
        ((1500000, '0.0,,"M"'), "1500000"),
        ((0.00001, "0.00E+00"), "0.00001"),
        (0.1 + 0.2, "0.3"),
        (4006381333931, "4006381333931"),
        (0, "0"),
        (False, "FALSE"),
        ("a|b\nc", "a\\|b<br>c"),
        ((date(2027, 3, 4), "dd/mm/yy"), "2027-03-04"),
        ((datetime(2027, 3, 4, 9, 30), "dd/mm/yy hh:mm"), "2027-03-04 09:30:00"),
        ((time(9, 30), "hh:mm"), "09:30:00"),
        ((timedelta(hours=36) / timedelta(days=1), "[h]:mm"), "36:00:00"),
    ]
    cells = {(row, 1): value for row, (value, _) in enumerate([("Value", ""), *shown], 1)}
    [text] = texts(workbook(kind, cells))
    assert text.splitlines()[4:] == [f"| {expected} |" for _, expected in shown]


@either_workbook
def test_a_format_never_changes_what_a_number_means(kind):
    phone = "[<=9999999]###-####;(###) ###-####"
    shown = [
        ((5, '"Rs."#,##0.00'), "Rs. 5.00"),
        ((5, "[$S/.-280A]#,##0"), "S/. 5"),
        ((0.5, ".00"), "0.50"),
        ((5, '0" Dr";0" Cr"'), "5 Dr"),
        ((-5, '0" Dr";0" Cr"'), "-5 Cr"),
        ((-0.05, "+0%;-0%"), "-5%"),
        ((-5, "0;;"), "-5"),
        ((5551234, phone), "555-1234"),
        ((5551234567, phone), "(555) 123-4567"),
        ((46450.39583332, "dd/mm/yy hh:mm"), "2027-03-04 09:30:00"),
    ]
    cells = {(row, 1): value for row, (value, _) in enumerate([("Value", ""), *shown], 1)}
    assert texts(workbook(kind, cells))[0].splitlines()[4:] == [f"| {s} |" for _, s in shown]


@either_workbook
def test_values_stay_in_their_columns(kind):
    cells = {(3, 2): "Account", (3, 4): "Credit", (4, 2): "Rent", (4, 4): 950, (6, 3): 1}
    cells[(1048576, 16384) if kind == "xlsx" else (65536, 256)] = "Far"
    [passage] = Loader().passages(workbook(kind, cells, merged=(3, 2, 3, 3)))
    assert passage.metadata["title"] == "Rents"
    assert passage.text.splitlines() == [
        "# Rents",
        "",
        "| Account |  | Credit |  |  |",
        "| --- | --- | --- | --- | --- |",
        "| Rent |  | 950 |  |  |",
        "|  |  |  |  |  |",
        "|  | 1 |  |  |  |",
        "|  |  |  |  |  |",
        "|  |  |  |  | Far |",
    ]


def test_a_formula_with_no_saved_value_is_shown():
    with pytest.warns(LoadWarning, match="formulas"):
        assert "| 2 | =A1*2 |" in texts(workbook("xlsx", {(1, 1): 2, (1, 2): "=A1*2"}))[0]


def test_a_sheet_keeps_its_comments_and_text_boxes_and_a_scan_is_told():
    book = openpyxl.Workbook()
    book.active["B2"] = "Flat_x000D_\n4"
    book.active["B2"].comment = Comment("Paid\nlate", "Accounts")
    book.create_sheet("Scan").add_image(SheetPicture(picture()))
    book.create_sheet("Blank")
    box = b"<sp><txBody><p><r><t>Sig</t></r><r><t>ned</t></r></p></txBody></sp></wsDr>"
    path = "xl/drawings/drawing1.xml"
    result = result_of(with_part(saved(book), path, lambda xml: xml.replace(b"</wsDr>", box)))
    assert [passage.text for passage in result.passages] == [
        "# Sheet\n\n| Flat<br>4 |\n| --- |\n\n## Notes\n\n- B2: Paid late",
        "# Scan\n\n## Notes\n\n- Signed",
    ]
    assert "these sheets have little else: Scan." in result.warnings[0]


SHEET = "xl/worksheets/sheet2.xml"


@pytest.mark.parametrize(
    ("part", "old", "new"),
    [
        (SHEET, b"<sheetView ", b'<sheetView showZeroes="0" '),
        (SHEET, b'<c r="A1"', b'<c s="" r="A1"'),
        (SHEET, b"<pageMargins ", b'<pageMargins unknown="1" '),
        ("xl/styles.xml", b"</fills>", b"<fill/></fills>"),
        ("xl/workbook.xml", b"<workbookView ", b'<workbookView unknown="1" '),
        ("xl/_rels/workbook.xml.rels", b"sheet2.xml", b"Sheet2.XML"),
    ],
)
def test_what_excel_opens_is_not_called_damaged(part, old, new):
    def change(xml):
        assert old in xml
        return xml.replace(old, new)

    data = workbook("xlsx", {(1, 1): "Rate", (2, 1): (0.075, "0.0%")})
    assert texts(with_part(data, part, change)) == ["# Rents\n\n| Rate |\n| --- |\n| 7.5% |"]


@pytest.mark.parametrize(
    ("name", "end"),
    [
        ("strict.xlsx", "| Rent |\n| --- |"),
        ("items.xlsx", "| 1.01 |\n| --- |"),
        ("notes.xlsx", "## Notes\n\n- A1: Too high"),
    ],
)
def test_the_strict_format_a_numbered_item_and_a_thread_are_read(name, end):
    assert texts(SAMPLES / name)[0].endswith(end)


@either_workbook
def test_hidden_rows_columns_and_sheets_are_left_out_and_told(write, kind):
    rows = [["Flat", "Cost", "Rent"], ["Old", 1, 2], ["4B", 3, 950]]
    if kind == "xlsx":
        sheet = (book := openpyxl.Workbook()).active
        for row in rows:
            sheet.append(row)
        sheet.row_dimensions[2].hidden = sheet.column_dimensions["B"].hidden = True
        book.create_sheet("Draft").sheet_state = "hidden"
    else:
        sheet = (book := xlwt.Workbook()).add_sheet("Sheet")
        for index in range(9):
            sheet.write(*divmod(index, 3), rows[index // 3][index % 3])
        sheet.row(1).hidden = sheet.col(1).hidden = book.add_sheet("Draft").visibility = 1
    result = result_of(write("a", saved(book)))
    assert by_source(result) == {"a": "# Sheet\n\n| Flat | Rent |\n| --- | --- |\n| 4B | 950 |"}
    assert result.skipped == {"a/Draft": "hidden"}
    assert result.warnings == ["Sheet 'Sheet' has hidden rows or columns. Cells left out: 5."]


def test_a_cell_keeps_its_marks_and_its_link():
    sheet = (book := openpyxl.Workbook()).active
    mark = TextBlock(InlineFont(vertAlign="superscript"), "2")
    sheet.append([500, CellRichText("$480", mark), "Lease"])
    sheet["A1"].font, sheet["C1"].hyperlink = Font(strike=True), "https://example.com/a"
    row = "| ~~500~~ | $480<sup>2</sup> | [Lease](https://example.com/a) |"
    assert texts(saved(book))[0].splitlines()[2] == row


@pytest.mark.parametrize(
    ("formula", "shown"),
    [
        ('HYPERLINK("https://example.com/a?b&c","Lease")', "[Lease](https://example.com/a?b&c)"),
        ('HYPERLINK( "https://example.com/a", B1)', "[Lease](https://example.com/a)"),
        ('HYPERLINK("https://example.com/"&B1,"Lease")', "Lease"),
        ('IF(B1,HYPERLINK("https://example.com/a","Other"),"Lease")', "Lease"),
        ('HYPERLINK("#Rents!A9","Lease")', "Lease"),
    ],
)
def test_a_hyperlink_formula_keeps_an_address_that_is_written_out(formula, shown):
    def save_value(xml):
        cell = b'<c r="A1" t="str">\\1<v>Lease</v></c>'
        return re.sub(rb'<c r="A1">(<f>.*</f>).*</c>', cell, xml)

    data = workbook("xlsx", {(1, 1): f"={formula}"})
    assert f"| ={formula} |" in result_of(data).passages[0].text
    assert texts(with_part(data, SHEET, save_value)) == [f"# Rents\n\n| {shown} |\n| --- |"]


def test_an_opendocument_spreadsheet_is_not_rounded():
    def row(kind, value, shown, hidden=""):
        cell = f'<table:table-cell office:value-type="{kind}" office:value="{value}">'
        end = "</table:table-cell></table:table-row>"
        return f"<table:table-row {hidden}>{cell}<text:p>{shown}</text:p>{end}"

    rows = (
        row("float", 7, "007"),
        row("float", 1.239, "1.24"),
        row("float", 5, "5", 'table:visibility="collapse"'),
        row("float", 1234.567, "$1,234.57"),
        row("percentage", 0.075, "8%"),
    )
    table = f'<table:table table:name="Rents">{"".join(rows)}</table:table>'
    [passage] = result_of(open_document("spreadsheet", table)).passages
    assert passage.text == "# Rents\n\n| 007 |\n| --- |\n| 1.239 |\n| $1234.567 |\n| 7.5% |"


def test_one_long_string_in_many_cells_is_refused_in_little_memory():
    def change(xml):
        cells = b'<row><c t="s"><v>0</v></c></row>' * 15_000
        return xml.split(b"<row")[0] + cells + xml.split(b"</row>")[1]

    space = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
    strings = f'<sst xmlns="{space}"><si><t>{"word " * 6400}</t></si></sst>'
    data = with_part(workbook("xlsx", {(1, 1): 1}), SHEET, change)
    data = with_part(data, "xl/sharedStrings.xml", lambda _: strings)
    tracemalloc.start()
    try:
        assert "limit of 20,000,000 characters" in str(result_of(data).error)
        assert tracemalloc.get_traced_memory()[1] < 60 * 2**20
    finally:
        tracemalloc.stop()


def test_a_cell_in_a_very_far_row_takes_no_time():
    near, far = b'<row r="2"><c r="A2"', b'<row r="100000000"><c r="A100000000"'
    data = workbook("xlsx", {(1, 1): 1, (2, 1): 950})
    data = with_part(data, SHEET, lambda xml: xml.replace(near, far))
    assert texts(data)[0].endswith("|  |\n| 950 |")
    assert seconds_to_load(data) < 2


def binary_workbook(*, hidden):
    """Return an XLSB file with one column of two numbers."""

    def record(kind, data=b""):
        return (
            bytes([kind] if kind < 128 else [kind & 127 | 128, kind >> 7])
            + bytes([len(data)])
            + data
        )

    def string(text):
        return struct.pack("<I", len(text)) + text.encode("utf-16-le")

    def row(number, value, flags):
        header = struct.pack("<IIHHBI", number, 0, 300, flags, 0, 0)
        return record(0, header) + record(5, struct.pack("<IId", 0, 0, value))

    def links(kind, target):
        base = "http://schemas.openxmlformats.org"
        link = f'Id="rId1" Type="{base}/officeDocument/2006/relationships/{kind}" Target="{target}"'
        space = f"{base}/package/2006/relationships"
        return f'<Relationships xmlns="{space}"><Relationship {link}/></Relationships>'

    entry = record(156, struct.pack("<II", 0, 1) + string("rId1") + string("Rents"))
    cells = row(0, 1.239, 0) + row(1, 950, 0x1000 * hidden)
    size = record(148, struct.pack("<4I", 0, 1, 0, 0))
    return zip_of(
        {
            "_rels/.rels": links("officeDocument", "xl/workbook.bin"),
            "xl/_rels/workbook.bin.rels": links("worksheet", "worksheets/sheet1.bin"),
            "xl/workbook.bin": record(131)
            + record(143)
            + entry
            + record(144)
            + record(157, bytes(26))
            + record(132),
            "xl/worksheets/sheet1.bin": record(129)
            + size
            + record(145)
            + cells
            + record(146)
            + record(130),
        }
    )


@pytest.mark.parametrize("hidden", [False, True])
def test_a_binary_workbook_is_read_and_a_hidden_row_is_told(hidden):
    result = result_of(binary_workbook(hidden=hidden))
    assert result.passages[0].text == "# Rents\n\n| 1.239 |\n| --- |\n| 950 |"
    assert ["hidden rows" in warning for warning in result.warnings] == [True] * hidden
