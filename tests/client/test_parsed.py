"""Every way to an object accepts the same answers, and gives one that can be stored."""

import json
import pickle

import openai
import pytest
from pydantic import BaseModel

from interfaze_core import Interfaze, OutputSchema, Reply, StructuredOutputError
from interfaze_core.testing import FakeInterfaze, FakeReply, FakeToolCall
from tests.support.wire import HI


class Address(BaseModel):
    zip: str


def parsed(**options):
    return Interfaze().chat.completions.parse(messages=HI, **options)


def streamed(**options):
    with Interfaze().chat.completions.stream(messages=HI, **options) as stream:
        done = [event for event in stream if event.type.endswith(".done")]
        objects = [getattr(e, "parsed", None) or getattr(e, "parsed_arguments", None) for e in done]
        assert Address(zip="46143") in objects
        return stream.get_final_completion()


@pytest.mark.parametrize("ask", [parsed, streamed])
def test_a_number_may_stand_for_a_string(fake, ask):
    fake.script('{"zip": 46143}', FakeReply(tool_calls=[FakeToolCall("Address", {"zip": 46143})]))
    both = [ask(response_format=Address), ask(tools=[openai.pydantic_function_tool(Address)])]
    answer, call = (each.choices[0].message for each in pickle.loads(pickle.dumps(both)))
    assert answer.parsed == call.tool_calls[0].function.parsed_arguments == Address(zip="46143")


@pytest.mark.parametrize(
    ("rule", "right", "wrong"),
    [
        ({"pattern": "^[^]+$"}, "a\nb", ""),
        ({"pattern": r"^(?<a>.)\k<a>$"}, "xx", "xy"),
        ({"pattern": r"^a\cJ"}, "a\n", "ab"),
        ({"enum": ["a"], "nullable": True}, None, "b"),
    ],
)
def test_a_schema_from_javascript_keeps_its_meaning(rule, right, wrong):
    schema = OutputSchema({"properties": {"v": {"type": "string", **rule}}})
    assert schema.parse(Reply(text=json.dumps({"v": right}))) == {"v": right}
    with pytest.raises(StructuredOutputError):
        schema.parse(Reply(text=json.dumps({"v": wrong})))


def test_a_decoding_client_s_stream_keeps_the_context():
    context = [{"name": "ocr", "result": "Rent"}]
    with FakeInterfaze(FakeReply("Hi", interfaze_context=context), dialect="lite") as server:
        sdk = Interfaze(base_url=server.base_url).as_openai()
        with sdk.chat.completions.stream(model="m", messages=HI) as stream:
            assert stream.get_final_completion().choices[0].message.interfaze_context == context
