"""A scanned PDF goes into an index. The question shares no telling word with its page."""

import pytest
from langchain_core.vectorstores import InMemoryVectorStore
from llama_index.core import VectorStoreIndex
from llama_index.llms.interfaze import Interfaze
from llama_index.readers.interfaze import InterfazeReader

from engines.embeddings import LangChainMiniLM, LlamaIndexMiniLM
from langchain_interfaze import ChatInterfaze, InterfazeLoader
from tests.real.scans import scan

PAGES = [
    ["Dogs and cats are not allowed in the building."],
    ["The monthly rent is 950 dollars."],
    ["Bicycles must be parked behind the garage."],
]
QUESTION = "How much does a tenant pay?"
BRIEF = {"temperature": 0, "max_tokens": 60}


@pytest.fixture
def lease(real):
    return scan("lease.pdf", *PAGES)


def test_langchain_finds_the_page_and_answers_from_it(lease):
    pages = InterfazeLoader(lease).load()
    assert [page.page_content.splitlines() for page in pages] == PAGES
    store = InMemoryVectorStore.from_documents(pages, LangChainMiniLM())
    [best] = store.similarity_search(QUESTION, k=1)
    assert best.metadata["page_label"] == "2"
    prompt = f"Lease: {best.page_content}\n\nAnswer from the lease, with the amount. {QUESTION}"
    assert "950" in ChatInterfaze(**BRIEF).invoke(prompt).text


def test_llamaindex_finds_the_page_and_answers_from_it(lease):
    pages = InterfazeReader().load_data(lease)
    index = VectorStoreIndex.from_documents(pages, embed_model=LlamaIndexMiniLM())
    response = index.as_query_engine(llm=Interfaze(**BRIEF), similarity_top_k=1).query(QUESTION)
    assert [node.metadata["page_label"] for node in response.source_nodes] == ["2"]
    assert "950" in str(response)
