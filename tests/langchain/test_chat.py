import json

import pytest
from langchain_core.messages import AIMessage, HumanMessage, ToolMessage, message_chunk_to_message
from langchain_core.tools import tool

from interfaze_core import InvalidInputError
from interfaze_core.testing import FakeRaw, FakeReply, FakeToolCall
from langchain_interfaze import ChatInterfaze
from tests.support.samples import (
    GIF,
    MP3,
    MP4,
    PDF,
    PNG,
    audio_part,
    b64,
    file_part,
    image_part,
    uri,
)
from tests.support.wire import DONE, OCR, USAGE, frame, stream_of, text

SITE = "https://example.com"
FULL = FakeReply(
    "The rent is 950.", reasoning="See clause 4.", precontext=[OCR], usage=USAGE, vcache=True
)


@tool
def pay(cents: int) -> str:
    """Pay a sum."""
    return f"paid {cents}"


def comparable(message):
    fields = message_chunk_to_message(message).model_dump(exclude={"id"})
    del fields["response_metadata"]["id"], fields["response_metadata"]["request_id"]
    return fields


async def test_everything_is_where_langchain_expects_it(fake, run):
    fake.script(FULL)
    message = await run.invoke(ChatInterfaze(), "Rent?")
    assert message.content == "The rent is 950."
    assert message.additional_kwargs == {"reasoning_content": "See clause 4.", "precontext": [OCR]}
    assert message.content_blocks == [
        {"type": "reasoning", "reasoning": "See clause 4."},
        {"type": "text", "text": "The rent is 950."},
    ]
    assert message.usage_metadata == {
        "input_tokens": 90,
        "output_tokens": 12,
        "total_tokens": 102,
        "input_token_details": {"cache_read": 30},
        "output_token_details": {"reasoning": 5},
    }
    assert message.response_metadata["request_id"].startswith("req-")
    assert comparable(message)["response_metadata"] == {
        "model_provider": "interfaze",
        "model_name": "interfaze-1",
        "finish_reason": "stop",
        "normalized_finish_reason": "stop",
        "token_usage": USAGE,
        "vcache": True,
        "reasoning": "See clause 4.",
        "precontext": [OCR],
    }


@pytest.mark.parametrize(
    "reply",
    [
        FULL,
        FakeReply("", vcache=False, usage={"prompt_tokens": 1, "completion_tokens": 0}),
        FakeReply("Cut", finish_reason="length", vcache=False),
        FakeReply(
            "Paying.",
            reasoning="Two bills.",
            tool_calls=[
                FakeToolCall("pay", {"cents": 1}, "a"),
                FakeToolCall("pay", '{"cents":12', "b"),
            ],
            interfaze_context=[{"role": "tool", "tool_call_id": "x", "content": "Read."}],
            vcache=False,
        ),
    ],
)
async def test_the_merged_stream_equals_the_invoked_message(either, run, reply):
    either.script(reply, reply)
    invoked, merged = (
        await run.invoke(ChatInterfaze(), "Hi"),
        await run.merged(ChatInterfaze(), "Hi"),
    )
    if either.dialect == "lite":  # It says nothing of its cache in a stream.
        del invoked.response_metadata["vcache"]
    assert comparable(merged) == comparable(invoked)
    assert merged.content_blocks == invoked.content_blocks


async def test_precontext_and_reasoning_come_live_ahead_of_the_answer(fake, run):
    fake.script(FULL)
    *chunks, last = await run.stream(ChatInterfaze(), "Rent?")
    assert [chunk.content or chunk.additional_kwargs for chunk in chunks] == [
        {"precontext": [OCR]},
        *({"reasoning_content": word} for word in ("See", " clause", " 4.")),
        *("The", " rent", " is", " 950."),
    ]
    assert chunks[1].content_blocks[0]["reasoning"] == "See"
    assert last.chunk_position == "last"


