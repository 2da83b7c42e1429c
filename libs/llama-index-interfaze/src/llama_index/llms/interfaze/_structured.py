"""Structured output through `json_schema`. LlamaIndex's default would force a tool call."""

from collections.abc import AsyncGenerator, Generator, Iterator
from typing import Any, Generic, cast

from llama_index.core.base.llms.types import ChatResponse
from llama_index.core.instrumentation import get_dispatcher  # type: ignore[attr-defined]
from llama_index.core.instrumentation.events.llm import (
    LLMStructuredPredictEndEvent,
    LLMStructuredPredictStartEvent,
)
from llama_index.core.llms.function_calling import FunctionCallingLLM
from llama_index.core.program.utils import FlexibleModel
from llama_index.core.prompts import PromptTemplate
from llama_index.core.types import Model, PydanticProgramMode
from pydantic import BaseModel, Field, create_model

from interfaze_core import OutputSchema

from ._inbound import to_reply

dispatcher = get_dispatcher(__name__)


class StructuredOutput(FunctionCallingLLM):
    """The four methods behind `as_structured_llm` and `output_cls`.

    Any `pydantic_program_mode` but the default goes LlamaIndex's own way.
    """

    @dispatcher.span
    def structured_predict(
        self,
        output_cls: type[Model],
        prompt: PromptTemplate,
        llm_kwargs: dict[str, Any] | None = None,
        **prompt_args: Any,
    ) -> Model:
        """Return a validated object, or raise `GuardError` or `StructuredOutputError`."""
        if self.pydantic_program_mode != PydanticProgramMode.DEFAULT:
            output = super().structured_predict(output_cls, prompt, llm_kwargs, **prompt_args)
            return cast(Model, output)
        _send_start_event(output_cls, prompt, prompt_args)
        reader = _ObjectReader(output_cls, llm_kwargs)
        return reader.final_with_end_event(
            self.chat(self._get_messages(prompt, **prompt_args), **reader.kwargs)
        )

    @dispatcher.span
    async def astructured_predict(
        self,
        output_cls: type[Model],
        prompt: PromptTemplate,
        llm_kwargs: dict[str, Any] | None = None,
        **prompt_args: Any,
    ) -> Model:
        """Return a validated object, or raise `GuardError` or `StructuredOutputError`."""
        if self.pydantic_program_mode != PydanticProgramMode.DEFAULT:
            pending = super().astructured_predict(output_cls, prompt, llm_kwargs, **prompt_args)
            return cast(Model, await pending)
        _send_start_event(output_cls, prompt, prompt_args)
        reader = _ObjectReader(output_cls, llm_kwargs)
        return reader.final_with_end_event(
            await self.achat(self._get_messages(prompt, **prompt_args), **reader.kwargs)
        )

    def _structured_stream_call(
        self,
        output_cls: type[Model],
        prompt: PromptTemplate,
        llm_kwargs: dict[str, Any] | None = None,
        **prompt_args: Any,
    ) -> Generator[Any, None, None]:
        if self.pydantic_program_mode != PydanticProgramMode.DEFAULT:
            yield from super()._structured_stream_call(
                output_cls, prompt, llm_kwargs, **prompt_args
            )
            return
        reader = _ObjectReader(output_cls, llm_kwargs)
        for chunk in self.stream_chat(self._get_messages(prompt, **prompt_args), **reader.kwargs):
            yield from reader.partial(chunk)
        yield reader.final(chunk)

    async def _structured_astream_call(
        self,
        output_cls: type[Model],
        prompt: PromptTemplate,
        llm_kwargs: dict[str, Any] | None = None,
        **prompt_args: Any,
    ) -> AsyncGenerator[Any, None]:
        if self.pydantic_program_mode != PydanticProgramMode.DEFAULT:
            return await super()._structured_astream_call(
                output_cls, prompt, llm_kwargs, **prompt_args
            )
        reader = _ObjectReader(output_cls, llm_kwargs)
        chunks = await self.astream_chat(self._get_messages(prompt, **prompt_args), **reader.kwargs)

        async def objects() -> AsyncGenerator[Any, None]:
            async for chunk in chunks:
                for partial in reader.partial(chunk):
                    yield partial
            yield reader.final(chunk)

        return objects()


def _send_start_event(
    output_cls: type, prompt: PromptTemplate, prompt_args: dict[str, Any]
) -> None:
    dispatcher.event(
        LLMStructuredPredictStartEvent(
            output_cls=output_cls, template=prompt, template_args=prompt_args
        )
    )


def _flexible_model(model: type[BaseModel]) -> type[FlexibleModel]:
    """Like LlamaIndex's `create_flexible_model`, which forgets aliases."""
    fields: dict[str, Any] = {
        name: (Any, Field(None, validation_alias=field.validation_alias))
        for name, field in model.model_fields.items()
    }
    return create_model(f"Flexible{model.__name__}", __base__=FlexibleModel, **fields)


class _ObjectReader(Generic[Model]):
    def __init__(self, output_cls: type[Model], llm_kwargs: dict[str, Any] | None) -> None:
        self._output_cls = output_cls
        self._schema = OutputSchema(output_cls)
        self._previews = self._schema.previews(self._flexible_object)
        self._flexible: Any = None
        self.kwargs = {**(llm_kwargs or {}), "response_format": self._schema.response_format}

    def partial(self, chunk: ChatResponse) -> Iterator[Any]:
        if chunk.delta and (preview := self._previews.feed(chunk.delta)) is not None:
            yield preview

    def _flexible_object(self, value: Any) -> Any:
        self._flexible = self._flexible or _flexible_model(self._output_cls)
        return self._flexible.model_validate(value if isinstance(value, dict) else {"root": value})

    def final(self, response: ChatResponse) -> Model:
        output: Model = self._schema.parse(to_reply(response))
        return output

    def final_with_end_event(self, response: ChatResponse) -> Model:
        output = self.final(response)
        dispatcher.event(LLMStructuredPredictEndEvent(output=output))
        return output
