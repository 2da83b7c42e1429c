import hashlib
import io
import json
import random
import struct
import subprocess
import sys
from pathlib import Path

import pytest
from PIL import Image
from pypdfium2 import PdfDocument

from interfaze_core import InvalidInputError, inputs
from interfaze_core.documents import Loader, LoadWarning
from interfaze_core.documents._run.cache import Cache
from interfaze_core.results import OcrResult
from tests.documents.service import bytes_in, file_in, ocr, ran, section
from tests.support import samples
from tests.support.samples import data_in

# The first page, stored on its side with the rotation that a phone gives it. Pillow writes no HEIC.
HEIC = Path(samples.__file__).with_name("turned.heic").read_bytes()


def page(number=1):
    """A white page with a black bar in its top left corner, 30 pixels long for each number."""
    image = Image.new("RGB", (120, 80), "white")
    image.paste("black", (0, 0, 30 * number, 20))
    return image


def saved(image, form, **options):
    image.save(file := io.BytesIO(), form, **options)
    return file.getvalue()


def tiff(*numbers, **options):
    first, *others = (page(number).convert("1") for number in numbers)
    return saved(
        first, "TIFF", save_all=True, append_images=others, compression="group4", **options
    )


def seen(data):
    """Read a picture as the stricter server does: in few formats, with no regard for EXIF."""
    image = Image.open(io.BytesIO(data), formats=["PNG", "JPEG"]).convert("RGB").convert("L")
    assert image.width > image.height
    row = image.resize((120, 80)).crop((0, 10, 120, 11)).tobytes()
    assert row[0] < 100 < row[-1]
    return f"page {round(sum(value < 128 for value in row) / 30)}"


def look(request):
    return ran("ocr", ocr(section(seen(bytes_in(request)))))


def turned(form, orientation):
    undo = {2: "FLIP_LEFT_RIGHT", 3: "ROTATE_180", 5: "TRANSPOSE", 6: "ROTATE_90", 8: "ROTATE_270"}
    exif = Image.Exif()
    exif[274] = orientation
    return saved(page().transpose(Image.Transpose[undo[orientation]]), form, exif=exif)


def turned_behind_a_profile():
    data = turned("JPEG", 6)
    return data[:2] + (b"\xff\xe2\xc0\x02" + bytes(0xC000)) + data[2:]


def turned_after_its_pixels():
    data = turned("PNG", 6)
    start, stop = data.index(b"eXIf") - 4, data.index(b"IDAT") - 4
    return data[:start] + data[stop:-12] + data[start:stop] + data[-12:]


