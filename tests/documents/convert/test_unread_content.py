"""What cannot or must not be read is told of."""

import pytest
from pptx import Presentation

from tests.documents.convert.files import deck, picture, result_of, workbook
from tests.documents.office import epub_of, saved, with_part

pytestmark = pytest.mark.usefixtures("fake")


def test_a_slide_or_chapter_that_is_a_scan_is_told():
    slides = (presentation := Presentation()).slides
    for layout in (6, 5, 1):
        slides.add_slide(presentation.slide_layouts[layout]).shapes.add_picture(picture(), 0, 0)
    slides[1].shapes.title.text, slides[2].placeholders[1].text = "Invoice", "Beside a logo"
    assert "slides have little else: 1, 2." in result_of(saved(presentation)).warnings[0]
    scan = '<img src="a.png"/>'
    book = epub_of({"cover": scan, "a": scan, "b": scan + "Word " * 20}, ["cover", "a", "b"])
    assert "chapters have little else: 2." in result_of(book).warnings[0]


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
