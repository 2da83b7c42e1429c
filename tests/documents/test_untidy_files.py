"""Files as an office share holds them: from old programs, other countries and careless exports."""

import base64
import io
import sys
import zipfile

import openpyxl
import pytest
from fsspec import AbstractFileSystem
from openpyxl.comments import Comment
from openpyxl.drawing.image import Image as SheetPicture
from PIL import Image
from pptx import Presentation

from interfaze_core import Attachment
from interfaze_core.documents import Loader
from interfaze_core.documents._convert import html
from tests.documents.office import (
    compound_file,
    epub_of,
    mail_of,
    outlook_storage,
    saved,
    with_part,
    zip_of,
)
from tests.documents.test_converting import deck, either_workbook, result_of, texts, workbook

pytestmark = [
    pytest.mark.usefixtures("fake"),
    pytest.mark.filterwarnings("ignore::interfaze_core.documents.LoadWarning"),
]


def picture():
    Image.new("L", (9, 9)).save(file := io.BytesIO(), "PNG")
    return file


def by_source(result):
    return {passage.metadata["source"]: passage.text for passage in result.passages}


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


def test_a_slide_or_chapter_that_is_a_scan_is_told():
    slides = (presentation := Presentation()).slides
    for layout in (6, 5, 1):
        slides.add_slide(presentation.slide_layouts[layout]).shapes.add_picture(picture(), 0, 0)
    slides[1].shapes.title.text, slides[2].placeholders[1].text = "Invoice", "Beside a logo"
    assert "slides have little else: 1, 2." in result_of(saved(presentation)).warnings[0]
    scan = '<img src="a.png"/>'
    book = epub_of({"cover": scan, "a": scan, "b": scan + "Word " * 20}, ["cover", "a", "b"])
    assert "chapters have little else: 2." in result_of(book).warnings[0]


def test_a_slide_show_loads_and_so_does_a_shape_with_an_equation():
    def wrap(xml):
        start, end = xml.rindex(b"<p:sp>"), xml.rindex(b"</p:sp>") + 7
        formula = (
            b'<m xmlns="urn:a14"><t xmlns="http://schemas.openxmlformats.org/officeDocument/2006/'
            b'math">=2</t></m></a:p>'
        )
        shape = xml[start:end].replace(b"</a:p>", formula)
        opening = b'<AlternateContent xmlns="http://schemas.openxmlformats.org/markup-compatibility/2006">'
        return xml[:start] + opening + b"<Choice>%s</Choice></AlternateContent>" % shape + xml[end:]

    show = with_part(
        with_part(deck(), "ppt/slides/slide1.xml", wrap),
        "[Content_Types].xml",
        lambda xml: xml.replace(b"presentation.main", b"slideshow.main"),
    )
    assert texts(show)[0].startswith("# Rents\n\nAbove=2\n\nBelow")


@pytest.mark.parametrize(
    ("markup", "text"),
    [
        ("<header>1</header><main>2</main><address>3</address>", "1\n\n2\n\n3"),
        ("<input value=Ann><input type=hidden value=x><input type=checkbox checked>Paid", None),
        ("<select><option>A<option selected>B</select>", "B"),
        (
            "<table><caption>Rents</caption><col><tr><th>a<th>b<tr><td>1<td>2</table>",
            "Rents\n\n| a | b |\n| --- | --- |\n| 1 | 2 |",
        ),
    ],
)
def test_html_keeps_words_apart_and_forms_filled(write, markup, text):
    assert texts(write("a.html", markup.encode())) == [text or "Ann [x] Paid"]


def test_html_with_too_many_tags_is_read_without_a_tree(write, monkeypatch):
    monkeypatch.setattr(html, "_MOST_TAGS", 5)
    page = "<style>p{}</style><p>A <b>b</b>ill &amp;<table><tr><td>1<td><td>2<tr><td><td>3</table>"
    result = result_of(write("a.html", page.encode()))
    assert result.passages[0].text == "A bill &\n1\t\t2\n\t3"
    assert "plain text" in result.warnings[0]


def test_an_excel_export_that_is_html_becomes_a_table(write):
    write("a.xls", b"<table><tr><td>Code<td>Rent<tr><td>007<td>950</table>")
    assert texts("a.xls") == ["| Code | Rent |\n| --- | --- |\n| 007 | 950 |"]


def test_other_formats_that_are_zip_files_are_not_taken_apart(write):
    write("in/a.jar", zip_of({"a.txt": "Licence"}))
    write("b.xlsb", zip_of({"[Content_Types].xml": "<Types/>", "xl/workbook.bin": b"\0"}))
    assert result_of("in").skipped == {"in/a.jar": "unsupported type"}
    assert "Save it as XLSX" in str(result_of("b.xlsb").error)


@pytest.mark.parametrize(
    ("encoding", "name"),
    [
        ("cp866", "Документы/Договор аренды.txt"),
        ("cp866", "Счёт.txt"),
        ("cp850", "café.txt"),
        ("cp932", "見積書/表計算ソフトについて.txt"),
        ("gbk", "房屋租赁合同.txt"),
        ("cp850", "Größe São Paulo.txt"),
        ("utf-8", "Été.txt"),
    ],
)
def test_a_member_s_name_is_read_in_its_code_page(write, encoding, name):
    raw = name.encode(encoding)
    write("a.zip", zip_of({"?" * len(raw): "Text"}, 0).replace(b"?" * len(raw), raw))
    assert by_source(result_of("a.zip")) == {f"a.zip/{name}": "Text"}


