"""The LLM."""

from collections.abc import Mapping, Sequence
from contextlib import aclosing, closing
from typing import Any, ClassVar

from llama_index.core.base.llms.types import (
    ChatMessage,
    ChatResponse,
    ChatResponseAsyncGen,
    ChatResponseGen,
    CompletionResponse,
    CompletionResponseAsyncGen,
    CompletionResponseGen,
    LLMMetadata,
    ToolCallBlock,
)
from llama_index.core.llms.callbacks import llm_chat_callback, llm_completion_callback
from llama_index.core.llms.function_calling import FunctionCallingLLM
from llama_index.core.llms.llm import ToolSelection
from llama_index.core.tools.types import BaseTool

from interfaze_core import Call, Reply, Settings, ToolCallError, model_info

from ._inbound import ResponseStream, to_completion, to_response
from ._outbound import to_core_messages


class Interfaze(Settings, FunctionCallingLLM):
    """Interfaze as a LlamaIndex LLM."""

    _aliases: ClassVar[Mapping[str, str]] = {"api_base": "base_url"}

    @classmethod
    def class_name(cls) -> str:
        """Return the name under which the LLM is serialized."""
        return "Interfaze_LLM"

    @property
    def metadata(self) -> LLMMetadata:
        """The model's limits and abilities."""
        return LLMMetadata(
            context_window=model_info(self.model).context_window,
            num_output=self.max_tokens or 4096,
            is_chat_model=True,
            is_function_calling_model=True,
            model_name=self.model,
        )

    # Each public method is decorated once, over undecorated ones, so callbacks see a call once.

    @llm_chat_callback()
    def chat(self, messages: Sequence[ChatMessage], **kwargs: Any) -> ChatResponse:
        """Answer a conversation."""
        return to_response(self._reply(messages, kwargs))

    @llm_chat_callback()
    async def achat(self, messages: Sequence[ChatMessage], **kwargs: Any) -> ChatResponse:
        """Answer a conversation."""
        return to_response(await self._areply(messages, kwargs))

    @llm_chat_callback()
    def stream_chat(self, messages: Sequence[ChatMessage], **kwargs: Any) -> ChatResponseGen:
        """Answer a conversation in chunks, of which the last holds everything."""
        return self._chunks(messages, kwargs)

    @llm_chat_callback()
    async def astream_chat(
        self, messages: Sequence[ChatMessage], **kwargs: Any
    ) -> ChatResponseAsyncGen:
        """Answer a conversation in chunks, of which the last holds everything."""
        return self._achunks(messages, kwargs)

    @llm_completion_callback()
    def complete(self, prompt: str, formatted: bool = False, **kwargs: Any) -> CompletionResponse:
        """Answer a prompt."""
        return to_completion(to_response(self._reply([ChatMessage(prompt)], kwargs)))

    @llm_completion_callback()
    async def acomplete(
        self, prompt: str, formatted: bool = False, **kwargs: Any
    ) -> CompletionResponse:
        """Answer a prompt."""
        return to_completion(to_response(await self._areply([ChatMessage(prompt)], kwargs)))

    @llm_completion_callback()
    def stream_complete(
        self, prompt: str, formatted: bool = False, **kwargs: Any
    ) -> CompletionResponseGen:
        """Answer a prompt in chunks, of which the last holds everything."""
        return (to_completion(chunk) for chunk in self._chunks([ChatMessage(prompt)], kwargs))

    @llm_completion_callback()
    async def astream_complete(
        self, prompt: str, formatted: bool = False, **kwargs: Any
    ) -> CompletionResponseAsyncGen:
        """Answer a prompt in chunks, of which the last holds everything."""
        return (
            to_completion(chunk) async for chunk in self._achunks([ChatMessage(prompt)], kwargs)
        )

    def get_tool_calls_from_response(
        self, response: ChatResponse, error_on_no_tool_call: bool = True, **kwargs: Any
    ) -> list[ToolSelection]:
        """Return a response's tool calls. One with broken arguments is an error, never run."""
        selections = []
        for block in response.message.blocks:
            if not isinstance(block, ToolCallBlock):
                continue
            if isinstance(block.tool_kwargs, str):
                raise ToolCallError(
                    f"The arguments for {block.tool_name} are cut off or are not a JSON object: "
                    f"{block.tool_kwargs[:200]}"
                )
            selections.append(
                ToolSelection(
                    tool_id=block.tool_call_id or "",
                    tool_name=block.tool_name,
                    tool_kwargs=block.tool_kwargs,
                )
            )
        if error_on_no_tool_call and not selections:
            raise ToolCallError(f"Expected a tool call, but got: {response.message.content!r:.200}")
        return selections

    def _prepare_chat_with_tools(
        self,
        tools: Sequence[BaseTool],
        user_msg: str | ChatMessage | None = None,
        chat_history: list[ChatMessage] | None = None,
        verbose: bool = False,
        allow_parallel_tool_calls: bool = False,
        tool_required: bool = False,
        **kwargs: Any,
    ) -> dict[str, Any]:
        messages = list(chat_history or ())
        if user_msg is not None:
            messages.append(ChatMessage(user_msg) if isinstance(user_msg, str) else user_msg)
        return {
            "messages": messages,
            "tools": [tool.metadata.to_openai_tool(skip_length_check=True) for tool in tools],
            **kwargs,
        }

    def _new_call(
        self, messages: Sequence[ChatMessage], kwargs: dict[str, Any], *, stream: bool
    ) -> Call:
        return Call(self, to_core_messages(messages), kwargs, stream=stream)

    def _reply(self, messages: Sequence[ChatMessage], kwargs: dict[str, Any]) -> Reply:
        return self._new_call(messages, kwargs, stream=False).reply()

    async def _areply(self, messages: Sequence[ChatMessage], kwargs: dict[str, Any]) -> Reply:
        return await self._new_call(messages, kwargs, stream=False).areply()

    def _chunks(self, messages: Sequence[ChatMessage], kwargs: dict[str, Any]) -> ChatResponseGen:
        call, stream = self._new_call(messages, kwargs, stream=True), ResponseStream()

        def chunks() -> ChatResponseGen:
            with closing(call.events()) as events:
                for event in events:
                    if chunk := stream.chunk(event):
                        yield chunk

        return chunks()

    def _achunks(
        self, messages: Sequence[ChatMessage], kwargs: dict[str, Any]
    ) -> ChatResponseAsyncGen:
        call, stream = self._new_call(messages, kwargs, stream=True), ResponseStream()

        async def chunks() -> ChatResponseAsyncGen:
            async with aclosing(call.aevents()) as events:
                async for event in events:
                    if chunk := stream.chunk(event):
                        yield chunk

        return chunks()
