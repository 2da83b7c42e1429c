"""Makes OpenAI's stream events, by giving its `ChatCompletionStreamState` clean chunks."""

from __future__ import annotations

import copy
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

import openai
import pydantic
from openai.lib.streaming.chat import ChatCompletionStreamEvent, ChatCompletionStreamState
from openai.types.chat import ChatCompletionChunk

from .._reply.events import Reply
from .._transport.state import CallState, DecodedFrame
from .clean_chunks import CleanChunks
from .completion import CompletionParser, filtered, invalid_object, read_as


class OpenAIEvents:
    """The events of one stream."""

    def __init__(self, call: CallState, parser: CompletionParser) -> None:
        schema = parser.schema
        self._call = call
        self._parser = parser
        # The state cannot parse an answer that comes under "result".
        self._wrapped = schema if schema and schema.is_wrapped else None
        response_format: Any = openai.omit
        if schema and not self._wrapped:
            response_format = _lenient_model(parser.response_format)
        self.state: ChatCompletionStreamState[Any] = ChatCompletionStreamState(
            input_tools=[_lenient_tool(tool) for tool in parser.tools],
            response_format=response_format,
        )
        self.started = False
        self._chunks = CleanChunks(parser)

    def feed(self, decoded: DecodedFrame) -> Iterator[ChatCompletionStreamEvent[Any]]:
        """Yield the events for a frame."""
        for chunk in self._chunks.feed(decoded):
            self.started = True
            try:
                events = self.state.handle_chunk(ChatCompletionChunk.construct(**chunk))
            except openai.ContentFilterFinishReasonError:
                raise filtered(self._call.reply_so_far()) from None
            except ValueError as error:
                raise invalid_object(error, self._call.reply_so_far()) from None
            for event in events:
                if event.type == "content.done" and self._wrapped:
                    event.parsed = self._wrapped.parse(Reply(text=event.content))
                yield event


@lru_cache(maxsize=64)
def _lenient_model(model: Any) -> Any:
    """Return a stand-in for a model, so that the state accepts the answers that `parse` does."""
    if not issubclass(model, pydantic.BaseModel):
        return model

    class LenientModel(pydantic.BaseModel):
        @classmethod
        def model_validate_json(cls, json_data: Any, **options: Any) -> Any:
            return read_as(model, json_data)

    return LenientModel


def _lenient_tool(tool: Any) -> Any:
    if not hasattr(tool.get("function"), "model"):
        return tool
    function = copy.copy(tool["function"])
    function.model = _lenient_model(function.model)
    return {**tool, "function": function}
