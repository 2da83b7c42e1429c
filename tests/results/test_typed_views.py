import json
import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st
from langchain_core.messages import HumanMessage
from llama_index.core import Document, SummaryIndex
from llama_index.core.llms import ChatMessage
from llama_index.llms.interfaze import Interfaze as LLM
from llama_index.llms.interfaze import capture

from interfaze_core import AsyncInterfaze, Interfaze, InvalidInputError, compact_precontext, results
from interfaze_core.results import OcrResult, get_results, web_sources
from interfaze_core.testing import FakeReply
from langchain_interfaze import ChatInterfaze
from tests.documents.service import CALL, LEASE, RECEIPT, WEB_PAGE, bounds, hit, ocr, ran, section
from tests.support.both import done, entered
from tests.support.wire import HI, ask


def of(name, *values):
    return get_results([{"name": name, "result": value} for value in values])


def completion(**options):
    with Interfaze() as client:
        return client.chat.completions.create(messages=HI, **options)


def joined_stream(**options):
    first, *rest = ChatInterfaze(**options).stream("Hi")
    return sum(rest, first)


CALLERS = {
    "completion": completion,
    "completion as a dict": lambda **o: completion(**o).model_dump(),
    "reply": ask,
    "langchain": lambda **o: ChatInterfaze(**o).invoke("Hi"),
    "langchain stream": joined_stream,
    "llamaindex chat": lambda **o: LLM(**o).chat([ChatMessage("Hi")]),
    "llamaindex complete": lambda **o: LLM(**o).complete("Hi"),
    "llamaindex stream": lambda **o: list(LLM(**o).stream_chat([ChatMessage("Hi")]))[-1],
}
callers = pytest.mark.parametrize("call", CALLERS.values(), ids=CALLERS)


@callers
def test_one_call_gets_the_results_behind_any_reply(either, call):
    entries = [
        {"name": "ocr", "result": LEASE},
        {"toolCallId": "1", "toolName": "x", "input": {}},
        {"name": "stt", "result": CALL},
        {"name": "search", "result": [hit(1), hit(2)]},
    ]
    either.script(FakeReply("950", precontext=entries))
    reply = call()
    found = get_results(reply)
    assert [result.raw for result in found.ocr] == [LEASE]
    assert [result.raw for result in found.transcripts] == [CALL]
    assert [source.url for source in web_sources(reply)] == [hit(1)["url"], hit(2)["url"]]


@callers
def test_a_task_s_result_is_found_once_and_past_a_failed_attempt(either, call):
    either.script(ran("ocr", {"error": "Timeout", "message": "retrying"}, LEASE))
    found = get_results(call(task="ocr"))
    assert [result.raw for result in found.ocr] == [LEASE]
    assert found.errors == ["ocr: Timeout (retrying)"]


@pytest.mark.parametrize("kind", [Interfaze, AsyncInterfaze])
async def test_what_client_tasks_returns_is_taken_too(fake, kind):
    fake.script(ran("ocr", LEASE), ran("web_search", [hit(1)]))
    async with entered(kind()) as client:
        read = await done(client.tasks.ocr("https://example.com/a.pdf"))
        searched = await done(client.tasks.web_search("rent"))
    assert get_results(read).ocr == [OcrResult(LEASE)]
    assert [source.title for source in web_sources(searched)] == ["Title 1"]


def test_an_engine_s_results_come_from_capture(fake):
    fake.script(FakeReply("Yes", precontext=[{"name": "search", "result": [hit(1)]}]))
    engine = SummaryIndex.from_documents([Document(text="Rent")]).as_query_engine(llm=LLM())
    with capture() as replies:
        response = engine.query("Is it?")
    assert [source.title for source in web_sources(replies)] == ["Title 1"]
    with pytest.raises(InvalidInputError, match="capture"):
        get_results(response)


