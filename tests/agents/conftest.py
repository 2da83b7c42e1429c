import base64
import zlib

import pytest
from langchain.agents import create_agent
from langchain_core.messages import HumanMessage
from langchain_openai import ChatOpenAI
from langgraph.checkpoint.memory import InMemorySaver
from openai import DefaultAsyncHttpxClient, DefaultHttpxClient

from interfaze_core.testing import FakeInterfaze
from langchain_interfaze import ChatInterfaze
from tests.support.both import done

THREAD = {"configurable": {"thread_id": "1"}}


def upload(data, name="lease.pdf", mime="application/pdf", kind="file"):
    encoded = base64.b64encode(data).decode()
    return {"type": kind, "base64": encoded, "mime_type": mime, "filename": name}


def asking(text, *blocks):
    return HumanMessage([{"type": "text", "text": text}, *blocks])


class Chat:
    """One thread of an agent. Its model has a stand-in of its own, `llm`."""

    def __init__(self, llm, model, is_async):
        self.llm, self.model, self.is_async = llm, model, is_async
        self.saver = InMemorySaver()

    def start(self, *middleware, **options):
        options.setdefault("checkpointer", self.saver)
        self.agent = create_agent(self.model, middleware=middleware, **options)

    async def run(self, given):
        return await done(
            (self.agent.ainvoke if self.is_async else self.agent.invoke)(given, THREAD)
        )

    async def say(self, *messages):
        return (await self.run({"messages": list(messages)}))["messages"][-1]

    @property
    def state(self):
        values = self.saver.get(THREAD)["channel_values"]
        texts = values.get("interfaze_attachments", {}).values()
        return str([values, *map(zlib.decompress, texts)])

    @property
    def sent(self):
        return str([request.body for request in self.llm.requests])


@pytest.fixture(params=["interfaze-sync", "interfaze-async", "openai-sync", "openai-async"])
async def chat(request, fake):
    # By default all ChatOpenAI objects share connections, which outlive each test's loop.
    with FakeInterfaze() as llm, DefaultHttpxClient() as for_sync:
        async with DefaultAsyncHttpxClient() as for_async:
            options = {"base_url": llm.base_url, "api_key": "key", "max_retries": 0}
            if request.param.startswith("openai"):
                model = ChatOpenAI(http_client=for_sync, http_async_client=for_async, **options)
            else:
                model = ChatInterfaze(**options)
            yield Chat(llm, model, request.param.endswith("async"))
