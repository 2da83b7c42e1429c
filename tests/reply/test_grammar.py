import json
import logging
from itertools import pairwise
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from interfaze_core import PrecontextDelta, ReasoningDelta, TextDelta
from tests.support.wire import OCR, ask, events, stream_of, whole

BLOCK = f"<precontext>{json.dumps([OCR])}</precontext>"


def case(content, text, reasoning=None, precontext=(), **more):
    expected = {"text": text, "reasoning": reasoning, "precontext": list(precontext)}
    return {"name": content[:40], "deltas": [content], **expected, **more}


def unchanged(content, **more):
    return case(content, content, **more)


CASES = [
    *json.loads(Path(__file__).with_name("reply_cases.json").read_text()),
    unchanged(" \n "),
    unchanged('<think id="1">x</think>'),
    unchanged("a <think>never closed <think>nor this"),
    unchanged("a ``b ` <think>x</think>`` c"),
    unchanged(f"~~~\n{BLOCK}\n~~~"),
    unchanged(f"- item\n  ```\n\n  {BLOCK}\n  ```"),
    unchanged("````\n```\n<think>x</think>\n```\n````"),
    unchanged("```\n- ```\n    ```\n<think>x</think>\n```"),
    case("```true```", "true", json_requested=True),
    unchanged("a <precontext>[{}]</precontext> b"),
    unchanged('a <precontext>[{"name":"ocr"}]'),
    case(
        'It is <precontext> [{"na',
        "It is ",
        None,
        [{"name": None, "raw": '[{"na'}],
        finish="length",
    ),
    case(f"a {BLOCK[:-5]}", "a ", precontext=[OCR], finish="length"),
    unchanged("a <precontext> is", finish="length"),
    unchanged("a <precontext>[{}] is a tag", finish="length"),
    unchanged(" [1] <think>x</think>"),
    case("<think>open to the end ", "", "open to the end"),
    case("<think>a \n b</think>  ", "", "a \n b"),
    case(f"<think>a {BLOCK}</think>b", "b", f"a {BLOCK}"),
    case("<think>a</think>b<think>\nc\n</think>d", "bd", "a\nc"),
    case(f"`a` {BLOCK}b", "`a` b", precontext=[OCR]),
    case(f"```\na\n```{BLOCK}b", "```\na\n```b", precontext=[OCR]),
    case(f"5` long\n\n{BLOCK}b", "5` long\n\nb", precontext=[OCR]),
    case(f"a \\` {BLOCK}b", "a \\` b", precontext=[OCR]),
    case(f"a <think>b {BLOCK}c", "a <think>b c", precontext=[OCR]),
    case(f"{BLOCK}{BLOCK}a", "a", precontext=[OCR, OCR]),
    case(BLOCK[:-5], "", precontext=[OCR], finish="length"),
    case(BLOCK.removesuffix("</precontext>") + " Hi", "Hi", precontext=[OCR]),
    case('<precontext>["a</precontext>b', "b", precontext=[{"name": None, "raw": '["a'}]),
    case("<precontext>42</precontext>b", "b", precontext=[{"name": None, "raw": "42"}]),
    case('<precontext>[{"a":"\\ud83c"}]</precontext>', "", precontext=[{"a": "\ufffd"}]),
    case("a\ud83c", "a\ufffd"),
    case(' ```\n{"a":1}\n``` ', '{"a":1}', json_requested=True),
    case('```json{"a":1}```', '{"a":1}', json_requested=True),
    case('```json\r\n{"a":', '{"a":', json_requested=True, finish="length"),
    unchanged(' {"a":"```"}\n', json_requested=True),
]


