"""What a caller sees while the attachment middleware reads: its progress, and its requests."""

import threading

import pytest
from langchain_core.callbacks import get_usage_metadata_callback
from langchain_core.tracers.run_collector import RunCollectorCallbackHandler

from interfaze_core import track_usage
from langchain_interfaze.middleware import InterfazeAttachmentMiddleware
from tests.agents.conftest import THREAD, asking, upload
from tests.documents.reading import PdfReading, numbered, pdf_with
from tests.langchain.test_child_runs import model_runs
from tests.support.both import first, listed
from tests.support.clock import PATIENCE

LEASE = upload(pdf_with(numbered(5)))


@pytest.fixture(autouse=True)
def _reading(fake):
    fake.script(PdfReading())


def stream(chat, mode, *files, config=None, **options):
    chat.start(InterfazeAttachmentMiddleware(pages_per_request=2, max_concurrency=1, **options))
    method = chat.agent.astream if chat.is_async else chat.agent.stream
    return method(
        {"messages": [asking("Rent?", *files)]}, THREAD | (config or {}), stream_mode=mode
    )


def progress(events, name):
    return [(e["pages_done"], e["total_pages"], e["done"]) for e in events if e["name"] == name]


async def test_each_file_reports_its_pages(chat):
    note = upload(b"Paid", "note.txt", "text/plain")
    events = await listed(stream(chat, "custom", LEASE, note))
    assert progress(events, "lease.pdf") == [
        (0, None, False),
        (2, 5, False),
        (4, 5, False),
        (5, 5, False),
        (5, 5, True),
    ]
    assert progress(events, "note.txt") == [(0, None, False), (1, 1, True)]
    assert {event["type"] for event in events} == {"interfaze_attachment"}


async def test_pages_that_are_read_here_count_too(fake, chat):
    events = await listed(stream(chat, "custom", LEASE, text_layer=True))
    assert (progress(events, "lease.pdf")[-1], fake.requests) == ((5, 5, True), [])


async def test_progress_arrives_while_the_file_is_still_being_read(fake, chat):
    seen = threading.Event()

    def after_a_report(request):
        assert seen.wait(PATIENCE)
        return PdfReading()(request)

    fake.script(PdfReading(), after_a_report)
    events = stream(chat, "custom", LEASE)
    assert [(await first(events))["pages_done"] for _ in range(2)] == [0, 2]
    seen.set()
    assert (await listed(events))[-1]["done"]


async def test_each_request_is_a_child_run_that_is_no_message(chat):
    tracer = RunCollectorCallbackHandler()
    with track_usage() as usage, get_usage_metadata_callback() as callback:
        sent = await listed(stream(chat, "messages", LEASE, config={"callbacks": [tracer]}))
    assert {about["langgraph_node"] for message, about in sent if "AI" in message.type} == {"model"}
    runs = [run for run in model_runs(tracer.traced_runs[0]) if run.name == "Interfaze ocr"]
    assert len(runs) == usage.by_task["ocr"].requests == 3
    assert LEASE["base64"][:40] not in str([run.inputs for run in runs])
    assert callback.usage_metadata["interfaze-1"]["input_tokens"] == usage.input_tokens
