import functools
import operator

import pytest


@pytest.fixture(params=["sync", "async"])
def run(request):
    return Runner(request.param == "async")


class Runner:
    """Drives a runnable on the sync or the async path."""

    def __init__(self, is_async):
        self.is_async = is_async

    async def invoke(self, runnable, *args, **kwargs):
        if self.is_async:
            return await runnable.ainvoke(*args, **kwargs)
        return runnable.invoke(*args, **kwargs)

    async def stream(self, runnable, *args, **kwargs):
        if self.is_async:
            return [chunk async for chunk in runnable.astream(*args, **kwargs)]
        return list(runnable.stream(*args, **kwargs))

    async def merged(self, runnable, *args, **kwargs):
        return functools.reduce(operator.add, await self.stream(runnable, *args, **kwargs))
