"""LangChain's chat models."""

import asyncio
import base64
import random
from collections import deque
from collections.abc import Callable, Iterator
from typing import Any

from langchain_core.language_models import BaseChatModel
from langchain_core.messages import (
    AIMessage,
    AIMessageChunk,
    BaseMessage,
    HumanMessage,
    convert_to_messages,
)
from langchain_core.outputs import ChatGeneration, ChatGenerationChunk, ChatResult

from ..chat_classes import chat_class
from . import MODEL, WORD, Items, Job, turns
from .floor import Floor


class BareModel(BaseChatModel):
    floor: Any

    @property
    def _llm_type(self) -> str:
        return "bare"

    def _generate(self, messages: list[BaseMessage], *_: Any, **__: Any) -> ChatResult:
        reply = self.floor.whole(_dicts(messages))
        extras = {"precontext": reply.get("precontext")}
        message = AIMessage(reply["choices"][0]["message"]["content"], response_metadata=extras)
        return ChatResult(generations=[ChatGeneration(message=message)])

    def _stream(
        self, messages: list[BaseMessage], *_: Any, **__: Any
    ) -> Iterator[ChatGenerationChunk]:
        for delta in self.floor.deltas(_dicts(messages)):
            yield ChatGenerationChunk(message=AIMessageChunk(content=delta, id=None))


def _dicts(messages: list[BaseMessage]) -> list[dict[str, Any]]:
    roles = {"human": "user", "ai": "assistant"}
    return [{"role": roles[message.type], "content": message.content} for message in messages]


def model(contender: str, url: str) -> BaseChatModel:
    if contender == "floor":
        return BareModel(floor=Floor(url))
    return chat_class(contender)(model=MODEL, base_url=url, api_key="unused")


def _invoking(chat: BaseChatModel, messages: list[BaseMessage]) -> Job:
    def job() -> None:
        assert chat.invoke(messages).content.strip() == WORD.strip()

    return job


def stream(chat: BaseChatModel, size: int) -> Job:
    def job() -> None:
        text = "".join(chunk.content for chunk in chat.stream(f"words {size}"))
        assert text.strip() == (WORD * size).strip()

    return job


def history(chat: BaseChatModel, size: int) -> Job:
    return _invoking(chat, convert_to_messages(turns(size)))


def one_line(chat: BaseChatModel, size: int) -> Job:
    return _invoking(chat, [HumanMessage(f"words {size}")])


def ocr(chat: BaseChatModel, size: int) -> Job:
    return _invoking(chat, [HumanMessage(f"ocr {size}")])


def file(chat: BaseChatModel, size: int) -> Job:
    data = base64.b64encode(b"%PDF-1.4\n" + random.Random(0).randbytes(size - 9)).decode()
    block = {"type": "file", "base64": data, "mime_type": "application/pdf", "filename": "a.pdf"}
    return _invoking(chat, [HumanMessage([{"type": "text", "text": "words 1"}, block])])


_runner = asyncio.Runner()  # One loop for all rounds, as in a server.


def together(chat: BaseChatModel, size: int) -> Job:
    async def one() -> None:
        text = "".join([chunk.content async for chunk in chat.astream(f"together {size}")])
        assert text.strip() == (WORD * 20).strip()

    async def many() -> None:
        await asyncio.gather(*(one() for _ in range(size)))

    return lambda: _runner.run(many())


def growth(kind: str) -> Callable[[Any, int], Job]:
    def workload(chat: BaseChatModel, size: int) -> Job:
        runnable = chat.with_structured_output(Items) if kind == "object" else chat

        def job() -> None:
            (last,) = deque(runnable.stream(f"{kind} {size}"), maxlen=1)
            assert last.items if kind == "object" else last.response_metadata["finish_reason"]

        return job

    return workload
