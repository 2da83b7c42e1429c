"""Runs the code of docs/recipes/keep-an-index-true.md on a Qdrant that is opened anew each time."""

import ast
import json
import re
import shutil
import zipfile
from contextlib import closing
from pathlib import Path

import pytest
from langchain_core.embeddings import DeterministicFakeEmbedding
from llama_index.core import MockEmbedding
from qdrant_client import QdrantClient

from interfaze_core import InternalServerError
from interfaze_core.documents import LoadWarning
from interfaze_core.testing import FakeError
from tests.documents.reading import PdfReading, pdf_with
from tests.documents.service import bytes_in

PAGE = Path(__file__).parents[3] / "docs/recipes/keep-an-index-true.md"
SHARED, LANGCHAIN, LLAMAINDEX = re.findall(r"```python\n(.*?)```", PAGE.read_text(), re.DOTALL)

pytestmark = pytest.mark.filterwarnings("ignore:Payload indexes have no effect")


class Index:
    def __init__(self, code):
        # The part's last lines, which call `reindex`, are left to `test_as_it_stands`.
        definitions = ast.parse(code)
        definitions.body = [
            line for line in definitions.body if isinstance(line, ast.ImportFrom | ast.FunctionDef)
        ]
        self.recipe = {}
        exec(SHARED, self.recipe)
        exec(compile(definitions, PAGE.name, "exec"), self.recipe)
        self.recipe["OPTIONS"]["max_retries"] = 0
        self.embedded, self.embedding_is_down = [], False

    def update(self, folder="scans"):
        self.embedded = []
        store, *more = self._open()
        with closing(store.client):
            return [Path(name).name for name in self.recipe["reindex"](folder, store, *more)]

    def points(self):
        with closing(QdrantClient(path="index")) as client:
            return client.scroll("scans", limit=1000)[0]

    def texts(self):
        return sorted(self.chunk(point.payload)[0] for point in self.points())

    def _note(self, texts):
        if self.embedding_is_down:
            raise ConnectionError
        self.embedded += texts


class LangChainIndex(Index):
    def _open(self):
        note = self._note

        class Embedding(DeterministicFakeEmbedding):
            def embed_documents(self, texts):
                note([text for text in texts if text != "dummy_text"])  # The store's own probe.
                return super().embed_documents(texts)

        store = self.recipe["QdrantVectorStore"].construct_instance(
            Embedding(size=4), client_options={"path": "index"}, collection_name="scans"
        )
        return store, self.recipe["RecursiveCharacterTextSplitter"](chunk_size=60, chunk_overlap=0)

    def chunk(self, payload):
        return payload["page_content"], payload["metadata"]


class LlamaIndexIndex(Index):
    def _open(self):
        note = self._note

        class Embedding(MockEmbedding):
            def _get_text_embeddings(self, texts):
                note(texts)
                return super()._get_text_embeddings(texts)

        store = self.recipe["QdrantVectorStore"]("scans", QdrantClient(path="index"))
        # Two sentences with that word do not fit into a chunk.
        splitter = self.recipe["SentenceSplitter"](
            chunk_size=100, chunk_overlap=0, tokenizer=lambda text: [0] * 60 * text.count("agreed")
        )
        return store, splitter, Embedding(embed_dim=4)

    def chunk(self, payload):
        return json.loads(payload["_node_content"])["text"], payload


def save(name, *pages):
    Path("scans", name).parent.mkdir(parents=True, exist_ok=True)
    Path("scans", name).write_bytes(pdf_with(pages))


def pack(**members):
    with zipfile.ZipFile("scans/box.zip", "w") as archive:
        for name, pages in members.items():
            archive.writestr(f"{name}.pdf", pdf_with(pages))


def unavailable_for(data):
    reading = PdfReading()
    return lambda request: FakeError(503) if bytes_in(request) == data else reading(request)


@pytest.fixture(params=["langchain", "llamaindex"])
def index(request, fake):
    fake.script(PdfReading())
    save("lease.pdf", "Rent", "Deposit", "Keys")
    save("old/bill.pdf", "Water")
    is_langchain = request.param == "langchain"
    index = LangChainIndex(LANGCHAIN) if is_langchain else LlamaIndexIndex(LLAMAINDEX)
    assert index.update() == []
    assert sorted(index.embedded) == index.texts() == ALL
    return index


