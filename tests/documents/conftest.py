from pathlib import Path

import pytest
from llama_index.readers.interfaze import InterfazeReader

from langchain_interfaze import InterfazeLoader
from tests.support.both import done
from tests.support.samples import PNG


class Loading:
    """Loads with one framework, sync or async, and gives pairs of text and metadata."""

    def __init__(self, framework, is_async):
        self.framework, self.is_async = framework, is_async

    async def __call__(self, sources, *, fs=None, **options):
        options.setdefault("max_retries", 0)
        if self.framework == "langchain":
            self.loader = InterfazeLoader(sources, fs=fs, **options)
            self.again = self.loader.aload if self.is_async else self.loader.load
        else:
            self.loader = InterfazeReader(**options)
            method = self.loader.aload_data if self.is_async else self.loader.load_data
            self.again = lambda: method(sources, fs=fs)
        documents = await done(self.again())
        if self.framework == "langchain":
            self.ids = [document.id for document in documents]
            return [(document.page_content, document.metadata) for document in documents]
        self.ids = [document.id_ for document in documents]
        return [(document.text, document.metadata) for document in documents]

    async def texts(self, sources, **options):
        return [text for text, _ in await self(sources, **options)]


@pytest.fixture(
    params=[(name, mode) for name in ("langchain", "llamaindex") for mode in ("sync", "async")],
    ids="-".join,
)
def load(request, fake):
    framework, mode = request.param
    return Loading(framework, mode == "async")


@pytest.fixture(autouse=True)
def _in_a_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def write():
    def write(name, data):
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_bytes(data)
        return name

    return write


@pytest.fixture
def scans(write):
    """Write one image for each text, for `Echo` to read, into the folder `scans`."""
    return lambda *texts: [
        write(f"scans/{index:03}.png", PNG + f"#{text}".encode())
        for index, text in enumerate(texts)
    ]
