"""What is read here, with no request: slides, workbooks, web pages and books."""

import io
import random
import sys
import zipfile
from datetime import date, datetime, time, timedelta

import openpyxl
import pytest
import xlwt
from PIL import Image
from pptx import Presentation
from pptx.chart.data import CategoryChartData, XyChartData
from pptx.enum.chart import XL_CHART_TYPE

from interfaze_core.documents import Loader, LoadWarning
from tests.documents.office import epub_of, saved, with_part, zip_of
from tests.documents.service import bytes_in

pytestmark = pytest.mark.usefixtures("fake")


def result_of(source, **options):
    [result] = Loader(continue_on_error=True, max_retries=0, **options).results(source)
    return result


def texts(source, **options):
    return [passage.text for passage in Loader(**options).passages(source)]


def deck():
    slides = (presentation := Presentation()).slides
    first, second, third = (slides.add_slide(presentation.slide_layouts[5]) for _ in range(3))
    first.shapes.title.text = "Rents"
    first.shapes.add_group_shape().shapes.add_textbox(0, 900, 9, 9).text = "Below"
    first.shapes.add_textbox(0, 100, 9, 9).text = "Above"
    first.notes_slide.notes_text_frame.text = "Speak slowly"
    table = second.shapes.add_table(2, 2, 0, 0, 99, 99).table
    for index, text in enumerate(["Flat", "Rent", "4B|C", "950"]):
        table.cell(*divmod(index, 2)).text = text
    bars, dots = CategoryChartData(), XyChartData()
    bars.categories = [date(2027, 1, 1), date(2027, 2, 1)]
    bars.add_series("Paid", [None, 2.5])
    dots.add_series("Size").add_data_point(3, 40)
    third.shapes.add_chart(XL_CHART_TYPE.COLUMN_CLUSTERED, 0, 0, 9, 9, bars)
    third.shapes.add_chart(XL_CHART_TYPE.XY_SCATTER, 0, 50, 9, 9, dots)
    return saved(presentation)


def workbook(kind, cells, merged=None):
    """`cells` maps a row and a column, counted from 1, to a value or a value and its format."""
    book = openpyxl.Workbook() if kind == "xlsx" else xlwt.Workbook()
    sheet = book.create_sheet("Rents") if kind == "xlsx" else book.add_sheet("Rents")
    for (row, column), given in cells.items():
        value, form = given if isinstance(given, tuple) else (given, "General")
        if kind == "xlsx":
            sheet.cell(row, column, value).number_format = form
        else:
            sheet.write(row - 1, column - 1, value, xlwt.easyxf(num_format_str=form))
    if merged:
        top, left, bottom, right = merged
        if kind == "xlsx":
            sheet.merge_cells(None, top, left, bottom, right)
        else:
            sheet.merge(top - 1, bottom - 1, left - 1, right - 1)
    return saved(book)


either_workbook = pytest.mark.parametrize("kind", ["xlsx", "xls"])


async def test_each_slide_is_a_document(fake, load, write):
    loaded = await load(write("a.pptx", deck()))
    assert [text for text, _ in loaded] == [
        "# Rents\n\nAbove\n\nBelow\n\n## Notes\n\nSpeak slowly",
        "| Flat | Rent |\n| --- | --- |\n| 4B\\|C | 950 |",
        "|  | Paid |\n| --- | --- |\n| 2027-01-01 |  |\n| 2027-02-01 | 2.5 |\n\n"
        "|  | Size |\n| --- | --- |\n| 3 | 40 |",
    ]
    assert loaded[0][1] == {
        "source": "a.pptx",
        "page_label": "1",
        "total_pages": 3,
        "title": "Rents",
    }
    assert [m["page_label"] for _, m in await load("a.pptx", pages="2-")] == ["2", "3"]
    assert fake.requests == []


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


def test_html_becomes_markdown_and_nothing_is_fetched(fake, write):
    page = f"""<title>Flats</title><style>p {{}}</style><script>alert(1)</script>
    <h1>To_let</h1><p>40 m<sup>2</sup> <img src="{fake.base_url}/a.png" alt="plan">
    <table><tr><td>Floor<td>Flat<tr><td rowspan=2>4<td>A|B<tr><td>C<td>new</table>"""
    [passage] = Loader().passages(write("a.html", page.encode()))
    assert passage.text == (
        "# To_let\n\n40 m<sup>2</sup> plan\n\n"
        "| Floor | Flat |  |\n| --- | --- | --- |\n| 4 | A\\|B |\n|  | C | new |"
    )
    assert (passage.metadata["title"], fake.requests) == ("Flats", [])


