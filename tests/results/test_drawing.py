import io
import sys
from pathlib import Path

import pi_heif
import pytest
from PIL import Image

from interfaze_core import InvalidInputError
from interfaze_core.results import Detections, OcrResult
from tests.documents.service import LEASE, RECEIPT, bounds
from tests.support import samples
from tests.support.samples import PDF

WHITE, BLUE = (255, 255, 255), (0, 102, 221)


@pytest.fixture(autouse=True)
def in_a_temporary_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def paper(scale=1):
    return Image.new("RGB", (400 * scale, 200 * scale), "white")


@pytest.mark.parametrize("scale", [1, 3])
def test_boxes_land_on_the_lines_at_any_size_and_leave_the_source_alone(scale):
    source, result = paper(scale), OcrResult(LEASE)
    drawn = result.draw(source, page=2, highlight=result.find("950") + result.find("Lease"))
    assert drawn.getpixel((80 * scale, 10 * scale)) == BLUE
    assert drawn.getpixel((145 * scale, 20 * scale)) != WHITE
    # "Lease" stands here, but on the other page.
    assert drawn.getpixel((30 * scale, 20 * scale)) == WHITE
    assert source == paper(scale)


def test_the_image_may_be_a_path_bytes_or_a_file():
    paper().convert("P").save("a.png")
    data = Path("a.png").read_bytes()
    for source in ("a.png", Path("a.png"), data, io.BytesIO(data)):
        assert OcrResult(RECEIPT).draw(source) == OcrResult(RECEIPT).draw(paper())


def test_a_tiff_is_drawn_at_the_page_that_is_asked_for():
    paper().save("a.tif", save_all=True, append_images=[Image.new("RGB", (400, 200), "red")])
    corners = [OcrResult(LEASE).draw("a.tif", page=n).getpixel((399, 199)) for n in (1, 2)]
    assert corners == [WHITE, (255, 0, 0)]


def test_a_heic_is_drawn_upright():
    path = Path(samples.__file__).with_name("turned.heic")
    assert OcrResult(RECEIPT).draw(path).size == pi_heif.open_heif(path).size


def test_a_scan_with_16_bits_keeps_its_greys():
    drawn = OcrResult(RECEIPT).draw(Image.new("I;16", (400, 200), 20_000))
    assert drawn.getpixel((399, 199)) == (78, 78, 78)


def test_a_photo_stored_on_its_side_is_turned():
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.new("RGB", (200, 400), "white").save("a.jpg", exif=exif)
    assert OcrResult(RECEIPT).draw("a.jpg").size == (400, 200)


def test_detections_get_a_box_and_a_label_on_their_own_page():
    objects = [
        {"label": "cat", "bounds": bounds(50, 50, 150, 90), "page": 1},
        {"label": "dog", "bounds": bounds(200, 50, 300, 90), "page": 2},
    ]
    found = Detections({"detected_objects": objects, "pages": [{"page": 2, "width": 400}]})
    drawn = found.draw(paper(2), page=2)
    assert drawn.getpixel((500, 180)) == drawn.getpixel((400, 90)) == BLUE
    assert drawn.getpixel((200, 180)) == WHITE
    with pytest.raises(InvalidInputError, match=r"page=.*\[1, 2\]"):
        found.draw(paper())


@pytest.mark.parametrize(
    ("result", "image", "options", "said"),
    [
        (LEASE, paper(), {}, r"page=.*\[1, 2\]"),
        (LEASE, paper(), {"page": 3}, r"page=.*\[1, 2\]"),
        (RECEIPT, PDF, {}, "picture of the page"),
        (RECEIPT, "absent.png", {}, "absent.png"),
        (RECEIPT, "https://example.com/a.png", {}, "never downloaded"),
        ({"extracted_text": "Rent"}, paper(), {}, "no boxes"),
    ],
)
def test_what_cannot_be_drawn_is_explained(result, image, options, said):
    with pytest.raises(InvalidInputError, match=said):
        OcrResult(result).draw(image, **options)


def test_without_pillow_the_error_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "PIL", None)
    with pytest.raises(ImportError, match=r"\[draw\]"):
        OcrResult(RECEIPT).draw("a.png")
