"""Secrets go only where they belong."""

import copy
import json
import pickle
from urllib.parse import quote

import openai
import pytest
from langchain_core.runnables import ConfigurableField
from llama_index.llms.interfaze import Interfaze as LLM

import interfaze_core as core
from interfaze_core._url_secrets import public_url
from interfaze_core.documents import Loader, Toolbox, WebSearch
from interfaze_core.documents._run.cache import Cache
from interfaze_core.testing import FakeError, FakeInterfaze, FakeRaw, FakeReply
from langchain_interfaze import ChatInterfaze
from tests.support.both import done
from tests.support.wire import HI

LOGIN = "Basic dTpTRUNSRVQ="
TOKEN = "q8Zr2LmX0vB7nT4kWc9YhD3s"
JWT = "eyJhbGciOiJIUzI1NiJ9.eyJzdWIiOiIxIn0.c2ln"
PAGE = "https://example.com/a.png"


@pytest.fixture
def other():
    with FakeInterfaze() as server:
        yield server


def with_login(server):
    return server.base_url.replace("//", "//u:SECRET@")


def assigned(model, **changes):
    model = copy.copy(model)
    for name, value in changes.items():
        setattr(model, name, value)
    return model


def configured(model, **changes):
    fields = {name: ConfigurableField(id=name) for name in changes}
    return model.configurable_fields(**fields).with_config(configurable=changes)


def copied(model, **changes):
    return model.model_copy(update=changes)


def unpickled(model, **changes):
    return copied(pickle.loads(pickle.dumps(model)), **changes)


def released(model, **changes):
    vars(model)["default_headers"] = {"Authorization": LOGIN}
    return unpickled(model, **changes)


@pytest.mark.parametrize("change", [assigned, configured, copied, unpickled, released])
def test_a_model_s_login_is_tied_to_its_origin(fake, other, change):
    model = ChatInterfaze(base_url=with_login(fake))
    change(model, base_url=other.base_url, api_key="b").invoke("Hi")
    change(model, base_url=fake.base_url + "/").invoke("Hi")
    assert other.requests[0].headers["authorization"] == "Bearer b"
    assert fake.requests[0].headers["authorization"] == LOGIN


@pytest.mark.parametrize("view", [lambda c: c, lambda c: c.openai, lambda c: c.as_openai()])
def test_a_client_s_login_is_tied_to_its_origin(fake, other, view):
    client = view(core.Interfaze(base_url=with_login(fake)))
    for each in (client.with_options(base_url=other.base_url, api_key="b"), client.copy()):
        each.chat.completions.create(model="m", messages=HI)
    assert other.requests[0].headers["authorization"] == "Bearer b"
    assert fake.requests[0].headers["authorization"] == LOGIN


@pytest.mark.parametrize("kind", [ChatInterfaze, LLM, Loader, WebSearch])
@pytest.mark.parametrize("change", [assigned, copied])
def test_a_copy_is_checked_like_a_new_object(fake, kind, change):
    changed = change(kind(), base_url=with_login(fake), api_key="SECRET")
    assert "SECRET" not in repr([changed, vars(changed), changed.model_dump()])
    for bad in ({"max_retries": -1}, {"base_url": "u:SECRET@host"}, {"guard": "S99"}):
        with pytest.raises(core.InvalidInputError) as caught:
            change(kind(), **bad)
        assert "SECRET" not in str(caught.value)


def redirect(status, url):
    return FakeRaw("", status=status, headers={"Location": url})


