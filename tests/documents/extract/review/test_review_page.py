"""The review page, in a browser."""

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
from pathlib import Path

import pytest
from PIL import Image

from interfaze_core.documents import Extraction, Extractor
from tests.documents.extract import invoices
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


def saved(page):
    with page.expect_download() as download:
        page.keyboard.press("Control+s")
    assert download.value.suggested_filename.endswith(".corrections.json")
    return json.loads(download.value.path().read_text("utf-8"))


def test_corrections_by_keyboard_alone_come_back(browse, invoice):
    found = invoice(invoices.misreading)
    right = {"total": "650.00", "lines[2].amount": "300.00"}

    def check(page):
        page.keyboard.press("Tab")
        page.keyboard.press("Tab")
        for path in found.doubts:
            page.keyboard.press("Enter")
            page.keyboard.type(right[path])
            page.keyboard.press("Enter")
        page.keyboard.press("c")
        changes = saved(page)
        assert changes == right | {"number": "A-17"}
        assert json.loads(page.locator("output").text_content()) == changes
        mended = found.correct(changes)
        assert (mended.data, mended.needs_review) == (invoices.INVOICE, False)
        page.goto("about:blank")
        page.set_content(mended.to_html())
        statuses = [field(page, x).locator(".status").text_content() for x in ("total", "number")]
        assert statuses == ["corrected", "confirmed"]

    browse(found.to_html(), check)


def test_a_row_is_removed_and_a_change_undone_with_the_mouse(browse, invoice):
    found = invoice()

    def check(page):
        assert page.get_by_text("Save corrections").is_disabled()
        for path in ("number", "lines[1].count", "note"):
            field(page, path).click()
            page.locator("textarea").fill(HOSTILE if path == "note" else "5")
            page.get_by_role("button", name="Correct", exact=True).click()
        field(page, "number").click()
        page.get_by_role("button", name="Undo").click()
        field(page, "lines[1].item").click()
        page.get_by_role("button", name="Remove row").click()
        with page.expect_download() as download:
            page.get_by_text("Save corrections (2)").click()
        data = found.correct(json.loads(download.value.path().read_text("utf-8"))).data
        assert (data.number, data.lines, data.note) == ("A-17", invoices.LINES[::2], HOSTILE)

    browse(found.to_html(), check)


def test_what_is_typed_gets_its_field_s_type_also_where_the_value_was_missing(browse, invoice):
    types = {"number": "string", "count": "integer", "paid": "boolean", "code": "integer"}
    properties = {name: {"type": kind} for name, kind in types.items()}
    long = 10**17 + 1  # JavaScript would round it.
    found = invoice(lambda _: {"code": long}, {"properties": properties, "required": list(types)})

    def check(page):
        for path, text in [("number", "17"), ("paid", "True"), ("count", "1,200")]:
            field(page, path).dblclick()
            page.keyboard.type(text)
            page.keyboard.press("Enter")
        assert "whole number" in page.get_by_role("alert").text_content()
        page.locator("textarea").fill("1200")
        page.keyboard.press("Enter")
        field(page, "code").press("c")
        mended = found.correct(saved(page))
        assert mended.data == {"number": "17", "count": 1200, "paid": True, "code": long}
        assert not mended.needs_review

    browse(found.to_html(), check)


def test_a_sum_or_a_date_as_it_is_printed_is_refused_at_once(browse, invoice):
    def check(page):
        for path, text, advice in [("total", "1,650.00", "1250.50"), ("issued", "4 March", "year")]:
            field(page, path).dblclick()
            page.keyboard.type(text)
            page.keyboard.press("Enter")
            assert advice in page.get_by_role("alert").text_content()
        assert page.locator("output").text_content() == "{}"

    browse(invoice().to_html(), check)


@pytest.mark.parametrize("is_stored", [False, True])
def test_a_misplaced_value_shows_its_own_row_on_a_page(browse, invoice, is_stored):
    found = invoice(invoices.misreading)
    html = found.to_html()
    assert "Its own row reads &#8220;Washers 7 300.00" in html

    def check(page):
        field(page, "lines[2].amount").click()
        row = page.locator(".own-row").bounding_box()
        field(page, "lines[2].item").click()
        item = page.locator("mark").bounding_box()
        assert (row["y"], row["height"]) == pytest.approx((item["y"], item["height"]), abs=2)
        assert page.locator(".own-row").count() == 0

    stored = Extraction.from_dict(found.to_dict())
    browse(stored.to_html(invoices.PDF) if is_stored else html, check)


def test_a_misplaced_value_shows_its_own_row_in_a_text(browse, invoice):
    found = invoice(invoices.misreading, source=invoices.TEXT.encode())

    def check(page):
        field(page, "lines[2].amount").click()
        assert page.locator(".own-row").text_content() == "Washers 7 300.00"
        assert page.locator("mark").text_content() == "120.00"
        field(page, "lines[2].count").click()
        assert page.locator("mark").text_content() == "7"
        assert page.locator("pre").text_content() == invoices.TEXT

    browse(found.to_html(), check)


def test_corrections_are_saved_from_a_notebook_too(browse, invoice):
    found = invoice()

    def check(page):
        field(page.frame_locator("iframe"), "number").press("c")
        assert saved(page) == {"number": "A-17"}

    browse(found._repr_html_(), check)
