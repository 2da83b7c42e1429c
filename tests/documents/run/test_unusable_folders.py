"""A cache that cannot be read and a temporary folder that is full are named as the cause."""

import random
import resource
import tempfile
from contextlib import contextmanager
from io import BytesIO
from pathlib import Path

import fsspec
import pytest

from interfaze_core.documents import Loader, LoadWarning
from tests.documents.office import zip_of
from tests.documents.reading import PdfReading, numbered, pdf_with
from tests.support.samples import PNG

LARGE = PNG + random.Random(0).randbytes(9 * 2**20)


def make_the_entry_unreadable():
    """Permissions would not stop root."""
    [entry] = Path("cache").rglob("*.jsonl")
    entry.unlink()
    entry.symlink_to(entry.name)


async def test_a_cache_that_cannot_be_read_is_a_warning(fake, load):
    first = await load(PNG, cache_dir="cache")
    make_the_entry_unreadable()
    with pytest.warns(LoadWarning, match="cache could not be read.*symbolic links"):
        assert await load(PNG, cache_dir="cache") == first
    await load(PNG, cache_dir="cache")
    assert len(fake.requests) == 2


def test_the_warning_comes_once_for_a_source_and_only_if_it_cost_something(fake):
    fake.script(PdfReading())
    sources = [pdf_with(numbered(6)), PNG]
    list(Loader(cache_dir="cache").results(sources[0]))
    make_the_entry_unreadable()
    loader = Loader(cache_dir="cache", pages_per_request=2)
    with pytest.warns(LoadWarning, match="cache could not be read"):
        assert [len(result.warnings) for result in loader.results(sources)] == [1, 0]
    assert [result.warnings for result in loader.results(sources)] == [[], []]


@contextmanager
def full():
    before = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (2**20, before[1]))
    try:
        yield
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, before)


@contextmanager
def gone():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(tempfile, "tempdir", str(Path("gone").absolute()))
        yield


SOURCES = {
    "archive": lambda: (zip_of({"a.png": LARGE}), None),
    "stream": lambda: (BytesIO(LARGE), None),
    "store": lambda: ("a.png", fsspec.filesystem("zip", fo=BytesIO(zip_of({"a.png": LARGE})))),
}


@pytest.mark.parametrize("state", [full, gone])
@pytest.mark.parametrize("kind", SOURCES)
def test_a_temporary_folder_with_no_room_is_the_cause_and_may_pass(fake, kind, state):
    source, fs = SOURCES[kind]()
    with state():
        [result] = Loader(continue_on_error=True).results(source, fs=fs)
    assert "temporary folder" in str(result.error)
    assert "damaged" not in str(result.error)
    assert result.error.is_retryable
