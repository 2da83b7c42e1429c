import copy
import pickle
import warnings

import httpx
import openai
import pytest
from langchain_core.caches import InMemoryCache
from langchain_core.callbacks import UsageMetadataCallbackHandler
from langchain_core.exceptions import ModelAuthenticationError
from langchain_core.language_models import BaseChatModel
from langchain_core.load import dumpd, load
from langchain_core.messages import (
    AIMessage,
    HumanMessage,
    SystemMessage,
    ToolMessage,
    trim_messages,
)
from langchain_core.rate_limiters import InMemoryRateLimiter
from langchain_core.runnables import ConfigurableField
from langchain_core.tracers.run_collector import RunCollectorCallbackHandler
from langchain_openai import ChatOpenAI
from pydantic import BaseModel, SecretStr

from interfaze_core import InvalidInputError
from interfaze_core.testing import FakeError, FakeReply, FakeToolCall
from langchain_interfaze import ChatInterfaze
from tests.support.samples import PDF, b64
from tests.support.wire import OCR, USAGE, function

WORKING = {
    "model_name": "interfaze-1-lite",
    "temperature": 0.5,
    "top_p": 0.5,
    "max_tokens": 9,
    "model_kwargs": {"user": "u"},
    "openai_api_key": "key",
    "openai_api_base": "http://127.0.0.1:1/v1",
    "openai_proxy": "http://127.0.0.1:1",
    "request_timeout": (1, 2),
    "stream_usage": False,
    "max_retries": 1,
    "streaming": True,
    "reasoning_effort": "low",
    "reasoning": {"effort": "low"},
    "default_headers": {"a": "b"},
    "default_query": {"a": "b"},
    "http_client": object(),
    "http_async_client": object(),
    "stream_chunk_timeout": 5,
    "stop": ["x"],
    "extra_body": {"a": 1},
    "include_response_headers": True,
    "disabled_params": {"a": None},
}
WITHOUT_EFFECT = {"logit_bias": {1: 1}, "logprobs": True}
OPENAIS_OWN = {
    name: field
    for name, field in ChatOpenAI.model_fields.items()
    if name not in BaseChatModel.model_fields
}
PAY = function("pay", cents={"type": "integer"})


def openai_model(fake, **options):
    return ChatOpenAI(model="interfaze-1", base_url=fake.base_url, api_key="key", **options)


@pytest.mark.parametrize("name", OPENAIS_OWN)
def test_each_argument_of_chat_openai_works_or_warns_once(fake, name):
    for spelling in {name, OPENAIS_OWN[name].alias or name}:
        with warnings.catch_warnings(record=True) as caught:
            warnings.simplefilter("always")
            model = ChatInterfaze(**{spelling: WORKING.get(name, WITHOUT_EFFECT.get(name, 2))})
        messages = [str(warning.message) for warning in caught]
        if name in WORKING:
            assert messages == []
            assert model != ChatInterfaze()
        else:
            assert len(messages) == 1
            assert spelling in messages[0]
            assert "ignored" in messages[0]
            assert caught[0].filename == __file__


def test_chat_openais_defaults_give_no_warning(fake):
    defaults = {
        name: field.default for name, field in OPENAIS_OWN.items() if not field.default_factory
    }
    assert "canned" in ChatInterfaze(**defaults).invoke("Hi").content


def test_an_unknown_argument_goes_into_the_body_with_a_warning(fake):
    with pytest.warns(UserWarning, match="transferred to model_kwargs. Did you mean guard"):
        ChatInterfaze(gaurd="S1").invoke("Hi")
    assert fake.requests[0].body["gaurd"] == "S1"


async def test_arguments_reach_the_request_and_a_calls_own_win(fake, run):
    model = ChatInterfaze(
        max_completion_tokens=9,
        reasoning={"effort": "low"},
        model_kwargs={"user": "u", "temperature": 0.5, "extra_headers": {"x-a": "1"}},
        extra_body={"new": 1},
        default_query={"q": "1"},
        stream_usage=False,
        include_response_headers=True,
    )
    message = await run.merged(model, "Hi", user="v", model="m", extra_headers={"x-b": "2"})
    (request,) = fake.requests
    assert {k: v for k, v in request.body.items() if k != "messages"} == {
        **{"model": "m", "max_tokens": 9, "reasoning_effort": "low", "temperature": 0.5},
        **{"user": "v", "new": 1, "stream": True, "stream_options": {"include_usage": False}},
    }
    assert (request.path[-4:], request.headers["x-a"], request.headers["x-b"]) == ("?q=1", "1", "2")
    assert message.response_metadata["headers"]["content-type"] == "text/event-stream"


