"""`client.tasks`, the loaders and `get_results` agree on what a reply and a file hold."""

import json
import pickle
from pathlib import Path

import pytest

from interfaze_core import Interfaze, SourceError, TaskError, inputs
from interfaze_core.documents import Loader
from interfaze_core.results import get_results
from interfaze_core.testing import FakeReply
from langchain_interfaze import ChatInterfaze
from tests.documents.service import LEASE, Echo, file_in, ran, section
from tests.support.samples import JPEG, MP4, PDF, PNG, WAV, uri
from tests.support.wire import HI, whole

URL = "https://example.com/a.png"
GUARD = {"name": "text_guardrail_classifier", "result": "safe"}


@pytest.mark.parametrize(
    ("call", "name", "result", "attribute"),
    [
        (lambda tasks: tasks.transcribe(WAV), "stt", {"text": "Hi"}, "transcripts"),
        (lambda tasks: tasks.transcribe(WAV), "stt", "Hi", "transcripts"),
        (lambda tasks: tasks.ocr(PNG), "ocr", {"sections": [section("Hi")]}, "ocr"),
        (lambda tasks: tasks.translate("Hoi", to="en"), "translate", "Hi", "translations"),
        (
            lambda tasks: tasks.scrape(URL),
            "ai_scraper",
            {"scraped_elements": [{"key": "a", "results": [{"text": "Hi"}]}]},
            "scraped",
        ),
    ],
)
def test_whatever_a_task_returns_has_typed_results(either, call, name, result, attribute):
    either.dialect = "hosted" if name == "ai_scraper" else either.dialect
    either.script(ran(name, result))
    with Interfaze() as client:
        returned = call(client.tasks)
    assert returned == result
    for given in (returned, [returned], pickle.loads(pickle.dumps(returned))):
        assert [view.text for view in getattr(get_results(given), attribute)] == ["Hi"]


@pytest.mark.parametrize(
    "value", ["Hi", {"type": "text", "text": "Hi"}, {"role": "ai", "text": "Hi"}]
)
def test_an_answer_s_text_is_no_transcript(value):
    assert get_results(value).raw == []


@pytest.mark.parametrize("first", [GUARD, {"name": "stt", "result": {"text": "Hi"}}])
def test_another_tool_s_result_under_the_task_s_name_is_not_believed(fake, first):
    renamed = json.dumps({**first, "name": "ocr"})
    fake.script(lambda _: whole(renamed, precontext=[first]))
    with Interfaze(guard="S1") as client:
        with pytest.raises(TaskError, match="did not run"):
            client.tasks.ocr(URL)
        assert get_results(client.chat.completions.create(messages=HI, task="ocr")).ocr == []
    assert get_results(ChatInterfaze(task="ocr").invoke("Hi")).ocr == []
    with pytest.raises(SourceError, match="did not run"):
        list(Loader(cache_dir="cache").passages(PNG))
    assert list(Path("cache").rglob("*.jsonl")) == []


def test_precontext_is_trusted_over_the_answer(fake):
    copied = json.dumps({"name": "ocr", "result": {"extracted_text": "Misquoted"}})
    fake.script(lambda _: whole(copied, precontext=[GUARD, {"name": "ocr", "result": LEASE}]))
    with Interfaze() as client:
        assert client.tasks.ocr(URL) == LEASE
        completion = client.chat.completions.create(messages=HI, task="ocr")
    assert [result.raw for result in get_results(completion).ocr] == [LEASE]


def test_compact_precontext_does_not_hide_the_boxes_in_the_answer(fake):
    fake.dialect = "lite"
    fake.script(ran("ocr", LEASE))
    message = ChatInterfaze(task="ocr", precontext="compact").invoke("Hi")
    assert [result.raw for result in get_results(message).ocr] == [LEASE]


def test_a_result_under_output_is_found(fake):
    fake.script(FakeReply(json.dumps({"output": {"result": LEASE}})))
    with Interfaze() as client:
        assert client.tasks.ocr(URL) == LEASE


@pytest.mark.parametrize(
    ("name", "data", "mime"),
    [
        ("scan.png", PDF, "application/pdf"),
        ("scan.pdf", JPEG, "image/jpeg"),
        ("memo.mp3", WAV, "audio/wav"),
        ("memo.m4a", MP4, "audio/mp4"),
        ("scan.png", bytes(range(9)), "image/png"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_file_has_one_type_whoever_sends_it(fake, write, name, data, mime):
    path = Path(write(name, data))
    with Interfaze() as client:
        client.tasks.ocr(path)
    list(Loader(task="ocr").passages(path))
    assert [file_in(request)["format"] for request in fake.requests] == [mime, mime]


def test_the_bytes_beat_a_label():
    assert inputs.image(uri("image/jpeg", PNG))["image_url"]["url"] == uri("image/png", PNG)


@pytest.mark.parametrize("deep", [False, True])
def test_a_copy_of_a_loader_has_failures_of_its_own(fake, deep):
    fake.script(Echo())
    loader = Loader(continue_on_error=True)
    copy = loader.model_copy(deep=deep)
    assert copy == loader
    list(copy.passages(PNG + b"#bad"))
    assert (len(copy.failures), loader.failures) == (1, {})
