import copy
import pickle

import httpx
import openai
import pytest
from llama_index.core import PromptTemplate
from llama_index.core.agent.workflow import FunctionAgent
from llama_index.core.callbacks import CallbackManager, LlamaDebugHandler, TokenCountingHandler
from llama_index.core.instrumentation import get_dispatcher
from llama_index.core.instrumentation.event_handlers import BaseEventHandler
from llama_index.core.llms import ChatMessage
from llama_index.core.rate_limiter import TokenBucketRateLimiter
from llama_index.llms.interfaze import Interfaze
from pydantic import BaseModel

from interfaze_core import InvalidInputError, RateLimitError
from interfaze_core.testing import FakeError, FakeReply
from tests.support.both import done, listed
from tests.support.wire import USAGE


class Rent(BaseModel):
    amount: int


@pytest.fixture
def events():
    seen = []

    class Recorder(BaseEventHandler):
        def handle(self, event, **kwargs):
            seen.append(event)

    dispatcher, recorder = get_dispatcher(), Recorder()
    dispatcher.add_event_handler(recorder)
    yield seen
    dispatcher.event_handlers.remove(recorder)


async def test_an_openai_like_users_arguments_work_and_a_calls_own_win(fake, a):
    fake.script("one END two")
    with httpx.Client(headers={"x-own": "sync"}) as sync:
        async with httpx.AsyncClient(headers={"x-own": "async"}) as asynchronous:
            llm = Interfaze(
                **{"is_chat_model": True, "is_function_calling_model": True, "reuse_client": False},
                **{
                    "should_use_structured_outputs": True,
                    "callback_manager": None,
                    "timeout": 60.0,
                },
                **{
                    "http_client": sync,
                    "async_http_client": asynchronous,
                    "max_tokens": 5,
                    "task": "ocr",
                },
                additional_kwargs={
                    "user": "u",
                    "stop": ["END"],
                    "top_p": 0.5,
                    "extra_headers": {"x-a": "1"},
                },
            )
            response = await done(
                getattr(llm, a + "complete")("Hi", max_tokens=9, user="v", task=None)
            )
    (request,) = fake.requests
    assert response.text == "one "
    assert request.body == {
        **{"model": "interfaze-1", "max_tokens": 9, "top_p": 0.5, "user": "v"},
        "messages": [{"role": "user", "content": "Hi"}],
    }
    assert (request.headers["x-own"], request.headers["x-a"]) == ("async" if a else "sync", "1")


def test_a_positional_model_and_settings_added_later(fake):
    llm = Interfaze("interfaze-1-lite", max_new_tokens=7)
    llm.additional_kwargs["guard"] = "S1"
    llm.complete("Hi")
    (request,) = fake.requests
    assert (request.body["model"], request.body["max_tokens"]) == ("interfaze-1-lite", 7)
    assert (request.guard, "guard" in request.body) == (["S1"], False)


def test_an_openai_client_gives_its_url_and_key(fake, monkeypatch):
    monkeypatch.setenv("INTERFAZE_BASE_URL", "http://127.0.0.1:1")
    with (
        openai.OpenAI(base_url=fake.base_url, api_key="own") as client,
        pytest.warns(UserWarning, match="Only the URL and the key") as caught,
    ):
        llm = Interfaze(openai_client=client)
    llm.complete("Hi")
    assert fake.requests[0].headers["authorization"] == "Bearer own"
    assert caught[0].filename == __file__


def test_a_misspelt_argument_is_reported(fake):
    with pytest.raises(InvalidInputError, match="Did you mean 'reasoning_effort'"):
        Interfaze(reasoning_efort="low")
    with pytest.raises(InvalidInputError, match="Did you mean 'guard'"):
        Interfaze().complete("Hi", gaurd="S1")
    with pytest.warns(UserWarning, match="api_version has no meaning"):
        Interfaze(api_version="1")
    assert fake.requests == []


async def test_three_retries_are_four_requests(fake, a):
    fake.script(lambda _: FakeError(429, headers={"Retry-After": "0"}))
    with pytest.raises(RateLimitError):
        await done(getattr(Interfaze(max_retries=3), a + "complete")("Hi"))
    assert len(fake.requests) == 4


@pytest.mark.parametrize("structured", [False, True])
@pytest.mark.parametrize("method", ["chat", "complete", "stream_chat", "stream_complete"])
async def test_each_call_is_seen_once(fake, events, a, method, structured):
    fake.script(FakeReply('{"amount": 1}', usage=USAGE))
    counter = TokenCountingHandler()
    llm = Interfaze(callback_manager=CallbackManager([counter]))
    llm = llm.as_structured_llm(Rent) if structured else llm
    result = getattr(llm, a + method)([ChatMessage("Hi")] if "chat" in method else "Hi")
    await (listed(result) if "stream" in method else done(result))
    assert (counter.prompt_llm_token_count, counter.completion_llm_token_count) == (90, 12)
    ends = [e for e in events if e.class_name() in ("LLMChatEndEvent", "LLMCompletionEndEvent")]
    assert [end.response.raw["usage"] for end in ends] == [USAGE]


@pytest.mark.parametrize(
    "clone",
    [
        copy.deepcopy,
        lambda llm: pickle.loads(pickle.dumps(llm)),
        lambda llm: Interfaze.from_dict(llm.to_dict()),
        lambda llm: Interfaze.from_json(llm.to_json()),
    ],
)
async def test_a_used_llm_can_be_cloned(fake, a, clone):
    llm = Interfaze(guard=["S1"], temperature=0, bypass_cache=True, additional_kwargs={"user": "u"})
    await done(getattr(llm, a + "complete")("Hi"))
    for each in (clone(llm), llm):
        await done(getattr(each, a + "predict")(PromptTemplate("Hi")))
    first, *others = [(request.body, request.headers) for request in fake.requests]
    assert others == [first, first]


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda llm: pickle.loads(pickle.dumps(llm))])
def test_a_structured_llm_can_be_cloned(fake, clone):
    fake.script(lambda _: '{"amount": 1}')
    llm = Interfaze().as_structured_llm(Rent)
    assert [each.complete("Hi").raw for each in (clone(llm), llm)] == [Rent(amount=1)] * 2


def test_what_cannot_be_pickled_stays_on_the_original(fake):
    limiter = TokenBucketRateLimiter(requests_per_minute=600)
    llm = Interfaze(api_key="own", rate_limiter=limiter, completion_to_prompt=lambda text: text)
    with pytest.warns(UserWarning, match="cannot be pickled"):
        restored = pickle.loads(pickle.dumps(llm))
    assert llm.rate_limiter is limiter is copy.deepcopy(llm).rate_limiter
    for each in (llm, restored):
        each.predict(PromptTemplate("Hi"))
    assert [request.headers["authorization"] for request in fake.requests] == ["Bearer own"] * 2


def test_the_key_appears_nowhere(fake, events):
    debug = LlamaDebugHandler(print_trace_on_end=False)
    llm = Interfaze(
        api_key="sk-SECRET",
        default_headers={"x-a": "SECRET"},
        callback_manager=CallbackManager([debug]),
    )
    llm.complete("Hi")
    shown = [
        llm,
        llm.to_dict(),
        llm.to_json(),
        FunctionAgent(llm=llm),
        llm.as_structured_llm(Rent).to_dict(),
    ]
    assert events
    assert "SECRET" not in repr([*shown, events, debug.get_events()])