async def test_keys_of_every_kind(fake):
    keys = iter(["one", "two"])

    async def fetched():
        return "three"

    rotating = ChatInterfaze(api_key=lambda: next(keys))
    rotating.invoke("Hi")
    await rotating.ainvoke("Hi")
    await ChatInterfaze(api_key=fetched).ainvoke("Hi")
    ChatInterfaze(api_key=SecretStr("four")).invoke("Hi")
    assert [r.headers["authorization"][7:] for r in fake.requests] == [
        "one",
        "two",
        "three",
        "four",
    ]
    with pytest.raises(InvalidInputError, match="only async calls"):
        ChatInterfaze(api_key=fetched).invoke("Hi")


async def test_own_http_clients_are_used(fake, run):
    with httpx.Client(headers={"x-own": "sync"}) as sync:
        async with httpx.AsyncClient(headers={"x-own": "async"}) as asynchronous:
            model = ChatInterfaze(http_client=sync, http_async_client=asynchronous)
            await run.merged(copy.deepcopy(model), "Hi")
            with pytest.warns(UserWarning, match="client cannot be pickled"):
                assert pickle.loads(pickle.dumps(model)).http_client is None
    assert fake.requests[0].headers["x-own"] == ("async" if run.is_async else "sync")


async def test_a_proxy_gets_the_request(fake, run):
    model = ChatInterfaze(
        base_url="http://127.0.0.1:1/v1", openai_proxy=fake.base_url.removesuffix("/v1")
    )
    with pytest.raises(openai.NotFoundError):
        await run.invoke(model, "Hi")
    assert fake.requests[0].path == "http://127.0.0.1:1/v1/chat/completions"


async def test_streaming_decides_how_the_request_is_made(fake, run):
    await run.invoke(ChatInterfaze(streaming=True), "Hi")
    assert len(await run.stream(ChatInterfaze(streaming=False), "Hi")) == 1
    assert [request.body.get("stream") for request in fake.requests] == [True, None]


CALL = {"name": "pay", "args": {"cents": 5}, "id": "a"}
CONVERSATIONS = {
    "text": (
        [SystemMessage("Be brief."), HumanMessage("Hi", name="ann")],
        FakeReply("Hello there.", usage=USAGE),
    ),
    "cut": ([HumanMessage("Hi")], FakeReply("Hel", finish_reason="length", usage=USAGE)),
    "calls": (
        [HumanMessage("Pay")],
        FakeReply(
            tool_calls=[FakeToolCall("pay", {"cents": 5}, "a"), FakeToolCall("pay", {}, "b")],
            usage=USAGE,
        ),
    ),
    "results": (
        [
            HumanMessage("Pay"),
            AIMessage("", tool_calls=[CALL]),
            ToolMessage("ok", tool_call_id="a"),
        ],
        FakeReply("Paid.", usage=USAGE),
    ),
}


@pytest.mark.parametrize("how", ["invoke", "merged"])
@pytest.mark.parametrize("name", CONVERSATIONS)
async def test_a_conversation_goes_as_with_chat_openai(fake, run, name, how):
    fake.dialect = "lite"  # ChatOpenAI needs a role in the stream.
    messages, reply = CONVERSATIONS[name]
    fake.script(reply, reply)
    with httpx.Client() as sync:
        async with httpx.AsyncClient() as asynchronous:
            models = [
                ChatInterfaze(),
                openai_model(fake, http_client=sync, http_async_client=asynchronous),
            ]
            ours, theirs = [await getattr(run, how)(m.bind_tools([PAY]), messages) for m in models]
    for field in ("type", "content", "tool_calls", "invalid_tool_calls", "usage_metadata"):
        assert getattr(ours, field) == getattr(theirs, field)
    for key in ("model_name", "finish_reason", "normalized_finish_reason"):
        assert ours.response_metadata[key] == theirs.response_metadata[key]
    assert fake.requests[0].messages == fake.requests[1].messages


@pytest.mark.parametrize("output_version", [None, "v1"])
async def test_our_history_can_be_handed_to_chat_openai(fake, run, output_version):
    fake.script(
        FakeReply(
            "Paying.", reasoning="Hm.", precontext=[OCR], tool_calls=[FakeToolCall("pay", id="a")]
        )
    )
    said = await run.merged(ChatInterfaze(output_version=output_version), "Pay")
    fake.dialect = "lite"
    with httpx.Client() as client:
        openai_model(fake, http_client=client).invoke([said, ToolMessage("ok", tool_call_id="a")])
    sent = fake.requests[1].messages[0]
    assert sent["content"] in ("Paying.", [{"type": "text", "text": "Paying."}])
    assert set(sent) == {"role", "content", "tool_calls"}


