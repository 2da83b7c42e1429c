"""What a PDF holds beside its pages' text is kept, or told of."""

import io

import pytest
from pypdf import PdfWriter
from pypdf.annotations import Link, Text
from pypdf.generic import ArrayObject, DictionaryObject, NameObject, TextStringObject

from interfaze_core.documents import Loader, LoadWarning
from tests.documents.reading import PdfReading, pdf_with, written

RECT = (50, 50, 90, 90)


@pytest.fixture
def writer(fake):
    fake.script(PdfReading())
    return PdfWriter(clone_from=io.BytesIO(pdf_with(["The lease", "See example.com/a for rent"])))


@pytest.mark.parametrize("options", [{}, {"text_layer": True}, {"pages_per_request": 1}])
def test_comments_and_addresses_follow_their_page(writer, options):
    writer.add_annotation(1, Text(rect=RECT, text="Ask the\rlawyer"))
    for address in ("https://example.com/a", "https://example.com/b", "https://example.com/b"):
        writer.add_annotation(1, Link(rect=RECT, url=address))
    first, second = Loader(include_boxes=True, **options).passages(written(writer))
    assert first.text == "The lease"
    assert second.text == (
        "See example.com/a for rent\n\n## Comments\n\n- Ask the lawyer"
        "\n\n## Links\n\n- https://example.com/b"
    )
    chunks = Loader(chunk_size=40, include_boxes=True, **options).passages(written(writer))
    assert "## Comments\n\n- Ask the lawyer" in [chunk.text for chunk in chunks]


def test_attached_files_are_named(writer):
    writer.add_attachment("rents.csv", b"4B,950")
    with pytest.warns(LoadWarning, match=r"attached to it were not read: rents\.csv"):
        assert len(list(Loader().passages(written(writer)))) == 2


def test_an_xfa_form_is_not_taken_for_its_cover(writer):
    form = {NameObject("/XFA"): ArrayObject([TextStringObject("template")])}
    writer.root_object[NameObject("/AcroForm")] = DictionaryObject(form)
    with pytest.warns(LoadWarning, match="XFA form"):
        list(Loader().passages(written(writer)))
