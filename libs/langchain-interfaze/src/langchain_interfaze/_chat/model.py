"""The chat model."""

import json
from collections import Counter
from collections.abc import AsyncIterator, Callable, Iterator, Sequence
from contextlib import closing
from typing import Any, Literal

from langchain_core.callbacks import AsyncCallbackManagerForLLMRun, CallbackManagerForLLMRun
from langchain_core.language_models import LanguageModelInput
from langchain_core.messages import AIMessage, BaseMessage, convert_to_messages
from langchain_core.outputs import ChatGenerationChunk, ChatResult
from langchain_core.prompt_values import ChatPromptValue, PromptValue
from langchain_core.runnables import Runnable
from langchain_core.tools import BaseTool

from interfaze_core import InvalidInputError, OutputSchema, ReplyDone

from . import blocks, tokens
from .binding import Binding, with_secret_headers
from .evidence import FULL_PRECONTEXT
from .generation import Generating
from .outbound import to_core_messages, with_image_types
from .run import NO_CALL_IS_A_MESSAGE, ModelCall
from .schemas import to_output_schema, to_response_format, to_tool, to_traced_schema
from .settings import ERRORS_ARE_KEPT
from .structured import StructuredParser

ToolLike = dict[str, Any] | type | Callable[..., Any] | BaseTool

blocks.register()


