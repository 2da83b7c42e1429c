import asyncio
import sys

import openai
import pydantic
import pytest

import interfaze_core as core
from interfaze_core.testing import FakeError, FakeRaw, FakeReply, FakeToolCall
from tests.support.both import done, entered, first, listed
from tests.support.clock import until
from tests.support.wire import DONE, HI, OCR, USAGE, frame, stream_of, text, whole

FULL = FakeReply(
    "It is <",
    reasoning="Clause 4.",
    precontext=[OCR],
    tool_calls=[FakeToolCall("Rent", {"amount": 950}, "a")],
    usage=USAGE,
    vcache=True,
)


class Rent(pydantic.BaseModel):
    amount: int


def call(index, arguments, name=None):
    opening = {"id": f"call_{index}", "type": "function"} if name else {}
    function = {"arguments": arguments, **({"name": name} if name else {})}
    return frame({"tool_calls": [{"index": index, **opening, "function": function}]})


ROLE = frame({"role": "assistant", "content": ""})
ONE_CALL = [call(0, "", "Rent"), call(0, '{"amount"'), call(0, ": 9}")]
USAGE_FRAME = frame(choices=[], usage=USAGE)
TOOLS = {"tools": [openai.pydantic_function_tool(Rent)]}
TAG_FREE = {
    "text": ([ROLE, text("It"), text(" is"), frame(finish="stop"), USAGE_FRAME], {}),
    "text with no role": ([text("It"), frame({"content": " is"}, "stop", usage=USAGE)], {}),
    "one call": (
        [frame({"role": "assistant", "content": None}), *ONE_CALL, frame(finish="tool_calls")],
        TOOLS,
    ),
    "parallel calls": (
        [
            ROLE,
            text("Hm."),
            *ONE_CALL,
            call(1, '{"amount": 1}', "Rent"),
            frame(finish="tool_calls"),
        ],
        TOOLS,
    ),
    "a refusal": (
        [ROLE, frame({"refusal": "I can"}), frame({"refusal": "not."}), frame(finish="stop")],
        {},
    ),
    "a parsed model": (
        [ROLE, text('{"amo'), text('unt": 95'), text("0}"), frame(finish="stop"), USAGE_FRAME],
        {"response_format": Rent},
    ),
}


async def dumped(stream):
    """Dump each event as it comes, since later ones change the snapshots of earlier ones."""
    async with entered(stream) as events:
        if hasattr(events, "__aiter__"):
            return [(type(e), e.model_dump(warnings=False)) async for e in events]
        return [(type(e), e.model_dump(warnings=False)) for e in events]


@pytest.mark.parametrize("name", TAG_FREE)
async def test_events_equal_openais(fake, client, name):
    frames, options = TAG_FREE[name]
    fake.script(lambda _: FakeRaw([*frames, DONE]))
    theirs = await dumped(client.openai.chat.completions.stream(model="m", messages=HI, **options))
    assert len(theirs) > len(frames)
    assert await dumped(client.chat.completions.stream(messages=HI, **options)) == theirs


async def test_no_tag_reaches_an_event_and_held_text_comes_before_done(either, client):
    either.script(FakeReply("It is <", reasoning="Secret.", precontext=[OCR]))
    events = [event for _, event in await dumped(client.chat.completions.stream(messages=HI))]
    assert not any(word in str(events) for word in ("think>", "precontext>", "Secret", "Rent"))
    content = [
        (e["type"], e.get("delta") or e.get("content")) for e in events if e["type"] != "chunk"
    ]
    assert content[-2:] == [("content.delta", "<"), ("content.done", "It is <")]


@pytest.mark.parametrize("read", ["nothing", "one event", "all events", "text"])
async def test_the_final_completion_has_everything(either, client, read):
    either.script(FULL)
    stream = client.chat.completions.stream(messages=HI, **TOOLS)
    if read == "one event":
        await first(stream)
    elif read != "nothing":
        await listed(stream.text_deltas() if read == "text" else stream)
    completion = await done(stream.get_final_completion())
    message = completion.choices[0].message
    assert (message.role, message.content, stream.text) == ("assistant", "It is <", "It is <")
    assert message.tool_calls[0].function.parsed_arguments == Rent(amount=950)
    assert (completion.reasoning, completion.precontext[0].name) == ("Clause 4.", "ocr")
    assert completion.vcache is (True if either.dialect == "hosted" else None)
    assert completion.usage.to_dict() == USAGE
    assert stream.current_completion_snapshot == completion


