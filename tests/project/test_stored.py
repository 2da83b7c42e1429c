"""What users stored with a release still opens, and works. Never change a stored file."""

import copy
import shutil

import openai
import pydantic
import pytest
from langchain.agents import create_agent
from langchain_core import exceptions as lc
from langgraph.checkpoint.sqlite import SqliteSaver

import interfaze_core as core
from interfaze_core.results import get_results
from interfaze_core.testing import FakeToolCall
from langchain_interfaze import ChatInterfaze
from tests.project.stored import (
    CACHED_CALLS,
    CALLERS,
    JSON,
    SCAN,
    STATUSES,
    STORED,
    Lease,
    answer,
    names_in,
    opened,
    stored_again,
)

RELEASES = ("stored_v1", "stored_v2", "stored_v3")


def in_each_release(folder):
    return [(release, name) for release in RELEASES for name in names_in(folder, release)]


@pytest.mark.parametrize("again", [lambda value: value, stored_again], ids=["old", "stored again"])
@pytest.mark.parametrize(("release", "name"), in_each_release("callers"))
def test_a_stored_caller_makes_its_request(fake, release, name, again):
    fake.script(answer)
    assert "950" in str(CALLERS[name](again(opened(f"callers/{name}", fake, release))))
    (request,) = fake.requests
    assert request.headers["authorization"] == "Bearer stored-key"
    assert request.headers["x-interfaze-zdr"] == "true"
    assert request.body.get("temperature") == (0.5 if name == "Call" else None)
    assert ("x-bound" in request.headers) == (name == "ChatInterfaze_bound")


@pytest.mark.parametrize("name", ["Loader", "InterfazeLoader"])
def test_a_stored_loader_keeps_its_failures(name):
    loader = opened(f"callers/{name}")
    ((source, error),) = copy.deepcopy(loader).failures.items()
    assert source == error.source == "https://example.com/gone.pdf"
    assert "Gone" in str(error)
    assert (loader.skipped, loader.continue_on_error) == ({}, True)


RECT = (1, 2, 30, 9)
VALUES = {
    "InterfazeChatCompletion": (
        lambda v: (v.choices[0].message.content, v.reasoning, get_results(v).ocr[0].text),
        (JSON, "Clause 4.", "Rent"),
    ),
    "Precontext": (lambda v: (v.name, v.result["extracted_text"]), ("ocr", "Rent")),
    "Reply": (
        lambda v: (v.text, v.reasoning, v.finish_reason, v.model, v.raise_if_blocked()),
        (JSON, "Clause 4.", "stop", "interfaze-1", None),
    ),
    "ToolCall": (lambda v: (v.name, v.parse_arguments()), ("pay", {"rent": 950})),
    "TextDelta": (lambda v: v, core.TextDelta("Rent")),
    "ReasoningDelta": (lambda v: v, core.ReasoningDelta("Rent")),
    "PrecontextDelta": (lambda v: v.entries[0]["name"], "ocr"),
    "ToolCallDelta": (lambda v: v, core.ToolCallDelta(0, "{}", "call-1", "pay")),
    "ReplyDone": (lambda v: get_results(v.reply).ocr[0].text, "Rent"),
    "Attachment": (lambda v: v.to_part()["file"]["filename"], "lease.pdf"),
    "OutputSchema": (
        lambda v: (v.parse(core.Reply(text=JSON)), v.response_format["json_schema"]["name"]),
        (Lease(rent=950), "Lease"),
    ),
    "ModelInfo": (lambda v: (v.context_window, v.open_weights), (131_072, True)),
    "Results": (lambda v: (v.ocr[0].text, v.search_hits[0].title), ("Rent", "Rent")),
    "OcrResult": (lambda v: v.find("rent")[0].box.rect, RECT),
    "Page": (lambda v: (v.number, v.width, v.lines[0].text), (1, 90, "Rent")),
    "Line": (lambda v: v.words[0].text, "Rent"),
    "Word": (lambda v: (v.confidence, v.box.rect), (0.9, RECT)),
    "Match": (lambda v: (v.text, v.page, v.box.rect, v.confidence), ("Rent", 1, RECT, 0.9)),
    "Box": (lambda v: v.rect, RECT),
    "Transcript": (lambda v: v.segments[0].text, "Rent"),
    "Segment": (lambda v: (v.start, v.end), (0, 1)),
    "SearchHit": (lambda v: v.url, "https://example.com/"),
    "ScrapedPage": (lambda v: v.fields, {"text": ["Rent"]}),
    "Translation": (lambda v: v.text, "Rent"),
    "Detections": (lambda v: v.objects[0].label, "Rent"),
    "Detection": (lambda v: v.box.rect, RECT),
    "Forecast": (lambda v: v.predictions[0].value, 950),
    "Prediction": (lambda v: v.date, "2000-01-01"),
    "Passage": (lambda v: (len(v.id), v.text, v.metadata["source"]), (36, "Rent", SCAN)),
    "ToolResult": (lambda v: ("Rent" in str(v), v.raw["name"]), (True, "ocr")),
    "LoadWarning": (str, "Rent"),
    "FakeRequest": (lambda v: v.text, "Rent?"),
    "FakeReply": (lambda v: (v.text, v.reasoning), (JSON, "Clause 4.")),
    "FakeToolCall": (lambda v: v, FakeToolCall("pay", {"rent": 950})),
    "FakeError": (lambda v: (v.status, v.message), (404, "Rent")),
    "FakeRaw": (lambda v: (v.status, v.body), (404, "Rent")),
}


