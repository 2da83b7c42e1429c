"""LlamaIndex's LLMs."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from llama_index.core import PromptTemplate
from llama_index.core.llms import LLM, ChatMessage, ChatResponse, MockLLM
from llama_index.core.llms.callbacks import llm_chat_callback
from llama_index.llms.interfaze import Interfaze
from llama_index.llms.openai_like import OpenAILike

from . import MODEL, WORD, Items, Job, turns
from .floor import Floor


class BareLLM(MockLLM):
    floor: Any = None

    @llm_chat_callback()
    def chat(self, messages: Sequence[ChatMessage], **kwargs: Any) -> ChatResponse:
        text = self.floor.whole(_dicts(messages))["choices"][0]["message"]["content"]
        return ChatResponse(message=ChatMessage(text, role="assistant"))

    @llm_chat_callback()
    def stream_chat(self, messages: Sequence[ChatMessage], **kwargs: Any) -> Iterator[ChatResponse]:
        text = ""
        for delta in self.floor.deltas(_dicts(messages)):
            text += delta
            yield ChatResponse(message=ChatMessage(text, role="assistant"), delta=delta)


def _dicts(messages: Sequence[ChatMessage]) -> list[dict[str, Any]]:
    return [{"role": message.role.value, "content": message.blocks[0].text} for message in messages]


def model(contender: str, url: str) -> LLM:
    if contender == "floor":
        llm = BareLLM()
        llm.floor = Floor(url)
        return llm
    kind = {"ours": Interfaze, "stock": OpenAILike}[contender]
    return kind(model=MODEL, api_base=url, api_key="unused", is_chat_model=True)


def stream(llm: LLM, size: int) -> Job:
    def job() -> None:
        chunks = llm.stream_chat([ChatMessage(f"words {size}")])
        assert "".join(chunk.delta for chunk in chunks) == WORD * size

    return job


def history(llm: LLM, size: int) -> Job:
    messages = [ChatMessage(text, role=role) for role, text in turns(size)]

    def job() -> None:
        assert llm.chat(messages).message.content == WORD

    return job


def growth(kind: str) -> Callable[[Any, int], Job]:
    def workload(llm: LLM, size: int) -> Job:
        prompt = f"{kind} {size}"

        def job() -> None:
            if kind == "object":
                objects = llm.stream_structured_predict(Items, PromptTemplate(prompt))
                assert deque(objects, maxlen=1)[0].items
            else:
                chunks = llm.stream_chat([ChatMessage(prompt)])
                assert deque(chunks, maxlen=1)[0].additional_kwargs["finish_reason"]

        return job

    return workload
