"""Blocks are sent in whatever form they hold their bytes."""

import base64
import json
from io import BytesIO

import pytest
from llama_index.core.agent.workflow import FunctionAgent
from llama_index.core.base.llms.types import AudioBlock, ChatMessage, DocumentBlock, ImageBlock
from llama_index.llms.interfaze import Interfaze

from interfaze_core.testing import FakeReply, FakeToolCall
from tests.support.samples import GIF, PDF, PNG, WAV, b64, uri


@pytest.mark.parametrize(
    "form",
    [
        bytes,
        base64.b64encode,
        base64.encodebytes,
        BytesIO,
        lambda data: BytesIO(base64.b64encode(data)),
        lambda data: uri("application/octet-stream", data).encode(),
    ],
)
def test_a_block_may_hold_its_bytes_in_any_form(fake, form):
    files = [PNG * 30, WAV, PDF]
    image, audio, document = map(form, files)
    blocks = [ImageBlock(image=image), AudioBlock(audio=audio), DocumentBlock(data=document)]
    for _ in range(2):
        Interfaze().chat([ChatMessage(blocks=blocks)])
        parts = fake.requests[-1].messages[0]["content"]
        for part, data in zip(parts, files, strict=True):
            assert f';base64,{b64(data)}"' in json.dumps(part)


async def test_a_result_that_cannot_be_sent_does_not_end_the_run(fake, llm):
    def draw():
        """Draw."""
        return ImageBlock(image=GIF)

    fake.script(FakeReply(tool_calls=[FakeToolCall("draw")]), "Sorry.")
    assert str(await FunctionAgent(tools=[draw]).run("Draw")) == "Sorry."
    assert "could not be sent" in fake.requests[1].messages[-1]["content"]
