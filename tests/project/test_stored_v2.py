"""What releases since 0.2 can store still opens, and works. Never change a stored file."""

import asyncio
import importlib
import shutil
from pathlib import Path

import pydantic
import pytest
from langchain.agents import create_agent
from langchain_core.language_models import FakeListChatModel
from langgraph.checkpoint.sqlite import SqliteSaver
from llama_index.core.schema import TextNode

import interfaze_core as core
from interfaze_core import inputs
from interfaze_core.testing import FakeReply, FakeToolCall
from tests.project import make_stored_v2_pickles as made
from tests.project.make_stored_v2 import THREAD, agent_for
from tests.project.stored import (
    ASK,
    SCAN,
    Lease,
    Tenancy,
    answer,
    names_in,
    only,
    opened,
    stored_again,
)
from tests.project.used import LEASE, TENANCY, read_and_fill, upload

STORED = Path(__file__).parent / "stored_v2"

# They hold a socket or a generator, and in 0.2 the attachment middleware holds a closure.
LIVE = {"AsyncInterfazeStream", "FakeInterfaze", "InterfazeStream"}
NEVER_PICKLED = {"stored_v2": LIVE | {"InterfazeAttachmentMiddleware"}, "stored_v3": LIVE}


@pytest.fixture(params=["stored_v2", "stored_v3"])
def release(request):
    return request.param


@pytest.fixture(params=["old", "stored again"])
def open_stored(request, fake, release):
    def open_stored(name):
        value = opened(name, fake, release)
        return value if request.param == "old" else stored_again(value)

    return open_stored


def test_a_thread_keeps_its_file_and_its_checks(fake, tmp_path):
    looks_up = FakeToolCall("interfaze_read_attachment", {"name": "lease.txt", "offset": 27})
    fake.script("Ok", FakeReply(tool_calls=[looks_up]), "It is 950.")
    file = shutil.copy(STORED / "middleware_checkpoint.sqlite", tmp_path)
    with SqliteSaver.from_conn_string(file) as saver:
        state = agent_for(fake, saver).invoke({"messages": ["Sure?"]}, THREAD)
    assert [message.text for message in state["messages"][-2:]] == [
        "The rent is 950 €.",
        "It is 950.",
    ]
    assert [request.text for request in fake.requests if request.guard] == ["Sure?"]
    assert "hurt" not in str(fake.requests[-1].messages)


def test_a_loader_loads(fake, open_stored):
    fake.script(read_and_fill)
    loader = open_stored("workers/Loader")
    assert "does not exist" in str(loader.failures["gone.pdf"])
    assert loader.requests_per_second == 50

    async def texts():
        return [passage.text async for passage in loader.apassages(upload())]

    assert asyncio.run(texts()) == ["Tenant: Ada Byron", "Rent: 950"]


def test_an_extractor_extracts(fake, open_stored):
    fake.script(read_and_fill)
    assert_whole(only(open_stored("workers/Extractor").extract(upload())))
    assert "In euros." in str(fake.requests[-1].messages)


def test_an_attachment_reader_reads(fake, open_stored):
    fake.script(read_and_fill)
    reader = open_stored("workers/AttachmentReader")
    assert "Rent: 950" in only(reader.read([inputs.file(LEASE)]))
    assert reader.images


def test_the_clients_make_requests(fake, open_stored):
    fake.script("950", "951")
    first = open_stored("workers/Interfaze").chat.completions.create(messages=ASK)
    second = asyncio.run(
        open_stored("workers/AsyncInterfaze").chat.completions.create(messages=ASK)
    )
    assert [each.choices[0].message.content for each in (first, second)] == ["950", "951"]
    assert {request.headers["authorization"] for request in fake.requests} == {"Bearer stored-key"}


def test_the_guard_blocks(fake, open_stored):
    fake.script(FakeReply(unsafe=["S1"]))
    guard = open_stored("workers/InterfazeGuardMiddleware")
    agent = create_agent(FakeListChatModel(responses=["950"]), middleware=[guard])
    assert "flagged" in agent.invoke({"messages": ["Rent?"]})["messages"][-1].text
    assert (only(fake.requests).guard, guard.check_output) == (["S1"], True)


def test_a_chain_gives_evidence(fake, open_stored):
    fake.script(read_and_fill)
    result = open_stored("workers/ChatInterfaze_evidence").invoke("Rent?")
    assert (result["parsed"], set(result["evidence"])) == (Tenancy(**TENANCY), set(TENANCY))


