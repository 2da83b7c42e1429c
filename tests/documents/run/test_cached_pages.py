"""A PDF's page is paid for once, in whatever order or grouping it is asked for."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from interfaze_core.documents import Loader, Toolbox
from interfaze_core.documents._pages.ranges import chosen_pages
from tests.documents.reading import PdfReading, numbered, pdf_with

URL = "https://example.com/lease.pdf"
TEXTS = numbered(70)
LEASE = pdf_with(TEXTS)
VERSION_3 = Path(__file__).parents[1] / "cache_v3"


@pytest.fixture
def reading(fake):
    fake.script(script := PdfReading(urls={URL: LEASE}, limit=50))
    return script


def result_of(source, pages=None, **options):
    [result] = Loader(cache_dir="cache", pages=pages, **options).results(source)
    return result


def texts_of(source, pages=None, **options):
    return [passage.text for passage in result_of(source, pages, **options).passages]


def paid(reading):
    return sorted(text for texts in reading.read for text in texts)


def remove_the_index():
    """Leave what version 0.2 would have written."""
    folders = list(Path("cache").glob("*/*.pages"))
    assert folders
    for folder in folders:
        shutil.rmtree(folder)


@pytest.mark.parametrize("source", [LEASE, URL], ids=["file", "url"])
@pytest.mark.parametrize(
    "asked",
    [
        [None, "1-6", "7-8", "9-70"],
        ["9-70", "7-8", "1-6", None],
        ["40-60", "5,45,65", "30-50", "1-", "2,69"],
    ],
    ids=str,
)
def test_each_page_is_sent_once(reading, source, asked):
    for pages in asked:
        result, wanted = result_of(source, pages), chosen_pages(pages, 70)
        assert [passage.text for passage in result.passages] == [TEXTS[n - 1] for n in wanted]
        assert [page.number for page in result.pages] == wanted
    assert paid(reading) == sorted(TEXTS)
    assert Loader(cache_dir="cache", pages="3-66").plan(source).requests == 0


@pytest.mark.parametrize("numbers", [True, False], ids=["numbered", "unnumbered"])
def test_the_size_of_a_part_does_not_count(reading, numbers):
    reading.numbers = numbers
    for most in (7, 50, 3):
        assert texts_of(LEASE, pages_per_request=most) == TEXTS
    assert paid(reading) == sorted(TEXTS)


def test_a_short_pdf_is_not_sent_whole_once_some_pages_are_known(reading):
    data = pdf_with(texts := numbered(5))
    assert texts_of(data, "2-3") + texts_of(data) == texts[1:3] + texts
    assert paid(reading) == texts


def test_loads_side_by_side_all_add_to_the_cache(reading):
    with ThreadPoolExecutor(7) as threads:
        list(threads.map(lambda n: texts_of(LEASE, f"{n}-{n + 9}"), range(1, 70, 10)))
    assert texts_of(LEASE) == TEXTS
    assert paid(reading) == sorted(TEXTS)


def test_a_blank_page_is_not_sent_again_but_a_missed_one_is(reading):
    data = pdf_with(["one", "", "three", "four", "five"])
    reading.skip = lambda text: text == "three"
    with pytest.warns(match="page 3 of 5"):
        texts_of(data, "1-4")
    reading.skip, reading.read = None, []
    assert texts_of(data, "2-4") == ["three", "four"]
    assert reading.read == [["three"]]


def test_entries_that_overlap_give_a_page_once_and_the_fresh_one(reading):
    texts_of(LEASE, "1-6")
    reading.pdf_in = lambda request: pdf_with(["New"] * 4)
    texts_of(LEASE, "5-8", bypass_cache=True)
    assert texts_of(LEASE, "5-8") == ["New"] * 4
    assert [page.number for page in result_of(LEASE, "1-8").pages] == list(range(1, 9))


def test_a_deleted_entry_costs_only_the_pages_that_are_wanted(reading):
    texts_of(LEASE)
    for entry in Path("cache").glob("*/*.jsonl"):
        entry.unlink()
    reading.read.clear()
    assert texts_of(LEASE, "7-8") == paid(reading) == TEXTS[6:8]


@pytest.mark.parametrize("source", [LEASE, URL], ids=["file", "url"])
def test_entries_with_no_index_still_hit(reading, source):
    texts_of(source, "60-65")
    remove_the_index()
    texts_of(source, "1-2")
    reading.read.clear()
    assert (texts_of(source, "60-65"), reading.read) == (TEXTS[59:65], [])


def test_a_whole_pdf_with_no_index_gives_any_of_its_pages(reading):
    texts_of(LEASE)
    remove_the_index()
    assert texts_of(LEASE, "7-8") + texts_of(LEASE, "49-52") == TEXTS[6:8] + TEXTS[48:52]
    assert paid(reading) == sorted(TEXTS)


def test_a_tool_pays_for_a_page_once(reading):
    tool = Toolbox(cache_dir="cache").plain_tools()[0]
    for pages in ("1-3", "4-6", "2-5"):
        assert TEXTS[int(pages[-1]) - 1] in tool.run(URL, pages=pages).text
    assert paid(reading) == TEXTS[:6]


def test_the_index_of_version_3_still_opens(fake):
    """Users have these on disk. Never write them again to make this pass."""
    shutil.copytree(VERSION_3 / "cache", "cache")
    for source in (VERSION_3 / "lease.pdf", URL):
        assert texts_of(source, "3-5") == numbered(6)[2:5]
    assert fake.requests == []
