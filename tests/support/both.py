"""Lets one async test drive a sync object or its async twin."""

import inspect
from contextlib import asynccontextmanager


async def done(result):
    return await result if inspect.isawaitable(result) else result


async def listed(items):
    items = await done(items)
    return [item async for item in items] if hasattr(items, "__aiter__") else list(items)


async def first(items):
    return await anext(aiter(items)) if hasattr(items, "__aiter__") else next(iter(items))


@asynccontextmanager
async def entered(manager):
    if hasattr(manager, "__aenter__"):
        async with manager as value:
            yield value
    else:
        with manager as value:
            yield value
