"""Secrets, odd blocks, aliases and sources."""

import base64
import inspect
import json
from io import BytesIO

import pytest
from llama_index.core import PromptTemplate
from llama_index.core.agent.workflow import FunctionAgent
from llama_index.core.base.llms.types import AudioBlock, ChatMessage, DocumentBlock, ImageBlock
from llama_index.core.callbacks import CallbackManager, LlamaDebugHandler
from llama_index.core.instrumentation import get_dispatcher
from llama_index.core.instrumentation.event_handlers import BaseEventHandler
from llama_index.core.instrumentation.span_handlers import NullSpanHandler
from llama_index.llms.interfaze import Interfaze, capture, citations
from pydantic import BaseModel, Field

from interfaze_core import InvalidInputError
from interfaze_core.testing import FakeInterfaze, FakeReply, FakeToolCall
from tests.support.both import done, listed
from tests.support.samples import GIF, PDF, PNG, WAV, b64, uri


class Tenant(BaseModel):
    name: str = Field(alias="fullName")
    rent: int = Field(validation_alias="Rent")


TENANT = FakeReply(['{"fullName": "A', 'nn", "Rent": 9', "50}"])


@pytest.fixture
def watched(fake, monkeypatch):
    """An LLM, and a function that gives all that its events, spans and callbacks were shown."""
    seen = []

    class Events(BaseEventHandler):
        def handle(self, event, **kwargs):
            seen.append(repr(event))

    class Spans(NullSpanHandler):
        def span_enter(self, id_, bound_args, *args, **kwargs):
            seen.append(repr(bound_args))

    monkeypatch.setattr(get_dispatcher(), "event_handlers", [Events()])
    monkeypatch.setattr(get_dispatcher(), "span_handlers", [Spans()])
    debug = LlamaDebugHandler(print_trace_on_end=False)
    llm = Interfaze(callback_manager=CallbackManager([debug]))
    return llm, lambda: repr([seen, debug.get_events()])


@pytest.mark.parametrize("stream", ["", "stream_"])
@pytest.mark.parametrize("way", ["chat", "complete", "tools", "predict", "structured"])
async def test_a_calls_secrets_reach_only_the_service(fake, watched, a, stream, way):
    fake.script(TENANT)
    llm, shown = watched
    secrets = {"extra_headers": {"x-token": "hunter2"}, "extra_query": {"key": "hunter3"}}
    target, name, arguments, options = {
        "chat": (llm, "chat", [[ChatMessage("Hi")]], secrets),
        "complete": (llm, "complete", ["Hi"], secrets),
        "tools": (llm, "chat_with_tools", [[], "Hi"], secrets),
        "predict": (llm, "structured_predict", [Tenant, PromptTemplate("Hi"), secrets], {}),
        "structured": (llm.as_structured_llm(Tenant), "complete", ["Hi"], secrets),
    }[way]
    method = getattr(target, a + stream + name)
    assert inspect.iscoroutinefunction(method) == bool(a)
    await (listed if stream else done)(method(*arguments, **options))
    assert "x-token" in shown()
    assert "hunter" not in shown()
    (request,) = fake.requests
    assert request.headers["x-token"] == "hunter2"
    assert request.path.endswith("key=hunter3")


def test_a_key_that_a_call_refuses_is_not_shown_either(watched):
    llm, shown = watched
    with pytest.raises(InvalidInputError):
        llm.complete("Hi", api_key="hunter2")
    assert "api_key" in shown()
    assert "hunter2" not in shown()


@pytest.mark.parametrize(
    "form",
    [
        bytes,
        base64.b64encode,
        base64.encodebytes,
        BytesIO,
        lambda data: BytesIO(base64.b64encode(data)),
        lambda data: uri("application/octet-stream", data).encode(),
    ],
)
def test_a_block_may_hold_its_bytes_in_any_form(fake, form):
    files = [PNG * 30, WAV, PDF]
    image, audio, document = map(form, files)
    blocks = [ImageBlock(image=image), AudioBlock(audio=audio), DocumentBlock(data=document)]
    for _ in range(2):
        Interfaze().chat([ChatMessage(blocks=blocks)])
        parts = fake.requests[-1].messages[0]["content"]
        for part, data in zip(parts, files, strict=True):
            assert f';base64,{b64(data)}"' in json.dumps(part)


async def test_a_result_that_cannot_be_sent_does_not_end_the_run(fake, llm):
    def draw():
        """Draw."""
        return ImageBlock(image=GIF)

    fake.script(FakeReply(tool_calls=[FakeToolCall("draw")]), "Sorry.")
    assert str(await FunctionAgent(tools=[draw]).run("Draw")) == "Sorry."
    assert "could not be sent" in fake.requests[1].messages[-1]["content"]


def test_a_tool_cannot_be_required_of_none(fake):
    fake.script("Hello.")
    assert Interfaze().chat_with_tools([], "Hi", tool_required=True).message.content == "Hello."


def test_aliased_fields_grow_and_the_text_reads_back(fake):
    fake.script(TENANT)
    chunks = list(Interfaze().as_structured_llm(Tenant).stream_complete("Who?"))
    assert [(c.raw.name, c.raw.rent) for c in chunks] == [("A", None), ("Ann", 9), ("Ann", 950)]
    assert json.loads(chunks[0].text) == {"fullName": "A", "Rent": None}
    assert Tenant.model_validate_json(chunks[-1].text) == chunks[-1].raw


async def test_sources_come_as_citations_and_stay_out_of_memory(fake, llm, new_memory):
    hit = {"url": "https://a.example/", "title": "A", "description": "Sunny."}
    fake.script(lambda _: FakeReply("Sunny.", precontext=[{"name": "search", "result": [hit]}]))
    memory = new_memory()
    with capture() as replies:
        output = await FunctionAgent().run("Weather?", memory=memory)
    for reply in (replies, output, llm.complete("Hi"), list(llm.stream_complete("Hi"))[-1]):
        (block,) = citations(reply)
        assert (block.source, block.title, block.cited_content.text) == tuple(hit.values())
    assert "a.example" not in repr(await memory.aget_all())


def test_an_engine_gives_an_aliased_object(fake, index):
    fake.script(lambda _: TENANT)
    engine = index.as_query_engine(llm=Interfaze().as_structured_llm(Tenant))
    assert engine.query("Who?").response.name == "Ann"


def test_a_login_neither_shows_in_a_copy_nor_follows_it_to_another_server(fake):
    with FakeInterfaze() as first:
        url = first.base_url.replace("//", "//ann:hunter2@")
        llm = Interfaze(api_key="b").model_copy(update={"api_base": url})
        assert "hunter2" not in repr(llm) + llm.to_json()
        llm.model_copy(update={"api_base": fake.base_url}).complete("Hi")
    assert fake.requests[0].headers["authorization"] == "Bearer b"
