"""A PDF's own text is used where it is good, and only there."""

import io
import json
from pathlib import Path

import pytest
from PIL import Image, ImageChops
from pypdf import PdfWriter
from pypdf.generic import ArrayObject, DictionaryObject, NameObject, RectangleObject
from reportlab.lib.colors import Color
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

from tests.documents.reading import PdfReading, numbered, pdf_with, written
from tests.documents.split.test_pdfs import drawn, expected, pages, passages

PROSE = "The tenant pays the rent on the first day of each month and keeps the flat in order"


def scan(canvas, *, in_form=False):
    picture = ImageReader(Image.linear_gradient("L"))
    if not in_form:
        return canvas.drawImage(picture, 0, 0, 595, 842)
    canvas.beginForm("scan")
    canvas.drawImage(picture, 0, 0, 59, 84)
    canvas.endForm()
    canvas.saveState()
    canvas.scale(10, 10)
    canvas.doForm("scan")
    return canvas.restoreState()


def prose(canvas, text=PROSE, lines=30):
    for line in range(lines):
        canvas.drawString(40, 40 + 20 * line, text)


def outlines(canvas):
    for letter in range(500):
        canvas.circle(40 + letter % 50 * 10, 300 + letter // 50 * 20, 3, fill=1)


def logo(canvas):
    canvas.drawImage(ImageReader(Image.linear_gradient("L")), 40, 700, 90, 90)


@pytest.mark.parametrize(
    ("draw", "is_sent"),
    [
        (prose, False),
        (lambda c: (logo(c), prose(c, lines=1)), False),
        (lambda c: (scan(c), prose(c)), False),
        (lambda c: prose(c, "Rent ........ 1,950.00 12/03/2026 -4.5%"), False),
        (lambda c: prose(c, "Le délai de préavis est réduit à un mois"), False),
        (scan, True),
        (lambda c: (scan(c), prose(c, lines=3)), True),
        (lambda c: (scan(c, in_form=True), prose(c, lines=1)), True),
        (lambda c: (outlines(c), prose(c, "Page 1", lines=1)), True),
        (lambda c: (c.acroForm.textfield(value="Ada"), prose(c)), True),
        (lambda c: prose(c, "".join(chr(ord(x) - 29) if x > "@" else x for x in PROSE)), True),
        (lambda c: prose(c, "Договор аренды квартиры".encode("cp1251").decode("latin-1")), True),
        (lambda c: prose(c, "Le délai est réduit".encode().decode("latin-1")), True),
        (lambda c: prose(c, "!\"# $%&' ()*+ ,#$"), True),
    ],
)
def test_a_page_is_sent_unless_its_own_text_is_good(fake, draw, is_sent):
    draw(canvas := Canvas(file := io.BytesIO()))
    canvas.save()
    [passage] = passages(file.getvalue(), text_layer=True)
    assert len(fake.requests) == ("canned" in passage.text) == is_sent


def test_only_the_other_pages_are_sent(fake):
    texts = [*numbered(2), "#$% &*!", "", "The end\nof it all"]
    fake.script(reading := PdfReading())
    assert pages(pdf_with(texts), text_layer=True) == expected(texts)
    assert reading.read == [[texts[2]]]
    assert pages(pdf_with(texts), text_layer=True, pages="2,4") == expected(texts, [2])
    assert len(fake.requests) == 1


@pytest.mark.parametrize("rotation", [0, 90, 180, 270])
def test_boxes_lie_on_the_ink_of_a_turned_and_cropped_page(fake, rotation):
    writer = PdfWriter(clone_from=io.BytesIO(pdf_with(["Cropped away\n\n\nThe rent is 950"])))
    writer.pages[0].rotate(rotation).cropbox = RectangleObject((50, 300, 400, 700))
    [passage] = passages(data := written(writer), text_layer=True, include_boxes=True)
    [line], picture = json.loads(passage.metadata["boxes"]), drawn(data)
    ink = [2 * side for side in ImageChops.invert(picture).getbbox()]
    assert (passage.text, line["box"]) == ("The rent is 950", pytest.approx(ink, abs=9))
    size = passage.metadata["page_width"], passage.metadata["page_height"]
    assert size == (2 * picture.width, 2 * picture.height)


def page_of(draw, lines=30):
    """Return a PDF of prose, above which something more is drawn."""
    prose(canvas := Canvas(file := io.BytesIO()), lines=lines)
    draw(canvas)
    canvas.save()
    return file.getvalue()


def text_of(data):
    [passage] = passages(data, text_layer=True)
    return passage.text


def write_out(canvas, *runs, mode=0):
    """Each run is a text, or a text with its size and its rise."""
    line = canvas.beginText(40, 750)
    line.setTextRenderMode(mode)
    for run in runs:
        text, size, rise = (run, 12, 0) if isinstance(run, str) else run
        line.setFont("Helvetica", size)
        line.setRise(rise)
        line.textOut(text)
    line.setRise(0)
    canvas.drawText(line)


def box(canvas, colour, left=30, width=200):
    canvas.setFillColor(colour)
    canvas.rect(left, 740, width, 30, stroke=0, fill=1)


HIDING = {
    "white": lambda c: (c.setFillColor("white"), write_out(c, "Pay 999")),
    "nearly white": lambda c: (c.setFillGray(0.99), write_out(c, "Pay 999")),
    "invisible": lambda c: write_out(c, "Pay 999", mode=3),
    "transparent": lambda c: (c.setFillAlpha(0), write_out(c, "Pay 999")),
    "blue on blue": lambda c: (box(c, "blue"), write_out(c, "Pay 999")),
    "under a box": lambda c: (write_out(c, "Pay 999"), box(c, "black")),
    "under a picture": lambda c: (write_out(c, "Pay 999"), logo(c)),
}


@pytest.mark.parametrize("hide", HIDING.values(), ids=HIDING)
def test_a_little_hidden_text_is_left_out_and_more_sends_the_page(fake, hide):
    text = text_of(page_of(hide))
    assert (text.split(), fake.requests) == (PROSE.split() * 30, [])
    assert "canned" in text_of(page_of(hide, lines=1))


@pytest.mark.parametrize(
    "draw",
    [
        lambda c: (write_out(c, "The tenant is Ann Lee of Leeds"), box(c, "black", 110, 50)),
        lambda c: write_out(c, ("Pay 999", 0.5, 0)),
    ],
    ids=["blacked out in a line", "tiny"],
)
def test_a_page_is_sent_if_its_hidden_text_cannot_be_taken_out(fake, draw):
    assert "canned" in text_of(page_of(draw))


def test_a_layer_that_is_switched_off_is_left_out(fake):
    writer = PdfWriter(clone_from=io.BytesIO(page_of(lambda canvas: None)))
    name = NameObject
    layer = writer._add_object(DictionaryObject({name("/Type"): name("/OCG")}))
    off = DictionaryObject({name("/OFF"): ArrayObject([layer])})
    writer.root_object[name("/OCProperties")] = DictionaryObject(
        {name("/OCGs"): ArrayObject([layer]), name("/D"): off}
    )
    page = writer.pages[0]
    page["/Resources"][name("/Properties")] = DictionaryObject({name("/L"): layer})
    content = page.get_contents()
    content.set_data(content.get_data() + b"/OC /L BDC BT 40 750 Td (Pay 999) Tj ET EMC")
    page.replace_contents(content)
    assert text_of(written(writer)).split() == PROSE.split() * 30


@pytest.mark.parametrize(
    "draw",
    [
        lambda c: (box(c, "navy"), c.setFillColor("white"), write_out(c, "Pay 999")),
        lambda c: (logo(c), c.setFillColor("white"), write_out(c, "Pay 999")),
        lambda c: (write_out(c, "Pay 999"), box(c, Color(1, 1, 0, alpha=0.4))),
        lambda c: (c.setFillColor("white"), write_out(c, "Pay 999", mode=1)),
    ],
    ids=["white on navy", "white on a picture", "highlighted", "outlined"],
)
def test_text_that_is_seen_is_kept(fake, draw):
    assert "Pay 999" in text_of(page_of(draw))


@pytest.mark.parametrize(
    "draw",
    [
        lambda c: (scan(c), write_out(c, "", mode=3), prose(c)),
        lambda c: (prose(c), scan(c)),
    ],
    ids=["invisible", "behind it"],
)
def test_an_earlier_ocr_of_a_scan_is_used(fake, draw):
    assert (text_of(page_of(draw, lines=0)).split(), fake.requests) == (PROSE.split() * 30, [])


@pytest.mark.parametrize(
    ("runs", "text"),
    [
        (["Rent $480", ("2", 8, 4)], "Rent $480<sup>2</sup>"),
        (["Rent $480", ("2", 12, 4), ", due"], "Rent $480<sup>2</sup>, due"),
        ([("1", 8, 4), "480 a month"], "<sup>1</sup>480 a month"),
        (["On the 1", ("st", 8, 4)], "On the 1st"),
        (["Less CO", ("2", 8, -3)], "Less CO2"),
        (["Rent $4", ("80", 9, 0)], "Rent $480"),
    ],
)
def test_a_raised_mark_stays_apart(fake, runs, text):
    assert text_of(page_of(lambda canvas: write_out(canvas, *runs))).startswith(text)


@pytest.mark.parametrize(
    ("line", "text"),
    [
        ((40, 754, 67, 754), "~~$500~~ $480"),
        ((40, 748, 67, 748), "$500 $480"),
        ((10, 754, 500, 754), "$500 $480"),
    ],
    ids=["struck", "underlined", "a grid"],
)
def test_a_struck_price_is_marked(fake, line, text):
    data = page_of(lambda canvas: (write_out(canvas, "$500 $480"), canvas.line(*line)))
    assert text_of(data).startswith(text)


def test_a_loose_accent_goes_on_its_letter(fake):
    def draw(canvas):
        for x, text in [(40, "Rene"), (63, "\u00b4"), (72, "Muller"), (83.3, "\u00a8")]:
            canvas.drawString(x, 750, text)
        canvas.drawString(120, 750, "ran `ls`")

    assert text_of(page_of(draw)).startswith("René Müller ran `ls`")


def test_arabic_whose_ligatures_come_out_reversed_is_sent(fake):
    assert "canned" in text_of(Path(__file__).with_name("arabic.pdf"))


def test_a_thick_line_strikes_out_a_heading(fake):
    def draw(canvas):
        write_out(canvas, ("$500", 32, 0))
        canvas.setLineWidth(1.6)
        canvas.line(40, 760, 111, 760)

    assert "~~$500~~" in text_of(page_of(draw))
