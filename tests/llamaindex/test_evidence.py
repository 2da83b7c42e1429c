import pytest
from llama_index.core import PromptTemplate, SummaryIndex
from llama_index.llms.interfaze import capture
from llama_index.readers.interfaze import InterfazeReader
from pydantic import BaseModel

from interfaze_core.results import ground
from interfaze_core.testing import FakeReply
from tests.documents.service import ocr, ran, section
from tests.support.both import done, listed
from tests.support.samples import PNG

SCAN = ocr(section("Tenant Ann Lee\nRent 1.950,00", 1))
TEXT = '{"tenant": "Bob", "rent": 1950}'


class Lease(BaseModel):
    tenant: str
    rent: int


def check(evidence):
    assert (evidence["tenant"].status, evidence["rent"].status) == ("not_found", "equivalent")
    assert (evidence["rent"].match.page, evidence["rent"].match.box is None) == (1, False)


async def test_captured_replies_ground_an_object(fake, llm, a):
    fake.script(FakeReply(TEXT, precontext=[{"name": "ocr", "result": SCAN}]))
    with capture() as replies:
        lease = await done(getattr(llm, a + "structured_predict")(Lease, PromptTemplate("Lease?")))
    check(ground(lease, replies))


def test_source_nodes_ground_an_engines_object(fake, llm, tmp_path):
    (tmp_path / "lease.png").write_bytes(PNG)
    fake.script(ran("ocr", SCAN), TEXT)
    documents = InterfazeReader(include_boxes=True).load_data(tmp_path / "lease.png")
    response = SummaryIndex.from_documents(documents).as_query_engine(output_cls=Lease).query("?")
    check(ground(response.response, response.source_nodes))


async def test_unread_pages_show_in_the_response_and_a_warning(fake, llm, a):
    scan = ocr(section("Rent", 1), total_pages=3)
    fake.script(lambda _: FakeReply("950.", precontext=[{"name": "ocr", "result": scan}]))
    for method, finish in (("complete", done), ("stream_complete", listed)):
        with pytest.warns(UserWarning, match=r"interfaze_core\.documents\.Extractor") as caught:
            result = await finish(getattr(llm, a + method)("Rent?"))
        response = result[-1] if isinstance(result, list) else result
        assert (response.additional_kwargs["unread_pages"], len(caught)) == ([2, 3], 1)