@pytest.mark.parametrize(
    ("declared", "encoding", "text"),
    [
        ("<meta charset=koi8-r>", "koi8_r", "Да"),
        ('<meta http-equiv="Content-Type" content="text/html; charset=gb2312">', "gbk", "镕基"),
        ("<meta charset='iso-8859-1'>", "cp1252", "5 € café"),
        ("<meta charset=windows-1252>", "utf-8", "café"),
        ("<meta charset=utf-8>", "cp1251", "Арендатор обязуется вносить плату до пятого числа."),
        ("<meta charset=nonsense>", "utf-16", "café"),
    ],
)
def test_html_is_read_in_its_charset(write, declared, encoding, text):
    assert texts(write("a.htm", f"{declared}<p>{text}".encode(encoding))) == [text]


def test_deeply_nested_html_keeps_its_text(write):
    assert texts(write("a.html", b"<div>" * 3000 + b"Deep" + b"</div>" * 3000 + b"End")) == [
        "Deep\nEnd"
    ]


def test_a_book_is_read_in_the_order_of_its_spine():
    book = epub_of({"a": "<p>Last</p>", "b": "<h1>Début</h1>"}, order="ba")
    assert [(p.metadata["page_label"], p.text) for p in Loader().passages(book)] == [
        ("1", "# Début"),
        ("2", "Last"),
    ]
    result = result_of(epub_of({"a": "Only"}, order="ab"))
    assert (len(result.passages), "does not hold it" in str(result.error)) == (1, True)


@pytest.mark.parametrize(
    ("build", "part", "word"),
    [
        (deck, "ppt/slides/slide1.xml", b"Above"),
        (lambda: workbook("xlsx", {(1, 1): 1234}), "xl/worksheets/sheet2.xml", b"1234"),
        (lambda: epub_of({"a": "Word"}, "a"), "b/text/a .xhtml", b"Word"),
    ],
)
def test_no_entity_is_resolved(write, tmp_path, build, part, word):
    secret = tmp_path / write("secret.txt", b"8675309")

    def change(markup):
        doctype = f'<!DOCTYPE x [<!ENTITY e SYSTEM "{secret.as_uri()}">]>'.encode()
        assert word in markup
        return doctype + markup.rpartition(b"?>")[2].replace(word, b"&e;")

    result = result_of(with_part(build(), part, change))
    assert result.passages or result.error
    assert "8675309" not in f"{result.passages} {result.error}"


@pytest.mark.parametrize("name", ["a.pptx", "a.xlsx", "a.epub", "a.zip"])
def test_a_damaged_file_says_so(write, name):
    assert "damaged" in str(result_of(write(name, deck()[:5000])).error)


def test_without_the_extra_a_folder_still_loads(write, monkeypatch):
    write("in/a.pptx", deck())
    write("in/b.txt", b"Notes")
    monkeypatch.setitem(sys.modules, "pptx", None)
    monkeypatch.setitem(sys.modules, "markdownify", None)
    assert len(list((loader := Loader()).passages("in"))) == 1
    assert "interfaze-core[office]" in loader.skipped["in/a.pptx"]
    assert "interfaze-core[office]" in str(result_of("in/a.pptx").error)
    with pytest.warns(LoadWarning, match="with its markup"):
        assert texts(write("a.html", b"<p>Hi")) == ["<p>Hi"]


@pytest.mark.parametrize(
    ("key", "name", "data"),
    [
        ("application/pdf", "scan", b"%PDF-1.7 "),
        ("image/jpg", "a.jpeg", b"\xff\xd8\xff\xe0"),
        ("application/postscript", "a.ps", b"%!PS"),
        ("text/x-python", "a.py", b"print(1)"),
        (".dwg", "a.DWG", b"AC10\0\1"),
    ],
)
def test_the_user_s_converter_comes_first(fake, write, key, name, data):
    write(f"in/{name}", data)
    write("in/z.txt", b"Notes")
    assert texts("in", converters={key: bytes.hex}) == [data.hex(), "Notes"]
    assert texts("in", converters={key: lambda _: iter("ab")}) == ["a", "b", "Notes"]
    assert "gave a NoneType" in str(result_of(f"in/{name}", converters={key: lambda _: None}).error)
    assert fake.requests == []


@pytest.mark.parametrize(("limit", "said"), [(1_500_000, "made smaller"), (9000, "1 of its pict")])
def test_a_word_file_over_the_limit_is_made_to_fit(fake, limit, said):
    noise = Image.frombytes("L", (4000, 500), random.Random(0).randbytes(2_000_000))
    noise.save(photo := io.BytesIO(), "PNG")
    parts = {"word/document.xml": "<text/>", "word/media/a.png": photo.getvalue()}
    with pytest.warns(LoadWarning, match=said):
        texts(zip_of(parts), max_file_bytes=limit)
    with zipfile.ZipFile(io.BytesIO(bytes_in(fake.requests[0]))) as sent:
        assert sent.read("word/document.xml") == b"<text/>"
        Image.open(io.BytesIO(sent.read("word/media/a.png"))).load()
