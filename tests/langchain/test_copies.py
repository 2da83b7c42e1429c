"""Clones, dumps and cache keys: what they keep, and what they must not show."""

import copy
import pickle

import httpx
import pytest
from langchain_core.caches import InMemoryCache
from langchain_core.exceptions import ModelAuthenticationError
from langchain_core.load import dumpd, load
from langchain_core.rate_limiters import InMemoryRateLimiter
from langchain_core.runnables import ConfigurableField
from langchain_core.tracers.run_collector import RunCollectorCallbackHandler

from interfaze_core import InvalidInputError
from interfaze_core.testing import FakeError, FakeInterfaze
from langchain_interfaze import ChatInterfaze
from tests.support.samples import b64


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


async def test_a_login_in_the_url_is_sent_but_not_shown(fake, run):
    model = ChatInterfaze(base_url=fake.base_url.replace("//", "//ann:SECRET%21@"))
    await run.invoke(model, "Hi")
    assert fake.requests[0].headers["authorization"] == "Basic " + b64(b"ann:SECRET!")
    assert "SECRET" not in repr([model, dumpd(model)])


def test_a_calls_query_and_key_stay_out_of_its_trace(fake):
    collector = RunCollectorCallbackHandler()
    model = ChatInterfaze(callbacks=[collector])
    model.invoke("Hi", extra_query={"key": "hunter2"})
    with pytest.raises(InvalidInputError):
        model.invoke("Hi", api_key="hunter2")
    assert fake.requests[0].path.endswith("key=hunter2")
    traced = repr([run.extra for run in collector.traced_runs])
    assert ("extra_query" in traced, "api_key" in traced, "hunter2" in traced) == (
        True,
        True,
        False,
    )


def with_login(server):
    return server.base_url.replace("//", "//ann:hunter2@")


@pytest.mark.parametrize("name", ["base_url", "openai_api_base"])
def test_a_login_does_not_follow_a_copy_to_another_server(fake, name):
    with FakeInterfaze() as first:
        model = ChatInterfaze(base_url=with_login(first), api_key="b")
        model.model_copy(update={name: fake.base_url}).invoke("Hi")
        configurable = model.configurable_fields(**{name: ConfigurableField("url")})
        configurable.invoke("Hi", {"configurable": {"url": fake.base_url}})
    assert [request.headers["authorization"] for request in fake.requests] == ["Bearer b"] * 2


def test_a_copy_is_checked_like_a_new_model(fake):
    copied = ChatInterfaze().model_copy(update={"base_url": with_login(fake)})
    assert "hunter2" not in repr(copied) + repr(dumpd(copied))
    for update in ({"guard": "S99"}, {"precontext": "some"}):
        with pytest.raises(InvalidInputError):
            copied.model_copy(update=update)


def test_a_copy_does_not_repeat_the_constructors_warnings(fake):
    with pytest.warns(UserWarning, match="seed"):
        model = ChatInterfaze(seed=1)
    assert model.model_copy(update={"model_name": "other"}).seed == 1
