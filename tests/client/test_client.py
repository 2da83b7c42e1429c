import jsonschema
import openai
import pytest

import interfaze_core as core
from tests.support.both import done, listed
from tests.support.wire import HI, ask


async def test_models(client):
    models = await listed(client.models.list())
    assert [model.id for model in models] == ["interfaze-1", "interfaze-1-lite"]
    assert (await done(client.models.retrieve("interfaze-1"))).owned_by == "interfaze"
    with pytest.raises(core.NotFoundError) as caught:
        await done(client.models.retrieve("gpt/4"))
    assert caught.value.code == "model_not_found"


async def test_an_async_model_list_can_be_iterated_directly(fake):
    async with core.AsyncInterfaze() as client:
        assert len([model async for model in client.models.list()]) == 2


async def test_with_options_changes_only_the_copy_and_shares_connections(fake, client):
    tagged = client.with_options(default_headers={"x-a": "1"})
    other = tagged.with_options(api_key="other", model="m", default_headers={"x-b": "2"}, timeout=5)
    for each in (other, client):
        await done(each.chat.completions.create(messages=HI))
    changed, plain = fake.requests
    assert (changed.body["model"], plain.body["model"]) == ("m", "interfaze-1")
    assert (changed.headers["x-a"], changed.headers["x-b"], "x-a" in plain.headers) == (
        "1",
        "2",
        False,
    )
    assert (other.api_key, other.timeout, client.timeout) == ("other", 5, 900)
    assert changed.connection == plain.connection


async def test_a_closed_client_says_so(client):
    await done(client.close())
    assert client.is_closed()
    with pytest.raises(core.InvalidInputError, match="has been closed"):
        await done(client.chat.completions.create(messages=HI))


@pytest.mark.parametrize("keyless", [False, True])
def test_the_underlying_client_has_our_key_and_nothing_of_openais(fake, monkeypatch, keyless):
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", "Authorization: Bearer leak\nX-Team: leak")
    monkeypatch.setenv("OPENAI_ORG_ID", "leak")
    settings = {"default_headers": {"x-a": "1"}, "zero_data_retention": True}
    with core.Interfaze(keyless=keyless, **settings) as client:
        assert isinstance(client.openai, openai.OpenAI)
        for raw in (client.openai, client.openai.with_options(timeout=5)):
            raw.chat.completions.create(model="m", messages=HI)
            headers = fake.requests[-1].headers
            assert "leak" not in str(headers)
            assert (headers["x-a"], headers["x-interfaze-zdr"]) == ("1", "true")
            assert headers.get("authorization") == (
                None if keyless else "Bearer fake-interfaze-key"
            )


def test_openais_own_arguments_warn_and_misspelt_ones_fail(fake):
    with pytest.warns(UserWarning, match="organization has no meaning"):
        core.Interfaze(organization="org")
    with pytest.raises(core.InvalidInputError, match="Did you mean 'max_retries'"):
        core.Interfaze(max_retry=1)


def test_response_format_wraps_a_root_that_is_not_an_object():
    plain = {"type": "object", "properties": {}}
    assert core.response_format(plain, "a b") == {
        "type": "json_schema",
        "json_schema": {"name": "a_b", "schema": plain},
    }
    items = {"anyOf": [{"$ref": "#/$defs/leaf"}, {"$ref": "#"}]}
    nested = {"type": "array", "items": items, "$defs": {"leaf": {"type": "integer"}}}
    validator = jsonschema.Draft202012Validator(
        core.response_format(nested)["json_schema"]["schema"]
    )
    assert validator.is_valid({"result": [1, [2]]})
    assert not validator.is_valid({"result": [1, ["x"]]})


def test_a_task_takes_only_the_empty_schema(fake):
    assert "extracted_text" in ask(task="ocr", response_format=core.empty_task_schema()).text
    with pytest.raises(core.InvalidInputError, match="cannot be given a schema"):
        ask(task="ocr", response_format=core.response_format({"properties": {"a": {}}}))
