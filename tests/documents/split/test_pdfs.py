"""Long, large, locked and damaged PDFs, behind a script that reads what it is sent."""

import hashlib
import io
import json
import re
import sys
import threading
from contextlib import closing
from pathlib import Path

import pytest
from PIL import Image
from pypdf import PdfReader, PdfWriter
from pypdf.annotations import FreeText, Link
from pypdf.generic import DictionaryObject, NameObject
from reportlab.lib.utils import ImageReader
from reportlab.pdfgen.canvas import Canvas

from interfaze_core import Interfaze, SourceError
from interfaze_core._media.pdfium import opened_pdf
from interfaze_core.documents import Loader, LoadWarning
from interfaze_core.documents._split.pdf import local
from interfaze_core.testing import FakeError
from tests.documents.reading import PdfReading, numbered, pdf_with, read_pdf, written
from tests.documents.service import bytes_in, ran
from tests.support.clock import PATIENCE
from tests.support.samples import PDF

URL = "https://example.com/lease.pdf"


@pytest.fixture
def reading(fake):
    fake.script(script := PdfReading())
    return script


def passages(source, **options):
    return list(Loader(max_retries=0, **options).passages(source))


def pages(source, **options):
    return {int(p.metadata["page_label"]): p.text for p in passages(source, **options)}


def expected(texts, numbers=None):
    return {n: text for n, text in enumerate(texts, 1) if text and n in (numbers or [n])}


def sizes(reading):
    return sorted(map(len, reading.read))


def cache_as_released(data, result, address=None):
    """Write the entry that version 0.1 would have."""
    details = {"model": "interfaze-1", "server": "127.0.0.1/v1", "task": "ocr"}
    details |= {"by_url": True} if address else {}
    digest = hashlib.sha256(address.encode() if address else data).hexdigest()
    key = hashlib.sha256(json.dumps([digest, details], sort_keys=True).encode()).hexdigest()
    body = json.dumps([result])
    header = {"version": 1, "key": key, "sha256": hashlib.sha256(body.encode()).hexdigest()}
    Path("cache").mkdir(exist_ok=True)
    Path(f"cache/{key}.jsonl").write_text(f"{json.dumps(header)}\n{body}\n")


async def test_a_long_pdf_loads_whole_with_true_numbers(either, reading, load, write):
    texts = numbered(103)
    found = await load(write("long.pdf", pdf_with(texts)))
    assert found == [
        (text, {"source": "long.pdf", "page_label": str(number), "total_pages": 103})
        for number, text in enumerate(texts, 1)
    ]
    assert sizes(reading) == [3, 50, 50]


def test_a_pdf_that_fits_is_sent_as_it_is(reading):
    data = pdf_with(texts := ["One page", "", "Another"])
    assert pages(data) == expected(texts)
    assert reading.sent == [data]


def test_parts_run_side_by_side(fake):
    together, reading = threading.Barrier(3, timeout=PATIENCE), PdfReading()

    def script(request):
        together.wait()
        return reading(request)

    fake.script(script)
    assert len(pages(pdf_with(numbered(12)), pages_per_request=2, max_concurrency=3)) == 12


def test_a_large_pdf_is_cut_by_size(reading):
    data = pdf_with(texts := numbered(7), noise=30_000)
    assert pages(data, max_file_bytes=100_000) == expected(texts)
    assert sizes(reading) == [1, 3, 3]


def test_a_part_holds_no_more_than_its_pages_show(reading):
    writer = PdfWriter(clone_from=io.BytesIO(pdf_with(texts := numbered(6), noise=30_000)))
    everything = DictionaryObject()
    for number, page in enumerate(writer.pages):
        everything.update(page["/Resources"]["/XObject"])
        page["/Resources"][NameObject("/XObject")] = everything
        writer.add_annotation(number, Link(rect=(0, 0, 9, 9), target_page_index=(number + 1) % 6))
    writer.add_annotation(0, FreeText(text="Paid", rect=(0, 0, 90, 20)))
    assert pages(written(writer), pages_per_request=1) == expected(texts)
    assert all(30_000 < len(part) < 36_000 for part in reading.sent)
    assert sum(b"Paid" in part for part in reading.sent) == 1
    assert [len(PdfReader(io.BytesIO(part)).pages[0].images) for part in reading.sent] == [1] * 6


def drawn(data, number=1):
    with opened_pdf(data, "This test") as pdf:
        pdf.init_forms()
        with closing(pdf[number - 1]) as page, closing(page.render()) as bitmap:
            return bitmap.to_pil().convert("L")


def test_a_cut_page_looks_the_same(reading):
    canvas = Canvas(file := io.BytesIO())
    canvas.beginForm("head")
    canvas.setFont("Courier", 30)
    canvas.drawString(50, 700, "Letterhead")
    canvas.drawImage(ImageReader(Image.new("L", (9, 9), 90)), 300, 700, 50, 50)
    canvas.endForm()
    for number in range(2):
        canvas.doForm("head")
        canvas.acroForm.textfield(name=f"tenant{number}", value=f"Ada {number}", x=50, y=500)
        canvas.setPageRotation(90)
        canvas.showPage()
    canvas.save()
    pages(file.getvalue(), pages="2")
    assert drawn(reading.sent[0]).tobytes() == drawn(file.getvalue(), 2).tobytes()


