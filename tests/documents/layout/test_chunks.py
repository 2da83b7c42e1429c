"""`chunk_size` gives chunks that follow the structure."""

import json
from pathlib import Path

import pytest
from llama_index.core.schema import MetadataMode
from llama_index.readers.interfaze import InterfazeReader

from interfaze_core.documents import Loader
from interfaze_core.results import ground
from tests.documents.layout.scans import STORIES, scan, typed
from tests.documents.reading import PdfReading, pdf_with
from tests.documents.service import CALL, ran
from tests.support.sounds import recording

pytestmark = pytest.mark.usefixtures("fake")

ROWS = [f"| Product {number} | {number},100 | {number},200 |" for number in range(1, 41)]
HEADER = "|  | 2024 | 2023 |\n| --- | --- | --- |"
CAPTIONS = "For the year ended 31 March\n\n(In thousands of euros)"
REPORT = "\n\n".join(
    [
        "# Lease",
        "## Garden",
        STORIES[0],
        "## Repairs",
        STORIES[1],
        STORIES[2],
        "# Accounts",
        CAPTIONS,
        "\n".join([HEADER, *ROWS]),
        "Signed by both.",
    ]
)


def chunks(text, size, name="file.md"):
    Path(name).write_text(text, "utf-8")
    return list(Loader(chunk_size=size).passages(name))


async def test_a_chunk_ends_at_a_heading_and_names_those_above_it(load, write):
    loaded = await load(write("report.md", REPORT.encode()), chunk_size=400)
    assert [(text, about["headings"]) for text, about in loaded[:2]] == [
        (f"# Lease\n\n## Garden\n\n{STORIES[0]}", "Lease > Garden"),
        (f"## Repairs\n\n{STORIES[1]}\n\n{STORIES[2]}", "Lease > Repairs"),
    ]
    assert {about["headings"] for _, about in loaded[2:]} == {"Accounts"}
    ids = load.ids
    await load("report.md", chunk_size=400)
    assert load.ids == ids
    assert len(set(ids)) == len(ids)


def test_each_piece_of_a_table_has_its_header_its_dates_and_its_units():
    pieces = [chunk.text for chunk in chunks(REPORT, 400) if "Product" in chunk.text]
    assert len(pieces) > 3
    assert all(f"{CAPTIONS}\n\n{HEADER}\n| Product" in piece for piece in pieces)
    assert [row for piece in pieces for row in piece.splitlines() if "Product" in row] == ROWS


def test_a_piece_of_an_html_table_is_a_table():
    head, row = "<table><tr><th>Item</th><th>Cost</th></tr>", "<tr><td>Bolt</td><td>3</td></tr>"
    texts = [chunk.text for chunk in chunks(f"{head}{row * 6}</table>", 120)]
    assert texts == [f"{head}{row * 2}</table>"] * 3


def test_a_piece_of_a_csv_file_has_its_header():
    rows = [f"A-{number},{number},19.99" for number in range(10, 16)]
    texts = [chunk.text for chunk in chunks("\n".join(["id,qty,price", *rows]), 60, "a.csv")]
    assert texts == ["\n".join(["id,qty,price", *part]) for part in (rows[:3], rows[3:])]


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("2021,2022,2023", "1{0}.25,2{0}0,3{0}"),
        ("2021.0,2022.0,2023.0", "1{0}.25,2{0}0,3{0}"),
        ("country,1850,1860,1870", "Land {0},1{0}.25,2{0}0,3{0}"),
        ("0,1,2", "1{0}.25,2{0}0,3{0}"),
        (",0,1,2", "{0},1{0}.25,2{0}0,3{0}"),
    ],
)
def test_a_csv_file_repeats_a_header_of_numbers(header, row):
    rows = [row.format(number) for number in range(10)]
    pieces = [chunk.text.split("\n") for chunk in chunks("\n".join([header, *rows]), 70, "a.csv")]
    assert len(pieces) > 1
    assert {piece[0] for piece in pieces} == {header}
    assert [line for piece in pieces for line in piece[1:]] == rows


