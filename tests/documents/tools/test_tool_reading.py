"""A model can reach what a tool cut off, with no second bill."""

import re

import pytest
from llama_index.tools.interfaze import InterfazeToolSpec

from interfaze_core.documents import Toolbox
from langchain_interfaze import InterfazeToolkit
from tests.documents.reading import PdfReading, numbered, pdf_with
from tests.documents.service import LEASE, ran, speech
from tests.support.both import done

URL = "https://example.com/a.pdf"


def tool(name, **options):
    return next(t for t in Toolbox(**options).plain_tools() if t.name == f"interfaze_{name}")


async def followed(run):
    """Do as each mark says, and return all the texts."""
    texts, arguments = [], {}
    for _ in range(50):
        texts.append((await done(run(url=URL, **arguments))).text)
        if not (mark := re.search(r"call again with (.*)\.\]$", texts[-1])):
            return texts
        arguments = dict(re.findall(r'(\w+)="?([^",]+)', mark[1]))
    pytest.fail("The marks lead round in a circle.")


@pytest.mark.parametrize("method", ["run", "arun"])
async def test_the_marks_lead_through_every_page(fake, method):
    dense = "\n".join(f"Clause {number} applies" for number in range(30))
    fake.script(PdfReading(urls={URL: pdf_with([*numbered(9), dense, "The end"])}))
    texts = await followed(getattr(tool("ocr", max_chars=250), method))
    whole = "".join(text.partition("\n[Cut here.")[0] for text in texts)
    assert all(page in whole for page in [*numbered(9), dense, "The end"])
    assert max(map(len, texts)) <= 250
    assert len(fake.requests) == 1


async def test_the_marks_lead_through_a_recording(fake):
    said = [(f"Point {number}.", 40 * number, 40 * number + 39) for number in range(20)]
    fake.script(ran("stt", speech(*said)))
    texts = await followed(tool("transcribe", max_chars=200).run)
    assert all(any(text in each for each in texts) for text, *_ in said)
    assert len(fake.requests) == 1 < len(texts)


def test_pages_that_a_self_hosted_server_left_unread_are_asked_for(fake):
    fake.dialect = "lite"
    fake.script(reading := PdfReading(urls={URL: pdf_with(numbered(60))}))
    ocr = tool("ocr")
    assert "pages 51-60 of 60" in ocr.run(url=URL).text
    assert ocr.run(url=URL, pages="50-51").text == "\n".join(
        f"[Page {number}]\nThis is page {number} of the lease" for number in (50, 51)
    )
    assert [len(pages) for pages in reading.read] == [50, 1]


def test_only_a_cache_spares_a_repeated_first_call(fake):
    for options, requests in [({}, 2), ({"cache_dir": "cache"}, 3)]:
        InterfazeToolkit(**options).get_tools()[0].invoke({"url": URL})
        InterfazeToolSpec(**options).interfaze_ocr(url=URL)
        assert len(fake.requests) == requests


def test_artifacts_can_be_compact(fake):
    fake.script(ran("ocr", LEASE))
    result = tool("ocr", artifacts="compact").run(url=URL)
    assert "The rent is 950" in str(result.raw)
    assert "bounds" not in str(result.raw)
