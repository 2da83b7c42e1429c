"""Attachments in a chat: how their type is told, and the content part that each becomes."""

import base64
import io
import tracemalloc
import zipfile

import pytest

from interfaze_core import InvalidInputError, inputs
from tests.support.samples import (
    AVIF,
    FLAC,
    GIF,
    JPEG,
    MP3,
    MP4,
    PDF,
    PNG,
    WAV,
    audio_part,
    b64,
    file_part,
    image_part,
    uri,
)
from tests.support.wire import ask

SITE = "https://example.com"


def sent(fake, part, **options):
    ask([{"role": "user", "content": [part]}], **options)
    return fake.requests[-1].messages[0]["content"][0]


@pytest.mark.parametrize("form", ["bytes", "base64", "wrapped", "uri", "vague uri", "path", "file"])
@pytest.mark.parametrize(
    ("build", "data", "expected"),
    [
        (inputs.image, PNG, image_part(uri("image/png", PNG))),
        (inputs.image, JPEG, image_part(uri("image/jpeg", JPEG))),
        (inputs.audio, WAV, audio_part(uri("audio/wav", WAV), "wav")),
        (inputs.audio, MP3, audio_part(uri("audio/mpeg", MP3), "mpeg")),
        (inputs.audio, FLAC, audio_part(uri("audio/flac", FLAC), "flac")),
        (inputs.audio, MP4, audio_part(uri("audio/mp4", MP4), "mp4")),
        (inputs.video, MP4, file_part(uri("video/mp4", MP4), "video.mp4", "video/mp4")),
        (inputs.file, PDF, file_part(uri("application/pdf", PDF), "file.pdf", "application/pdf")),
    ],
)
def test_the_type_is_found_in_the_bytes_of_any_source(fake, tmp_path, build, data, expected, form):
    path = tmp_path / build.__name__
    path.write_bytes(data)
    source = {
        "bytes": data,
        "base64": b64(data),
        "wrapped": "\n".join(base64.urlsafe_b64encode(data).decode()),
        "uri": uri("", data),
        "vague uri": uri("application/octet-stream", data),
        "path": path,
        "file": io.BytesIO(data),
    }[form]
    assert sent(fake, build(source)) == expected


@pytest.mark.parametrize(
    ("url", "filename", "mime"),
    [
        (f"{SITE}/Lease.PDF", "Lease.PDF", "application/pdf"),
        (f"{SITE}/a%20b.csv?sig=x.png#top", "a b.csv", "text/csv"),
        (f"{SITE}/tour.MoV#t=3", "tour.MoV", "video/quicktime"),
    ],
)
def test_a_url_is_passed_on_with_its_type(fake, url, filename, mime):
    assert sent(fake, inputs.file(url)) == file_part(url, filename, mime)


def test_a_url_of_unknown_type_is_left_to_the_service():
    url = f"{SITE}/get?id=1"
    assert inputs.audio(url) == {"type": "file", "file": {"file_data": url, "filename": "get"}}
    assert inputs.image(url) == image_part(url)


def test_for_text_the_caller_beats_the_data_uri_which_beats_the_name():
    def mime(source, **details):
        return inputs.file(source, **details)["file"]["format"]

    csv = uri("text/csv", b"a,b")
    assert mime(csv, format="Text/Markdown; charset=utf-8", filename="a.json") == "text/markdown"
    assert mime(csv, filename="a.json") == "text/csv"
    assert mime(b"a,b", filename="a.JSON") == "application/json"
    assert mime(b"a,b") == "text/plain"


@pytest.mark.parametrize(
    ("stated", "subtype"),
    [
        ("mp3", "mpeg"),
        ("audio/mp3", "mpeg"),
        ("audio/x-wav", "wav"),
        ("m4a", "mp4"),
        ("aac", "aac"),
    ],
)
def test_audio_formats_are_spelt_as_the_service_wants(stated, subtype):
    assert inputs.audio(f"{SITE}/a", format=stated) == audio_part(f"{SITE}/a", subtype)


@pytest.mark.parametrize("start", ["BMW", "GIFT", "ID3", "MZ"])
def test_text_that_begins_like_a_signature_is_text(start):
    assert inputs.data_url(f"{start},12\n".encode()).startswith("data:text/plain;")


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]
)
@pytest.mark.parametrize(("name", "mime"), [("a.csv", "text/csv"), ("notes", "text/plain")])
def test_text_arrives_as_utf8(fake, tmp_path, encoding, name, mime):
    text = "Le locataire s’engage à payer;“prix”\r\navant le cinquième jour de chaque mois;5 €\r\n"
    (tmp_path / name).write_bytes(text.encode(encoding))
    assert sent(fake, inputs.file(tmp_path / name))["file"]["file_data"] == uri(mime, text.encode())


def test_utf8_with_a_stray_byte_is_sent_with_a_warning():
    with pytest.warns(UnicodeWarning, match="not certain"):
        inputs.data_url("café naïve".encode() + b"\x92")


