"""The LLM."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, Unpack

from llama_index.core.base.llms.types import (
    ChatMessage,
    ChatResponse,
    ChatResponseAsyncGen,
    ChatResponseGen,
    CompletionResponse,
    CompletionResponseAsyncGen,
    CompletionResponseGen,
    ToolCallBlock,
)
from llama_index.core.llms.callbacks import llm_chat_callback, llm_completion_callback
from llama_index.core.llms.llm import ToolSelection
from llama_index.core.llms.structured_llm import StructuredLLM
from llama_index.core.prompts import BasePromptTemplate
from llama_index.core.tools.types import BaseTool
from pydantic import BaseModel

from interfaze_core import ToolCallError

from ._inbound import to_completion, to_reply
from ._options import LLMOptions
from ._run import LLMCall, PromptMessages
from ._secrets import hiding_secrets
from ._settings import LLMSettings
from ._structured import StructuredOutput
from ._structured_llm import StructuredInterfaze


@hiding_secrets
class Interfaze(LLMSettings, StructuredOutput):
    """Interfaze as a LlamaIndex LLM.

    It takes the fields of `interfaze_core.Settings`, and the arguments of `OpenAI` and
    `OpenAILike`. Reasoning, precontext and `vcache` are in a response's `additional_kwargs`, and
    usage is in `raw["usage"]`. Use `capture` to get them from an engine.

    ```python
    llm = Interfaze(reasoning_effort="low")  # reads INTERFAZE_API_KEY
    response = llm.complete("Why is the sky blue?")
    ```
    """

    __module__ = "llama_index.llms.interfaze"  # The path that pickles name.

    if TYPE_CHECKING:
        # `model` is among the keywords too, and a name may stand only once.
        def __init__(self, model: str | None = None, /, **settings: Unpack[LLMOptions]) -> None: ...

    else:

        def __init__(self, model: str | None = None, **settings: Unpack[LLMOptions]) -> None:
            super().__init__(**settings if model is None else {"model": model, **settings})

    # Each public method is decorated once, over undecorated ones, so callbacks see a call once.

    @llm_chat_callback()
    def chat(self, messages: Sequence[ChatMessage], **kwargs: Any) -> ChatResponse:
        """Answer a conversation."""
        return LLMCall(self, messages, kwargs).response()

    @llm_chat_callback()
    async def achat(self, messages: Sequence[ChatMessage], **kwargs: Any) -> ChatResponse:
        """Answer a conversation."""
        return await LLMCall(self, messages, kwargs).aresponse()

    @llm_chat_callback()
    def stream_chat(self, messages: Sequence[ChatMessage], **kwargs: Any) -> ChatResponseGen:
        """Answer a conversation in chunks, of which the last holds everything."""
        return LLMCall(self, messages, kwargs, stream=True).chunks()

    @llm_chat_callback()
    async def astream_chat(
        self, messages: Sequence[ChatMessage], **kwargs: Any
    ) -> ChatResponseAsyncGen:
        """Answer a conversation in chunks, of which the last holds everything."""
        return LLMCall(self, messages, kwargs, stream=True).achunks()

    @llm_completion_callback()
    def complete(self, prompt: str, formatted: bool = False, **kwargs: Any) -> CompletionResponse:
        """Answer a prompt."""
        return to_completion(LLMCall(self, [ChatMessage(prompt)], kwargs).response())

    @llm_completion_callback()
    async def acomplete(
        self, prompt: str, formatted: bool = False, **kwargs: Any
    ) -> CompletionResponse:
        """Answer a prompt."""
        return to_completion(await LLMCall(self, [ChatMessage(prompt)], kwargs).aresponse())

    @llm_completion_callback()
    def stream_complete(
        self, prompt: str, formatted: bool = False, **kwargs: Any
    ) -> CompletionResponseGen:
        """Answer a prompt in chunks, of which the last holds everything."""
        return (
            to_completion(chunk)
            for chunk in LLMCall(self, [ChatMessage(prompt)], kwargs, stream=True).chunks()
        )

    @llm_completion_callback()
    async def astream_complete(
        self, prompt: str, formatted: bool = False, **kwargs: Any
    ) -> CompletionResponseAsyncGen:
        """Answer a prompt in chunks, of which the last holds everything."""
        return (
            to_completion(chunk)
            async for chunk in LLMCall(self, [ChatMessage(prompt)], kwargs, stream=True).achunks()
        )

    def as_structured_llm(self, output_cls: type[BaseModel], **kwargs: Any) -> StructuredLLM:
        """Return an LLM whose every answer is an `output_cls`."""
        kwargs.setdefault("callback_manager", self.callback_manager)
        return StructuredInterfaze(llm=self, output_cls=output_cls, **kwargs)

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
            to_reply(response).raise_if_blocked()
            raise ToolCallError(f"Expected a tool call, but got: {response.message.content!r:.200}")
        return selections

    def _get_messages(self, prompt: BasePromptTemplate, **prompt_args: Any) -> list[ChatMessage]:
        return PromptMessages(super()._get_messages(prompt, **prompt_args))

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
        strict = kwargs.pop("strict", self.strict)
        specs = [_tool_spec(tool, strict=strict) for tool in tools]
        choice = kwargs.pop("tool_choice", None)
        if tool_required and not choice:
            choice = "required"
        if choice and specs:
            kwargs["tool_choice"] = choice
        return {
            "messages": messages,
            "tools": specs,
            "parallel_tool_calls": allow_parallel_tool_calls,
            **kwargs,
        }


def _tool_spec(tool: BaseTool, *, strict: bool) -> dict[str, Any]:
    spec = tool.metadata.to_openai_tool(skip_length_check=True)
    if strict:
        spec["function"]["strict"] = True
        spec["function"]["parameters"]["additionalProperties"] = False
    return spec
