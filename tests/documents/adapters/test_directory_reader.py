"""What only the LlamaIndex reader has."""

import copy
import json
import pickle

import pytest
from fsspec.implementations.zip import ZipFileSystem
from llama_index.core import MockEmbedding, SimpleDirectoryReader, VectorStoreIndex
from llama_index.core.node_parser import SentenceSplitter
from llama_index.core.schema import MetadataMode
from llama_index.core.vector_stores.utils import node_to_metadata_dict
from llama_index.readers.interfaze import InterfazeReader, TrimBoxes

from tests.documents.office import zip_of
from tests.documents.service import Echo, by_type, ocr, ran, section
from tests.support.both import done
from tests.support.samples import PDF, PNG, WAV

FILES = {"in/a lease.PDF": PDF, "in/call.wav": WAV, "in/notes.txt": b"Notes", "in/reçu": PNG}
STARTS = ["Lease", "The r", "SPEAK", "SPEAK", "Notes", "Depos"]


def directory(folder, reader=None, **options):
    extractor = (reader or InterfazeReader()).file_extractor()
    return SimpleDirectoryReader(folder, file_extractor=extractor, raise_on_error=True, **options)


@pytest.fixture
def folder(fake, write):
    fake.script(by_type)
    for name, data in FILES.items():
        write(name, data)
    return "in"


@pytest.mark.parametrize("method", ["load_data", "aload_data"])
async def test_the_reader_is_a_file_extractor(folder, method):
    documents = await done(getattr(directory(folder), method)())
    assert [document.text[:5] for document in documents] == STARTS
    assert documents[1].metadata.items() >= {("page_label", "2"), ("file_name", "a lease.PDF")}


@pytest.mark.parametrize("method", ["load_data", "aload_data"])
async def test_files_may_be_on_another_file_system(fake, method):
    fake.script(by_type)
    archive = ZipFileSystem("a.zip", "w")
    for name, data in FILES.items():
        archive.pipe_file(name, data)
    archive.close()
    archive = ZipFileSystem("a.zip")
    documents = await done(getattr(directory("in", fs=archive), method)())
    archive.close()
    assert [document.text[:5] for document in documents] == STARTS
    assert documents[0].metadata["source"] == "in/a lease.PDF"


@pytest.mark.filterwarnings("ignore:Specified num_workers exceed")
def test_worker_processes_keep_the_key_and_share_the_cache(fake, folder):
    reader = InterfazeReader(api_key="mine", cache_dir="cache")
    documents = directory(folder, reader).load_data(num_workers=2)
    assert [document.text[:5] for document in documents] == STARTS
    assert [d.hash for d in directory(folder, reader).load_data()] == [d.hash for d in documents]
    assert [request.headers["authorization"] for request in fake.requests] == ["Bearer mine"] * 3


async def test_the_limit_and_the_failures_span_a_whole_directory(fake, scans):
    fake.script(echo := Echo(at_once=2))
    scans("bad", "a", "b", "bad", "c", "d")
    reader = InterfazeReader(max_concurrency=2, continue_on_error=True)
    documents = await directory("scans", reader).aload_data()
    assert [document.text for document in documents] == list("abcd")
    assert (echo.most, len(reader.failures)) == (2, 2)


def test_boxes_reach_neither_the_model_nor_the_chunk_size(fake, write):
    fake.script(ran("ocr", ocr(section("A line of text\n" * 200))))
    reader = InterfazeReader(include_boxes=True)
    [document] = reader.load_data(write("a.png", PNG), extra_info={"flat": "4B"})
    assert document.get_metadata_str(MetadataMode.LLM) == "source: a.png\npage_label: 1\nflat: 4B"
    assert document.get_metadata_str(MetadataMode.EMBED) == "flat: 4B"
    for node in SentenceSplitter(chunk_size=256).get_nodes_from_documents([document]):
        assert node_to_metadata_dict(node, flat_metadata=True)["page_label"] == "1"


def test_indexing_again_finds_no_changes(folder):
    documents = InterfazeReader().load_data(folder)
    index = VectorStoreIndex.from_documents(documents, embed_model=MockEmbedding(2))
    assert index.refresh_ref_docs(InterfazeReader().load_data(folder)) == [False] * 6


def test_the_reader_can_be_copied_and_its_dump_has_no_key(fake):
    reader = InterfazeReader(api_key="secret", api_base=fake.base_url, cache_dir="cache")
    assert "secret" not in reader.to_json() + repr(reader)
    restored = InterfazeReader.from_json(reader.to_json(), api_key="secret")
    assert restored == copy.deepcopy(reader) == pickle.loads(pickle.dumps(reader)) == reader


def test_each_chunk_can_keep_only_its_own_boxes(fake):
    lines = [f"Clause {number} is about rent." for number in range(100)]
    fake.script(ran("ocr", ocr(section("\n".join(lines)))))
    documents = InterfazeReader(include_boxes=True).load_data(PNG)
    nodes = TrimBoxes()(SentenceSplitter(chunk_size=128, chunk_overlap=0)(documents))
    assert len(nodes) > 3
    for node in nodes:
        assert [box["text"] for box in json.loads(node.metadata["boxes"])] == node.text.split("\n")
        assert "boxes" not in str(node.relationships)


@pytest.mark.parametrize(
    ("url", "name"),
    [
        ("https://www.example.com/a/my%20scan.png?v=2", "my scan.png (example com)"),
        ("https://example.com/to/example.org/", "example org (example com)"),
        ("https://example.com", "example com"),
    ],
)
def test_the_model_sees_a_name_in_place_of_a_url(fake, url, name):
    [document] = InterfazeReader(task="ocr").load_data(url)
    shown = document.get_metadata_str(MetadataMode.LLM)
    assert document.metadata["source"] == url
    assert f"source_name: {name}" in shown
    assert "example." not in shown


def test_the_file_extractor_covers_what_is_read_here(fake, write):
    write("in/a.zip", zip_of({"a.html": "<b>Hi</b>"}))
    write("in/b.dwg", b"\0\1")
    reader = InterfazeReader(converters={".dwg": bytes.hex})
    assert [document.text for document in directory("in", reader).load_data()] == ["**Hi**", "0001"]
    assert {".pptx", ".xls", ".eml", ".msg", ".epub", ".tif"} <= reader.file_extractor().keys()


@pytest.mark.parametrize("chunk_size", [None, 500])
@pytest.mark.parametrize("word", ["Rent ", "賃貸契約"])
def test_a_long_title_leaves_room_for_the_text(fake, write, word, chunk_size):
    title = word * 500
    page = f"<title>{title}</title><h1>{title}</h1><h2>Pets</h2><p>None"
    documents = InterfazeReader(chunk_size=chunk_size).load_data(write("a.html", page.encode()))
    assert documents[0].metadata["title"].startswith(word * 10)
    assert documents[0].metadata["title"].endswith("…")
    assert SentenceSplitter(chunk_size=512)(documents)[-1].text.endswith("None")
