import json

import jsonschema
import pytest
from pydantic import BaseModel

from interfaze_core import InvalidInputError, TextDelta, ToolCallError
from interfaze_core.testing import FakeReply, FakeToolCall
from tests.support.wire import OCR, USAGE, ask, events, function

PAY, FIND = function("pay", cents={"type": "integer"}), function("find", unit={"type": "string"})
both_ways = pytest.mark.parametrize("stream", [False, True])


def calls(reply):
    return [(call.name, call.parse_arguments()) for call in reply.tool_calls]


@both_ways
@pytest.mark.parametrize(
    ("stop", "text"),
    [("END", "one "), (["two", "END"], "one "), ("EN!", "one END two EN"), ("", "one END two EN")],
)
def test_stop_cuts_the_answer_and_nothing_else(either, stream, stop, text):
    pieces = ["one E", "N", "D two EN"]
    either.script(FakeReply(pieces, reasoning="END it", usage=USAGE, finish_reason="length"))
    reply = ask(stop=stop, stream=stream)
    assert (reply.text, reply.reasoning, reply.usage) == (text, "END it", USAGE)
    assert reply.finish_reason == ("stop" if text == "one " else "length")
    assert "stop" not in either.requests[0].body


def test_stop_does_not_hide_a_verdict(fake):
    fake.script(FakeReply(unsafe=["S1"]))
    reply = ask(stop=" ", guard="S1", stream=True)
    assert (reply.text, reply.guard_codes) == ("unsafe S1", ["S1"])


def test_an_answer_that_only_begins_like_a_verdict_is_not_held_for_long(fake):
    fake.script(FakeReply(["unsafe", " S1", " is a code", "."]))
    *deltas, done = events(guard="S1")
    assert [d.text for d in deltas if isinstance(d, TextDelta)] == ["unsafe S1 is a code", "."]
    assert done.reply.guard_codes == []


def test_none_sends_no_tools(fake):
    ask(tools=[PAY], tool_choice="none", parallel_tool_calls=False)
    assert set(fake.requests[0].body) == {"model", "messages"}


@both_ways
@pytest.mark.parametrize("choice", ["pay", {"type": "function", "function": {"name": "pay"}}])
def test_a_named_tool_is_asked_for_as_json(either, stream, choice):
    either.script('{"cents": 12}')
    reply = ask(tools=[FIND, PAY], tool_choice=choice, stream=stream, stop="1")
    assert (calls(reply), reply.text, reply.finish_reason) == (
        [("pay", {"cents": 12})],
        "",
        "tool_calls",
    )
    (request,) = either.requests
    assert request.schema == PAY["function"]["parameters"]


@both_ways
def test_required_takes_the_models_own_calls_in_one_request(fake, stream):
    fake.script(FakeReply("On it.", tool_calls=[FakeToolCall("pay"), FakeToolCall("find")]))
    reply = ask(tools=[PAY, FIND], tool_choice="required", stream=stream)
    assert (calls(reply), reply.text, len(fake.requests)) == (
        [("pay", {}), ("find", {})],
        "On it.",
        1,
    )


def test_required_asks_again_after_prose_and_counts_both_requests(fake):
    chosen = json.dumps({"name": "find", "arguments": {"unit": "4B"}})
    fake.script(
        FakeReply("Prose.", reasoning="Hm.", precontext=[OCR], usage=USAGE),
        FakeReply(chosen, precontext=[OCR], usage=USAGE),
    )
    *deltas, done = events(tools=[PAY, FIND], tool_choice="required")
    reply = done.reply
    assert not any(isinstance(delta, TextDelta) for delta in deltas)
    assert (calls(reply), reply.reasoning, reply.precontext) == (
        [("find", {"unit": "4B"})],
        "Hm.",
        [OCR],
    )
    assert reply.usage["total_tokens"] == 204
    assert reply.usage["prompt_tokens_details"] == {"cached_tokens": 60}


def test_tools_with_definitions_of_the_same_name_keep_their_own(fake):
    def tool(name, kind):
        item = type("Item", (BaseModel,), {"__annotations__": {"value": kind}})
        model = type("Arguments", (BaseModel,), {"__annotations__": {name: item}})
        return {
            "type": "function",
            "function": {"name": name, "parameters": model.model_json_schema()},
        }

    ask(tools=[tool("a", int), tool("b", str)], tool_choice="required")
    validator = jsonschema.Draft202012Validator(fake.requests[1].schema)
    assert validator.is_valid({"name": "a", "arguments": {"a": {"value": 1}}})
    assert validator.is_valid({"name": "b", "arguments": {"b": {"value": "x"}}})
    assert not validator.is_valid({"name": "b", "arguments": {"b": {"value": 1}}})


@both_ways
@pytest.mark.parametrize(
    "second",
    [
        FakeReply("Still prose."),
        FakeReply('{"name": "other", "arguments": {}}'),
        FakeReply('{"name": "pay", "arguments": {"cents": 12', finish_reason="length"),
    ],
)
def test_no_call_in_the_end_is_a_typed_error(fake, stream, second):
    fake.script("Prose.", second)
    with pytest.raises(ToolCallError, match="A call of pay or find was required") as caught:
        ask(tools=[PAY, FIND], tool_choice="required", stream=stream)
    assert caught.value.reply.text == second.text


@both_ways
def test_a_verdict_ends_a_required_call_at_once(fake, stream):
    fake.script(FakeReply(unsafe=["S2"]))
    reply = ask(tools=[PAY], tool_choice="required", guard="ALL", stream=stream)
    assert (reply.guard_categories, len(fake.requests)) == ({"S2": "Non-violent crime"}, 1)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"tools": [PAY], "tool_choice": "pya"}, "names 'pya'.*Choose from: pay"),
        ({"tool_choice": "required"}, "needs tools"),
        ({"tools": [PAY], "tool_choice": 5}, "Unknown tool_choice"),
    ],
)
def test_a_choice_that_cannot_be_met_fails_before_a_request(fake, options, message):
    with pytest.raises(InvalidInputError, match=message):
        ask(**options)
    assert fake.requests == []


def test_allowed_tools_are_the_only_ones_sent(fake):
    allowed = {"mode": "auto", "tools": [{"type": "function", "function": {"name": "find"}}]}
    ask(tools=[PAY, FIND], tool_choice={"type": "allowed_tools", "allowed_tools": allowed})
    assert fake.requests[0].body["tools"] == [FIND]
