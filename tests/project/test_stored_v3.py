"""What version 0.3 stored still opens. Never change a stored file."""

import json
import shutil
from pathlib import Path

from langchain.agents import create_agent
from langchain_core.language_models import FakeListChatModel
from langchain_core.messages import HumanMessage
from langgraph.checkpoint.sqlite import SqliteSaver

from interfaze_core.documents import Passage
from interfaze_core.results import ground
from interfaze_core.testing import FakeReply, FakeToolCall
from tests.project import make_cache_v3_extraction as cached
from tests.project.make_stored_v2 import THREAD, agent_for
from tests.project.make_stored_v3 import LEASE
from tests.project.stored import Tenancy, only, opened
from tests.project.used import TENANCY, read_and_fill, upload

STORED = Path(__file__).parent / "stored_v3"


def test_a_thread_keeps_its_file_and_its_checks(fake, tmp_path):
    looks_up = FakeToolCall("interfaze_read_attachment", {"name": "lease.txt", "offset": 27})
    fake.script(FakeReply(unsafe=["S1"]), "Ok", FakeReply(tool_calls=[looks_up]), "It is 950.")
    file = shutil.copy(STORED / "middleware_checkpoint.sqlite", tmp_path)
    with SqliteSaver.from_conn_string(file) as saver:
        for message in (HumanMessage(["Hurt them", LEASE]), "Sure?"):
            state = agent_for(fake, saver).invoke({"messages": [message]}, THREAD)
    assert [m.text for m in state["messages"][-2:]] == ["The rent is 950 €.", "It is 950."]
    assert [request.text[:5] for request in fake.requests if request.guard] == ["Hurt ", "Sure?"]
    assert "hurt" not in str(fake.requests[-1].messages).lower()


def test_a_chunk_in_a_vector_store_gives_each_word_its_box():
    chunk = Passage(**json.loads((STORED / "chunk.json").read_text("utf-8")))
    match = ground({"rent": 950}, chunk)["rent"].match
    assert (match.page, match.page_size, match.box.rect) == (2, (400, 200), (130, 10, 160, 30))


def test_the_runnable_extractor_extracts(fake):
    fake.script(read_and_fill)
    extractor = opened("workers/InterfazeExtractor", fake, "stored_v3")
    assert only(extractor.invoke(upload())).data == Tenancy(**TENANCY)


def test_the_attachment_middleware_reads(fake):
    middleware = opened("workers/InterfazeAttachmentMiddleware", fake, "stored_v3")
    agent = create_agent(FakeListChatModel(responses=["Ok"]), middleware=[middleware])
    state = agent.invoke({"messages": [HumanMessage([LEASE])]})
    assert "The rent is 950 €." in state["messages"][0].text


def test_a_cached_extraction_with_a_cut_answer_needs_no_request(fake, tmp_path):
    cache = shutil.copytree(STORED.parents[1] / "documents/cache_v3/extraction", tmp_path / "cache")
    assert (cached.extract(fake, cache).data, fake.requests) == ({"rows": cached.ROWS}, [])
