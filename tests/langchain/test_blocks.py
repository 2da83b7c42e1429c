"""The forms in which a block holds its bytes, from a user or from a tool."""

import json

import pytest
from langchain.agents import create_agent
from langchain_core.messages import AIMessage, HumanMessage, ToolMessage

from interfaze_core import inputs
from interfaze_core.testing import FakeReply, FakeToolCall
from langchain_interfaze import ChatInterfaze
from tests.support.samples import GIF, MP4, PDF, PNG, WAV, b64, uri

URL = "https://example.com/a.wav"
AUDIO = {"type": "audio", "base64": b64(WAV), "mime_type": "audio/wav"}
MCP_IMAGE = {"type": "image", "data": b64(PNG), "mimeType": "image/png"}
ANTHROPIC = {"type": "base64", "media_type": "application/pdf", "data": b64(PDF)}
RESOURCE = {"uri": "file:///a.pdf", "mimeType": "application/pdf", "blob": b64(PDF)}
FORMS = [
    (AUDIO, WAV),
    ({**AUDIO, "base64": WAV}, WAV),
    ({"type": "audio", "url": uri("audio/wav", WAV)}, WAV),
    ({"type": "audio", "data": b64(WAV), "mimeType": "audio/wav"}, WAV),
    (inputs.audio(WAV), WAV),
    ({"type": "video", "base64": b64(MP4), "mime_type": "video/mp4"}, MP4),
    ({"type": "video", "source_type": "base64", "data": b64(MP4), "mime_type": "video/mp4"}, MP4),
    (MCP_IMAGE, PNG),
    ({"type": "image", "source_type": "base64", "data": b64(PNG)}, PNG),
    ({"type": "image", "image": {"format": "png", "source": {"bytes": PNG}}}, PNG),
    ({"type": "media", "data": PDF, "mime_type": "application/pdf"}, PDF),
    ({"type": "document", "source": ANTHROPIC}, PDF),
    ({"type": "resource", "resource": RESOURCE}, PDF),
]
UNTYPED = [
    ({"document": {"format": "pdf", "name": "a", "source": {"bytes": PDF}}}, PDF),
    ({"inline_data": {"mime_type": "image/png", "data": b64(PNG)}}, PNG),
    ({"type": "file", "base64": bytearray(PDF), "mime_type": "application/pdf"}, PDF),
]


def after_a_tool(fake, output):
    """Return the messages that follow the call of a tool that returns `output`."""

    def fetch():
        """Fetch it."""
        return output

    fake.script(FakeReply(tool_calls=[FakeToolCall("fetch")]), "Done.")
    create_agent(ChatInterfaze(), [fetch]).invoke({"messages": ["Fetch"]})
    return fake.requests[1].messages[2:]


@pytest.mark.parametrize(("block", "data"), FORMS + UNTYPED)
def test_a_users_block_is_attached(fake, block, data):
    ChatInterfaze().invoke([HumanMessage([block])])
    (part,) = fake.requests[0].messages[0]["content"]
    assert f';base64,{b64(data)}"' in json.dumps(part)


@pytest.mark.parametrize(("block", "data"), FORMS)
def test_a_tools_block_is_attached(fake, block, data):
    result, attached = after_a_tool(fake, [{"type": "text", "text": "Here."}, block])
    assert result["content"] == "Here."
    assert f';base64,{b64(data)}"' in json.dumps(attached["content"][1])


@pytest.mark.parametrize("output", [AUDIO, {"content": [MCP_IMAGE], "isError": False}])
def test_a_lone_block_and_a_whole_mcp_result_are_attached(fake, output):
    result, attached = after_a_tool(fake, output)
    assert result["content"] == "The result is attached to the next message."
    assert len(attached["content"]) == 2


@pytest.mark.parametrize(
    "block",
    [
        {"type": "audio", "url": URL},
        {**AUDIO, "base64": URL},
        {**AUDIO, "base64": f"\u2003{URL}"},
        {**AUDIO, "base64": f"{URL}?é"},
        {"type": "audio", "data": f" {URL}", "mimeType": "audio/wav"},
        {"type": "image_url", "image_url": {"url": URL}},
        {"type": "file", "file": {"file_data": URL}},
        {"type": "media", "file_uri": URL, "mime_type": "audio/wav"},
        {"type": "file", "base64": b64(URL.encode()), "mime_type": "text/plain"},
        {"type": "file", "data": "abcd"},
        {"type": "image", "extras": 5},
    ],
)
def test_no_text_from_a_tool_makes_a_url_an_attachment(fake, block):
    result, attached = after_a_tool(fake, json.dumps([AUDIO, block]))
    assert len(attached["content"]) == 2
    assert b64(WAV) in json.dumps(attached)
    assert "attached to the next" not in result["content"]


def test_data_stays_as_the_tool_wrote_it(fake):
    text = '[{"type": "file", "name": "a.txt"},   {"type": "video", "data": "none"}]'
    assert [message["content"] for message in after_a_tool(fake, text)] == [text]


def test_a_result_that_cannot_be_sent_does_not_end_the_run(fake):
    (result,) = after_a_tool(
        fake, [{"type": "image", "base64": b64(GIF), "mime_type": "image/gif"}]
    )
    assert "could not be sent" in result["content"]


def test_a_recording_from_a_tool_is_not_counted_as_text(fake):
    message = ToolMessage(json.dumps([{**AUDIO, "base64": b64(WAV * 9999)}]), tool_call_id="a")
    assert ChatInterfaze().get_num_tokens_from_messages([message]) == 2004


def test_markers_are_left_out_of_every_message(fake):
    marker = {"cachePoint": {"type": "default"}}
    content = ["Hi", marker, {"type": "non_standard", "value": marker}]
    call = {"name": "f", "args": {}, "id": "a"}
    ChatInterfaze().invoke(
        [
            ("system", content),
            HumanMessage(content),
            AIMessage(content, tool_calls=[call]),
            ToolMessage(content, tool_call_id="a"),
        ]
    )
    assert "cache" not in json.dumps(fake.requests[0].messages)