def test_text_that_only_looks_like_a_result_is_none():
    assert get_results([HumanMessage(json.dumps({"name": "ocr", "result": LEASE}))]).raw == []
    assert get_results('{"name": "Lease", "result": "signed"}').raw == []


@pytest.mark.parametrize("value", [None, 5, object()])
def test_what_is_no_reply_is_refused(value):
    with pytest.raises(InvalidInputError, match="holds no results"):
        get_results(value)


@pytest.mark.parametrize(
    ("names", "attribute", "value"),
    [
        (["stt", "speech_to_text", "a_later_name"], "transcripts", CALL),
        (["search", "web_search"], "search_hits", [hit(1)]),
        (["search"], "search_hits", {"results": [hit(1)]}),
        (["web_extract", "scraper", "ai_scraper"], "scraped", WEB_PAGE),
        (["object_detection", "gui_detection"], "detections", {"gui_elements": [{}]}),
    ],
)
def test_every_name_of_a_tool_is_known(names, attribute, value):
    assert [len(getattr(of(name, value), attribute)) for name in names] == [1] * len(names)


def test_ocr_has_pages_lines_words_boxes_and_confidence():
    [result] = of("ocr", {**LEASE, "new": 1}, {**LEASE, "new": 1}).ocr
    page = result.pages[1]
    word = page.lines[0].words[3]
    assert (result.total_pages, page.number, page.width, page.height) == (2, 2, 400, 200)
    assert (page.lines[0].text, page.lines[0].confidence) == ("The rent is 950 a month", 0.9)
    assert (word.text, word.box.rect, word.confidence) == ("950", (130, 10, 160, 30), 0.8)
    assert result.raw["new"] == 1
    assert pickle.loads(pickle.dumps(result)) == result
    assert len(repr(result)) < 300


@pytest.mark.parametrize(
    ("result", "numbers"),
    [
        (ocr(section("a")), [1]),
        (ocr(section("a"), section("b"), total_pages=2), [1, 2]),
        (ocr(section("a"), section("a"), total_pages=2), [1, 2]),
        (ocr(section("a"), section("b"), total_pages=3), [None, None]),
        (ocr(section("a", 3), section("a", 3), section("b", 7), total_pages=9), [3, 7]),
        ({"extracted_text": "a"}, [1]),
    ],
)
def test_a_page_number_is_never_guessed(result, numbers):
    assert [page.number for page in OcrResult(result).pages] == numbers


@pytest.mark.parametrize(
    "form",
    [
        {"bounds": bounds(1, 2, 11, 22)},
        {"bounds": {"top_left": {"x": 1, "y": 2}, "bottom_right": {"x": 11, "y": 22}}},
        {"bounds": {"top_left": {"x": 1, "y": 2}, "width": 10, "height": 20}},
        {"top_left_x": 1, "top_left_y": 2, "bottom_right_x": 11, "bottom_right_y": 22},
    ],
)
def test_every_form_of_a_box_is_read(form):
    [found] = of("gui_detection", {"gui_elements": [{"type": "icon", **form}]}).detections
    assert found.objects[0].label == "icon"
    assert found.objects[0].box.corners == ((1, 2), (11, 2), (11, 22), (1, 22))


def test_the_other_results():
    [call] = of("stt", CALL).transcripts
    last = call.segments[-1]
    assert (last.start, last.end, last.speaker) == (65, 71.5, "SPEAKER_00")
    assert call.speakers == ["SPEAKER_00", "SPEAKER_01"]

    [page] = of("web_extract", WEB_PAGE).scraped
    assert (page.title, page.fields) == ("Museum", {"text": ["Open daily", "Free"]})
    elements = [{"key": "price", "results": [{"text": "9"}]}, {"key": "x", "results": ["1"]}]
    assert of("scraper", {"scraped_elements": elements}).scraped[0].text == "price:\n9\n\nx:\n1"

    cat = {"label": "cat", "polygon": [[1, 2], [3, 4]], "page": 2}
    [found] = of("object_detection", {"detected_objects": [cat]}).detections[0].objects
    assert (found.label, found.polygon, found.page, found.box) == ("cat", [(1, 2), (3, 4)], 2, None)

    [french] = of(
        "translate", {"translated_text": ["a", "b"], "target_language": "fr"}
    ).translations
    assert (french.texts, french.source_language, french.target_language) == (
        ["a", "b"],
        None,
        "fr",
    )

    [future] = of("forecast", {"predictions": [{"date": "2027-03-01", "value": 0}]}).forecasts
    assert [(point.date, point.value) for point in future.predictions] == [("2027-03-01", 0)]


