"""What sources become, in both frameworks, sync and async."""

import io
import json
import os
import zipfile
from pathlib import Path

import pytest
from fsspec.implementations.dirfs import DirFileSystem
from fsspec.implementations.local import LocalFileSystem

from interfaze_core import InvalidInputError, SourceError
from interfaze_core.documents import LoadWarning
from interfaze_core.testing import FakeError
from tests.documents.service import (
    CALL,
    LEASE,
    WEB_PAGE,
    by_type,
    bytes_in,
    file_in,
    ocr,
    pdf_of,
    ran,
    section,
    speech,
)
from tests.support.samples import JPEG, MP3, MP4, PDF, PNG, WAV


def zipped(name):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr(name, "<x/>")
    return file.getvalue()


async def test_a_folder_gives_pages_and_passages(either, load, write):
    either.script(by_type)
    for name, data in {"in/a.pdf": PDF, "in/b.png": PNG, "in/calls/c.wav": WAV}.items():
        write(name, data)
    call = {"source": "in/calls/c.wav"}
    assert await load("in") == [
        ("Lease of flat 4B", {"source": "in/a.pdf", "page_label": "1", "total_pages": 2}),
        ("The rent is 950 a month", {"source": "in/a.pdf", "page_label": "2", "total_pages": 2}),
        (
            "Deposit paid\nTOTAL 1,900.00",
            {"source": "in/b.png", "page_label": "1", "total_pages": 1},
        ),
        (
            "SPEAKER_00: Hello, this is the agency.\nSPEAKER_01: I am calling about my flat.",
            {**call, "start_seconds": 0, "end_seconds": 58, "speakers": "SPEAKER_00, SPEAKER_01"},
        ),
        (
            "SPEAKER_00: The boiler is mended on Friday.",
            {**call, "start_seconds": 65, "end_seconds": 71.5, "speakers": "SPEAKER_00"},
        ),
    ]
    assert any("speaker" in request.text for request in either.requests)


async def test_a_second_run_gives_the_same_documents_and_ids(fake, load, write):
    fake.script(by_type)
    sources = [write("a.pdf", PDF), WAV, "https://example.com/"]
    first, ids = await load(sources), load.ids
    assert (await load(sources), load.ids) == (first, ids)
    assert len(set(ids)) == len(first) == 5