def decode(fake, pieces, finish="stop", json_requested=False, **options):
    """Return text, reasoning and precontext, once the deltas are seen to add up to them."""
    if json_requested:
        options["response_format"] = {"type": "json_object"}
    fake.script(stream_of(pieces, finish))
    *deltas, done = events(**options)
    reply = done.reply
    assert "".join(d.text for d in deltas if isinstance(d, TextDelta)) == reply.text
    reasoning = "".join(d.text for d in deltas if isinstance(d, ReasoningDelta))
    assert (reasoning or None) == reply.reasoning
    entries = [e for d in deltas if isinstance(d, PrecontextDelta) for e in d.entries]
    assert entries == reply.precontext
    return reply.text, reply.reasoning, reply.precontext


@pytest.mark.parametrize("case", CASES, ids=lambda case: ascii(case["name"]))
def test_a_case_holds_however_it_is_cut(fake, case):
    content, finish = "".join(case["deltas"]), case.get("finish", "stop")
    json_requested = case.get("json_requested", False)
    expected = (case["text"], case["reasoning"], case["precontext"])
    splits = [[content[:at], content[at:]] for at in range(len(content) + 1)]
    for pieces in [case["deltas"], list(content), *splits]:
        assert decode(fake, pieces, finish, json_requested) == expected, pieces

    fake.script(whole(content, finish))
    reply = ask(response_format={"type": "json_object"} if json_requested else None)
    assert (reply.text, reply.reasoning, reply.precontext) == expected


TOKENS = [
    *("<think>", "</think>", "<precontext>", "</precontext>", BLOCK, "<", "</", "<thi", "<pre"),
    *(
        "[",
        "]",
        "{",
        "}",
        '"',
        "\\",
        ",",
        '{"a":1}',
        '[{"a":"',
        '"}]',
        "`",
        "```",
        "```json",
        "~~~",
    ),
    *(" ", "\n", "\r", "a", "END", "unsafe", " S1", "é", "\u2028", "\ud83c", "\udf0a"),
]
contents = st.lists(st.sampled_from(TOKENS) | st.text(max_size=3), max_size=20).map("".join)
options = st.fixed_dictionaries(
    {
        "finish": st.sampled_from(["stop", "length"]),
        "json_requested": st.booleans(),
        "guard": st.sampled_from([None, "S1"]),
        "stop": st.sampled_from([None, ["END", "a a", "`\n"]]),
    }
)


@given(contents, st.lists(st.integers(0, 200)), options)
def test_any_cut_of_any_reply_decodes_alike(fake, content, cuts, options):
    bounds = sorted({0, len(content), *(cut % (len(content) + 1) for cut in cuts)})
    expected = decode(fake, [content], **options)
    assert decode(fake, [content[a:b] for a, b in pairwise(bounds)], **options) == expected
    assert decode(fake, list(content), **options) == expected


@given(st.lists(st.text(st.characters()) | st.sampled_from(TOKENS)), options)
def test_no_content_crashes_the_decoder(fake, pieces, options):
    decoded = json.dumps(decode(fake, pieces, **options), ensure_ascii=False)
    assert decoded.encode().decode() == decoded


@given(st.text().filter(lambda text: "<think>" not in text and "<precontext>" not in text))
def test_text_with_no_opening_tag_is_untouched(fake, content):
    assert decode(fake, list(content)) == (content, None, [])


def test_parse_tags_off_leaves_tags_but_still_removes_the_fence(fake):
    content = f" <think>a</think>{BLOCK}b"
    assert decode(fake, list(content), parse_tags=False) == (content, None, [])
    assert decode(fake, ["```json\n{}\n```"], json_requested=True, parse_tags=False)[0] == "{}"


def test_a_broken_block_is_logged(fake, caplog):
    with caplog.at_level(logging.WARNING):
        decode(fake, ["<precontext>[oops]</precontext>"])
    assert "not JSON" in caplog.text


def test_deltas_pass_as_they_come(fake):
    fake.script(stream_of(["<think>", "one", " two", "</think>", "a <", "b", " <precontext> is"]))
    assert [event.text for event in events()[:-1]] == [
        *("one", " two", "a ", "<b", " ", "<precontext>", " is")
    ]
