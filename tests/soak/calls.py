"""Makes seeded calls through the client and both adapters, and judges how each one ends."""

import asyncio
import itertools
import random
import re
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import interfaze_core as core
from tests.support.both import done, first
from tests.support.callers import CALLERS

from .bill import tracked
from .faults import FAULT_SHARE, FAULTS, HEALTHY, KEY, MAX_RESPONSE_BYTES

LEFT = "left by the consumer"
WAYS = list(itertools.product(CALLERS, ["sync", "async"]))


class Plan(NamedTuple):
    token: str
    way: tuple
    fault: str
    stream: bool


class Calls:
    """All calls of one way share one model object."""

    def __init__(self, base_url, seed):
        def callers(**more):
            untidy = {"base_url": base_url + "/", "api_key": KEY + "\n"}
            settings = {"max_response_bytes": MAX_RESPONSE_BYTES, "timeout": 120, **untidy, **more}
            return {way: CALLERS[way[0]](way[1] == "async", **settings) for way in WAYS}

        self._callers = callers()
        # Under load, a short timeout would also end healthy calls.
        self._impatient = callers(stream_chunk_timeout=1)
        self._random = random.Random(seed)
        self._numbers = itertools.count(1)
        self.endings = Counter()
        self.faults = Counter()
        self.tracked = Counter()
        self.wrong = []

    def drawn(self, count):
        for _ in range(count):
            hit = self._random.random() < FAULT_SHARE
            fault = self._random.choice(list(FAULTS)) if hit else ""
            yield self._plan(self._random.choice(WAYS), fault)

    def every_kind(self):
        return itertools.starmap(self._plan, itertools.product(WAYS, FAULTS))

    async def run(self, plans, at_once):
        async def work():
            for plan in plans:
                if plan.way[1] == "async":
                    ending, usage = await self._judged(plan)
                else:
                    judging = self._judged(plan)
                    ending, usage = await loop.run_in_executor(threads, without_loop, judging)
                if ending != LEFT:
                    self.tracked += tracked(usage)
                self.endings[ending] += 1
                self.faults[plan.fault] += 1

        loop = asyncio.get_running_loop()
        with ThreadPoolExecutor(at_once) as threads:
            await asyncio.gather(*(work() for _ in range(at_once)))

    async def call_each_model_once(self):
        with core.track_usage() as usage:
            for caller in (*self._callers.values(), *self._impatient.values()):
                await caller("#0#", stream=False)
        self.tracked += tracked(usage)

    def _plan(self, way, fault):
        stream = FAULTS.get(fault, HEALTHY).needs_stream or self._random.random() < 0.5
        return Plan(f"#{next(self._numbers)}#", way, fault, stream)

    async def _judged(self, plan):
        with core.track_usage() as usage:
            try:
                return await self._call(plan), usage
            except Exception as error:
                self.wrong.append(f"{plan}: {error!r}"[:1000])
                return "wrong", usage

    async def _call(self, plan):
        fault = FAULTS.get(plan.fault, HEALTHY)
        caller = (self._impatient if plan.fault == "heartbeats" else self._callers)[plan.way]
        prompt = f"{plan.token} {plan.fault}"
        if fault.ending is None:
            await leave(caller, prompt, cancel=caller.is_async and "cancelled" in plan.fault)
            return LEFT
        try:
            outcome = await caller(prompt, stream=plan.stream)
        except core.InterfazeError as error:
            if core_class(error) is not fault.ending:
                raise
            tokens = set(re.findall(r"#\d+#", f"{error} {error.reply}"))
            assert tokens == {plan.token} or not (tokens or fault.shows_token), tokens
            return "the right typed error"
        assert not isinstance(fault.ending, type), outcome
        assert outcome == fault.ending(plan.token), outcome
        return "its own exact answer"


def core_class(error):
    return next(cls for cls in type(error).__mro__ if cls.__module__.startswith("interfaze_core"))


async def leave(caller, prompt, cancel):
    if not cancel:
        await first(await done(caller.pieces(prompt)))
        return
    task = asyncio.create_task(caller(prompt))
    # Where the cancellation lands is left to chance: while connecting, sending or reading.
    await asyncio.sleep(random.random())
    task.cancel()
    await asyncio.wait([task], timeout=60)
    assert task.cancelled(), task


def without_loop(coroutine):
    """Run a sync caller's coroutine, which never waits."""
    try:
        coroutine.send(None)
    except StopIteration as finished:
        return finished.value
    raise AssertionError("A sync call awaited something.")
