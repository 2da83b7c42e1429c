import json

import pytest
from langchain.agents import create_agent
from langchain_core.exceptions import ModelAuthenticationError
from langchain_core.utils.function_calling import convert_to_openai_tool
from llama_index.core.agent.workflow import FunctionAgent
from llama_index.llms.interfaze import Interfaze
from llama_index.tools.interfaze import InterfazeToolSpec

from interfaze_core import TASK_NAMES, InterfazeError
from interfaze_core.results import get_results, web_sources
from interfaze_core.testing import FakeError, FakeReply, FakeToolCall
from langchain_interfaze import ChatInterfaze, InterfazeToolkit
from tests.documents.service import CALL, LEASE, WEB_PAGE, bounds, hit, ocr, ran, section
from tests.support.both import done
from tests.support.samples import PNG, b64, uri

URL = "https://example.com/file"
CAT = {"detected_objects": [{"label": "cat", "bounds": bounds(1, 2, 3, 4)}]}
BUTTON = {"gui_elements": [{"type": "button", "content": "Pay", "bounds": bounds(1, 2, 3, 4)}]}
FUTURE = {"predictions": [{"date": "2027-03-01", "value": 1234567.5}]}
CASES = {
    "ocr": ({"url": URL}, "ocr", LEASE, "[Page 2]\nThe rent is 950 a month"),
    "transcribe": ({"url": URL}, "speech_to_text", CALL, "[65-71.5 s]\nSPEAKER_00: The boiler"),
    "web_search": ({"query": "rent"}, "web_search", [hit(1)], "https://example.com/1\nAbout 1"),
    "scrape": ({"url": URL, "find": "prices"}, "scraper", WEB_PAGE, "Museum\nOpen daily\nFree"),
    "translate": ({"text": "Hello", "to": "French"}, "translate", {"translated_text": "Ça"}, "Ça"),
    "object_detection": ({"url": URL, "find": "cats"}, "object_detection", CAT, "cat from (1, 2)"),
    "gui_detection": ({"url": URL}, "gui_detection", BUTTON, 'button "Pay" from (1, 2) to (3, 4)'),
    "forecast": ({"url": URL, "periods": 37, "unit": "weeks"}, "forecast", FUTURE, ": 1234567.5"),
}


def langchain_tools(**options):
    return {tool.name: tool for tool in InterfazeToolkit(**options).get_tools()}


def llamaindex_tools(**options):
    return {tool.metadata.name: tool for tool in InterfazeToolSpec(**options).to_tool_list()}


@pytest.fixture(params=["invoke", "ainvoke", "call", "acall"])
def use(request, fake):
    """Call a tool, and return what the model is told and the full result, or `None` on failure."""

    async def use(name, arguments, **options):
        name = f"interfaze_{name}"
        if "invoke" in request.param:
            call = {"type": "tool_call", "id": "1", "name": name, "args": arguments}
            message = await done(getattr(langchain_tools(**options)[name], request.param)(call))
            assert (message.status == "error") == (message.artifact is None)
            return message.content, message.artifact
        try:
            output = await done(
                getattr(llamaindex_tools(**options)[name], request.param)(**arguments)
            )
        except InterfazeError as error:
            return str(error), None
        return output.content, output.raw_output.raw

    return use


@pytest.mark.parametrize("name", CASES)
async def test_each_tool_runs_its_task(fake, use, name):
    arguments, task, result, told = CASES[name]
    fake.script(ran(task, result))
    text, raw = await use(name, arguments, api_key="mine", base_url=fake.base_url, model="m")
    [request] = fake.requests
    assert told in text
    assert raw == {"name": task, "result": result}
    assert (request.task, request.body["model"]) == (task, "m")
    assert request.headers["authorization"] == "Bearer mine"
    assert all(str(value) in json.dumps(request.messages) for value in arguments.values())


def test_both_frameworks_offer_the_same_tools_under_names_of_their_own(fake):
    ours = [convert_to_openai_tool(tool)["function"] for tool in langchain_tools().values()]
    theirs = [tool.metadata.to_openai_tool()["function"] for tool in llamaindex_tools().values()]
    for offered in (ours, theirs):
        assert [tool["name"] for tool in offered] == [f"interfaze_{name}" for name in CASES]
        assert not {tool["name"] for tool in offered} & {*TASK_NAMES, "stt", "search"}
        for tool in offered:
            assert all(field["description"] for field in tool["parameters"]["properties"].values())
    assert [tool["description"] for tool in ours] == [tool["description"] for tool in theirs]


