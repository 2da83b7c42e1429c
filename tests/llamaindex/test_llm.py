import inspect
import io

import pytest
from llama_index.core.base.llms.types import (
    AudioBlock,
    CacheControl,
    CachePoint,
    ChatMessage,
    CitableBlock,
    DocumentBlock,
    ImageBlock,
    TextBlock,
    ThinkingBlock,
    VideoBlock,
)
from llama_index.llms.interfaze import Interfaze

from interfaze_core import InvalidInputError
from interfaze_core.testing import FakeReply
from tests.support.samples import GIF, MP3, MP4, PDF, PNG, audio_part, file_part, image_part, uri
from tests.support.wire import OCR, USAGE

FULL = FakeReply(
    "The rent is 950.", reasoning="See clause 4.", precontext=[OCR], usage=USAGE, vcache=True
)
METHODS = [a + s + m for a in ("", "a") for s in ("", "stream_") for m in ("chat", "complete")]


async def responses(llm, method, **kwargs):
    result = getattr(llm, method)([ChatMessage("Rent?")] if "chat" in method else "Rent?", **kwargs)
    result = await result if inspect.isawaitable(result) else result
    if inspect.isasyncgen(result):
        return [chunk async for chunk in result]
    return list(result) if inspect.isgenerator(result) else [result]


@pytest.mark.parametrize("method", METHODS)
async def test_the_last_response_carries_everything(either, method):
    either.script(FULL)
    last = (await responses(Interfaze(), method))[-1]
    assert last.additional_kwargs["reasoning"] == "See clause 4."
    assert last.additional_kwargs["precontext"] == [OCR]
    assert last.additional_kwargs.get("vcache", False) is (either.dialect == "hosted")
    assert last.raw["usage"] == USAGE
    assert either.requests[0].messages == [{"role": "user", "content": "Rent?"}]
    if "chat" in method:
        blocks = [ThinkingBlock(content="See clause 4."), TextBlock(text="The rent is 950.")]
        assert last.message == ChatMessage(role="assistant", blocks=blocks)
    else:
        assert last.text == "The rent is 950."


@pytest.mark.parametrize("method", [method for method in METHODS if "stream" in method])
async def test_chunks_add_up(fake, method):
    fake.script(FULL)
    chunks = await responses(Interfaze(), method)
    assert chunks[0].additional_kwargs == {"precontext_delta": [OCR]}
    pieces = [chunk.delta or chunk.additional_kwargs["thinking_delta"] for chunk in chunks[1:-1]]
    assert pieces == ["See", " clause", " 4.", "The", " rent", " is", " 950."]
    so_far = ""
    for chunk in chunks:
        so_far += chunk.delta
        assert (chunk.message.content if "chat" in method else chunk.text) == so_far


@pytest.mark.parametrize("name", ["api_base", "base_url"])
def test_the_url_has_two_names(fake, monkeypatch, name):
    monkeypatch.setenv("INTERFAZE_BASE_URL", "http://127.0.0.1:1")
    assert (
        "canned"
        in Interfaze(**{"api_base": None, "base_url": None, name: fake.base_url})
        .complete("Hi")
        .text
    )


def sent(fake, *blocks):
    Interfaze().chat([ChatMessage(blocks=list(blocks))])
    return fake.requests[-1].messages[0]["content"]


@pytest.mark.parametrize("form", ["url", "path", "bytes", "file"])
@pytest.mark.parametrize(
    ("block", "field", "name", "data", "mime", "part"),
    [
        (ImageBlock, "image", "image.png", PNG, "image/png", image_part),
        (AudioBlock, "audio", "audio.mp3", MP3, "audio/mpeg", lambda at: audio_part(at, "mpeg")),
        (VideoBlock, "video", "video.mp4", MP4, "video/mp4", None),
        (DocumentBlock, "data", "file.pdf", PDF, "application/pdf", None),
        (DocumentBlock, "data", "file.txt", b"BMW, 3 doors", "text/plain", None),
    ],
)
def test_media(fake, tmp_path, form, block, field, name, data, mime, part):
    (tmp_path / name).write_bytes(data)
    url = f"{fake.base_url}/{name}?signature=1"
    source = {
        "url": {"url": url},
        "path": {"path": tmp_path / name},
        "bytes": {field: data},
        "file": {field: io.BytesIO(data)},
    }[form]
    location = url if form == "url" else uri(mime, data)
    assert sent(fake, block(**source)) == [
        part(location) if part else file_part(location, name, mime)
    ]
    assert len(fake.requests) == 1  # The URL was not fetched.


def test_other_blocks_become_text_or_nothing(fake):
    blocks = [
        ThinkingBlock(content="Hm."),
        CachePoint(cache_control=CacheControl(type="ephemeral")),
        CitableBlock(title="Lease", source="lease.pdf", content="Rent 950"),
    ]
    assert sent(fake, *blocks) == "Lease (lease.pdf)\nRent 950"


@pytest.mark.parametrize(
    ("block", "message"),
    [
        (ImageBlock(image=GIF), "rejects GIF"),
        (VideoBlock(), "no source"),
        (DocumentBlock(data=b""), "is empty"),
        (DocumentBlock(path="missing.pdf"), "missing.pdf does not exist"),
        (DocumentBlock(url=__file__), "never read as a path"),
    ],
)
def test_bad_media_fails_before_a_request(fake, block, message):
    with pytest.raises(InvalidInputError, match=message):
        Interfaze().stream_chat([ChatMessage(blocks=[block])])
    assert fake.requests == []