@pytest.mark.parametrize("rotation", [0, 90])
def test_one_page_over_the_limit_is_made_smaller(fake, rotation):
    writer = PdfWriter(clone_from=io.BytesIO(pdf_with(["Plan of the flat"], noise=600_000)))
    writer.pages[0].rotate(rotation)
    data = written(writer)
    assert list(pages(data, max_file_bytes=200_000)) == [1]
    [sent] = map(bytes_in, fake.requests)
    before, after = (drawn(pdf).resize((20, 20), Image.BOX).tobytes() for pdf in (data, sent))
    assert len(sent) <= 200_000
    assert drawn(sent).size == pytest.approx(drawn(data).size, abs=1)
    assert max(abs(a - b) for a, b in zip(before, after, strict=True)) < 12
    with pytest.raises(SourceError, match="Page 1 cannot be made smaller"):
        pages(data, max_file_bytes=3000)


def test_cutting_needs_no_extra(reading, fake, monkeypatch):
    data = pdf_with(["a page", "", "the end"], noise=30_000)
    fake.script()
    monkeypatch.setitem(sys.modules, "pypdfium2", None)
    assert list(pages(data, max_file_bytes=40_000)) == [1, 2, 3]
    for options in ({"max_file_bytes": 20_000}, {"text_layer": True}):
        with pytest.raises(SourceError, match=r"interfaze-core\[pdf\]"):
            pages(data, **options)


def test_a_failed_part_is_all_that_the_next_run_pays_for(reading):
    data, options = pdf_with(texts := numbered(9)), {"pages_per_request": 3, "cache_dir": "cache"}
    reading.refuse = lambda text: "page 5 " in text
    with pytest.raises(SourceError, match="Unreadable"):
        pages(data, **options)
    assert len(reading.read) == 3
    reading.refuse, reading.read = None, []
    assert pages(data, **options) == pages(data, **options) == expected(texts)
    assert reading.read == [texts[3:6]]


@pytest.mark.parametrize("numbers", [True, False], ids=["numbered", "unnumbered"])
def test_a_server_that_reads_fewer_pages_is_asked_for_the_rest(reading, numbers):
    reading.limit, reading.numbers = 10, numbers
    data = pdf_with(texts := numbered(60))
    assert pages(data, cache_dir="cache") == expected(texts)
    reading.read.clear()
    assert pages(data, cache_dir="cache") == expected(texts)
    assert reading.read == []


def test_a_page_that_never_comes_shows_in_the_result_and_is_asked_for_next_time(reading):
    data = pdf_with(texts := numbered(4))
    reading.skip = lambda text: "page 3 " in text
    with pytest.warns(LoadWarning, match="nothing for page 3 of 4"):
        found = passages(data, cache_dir="cache")
    assert [passage.metadata["unread_pages"] for passage in found] == ["3"] * 3
    assert reading.read == [texts, texts[2:3]]
    reading.skip, reading.read = None, []
    assert pages(data, cache_dir="cache") == expected(texts)
    assert reading.read == [texts[2:3]]


def test_the_blank_back_of_a_scan_is_not_asked_for_again(reading):
    canvas = Canvas(file := io.BytesIO())
    canvas.drawString(72, 700, "The front")
    canvas.showPage()
    canvas.drawImage(ImageReader(Image.new("L", (50, 70), 243)), 0, 0, 596, 842)
    canvas.save()
    [passage] = passages(file.getvalue())
    assert (len(reading.sent), passage.metadata.get("unread_pages")) == (1, None)


@pytest.mark.parametrize("by_url", [False, True])
@pytest.mark.parametrize("cached", [50, 60])
def test_a_released_entry_hits_and_a_short_one_is_topped_up(reading, write, cached, by_url):
    reading.urls[URL] = data = pdf_with(texts := numbered(60))
    source = URL if by_url else write("lease.pdf", data)
    cache_as_released(data, read_pdf(data, limit=cached), by_url and URL)
    found = passages(source, cache_dir="cache")
    assert pages(source, cache_dir="cache", pages="2,45") == expected(texts, [2, 45])
    assert [text for read in reading.read for text in read] == texts[cached:]
    assert found == passages(source)


@pytest.mark.parametrize("by_url", [False, True])
@pytest.mark.parametrize(
    ("chosen", "numbers"), [("9,1-3,2", [1, 2, 3, 9]), ("11-", [11, 12]), ("12-40", [12])]
)
def test_only_the_chosen_pages_are_read(reading, chosen, numbers, by_url):
    reading.urls[URL] = data = pdf_with(texts := numbered(12))
    assert pages(URL if by_url else data, pages=chosen) == expected(texts, numbers)
    assert sum(sizes(reading)) == len(numbers)


