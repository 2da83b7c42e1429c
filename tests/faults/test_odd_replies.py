"""Replies that are unusual but whole. The client and both adapters must read them alike."""

import gc
import gzip
import json

import pytest

from interfaze_core.testing import FakeRaw, FakeReply, FakeToolCall
from tests.support.callers import Outcome
from tests.support.wire import DONE, OCR, USAGE, ask, frame, text, whole

STOP = frame(finish="stop")
BLOCK = f"<precontext>{json.dumps([OCR])}</precontext>"


async def test_all_three_give_the_same_outcome(either, call, stream):
    tool_calls = [FakeToolCall("pay", {"to": "Zoë"}, "a"), FakeToolCall("look", {}, "b")]
    answer = "Use `<think>` <"
    either.script(
        FakeReply(
            answer, reasoning="Hm,\nso.", precontext=[OCR], tool_calls=tool_calls, usage=USAGE
        )
    )
    calls = [("a", "pay", {"to": "Zoë"}), ("b", "look", {})]
    assert await call(stream=stream) == Outcome(
        answer, "Hm,\nso.", [OCR], calls, USAGE, "tool_calls"
    )


NOISY = {
    "comments and other records": [
        ": hi\n\n",
        "retry: 5\nid: 1\n\n",
        text("a"),
        "event: ping\ndata: x\n\n",
        text("b"),
        STOP,
        DONE,
    ],
    "empty data": ["data:\n\n", text("a"), "data: \n\n", frame(), text("b"), STOP, DONE],
    "CRLF": list("".join([text("a"), text("b"), STOP, DONE]).replace("\n", "\r\n")),
    "CR": ["".join([text("a"), text("b"), STOP, DONE]).replace("\n", "\r")],
    "a BOM and no space": ["\ufeff" + text("ab").replace("data: ", "data:"), STOP, DONE],
    "data over two lines": [text("ab").replace(', "choices"', ',\ndata: "choices"'), STOP, DONE],
    "null choices": [
        frame(choices=None),
        text("ab"),
        frame(choices=[{"index": None, "delta": None}]),
        STOP,
    ],
    "a role in every frame": [frame({"role": "assistant", "content": c}) for c in "ab"]
    + [STOP, DONE],
    "no DONE": [text("ab"), STOP],
    "no last blank line": [text("ab"), STOP.strip()],
    "text after the finish frame": [text("a"), STOP, text("b"), DONE],
    "rubbish after DONE": [text("ab") + STOP + DONE + "data: {\n\n"],
}


@pytest.mark.parametrize("name", NOISY)
async def test_noise_is_read_without_complaint(fake, call, name):
    fake.script(FakeRaw(NOISY[name]))
    assert await call() == Outcome("ab", None, [], [], None, "stop")


async def test_a_compressed_stream_is_read(fake, call):
    body = gzip.compress((text("ab") + STOP + DONE).encode())
    fake.script(FakeRaw([body[:20], body[20:]], headers={"Content-Encoding": "gzip"}))
    assert (await call()).text == "ab"


async def test_a_socket_dropped_after_the_finish_frame_does_no_harm(fake, call):
    fake.script(FakeRaw([text("ab"), STOP], drop=True))
    assert (await call()).text == "ab"


async def test_a_server_that_holds_the_stream_open_after_done_is_left(fake, call):
    fake.script(FakeRaw([text("ab") + STOP + DONE, ": late\n\n"], frame_delay=600))
    assert (await call()).text == "ab"


async def test_whole_json_in_reply_to_a_stream_request_is_decoded(fake, call):
    calls = [{"id": "a", "function": {"name": "f", "arguments": "{}"}}]
    fake.script(
        whole(
            "ab",
            "tool_calls",
            {"tool_calls": calls},
            reasoning="Hm.",
            precontext=[OCR],
            usage=USAGE,
        )
    )
    assert await call() == Outcome("ab", "Hm.", [OCR], [("a", "f", {})], USAGE, "tool_calls")


async def test_a_switch_allows_servers_that_send_no_finish_reason(fake, new_caller):
    fake.script(FakeRaw([text("ab <"), DONE]))
    assert await new_caller(require_finish_signal=False)() == Outcome(
        "ab <", None, [], [], None, None
    )


EXTRAS = {"reasoning": "Hm.", "precontext": [OCR]}
INLINE = [text(BLOCK), text("<think>H"), text("m.</think>")]
REPEATED = {
    "fields first": FakeRaw(
        [frame(**EXTRAS), *INLINE, text("ab"), frame(finish="stop", usage=USAGE)]
    ),
    "fields last": FakeRaw([*INLINE, text("ab"), frame(finish="stop", usage=USAGE, **EXTRAS)]),
    "fields on every frame": FakeRaw(
        [frame({"content": c}, "stop", usage=USAGE, **EXTRAS) for c in "ab"]
    ),
    "a whole reply": whole(f"{BLOCK}<think>Hm.</think>ab", usage=USAGE, **EXTRAS),
    "running usage and two finishes": FakeRaw(
        [
            *INLINE,
            frame({"content": "ab"}, usage={"prompt_tokens": 90, "completion_tokens": 1}),
            frame(finish="stop", usage={"prompt_tokens": 90, "completion_tokens": 2}),
            frame(finish="stop", usage=USAGE),
        ]
    ),
}


