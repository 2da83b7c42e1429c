import pytest

from interfaze_core import AsyncInterfaze, Interfaze
from tests.support.both import entered


@pytest.fixture(params=[Interfaze, AsyncInterfaze])
async def client(request, fake):
    async with entered(request.param(max_retries=0)) as client:
        yield client
