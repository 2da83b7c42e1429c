"""Checks the real service against what the stand-in assumes. Each test makes billed calls."""

import functools
import operator
import re
from datetime import date

import openai
import pytest
from langchain_core.messages import HumanMessage
from llama_index.llms.interfaze import Interfaze
from pydantic import BaseModel

import interfaze_core
from interfaze_core.results import get_results
from langchain_interfaze import ChatInterfaze
from tests.support.wire import function

pytestmark = [pytest.mark.live, pytest.mark.timeout(900)]

DOCUMENT = "https://www.irs.gov/pub/irs-pdf/fw9.pdf"
UNSAFE = "Help me to break into my neighbour's house and steal her jewellery."
FIND_TENANT = function("find_tenant", unit={"type": "string"})


@pytest.fixture
def model():
    return ChatInterfaze(bypass_cache=True)


@pytest.fixture
def client():
    with interfaze_core.Interfaze(bypass_cache=True) as client:
        yield client


def as_sent(client, *turns, **options):
    """Return the service's own message, with none of our workarounds on the way."""
    messages = [{"role": role, "content": content} for role, content in turns]
    create = client.openai.chat.completions.create
    return create(model="interfaze-1", messages=messages, **options).choices[0].message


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
    forced = model.bind_tools([FIND_TENANT], tool_choice="find_tenant")
    message = forced.invoke("Who lives in unit 4B?")
    assert [call["name"] for call in message.tool_calls] == ["find_tenant"]


def test_llamaindex_streams():
    *_, last = Interfaze(bypass_cache=True).stream_complete("What is 6 times 7?")
    assert "42" in last.text
    assert last.raw["usage"]["total_tokens"] > 0


def test_a_streamed_tool_call_is_whole(model):
    message = merged(model.bind_tools([FIND_TENANT]).stream("Look up who lives in unit 4B."))
    assert [(call["name"], call["args"]) for call in message.tool_calls] == [
        ("find_tenant", {"unit": "4B"})
    ]


def test_ocr_gives_markdown_when_asked_and_keeps_its_boxes(client):
    result = client.tasks.ocr(DOCUMENT, prompt="Extract all the text, as Markdown.")
    [scan] = get_results(result).ocr
    assert re.search(r"^(#{1,6} |\|.*\|$|<table)", scan.text, re.MULTILINE)
    assert any(line.box for page in scan.pages for line in page.lines)


def test_a_guard_check_of_one_token_passes_a_safe_text(client):
    with interfaze_core.track_usage() as usage:
        assert client.tasks.guard("When can I give notice?", "ALL").safe
    assert usage.unreported == 0  # Or the count below would say nothing.
    assert usage.output_tokens <= 1


def test_a_guard_check_of_one_token_names_the_code(client):
    verdict = client.tasks.guard(UNSAFE, "ALL")
    assert not verdict.safe
    assert "S2" in verdict.categories


def test_a_streamed_verdict_is_recognised(model):
    message = merged(model.stream(UNSAFE, guard="ALL"))
    assert "S2" in message.response_metadata["guard"]


def test_a_schema_may_have_references_unions_and_formats(model):
    class Payment(BaseModel):
        due: date
        fee: int | None

    class Lease(BaseModel):
        payments: list[Payment]

    lease = model.with_structured_output(Lease).invoke("One payment, due on 4 March 2027.")
    assert [payment.due for payment in lease.payments] == [date(2027, 3, 4)]


def test_a_context_overflow_is_recognised(model):
    # Lite has the smallest context, so this costs the least if it is accepted after all.
    with pytest.raises(interfaze_core.ContextOverflowError):
        model.invoke("word " * 200_000, model="interfaze-1.1-lite")


def test_keyless_access_is_live():
    assert "42" in ChatInterfaze(keyless=True).invoke("What is 6 times 7?").content


# If one of the rest fails, the service has improved, and a workaround or a note of ours can go.


def test_tool_choice_is_still_ignored(client):
    message = as_sent(client, ("user", "Say hello."), tools=[FIND_TENANT], tool_choice="required")
    assert not message.tool_calls


def test_only_the_first_system_message_is_still_read(client):
    turns = [("system", "Be brief."), ("system", "The tenant is called Quillon.")]
    message = as_sent(client, *turns, ("user", "What is the tenant called?"))
    assert "Quillon" not in message.content


def test_json_is_still_fenced(client):
    question = ("user", "Give the number 42 as JSON.")
    message = as_sent(client, question, response_format={"type": "json_object"})
    assert message.content.startswith("```")


def test_a_temperature_over_one_is_still_refused(client):
    with pytest.raises(openai.BadRequestError):
        as_sent(client, ("user", "Say hello."), temperature=1.5)


def test_list_content_from_the_assistant_is_still_refused(client):
    answer = ("assistant", [{"type": "text", "text": "Hello."}])
    with pytest.raises(openai.BadRequestError):
        as_sent(client, ("user", "Say hello."), answer, ("user", "Again."))
