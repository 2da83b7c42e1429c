"""Its file filter would drop these parts, had the middleware not read them first."""

import base64
import io
import zipfile

import pytest
from deepagents import create_deep_agent
from langchain_core.messages import HumanMessage
from langchain_openai import ChatOpenAI

from interfaze_core.testing import FakeReply
from langchain_interfaze import ChatInterfaze
from langchain_interfaze.middleware import InterfazeAttachmentMiddleware, InterfazeGuardMiddleware
from tests.documents.service import by_type
from tests.support.samples import WAV

DOCX = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"


def word_file():
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("word/document.xml", "<x/>")
    return file.getvalue()


def service(request):
    if request.guard:
        return FakeReply("Ok", unsafe=["S1"] * ("hurt" in request.text))
    return by_type(request)


@pytest.mark.parametrize("kind", [ChatInterfaze, ChatOpenAI])
def test_files_reach_a_deep_agent_as_text_and_the_guard_holds(fake, kind):
    fake.script(service)
    agent = create_deep_agent(
        kind(model="interfaze-1", base_url=fake.base_url, api_key="key"),
        middleware=[InterfazeGuardMiddleware(), InterfazeAttachmentMiddleware()],
    )
    files = {
        "a.docx": (DOCX, word_file()),
        "a.csv": ("text/csv", b"rent,950"),
        "a.wav": ("audio/wav", WAV),
    }
    blocks = [
        {
            "type": "file",
            "base64": base64.b64encode(data).decode(),
            "mime_type": mime,
            "filename": name,
        }
        for name, (mime, data) in files.items()
    ]
    agent.invoke({"messages": [HumanMessage(["Rent?", *blocks])]})
    asked = fake.requests[-1].text
    assert all(text in asked for text in ("Deposit paid", "rent,950", "mended on Friday"))

    fake.requests.clear()
    messages = agent.invoke({"messages": ["I will hurt them"]})["messages"]
    assert "Violent crime" in messages[-1].text
    assert "hurt" not in str(messages)
    assert len(fake.requests) == 1
