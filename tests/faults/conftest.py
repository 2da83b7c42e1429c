import functools
import itertools

import pytest

from tests.support.callers import CALLERS
from tests.support.clock import Clock


@pytest.fixture(params=itertools.product(CALLERS, ["sync", "async"]), ids="-".join)
def new_caller(request, fake):
    """Makes the client or an adapter, sync or async, with no retries unless they are asked for."""
    name, path = request.param
    return functools.partial(CALLERS[name], path == "async", max_retries=0)


@pytest.fixture
def call(new_caller):
    return new_caller()


@pytest.fixture
def clock(monkeypatch):
    return Clock(monkeypatch)


@pytest.fixture
def waits(monkeypatch):
    """The seconds of each sleep, which is noted and not slept."""
    noted = []

    async def wait(seconds):
        noted.append(seconds)

    monkeypatch.setattr("time.sleep", noted.append)
    monkeypatch.setattr("asyncio.sleep", wait)
    return noted


@pytest.fixture(params=[True, False], ids=["streamed", "whole"])
def stream(request):
    return request.param