async def test_an_anthropic_history_can_be_handed_to_us(fake, run):
    thought = {"type": "thinking", "thinking": "Hm.", "signature": "x"}
    use = {"type": "tool_use", "id": "a", "name": "pay", "input": {"cents": 5}}
    result = {
        "type": "tool_result",
        "tool_use_id": "a",
        "content": [{"type": "text", "text": "ok"}],
    }
    document = {
        "type": "document",
        "source": {"type": "base64", "media_type": "application/pdf", "data": b64(PDF)},
    }
    await run.invoke(ChatInterfaze(), [AIMessage([thought, use]), HumanMessage([result, document])])
    said, answered, asked = fake.requests[0].messages
    assert said["tool_calls"][0]["function"] == {"name": "pay", "arguments": '{"cents": 5}'}
    assert answered == {"role": "tool", "tool_call_id": "a", "content": "ok"}
    assert asked["content"][0]["file"]["format"] == "application/pdf"


async def test_stop_on_the_model_or_the_call(fake, run):
    fake.script(lambda _: FakeReply(["a b", " c d"], usage=USAGE))
    model = ChatInterfaze(stop_sequences=["b c"])
    message = await run.merged(model, "Hi")
    assert (message.content, message.usage_metadata["total_tokens"]) == ("a ", 102)
    assert (await run.invoke(model, "Hi", stop=["d"])).content == "a b c "


class Rent(BaseModel):
    amount: int


async def test_task_and_guard_on_the_model_bound_and_per_call(fake, run):
    model, bound = ChatInterfaze(), ChatInterfaze().bind(guard="S1")
    await run.invoke(ChatInterfaze(task="ocr", guard="S1"), "Hi")
    await run.merged(model.bind(task="ocr", guard="S1"), "Hi")
    await run.invoke(model, "Hi", task="ocr", guard="S1")
    await run.invoke(bound.bind_tools([PAY]), "Hi")
    await run.invoke(bound.with_structured_output(Rent), "Hi")
    assert [request.guard for request in fake.requests] == [["S1"]] * 5
    assert [request.task for request in fake.requests] == ["ocr"] * 3 + [None] * 2


@pytest.mark.parametrize("how", ["invoke", "merged"])
async def test_a_guard_block_is_a_message_with_a_refusal(fake, run, how):
    fake.script(FakeReply(unsafe=["S1", "S10"]))
    message = await getattr(run, how)(ChatInterfaze(guard="ALL"), "Hi")
    names = {"S1": "Violent crime", "S10": "Hate"}
    assert message.content_blocks[-1] == {
        "type": "refusal",
        "refusal": "unsafe S1 S10",
        "extras": {"category": "Violent crime, Hate", "guard": names},
    }
    assert message.response_metadata["normalized_finish_reason"] == "refusal"
    assert message.response_metadata["guard"] == names


def test_profiles(fake):
    def limits(model):
        return [
            model.profile.get(key)
            for key in ("max_input_tokens", "max_output_tokens", "video_inputs")
        ]

    flagship = ChatInterfaze()
    assert (
        limits(flagship)
        == limits(ChatInterfaze(model="interfaze-beta"))
        == [1_000_000, 32_000, True]
    )
    assert limits(flagship.model_copy(update={"model_name": "interfaze-1-lite"})) == [
        131_072,
        32_000,
        False,
    ]
    assert limits(ChatInterfaze(model="mine")) == [None, None, None]
    assert ChatInterfaze(profile={"max_input_tokens": 5}).profile == {"max_input_tokens": 5}


def test_tokens_are_counted_offline_and_media_has_a_flat_price(fake):
    model = ChatInterfaze()
    assert model.get_num_tokens("a" * 401) == len(model.get_token_ids("a" * 401)) == 101
    scan = HumanMessage([{"type": "file", "base64": "A" * 10**6, "mime_type": "application/pdf"}])
    assert model.get_num_tokens_from_messages([scan]) == 3004
    assert model.get_num_tokens_from_messages([scan], tools=[PAY]) > 3020
    history = [HumanMessage("a" * 40_000), scan, AIMessage("Yes.")]
    assert trim_messages(history, max_tokens=4000, token_counter=model) == history[1:]


def loaded(runnable):
    dumped = dumpd(runnable)
    allowed = [ChatInterfaze, type(runnable)]
    return load(
        dumped,
        allowed_objects=allowed,
        valid_namespaces=["langchain_interfaze"],
        secrets_from_env=True,
    )


