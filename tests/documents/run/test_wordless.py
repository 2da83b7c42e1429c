"""What has no words is paid for in one run only. A failure is not taken for that."""

import io

import pytest
from PIL import Image
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

from interfaze_core.documents import Loader
from tests.documents.reading import PdfReading, pdf_with
from tests.documents.service import ran
from tests.support.sounds import recording

pytestmark = pytest.mark.filterwarnings("ignore::interfaze_core.documents.LoadWarning")

URL = "https://example.com/album.pdf"
PHOTO = Image.radial_gradient("L")
NO_WORDS = {"extracted_text": "", "sections": [], "should_not_return_to_user": True}


def album(pages):
    """Return a PDF with a page of text for each `t`, and a photo for each `p`."""
    canvas = Canvas(file := io.BytesIO(), invariant=True)
    for kind in pages:
        if kind == "t":
            canvas.drawString(72, 700, f"Page {canvas.getPageNumber()}")
        else:
            canvas.drawImage(ImageReader(PHOTO), 0, 0)
        canvas.showPage()
    canvas.save()
    return file.getvalue()


def picture(form, **options):
    PHOTO.save(file := io.BytesIO(), form, **options)
    return file.getvalue()


def result_of(source, **options):
    [result] = Loader(cache_dir="cache", max_retries=0, **options).results(source)
    return result


@pytest.mark.parametrize("pages", ["tp", "tptpp", "p", "ppp", "tptptptptp"])
@pytest.mark.parametrize("most", [2, 50])
def test_photos_in_a_pdf_cost_nothing_the_second_time(fake, pages, most):
    fake.script(PdfReading())
    first = result_of(album(pages), pages_per_request=most)
    paid = len(fake.requests)
    second = result_of(album(pages), pages_per_request=most)
    assert len(fake.requests) == paid
    assert (second.passages, second.warnings) == (first.passages, first.warnings)
    assert list(second.unread_pages.values()) == [[n for n, k in enumerate(pages, 1) if k == "p"]]
    assert Loader(cache_dir="cache", pages_per_request=most).plan(album(pages)).requests == 0


def test_blank_pages_by_url_cost_nothing_the_second_time(fake):
    fake.script(PdfReading(urls={URL: pdf_with(["one", "", "", "four", ""])}))
    assert len(result_of(URL).passages) == 2
    paid = len(fake.requests)
    assert len(result_of(URL).passages) == 2
    assert len(fake.requests) == paid


def test_an_empty_answer_for_several_scanned_pages_is_not_believed(fake):
    words = ran("ocr", {"extracted_text": "Words", "sections": [{"text": "Words"}]})
    fake.script(ran("ocr", NO_WORDS), lambda _: words)
    assert [p.metadata["page_label"] for p in result_of(album("ppp")).passages] == ["1", "2", "3"]


@pytest.mark.parametrize(
    ("source", "task"),
    [
        (lambda: picture("PNG"), "ocr"),
        (lambda: picture("GIF"), "ocr"),
        (lambda: picture("TIFF", save_all=True, append_images=[PHOTO]), "ocr"),
        (lambda: "https://example.com/photo.png", "ocr"),
        (lambda: recording(0), "stt"),
        (lambda: recording(0, "adts", "aac"), "stt"),
    ],
)
def test_a_wordless_file_is_paid_for_once_and_a_failure_again(fake, source, task):
    for failure in ({"error": "Timed out"}, {}):
        fake.script(lambda _, failure=failure: ran(task, failure))
        result_of(source(), continue_on_error=True)
    each = len(fake.requests) // 2
    fake.script(lambda _: ran(task, NO_WORDS if task == "ocr" else {"text": "", "chunks": []}))
    for _ in range(2):
        assert "No text was found in it." in result_of(source()).warnings
    assert len(fake.requests) == 3 * each > 0
