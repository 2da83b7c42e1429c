import functools
import itertools

import pytest

from tests.support.callers import CALLERS


@pytest.fixture(params=itertools.product(CALLERS, ["sync", "async"]), ids="-".join)
def new_caller(request, fake):
    """Makes the client or an adapter, sync or async, with no retries unless they are asked for."""
    name, path = request.param
    return functools.partial(CALLERS[name], path == "async", max_retries=0)


@pytest.fixture
def call(new_caller):
    return new_caller()


@pytest.fixture(params=[True, False], ids=["streamed", "whole"])
def stream(request):
    return request.param