class ChatInterfaze(Generating):
    """Interfaze as a LangChain chat model, and a drop-in for `ChatOpenAI`.

    It takes the fields of `interfaze_core.Settings`, `precontext`, and all of `ChatOpenAI`'s
    arguments. `.content` is the answer alone. Reasoning and precontext are in `additional_kwargs`
    as they arrive, and whole in `response_metadata`.

    ```python
    model = ChatInterfaze(reasoning_effort="low")  # reads INTERFAZE_API_KEY
    message = model.invoke("Why is the sky blue?")
    ```
    """

    __module__ = "langchain_interfaze"  # The path that pickles name.

    def bind(self, **kwargs: Any) -> Binding:  # type: ignore[override]
        """Return the model with arguments for every call, such as `task` or `guard`."""
        return Binding(bound=self, kwargs=with_secret_headers(kwargs), config={})

    # These would return LangChain's own binding.

    def with_config(self, *args: Any, **kwargs: Any) -> Runnable[LanguageModelInput, AIMessage]:
        """Return the model with a config for every call."""
        return self.bind().with_config(*args, **kwargs)

    def with_listeners(self, **listeners: Any) -> Runnable[LanguageModelInput, AIMessage]:
        """Return the model with `on_start`, `on_end` or `on_error` listeners."""
        return self.bind().with_listeners(**listeners)

    def with_types(self, **types: Any) -> Runnable[LanguageModelInput, AIMessage]:
        """Return the model with an `input_type` or `output_type`."""
        return self.bind().with_types(**types)

    def bind_tools(
        self,
        tools: Sequence[ToolLike],
        *,
        tool_choice: dict[str, Any] | str | bool | None = None,
        strict: bool | None = None,
        parallel_tool_calls: bool | None = None,
        response_format: dict[str, Any] | type | None = None,
        **kwargs: Any,
    ) -> Runnable[LanguageModelInput, AIMessage]:
        """Give the model tools.

        Args:
            tools: Anything that `convert_to_openai_tool` takes.
            tool_choice: `"auto"`, `"none"`, `"any"` or `"required"`, or a tool's name. The last
                three end in a call, a `ModelRefusalError` or a `ToolCallError`, never in prose.
            strict: Marks the tools' schemas as strict.
            parallel_tool_calls: Passed on to the service, which may ignore it.
            response_format: A schema for an answer that is not a tool call. With a Pydantic
                model, the object is in `additional_kwargs["parsed"]`.
            **kwargs: More arguments to bind.
        """
        if response_format and (strict is False or not isinstance(response_format, type)):
            response_format = to_response_format(response_format, strict=strict)
        if tool_choice is True:
            tool_choice = "required"
        optional = {
            "tool_choice": tool_choice or None,
            "parallel_tool_calls": parallel_tool_calls,
            "response_format": response_format,
        }
        return self.bind(
            tools=[to_tool(tool, strict=strict) for tool in tools],
            **{name: value for name, value in optional.items() if value is not None},
            **kwargs,
        )

    def with_structured_output(
        self,
        schema: dict[str, Any] | type | None = None,
        *,
        method: Literal["json_schema", "json_mode", "function_calling"] = "json_schema",
        include_raw: bool = False,
        strict: bool | None = None,
        tools: Sequence[ToolLike] | None = None,
        include_evidence: bool = False,
        **kwargs: Any,
    ) -> Runnable[LanguageModelInput, Any]:
        """Return a runnable that gives validated objects.

        A guard's block raises `ModelRefusalError`, and any other bad answer raises
        `OutputParserException`. Cut-off JSON is never repaired.

        Args:
            schema: A Pydantic model or dataclass, for instances; a TypedDict or JSON Schema, for
                dicts. Only `"json_mode"` works without one.
            method: `"json_mode"` does not send the schema, so describe it in the prompt.
                `"function_calling"` streams no partial objects.
            include_raw: Give `raw`, `parsed` and `parsing_error`, and never raise for an answer.
            strict: Marks the schema as strict. The default does so for Pydantic models.
            tools: Tools that the model may call in place of answering. `parsed` is then `None`.
            include_evidence: Give what `include_raw` does, and `evidence`: for each field's path,
                where its value stands in the document. See `interfaze_core.results.ground`.
            **kwargs: More arguments to bind.
        """
        output = _output_schema(schema, method, strict=strict)
        described = output.response_format["json_schema"]
        function = {"name": described["name"], "parameters": described["schema"]}
        traced = to_traced_schema(schema, output)
        bound: dict[str, Any] = {
            "ls_structured_output_format": {
                "kwargs": {"method": method, "strict": strict},
                "schema": traced,
            }
        }
        if method == "function_calling":
            tools = [function]
            added = {"tool_choice": function["name"], "parallel_tool_calls": False}
            bound |= {NO_CALL_IS_A_MESSAGE: True, **self._without_disabled(added)}
        elif method == "json_mode":
            bound["response_format"] = {"type": "json_object"}
        else:
            bound["response_format"] = output.response_format
        if include_evidence:
            bound[FULL_PRECONTEXT] = include_raw = True
        if include_raw:
            bound[ERRORS_ARE_KEPT] = True
        if tools:
            bound["tools"] = [to_tool(tool, strict=strict) for tool in tools]
        return self.bind(**bound | kwargs) | StructuredParser(
            output=output,
            model_class=schema if isinstance(schema, type) else None,
            tool_name=function["name"] if method == "function_calling" else None,
            include_raw=include_raw,
            include_evidence=include_evidence,
        )

    def get_token_ids(self, text: str) -> list[int]:
        """Return one number for each estimated token. They are not the service's own ids."""
        return (self.custom_get_token_ids or tokens.token_ids)(text)

    def get_num_tokens(self, text: str) -> int:
        """Estimate a text's tokens, offline."""
        if self.custom_get_token_ids:
            return len(self.get_token_ids(text))
        return tokens.count_text(text)

    def get_num_tokens_from_messages(
        self,
        messages: Sequence[BaseMessage],
        tools: Sequence[ToolLike] | None = None,
        *,
        allow_fetching_images: bool = False,
    ) -> int:
        """Estimate a request's tokens, offline. Media has a flat price, and is never fetched."""
        described = [json.dumps(to_tool(tool, strict=None)) for tool in tools or ()]
        turns = to_core_messages(convert_to_messages(messages))
        in_messages = tokens.count_messages(turns, self.get_num_tokens)
        return in_messages + sum(map(self.get_num_tokens, described))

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
        with ModelCall(self, messages, stop, kwargs) as run:
            run.finish(run.call(stream=False).reply())
        return run.result()

    async def _agenerate(
        self,
        messages: list[BaseMessage],
        stop: list[str] | None = None,
        run_manager: AsyncCallbackManagerForLLMRun | None = None,
        **kwargs: Any,
    ) -> ChatResult:
        with ModelCall(self, messages, stop, kwargs) as run:
            call = await run.acall(stream=False)
            await run.afinish(await call.areply())
        return run.result()

    def _stream(
        self,
        messages: list[BaseMessage],
        stop: list[str] | None = None,
        run_manager: CallbackManagerForLLMRun | None = None,
        **kwargs: Any,
    ) -> Iterator[ChatGenerationChunk]:
        with (
            ModelCall(self, messages, stop, kwargs) as run,
            closing(run.call(stream=True).events()) as events,
        ):
            for event in events:
                if isinstance(event, ReplyDone):
                    run.finish(event.reply)
                yield from run.chunks(event)
        yield from run.unsent_chunks()

    async def _astream(
        self,
        messages: list[BaseMessage],
        stop: list[str] | None = None,
        run_manager: AsyncCallbackManagerForLLMRun | None = None,
        **kwargs: Any,
    ) -> AsyncIterator[ChatGenerationChunk]:
        with ModelCall(self, messages, stop, kwargs) as run:
            call = await run.acall(stream=True)
            async for event in call.aevents():
                if isinstance(event, ReplyDone):
                    await run.afinish(event.reply)
                for chunk in run.chunks(event):
                    yield chunk
        for chunk in run.unsent_chunks():
            yield chunk

    def _combine_llm_outputs(self, llm_outputs: list[dict[str, Any] | None], /) -> dict[str, Any]:
        total: Counter[str] = Counter()
        for output in filter(None, llm_outputs):
            for name, count in output.get("token_usage", {}).items():
                if isinstance(count, int):
                    total[name] += count
        return {"token_usage": dict(total), "model_name": self.model}

    def _without_disabled(self, params: dict[str, Any]) -> dict[str, Any]:
        """As in `ChatOpenAI`, a parameter is disabled for the values listed, or else for all."""
        kept = dict(params)
        for name, values in (self.disabled_params or {}).items():
            if name in kept and (not values or kept[name] in values):
                del kept[name]
        return kept


def _output_schema(schema: Any, method: str, *, strict: bool | None) -> OutputSchema:
    if method not in ("json_schema", "json_mode", "function_calling"):
        raise InvalidInputError(
            f"Unknown method {method!r}. Choose json_schema, json_mode or function_calling."
        )
    if schema is not None:
        return to_output_schema(schema, strict=strict)
    if method != "json_mode":
        raise InvalidInputError(f"method={method!r} needs a schema. Only json_mode does not.")
    return OutputSchema({})