ALL = ["Deposit", "Keys", "Rent", "Water"]


@pytest.mark.parametrize("code", [LANGCHAIN, LLAMAINDEX], ids=["langchain", "llamaindex"])
def test_as_it_stands(fake, code):
    fake.script(PdfReading())
    save("lease.pdf", "Rent", "Deposit")
    for _ in range(2):
        exec(SHARED + code, {})
    [folder] = Path().glob("*-index")
    with closing(QdrantClient(path=str(folder))) as client:
        assert client.count("scans").count == 2


def test_the_same_folder_by_any_path_costs_nothing(index, fake):
    Path("link").symlink_to("scans")
    for path in ("scans", Path("scans").absolute(), "./scans/old/..", "link"):
        index.update(path)
        assert (index.embedded, index.texts(), len(fake.requests)) == ([], ALL, 2)


def test_a_pdf_that_shrank_and_a_deleted_file(index):
    save("lease.pdf", "Rent")
    index.update()
    assert index.texts() == ["Rent", "Water"]
    shutil.rmtree("scans/old")
    index.update()
    assert (index.embedded, index.texts()) == ([], ["Rent"])


def test_files_that_now_have_no_text(index):
    save("lease.pdf", "")
    Path("scans/old/bill.pdf").write_bytes(b"")
    with pytest.warns(LoadWarning):
        assert index.update() == []
    assert index.texts() == []


def test_a_file_that_fails_keeps_its_chunks_until_it_loads(index, fake):
    save("lease.pdf", "New rent")
    save("old/bill.pdf", "Gas")
    fake.script(unavailable_for(pdf_with(["New rent"])))
    assert index.update() == ["lease.pdf"]
    assert index.texts() == ["Deposit", "Gas", "Keys", "Rent"]
    fake.script(PdfReading())
    index.update()
    assert (index.embedded, index.texts()) == (["New rent"], ["Gas", "New rent"])


def test_a_member_that_fails_keeps_its_chunks_and_the_others_change(index, fake):
    pack(a=["a1"], b=["b1", "b2"], c=["c1"])
    index.update()
    pack(a=["a2"], b=["b3"])
    fake.script(unavailable_for(pdf_with(["a2"])))
    assert index.update() == ["box.zip"]
    assert index.texts() == [*ALL, "a1", "b3", "c1"]
    fake.script(PdfReading())
    index.update()
    assert index.texts() == [*ALL, "a2", "b3"]


def test_a_page_that_does_not_come_back_keeps_its_chunks(index, fake):
    save("lease.pdf", "New rent", "New deposit", "Keys")
    fake.script(PdfReading(skip=lambda text: "deposit" in text))
    with pytest.warns(LoadWarning):
        index.update()
    assert index.texts() == ["Deposit", "Keys", "New rent", "Water"]


def test_an_outage_changes_nothing(index, fake):
    for number in range(20):
        save(f"a{number}.pdf", f"Note {number}")
    fake.script(lambda request: FakeError(503))
    with pytest.raises(InternalServerError):
        index.update()
    assert index.texts() == ALL


def test_a_failed_embedding_leaves_no_gap(index):
    save("old/bill.pdf", "Gas")
    index.embedding_is_down = True
    with pytest.raises(ConnectionError):
        index.update()
    assert index.texts() == ALL
    index.embedding_is_down = False
    index.update()
    assert index.texts() == ["Deposit", "Gas", "Keys", "Rent"]


def test_a_wrong_folder_or_a_subfolder_deletes_nothing_else(index):
    with pytest.raises(FileNotFoundError):
        index.update("scams")
    index.update("scans/old")
    assert index.texts() == ALL


def test_each_chunk_has_only_its_own_boxes(index):
    lines = [f"{word} is agreed on these terms by both parties." for word in ("Heat", "Light")]
    save("terms.pdf", "\n".join(lines))
    index.update()
    payloads = [point.payload for point in index.points() if "agreed" in str(point.payload)]
    boxes = {
        text: [box["text"] for box in json.loads(metadata["boxes"])]
        for text, metadata in map(index.chunk, payloads)
    }
    assert boxes == {line: [line] for line in lines}
    assert not any("Heat" in str(payload) and "Light" in str(payload) for payload in payloads)
