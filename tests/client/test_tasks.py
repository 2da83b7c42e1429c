import json

import pytest

from interfaze_core import GuardError, InvalidInputError, TaskError
from interfaze_core.testing import FakeReply
from tests.support.both import done
from tests.support.samples import PDF, uri
from tests.support.wire import OCR, whole

URL = "https://example.com/a.png"
FAILED = {"name": "ocr", "result": {"error": "Download failed", "message": "HTTP 403"}}


@pytest.mark.parametrize(
    ("method", "source", "options", "task", "asked", "key"),
    [
        ("ocr", URL, {"prompt": "Page 2"}, "ocr", "Page 2", "extracted_text"),
        ("transcribe", URL, {}, "speech_to_text", "said", "chunks"),
        ("web_search", "rents in Köln", {}, "web_search", "rents in Köln", 0),
        ("scrape", URL, {}, "scraper", URL, "scraped_content"),
        ("translate", "Hello", {"to": "fr"}, "translate", "fr:\n\nHello", "translated_text"),
        ("object_detection", URL, {}, "object_detection", "object", "detected_objects"),
        ("gui_detection", URL, {}, "gui_detection", "screen", "gui_elements"),
        ("forecast", URL, {"periods": 3, "unit": "weeks"}, "forecast", "3 weeks", "predictions"),
        ("classify", URL, {"labels": ["a", "b"]}, "classification", '["a", "b"]', "label"),
        ("classify", "Great!", {"labels": ["a"]}, "classification", "Great!", "label"),
    ],
)
async def test_each_task_returns_its_result(
    fake, client, method, source, options, task, asked, key
):
    result = await done(getattr(client.tasks, method)(source, **options))
    (request,) = fake.requests
    assert result[key]
    assert request.task == task
    assert asked in request.text
    assert source in json.dumps(request.messages, ensure_ascii=False)


async def test_a_path_is_read_and_a_string_is_not(fake, client, tmp_path):
    (tmp_path / "a.pdf").write_bytes(PDF)
    with pytest.raises(InvalidInputError, match="never read as a path"):
        await done(client.tasks.ocr(str(tmp_path / "a.pdf")))
    await done(client.tasks.ocr(tmp_path / "a.pdf", bypass_cache=True))
    (request,) = fake.requests
    assert request.messages[1]["content"][1]["file"]["file_data"] == uri("application/pdf", PDF)
    assert request.headers["x-interfaze-bypass-cache"] == "true"


@pytest.mark.parametrize(
    "reply",
    [
        FakeReply(precontext=[OCR]),
        FakeReply(precontext=[FAILED, OCR]),
        whole("Here you are.", precontext=[{"name": "search", "result": [1]}, OCR]),
    ],
)
async def test_the_result_is_found_wherever_it_is(either, client, reply):
    either.script(reply)
    assert await done(client.tasks.ocr(URL)) == OCR["result"]


@pytest.mark.parametrize(
    ("reply", "message"),
    [
        (FakeReply(precontext=[FAILED]), r"failed: Download failed \(HTTP 403\)"),
        (FakeReply(precontext=[FAILED, {"name": "search", "result": [1]}]), "Download failed"),
        (FakeReply(precontext=[{"name": "search", "result": [1]}]), "did not run"),
        (FakeReply(""), "came back empty"),
        (FakeReply(precontext=[{"name": "ocr", "result": None}]), "came back empty"),
        (FakeReply(precontext=[{"name": "ocr", "result": {"extracted_text": ""}}]), "empty"),
        (FakeReply("I cannot open that."), "I cannot open that"),
        (FakeReply('{"name":"ocr","res', finish_reason="length"), "cut off"),
    ],
)
async def test_a_failure_under_http_200_raises(either, client, reply, message):
    either.script(reply)
    with pytest.raises(TaskError, match=message):
        await done(client.tasks.ocr(URL))


async def test_a_verdict_is_not_a_result(fake, client):
    fake.script(FakeReply(unsafe=["S7"]))
    with pytest.raises(GuardError, match=r"S7 \(Privacy\)"):
        await done(client.tasks.web_search("Where does she live?", guard="S7"))


async def test_the_hits_of_several_searches_are_joined(fake, client):
    one, two = ({"url": f"https://example.com/{number}"} for number in (1, 2))
    results = [[one], {"results": [two]}]
    fake.script(FakeReply(precontext=[{"name": "search", "result": r} for r in results]))
    assert await done(client.tasks.web_search("rents")) == [one, two]


async def test_a_second_result_is_not_dropped_in_silence(fake, client):
    fake.script(FakeReply(precontext=[OCR, {"name": "ocr", "result": {"extracted_text": "b"}}]))
    with pytest.warns(UserWarning, match="gave 2 results"):
        assert await done(client.tasks.ocr(URL)) == OCR["result"]


async def test_emptiness_is_judged_by_the_task(fake, client):
    nothing = {"detected_objects": []}
    silence = {"success": True, "text": " ", "chunks": []}
    fake.script(
        FakeReply(precontext=[{"name": "object_detection", "result": nothing}]),
        FakeReply(precontext=[{"name": "stt", "result": silence}]),
    )
    assert await done(client.tasks.object_detection(URL)) == nothing
    with pytest.raises(TaskError, match="came back empty"):
        await done(client.tasks.transcribe(URL))
