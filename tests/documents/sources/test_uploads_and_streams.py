"""Uploads, streams and iterators as sources."""

import base64
import gc
import io
import json
import pickle
import tempfile
import tracemalloc
import uuid
from itertools import count
from types import SimpleNamespace

import pytest
from fsspec import AbstractFileSystem
from langchain_core.documents.base import Blob
from starlette.datastructures import Headers, UploadFile

from interfaze_core import Attachment, SourceError
from interfaze_core.documents import Loader
from langchain_interfaze import InterfazeLoader
from tests.documents.office import zip_of

pytestmark = pytest.mark.usefixtures("fake")


class StreamlitFile(io.BytesIO):
    def __init__(self, data, name, mime):
        super().__init__(data)
        self.name, self.type = name, mime


UPLOADS = {
    "starlette": lambda data, name, mime: UploadFile(
        io.BytesIO(data), filename=name, headers=Headers({"content-type": mime})
    ),
    "streamlit": StreamlitFile,
    "blob": lambda data, name, mime: Blob.from_data(data, path=name, mime_type=mime),
    "only read": lambda data, name, mime: SimpleNamespace(
        read=io.BytesIO(data).read, name="field", filename=name, content_type=mime
    ),
    "attachment": lambda data, name, mime: Attachment("file", data, mime, name),
    "data URI": lambda data, name, mime: Attachment(
        "file", url=f"data:{mime};base64,{base64.b64encode(data).decode()}", filename=name
    ),
}


@pytest.mark.parametrize("upload", UPLOADS.values(), ids=UPLOADS)
async def test_an_upload_has_its_name_its_type_and_its_own_id(load, upload):
    pages = [f"<b>{word}</b>".encode("koi8_r") for word in ("Да", "Нет", "Да")]
    loaded = await load([upload(page, "reply", "text/html; charset=koi8-r") for page in pages])
    assert [(m["source"], text) for text, m in loaded[:2]] == [
        ("reply", "**Да**"),
        ("reply", "**Нет**"),
    ]
    assert load.ids[0] == load.ids[2] != load.ids[1]


def test_members_of_two_uploads_of_one_name_differ():
    uploads = [Attachment("file", zip_of({"a.txt": text}), filename="a.zip") for text in "ab"]
    assert len({passage.id for passage in Loader().passages(uploads)}) == 2


def test_a_file_on_disk_has_one_id_however_it_is_given(write):
    write("a.html", b"<p>Notes")
    with open("a.html", "rb") as file:
        ids = [p.id for p in Loader().passages(["a.html", file, Blob.from_path("a.html")])]
    assert ids == [str(uuid.uuid5(uuid.NAMESPACE_URL, json.dumps(["a.html", "page 1", ""])))] * 3


def test_a_read_that_takes_no_size_serves_and_one_that_must_be_awaited_is_refused():
    assert [p.text for p in Loader().passages(SimpleNamespace(read=lambda: b"Hi"))] == ["Hi"]

    async def read(size=-1): ...

    with pytest.raises(SourceError, match="await"):
        list(Loader().passages(SimpleNamespace(read=read)))


def test_a_large_stream_is_kept_on_disk_for_as_long_as_it_is_needed(tmp_path, monkeypatch):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    chunks = iter([*[b"\1" * 2**20] * 64, zip_of({"a.txt": "End"}), b""])
    stream = SimpleNamespace(read=lambda size: next(chunks), name="a.zip")
    list(Loader().passages(b"Imports"))
    tracemalloc.start()
    try:
        assert [passage.text for passage in Loader().passages(stream)] == ["End"]
        assert tracemalloc.get_traced_memory()[1] < 32 * 2**20
    finally:
        tracemalloc.stop()
    gc.collect()
    assert list(tmp_path.iterdir()) == []


def test_an_endless_iterator_is_taken_lazily_and_can_be_loaded_again():
    loader = InterfazeLoader(f"Text {number}".encode() for number in count())
    for _ in range(2):
        documents = loader.lazy_load()
        assert [next(documents).page_content for _ in range(2)] == ["Text 0", "Text 1"]
        documents.close()


def test_a_loader_of_an_iterator_loads_twice_and_can_be_pickled(write):
    loader = InterfazeLoader(iter([write("a.txt", b"a"), io.BytesIO(b"b"), b"c"]))
    first = loader.load()
    assert [document.page_content for document in first] == list("abc")
    assert loader.load() == pickle.loads(pickle.dumps(loader)).load() == first


def test_an_iterator_that_failed_does_not_seem_finished():
    def sources():
        yield b"a"
        raise OSError("The listing broke off")

    loader = InterfazeLoader(sources())
    for _ in range(2):
        with pytest.raises(OSError, match="broke off"):
            loader.load()


def test_a_blob_s_encoding_is_used():
    blob = Blob.from_data("Да".encode("koi8_r"), encoding="koi8_r", path="a.txt")
    assert [passage.text for passage in Loader().passages(blob)] == ["Да"]


@pytest.mark.parametrize(("mime", "task"), [("application/pdf", "ocr"), ("text/html", "scraper")])
def test_a_link_keeps_its_stated_type(fake, mime, task):
    list(Loader().passages(Attachment("file", "https://example.com/download?id=1", mime)))
    assert [request.task for request in fake.requests] == [task]


@pytest.mark.parametrize("base", [object, AbstractFileSystem])
def test_a_file_system_needs_no_more_than_find(fake, base):
    class Own(base):
        def isdir(self, path):
            return path == "in"

        def find(self, path):
            return ["in/b.txt", "in/a.txt"]

        def info(self, path):
            return {"name": path}

        def open(self, path, mode):
            return io.BytesIO(path.encode())

    assert [p.text for p in Loader().passages("in", fs=Own())] == ["in/a.txt", "in/b.txt"]
