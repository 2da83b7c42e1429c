"""Secrets reach only the service, and no event, span, callback or copy."""

import inspect

import pytest
from llama_index.core import PromptTemplate
from llama_index.core.base.llms.types import ChatMessage
from llama_index.core.callbacks import CallbackManager, LlamaDebugHandler
from llama_index.core.instrumentation import get_dispatcher
from llama_index.core.instrumentation.event_handlers import BaseEventHandler
from llama_index.core.instrumentation.span_handlers import NullSpanHandler
from llama_index.llms.interfaze import Interfaze
from pydantic import BaseModel

from interfaze_core import InvalidInputError
from interfaze_core.testing import FakeInterfaze, FakeReply
from tests.support.both import done, listed


class Tenant(BaseModel):
    name: str


TENANT = FakeReply(['{"name": "A', 'nn"}'])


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


def test_a_login_neither_shows_in_a_copy_nor_follows_it_to_another_server(fake):
    with FakeInterfaze() as first:
        url = first.base_url.replace("//", "//ann:hunter2@")
        llm = Interfaze(api_key="b").model_copy(update={"api_base": url})
        assert "hunter2" not in repr(llm) + llm.to_json()
        llm.model_copy(update={"api_base": fake.base_url}).complete("Hi")
    assert fake.requests[0].headers["authorization"] == "Bearer b"
