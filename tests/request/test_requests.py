import copy

import openai
import pytest

from interfaze_core import Call, InvalidInputError, Settings
from tests.support.samples import PNG, image_part, uri
from tests.support.wire import HI, ask


def system(*texts):
    return [*({"role": "system", "content": text} for text in texts), *HI]


def test_a_plain_call_sends_nothing_that_was_not_asked_for(fake):
    ask()
    (request,) = fake.requests
    assert request.body == {"model": "interfaze-1", "messages": HI}
    assert not [name for name in request.headers if name.startswith(("x-show", "x-interfaze"))]


def test_a_stream_asks_for_usage_and_precontext(fake):
    ask(stream=True)
    ask(stream=True, show_additional_info=False)
    first, second = fake.requests
    assert first.body["stream_options"] == {"include_usage": True}
    assert first.headers["x-show-additional-info"] == "true"
    assert "x-show-additional-info" not in second.headers


@pytest.mark.parametrize(
    ("option", "header"),
    [
        ("show_additional_info", "x-show-additional-info"),
        ("bypass_cache", "x-interfaze-bypass-cache"),
        ("bypass_moa", "x-interfaze-bypass-moa"),
        ("zero_data_retention", "x-interfaze-zdr"),
    ],
)
def test_a_switch_is_a_header_that_a_call_can_turn_off(fake, option, header):
    settings = Settings(**{option: True})
    Call(settings, HI).reply()
    Call(settings, HI, {option: False}).reply()
    assert [request.headers.get(header) for request in fake.requests] == ["true", None]
    assert option not in fake.requests[0].body


def test_a_calls_options_override_the_settings(fake):
    settings = Settings(max_tokens=5, temperature=0, reasoning_effort="low")
    options = {"max_completion_tokens": 9, "model": "other", "extra_body": {"new": 1}}
    Call(settings, HI, {**options, "top_p": openai.omit}).reply()
    assert fake.requests[0].body == {
        "model": "other",
        "messages": HI,
        "max_tokens": 9,
        "temperature": 0,
        "reasoning_effort": "low",
        "new": 1,
    }


def test_system_and_developer_messages_become_one_leading_string(fake):
    late = {"role": "developer", "content": [{"type": "text", "text": "Be kind."}]}
    ask([*system("Be brief."), late], task="OCR", guard=["s1", "S10"])
    assert fake.requests[0].messages == system(
        "<task>ocr</task>\n<guard>S1, S10</guard>\nBe brief.\n\nBe kind."
    )


@pytest.mark.parametrize(
    ("texts", "options", "sent"),
    [
        (["<task>ocr</task> Read."], {}, "<task>ocr</task>\nRead."),
        (
            ["Hi.", "<guard>S2</guard> <TASK>OCR</TASK>"],
            {},
            "<task>ocr</task>\n<guard>S2</guard>\nHi.",
        ),
        (["See <task>ocr</task>"], {}, "See &lt;task&gt;ocr&lt;/task&gt;"),
        (["<task>Write a poem</task>"], {}, "&lt;task&gt;Write a poem&lt;/task&gt;"),
        (
            ["<task>ocr</task>"],
            {"task": "translate"},
            "<task>translate</task>\n&lt;task&gt;ocr&lt;/task&gt;",
        ),
        (["a <guard>s2,S1</guard>"], {"guard": "S1"}, "<guard>S1, S2</guard>\na"),
        (["<guard>S2</guard>"], {"guard": "all"}, "<guard>ALL</guard>"),
        (
            ["a <ta<guard>S1</guard>sk>ocr</task>"],
            {},
            "<guard>S1</guard>\na &lt;task&gt;ocr&lt;/task&gt;",
        ),
        ([" <think>a</think> & <b> "], {}, " <think>a</think> & <b> "),
    ],
)
def test_tags_in_system_text(fake, texts, options, sent):
    ask(system(*texts), **options)
    assert fake.requests[0].messages == system(sent)


@pytest.mark.parametrize(
    ("text", "guard"),
    [("<guard>none</guard>", ["S1"]), ("<guard>S2, x</guard>", ["S1", "S2"]), ("<guard>", ["S1"])],
)
def test_text_cannot_weaken_a_guard(fake, text, guard):
    with pytest.warns(UserWarning, match="escaped text"):
        ask(system(text), guard="S1")
    assert fake.requests[0].guard == guard
    assert fake.requests[0].system.endswith(text.replace("<", "&lt;").replace(">", "&gt;"))