def test_web_sources_are_each_url_once_with_its_fullest_text():
    first = [hit(1, content=None), hit(2, description="", snippets=["Bit"])]
    found = of("search", first, {"error": "No results found"}, [hit(1, content="The whole page")])
    assert [source.text for source in web_sources(found)] == ["The whole page", "Bit"]


KEYS = """extracted_text sections lines words text page total_pages width bounds top_left x y
confidence chunks timestamp speaker url content snippets results scraped_content scraped_elements
meta title detected_objects gui_elements polygon translated_text predictions value error"""
JSON = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | st.text(max_size=3),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(KEYS.split()), inner)
    ),
    max_leaves=15,
)
VIEWS = [
    view
    for name in results.__all__
    if isinstance(view := getattr(results, name), type)
    and name not in ("Box", "Claim", "Evidence", "Match")
]


def read_everything(value):
    if isinstance(value, list):
        for item in value:
            read_everything(item)
    elif isinstance(value, tuple(VIEWS)):
        for name in dir(value):
            if not name.startswith("_") and name != "raw":
                read_everything(getattr(value, name))


@given(JSON)
def test_any_json_can_be_read_through_any_view(value):
    for view in (kind(value) for kind in VIEWS):
        read_everything(view)
        assert view.raw is value
    assert OcrResult(value).find("absent") == []


def places(result, text):
    return [(m.text, m.page, m.box and m.box.rect) for m in OcrResult(result).find(text)]


def test_find_gives_the_page_and_box():
    assert places(LEASE, "950") == [("950", 2, (130, 10, 160, 30))]
    assert places(LEASE, "RENT  is") == [("rent is", 2, (50, 10, 120, 30))]
    assert places(RECEIPT, "paid total") == [("paid TOTAL", 1, (10, 10, 130, 60))]
    assert OcrResult(LEASE).find("is 950")[0].confidence == 0.8


@pytest.mark.parametrize(
    ("read", "wanted", "count"),
    [
        ("TOTAL 1,950", "950", 0),
        ("TOTAL 950.50", "950", 0),
        ("1 7", "17", 0),
        ("INV-123A", "INV-123", 0),
        ("DE950X -950 1'950 .950 950'000", "950", 0),
        ("No.950 INV-950 ...950 950円", "950", 4),
        ("10²", "102", 0),
        ("1½", "11", 0),
        ("किताबें", "किताब", 0),
        ("SUBTOTAL 5", "total", 0),
        ("Rent: $950. Rent", "rent", 2),
        ("Rent: $950.", "950", 1),
        ("Caf\u00e9 O\u2019Neil", "CAFE\u0301 o'neil", 1),
        ("INV - 001", "INV-001", 1),
        ("家賃は九万円です", "九万円", 1),
        ("a+b (c)", "(c)", 1),
    ],
)
def test_find_matches_whole_words_and_numbers(read, wanted, count):
    assert len(places(ocr(section(read)), wanted)) == count


def test_find_gives_the_page_even_without_boxes():
    [entry] = compact_precontext([{"name": "ocr", "result": LEASE}])
    assert places(entry["result"], "950") == [("950", 2, None)]


def test_find_refuses_blank_text():
    with pytest.raises(InvalidInputError, match="not empty"):
        OcrResult(LEASE).find(" ")