@pytest.mark.parametrize("status", [301, 302, 303, 307, 308])
@pytest.mark.parametrize("way", ["pool", "own client", "openai"])
@pytest.mark.parametrize("is_async", [False, True])
async def test_a_redirect_stays_within_its_origin(fake, other, status, way, is_async):
    fake.script(redirect(status, f"{other.base_url}/chat/completions"))
    own = openai.DefaultAsyncHttpxClient if is_async else openai.DefaultHttpxClient
    kind = core.AsyncInterfaze if is_async else core.Interfaze
    client = kind(http_client=own() if way == "own client" else None)
    completions = (client.openai if way == "openai" else client).chat.completions
    with pytest.raises(openai.APIStatusError, match=None if way == "openai" else "base_url"):
        await done(completions.create(model="m", messages=HI))
    fake.script(redirect(307, "/v1/chat/completions?moved=1"), "Hello")
    answer = await done(completions.create(model="m", messages=HI))
    await done(client.close())
    assert (answer.choices[0].message.content, other.requests) == ("Hello", [])
    assert fake.requests[-1].body == fake.requests[0].body


@pytest.mark.parametrize(
    ("given", "left"),
    [
        ("?tempauth=abc123&v=2", "?v=2"),
        ("?__token__=exp=1~acl=/*~hmac=ab", ""),
        ("#access_token=abc&token_type=bearer&expires_in=60", ""),
        ("?page=2#/view?authToken=abcdef", "?page=2#/view"),
        (f"?zz={TOKEN}#page=2", "#page=2"),
        (f"?id={JWT}", ""),
        (f"?{TOKEN}", ""),
        ("?hm=" + "0a1b" * 16, ""),
        ("?hdnts=st=1~hmac=0123456789", ""),
        ("?sid=123e4567-e89b-12d3-a456-426614174000", ""),
        ("?next=" + quote("https://example.com/?sig=abc", safe=""), ""),
        (";jsessionid=0A1B2C3D4E5F", ""),
        (f";token={TOKEN}", ""),
        (f"?v=1;token={TOKEN}", "?v=1"),
        (f"/token/{TOKEN}/a.pdf", "/token/***/a.pdf"),
        (f"/cdn_token={TOKEN}&expires=1/a.pdf", "/***/a.pdf"),
        (f"/bot123456789:{TOKEN}{TOKEN}/a.pdf", "/***/a.pdf"),
        (f"?md5={TOKEN}&expires=1700000000", ""),
        ("?user[token]=abcdefgh", ""),
        ("?t=xoxe-123456-1234567-abcdef0123456789", ""),
        ("?t=" + "0a1b" * 10, ""),
        ("?zz=kqzvhwtrm7xbnfgdsplc4jwqrtzmvbk", ""),
    ],
)
def test_a_secret_is_known_by_its_name_or_its_value(given, left):
    assert public_url(PAGE + given) == PAGE + left


@pytest.mark.parametrize(
    "rest",
    [
        "?id=1BxiMVs0XRA5nFMdKvBdBZjgmUUqptlbs74OgvE2upms&export=download",
        "?v=dQw4w9WgXcQ&list=PLx0sYbCqOb8TBPRdmBHs5Iftvv9TPboYG",
        "?x=123e4567-e89b-12d3-a456-426614174000",
        "?at=" + "0a1b" * 10,
        "?author=Shakespeare&session=2024&code=US&tokenizer=wordpiece",
        "?report=Annual-Report-2024-Final&f=Q3_2024_v2_US_10-K_FY24",
        "?from=2024-01-01T00:00:00.000Z&bbox=-122.41,37.77,-122.39,37.79",
        "#diff-" + "0a1b" * 16,
        "?&a=#",
        f"/d/{TOKEN}/year=2024/auth/login;v=2?md5={TOKEN}",
        "?x=01ARZ3NDEKTSV4RRFFQ69G5FAV&invoice=INV2024Q3US0001234A7B9",
        "?sort=createdAtDescThenByIdAsc&x=annualreport2024quarter3final",
    ],
)
def test_a_url_with_no_secret_stays_as_it_is(rest):
    assert public_url(PAGE + rest) == PAGE + rest