async def test_metadata_on_every_frame_is_reported_once(fake, run):
    top = {"system_fingerprint": "fp_1", "usage": USAGE}
    frames = [frame({"content": "a"}, **top), frame({"content": "b"}, "stop", **top), DONE]
    fake.script(FakeRaw(frames, headers={"x-request-id": "trace-9"}))
    merged = await run.merged(ChatInterfaze(), "Hi")
    assert merged.response_metadata == {
        "model_provider": "interfaze",
        "model_name": "m",
        "id": "req-1",
        "request_id": "trace-9",
        "system_fingerprint": "fp_1",
        "finish_reason": "stop",
        "normalized_finish_reason": "stop",
        "token_usage": USAGE,
    }
    assert merged.usage_metadata["total_tokens"] == 102


async def test_precontext_entries_are_never_fused(fake, run):
    entries = [{"name": "a", "index": 0, "result": 1}, {"name": "b", "index": 0, "result": "x"}]
    fake.script(stream_of([f"<precontext>{json.dumps(entry)}</precontext>" for entry in entries]))
    merged = await run.merged(ChatInterfaze(), "Hi")
    assert merged.response_metadata["precontext"] == entries
    assert [entry["name"] for entry in merged.additional_kwargs["precontext"]] == ["a", "b"]


def test_a_chunk_arrives_before_the_server_has_sent_the_next(fake):
    fake.script(FakeRaw([text("<think>first"), DONE], frame_delay=600))
    stream = ChatInterfaze().stream("Hi")
    assert next(stream).additional_kwargs == {"reasoning_content": "first"}
    stream.close()


async def test_batch(fake):
    fake.script(lambda request: request.text.upper())
    model, words = ChatInterfaze(), ["a", "b", "c"]
    assert [message.content for message in model.batch(words)] == ["A", "B", "C"]
    assert [message.content for message in await model.abatch(words)] == ["A", "B", "C"]


async def test_a_tool_loop_sends_back_no_reasoning_or_precontext(either, run):
    call = FakeToolCall("pay", {"cents": 5}, "a")
    either.script(FakeReply(tool_calls=[call], reasoning="Hm.", precontext=[OCR]), "Done.")
    model = ChatInterfaze().bind_tools([pay])
    asked = await run.merged(model, "Pay")
    answer = await run.invoke(model, [HumanMessage("Pay"), asked, pay.invoke(asked.tool_calls[0])])
    assert answer.content == "Done."
    assert either.requests[1].body["tools"][0]["function"]["name"] == "pay"
    function = {"name": "pay", "arguments": '{"cents": 5}'}
    assert either.requests[1].messages[1:] == [
        {
            "role": "assistant",
            "content": None,
            "tool_calls": [{"id": "a", "type": "function", "function": function}],
        },
        {"role": "tool", "tool_call_id": "a", "content": "paid 5"},
    ]


def test_list_content_from_assistants_and_tools_is_sent_as_text(fake):
    said = AIMessage([{"type": "reasoning", "reasoning": "Hm."}, {"type": "text", "text": "Yes."}])
    result = ToolMessage([{"type": "text", "text": "Found:"}, {"city": "Köln"}], tool_call_id="a")
    ChatInterfaze().invoke([said, result])
    assert [m["content"] for m in fake.requests[0].messages] == ["Yes.", 'Found:\n{"city": "Köln"}']


PDF_URI, PDF_TYPE = uri("application/pdf", PDF), "application/pdf"
VIDEO = file_part(f"{SITE}/a.mp4?x=1", "a.mp4", "video/mp4")
AUDIO = audio_part(f"{SITE}/a.mp3", "mpeg")


