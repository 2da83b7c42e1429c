"""The review page, in a browser, and the files that extractions are written to."""

import csv
import io
import json
import os
import pickle
import re
import sys
import time
import timeit
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from decimal import Decimal
from pathlib import Path

import pytest
from PIL import Image

from interfaze_core.documents import Extraction, Extractor, write_csv, write_jsonl
from interfaze_core.results import Evidence
from tests.documents.filling import Filling, Statement, rows, statement
from tests.documents.reading import PdfReading, pdf_with
from tests.support.browser import CHROMIUM, offline_page

PDF = pdf_with(statement(rows(40)))
URL = "https://example.com/statement.pdf"
HOSTILE = '</script></pre><img src=x onerror="window.ran=1"> \'\U0001f600 & <!--'


@pytest.fixture(scope="module")
def browse():
    """Run a function on a page. Playwright keeps an event loop running, so it has a thread."""
    if not CHROMIUM and not os.environ.get("CI"):
        pytest.skip("There is no chromium on PATH.")
    with ThreadPoolExecutor(1) as thread:
        stack = ExitStack()
        page = thread.submit(lambda: stack.enter_context(offline_page())).result()

        def run(html, check):
            problems = []
            page.on("pageerror", lambda error: problems.append(error))
            page.on("request", lambda r: r.url.startswith("data:") or problems.append(r.url))
            page.goto("about:blank")
            page.set_content(html)
            check(page)
            assert problems == []

        yield lambda html, check: thread.submit(run, html, check).result()
        thread.submit(stack.close).result()


@pytest.fixture
def extract(fake):
    def wrong(answer, request):
        return answer | {"closing": "9.99"} if answer.get("closing") else None

    fake.script(PdfReading(urls={URL: PDF}, otherwise=Filling(change=wrong)))
    return lambda source, schema=Statement, **options: next(
        Extractor(schema, **options).extract(source)
    )


def field(page, path):
    return page.locator(f".field:has(.path:text-is('{path}'))")


def assert_shows(page, match):
    mark = page.locator("mark").bounding_box()
    paper = page.locator(f"section:has(h2:text-is('Page {match.page}')) .paper").bounding_box()
    scale = 1224 / paper["width"]
    seen = [mark["x"] - paper["x"], mark["y"] - paper["y"], mark["width"], mark["height"]]
    left, top, right, bottom = match.box.rect
    assert [n * scale for n in seen] == pytest.approx(
        [left, top, right - left, bottom - top], abs=2
    )
    assert 0 < mark["y"] < page.viewport_size["height"]


@pytest.mark.parametrize(("source", "pictures"), [(PDF, 2), (URL, 0)], ids=["file", "URL"])
def test_doubts_come_first_and_a_click_or_a_key_shows_a_box(browse, extract, source, pictures):
    found = extract(source)

    def check(page):
        assert page.locator("img").count() == pictures
        assert page.locator(".path").first.text_content() == "closing"
        page.keyboard.press("Tab")
        page.keyboard.press("Tab")
        page.keyboard.press("ArrowDown")
        assert_shows(page, found.evidence["holder"].match)
        field(page, "rows[39].amount").click()
        assert_shows(page, found.evidence["rows[39].amount"].match)
        page.locator("input").fill("rows[7].p")
        page.keyboard.press("ArrowDown")
        assert page.locator(".field:visible").count() == 1
        assert_shows(page, found.evidence["rows[7].payee"].match)

    browse(found.to_html(), check)


def test_120_pages(browse, extract):
    found = extract(pdf_with(statement(rows(358), per_page=3)))
    html = found.to_html()
    assert (html.count("<img"), len(html) < 10_000_000) == (120, True)

    def check(page):
        page.locator(".field").first.press("End")
        assert_shows(page, found.evidence["rows[357].amount"].match)

    browse(html, check)