async def test_an_api_error_never_quotes_a_url_s_secret(fake, call):
    fake.script(FakeError(400, f"Cannot fetch {PAGE}?zz={TOKEN}: {TOKEN} has expired"))
    with pytest.raises(core.BadRequestError, match="has expired") as caught:
        await call(f"Read {PAGE}?zz={TOKEN}.")
    error = caught.value
    assert TOKEN not in repr([error, error.body, error.response.text])


SIGNED = f"{PAGE}?v=2&zz={TOKEN}"
ECHO = f"Cannot fetch {SIGNED}, or {quote(SIGNED, safe='')}: {TOKEN} has expired"


def ran(task, result):
    return FakeReply(precontext=[{"name": task, "result": result}])


@pytest.mark.parametrize("reply", [FakeError(400, ECHO), ran("ocr", {"error": ECHO})])
def test_an_error_never_echoes_a_signed_url(fake, reply):
    fake.script(reply)
    with pytest.raises(core.SourceError, match="Cannot fetch") as caught:
        list(Loader().passages(SIGNED))
    assert TOKEN.encode() not in pickle.dumps([caught.value, caught.value.__cause__])


def test_a_result_never_echoes_a_signed_url(fake, tmp_path):
    hits = [{"title": "A", "url": SIGNED, "description": "Rent"}]
    fake.script(ran("ocr", {"extracted_text": ECHO, "url": SIGNED}), ran("web_search", hits))
    found = [*Loader(cache_dir=tmp_path).passages(SIGNED), *WebSearch().search(SIGNED)]
    assert [passage.metadata["source"] for passage in found] == [f"{PAGE}?v=2"] * 2
    cached = [path.read_text() for path in tmp_path.rglob("*.jsonl")]
    assert cached
    assert TOKEN not in repr([found, cached])


def test_a_tool_never_echoes_a_signed_url(fake):
    fake.script(ran("ocr", {"extracted_text": ECHO}))
    result = Toolbox().plain_tools()[0].run(SIGNED)
    assert "Cannot fetch" in result.text
    assert TOKEN not in repr([result.text, result.raw])


@pytest.mark.parametrize("change", [assigned, copied])
@pytest.mark.parametrize("no_key", [None, ""])
def test_a_key_that_is_taken_away_stays_away(fake, other, monkeypatch, change, no_key):
    monkeypatch.setenv("INTERFAZE_API_KEY", "SECRET")
    change(ChatInterfaze(), base_url=other.base_url, api_key=no_key).invoke("Hi")
    assert "authorization" not in other.requests[0].headers


@pytest.mark.parametrize("kind", [core.Interfaze, core.AsyncInterfaze])
async def test_the_client_s_tasks_never_echo_their_source_s_secret(fake, kind):
    tasks = kind().tasks
    fake.script(ran("ocr", {"error": ECHO}), ran("ocr", {"extracted_text": ECHO}))
    with pytest.raises(core.TaskError, match="Cannot fetch") as caught:
        await done(tasks.ocr(SIGNED))
    assert TOKEN.encode() not in pickle.dumps([caught.value, await done(tasks.ocr(SIGNED))])


def test_the_client_keeps_links_that_were_found_or_translated(fake):
    hits, translation = [{"title": "A", "url": SIGNED}], {"translated_text": f"Lis {SIGNED}"}
    fake.script(ran("web_search", hits), ran("translate", translation))
    tasks = core.Interfaze().tasks
    assert tasks.web_search("rent") == hits
    assert tasks.translate(f"Read {SIGNED}", to="fr") == translation


def test_an_echo_in_an_old_cache_entry_goes_no_further(fake, tmp_path):
    list(Loader(cache_dir=tmp_path).passages(SIGNED))
    [entry] = tmp_path.rglob("*.jsonl")
    Cache(tmp_path).put(entry.stem, [{"extracted_text": ECHO}])
    [passage] = Loader(cache_dir=tmp_path).passages(SIGNED)
    assert "Cannot fetch" in passage.text
    assert TOKEN not in json.dumps([passage.text, passage.metadata])
