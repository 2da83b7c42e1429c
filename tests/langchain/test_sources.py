import json

import pytest

from interfaze_core.testing import FakeReply, FakeToolCall
from langchain_interfaze import ChatInterfaze

HITS = [{"url": "https://a.example/", "title": "A"}, {"url": "https://b.example/"}]
FAILED = {"name": "web_extract", "result": {"error": "Timed out"}}
SEARCH = {"name": "search", "result": [*HITS, HITS[0], {"url": "javascript:alert(1)"}]}
ANSWER = FakeReply("It is sunny.", precontext=[SEARCH, FAILED])
CITED = [{"type": "citation", **hit} for hit in HITS]


def of_type(message, kind):
    return [block for block in message.content_blocks if block["type"] == kind]


def every_way(model):
    first, *rest = model.stream("Weather?")
    yield first + rest
    yield model.invoke("Weather?")
    yield model.stream_events("Weather?", version="v3").output


@pytest.mark.filterwarnings("ignore:.*(beta|experimental)")
@pytest.mark.parametrize("version", ["v0", "v1"])
@pytest.mark.parametrize("precontext", ["full", "compact"])
def test_the_answer_cites_each_source_once(either, version, precontext):
    either.script(lambda _: ANSWER)
    for message in every_way(ChatInterfaze(output_version=version, precontext=precontext)):
        (block,) = message.content_blocks
        assert (block["text"], block["annotations"]) == ("It is sunny.", CITED)


def test_content_stays_a_string_and_a_bare_tool_call_gets_no_text_block(fake):
    fake.script(ANSWER, FakeReply(precontext=[SEARCH], tool_calls=[FakeToolCall("f")]))
    assert ChatInterfaze().invoke("Weather?").content == "It is sunny."
    assert of_type(ChatInterfaze().invoke("Weather?"), "text") == []


@pytest.mark.filterwarnings("ignore:.*(beta|experimental)")
@pytest.mark.parametrize("version", ["v0", "v1"])
def test_built_in_tools_show_as_blocks_and_are_never_sent_back(either, version):
    either.script(lambda _: ANSWER)
    model = ChatInterfaze(server_tool_blocks=True, output_version=version)
    for message in every_way(model):
        calls, results = (of_type(message, f"server_tool_{kind}") for kind in ("call", "result"))
        assert [call["name"] for call in calls] == ["search", "web_extract"]
        assert [result["tool_call_id"] for result in results] == [call["id"] for call in calls]
        assert [result["status"] for result in results] == ["success", "error"]
        assert results[0]["output"] == SEARCH["result"]
        model.invoke(["Weather?", message, "Sure?"])
        assert either.requests[-1].messages[1] == {"role": "assistant", "content": "It is sunny."}
        assert "server_tool" not in json.dumps(either.requests[-1].body)


async def test_the_blocks_come_before_the_answer_does(fake, run):
    fake.script(ANSWER)
    chunks = await run.stream(ChatInterfaze(), "Weather?", server_tool_blocks=True)
    kinds = [block["type"] for chunk in chunks for block in chunk.content_blocks]
    assert kinds[:5] == [*["server_tool_call", "server_tool_result"] * 2, "text"]
