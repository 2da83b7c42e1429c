"""A PDF's own text is used where it is good, and only there."""

import io
import json

import pytest
from PIL import Image, ImageChops
from pypdf import PdfWriter
from pypdf.generic import RectangleObject
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

from tests.documents.reading import PdfReading, numbered, pdf_with, written
from tests.documents.test_pdfs import drawn, expected, pages, passages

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