def test_text_in_no_known_encoding_is_refused():
    with pytest.raises(InvalidInputError, match="Save it as UTF-8"):
        inputs.data_url("租金是九百五十。一".encode("utf-16-le"), "text/plain")


def docx():
    with zipfile.ZipFile(buffer := io.BytesIO(), "w") as archive:
        for name in [*"abcdefgh", "word/document.xml"]:
            archive.writestr(name, "x" * 2000)
    return buffer.getvalue()


@pytest.mark.parametrize(
    ("data", "details", "filename"),
    [
        (b"\n" + PDF + b"%\xe2\xe3", {}, "file.pdf"),
        (b"\xff\xfa\x90" + bytes(20), {}, "file.mp3"),
        (b"\x00\x00\x00\x18ftypheix" + bytes(20), {}, "file.heic"),
        (b"\x00\x00\x00\x14ftyp3gp4\x00\x00\x00\x00isom", {}, "file.3gp"),
        (docx(), {"format": "application/zip"}, "file.docx"),
        (PNG, {"filename": "a.gif"}, "a.gif.png"),
    ],
    ids=range(6),
)
def test_less_usual_files_are_recognised_and_left_whole(fake, data, details, filename):
    file = sent(fake, inputs.file(data, **details))["file"]
    assert (file["filename"], file["file_data"].partition(",")[2]) == (filename, b64(data))


def test_a_declared_encoding_is_used_and_brought_up_to_date():
    xml = '<?xml version="1.0" encoding="{}"?><a>Привет</a>'
    assert inputs.data_url(xml.format("koi8-r").encode("koi8-r"), "text/xml") == uri(
        "application/xml", xml.format("UTF-8").encode()
    )
    part = inputs.file(uri("text/plain;charset=shift_jis", "家賃".encode("shift_jis")))
    assert part["file"]["file_data"] == uri("text/plain", "家賃".encode())


def test_parts_that_the_service_would_ignore_are_rewritten(fake):
    video, audio = f"{SITE}/a.mp4", f"{SITE}/a.wav"
    assert sent(fake, {"type": "video_url", "video_url": {"url": video}}) == file_part(
        video, "a.mp4", "video/mp4"
    )
    assert sent(fake, {"type": "audio_url", "audio_url": audio}) == audio_part(audio, "wav")


@pytest.mark.parametrize(
    ("part", "message"),
    [
        ({"type": "file", "file": {"file_id": "file-1"}}, "no file store.*by URL"),
        ({"type": "file", "file": {}}, "no source. Give it a URL"),
        (image_part(f"{SITE}/a.GIF?x=1"), "rejects GIF and AVIF. Convert"),
        (image_part(uri("image/png", GIF)), "image/gif"),
        (image_part(uri("", AVIF)), "image/avif"),
        (image_part("data:image/png;base64,@@@@"), "broken base64"),
        (image_part("data:image/png;base64,AAAAA"), "broken base64"),
        (image_part(uri("image/png", PNG)[:-3]), "broken base64"),
        (audio_part("not-base64", "wav"), "valid base64"),
        (image_part("data:image/png;base64,"), "is empty"),
        (image_part("https://"), "no host"),
        (image_part(__file__), "never read as a path"),
        (image_part(f"file://{__file__}"), "never read as a path"),
        ({"type": "file", "file": {"file_data": __file__}}, "never read as a path"),
        ({"type": "file", "file": {"file_data": b64(bytes(range(9)))}}, "Give its MIME type"),
        (
            {"type": "file", "file": {"file_data": uri("text/csv;charset=ascii", b"\x81\x8d")}},
            "Save it as UTF-8",
        ),
    ],
)
def test_bad_media_fails_before_a_request(fake, part, message):
    with pytest.raises(InvalidInputError, match=message):
        sent(fake, part)
    assert fake.requests == []


def test_a_missing_or_empty_file_or_a_folder_is_named(tmp_path):
    (tmp_path / "empty.pdf").touch()
    for name, problem in [
        ("no.pdf", "does not exist"),
        ("empty.pdf", "is empty"),
        ("", "is not a"),
    ]:
        with pytest.raises(InvalidInputError, match=f"{name} {problem}"):
            inputs.from_path(tmp_path / name)


def test_size_is_checked_before_reading_and_the_limit_can_be_raised(tmp_path):
    path = tmp_path / "big.pdf"
    path.write_bytes(PDF.ljust(20 * 2**20 + 1))
    assert inputs.from_path(path, max_file_bytes=21 * 2**20).startswith("data:application/pdf")
    tracemalloc.start()
    try:
        with pytest.raises(InvalidInputError, match=r"big.pdf is too large.*20 MB.*max_file_bytes"):
            inputs.file(path)
        assert tracemalloc.get_traced_memory()[1] < 2**20
    finally:
        tracemalloc.stop()