def test_pages_past_the_end_are_an_error(reading):
    with pytest.raises(SourceError, match="last page is 2, so pages='5-9'"):
        pages(pdf_with(numbered(2)), pages="5-9")
    assert reading.sent == []


def test_a_pdf_by_url_is_asked_for_by_range(fake, reading):
    fake.dialect = "lite"
    reading.urls[URL] = pdf_with(texts := numbered(120))
    assert pages(URL, cache_dir="cache") == pages(URL, cache_dir="cache") == expected(texts)
    assert sizes(reading) == [20, 50, 50]


def test_a_server_that_ignores_ranges_is_not_asked_without_end(fake):
    first = read_pdf(pdf_with(numbered(60)), limit=50)
    fake.script(lambda _: ran("ocr", first))
    with pytest.warns(LoadWarning, match="pages 51-60 of 60"):
        assert list(pages(URL)) == list(range(1, 51))
    assert len(fake.requests) == 2


@pytest.mark.parametrize("algorithm", ["RC4-128", "AES-128", "AES-256"])
def test_a_locked_pdf_needs_its_password_even_when_cached(fake, reading, algorithm):
    data = pdf_with(texts := numbered(3), password="s3cret", algorithm=algorithm)
    assert pages(data, password="s3cret", cache_dir="cache") == expected(texts)
    for wrong in (None, "guess"):
        with pytest.raises(SourceError, match=r"locked.*password="):
            pages(data, password=wrong, cache_dir="cache")
    [request] = fake.requests
    assert "s3cret" not in repr(request)
    assert pages(data, password="s3cret", text_layer=True) == expected(texts)


def test_an_owner_password_locks_nothing(reading):
    data = pdf_with(texts := numbered(3), owner_password="owner")
    assert pages(data, password="of another file") == expected(texts)
    assert reading.sent == [data]
    assert pages(data, pages_per_request=2) == expected(texts)


def test_a_damaged_pdf_is_sent_only_if_it_fits_whole(fake):
    assert len(passages(PDF)) == 1
    for options in ({"max_file_bytes": 20}, {"pages": "1"}):
        with pytest.raises(SourceError, match="damaged"):
            passages(PDF, **options)
    assert list(map(bytes_in, fake.requests)) == [PDF]


def test_a_lost_page_does_not_shift_the_numbers_of_the_others(fake):
    data = re.sub(rb"(?<=/Kids \[ )\d", b"0", pdf_with(numbered(3)))
    with pytest.raises(SourceError, match=r"damaged.*only 2 of its 3 pages"):
        pages(data, pages="2")
    fake.script(ran("ocr", read_pdf(pdf_with(["", "two", "three"]))))
    with pytest.warns(LoadWarning, match="page 1 of 3"):
        assert pages(data) == {2: "two", 3: "three"}


def test_a_failed_request_keeps_its_cause(fake, write):
    fake.script(FakeError(503))
    with pytest.raises(SourceError) as failed:
        passages(write("a.pdf", pdf_with(["text"])))
    assert failed.value.is_retryable


@pytest.mark.parametrize("scripted", [False, True])
def test_the_stand_in_has_the_page_limit_of_a_self_hosted_server(either, reading, scripted):
    reading.limit = 99
    either.script(*[reading] * scripted)
    with Interfaze() as client:
        result = client.tasks.ocr(pdf_with(numbered(52)))
    assert len(result["sections"]) == (50 if either.dialect == "lite" else 52)
    assert result["total_pages"] == 52


def test_a_part_that_comes_back_empty_is_sent_once_more(fake, reading):
    nothing = ran("ocr", {"extracted_text": "", "sections": []})
    fake.script(nothing, reading)
    assert pages(pdf_with(texts := numbered(3)), pages="2") == expected(texts, [2])
    fake.script(lambda _: nothing)
    with pytest.warns(LoadWarning):
        assert pages(pdf_with(texts)) == {}
    assert len(fake.requests) == 2 + 1 + 3


def test_heavy_pages_go_in_waves_that_outlast_a_failure(reading, monkeypatch):
    for name in ("_HUGE_FILE", "_HEAVY_PART"):
        monkeypatch.setattr(local, name, 20_000)
    data = pdf_with(texts := numbered(4), noise=30_000)
    options = {"max_file_bytes": 50_000, "cache_dir": "cache"}
    assert Loader(**options).plan(data).requests == 4
    reading.refuse = lambda text: "page 2 " in text
    with pytest.raises(SourceError, match="Unreadable"):
        pages(data, **options)
    reading.refuse = None
    assert pages(data, **options) == expected(texts)
    assert reading.read == [[texts[index]] for index in (0, 1, 2, 3, 1)]


def test_a_plan_counts_the_pages_to_pay_for(fake):
    plan = Loader(pages="2-").plan([pdf_with(numbered(60)), pdf_with(numbered(3))])
    assert (plan.pages, plan.requests, fake.requests) == (61, 3, [])
