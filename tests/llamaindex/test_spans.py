"""Each request that is made inside LlamaIndex is a span with its usage."""

import pytest
from llama_index.core.instrumentation import get_dispatcher
from llama_index.core.instrumentation.event_handlers import BaseEventHandler
from llama_index.core.instrumentation.events.llm import LLMChatEndEvent
from llama_index.core.instrumentation.span_handlers import SimpleSpanHandler
from llama_index.core.workflow import StartEvent, StopEvent, Workflow, step
from llama_index.llms.interfaze import Interfaze
from llama_index.readers.interfaze import InterfazeReader
from llama_index.retrievers.interfaze import InterfazeSearchRetriever
from llama_index.tools.interfaze import InterfazeToolSpec
from pydantic import BaseModel, Field

from interfaze_core import track_usage
from interfaze_core.documents import Extractor, Loader
from interfaze_core.testing import FakeError
from tests.documents.service import by_type, hit, ran
from tests.support.both import done
from tests.support.samples import PNG


class Events(BaseEventHandler):
    ends: list = Field(default_factory=list)

    def handle(self, event, **kwargs):
        if isinstance(event, LLMChatEndEvent):
            self.ends.append(event)


class Trace:
    def __init__(self):
        self.spans, self.events = SimpleSpanHandler(), Events()

    @property
    def requests(self):
        """The name of each request's span, and that of its parent."""
        by_id = {span.id_: span for span in self.spans.completed_spans}
        spans = [by_id[event.span_id] for event in self.events.ends]
        return [(name_of(span.id_), name_of(span.parent_id)) for span in spans]

    @property
    def input_tokens(self):
        return sum(event.response.raw["usage"]["prompt_tokens"] for event in self.events.ends)


def name_of(span_id):
    return span_id and span_id.partition("-")[0].rpartition("<locals>.")[2]


@pytest.fixture
def trace(fake, monkeypatch):
    trace = Trace()
    monkeypatch.setattr(get_dispatcher(), "span_handlers", [trace.spans])
    monkeypatch.setattr(get_dispatcher(), "event_handlers", [trace.events])
    yield trace
    assert not trace.spans.open_spans


@pytest.mark.parametrize("method", ["call", "acall"])
async def test_a_tool_s_request_holds_no_link_and_no_result(fake, trace, method):
    fake.script(by_type)
    tool = InterfazeToolSpec().to_tool_list()[0]
    with track_usage() as usage:
        await done(getattr(tool, method)(url="https://example.com/a.png?token=hunter2"))
    assert trace.requests == [("Interfaze.ocr", f"FunctionTool.{method}")]
    assert trace.input_tokens == usage.input_tokens > 0
    assert not any(word in str(trace.events.ends) for word in ("hunter2", "bounds", "TOTAL"))


@pytest.mark.parametrize("method", ["retrieve", "aretrieve"])
async def test_a_retry_is_a_span_that_was_dropped(fake, trace, method):
    fake.script(FakeError(500, headers={"retry-after-ms": "1"}), ran("web_search", [hit(1)]))
    await done(getattr(InterfazeSearchRetriever(), method)("flats"))
    [(name, parent)] = trace.requests
    assert (name, parent.partition(".")[0]) == ("Interfaze.web_search", "InterfazeSearchRetriever")
    assert [name_of(span.id_) for span in trace.spans.dropped_spans] == ["Interfaze.web_search"]


async def test_a_workflow_s_step_is_counted_whole_and_once(fake, trace, quiet_agents):
    class Receipt(BaseModel):
        total: float

    class Intake(Workflow):
        @step
        async def read(self, event: StartEvent) -> StopEvent:
            [receipt] = [each async for each in Extractor(Receipt).aextract(PNG)]
            return StopEvent(await Interfaze().acomplete(f"Is {receipt.data.total} much?"))

    fake.script(by_type, '{"total": 1900}', "No.")
    with track_usage() as usage:
        await Intake().run()
    assert trace.requests[:2] == [
        ("Interfaze.ocr", "Intake.read"),
        ("Interfaze.request", "Intake.read"),
    ]
    ours = [span for span in trace.spans.completed_spans if "request" in span.id_]
    assert (len(ours), usage.requests) == (1, 3)


def test_outside_any_span_only_the_reader_makes_one(fake, trace):
    fake.script(by_type, by_type)
    list(Loader().passages(PNG))
    InterfazeReader().load_data(PNG)
    assert trace.requests == [("Interfaze.ocr", None)]
