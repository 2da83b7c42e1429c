"""What `as_structured_llm` returns."""

from collections.abc import Sequence
from typing import Any, Self

from llama_index.core.base.llms.types import (
    ChatMessage,
    ChatResponse,
    ChatResponseAsyncGen,
    ChatResponseGen,
    CompletionResponse,
    CompletionResponseAsyncGen,
    CompletionResponseGen,
)
from llama_index.core.llms import LLM
from llama_index.core.llms.structured_llm import StructuredLLM
from llama_index.core.prompts import ChatPromptTemplate
from pydantic import BaseModel

from interfaze_core import OutputSchema

from ._inbound import to_completion
from ._secrets import hiding_secrets


@hiding_secrets
class StructuredInterfaze(StructuredLLM):
    """Leaves callbacks to the inner LLM. LlamaIndex's wrapper has each call counted twice."""

    def chat(self, messages: Sequence[ChatMessage], **kwargs: Any) -> ChatResponse:
        """Answer with an object, which is in `raw`."""
        return _response(self._inner().structured_predict(*self._arguments(messages, kwargs)))

    async def achat(self, messages: Sequence[ChatMessage], **kwargs: Any) -> ChatResponse:
        """Answer with an object, which is in `raw`."""
        return _response(
            await self._inner().astructured_predict(*self._arguments(messages, kwargs))
        )

    def stream_chat(self, messages: Sequence[ChatMessage], **kwargs: Any) -> ChatResponseGen:
        """Answer with growing objects, of which the last is validated."""
        objects = self._inner().stream_structured_predict(*self._arguments(messages, kwargs))
        return (self._chunk(output) for output in objects)

    async def astream_chat(
        self, messages: Sequence[ChatMessage], **kwargs: Any
    ) -> ChatResponseAsyncGen:
        """Answer with growing objects, of which the last is validated."""
        objects = await self._inner().astream_structured_predict(*self._arguments(messages, kwargs))
        return (self._chunk(output) async for output in objects)

    def complete(self, prompt: str, formatted: bool = False, **kwargs: Any) -> CompletionResponse:
        """Like `chat`."""
        return to_completion(self.chat([ChatMessage(prompt)], **kwargs))

    async def acomplete(
        self, prompt: str, formatted: bool = False, **kwargs: Any
    ) -> CompletionResponse:
        """Like `achat`."""
        return to_completion(await self.achat([ChatMessage(prompt)], **kwargs))

    def stream_complete(
        self, prompt: str, formatted: bool = False, **kwargs: Any
    ) -> CompletionResponseGen:
        """Like `stream_chat`."""
        return (to_completion(chunk) for chunk in self.stream_chat([ChatMessage(prompt)], **kwargs))

    async def astream_complete(
        self, prompt: str, formatted: bool = False, **kwargs: Any
    ) -> CompletionResponseAsyncGen:
        """Like `astream_chat`."""
        chunks = await self.astream_chat([ChatMessage(prompt)], **kwargs)
        return (to_completion(chunk) async for chunk in chunks)

    def __reduce__(self) -> tuple[Any, ...]:
        # By the public way to this class, so that a pickle does not name it.
        return self.llm.as_structured_llm, (self.output_cls,), self.__getstate__()

    def __getstate__(self) -> dict[str, Any]:
        # LlamaIndex deletes what it cannot pickle from the object itself, so it gets a copy.
        return StructuredLLM.__getstate__(self.model_copy())

    def __deepcopy__(self, memo: dict[int, Any] | None = None) -> Self:
        shared = {id(live): live for live in (self.callback_manager, self.rate_limiter)}
        return super().__deepcopy__(shared | (memo or {}))

    def _chunk(self, output: BaseModel) -> ChatResponse:
        # Engines join the deltas, so the validated object is the only one.
        chunk = _response(output)
        chunk.delta = chunk.message.content if isinstance(output, self.output_cls) else ""
        return chunk

    def _inner(self) -> LLM:
        # An engine gives its callback manager to the LLM that it sees, which is this wrapper.
        own: dict[str, Any] = {"rate_limiter": self.rate_limiter} if self.rate_limiter else {}
        if (
            self.callback_manager.handlers
            and self.callback_manager is not self.llm.callback_manager
        ):
            own["callback_manager"] = self.callback_manager
        return self.llm.model_copy(update=own) if own else self.llm

    def _arguments(
        self, messages: Sequence[ChatMessage], kwargs: dict[str, Any]
    ) -> tuple[type[BaseModel], ChatPromptTemplate, dict[str, Any]]:
        return self.output_cls, ChatPromptTemplate(message_templates=list(messages)), kwargs


def _response(output: BaseModel) -> ChatResponse:
    return ChatResponse(
        message=ChatMessage(OutputSchema.dump(output), role="assistant"), raw=output
    )
