"""Media as people supply it: odd labels, odd layouts, and every form that bytes can take."""

import base64
import io
import sys
import zipfile
from urllib.parse import quote

import pytest
import xlwt

from interfaze_core import Attachment, InvalidInputError, inputs
from interfaze_core._media import types
from interfaze_core._media.detect import HEAD, detect
from tests.support.samples import FLAC, JPEG, MP4, PDF, PNG, WAV, b64, data_in, uri

WEBM = b"\x1aE\xdf\xa3\x01\0\0\0\0\0\0\x1fB\x82\x40\x04webm" + bytes(20)
WHOLE_PDF = PDF + b"trailer\n<<>>\n%%EOF\n"
NOISE = bytes(range(256))
MAIL = b"Received: from a\r\n by b\r\nFrom: a@example.com\r\nSubject: Rent\r\n\r\nDue.\r\n"


def tag(size):
    return b"ID3\x04\0\0\0\0" + bytes([size >> 7, size & 127]) + bytes(size)


def brand(name, *others):
    return bytes([0, 0, 0, 16 + 4 * len(others)]) + b"ftyp" + name + bytes(4) + b"".join(others)


def zipped(*names):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name in names:
            archive.writestr(name, WHOLE_PDF)
    return file.getvalue()


def workbook():
    book = xlwt.Workbook()
    book.add_sheet("Rent")
    book.save(file := io.BytesIO())
    return file.getvalue()


CASES = [
    (b"HTTP/1.1 200 OK\r\nServer: x\r\n\r\n" + WHOLE_PDF, None, types.PDF),
    (b"Notice: undefined index\n" + WHOLE_PDF, "text/plain", types.PDF),
    (bytes(128) + WHOLE_PDF, None, types.PDF),
    (b"A PDF begins:\n" + PDF + b"and goes on.\n", "text/markdown", "text/markdown"),
    (b"%PDF-1.7 is how a PDF begins.\n", "text/plain", "text/plain"),
    (b"GIF89a is a format.\n", None, "text/plain"),
    (b"The free lunch\n", None, "text/plain"),
    (PNG, "image/jpeg", "image/png"),
    (tag(9000) + FLAC, "audio/mpeg", "audio/flac"),
    (tag(5) + tag(5) + b"\xff\xf1\x50\x80" + NOISE, None, types.AAC),
    (b"\xff\xf9\x50\x80" + NOISE, None, types.AAC),
    (bytes(40) + b"\xff\xfb\x90" + NOISE, "audio/wav", "audio/mpeg"),
    (b"\xff\xfb" + NOISE, "audio/l16", "audio/l16"),
    (b"BM" + NOISE, "audio/wav", "audio/wav"),
    (b"MZ" + NOISE, "video/mp4", "video/mp4"),
    (b"RF64" + WAV[4:], None, "audio/wav"),
    (WEBM, None, "video/webm"),
    (brand(b"iso6", b"dash"), None, "video/mp4"),
    (brand(b"M4B "), None, "audio/mp4"),
    (brand(b"3g2a"), None, "video/3gpp"),
    (brand(b"mif1", b"miaf", b"avif"), "image/heic", "image/avif"),
    (brand(b"mif1", b"heic"), "image/jpeg", "image/heic"),
    (b"\0\0\0\x08free" + MP4, None, "video/mp4"),
    (b"\0\0\x04\x08moov" + NOISE, None, "video/quicktime"),
    (b"MM\0+" + NOISE, None, types.TIFF),
    (zipped("a", "ppt/presentation.xml"), types.ZIP, types.PPTX),
    (zipped("a", "xl/workbook.xml"), types.XLS, types.XLSX),
    (zipped("META-INF/container.xml", "mimetype"), None, types.EPUB),
    (zipped("lease.pdf"), None, types.ZIP),
    (workbook(), types.MSG, types.XLS),
    (b"\xef\xbb\xbf<!-- saved -->\n<!DOCTYPE HTML>\n<p>Hi", None, types.HTML),
    (b"<html><table>", types.XLS, types.HTML),
    (b"<html><table>", "text/markdown", "text/markdown"),
    (b"a,b\n1,2\n", types.XLS, "text/csv"),
    (MAIL, None, types.EML),
    (b"To: all\nFrom: the office\nSubject: Rent\n\nDue.", None, "text/plain"),
]