def deep(mode, white, form="TIFF"):
    image = Image.new(mode, (120, 80), white)
    image.paste(Image.new(mode, (30, 20), white / 8 if mode == "F" else white // 8))
    return saved(image, form)


def on_nothing():
    image = Image.new("RGBA", (120, 80), (0, 0, 0, 0))
    image.paste((0, 0, 0, 255), (0, 0, 30, 20))
    return image


def with_a_clear_colour():
    image = Image.new("RGB", (120, 80), (1, 1, 1))
    image.paste("black", (0, 0, 30, 20))
    return saved(image, "PNG", transparency=(1, 1, 1))


def noisy():
    image = page().resize((1200, 800))
    image.paste(Image.frombytes("RGB", (1200, 500), random.Random(0).randbytes(1800000)), (0, 300))
    return image


def result_of(source, **options):
    [result] = Loader(max_retries=0, continue_on_error=True, **options).results(source)
    return result


PICTURES = {
    "gif": lambda: saved(page(), "GIF"),
    "avif": lambda: saved(page(), "AVIF"),
    "heic": lambda: HEIC,
    "bilevel": lambda: tiff(1),
    "bigtiff": lambda: saved(page(), "TIFF", big_tiff=True),
    "cmyk": lambda: saved(page().convert("CMYK"), "TIFF"),
    "16 bits": lambda: deep("I;16", 65535),
    "12 of 16 bits": lambda: deep("I;16B", 4095),
    "float": lambda: deep("F", 1.0),
    "alpha": lambda: saved(on_nothing(), "TIFF"),
    "16-bit png": lambda: deep("I;16", 65535, "PNG"),
    "alpha png": lambda: saved(on_nothing(), "PNG"),
    "grey alpha png": lambda: saved(on_nothing().convert("LA"), "PNG"),
    "palette png": lambda: saved(on_nothing().quantize(), "PNG"),
    "png with a clear colour": with_a_clear_colour,
    "alpha webp": lambda: saved(on_nothing(), "WEBP"),
    "alpha gif": lambda: saved(on_nothing(), "GIF"),
    **{f"jpeg {way}": lambda way=way: turned("JPEG", way) for way in (2, 3, 5, 6, 8)},
    **{f"turned {f}": lambda f=f: turned(f, 6) for f in ("PNG", "WEBP", "TIFF", "AVIF")},
    "late exif in a jpeg": turned_behind_a_profile,
    "late exif in a png": turned_after_its_pixels,
    "large png": lambda: saved(noisy(), "PNG"),
    "large bmp": lambda: saved(noisy(), "BMP"),
}


@pytest.mark.parametrize("kind", PICTURES)
def test_a_picture_arrives_upright_in_a_plain_form_within_the_limit(fake, kind):
    fake.script(look)
    data = PICTURES[kind]()
    [passage] = result_of(data, max_file_bytes=100_000).passages
    assert (passage.text, passage.metadata["page_label"]) == ("page 1", "1")
    in_chat = data_in(inputs.image(samples.b64(data), max_file_bytes=100_000))
    assert in_chat == bytes_in(fake.requests[0])
    assert len(in_chat) <= 100_000


@pytest.mark.parametrize("orientation", [3, 6])
def test_boxes_are_drawn_on_a_turned_photo_as_it_was_sent(orientation):
    data = turned("JPEG", orientation)
    width, height = Image.open(io.BytesIO(data_in(inputs.image(data)))).size
    result = OcrResult({"sections": [section("Hi", 1) | {"width": width, "height": height}]})
    drawn = result.draw(data)
    assert drawn.size == (width, height)
    assert sum(drawn.getpixel((3, 3))) < 100


def test_an_open_file_over_the_limit_is_made_smaller_on_every_turn(write):
    with Path(write("scan.bmp", saved(noisy(), "BMP"))).open("rb") as file:
        for _ in range(2):
            assert seen(data_in(inputs.image(file, max_file_bytes=100_000))) == "page 1"


@pytest.mark.parametrize("form", ["PNG", "WEBP", "TIFF"])
@pytest.mark.parametrize(
    "inks", [["white"], ["khaki"], ["white", "black"], ["black", "grey"], ["white", "grey"]]
)
def test_lettering_of_any_shade_on_nothing_stays_visible(inks, form):
    image = Image.new("RGBA", (120, 80), (255, 255, 255, 0))
    for row, ink in enumerate(inks):
        image.paste(ink, (0, 20 * row, 30, 20 * row + 20))
    sent = Image.open(io.BytesIO(data_in(inputs.image(saved(image, form)))))
    grey = sent.convert("RGB").convert("L")
    for row in range(len(inks)):
        assert abs(grey.getpixel((10, 20 * row + 10)) - grey.getpixel((100, 70))) > 100


def upright_jpeg():
    exif = Image.Exif()
    exif[274] = 1
    return saved(page(), "JPEG", exif=exif)


def with_alpha(alpha):
    image = page()
    image.putalpha(alpha)
    return saved(image, "PNG")


@pytest.mark.parametrize(
    "data", [upright_jpeg(), with_alpha(255), with_alpha(0)], ids=["jpeg", "opaque", "unused alpha"]
)
def test_a_plain_picture_is_sent_as_it_is(fake, data):
    fake.script(look)
    assert [passage.text for passage in result_of(data).passages] == ["page 1"]
    assert bytes_in(fake.requests[0]) == data_in(inputs.image(data)) == data


def test_a_plain_recording_imports_no_decoder():
    program = (
        "import sys; from interfaze_core import inputs;"
        f"inputs.file({samples.WAV});"
        "print({'PIL', 'av', 'pi_heif'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "set()"


async def test_each_page_of_a_tiff_is_read_and_cached_alone(fake, load, write):
    fake.script(look)
    name = write("fax.tif", tiff(1, 2, 3))
    assert await load(name, pages="3-", cache_dir="cache") == [
        ("page 3", {"source": name, "page_label": "3", "total_pages": 3})
    ]
    loaded = await load(name, cache_dir="cache")
    assert [(text, m["page_label"]) for text, m in loaded] == [(f"page {n}", n) for n in "123"]
    assert [file_in(request)["format"] for request in fake.requests] == ["image/png"] * 3


@pytest.mark.parametrize(
    "options", [{}, {"big_tiff": True}, {"compression": "tiff_lzw"}, {"compression": "jpeg"}]
)
def test_pages_of_different_kinds_in_each_layout_of_a_tiff(fake, write, options):
    fake.script(look)
    others = [page(2).convert("L"), page(3).resize((240, 160))]
    data = saved(page(), "TIFF", save_all=True, append_images=others, **options)
    for source in (data, write("scan.tiff", data)):
        assert [p.text for p in result_of(source).passages] == ["page 1", "page 2", "page 3"]


def test_a_page_that_did_not_come_back_is_unread_unless_it_is_blank(fake):
    fake.script(lambda _: ran("ocr", {"extracted_text": "", "sections": []}))
    with pytest.warns(LoadWarning):
        result = result_of(tiff(1, 0, 2))
    assert list(result.unread_pages.values()) == [[1, 3]]


def test_a_released_entry_with_the_first_page_of_a_tiff_is_topped_up(fake):
    fake.script(look)
    data = tiff(1, 2)
    values = {"model": "interfaze-1", "server": "127.0.0.1/v1", "task": "ocr"}
    key = hashlib.sha256(json.dumps([hashlib.sha256(data).hexdigest(), values]).encode())
    Cache(Path("cache")).put(key.hexdigest(), [ocr(section("Stored"))])
    assert [p.text for p in result_of(data, cache_dir="cache").passages] == ["Stored", "page 2"]
    assert len(fake.requests) == 1


def test_in_chat_a_tiff_of_several_pages_becomes_a_pdf():
    part = inputs.image(tiff(1, 2, 3))
    with PdfDocument(data_in(part)) as pdf:
        drawn = [saved(each.render().to_pil(), "PNG") for each in pdf]
    assert [seen(picture) for picture in drawn] == ["page 1", "page 2", "page 3"]
    assert part == inputs.image(tiff(1, 2, 3))
    large = saved(noisy(), "TIFF", save_all=True, append_images=[noisy()])
    assert len(data_in(inputs.file(large, max_file_bytes=100_000))) <= 100_000
    with pytest.raises(InvalidInputError, match=r"51 pages.*loader"):
        inputs.image(tiff(*[1] * 51))


def test_an_animation_says_that_only_its_first_frame_was_read(fake):
    fake.script(look)
    with pytest.warns(LoadWarning, match="first frame"):
        result = result_of(saved(page(), "GIF", save_all=True, append_images=[page(2)]))
    assert [passage.text for passage in result.passages] == ["page 1"]
    assert "first frame" in str(result.warnings)


def test_too_many_pixels_are_refused_from_the_header(fake):
    before = Image.MAX_IMAGE_PIXELS
    gif = saved(page(), "GIF")
    bomb = gif[:6] + struct.pack("<HH", 60_000, 60_000) + gif[10:]
    assert "limit is 200,000,000 pixels" in str(result_of(bomb).error)
    with pytest.raises(InvalidInputError, match="60,000 x 60,000 pixels"):
        inputs.image(bomb)
    inputs.image(HEIC)
    assert (fake.requests, Image.MAX_IMAGE_PIXELS, "HEIF" in Image.OPEN) == ([], before, False)


def test_without_the_extra_what_a_server_reads_is_sent_and_the_rest_names_it(fake, monkeypatch):
    readable = [HEIC, turned("JPEG", 6), saved(on_nothing(), "PNG"), saved(page(), "PNG")]
    others = [saved(page(), "GIF"), tiff(1, 2), saved(noisy(), "PNG")]
    fake.script(lambda _: ran("ocr", ocr(section("Read"))))
    monkeypatch.setitem(sys.modules, "PIL.Image", None)
    for data in readable:
        assert result_of(data).error is None
        assert bytes_in(fake.requests[-1]) == data_in(inputs.image(data)) == data
    for data in others:
        assert "interfaze-core[images]" in str(result_of(data, max_file_bytes=99_000).error)
        with pytest.raises(InvalidInputError, match=r"interfaze-core\[images\]"):
            inputs.image(data, max_file_bytes=99_000)