@pytest.mark.parametrize(
    "clone", [loaded, copy.deepcopy, lambda model: pickle.loads(pickle.dumps(model))]
)
@pytest.mark.parametrize("bind", [{}, {"max_tokens": 5}])
async def test_a_used_model_can_be_cloned(fake, run, clone, bind):
    model = ChatInterfaze(
        guard="S1", temperature=0, bypass_cache=True, timeout=httpx.Timeout(9), precontext="off"
    )
    model = model.bind(**bind) if bind else model
    await run.merged(model, "Hi")
    await run.merged(clone(model), "Hi")
    before, after = fake.requests
    assert (after.body, after.headers) == (before.body, before.headers)


def test_a_rate_limiter_is_shared_by_a_deep_copy(fake):
    model = ChatInterfaze(rate_limiter=InMemoryRateLimiter())
    assert copy.deepcopy(model).rate_limiter is model.rate_limiter


async def test_configurable_fields_keep_the_key_and_the_url(fake, run, monkeypatch):
    model = ChatInterfaze(api_key="own", default_headers={"x-a": "1"}).configurable_fields(
        model_name=ConfigurableField(id="model"), guard=ConfigurableField(id="guard")
    )
    monkeypatch.setenv("INTERFAZE_BASE_URL", "http://127.0.0.1:1")
    configured = model.with_config(configurable={"model": "interfaze-1-lite", "guard": "S1"})
    assert len(await run.stream(configured, "Hi")) > 2
    (request,) = fake.requests
    assert (request.body["model"], request.guard) == ("interfaze-1-lite", ["S1"])
    assert (request.headers["authorization"], request.headers["x-a"]) == ("Bearer own", "1")
    assert configured.prepare()[0].profile["max_input_tokens"] == 131_072


async def test_with_retry_and_with_fallbacks(fake, run):
    fake.script(FakeError(503), "again", FakeError(402), "spare")
    model = ChatInterfaze(max_retries=0)
    assert (
        await run.invoke(model.with_retry(wait_exponential_jitter=False), "Hi")
    ).content == "again"
    assert (await run.invoke(model.with_fallbacks([ChatInterfaze()]), "Hi")).content == "spare"


async def test_the_cache_key_changes_with_everything_that_changes_the_answer(fake, run):
    cache = InMemoryCache()
    changes = [
        *({}, {"model": "m"}, {"task": "ocr"}, {"guard": "S1"}, {"reasoning_effort": "low"}),
        *({"temperature": 0}, {"bypass_moa": True}, {"parse_tags": False}, {"precontext": "off"}),
        *(
            {"stop": "x"},
            {"extra_body": {"a": 1}},
            {"base_url": fake.base_url.replace("/v1", "/v1/.")},
        ),
        *({"default_headers": {"x-a": "1"}}, {"default_headers": {"x-a": "2"}}),
    ]
    models = [ChatInterfaze(cache=cache, **change) for change in changes]
    models += [models[0].bind(extra_headers={"x-a": value}) for value in "12"]
    models += [models[0].model_copy(update={"top_p": 0.5})]
    for model in [*models, *models, ChatInterfaze(cache=cache, timeout=5, api_key="other")]:
        await run.invoke(model, "Hi")
    assert len(fake.requests) == len(models)


async def test_secrets_appear_nowhere(fake, run):
    secrets = {"api_key": "sk-SECRET-key", "default_headers": {"x-a": "SECRET-header"}}
    fake.script("Hello", FakeError(401, "Bad key sk-SECRET-key, SECRET-header, SECRET-bound"))
    cache, tracer = InMemoryCache(), RunCollectorCallbackHandler()
    model = ChatInterfaze(cache=cache, **secrets).bind(extra_headers={"x-b": "SECRET-bound"})
    await run.invoke(model, "Hi", {"callbacks": [tracer]}, extra_headers={"x-c": "SECRET-call"})
    with pytest.raises(ModelAuthenticationError) as caught:
        await run.merged(model, "Again", {"callbacks": [tracer]})
    assert fake.requests[1].headers["x-b"] == "SECRET-bound"
    traces = [(t.serialized, t.extra, t.outputs, t.error) for t in tracer.traced_runs]
    error = caught.value
    shown = [model, str(model), dumpd(model), model.bound.model_dump(), traces, vars(cache), error]
    assert "SECRET" not in repr([*shown, pickle.dumps(error), dict(error.request.headers)])


async def test_usage_reaches_callbacks_and_llm_output(fake, run):
    fake.script(lambda _: FakeReply("a", usage=USAGE))
    handler = UsageMetadataCallbackHandler()
    await run.merged(ChatInterfaze(), "Hi", {"callbacks": [handler]})
    assert handler.usage_metadata["interfaze-1"]["total_tokens"] == 102
    result = ChatInterfaze().generate([[HumanMessage("a")], [HumanMessage("b")]])
    assert result.llm_output["token_usage"]["total_tokens"] == 204