async def test_the_fingerprint_and_request_id_outlast_later_frames(fake, client):
    frames = [frame({"content": "a"}, system_fingerprint="fp"), frame(finish="stop"), USAGE_FRAME]
    fake.script(FakeRaw(frames, headers={"x-request-id": "trace-9"}))
    completion = await done(client.chat.completions.stream(messages=HI).get_final_completion())
    assert (completion.system_fingerprint, completion._request_id) == ("fp", "trace-9")


async def test_text_and_snapshot_follow_the_stream(fake, client):
    fake.script(FULL)
    async with entered(client.chat.completions.stream(messages=HI)) as stream:
        assert stream.text == ""
        assert await first(stream.text_deltas()) == stream.text == "It"
        assert stream.current_completion_snapshot.choices[0].message.content == "It"
        assert await done(stream.until_done()) is stream
        assert stream.text == "It is <"


async def test_cores_events_give_live_reasoning_and_precontext(fake, client):
    fake.script(FULL)
    events = await listed(client.chat.completions.stream(messages=HI).events())
    assert events[:4] == [
        core.PrecontextDelta([OCR]),
        core.ReasoningDelta("Clause"),
        core.ReasoningDelta(" 4."),
        core.TextDelta("It"),
    ]


async def test_a_stream_can_be_read_once(fake, client):
    stream = client.chat.completions.stream(messages=HI)
    await listed(stream)
    with pytest.raises(core.InterfazeError, match="only once"):
        await listed(stream)
    with pytest.raises(core.InterfazeError, match="only once"):
        stream.text_deltas()


async def test_a_stream_left_early_has_no_final_completion(fake, client):
    async with entered(client.chat.completions.stream(messages=HI)) as stream:
        await first(stream)
    with pytest.raises(core.InterfazeError, match="closed before its end"):
        await done(stream.get_final_completion())


async def test_a_closed_stream_cannot_be_read(fake, client):
    stream = client.chat.completions.stream(messages=HI)
    await done(stream.close())
    with pytest.raises(core.InterfazeError, match="closed before its end"):
        await listed(stream)


def a_thread_reads_a_socket():
    return any(
        top.f_code.co_qualname == "SyncStream.read" for top in sys._current_frames().values()
    )


async def test_closing_from_another_thread_or_task_ends_the_read(fake, client):
    fake.script(FakeRaw([text("a"), DONE], frame_delay=600))
    stream = client.chat.completions.stream(messages=HI)
    deltas = stream.text_deltas()
    await first(deltas)
    is_async = isinstance(client, core.AsyncInterfaze)
    reading = asyncio.create_task(listed(deltas) if is_async else asyncio.to_thread(list, deltas))
    for _ in range(100):  # Enough turns of the loop for a task to reach its read.
        await asyncio.sleep(0)
    await until(lambda: is_async or a_thread_reads_a_socket())
    await done(stream.close())
    with pytest.raises(core.InterfazeError, match="closed before its end") as caught:
        await reading
    assert (caught.value.reply.text, len(fake.requests)) == ("a", 1)


async def test_an_http_error_is_raised_on_entering(fake, client):
    fake.script(FakeError(401))
    with pytest.raises(openai.AuthenticationError):
        async with entered(client.chat.completions.stream(messages=HI)):
            pytest.fail("the block was entered")


async def test_a_failed_stream_keeps_failing(fake, client):
    fake.script(FakeReply("a b c", cut_after=2))
    stream = client.chat.completions.stream(messages=HI)
    for attempt in (lambda: listed(stream), stream.get_final_completion):
        with pytest.raises(core.IncompleteStreamError):
            await done(attempt())
    assert stream.text == "a b"


@pytest.mark.parametrize(
    "reply",
    [
        stream_of(["<think>a</think>``", '`json\n{"amount":', " 950}\n```"]),
        whole('{"amount": 950}'),
    ],
)
async def test_a_model_is_parsed(fake, client, reply):
    fake.script(reply)
    stream = client.chat.completions.stream(messages=HI, response_format=Rent)
    assert (await listed(stream))[-1].parsed == Rent(amount=950)
    assert (await done(stream.get_final_completion())).choices[0].message.parsed == Rent(amount=950)


