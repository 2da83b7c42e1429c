"""An extractor takes what is already loaded, and does not read it again."""

import pytest
from langchain_core.documents import Document
from langchain_text_splitters import RecursiveCharacterTextSplitter
from llama_index.core.node_parser import TokenTextSplitter
from llama_index.core.schema import NodeWithScore
from llama_index.readers.interfaze import InterfazeReader

from interfaze_core import InvalidInputError, SourceError
from interfaze_core.documents import Extractor, Loader
from langchain_interfaze import InterfazeLoader
from tests.documents.extract.invoices import INVOICE, PDF, TEXT, Invoice, reading
from tests.support.both import listed


def documents(name):
    return InterfazeLoader(name, include_boxes=True).load()


def split_documents(name):
    splitter = RecursiveCharacterTextSplitter(chunk_size=40, chunk_overlap=25)
    return splitter.split_documents(documents(name))


def retrieved_nodes(name):
    pages = InterfazeReader(include_boxes=True).load_data(name)
    nodes = TokenTextSplitter(chunk_size=40, chunk_overlap=10, tokenizer=list, separator="\n")
    for page in pages:
        page.excluded_llm_metadata_keys = list(page.metadata)
    found = [NodeWithScore(node=node, score=1) for node in nodes(pages)]
    return [*reversed(found), found[0]]


LOADED = {
    "a result": lambda name: next(Loader().results(name)),
    "results": lambda name: list(Loader().results(name)),
    "passages": lambda name: iter(list(Loader(include_boxes=True).passages(name))),
    "chunks": lambda name: list(Loader(include_boxes=True, chunk_size=50).passages(name)),
    "documents": documents,
    "split documents": split_documents,
    "retrieved nodes": retrieved_nodes,
}


@pytest.fixture(autouse=True)
def _model(fake):
    fake.script(reading())


@pytest.mark.parametrize("method", ["extract", "aextract"])
@pytest.mark.parametrize("load", LOADED.values(), ids=LOADED)
async def test_it_gives_what_the_file_would(fake, write, load, method):
    [direct] = Extractor(Invoice).extract(write("a.pdf", PDF))
    loaded, sent = load("a.pdf"), len(fake.requests)
    [found] = await listed(getattr(Extractor(Invoice), method)(loaded))
    assert [request.task for request in fake.requests[sent:]] == [None]
    assert (found.source, found.pages, found.data, found.doubts) == ("a.pdf", [1, 2], INVOICE, {})
    assert found.evidence["total"].match.box == direct.evidence["total"].match.box
    assert found.usage.requests == 1
    assert (found.to_html().count("<svg"), found.to_html("a.pdf").count("<img")) == (2, 2)


def test_each_source_is_one_document_in_the_order_of_its_first_page(write):
    a, b = (documents(write(name, PDF)) for name in ("a.pdf", "b.pdf"))
    found = Extractor(Invoice, show_progress=True).extract([b[1], a[0], "a.pdf", b[0], a[1]])
    assert [(each.source, each.data) for each in found] == [
        (name, INVOICE) for name in ("b.pdf", "a.pdf", "a.pdf")
    ]


def test_documents_of_no_source_stay_apart():
    extractor = Extractor(Invoice)
    assert [each.data for each in extractor.extract([Document(TEXT)] * 2)] == [INVOICE] * 2
    assert [each.source for each in extractor.extract(Document(TEXT))] == ["<document>"]


def test_equal_rows_of_one_source_stay_two():
    texts = [TEXT, "Screws 1 15.00", "Screws 1 15.00"]
    [found] = Extractor(Invoice).extract([Document(x, metadata={"source": "a"}) for x in texts])
    assert [line.item for line in found.data.lines[3:]] == ["Screws"] * 2


def test_only_the_pages_that_were_given_or_chosen_count(write):
    pages = documents(write("a.pdf", PDF))
    schema = {"properties": {"total": {"type": "string"}}}
    for options, given in [({}, pages[1]), ({"pages": "2-"}, pages)]:
        [found] = Extractor(schema, **options).extract(given)
        assert (found.pages, found.data["total"], found.data["lines"][1:]) == ([2], "650.00", [])


def test_a_failed_load_stays_a_failure():
    failed = next(Loader(continue_on_error=True).results("gone.pdf"))
    with pytest.raises(SourceError, match="does not exist"):
        list(Extractor(Invoice).extract(failed))


def test_a_plan_counts_only_the_model_s_requests(write):
    plan = Extractor(Invoice).plan(documents(write("a.pdf", PDF)))
    assert (plan.requests, plan.pages) == (1, 0)


def test_anything_else_is_refused():
    with pytest.raises(InvalidInputError, match="int is not a source"):
        list(Extractor(Invoice).extract([Document(TEXT), 7]))