@pytest.mark.parametrize(("data", "label", "mime"), CASES, ids=range(len(CASES)))
def test_the_type(data, label, mime):
    assert detect(data[:HEAD], lambda: io.BytesIO(data), label) == mime


@pytest.mark.parametrize(
    ("label", "name", "mime"),
    [
        ("application/vnd.ms-excel", "a.csv", "text/csv"),
        ("application/x-pdf", None, types.PDF),
        ("application/force-download", "a.pdf", types.PDF),
        ("application/x-zip-compressed", None, types.ZIP),
        ("image/*", "a.png", "image/png"),
        ("audio/x-m4a", None, "audio/mp4"),
        ("text/html", None, "text/plain"),
    ],
)
def test_labels_that_browsers_give(label, name, mime):
    part = inputs.file("https://example.com/get", format=label, filename=name)
    assert part["file"]["format"] == mime


def test_html_and_mail_go_as_text():
    for data, name in [(b"<html>Hi", "a.html"), (b"<html>Hi", None), (MAIL, "a.eml")]:
        assert inputs.file(data, filename=name)["file"]["file_data"] == uri("text/plain", data)


@pytest.mark.parametrize(
    "header",
    [
        "video/webm;codecs=vp8,opus;base64",
        'video/webm; codecs="vp8, opus"; base64',
        "video/webm;name=a, b.webm;codecs=vp9,opus;BASE64",
        "video/webm;base64;charset=utf-8",
        "video/webm;base64,data:video/webm;base64",
    ],
)
def test_a_data_uri_with_odd_parameters(header):
    part = inputs.video(f"data:{header},{b64(WEBM)}")
    assert part["file"]["file_data"] == uri("video/webm", WEBM)


def test_commas_and_semicolons_in_a_plain_data_uri_are_content():
    assert data_in(inputs.file("data:text/csv;charset=utf-8,a,b;base64,c")) == b"a,b;base64,c"


class Trickle:
    """Has only `read`, and gives a little at a time."""

    def __init__(self, data):
        self.file = io.BytesIO(data)

    def read(self, size=-1):
        return self.file.read(min(size, 7))


class AllAtOnce(Trickle):
    def read(self):
        return self.file.read()


@pytest.mark.parametrize("field", ["source", "base64"])
@pytest.mark.parametrize("data", [JPEG + NOISE, PDF], ids=["jpeg", "pdf"])
@pytest.mark.parametrize(
    "form",
    [
        bytes,
        bytearray,
        memoryview,
        b64,
        base64.b64encode,
        base64.encodebytes,
        lambda data: memoryview(base64.b64encode(data)),
        lambda data: uri("image/png", data).encode(),
        lambda data: f"data:;base64,{quote(b64(data), safe='')}",
        Trickle,
        AllAtOnce,
    ],
)
def test_every_form_of_bytes(field, data, form):
    assert data_in(Attachment("file", **{field: form(data)}).to_part(sys.maxsize)) == data


def test_a_text_file_that_holds_base64_stays_text():
    data = uri("image/png", PNG).encode()
    assert data_in(inputs.file(data, filename="logo.txt")) == data
    assert data_in(inputs.file(b"abcdabcdabcdabcdabcd")) == b"abcdabcdabcdabcdabcd"


def test_a_stream_is_not_read_far_past_the_limit():
    stream = Trickle(PDF + bytes(5000))
    with pytest.raises(InvalidInputError, match="too large"):
        inputs.file(stream, max_file_bytes=100)
    assert stream.file.tell() < 200