@pytest.mark.parametrize("name", REPEATED)
async def test_what_is_sent_twice_is_reported_once(fake, call, name):
    fake.script(REPEATED[name])
    assert await call() == Outcome("ab", "Hm.", [OCR], [], USAGE, "stop")


def part(arguments, name=None, **keys):
    return {**keys, "function": {"name": name, "arguments": arguments}}


A, B = '{"n": 1}', '{"n": 2}'
TWO = [("f", {"n": 1}), ("f", {"n": 2})]
CALLS = {
    "one index for all": (
        [
            [part(A, "f", index=0, id="a")],
            [part(B[:3], "f", index=0, id="b")],
            [part(B[3:], index=0)],
        ],
        TWO,
    ),
    "no index": ([[part(A[:3], "f", id="a")], [part(A[3:])], [part(B, "f", id="b")]], TWO),
    "no id": ([[part(A, "f", index=0)], [part(B, "f", index=1)]], TWO),
    "neither": ([[part(A, "f")], [part(B[:3], "f")], [part(B[3:])]], TWO),
    "one id for all": ([[part(A, "f", index=0, id="a")], [part(B, "f", index=1, id="a")]], TWO),
    "one index and id for all": (
        [[part(A, "f", index=0, id="a"), part(B, "f", index=0, id="a")]],
        TWO,
    ),
    "an index twice in a delta": ([[part("", "f", index=0, id="a"), part(A, index=0)]], TWO[:1]),
    "interleaved, from 1": (
        [
            [part(A[:3], "f", index=1, id="a"), part(B[:3], "f", index=2, id="b")],
            [part(A[3:], index=1)],
            [part(B[3:], index=2)],
        ],
        TWO,
    ),
    "the name in every fragment": (
        [[part(piece, "f", index=0, id="a")] for piece in ('{"n":', '{"m":1}', "}", "")],
        [("f", {"n": {"m": 1}})],
    ),
    "the name after the id": (
        [[part(A[:3], index=0, id="a")], [part(A[3:], "f", index=0)]],
        TWO[:1],
    ),
    "empty arguments": (
        [[part("", "f", index=0, id="a")], [part(None, "g", index=1, id="b")]],
        [("f", {}), ("g", {})],
    ),
    "a bare name twice in a delta": ([[part("", "f", index=0)] * 2], [("f", {})] * 2),
    "arguments as an object": ([[part({"n": 1}, "f", index=0, id="a")]], TWO[:1]),
    "a split surrogate pair": (
        [[part('{"n": "\ud83c', "f", index=0, id="a")], [part('\udf0a"}', index=0)]],
        [("f", {"n": "🌊"})],
    ),
}


@pytest.mark.parametrize("name", CALLS)
async def test_tool_calls_are_assembled_each_with_its_own_id(fake, call, name):
    deltas, expected = CALLS[name]
    fake.script(
        FakeRaw([*(frame({"tool_calls": delta}) for delta in deltas), frame(finish="tool_calls")])
    )
    calls = (await call()).calls
    assert [call[1:] for call in calls] == expected
    assert len({call[0] for call in calls if call[0]}) == len(expected)


@pytest.mark.parametrize(
    ("arguments", "finish"),
    [
        ('{"cents":12', "length"),
        ('{"cents":12', "tool_calls"),
        ("", "length"),
        ("", "content_filter"),
    ],
)
async def test_cut_arguments_make_an_invalid_call(either, call, stream, arguments, finish):
    either.script(FakeReply(tool_calls=[FakeToolCall("pay", arguments, "a")], finish_reason=finish))
    assert (await call(stream=stream)).calls == [("a", "pay", arguments)]


@pytest.mark.parametrize(("second", "first"), [("", ""), ('{"cents":1', {})])
async def test_in_a_cut_reply_a_call_has_no_arguments_only_if_a_later_one_has_some(
    fake, call, second, first
):
    calls = [FakeToolCall("look", "", "a"), FakeToolCall("pay", second, "b")]
    fake.script(FakeReply(tool_calls=calls, finish_reason="length"))
    assert (await call()).calls == [("a", "look", first), ("b", "pay", second)]


async def test_text_is_intact_however_its_characters_are_split(fake, call):
    unescaped = text("?").replace("?", "é\u2028家")
    body = "".join(
        [text("<think>\ud83c"), text("\udf0a</think>\ud83c"), text("\udf0a"), unescaped, STOP]
    ).encode()
    fake.script(FakeRaw([bytes([byte]) for byte in body]))
    outcome = await call()
    assert (outcome.reasoning, outcome.text) == ("🌊", "🌊é\u2028家")


async def test_deep_json_in_a_precontext_block_is_kept(fake, call):
    deep, too_deep = "[" * 250 + "]" * 250, "[" * 100_000 + "]" * 100_000
    blocks = [text(f'<precontext>{{"a":{value}}}</precontext>') for value in (deep, too_deep)]
    fake.script(FakeRaw([*blocks, text("ab"), STOP]))
    outcome = await call()
    assert outcome.precontext[1] == {"name": None, "raw": f'{{"a":{too_deep}}}'}
    assert (list(outcome.precontext[0]), outcome.text) == (["a"], "ab")


@pytest.mark.parametrize("enabled", [True, False])
def test_a_large_reply_leaves_the_garbage_collector_as_it_was(fake, enabled):
    fake.script(whole("a" * 2**20))
    (gc.enable if enabled else gc.disable)()
    try:
        assert (len(ask().text), gc.isenabled()) == (2**20, enabled)
    finally:
        gc.enable()
