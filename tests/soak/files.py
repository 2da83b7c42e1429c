"""Loads and extracts seeded files, some with faults, and judges how each one ends."""

import asyncio
import itertools
import random
from collections import Counter

from llama_index.readers.interfaze import InterfazeReader

import interfaze_core as core
from interfaze_core.documents import Extractor
from langchain_interfaze import InterfazeLoader
from tests.support.samples import PNG

from .bill import tracked
from .faults import FAULT_SHARE, KEY
from .file_faults import FILE_FAULTS

SCHEMA = {"type": "object", "properties": {"token": {"type": "string"}}}


class Files:
    """Each framework's loader and the extractor run at once, each both sync and async."""

    def __init__(self, base_url, seed):
        options = {"base_url": base_url, "api_key": KEY, "timeout": 120, "continue_on_error": True}
        loaders = [InterfazeLoader([], **options), InterfazeReader(**options)]
        extractor = Extractor(SCHEMA, **options)
        self._readers = [(it.results, it.aresults, ["ocr"]) for it in loaders]
        self._readers.append((extractor.extract, extractor.aextract, ["ocr", "fill"]))
        self._random = random.Random(seed)
        self._numbers = itertools.count(1)
        self.endings = Counter()
        self.tracked = Counter()
        self.wrong = []

    async def run(self, count):
        """Read about `count` files, and at least one with each fault in each way."""
        runs = []
        for read, aread, steps in self._readers:
            for method, is_async in ((read, False), (aread, True)):
                runs.append(self._run(method, is_async, self._texts(steps, count // 6)))
        await asyncio.gather(*runs)

    def _texts(self, steps, count):
        faults = [f"{step} {name}" for step in steps for name in FILE_FAULTS]
        drawn = [
            self._random.choice(faults) if self._random.random() < FAULT_SHARE else "ocr healthy"
            for _ in range(count - len(faults))
        ]
        texts = [f"#{next(self._numbers)}# {fault}" for fault in [*faults, *drawn]]
        return self._random.sample(texts, len(texts))

    async def _run(self, method, is_async, texts):
        files = (PNG + text.encode() for text in texts)
        with core.track_usage() as usage:
            if is_async:
                results = [result async for result in method(files)]
            else:
                results = await asyncio.to_thread(list, method(files))
        self.tracked += tracked(usage)
        if sum((tracked(result.usage) for result in results), Counter()) != tracked(usage):
            self.wrong.append(f"The usage of the files does not add up to {usage}")
        for text, result in zip(texts, results, strict=True):
            ending = ending_of(text, result)
            self.endings[ending] += 1
            if ending == "wrong":
                self.wrong.append(f"{text}: {result!r}"[:1000])


def ending_of(text, result):
    token, _, name = text.split()
    if name in FILE_FAULTS and (cause := FILE_FAULTS[name].cause):
        is_right = result.error and isinstance(result.error.__cause__, cause)
        return "the right typed error" if is_right else "wrong"
    if hasattr(result, "passages"):
        is_right = [passage.text for passage in result.passages] == [text]
    else:
        is_right = result.data == {"token": token}
    return "its own exact result" if is_right and not result.error else "wrong"
