import os
import shutil
from pathlib import Path

import fsspec
import pytest

from interfaze_core import InvalidInputError, SourceError
from interfaze_core.documents import Loader, LoadWarning
from interfaze_core.testing import FakeError
from tests.documents.service import Echo, by_type, bytes_in, ocr, ran, section
from tests.support.samples import PDF, PNG, WAV

VERSION_1 = Path(__file__).parents[1] / "cache_v1"
VERSION_2 = Path(__file__).parents[1] / "cache_v2"


def entries():
    return sorted(path for path in Path("cache").rglob("*") if path.is_file())


async def test_an_interrupted_run_pays_only_for_the_rest(fake, load, scans):
    scans(*"abcde")
    fake.script(*(ran("ocr", ocr(section(text))) for text in "abc"), FakeError(402))
    with pytest.raises(SourceError):
        await load("scans", cache_dir="cache", max_concurrency=1)
    fake.script(Echo())
    fake.requests.clear()
    assert await load.texts("scans", cache_dir="cache") == list("abcde")
    assert sorted(bytes_in(request)[-1:] for request in fake.requests) == [b"d", b"e"]


async def test_the_key_is_the_content_not_the_name(fake, load, write):
    fake.script(Echo())
    await load(write("a.png", PNG + b"#old"), cache_dir="cache")
    [(text, metadata)] = await load(write("b.png", PNG + b"#old"), cache_dir="cache")
    assert (text, metadata["source"], len(fake.requests)) == ("old", "b.png", 1)
    assert await load.texts(write("a.png", PNG + b"#new"), cache_dir="cache") == ["new"]


@pytest.mark.parametrize(
    ("options", "requests"),
    [
        ({"model": "interfaze-1-lite"}, 2),
        ({"prompt": "Only totals"}, 2),
        ({"task": "speech_to_text"}, 2),
        ({"guard": "S1"}, 2),
        ({"bypass_cache": True}, 2),
        ({"include_boxes": True, "passage_seconds": 5, "api_key": "other", "timeout": 9}, 1),
    ],
    ids=repr,
)
async def test_only_options_that_change_the_result_are_paid_again(fake, load, options, requests):
    await load(PNG, cache_dir="cache")
    await load(PNG, cache_dir="cache", **options)
    assert len(fake.requests) == requests


@pytest.mark.parametrize(
    "damage",
    [
        lambda data: b"",
        lambda data: data[:-20],
        lambda data: b"\xff\x00\n\xfe",
        lambda data: data.replace(b"950", b"960"),
        lambda data: data.replace(b'"version": 2', b'"version": 99'),
    ],
    ids=["empty", "cut", "noise", "changed", "later version"],
)
async def test_a_damaged_entry_is_fetched_again_and_mended(fake, load, damage):
    fake.script(by_type)
    first = await load(PDF, cache_dir="cache")
    [entry] = entries()
    entry.write_bytes(damage(entry.read_bytes()))
    assert await load(PDF, cache_dir="cache") == await load(PDF, cache_dir="cache") == first
    assert len(fake.requests) == 2


async def test_a_write_that_fails_leaves_nothing_and_loses_nothing(fake, load, monkeypatch):
    def full(*paths):
        raise OSError("No space left")

    monkeypatch.setattr(os, "replace", full)
    with pytest.warns(LoadWarning, match="could not be cached: No space left"):
        assert len(await load(PNG, cache_dir="cache")) == 1
    assert entries() == []


async def test_missing_pages_are_named_from_the_cache_too(fake, load):
    fake.script(ran("ocr", ocr(section("a", 1), total_pages=2)))
    for _ in range(2):
        with pytest.warns(LoadWarning, match="page 2 of 2"):
            await load(PDF, cache_dir="cache")
    assert len(fake.requests) == 1


@pytest.mark.parametrize(
    ("results", "said"),
    [([ocr(section("a")), {"error": "Timed out"}], "may be missing: Timed out"), ([{}], "No text")],
)
async def test_a_partial_or_empty_result_is_not_kept(fake, load, results, said):
    fake.script(ran("ocr", *results))
    with pytest.warns(LoadWarning, match=said):
        assert len(await load(PNG, cache_dir="cache")) == len(results) - 1
    assert entries() == []


async def test_a_cache_dir_that_is_a_file_is_refused_before_any_request(fake, load, write):
    with pytest.raises(InvalidInputError, match="cache_dir"):
        await load(PNG, cache_dir=write("cache", b"x"))
    assert fake.requests == []


async def test_entries_of_version_1_still_open(fake, load):
    """Users have these on disk. Never write them again to make this pass."""
    shutil.copytree(VERSION_1, "cache")
    texts = await load.texts([PDF, WAV, "https://example.com/"], cache_dir="cache")
    texts += await load.texts(PDF, cache_dir="cache", prompt="Totals", guard="S7, S1", model="m")
    assert texts == ["Stored page", "Stored speech", "Stored web page", "Stored totals"]
    assert fake.requests == []


async def test_entries_of_version_2_still_open(fake, load):
    """Users have these on disk. Never write them again to make this pass."""
    shutil.copytree(VERSION_2, "cache")
    texts = await load.texts([PNG, "https://example.com/"], cache_dir="cache")
    assert (texts, fake.requests) == (["Stored picture", "Stored web page"], [])


async def test_entries_are_spread_over_folders_and_respect_the_umask(fake, load, scans):
    before = os.umask(0o007)
    try:
        await load(scans("a", "b"), cache_dir="cache")
    finally:
        os.umask(before)
    assert [entry.parent.name for entry in entries()] == [entry.name[:2] for entry in entries()]
    assert [entry.stat().st_mode & 0o777 for entry in entries()] == [0o660] * 2


async def test_only_stale_temporary_files_are_cleared(fake, load, write):
    for name in (".stale_1.tmp", "notes.tmp"):
        os.utime(write(f"cache/{name}", b"x"), (0, 0))
    write("cache/.fresh.tmp", b"x")
    await load(PNG, cache_dir="cache")
    assert {path.name for path in entries() if path.suffix == ".tmp"} == {".fresh.tmp", "notes.tmp"}


async def test_the_cache_may_be_an_fsspec_url(fake, load, tmp_path):
    url = f"memory://{tmp_path.name}/cache"
    assert await load(PNG, cache_dir=url) == await load(PNG, cache_dir=url)
    assert (len(fake.requests), load.loader.cache_dir, os.listdir()) == (1, url, [])
    fs, path = fsspec.core.url_to_fs(url)
    assert len(fs.find(path)) == 1
    fs.rm(path, recursive=True)


async def test_an_unknown_kind_of_url_is_refused(fake, load):
    with pytest.raises(InvalidInputError, match=r"cache_dir.*nowhere"):
        await load(PNG, cache_dir="nowhere://cache")


def test_a_folder_is_a_path_and_a_url_shows_no_secret(fake):
    assert Loader(cache_dir="cache").cache_dir == Path("cache")
    loader = Loader(cache_dir="sftp://me:hunter2@host/cache?token=hunter3")
    assert loader.model_dump()["cache_dir"] == "sftp://host/cache"
    assert "hunter" not in f"{loader!r} {loader} {loader.model_dump_json()}"
