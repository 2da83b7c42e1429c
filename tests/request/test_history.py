"""One odd item never spoils a conversation."""

import pytest

from interfaze_core import InvalidInputError
from tests.support.samples import GIF, PNG, b64, image_part, uri
from tests.support.wire import HI, ask


def calling(arguments="{}", **more):
    call = {"id": "a", "type": "function", "function": {"name": "f", "arguments": arguments}}
    return {"role": "assistant", "tool_calls": [call], **more}


def result(content="Done"):
    return {"role": "tool", "tool_call_id": "a", "content": content}


def test_context_is_replayed_only_until_the_next_user_message(fake):
    old, new = ({"role": "assistant", "content": text} for text in ("Old", "New"))
    turn = [*HI, calling(interfaze_context=[old]), result()]
    ask([*turn, *HI, calling(interfaze_context=[new]), result()])
    assert (old in fake.requests[0].messages, new in fake.requests[0].messages) == (False, True)


def turn_of(spelt):
    """ "u" is the user, "AB" calls a and b, and "a" is the result of a."""
    if spelt == "u":
        return HI[0]
    if spelt.islower():
        return {**result(spelt), "tool_call_id": spelt}
    [call] = calling()["tool_calls"]
    return {"role": "assistant", "tool_calls": [{**call, "id": each} for each in spelt.lower()]}


def spelling_of(turn):
    if turn["role"] == "tool":
        return turn["tool_call_id"] + "?" * ("no result" in turn["content"])
    return "".join(call["id"].upper() for call in turn.get("tool_calls", ())) or "u"


@pytest.mark.parametrize(
    ("given", "sent"),
    [
        ("u A a u A a", "u A a u A a"),
        ("u AA a a", "u AA a a"),
        ("u A u", "u A a? u"),
        ("u A", "u A a?"),
        ("u AB b u", "u AB a? b u"),
        ("u A u a", "u A a u"),
        ("u A u A a", "u A a? u A a"),
        ("a u", "A a u"),
        ("u AB a a b", "u AB a b A a"),
    ],
)
def test_every_history_pairs_calls_and_results(fake, given, sent):
    ask([turn_of(each) for each in given.split()])
    assert " ".join(map(spelling_of, fake.requests[0].messages)) == sent


@pytest.mark.parametrize(
    ("given", "sent"),
    [
        ('{"cents":12', "{}"),
        ("[1]", "{}"),
        ('{"a": NaN}', "{}"),
        (None, "{}"),
        ('{"a":  1}', '{"a":  1}'),
        ({"a": 1}, '{"a": 1}'),
    ],
)
def test_a_calls_arguments_are_always_sent_as_a_json_object(fake, given, sent):
    ask([*HI, calling(given), result()])
    assert fake.requests[0].messages[1]["tool_calls"][0]["function"]["arguments"] == sent


@pytest.mark.parametrize("role", ["system", "user", "assistant", "tool"])
@pytest.mark.parametrize(
    "marker",
    [
        {"cachePoint": {"type": "default"}},
        {"type": "cache_control", "cache_control": {"type": "ephemeral", "ttl": "1h"}},
        {"type": "breakpoint", "index": 0},
        {"type": "thinking", "thinking": "Hm", "signature": "x"},
    ],
)
def test_another_providers_marker_is_left_out(fake, role, marker):
    text = {"type": "text", "text": "Hello"}
    for content in ([text, marker], [text]):
        ask([*HI, calling(), {**result(content), "role": role}])
    assert fake.requests[0].messages == fake.requests[1].messages


def test_an_unknown_part_with_content_is_not_dropped(fake):
    with pytest.raises(InvalidInputError, match="hologram"):
        ask([{"role": "user", "content": ["Look", {"type": "hologram", "frames": ["abc"]}]}])


@pytest.mark.parametrize(
    ("part", "cause"),
    [
        (image_part(uri("image/gif", GIF)), "GIF"),
        (image_part("chart.png"), "chart.png"),
        ({"type": "file", "file": {"file_id": "f1"}}, "file store"),
        (5, "int"),
    ],
)
def test_a_result_that_cannot_be_sent_becomes_a_note(fake, part, cause):
    ask([*HI, calling(), result(["Here:", part])])
    kept, note = fake.requests[0].messages[-1]["content"].split("\n")
    assert kept == "Here:"
    assert "could not be sent" in note
    assert cause in note


@pytest.mark.parametrize(
    "written",
    [
        "content=[ImageContent(type='image', data='%s', mimeType='image/png', meta=None)]",
        "[{'type': 'image', 'data': '%s', 'mimeType': 'image/png'}]",
        '{"result":[{"type":"image","data":"%s","mimeType":"image/png"}]}',
    ],
)
def test_mcp_media_in_a_tools_text_is_attached_but_a_url_is_not(fake, written):
    for data in (b64(PNG), "https://example.com/a.png"):
        ask([*HI, calling(), result(written % data)])
    *_, text, attached = fake.requests[0].messages
    assert text["content"] == written % "(attached)"
    assert attached["content"][1] == image_part(uri("image/png", PNG))
    assert fake.requests[1].messages[-1] == result(written % data)
