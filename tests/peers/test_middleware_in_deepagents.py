"""Its file filter would drop these parts, had the middleware not read them first."""

import base64
import io
import zipfile

import pytest
from deepagents import create_deep_agent
from langchain_core.messages import HumanMessage
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver

from interfaze_core import inputs
from interfaze_core.testing import FakeInterfaze, FakeReply, FakeToolCall
from langchain_interfaze import ChatInterfaze
from langchain_interfaze.middleware import InterfazeAttachmentMiddleware, InterfazeGuardMiddleware
from tests.documents.service import by_type
from tests.support.samples import WAV

DOCX = "application/vnd.openxmlformats-officedocument.wordprocessingml.document"


def zip_of(members):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        for name, text in members.items():
            archive.writestr(name, text)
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
        "a.docx": (DOCX, zip_of({"word/document.xml": "<x/>"})),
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


def calls(name, *arguments):
    return FakeReply(tool_calls=[FakeToolCall(name, each) for each in arguments])


@pytest.mark.parametrize("order", [1, -1])
def test_a_thread_goes_on_through_subagents_and_a_block(fake, order):
    fake.script(service)
    tasks = [{"description": name, "subagent_type": "general-purpose"} for name in "AB"]
    looks_up = calls("interfaze_read_attachment", {"search": "rent"})
    with FakeInterfaze("Read.", calls("task", *tasks), "A", "B", "Done.", looks_up, "950.") as llm:
        agent = create_deep_agent(
            ChatInterfaze(base_url=llm.base_url),
            middleware=[InterfazeAttachmentMiddleware(max_chars=40), InterfazeGuardMiddleware()][
                ::order
            ],
            checkpointer=InMemorySaver(),
        )
        lease = inputs.file(zip_of({"a.txt": "Clause. " * 5, "b.txt": "The rent is 950."}))
        for message in (HumanMessage(["Read", lease]), "Ask", "I will hurt them", "Rent?"):
            state = agent.invoke({"messages": [message]}, {"configurable": {"thread_id": "1"}})
    assert state["messages"][-1].text == "950."
    assert "The rent is 950" in llm.requests[-1].messages[-1]["content"]
    assert "hurt" not in str([state, *(request.messages for request in llm.requests)])
    assert [request.text for request in fake.requests][-3:] == ["Ask", "I will hurt them", "Rent?"]