async def test_a_root_that_is_not_an_object_is_parsed_in_the_done_event(fake, client):
    fake.script('{"result": [1, 2]}')
    numbers = pydantic.RootModel[list[int]]
    events = await listed(client.chat.completions.stream(messages=HI, response_format=numbers))
    assert [e.parsed for e in events if e.type == "content.done"] == [numbers([1, 2])]


async def test_an_object_beside_a_tool_call_is_parsed(fake, client):
    fake.script(FakeReply('{"amount": 1}', tool_calls=FULL.tool_calls))
    stream = client.chat.completions.stream(messages=HI, response_format=Rent, **TOOLS)
    message = (await done(stream.get_final_completion())).choices[0].message
    assert (message.parsed, len(message.tool_calls)) == (Rent(amount=1), 1)


async def test_a_verdict_where_a_model_is_expected_is_a_refusal(either, client):
    either.script(FakeReply(unsafe=["S1"]))
    stream = client.chat.completions.stream(messages=HI, response_format=Rent, guard="S1")
    refusals = [event for event in await listed(stream) if event.type.startswith("refusal")]
    assert [event.type for event in refusals] == ["refusal.delta", "refusal.done"]
    message = (await done(stream.get_final_completion())).choices[0].message
    assert (message.refusal, message.parsed) == ("unsafe S1", None)


@pytest.mark.parametrize(
    ("reply", "error"),
    [
        (FakeReply('{"amount": 9', finish_reason="length"), core.LengthFinishReasonError),
        (FakeReply("Sorry, no."), core.StructuredOutputError),
        (FakeReply('{"amount": "x"}'), core.StructuredOutputError),
    ],
)
async def test_a_bad_object_ends_the_events(fake, client, reply, error):
    fake.script(reply)
    with pytest.raises(error):
        await listed(client.chat.completions.stream(messages=HI, response_format=Rent))


async def test_plain_text_cut_by_length_is_returned(fake, client):
    fake.script(FakeReply("It is", finish_reason="length"))
    completion = await done(client.chat.completions.stream(messages=HI).get_final_completion())
    assert completion.choices[0].finish_reason == "length"


async def test_a_required_tool_gives_ordinary_events(fake, client):
    fake.script(FakeReply("Prose.", usage=USAGE), FakeReply('{"amount": 9}', usage=USAGE))
    events = await listed(
        client.chat.completions.stream(messages=HI, tool_choice="required", **TOOLS)
    )
    assert [event.type for event in events if event.type != "chunk"] == [
        "tool_calls.function.arguments.delta",
        "tool_calls.function.arguments.done",
    ]
    assert events[-1].snapshot.usage.total_tokens == 204


@pytest.mark.parametrize(
    ("frames", "expected"),
    [
        ([call(0, "", "f"), call(1, "{}", "f"), call(2, "", "f")], ["{}"] * 3),
        (
            [call(0, '{"n":', "f"), call(1, '{"n":', "f"), call(0, "1}"), call(1, "2}")],
            ['{"n":1}', '{"n":2}'],
        ),
    ],
    ids=["empty", "interleaved"],
)
async def test_a_call_is_done_only_when_its_arguments_are_whole(fake, client, frames, expected):
    fake.script(FakeRaw([*frames, frame(finish="tool_calls")]))
    events = await listed(client.chat.completions.stream(messages=HI))
    assert [e.arguments for e in events if e.type.endswith("arguments.done")] == expected


async def test_a_filtered_answer_is_not_parsed(fake, client):
    fake.script(lambda _: FakeReply('{"amount": 9}', finish_reason="content_filter"))
    completions, options = client.chat.completions, {"messages": HI, "response_format": Rent}
    with pytest.raises(core.GuardError):
        await listed(completions.stream(**options))
    with pytest.raises(openai.ContentFilterFinishReasonError):
        await done(completions.parse(**options))


async def test_raw_chunks_always_have_choices_and_encode(fake, client):
    halves = [text("a\ud83c"), text("\udf0a"), call(0, '"\ud83c', "f"), call(0, '\udf0a"')]
    fake.script(FakeRaw([frame(choices=None), *halves, frame(finish="stop")]))
    chunks = await listed(client.chat.completions.create(messages=HI, stream=True))
    deltas = [choice.delta for chunk in chunks for choice in chunk.choices]
    assert [delta.content for delta in deltas[:2]] == ["a", "🌊"]
    assert [delta.tool_calls[0].function.arguments for delta in deltas[2:4]] == ['"', '🌊"']
