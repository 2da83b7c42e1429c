"""Checks the real service against what the stand-in assumes. Each test makes billed calls."""

import functools
import operator

import pytest
from langchain_core.messages import HumanMessage
from llama_index.llms.interfaze import Interfaze

from langchain_interfaze import ChatInterfaze
from tests.support.wire import function

pytestmark = [pytest.mark.live, pytest.mark.timeout(900)]

DOCUMENT = "https://www.irs.gov/pub/irs-pdf/fw9.pdf"


@pytest.fixture
def model():
    return ChatInterfaze(bypass_cache=True)


def merged(chunks):
    return functools.reduce(operator.add, chunks)


def test_a_reply_has_usage_and_a_request_id(model):
    message = model.invoke("What is 6 times 7? Answer with the number.")
    assert "42" in message.content
    assert message.usage_metadata["total_tokens"] > 0
    assert message.response_metadata["request_id"]


def test_streamed_reasoning_stays_out_of_the_answer(model):
    message = merged(model.stream("Why is the sky blue?", reasoning_effort="high"))
    assert message.response_metadata["reasoning"]
    assert "<think>" not in message.content
    assert message.usage_metadata["total_tokens"] > 0


def test_a_streamed_document_brings_precontext(model):
    question = HumanMessage(["Which form is this?", {"type": "file", "url": DOCUMENT}])
    message = merged(model.stream([question]))
    assert "W-9" in message.content
    assert "ocr" in [entry.get("name") for entry in message.response_metadata["precontext"]]


def test_a_named_tool_is_called(model):
    tools = [function("find_tenant", unit={"type": "string"})]
    message = model.bind_tools(tools, tool_choice="find_tenant").invoke("Who lives in unit 4B?")
    assert [call["name"] for call in message.tool_calls] == ["find_tenant"]


def test_llamaindex_streams():
    *_, last = Interfaze(bypass_cache=True).stream_complete("What is 6 times 7?")
    assert "42" in last.text
    assert last.raw["usage"]["total_tokens"] > 0
