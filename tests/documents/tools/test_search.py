import pytest
from langchain_core.exceptions import ModelRateLimitError
from llama_index.core.query_engine import RetrieverQueryEngine
from llama_index.llms.interfaze import Interfaze
from llama_index.retrievers.interfaze import InterfazeSearchRetriever as NodeRetriever

from interfaze_core import BadRequestError, InvalidInputError, TaskError
from interfaze_core.documents import WebSearch
from interfaze_core.testing import FakeError, FakeReply
from langchain_interfaze import InterfazeSearchRetriever
from tests.documents.service import hit, ran
from tests.support.both import done


@pytest.fixture(params=["invoke", "ainvoke", "retrieve", "aretrieve"])
def search(request, fake):
    async def search(query="rent", **options):
        if "invoke" in request.param:
            documents = await done(
                getattr(InterfazeSearchRetriever(**options), request.param)(query)
            )
            return [(document.page_content, document.metadata) for document in documents]
        nodes = await done(getattr(NodeRetriever(**options), request.param)(query))
        return [(node.text, node.metadata) for node in nodes]

    return search


async def test_hits_are_documents_with_their_urls(fake, search):
    fake.script(ran("web_search", [hit(1, content="Whole page"), hit(1), hit(2), hit(3)]))
    assert await search(k=2, api_key="mine", base_url=fake.base_url, model="m") == [
        ("Whole page", {"source": "https://example.com/1", "title": "Title 1"}),
        ("About 2", {"source": "https://example.com/2", "title": "Title 2"}),
    ]
    [request] = fake.requests
    assert (request.task, request.text, request.body["model"]) == ("web_search", "rent", "m")
    assert request.headers["authorization"] == "Bearer mine"


@pytest.mark.parametrize("result", [[], {"results": []}, {"error": "No results found"}], ids=repr)
async def test_no_hits_is_an_empty_list(fake, search, result):
    fake.script(ran("web_search", result))
    assert await search() == []


@pytest.mark.parametrize(
    ("reply", "said"),
    [
        (ran("web_search", {"error": "Engine down"}), "Engine down"),
        (ran("web_search", {"answer": "950"}), "no hit with a URL"),
        (FakeReply("I would rather not."), "did not run"),
    ],
)
async def test_a_failed_search_is_not_an_empty_one(fake, search, reply, said):
    fake.script(reply)
    with pytest.raises(TaskError, match=said):
        await search()


async def test_a_blank_query_and_a_server_with_no_search_are_errors(fake, search):
    with pytest.raises(InvalidInputError, match="query"):
        await search(" ")
    fake.dialect = "lite"
    with pytest.raises(BadRequestError, match="web_search"):
        await search()


@pytest.mark.parametrize("method", ["invoke", "ainvoke"])
async def test_langchain_s_errors_and_call_options(fake, method):
    fake.script(FakeError(429))
    call = getattr(InterfazeSearchRetriever(max_retries=0), method)
    with pytest.raises(ModelRateLimitError):
        await done(call("rent", verbose=False))
    with pytest.raises(InvalidInputError, match="k must be"):
        await done(call("rent", k=0))


def test_hits_are_source_nodes_scored_by_rank(fake):
    fake.script(ran("web_search", [hit(n) for n in range(5)]), "It is 950.")
    retriever = NodeRetriever(similarity_top_k=3, api_base=fake.base_url)
    response = RetrieverQueryEngine.from_args(retriever, llm=Interfaze()).query("The rent?")
    assert [(node.metadata["source"], node.score) for node in response.source_nodes] == [
        (f"https://example.com/{n}", 1 / (n + 1)) for n in range(3)
    ]
    assert "https://example.com/2" in fake.requests[1].text


def test_hits_keep_their_whole_urls(fake):
    urls = [
        f"https://example.com/view?{query}" for query in ("key=ABC-123", "key=ABC-124", "sig=7")
    ]
    fake.script(ran("web_search", [hit(number, url=url) for number, url in enumerate(urls)]))
    found = WebSearch().search("tickets")
    assert [passage.metadata["source"] for passage in found] == urls
    assert len({passage.id for passage in found}) == 3