@pytest.mark.parametrize(
    "rows",
    [
        pytest.param(["10,25,30", *["1.5,200,3"] * 9], id="no series"),
        pytest.param(["0,0,0", *["1.5,200,3"] * 9], id="no rise"),
        pytest.param(["1,2", *["1.5,200"] * 9], id="only two"),
        pytest.param(["1,2,3", *["5,1,4"] * 9], id="ratings"),
        pytest.param(["1,2,3", *[f"{n},{2 * n},{3 * n}" for n in range(10, 19)]], id="multiples"),
        pytest.param(["1,2,3", *["1.5,200,3000"] * 3], id="few rows"),
    ],
)
def test_a_csv_file_with_no_header_repeats_no_row(rows):
    texts = [chunk.text for chunk in chunks("\n".join(rows), 30, "a.csv")]
    assert len(texts) > 1
    assert "\n".join(texts).split("\n") == rows


@pytest.mark.parametrize(
    ("sentences", "space"),
    [
        (["Mr. Smith pays 9.50 a day, e.g. for gas.", "He may not keep pets!", "Is it so?"], " "),
        (["租客应当保持花园整洁。", "未经房东同意不得砍伐。"], ""),
    ],
)
def test_a_long_paragraph_is_cut_between_sentences(sentences, space):
    size = max(map(len, sentences)) + 1
    texts = [chunk.text for chunk in chunks(space.join(sentences), size)]
    assert texts[0] == sentences[0]
    assert space.join(texts) == space.join(sentences)


@pytest.mark.parametrize("size", [1, 7, 30, 64, 100, 150, 333, 5000])
def test_no_chunk_is_too_long_and_nothing_is_lost(size):
    others = ["```", "x" * 300, "```", "- one\n- two", "<table><tr><td>1</td></tr></table>"]
    text = "\n\n".join([REPORT, *others])
    texts = [chunk.text for chunk in chunks(text, size)]
    assert max(map(len, texts)) <= size
    written = iter("".join(texts))
    assert all(character in written for character in "".join(text.split()))


def test_a_chunk_stays_on_its_page_and_a_heading_holds_for_the_next(fake):
    fake.script(PdfReading())
    pdf = pdf_with(["1. DUTIES\n\nKeep the garden tidy.\nKeep no pets.", "Pay the rent."])
    loaded = Loader(chunk_size=1000).passages(pdf)
    assert [(c.metadata["page_label"], c.metadata["headings"]) for c in loaded] == [
        ("1", "1. DUTIES"),
        ("2", "1. DUTIES"),
    ]


def test_a_chunk_has_only_its_own_boxes(passages):
    page = scan(typed("The rent is 950 a month. The deposit\nis 1,900 and is paid in advance."))
    first, second = passages(page, chunk_size=50, include_boxes=True)
    lines = [[line["text"] for line in json.loads(c.metadata["boxes"])] for c in (first, second)]
    assert lines == [
        ["The rent is 950 a month."],
        ["The deposit", "is 1,900 and is paid in advance."],
    ]
    assert ground({"deposit": 1900}, second)["deposit"].match.box.rect == (2030, 2024, 2080, 2044)


def test_a_chunk_of_speech_has_its_own_times(fake):
    fake.script(lambda request: ran("speech_to_text", CALL))
    loaded = list(Loader(chunk_size=45).passages(recording(1)))
    times = [(chunk.metadata["start_seconds"], chunk.metadata["end_seconds"]) for chunk in loaded]
    assert times == [(0, 4), (5, 58), (65, 71.5)]


def test_the_embedding_sees_the_headings(write):
    documents = InterfazeReader(chunk_size=400).load_data(write("report.md", REPORT.encode()))
    assert "Lease > Repairs" in documents[1].get_content(MetadataMode.EMBED)


def test_chunks_need_no_new_request(fake, write):
    fake.script(PdfReading())
    name = write("lease.pdf", pdf_with(["Keep the garden tidy. Pay the rent."]))
    assert len(list(Loader(cache_dir="cache").passages(name))) == 1
    assert len(list(Loader(cache_dir="cache", chunk_size=25).passages(name))) == 2
    assert len(fake.requests) == 1


@pytest.mark.parametrize("size", [0, -1, "large"])
def test_a_wrong_size_is_refused(size):
    with pytest.raises(ValueError, match="chunk_size"):
        Loader(chunk_size=size)
