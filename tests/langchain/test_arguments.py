import copy
import pickle
import warnings

import httpx
import openai
import pytest
from langchain_core.language_models import BaseChatModel
from langchain_openai import ChatOpenAI
from pydantic import SecretStr

from interfaze_core import InvalidInputError
from langchain_interfaze import ChatInterfaze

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


def test_a_model_set_later_is_used_and_changes_the_profile(fake):
    model = ChatInterfaze()
    model.model_name = "interfaze-1-lite"
    model.invoke("Hi")
    assert fake.requests[0].body["model"] == "interfaze-1-lite"
    assert model.profile["max_input_tokens"] == 131_072