@pytest.mark.parametrize(
    ("block", "part"),
    [
        ({"type": "image", "url": f"{SITE}/a.png"}, image_part(f"{SITE}/a.png")),
        ({"type": "image", "base64": b64(PNG)}, image_part(uri("image/png", PNG))),
        ({"type": "image", "base64": b64(PNG).encode()}, image_part(uri("image/png", PNG))),
        ({"type": "audio", "url": f"{SITE}/a.mp3"}, AUDIO),
        (
            {"type": "audio", "base64": b64(MP3), "mime_type": "audio/mp3"},
            audio_part(uri("audio/mpeg", MP3), "mpeg"),
        ),
        ({"type": "video", "url": f"{SITE}/a.mp4?x=1"}, VIDEO),
        (
            {"type": "video", "base64": b64(MP4)},
            file_part(uri("video/mp4", MP4), "video.mp4", "video/mp4"),
        ),
        (
            {"type": "file", "url": f"{SITE}/1", "mime_type": PDF_TYPE},
            file_part(f"{SITE}/1", "1.pdf", PDF_TYPE),
        ),
        (
            {"type": "file", "base64": b64(PDF), "extras": {"filename": "a.pdf"}},
            file_part(PDF_URI, "a.pdf", PDF_TYPE),
        ),
        (
            {"type": "text-plain", "text": "Rent", "title": "Lease"},
            {"type": "text", "text": "Lease\n\nRent"},
        ),
        (
            {"type": "text-plain", "url": f"{SITE}/a.txt"},
            file_part(f"{SITE}/a.txt", "a.txt", "text/plain"),
        ),
        (
            {"type": "text-plain", "base64": b64("é".encode("utf-16"))},
            file_part(uri("text/plain", "é".encode()), "file.txt", "text/plain"),
        ),
        ({"type": "video_url", "video_url": {"url": f"{SITE}/a.mp4?x=1"}}, VIDEO),
        ({"type": "audio_url", "audio_url": {"url": f"{SITE}/a.mp3"}}, AUDIO),
        (audio_part(f"{SITE}/a.mp3", "mp3"), AUDIO),
        (audio_part(uri("audio/mpeg", MP3), "mpeg"),) * 2,
        (file_part(PDF_URI, "a.pdf", PDF_TYPE),) * 2,
        (VIDEO, VIDEO),
        ({"type": "image_url", "image_url": {"url": f"{SITE}/a", "detail": "low"}},) * 2,
        (
            {
                "type": "file",
                "source_type": "base64",
                "data": b64(PDF),
                "mime_type": PDF_TYPE,
                "metadata": {"filename": "a.pdf"},
            },
            file_part(PDF_URI, "a.pdf", PDF_TYPE),
        ),
        (
            {
                "type": "image",
                "source": {"type": "base64", "media_type": "image/png", "data": b64(PNG)},
            },
            image_part(uri("image/png", PNG)),
        ),
    ],
)
def test_media(fake, block, part):
    ChatInterfaze().invoke([HumanMessage([block])])
    assert fake.requests[0].messages == [{"role": "user", "content": [part]}]


@pytest.mark.parametrize(
    ("block", "message"),
    [
        ({"type": "image", "file_id": "file-1"}, "file_id cannot be used"),
        ({"type": "file", "file": {"file_id": "file-1"}}, "file_id cannot be used"),
        ({"type": "image", "base64": b64(GIF)}, "rejects GIF"),
        ({"type": "video"}, "video block has no source"),
        ({"type": "text-plain"}, "no source"),
        ({"type": "audio", "base64": "not base64!", "mime_type": "audio/wav"}, "valid base64"),
        ({"type": "file", "url": __file__}, "never read as a path"),
        ({"type": "file", "base64": b64(PDF * 9)}, "too large"),
    ],
)
async def test_bad_media_fails_before_a_request(fake, run, block, message):
    with pytest.raises(InvalidInputError, match=message):
        await run.stream(ChatInterfaze(max_file_bytes=100), [HumanMessage([block])])
    assert fake.requests == []


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"task": "orc", "keyless": True}, "Unknown task"),
        ({"guard": "S0", "keyless": True}, "Unknown guard"),
        ({}, "No API key"),
    ],
)
def test_bad_settings_fail_at_once(options, message):
    with pytest.raises(InvalidInputError, match=message):
        ChatInterfaze(**options)