def test_aes_is_named_and_no_password_is_asked_for():
    data = bytearray(zip_of({"a.txt": "Locked"}, zipfile.ZIP_STORED))
    entry = data.index(b"PK\1\2")
    data[entry + 8], data[entry + 10] = 1, 99
    assert "locked with AES" in str(result_of(bytes(data), password="right").error)


def test_headers_and_file_names_are_read_in_the_mail_s_charset(write):
    wider = base64.b64encode("朱镕基".encode("gbk")).decode()
    mail = (
        f"From: Иван <a@example.com>\nSubject: =?gb2312?B?{wider}?= =?iso-8859-1?Q?5=80?=\n"
        "Content-Type: multipart/mixed; boundary=b\n\n"
        "--b\nContent-Type: text/plain; charset=windows-1251; format=flowed; delsp=yes\n\n"
        "При \nвет\n"
        '--b\nContent-Disposition: attachment; filename="Счёт 01/02.txt"\n\n950\n'
        "--b\nContent-Type: message/delivery-status\n\nStatus: 5.1.1\n--b--\n"
    )
    assert by_source(result_of(write("a.eml", mail.encode("cp1251")))) == {
        "a.eml": "From: Иван <a@example.com>\nSubject: 朱镕基5€\n\nПривет\n\nStatus: 5.1.1",
        "a.eml/Счёт 01_02.txt": "950",
    }


def test_a_body_that_cannot_be_read_costs_no_attachment(write):
    mail = mail_of(("a.txt", "text/plain", b"Kept"), body="BODY").as_bytes()
    result = result_of(write("a.eml", mail.replace(b"BODY", b"a\x01\x81\x8d\xff b")))
    assert by_source(result)["a.eml/a.txt"] == "Kept"
    assert "a.eml/body could not be loaded" in str(result.error)


def test_each_mail_of_a_mailbox_is_read(write):
    mails = [mail_of(("a.txt", "text/plain", word)).as_bytes() for word in (b"One", b"Two")]
    write("Inbox", b"".join(b"From - Mon Jan 4 2027\n" + mail + b"\n" for mail in mails))
    found = by_source(result_of("Inbox"))
    assert (found["Inbox/1.eml/a.txt"], found["Inbox/2.eml/a.txt"]) == ("One", "Two")


RUSSIAN = "Арендатор обязуется вносить плату до пятого числа."


@pytest.mark.parametrize(
    ("values", "text", "said"),
    [
        (
            {0x1013: f"<p>{RUSSIAN}".encode("cp1251"), 0x3FDE: 65001},
            f"Subject: Rent\n\n{RUSSIAN}",
            "",
        ),
        ({0x1009: b"LZFu"}, "Subject: Rent", "only in RTF"),
    ],
)
def test_an_outlook_message_is_told_by_its_bytes(values, text, said):
    result = result_of(compound_file(outlook_storage({0x37: "Rent", **values}, bytes(32))))
    assert result.passages[0].text == text
    assert [said in warning for warning in result.warnings] == [True] * bool(said)


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1250", "Faktura już zapłacona"),
        ("cp1250", "Nowe wiadomości"),
        ("cp1250", "Neplatné číslo"),
        ("cp1250", "A bérlő fizet"),
        ("cp1250", "Nije moguće platiti"),
        ("cp1250", "Comandă nouă"),
        ("iso8859_2", "Faktury zostaną"),
        ("big5", "停用"),
    ],
)
def test_a_short_text_is_read_right_or_a_doubt_is_told(write, encoding, text):
    result = result_of(write("a.txt", text.encode(encoding)))
    assert result.passages[0].text == text or "not certain" in str(result.warnings)


@pytest.mark.parametrize("base", [object, AbstractFileSystem])
def test_a_file_system_needs_no_more_than_find(base):
    class Own(base):
        def isdir(self, path):
            return path == "in"

        def find(self, path):
            return ["in/b.txt", "in/a.txt"]

        def info(self, path):
            return {"name": path}

        def open(self, path, mode):
            return io.BytesIO(path.encode())

    assert [p.text for p in Loader().passages("in", fs=Own())] == ["in/a.txt", "in/b.txt"]


def test_an_attachment_is_read_as_a_chat_reads_it():
    encoded = base64.b64encode(epub_of({"a": "Word"}, "a"))
    assert texts([Attachment("file", base64=encoded), Attachment("file", encoded)]) == ["Word"] * 2
    assert "no file store" in str(result_of(Attachment("file", file_id="file-1")).error)


def test_a_plain_install_skips_what_needs_an_extra_and_names_the_command(write, monkeypatch):
    pages = [Image.new("L", (9, 9)), Image.new("L", (9, 9))]
    pages[0].save(tiff := io.BytesIO(), "TIFF", save_all=True, append_images=pages[1:])
    files = {
        "a.tiff": tiff.getvalue(),
        "a.pptx": deck(),
        "a.xlsx": workbook("xlsx", {(1, 1): 1}),
        "a.xls": workbook("xls", {(1, 1): 1}),
        "a.epub": epub_of({"a": "Word"}, "a"),
        "a.msg": compound_file(outlook_storage({0x37: "Rent"}, bytes(32))),
    }
    names = [write(f"in/{name}", data) for name, data in files.items()]
    write("in/a.html", b"<p>Word")
    absent = ("PIL", "pptx", "openpyxl", "xlrd", "olefile", "defusedxml", "markdownify")
    for module in [*absent, *(name for name in sys.modules if name.partition(".")[0] in absent)]:
        monkeypatch.setitem(sys.modules, module, None)
    assert list((loader := Loader()).passages("in")) == []
    assert [name for name, why in loader.skipped.items() if "pip install" in why] == sorted(
        [*names, "in/a.html"]
    )
    assert all("pip install" in str(result_of(name).error) for name in names)