def test_llamaindex_tools_keep_their_arguments(fake, open_stored):
    fake.script(answer)
    tools = {tool.metadata.name: tool for tool in open_stored("workers/llamaindex_tools")}
    assert "950" in tools["interfaze_ocr"].call(url=SCAN).content
    arguments = tools["interfaze_translate"].metadata.get_parameters_dict()
    assert (len(tools), arguments["required"]) == (8, ["text", "to"])


def assert_whole(extraction):
    assert (extraction.source, extraction.data) == ("lease.pdf", Tenancy(**TENANCY))
    assert extraction.doubts == {"deposit": "It was not found in the document."}
    assert (extraction.evidence["rent"].match.page, extraction.usage.requests) == (2, 2)
    page = extraction.to_html()
    assert "Ada Byron" in page
    assert page.count("data:image/jpeg") == 2


@pytest.mark.parametrize("name", ["Extraction", "Extraction_by_path"])
def test_an_extraction_shows_its_pages(open_stored, monkeypatch, name):
    monkeypatch.chdir(STORED)
    assert_whole(open_stored(f"outcomes/{name}"))


def test_an_extraction_in_a_checkpoint_shows_its_pages(tmp_path):
    file = shutil.copy(STORED / "extraction_checkpoint.sqlite", tmp_path)
    with SqliteSaver.from_conn_string(file) as saver:
        state = made.graph_for(lambda state: state, saver).get_state(made.THREAD)
    assert_whole(state.values["extraction"])


OUTCOMES = {
    "Extraction_failed": (
        lambda v: (v.needs_review, "does not exist" in v.to_html()),
        (True, True),
    ),
    "Evidence": (lambda v: (v.verified, v.match.box.rect), (True, (208, 121, 248, 149))),
    "Usage": (lambda v: (v.requests, v.by_task["ocr"].requests), (2, 1)),
    "LoadResult": (
        lambda v: (v.passages[1].text, v.pages[1].number, v.pages[1].lines[0].words[1].text),
        ("Rent: 950", 2, "950"),
    ),
    "LoadResult_failed": (
        lambda v: (v.error.source, type(v.error.__cause__)),
        ("gone.pdf", core.InvalidInputError),
    ),
    "Plan": (lambda v: (v.files, v.pages), (2, 2)),
    "TrimBoxes": (lambda v: only(v([TextNode(text="Rent")])).text, "Rent"),
    "ParsedInterfazeChatCompletion": (lambda v: v.choices[0].message.parsed, Lease(rent=950)),
    "Verdict": (lambda v: (v.safe, list(v.codes)), (False, ["S1"])),
}


@pytest.mark.parametrize("name", OUTCOMES)
def test_an_outcome_can_be_read(open_stored, name):
    read, expected = OUTCOMES[name]
    assert read(open_stored(f"outcomes/{name}")) == expected


@pytest.mark.parametrize(
    ("name", "cause", "said"),
    [
        ("missing_extra", ImportError, "openpyxl"),
        ("over_limit", core.InvalidInputError, "nested deeper"),
        ("damaged_pdf", core.InvalidInputError, "damaged"),
        ("damaged_picture", core.InvalidInputError, "decoded"),
        ("refused_load", core.AuthenticationError, "Rent"),
    ],
)
def test_a_failed_load_keeps_its_cause(open_stored, name, cause, said):
    error = open_stored(f"failures/{name}")
    assert isinstance(error, core.SourceError)
    assert isinstance(error.__cause__, cause)
    assert isinstance(error.__cause__, core.InterfazeError)
    assert said in str(error.__cause__)


def test_a_refused_load_is_also_the_refusal(open_stored):
    error = open_stored("failures/refused_load")
    assert isinstance(error, core.AuthenticationError)
    assert (error.status_code, error.source) == (401, SCAN)


def test_a_bad_setting_is_also_pydantics_error(open_stored):
    error = open_stored("failures/bad_setting")
    assert isinstance(error, core.InvalidInputError)
    assert isinstance(error, pydantic.ValidationError)
    assert only(error.errors())["loc"] == ("max_concurrency",)


def test_each_public_class_of_the_release_is_stored(release):
    root = STORED.with_name(release)
    folders = [folder.name for folder in root.iterdir() if folder.is_dir()]
    stored = {
        type(opened(f"{folder}/{name}", release=release))
        for folder in folders
        for name in names_in(folder, release)
    }
    missing = set()
    for path in (root / "classes.txt").read_text().split():
        module, _, name = path.rpartition(".")
        if getattr(importlib.import_module(module), name) not in stored:
            missing.add(name)
    assert missing == NEVER_PICKLED[release]