@pytest.mark.parametrize(
    ("name", "data", "task", "mime"),
    [
        ("my lease (2).pdf", PDF, "ocr", "application/pdf"),
        ("reçu été.JPG", JPEG, "ocr", "image/jpeg"),
        ("scan", PNG, "ocr", "image/png"),
        ("scan 2024.03.01", PDF, "ocr", "application/pdf"),
        ("really a png.jpg", PNG, "ocr", "image/png"),
        ("CALL.WAV", WAV, "speech_to_text", "audio/wav"),
        ("voicemail", MP3, "speech_to_text", "audio/mpeg"),
        ("memo.m4a", MP4, "speech_to_text", "audio/mp4"),
        ("tour.mp4", MP4, "speech_to_text", "video/mp4"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
async def test_the_type_decides_the_task_whatever_the_name(
    fake, load, write, name, data, task, mime
):
    write(f"in/{name}", data)
    [(_, metadata)] = await load("in")
    [request] = fake.requests
    assert (request.task, file_in(request)["format"], bytes_in(request)) == (task, mime, data)
    assert metadata["source"] == f"in/{name}"


@pytest.mark.parametrize(
    ("url", "options", "task"),
    [
        ("https://example.com/A.PDF?page=2", {}, "ocr"),
        ("https://example.com/fax.tiff", {}, "ocr"),
        ("https://example.com/call.mp3", {}, "speech_to_text"),
        ("https://example.com/about.html", {}, "scraper"),
        ("https://example.com", {}, "scraper"),
        ("https://example.com/pdf/1706.03762", {"task": "ocr"}, "ocr"),
        ("https://example.com/readme.md", {"task": "scraper"}, "scraper"),
    ],
)
async def test_a_url_is_passed_on(fake, load, url, options, task):
    [(_, metadata)] = await load(url, prompt="Only the totals", **options)
    [request] = fake.requests
    assert (request.task, metadata["source"]) == (task, url)
    assert url in json.dumps(request.messages)
    assert request.text.startswith("Only the totals")


async def test_a_web_page_has_its_title(fake, load):
    fake.script(by_type)
    url = "https://example.com/"
    assert await load(url) == [("Open daily\nFree", {"source": url, "title": "Museum"})]


async def test_a_url_s_signature_is_sent_but_not_stored(fake, load):
    url = "https://me:pw@example.com/a.png?v=2&X-Amz-Signature=abcdef123456&Expires=1"
    [(_, metadata)] = await load(url)
    assert metadata["source"] == "https://example.com/a.png?v=2"
    assert file_in(fake.requests[0])["file_data"] == url

    fake.script(ran("ocr", {"error": f"Cannot fetch {url}"}))
    with pytest.raises(SourceError, match="Cannot fetch") as caught:
        await load(url)
    assert "abcdef" not in f"{caught.value} {caught.value.__cause__} {load.loader!r}"


async def test_bytes_files_and_generators_are_sources(fake, load, write):
    write("in/a.png", PNG)
    with io.FileIO("in/a.png") as file:
        loaded = await load([PNG, bytearray(PNG), io.BytesIO(PNG), file])
    names = [metadata["source"] for _, metadata in loaded]
    assert names == [names[0]] * 3 + ["in/a.png"]
    assert names[0].startswith("sha256:")
    assert len(await load(Path("in").glob("*.png"))) == 1  # noqa: ASYNC240
    assert [bytes_in(request) for request in fake.requests] == [PNG] * 2


async def test_what_is_left_out_of_a_folder_is_reported(fake, load, write, caplog):
    left_out = {
        "in/.DS_Store": (PNG, "hidden"),
        "in/~$lease.docx": (b"lock", "hidden"),
        "in/a.exe": (b"MZ\0\1", "unsupported type"),
        "in/b.db": (b"SQLite format 3\0", "unsupported type"),
        "in/c.py": (b"print(1)", "unsupported type"),
        "in/d.pdf": (b"", "empty"),
    }
    for name, (data, _) in left_out.items():
        write(name, data)
    write("in/.git/a.png", PNG)
    write("in/z.png", PNG)
    os.mkfifo("in/pipe")
    os.symlink(".", "in/loop")
    assert len(await load("in")) == len(fake.requests) == 1
    assert load.loader.skipped == {
        **{name: reason for name, (_, reason) in left_out.items()},
        "in/.git": "hidden",
        "in/pipe": "not a regular file",
        "in/loop": "a link to a folder",
    }
    assert all(f"Skipped {name}" in caplog.text for name in load.loader.skipped)


async def test_a_hidden_file_loads_if_it_is_named(fake, load, write):
    assert len(await load([write(".in/.a.png", PNG), write(".also/b.png", PNG)[:5]])) == 2


@pytest.mark.parametrize("on_fs", [False, True])
async def test_subfolders_can_be_left_out(fake, load, write, tmp_path, on_fs):
    for name in ("in/a.png", "in/sub/b.png", "in/.c.png"):
        write(name, PNG)
    fs = DirFileSystem(str(tmp_path), LocalFileSystem()) if on_fs else None
    assert [m["source"] for _, m in await load("in", fs=fs)] == ["in/a.png", "in/sub/b.png"]
    assert [m["source"] for _, m in await load("in", fs=fs, recursive=False)] == ["in/a.png"]
    assert len(load.loader.skipped) == 2


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
async def test_a_text_file_is_read_here_and_exactly(fake, load, write, encoding):
    write("in/a.csv", "item;price\r\nCafé <b>;007\r\n".encode(encoding))
    assert await load.texts("in") == ["item;price\nCafé <b>;007\n"]
    assert fake.requests == []


async def test_the_paragraphs_of_a_word_file_are_one_document(fake, load, write):
    fake.script(ran("ocr", {"sections": [{"text": "A"}, {"text": "B"}, {"text": "A"}]}))
    write("in/letter", zipped("word/document.xml"))
    assert await load("in") == [("A\n\nB\n\nA", {"source": "in/letter"})]


async def labels(load, source):
    return [(m.get("page_label"), m.get("total_pages")) for _, m in await load(source)]


async def test_page_labels_are_true_past_blank_repeated_and_split_results(fake, load):
    first = ocr(section("c", 3), section(" ", 2), total_pages=4)
    fake.script(ran("ocr", {"error": "Busy"}, first, first, ocr(section("a", 1), section("d", 4))))
    assert await labels(load, PDF) == [("1", 4), ("3", 4), ("4", 4)]


async def test_two_readings_of_an_image_are_one_page(fake, load):
    fake.script(ran("ocr", ocr(section("Top")), ocr(section("Bottom"))))
    [(text, metadata)] = await load(PNG)
    assert (text, metadata["page_label"]) == ("Top\n\nBottom", "1")


async def test_unnumbered_pages_get_labels_only_if_all_are_there(fake, load):
    fake.script(lambda _: ran("ocr", ocr(section("a"), section("b"))))
    assert await labels(load, pdf_of(2)) == [("1", 2), ("2", 2)]
    with pytest.warns(LoadWarning, match="2 sections for 3 pages"):
        assert await labels(load, pdf_of(3)) == [(None, 3), (None, 3)]


@pytest.mark.parametrize(
    ("results", "found", "said"),
    [
        ([ocr(section("a")), ocr(section("b"))], [None, None], "2 sections for an unknown"),
        ([{"extracted_text": "a"}], [None], "did not number"),
        ([ocr(section("a", 1), section("c", 3))], ["1", "3"], "page 2 of at least 3"),
        ([{"pages": ["a"]}], [], "No text .* returned .*'pages'"),
    ],
)
async def test_a_pdf_of_unknown_length_gets_no_guessed_numbers(fake, load, results, found, said):
    fake.script(ran("ocr", *results))
    with pytest.warns(LoadWarning, match=said):
        assert await labels(load, "https://example.com/a.pdf") == [(n, None) for n in found]


async def test_failed_links_that_share_a_name_are_all_listed(fake, load):
    fake.script(FakeError(400), FakeError(404), ran("ai_scraper", WEB_PAGE))
    links = [f"https://example.com/view?key={key}" for key in "abc"]
    assert len(await load(links, continue_on_error=True, max_concurrency=1)) == 1
    assert [e.__cause__.status_code for e in load.loader.failures.values()] == [400, 404]


async def test_a_source_with_no_text_and_an_empty_folder_warn(fake, load, write):
    fake.script(ran("ocr", {"extracted_text": "", "should_not_return_to_user": True}))
    with pytest.warns(LoadWarning, match="blank.png: No text"):
        assert await load(write("blank.png", PNG)) == []
    os.mkdir("empty")
    with pytest.warns(LoadWarning, match="no files"):
        assert await load("empty") == []


async def test_boxes_are_opt_in_and_flat(fake, load):
    fake.script(ran("ocr", LEASE))
    _, (_, metadata) = await load(PDF, include_boxes=True)
    [line] = json.loads(metadata["boxes"])
    assert line.pop("words")[3] == ["950", 130, 10, 160, 30, 0.8]
    assert line == {"text": "The rent is 950 a month", "box": [10, 10, 240, 30], "confidence": 0.9}
    assert (metadata["page_width"], metadata["page_height"]) == (400, 200)


async def test_words_are_joined_into_passages_that_end_with_a_sentence(fake, load):
    words = [(f"w{n}." if n % 6 == 5 else f"w{n}", n, n + 1) for n in range(18)]
    fake.script(ran("stt", speech(*words)))
    loaded = await load(WAV, passage_seconds=10)
    assert [(m["start_seconds"], m["end_seconds"]) for _, m in loaded] == [(0, 12), (12, 18)]
    assert " ".join(text for text, _ in loaded) == speech(*words)["text"]
    assert "speakers" not in loaded[0][1]


@pytest.mark.parametrize(
    "result", [{"text": "Hi all"}, speech(("Hi", None, None), ("all", None, None))]
)
async def test_speech_with_no_times_is_kept(fake, load, write, result):
    fake.script(ran("stt", result))
    assert await load(write("a.wav", WAV)) == [("Hi all", {"source": "a.wav"})]


async def test_the_settings_reach_the_request(fake, load, monkeypatch):
    monkeypatch.setenv("INTERFAZE_BASE_URL", "http://127.0.0.1:1/v1")
    fake.script(ran("stt", CALL))
    await load(WAV, api_key="mine", base_url=fake.base_url, model="interfaze-1-lite")
    [request] = fake.requests
    assert request.headers["authorization"] == "Bearer mine"
    assert request.body["model"] == "interfaze-1-lite"


@pytest.mark.parametrize(
    ("sources", "options", "said"),
    [
        ("", {}, "empty string"),
        ([5], {}, "int is not a source"),
        (None, {}, "NoneType is not a source"),
        ("data:image/png;base64,AAAA", {}, "data URI"),
        (PNG, {"task": "translate"}, "one of ocr, speech_to_text, scraper"),
        (PNG, {"cache_dri": "x"}, "Did you mean 'cache_dir'"),
    ],
    ids=repr,
)
async def test_bad_arguments_are_refused(fake, load, sources, options, said):
    with pytest.raises(InvalidInputError, match=said):
        await load(sources, **options)
    assert fake.requests == []