def test_text_stays_text_also_in_a_notebook(browse, extract, write):
    name = write("<b>'a\".txt", f"{HOSTILE}\nHolder: {HOSTILE}\nTown: Delft".encode())
    found = extract(name, {"properties": {"holder": {}, "town": {}, HOSTILE[:22]: {}}})

    def check(page):
        frame = page.frame_locator("iframe")
        assert frame.locator("h1").text_content() == name
        assert field(frame, "holder").locator(".value").text_content() == HOSTILE
        field(frame, "town").click()
        assert frame.locator("mark").text_content() == "Delft"
        assert frame.locator("pre").text_content() == Path(name).read_text()
        assert (frame.locator("img, b").count(), frame.locator("script").count()) == (0, 1)

    browse(found._repr_html_(), check)


def test_equal_values_in_a_text_keep_their_own_places_in_a_pickle(extract, write):
    text = "\n".join(statement(rows(1) * 3))
    found = extract(write("a.txt", text.encode()))
    stretches = re.findall(r'data-stretch="(.*?)"', found.to_html())
    assert len(set(stretches)) == len(stretches) > 9
    assert pickle.loads(pickle.dumps(found)).to_html() == found.to_html()


def test_the_page_of_a_long_text_takes_linear_time(extract, write):
    def seconds(count):
        text = "\n".join(statement(rows(count), per_page=count))
        found = extract(write("a.txt", text.encode()))
        return min(timeit.repeat(found.to_html, timer=time.thread_time, number=1, repeat=3))

    assert seconds(1200) < 20 * seconds(150)


def test_a_locked_pdf_has_pictures_until_it_is_pickled(extract):
    found = extract(pdf_with(statement(rows(2)), password="hunter2"), password="hunter2")
    assert "<img" in found.to_html()
    html = pickle.loads(pickle.dumps(found)).to_html()
    assert ("<img" in html, "<svg" in html, "locked" in html) == (False, True, True)


def test_without_the_file_or_the_extra_pages_are_text(extract, write, monkeypatch):
    found = extract(write("a.pdf", PDF))
    with monkeypatch.context() as patch:
        patch.setitem(sys.modules, "pypdfium2", None)
        assert "interfaze-core[pdf]" in found.to_html()
    write("a.pdf", pdf_with(["Another"]))
    assert "has changed" in found.to_html()
    os.remove("a.pdf")
    assert found.to_html().count("<svg") == 2


def test_a_picture_is_shown(fake):
    Image.new("RGB", (100, 100), "white").save(png := io.BytesIO(), "PNG")
    [found] = Extractor({"properties": {"word": {"type": "string"}}}).extract(png.getvalue())
    assert found.to_html().count("<img") == 1


def test_json_lines_and_failures(extract):
    failed = extract("missing.pdf", continue_on_error=True)
    assert "does not exist" in failed.to_html()
    write_jsonl(iter([extract(PDF), failed]), "out.jsonl")
    good, bad = map(json.loads, Path("out.jsonl").read_text().splitlines())
    assert Statement(**good["data"]).rows == rows(40)
    assert (good["needs_review"], list(good["doubts"])) == (True, ["closing"])
    match = good["evidence"]["rows[39].day"]["match"]
    assert (match["page"], match["page_size"], match["boxes"]) == (2, [1224, 1584], [match["box"]])
    assert (bad["data"], "does not exist" in bad["error"]) == (None, True)
    write_csv([failed], "out.csv")
    assert "missing.pdf,,,error,,,true," in Path("out.csv").read_text()


@pytest.mark.parametrize(
    ("value", "cell"),
    [
        *((text, f"'{text}") for text in ["=1+1", "+31 20", "-1+A1", "@SUM(A1)", "\t1", " =1"]),
        *((text, f"'{text}") for text in ["00123", "4111111111111111", "12E3"]),
        *((text, text) for text in ["-12.50", "0.5", "0", "Zoë 東京", 'a,"b"\nc']),
        ("a;=1", "a;'=1"),
        (Decimal("-0.10"), "-0.10"),
        (-3, "-3"),
        (None, ""),
    ],
)
def test_a_csv_opens_safely(value, cell):
    write_csv([Extraction("=a.pdf", evidence={"@x": Evidence(value, "exact")})], "out.csv")
    assert Path("out.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    with open("out.csv", encoding="utf-8-sig", newline="") as file:
        [row] = csv.DictReader(file)
    assert (row["source"], row["field"], row["value"]) == ("'=a.pdf", "'@x", cell)