@pytest.mark.parametrize(("release", "name"), in_each_release("values"))
def test_a_stored_value_can_be_read(release, name):
    read, expected = VALUES[name]
    value = opened(f"values/{name}", release=release)
    assert type(value).__name__ in repr(value)  # A repr reads the fields, new ones too.
    assert read(value) == read(stored_again(value)) == expected


@pytest.mark.parametrize(
    ("release", "name"), [each for each in in_each_release("errors") if each[1].endswith("Error")]
)
def test_a_stored_error_keeps_its_class_and_details(release, name):
    error = stored_again(opened(f"errors/{name}", release=release))
    assert isinstance(error, getattr(core, name.removeprefix("langchain_")))
    assert isinstance(error, lc.LangChainException) == name.startswith("langchain_")
    assert "Rent" in str(error)
    if isinstance(error, core.APIError):
        assert error.status_code == error.response.status_code
        assert error.status_code in STATUSES
        assert error.request.method == "POST"
    if isinstance(error, core.ReplyError):
        assert error.reply == core.Reply(text="Rent")


@pytest.mark.parametrize(
    ("name", "kind", "read"),
    [
        ("parse_invalid", pydantic.ValidationError, lambda e: e.errors()[0]["input"]),
        (
            "parse_filtered",
            openai.ContentFilterFinishReasonError,
            lambda e: e.completion.choices[0].message.content,
        ),
        (
            "parse_cut",
            openai.LengthFinishReasonError,
            lambda e: e.completion.choices[0].message.content,
        ),
        ("chain_invalid", lc.OutputParserException, lambda e: e.raw_message.content),
    ],
)
@pytest.mark.parametrize("release", RELEASES)
def test_a_stored_parsing_error_is_still_its_counterpart(release, name, kind, read):
    error = stored_again(opened(f"errors/{name}", release=release))
    assert isinstance(error, kind)
    assert isinstance(error, core.ReplyError)
    assert read(error) == "Rent"
    assert "Rent" in error.reply.text


@pytest.mark.parametrize("release", RELEASES)
@pytest.mark.parametrize("call", CACHED_CALLS)
def test_a_stored_langchain_cache_still_hits(fake, call, release):
    cache = opened("cache/langchain_cache", fake, release)
    message = call({"cache": cache, "base_url": fake.base_url})
    assert (message.content, fake.requests) == (JSON, [])


def test_a_stored_langgraph_thread_goes_on(fake, tmp_path):
    file = shutil.copy(STORED / "langgraph_checkpoint.sqlite", tmp_path)
    fake.dialect = "lite"
    with SqliteSaver.from_conn_string(file) as saver:
        agent = create_agent(ChatInterfaze(), checkpointer=saver)
        state = agent.invoke({"messages": ["Sure?"]}, {"configurable": {"thread_id": "1"}})
    assert get_results(state["messages"][1]).ocr[0].text == "Rent"
    sent = [message["content"] for message in fake.requests[0].messages]
    assert sent == ["Rent?", "950.", "Sure?"]