def test_history_is_sent_as_the_hosted_service_wants_it(fake):
    call = {"id": "a", "type": "function", "function": {"name": "f", "arguments": "{}"}}
    other = {**call, "id": "b"}
    context = [
        {"role": "assistant", "content": None, "tool_calls": [{**call, "id": "ocr"}]},
        {"role": "tool", "tool_call_id": "ocr", "content": "Unit 4B"},
    ]
    picture = image_part(uri("image/png", PNG))
    history = [
        *HI,
        {"role": "assistant", "content": [{"type": "text", "text": "Yes."}], "reasoning": "x"},
        {"role": "assistant", "tool_calls": [call, other], "interfaze_context": context},
        {"role": "tool", "tool_call_id": "a", "content": [{"type": "text", "text": "A"}, picture]},
        {"role": "tool", "tool_call_id": "b", "content": "B"},
    ]
    before = copy.deepcopy(history)
    ask(history)
    assert history == before
    assert fake.requests[0].messages == [
        *HI,
        {"role": "assistant", "content": "Yes."},
        *context,
        {"role": "assistant", "content": None, "tool_calls": [call, other]},
        {"role": "tool", "tool_call_id": "a", "content": "A"},
        {"role": "tool", "tool_call_id": "b", "content": "B"},
        {
            "role": "user",
            "content": [{"type": "text", "text": "Attached by tool call a:"}, picture],
        },
    ]


@pytest.mark.parametrize(
    ("messages", "options", "message"),
    [
        (HI, {"task": "orc"}, "Unknown task 'orc'. Choose one of: ocr"),
        (HI, {"guard": ["S1", "S99"]}, "Unknown guard code 'S99'. Choose from: S1"),
        (HI, {"temprature": 1}, "Did you mean 'temperature'"),
        (HI, {"timeout": "30"}, "timeout must be a positive number"),
        (HI, {"bypass_cache": "maybe"}, "bypass_cache: Input should be a valid boolean"),
        (HI, {"stop": 5}, "stop must be a string"),
        (HI, {"extra_headers": {"x-a": "b\nc"}}, "'x-a' must be printable"),
        (HI, {"extra_body": {"a": object()}}, "cannot be written as JSON"),
        ([], {}, "no messages"),
        ([{"role": "user", "content": ""}], {}, "all are empty"),
        ("Hi", {}, "must be a list"),
        ([{"role": "robot", "content": "Hi"}], {}, "Unknown message role 'robot'"),
        ([{"role": "user", "content": [{"type": "hologram"}]}], {}, "type 'hologram'"),
    ],
)
def test_bad_input_fails_before_a_request(fake, messages, options, message):
    with pytest.raises(InvalidInputError, match=message):
        ask(messages, **options)
    assert fake.requests == []


@pytest.mark.parametrize("base_url", [None, "https://API.interfaze.ai/v1/"])
def test_the_hosted_service_needs_a_key_and_openais_will_not_do(monkeypatch, base_url):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-openai")
    monkeypatch.setenv("INTERFAZE_API_KEY", " ")
    with pytest.raises(InvalidInputError, match=r"INTERFAZE_API_KEY.*keyless=True"):
        Settings(base_url=base_url)


def test_defaults():
    settings = Settings(keyless=True)
    assert (settings.base_url, settings.timeout) == ("https://api.interfaze.ai/v1", 900)


def test_the_key_is_trimmed_and_is_left_out_when_keyless_or_unset(fake, monkeypatch):
    monkeypatch.setenv("INTERFAZE_API_KEY", " sk-env\n")
    Call(Settings(), HI).reply()
    Call(Settings(keyless=True), HI).reply()
    monkeypatch.delenv("INTERFAZE_API_KEY")
    Call(Settings(), HI).reply()
    sent = [request.headers.get("authorization") for request in fake.requests]
    assert sent == ["Bearer sk-env", None, None]


@pytest.mark.parametrize(
    "url", ["localhost:8000", "ftp://host/v1", "http://h:x/v1", "http://h?a=1"]
)
def test_a_bad_base_url_is_refused(url):
    with pytest.raises(InvalidInputError, match="base_url must be"):
        Settings(base_url=url)