@pytest.mark.parametrize("name", [name for name, case in CASES.items() if "url" in case[0]])
async def test_a_tool_takes_only_http_urls(fake, use, write, tmp_path, name):
    path = tmp_path / write("a.png", PNG)
    for url in ("a.png", str(path), path.as_uri(), uri("image/png", PNG), b64(PNG), ""):
        assert await use(name, {"url": url}) == (
            "url must be an http(s) URL. Local files are never read.",
            None,
        )
    assert fake.requests == []


async def test_long_text_is_cut_and_marked_but_the_result_is_whole(fake, use):
    long = ocr(section("word " * 5000, 1), total_pages=60)
    fake.script(ran("ocr", long), ran("ocr", {"error": "word " * 5000}))
    text, raw = await use("ocr", {"url": URL}, max_chars=500)
    assert (len(text), raw["result"]) == (500, long)
    assert "pages 2-60 of 60" in text
    assert text.splitlines()[-1].startswith("[Cut here.")
    error, _ = await use("ocr", {"url": URL}, max_chars=500)
    assert len(error) == 500


async def test_one_long_hit_does_not_crowd_out_the_others(fake, use):
    fake.script(ran("web_search", [hit(1, content="word " * 5000), hit(2)]))
    text, _ = await use("web_search", {"query": "rent"})
    assert "[Cut here." in text
    assert text.endswith("About 2")


async def test_finding_nothing_is_said(fake, use):
    fake.script(ran("web_search", {"error": "No results found"}))
    assert (await use("web_search", {"query": "rent"}))[0] == "Nothing was found."


async def test_the_model_hears_of_a_late_failure_an_odd_result_and_a_missing_argument(fake, use):
    fake.script(ran("ocr", {"pages": ["Rent"]}, {"error": "Timed out"}))
    text, _ = await use("ocr", {"url": URL})
    assert text.endswith('may be missing: Timed out]\n[{"pages": ["Rent"]}]')
    text, result = await use("ocr", {})
    assert ("Field required" in text, result) == (True, None)


async def test_a_lone_argument_needs_no_name(fake):
    fake.script(lambda _: ran("ocr", LEASE))
    spec = InterfazeToolSpec()
    [chosen] = spec.to_tool_list(spec_functions=["interfaze_ocr"])
    told = langchain_tools()["interfaze_ocr"].invoke(URL)
    assert told == chosen(URL).content == (await spec.ainterfaze_ocr(URL)).text
    with pytest.raises(InterfazeError, match="takes url, pages, offset, each once"):
        spec.interfaze_ocr(URL, url=URL)
    with pytest.raises(InterfazeError, match="url: Field required"):
        spec.interfaze_ocr(path="a.png")


def test_in_langchain_a_wrong_key_is_raised_not_told_to_the_model(fake):
    fake.script(FakeError(401))
    with pytest.raises(ModelAuthenticationError):
        langchain_tools()["interfaze_ocr"].invoke({"url": URL})


def langchain_agent(question):
    agent = create_agent(ChatInterfaze(), tools=InterfazeToolkit().get_tools())
    return agent.ainvoke({"messages": [question]})


def llamaindex_agent(question):
    return FunctionAgent(llm=Interfaze(), tools=InterfazeToolSpec().to_tool_list()).run(question)


@pytest.mark.usefixtures("quiet_agents")
@pytest.mark.parametrize("agent", [langchain_agent, llamaindex_agent])
async def test_an_agent_recovers_from_a_bad_call_and_its_results_can_be_read(fake, agent):
    fake.script(
        FakeReply(tool_calls=[FakeToolCall("interfaze_ocr", {"url": "lease.pdf"}, "a")]),
        FakeReply(tool_calls=[FakeToolCall("interfaze_ocr", {"url": URL}, "b")]),
        ran("ocr", LEASE),
        FakeReply(tool_calls=[FakeToolCall("interfaze_web_search", {"query": "rent"}, "c")]),
        ran("web_search", [hit(1)]),
        "It is 950.",
    )
    outcome = await agent("What is the rent?")
    refused, read, _ = (m["content"] for m in fake.requests[-1].messages if m["role"] == "tool")
    assert "must be an http(s) URL" in refused
    assert read == "[Page 1]\nLease of flat 4B\n[Page 2]\nThe rent is 950 a month"
    assert get_results(outcome).ocr[0].find("950")[0].page == 2
    assert [source.url for source in web_sources(outcome)] == ["https://example.com/1"]
