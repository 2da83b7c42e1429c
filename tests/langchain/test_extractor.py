"""`InterfazeExtractor` is a `Runnable` from sources to extractions."""

import pickle

import pytest
from langchain_core.callbacks import get_usage_metadata_callback
from langchain_core.runnables import RunnableLambda
from langchain_core.tracers.run_collector import RunCollectorCallbackHandler

from interfaze_core import AuthenticationError, InvalidInputError, track_usage
from interfaze_core.testing import FakeError
from langchain_interfaze import ChatInterfaze, InterfazeExtractor, InterfazeLoader
from tests.documents.extract.invoices import INVOICE, PDF, TEXT, Invoice, reading
from tests.support.both import done, listed

SOURCES = [PDF, TEXT.encode()]


@pytest.fixture
def extractor(fake):
    fake.script(reading())
    return InterfazeExtractor(Invoice)


async def extracted(runnable, method, given, config=None):
    output = getattr(runnable, method)(given, config)
    if "stream" not in method:
        return await done(output)
    return [each for [each] in await listed(output)]


@pytest.mark.parametrize("method", ["invoke", "ainvoke", "stream", "astream"])
async def test_each_request_is_a_child_run_and_no_run_is_given_the_file(extractor, method):
    tracer = RunCollectorCallbackHandler()
    with track_usage() as usage, get_usage_metadata_callback() as callback:
        found = await extracted(extractor, method, SOURCES, {"callbacks": [tracer]})
    assert [each.data for each in found] == [INVOICE] * 2
    [root] = tracer.traced_runs
    assert (root.name, root.inputs) == ("InterfazeExtractor", {"input": ["<bytes>"] * 2})
    assert len(root.child_runs) == usage.requests > 1
    assert callback.usage_metadata["interfaze-1"]["input_tokens"] == usage.input_tokens


@pytest.mark.parametrize("method", ["batch", "abatch"])
async def test_a_batch_keeps_each_input_s_outcome(extractor, method):
    batch = getattr(extractor, method)
    [good], bad = await done(batch([PDF, "gone.pdf"], return_exceptions=True))
    assert (good.data, bad.source) == (INVOICE, "gone.pdf")


@pytest.mark.parametrize("method", ["invoke", "ainvoke", "stream", "astream"])
async def test_it_follows_a_loader_in_a_chain(fake, extractor, method):
    chain = RunnableLambda(lambda source: InterfazeLoader(source).load()) | extractor
    assert [each.data for each in await extracted(chain, method, PDF)] == [INVOICE]
    assert [request.task for request in fake.requests] == ["ocr", None]


async def test_its_events_end_with_the_extractions(extractor):
    events = await listed(extractor.astream_events(PDF))
    ends = [event["name"] for event in events if event["event"] == "on_chat_model_end"]
    assert ends == ["Interfaze ocr", "Interfaze chat"]
    assert events[-1]["data"]["output"][0].data == INVOICE


def test_a_lazy_load_and_a_call_between_chunks_are_each_counted_once(extractor):
    with track_usage() as usage, get_usage_metadata_callback() as callback:
        for _ in extractor.stream(InterfazeLoader(SOURCES).lazy_load()):
            ChatInterfaze().invoke("Next")
    assert callback.usage_metadata["interfaze-1"]["input_tokens"] == usage.input_tokens


def test_a_link_s_secret_stays_out_of_the_trace(fake):
    fake.script(FakeError(401))
    tracer = RunCollectorCallbackHandler()
    link = "https://ann:hunter2@example.com/a.png?token=hunter2"
    with pytest.raises(AuthenticationError):
        InterfazeExtractor(Invoice).invoke(link, {"callbacks": [tracer]})
    assert "hunter2" not in str(tracer.traced_runs[0].inputs)


def test_it_can_be_pickled_and_checks_its_arguments(extractor):
    assert pickle.loads(pickle.dumps(extractor)).invoke(PDF)[0].data == INVOICE
    with pytest.raises(InvalidInputError, match="not both"):
        InterfazeExtractor(Invoice, kinds={"invoice": Invoice})
