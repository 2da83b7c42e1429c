"""Lets a test pass time, or wait for a state, without betting on the machine's speed."""

import asyncio
import time

PATIENCE = 120
"""Seconds to wait for something that must happen. Only a failing test waits this long."""


class Clock:
    """Stands in for `time.monotonic`, and can be put forward. Event loops keep the real time."""

    def __init__(self, monkeypatch):
        real, self._ahead = time.monotonic, 0
        monkeypatch.setattr(asyncio.BaseEventLoop, "time", lambda _: real())
        monkeypatch.setattr(time, "monotonic", lambda: real() + self._ahead)

    def advance(self, seconds):
        self._ahead += seconds

    def spaced(self, items, seconds):
        """Yield the items, with this much time between them."""
        for item in items:
            yield item
            self.advance(seconds)


async def until(condition):
    async with asyncio.timeout(PATIENCE):
        while not condition():  # noqa: ASYNC110
            await asyncio.sleep(0.005)
