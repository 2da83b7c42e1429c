"""The chat model."""

from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from contextlib import aclosing, closing
from importlib.metadata import version
from typing import Any, Self

from langchain_core.callbacks import AsyncCallbackManagerForLLMRun, CallbackManagerForLLMRun
from langchain_core.language_models import BaseChatModel, LanguageModelInput
from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.outputs import ChatGeneration, ChatGenerationChunk, ChatResult
from langchain_core.prompt_values import ChatPromptValue, PromptValue
from langchain_core.runnables import Runnable
from langchain_core.tools import BaseTool
from langchain_core.utils.function_calling import convert_to_openai_tool
from pydantic import model_validator

from interfaze_core import Call, Reply, Settings

from .._errors import as_model_errors
from . import blocks
from .inbound import PROVIDER, MessageBuilder
from .outbound import to_core_messages, with_image_types

_VERSION = version("langchain-interfaze")
blocks.register()


class ChatInterfaze(Settings, BaseChatModel):
    """Interfaze as a LangChain chat model."""

    @model_validator(mode="after")
    def _record_version(self) -> Self:
        self._add_version("langchain-interfaze", _VERSION)
        return self

    @property
    def _llm_type(self) -> str:
        return f"{PROVIDER}-chat"

    def bind_tools(
        self,
        tools: Sequence[dict[str, Any] | type | Callable[..., Any] | BaseTool],
        *,
        strict: bool | None = None,
        **kwargs: Any,
    ) -> Runnable[LanguageModelInput, AIMessage]:
        """Give the model tools."""
        return self.bind(
            tools=[convert_to_openai_tool(tool, strict=strict) for tool in tools], **kwargs
        )

    def _convert_input(self, model_input: LanguageModelInput) -> PromptValue:
        prompt = super()._convert_input(model_input)
        if not isinstance(prompt, ChatPromptValue):
            return prompt
        return prompt.model_copy(update={"messages": list(map(with_image_types, prompt.messages))})

    def _generate(
        self,
        messages: list[BaseMessage],
        stop: list[str] | None = None,
        run_manager: CallbackManagerForLLMRun | None = None,
        **kwargs: Any,
    ) -> ChatResult:
        builder = self._builder(kwargs)
        with as_model_errors(builder.message):
            return _result(builder, self._new_call(messages, stop, kwargs, stream=False).reply())

    async def _agenerate(
        self,
        messages: list[BaseMessage],
        stop: list[str] | None = None,
        run_manager: AsyncCallbackManagerForLLMRun | None = None,
        **kwargs: Any,
    ) -> ChatResult:
        builder = self._builder(kwargs)
        with as_model_errors(builder.message):
            call = self._new_call(messages, stop, kwargs, stream=False)
            return _result(builder, await call.areply())

    def _stream(
        self,
        messages: list[BaseMessage],
        stop: list[str] | None = None,
        run_manager: CallbackManagerForLLMRun | None = None,
        **kwargs: Any,
    ) -> Iterator[ChatGenerationChunk]:
        builder = self._builder(kwargs)
        with as_model_errors(builder.message):
            call = self._new_call(messages, stop, kwargs, stream=True)
            with closing(call.events()) as events:
                for event in events:
                    yield from builder.chunks(event)

    async def _astream(
        self,
        messages: list[BaseMessage],
        stop: list[str] | None = None,
        run_manager: AsyncCallbackManagerForLLMRun | None = None,
        **kwargs: Any,
    ) -> AsyncIterator[ChatGenerationChunk]:
        builder = self._builder(kwargs)
        with as_model_errors(builder.message):
            call = self._new_call(messages, stop, kwargs, stream=True)
            async with aclosing(call.aevents()) as events:
                async for event in events:
                    for chunk in builder.chunks(event):
                        yield chunk

    def _builder(self, kwargs: dict[str, Any]) -> MessageBuilder:
        return MessageBuilder(list, False)

    def _new_call(
        self,
        messages: list[BaseMessage],
        stop: list[str] | None,
        kwargs: dict[str, Any],
        *,
        stream: bool,
    ) -> Call:
        options = {"stop": stop, **kwargs}
        options.pop("stream", None)
        return Call(self, to_core_messages(messages), options, stream=stream)


def _result(builder: MessageBuilder, reply: Reply) -> ChatResult:
    return ChatResult(generations=[ChatGeneration(message=builder.message(reply))])
