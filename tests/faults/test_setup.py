"""Whatever keeps a request from being made is our error, and names the setting."""

import sys
import traceback

import openai
import pytest

import interfaze_core as core
from interfaze_core._transport.pool import shared_pool
from interfaze_core.testing import FakeRaw
from tests.support.both import done


@pytest.fixture(autouse=True)
def _new_pools():
    shared_pool.cache_clear()
    yield
    shared_pool.cache_clear()


async def refused(new_caller, named, **settings):
    with pytest.raises(core.InterfazeError, match=named) as caught:
        await new_caller(**settings)()
    assert "SECRET" not in "".join(traceback.format_exception(caught.value, limit=0))
    return caught.value


@pytest.mark.parametrize(
    ("name", "value", "advice"),
    [
        ("ALL_PROXY", "socks5://u:SECRET@127.0.0.1:1", ".*pip install"),
        ("https_proxy", "socks4://u:SECRET@127.0.0.1:1", ""),
        ("HTTP_PROXY", "http://u:SECRET@127.0.0.1:port", ""),
        ("SSL_CERT_FILE", "missing.pem", ""),
        ("SSL_CERT_FILE", __file__, ""),
    ],
)
async def test_the_environment(new_caller, monkeypatch, name, value, advice):
    monkeypatch.setitem(sys.modules, "socksio", None)
    monkeypatch.setenv(name, value)
    await refused(new_caller, name + advice)


@pytest.mark.parametrize(
    "setting",
    [
        {"proxy": "u:SECRET@127.0.0.1:1"},
        {"proxy": "http://u:SECRET@127.0.0.1:99999"},
        {"api_key": lambda: 1 / 0},
        {"base_url": "http://a..localhost/v1"},
        {"timeout": float("nan")},
        {"timeout": openai.Timeout(-1)},
        {"default_query": {"a": "x" * 70_000}},
        {"admin_key": "SECRET"},
    ],
    ids=lambda setting: next(iter(setting)),
)
async def test_a_setting(new_caller, setting):
    (name,) = setting
    await refused(new_caller, "x-admin-key" if name == "admin_key" else name, **setting)


async def test_an_http_client_that_is_closed_or_of_the_wrong_kind(new_caller):
    plain, async_ = openai.DefaultHttpxClient(), openai.DefaultAsyncHttpxClient()
    await refused(new_caller, "must be an httpx", http_client=async_, http_async_client=plain)
    await refused(new_caller, "must be an httpx", http_client="a", http_async_client="a")
    plain.close()
    await done(async_.aclose())
    await refused(new_caller, "client.* closed", http_client=plain, http_async_client=async_)


async def test_an_endless_timeout_is_no_timeout(fake, new_caller):
    fake.script("Hello")
    call = new_caller(timeout=float("inf"), stream_chunk_timeout=1e300)
    assert (await call()).text == "Hello"


@pytest.mark.parametrize("path", ["", "/v1/chat/completions"])
async def test_a_base_url_that_does_not_end_in_v1(fake, new_caller, path):
    fake.script(FakeRaw("Not found", status=404))
    url = fake.base_url.removesuffix("/v1") + path
    error = await refused(new_caller, f"base_url .* try {fake.base_url}", base_url=url)
    assert isinstance(error, core.NotFoundError)
