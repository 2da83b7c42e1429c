"""Makes OpenAI's stream events, by giving its `ChatCompletionStreamState` clean chunks."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import openai
from openai.lib.streaming.chat import ChatCompletionStreamEvent, ChatCompletionStreamState
from openai.types.chat import ChatCompletionChunk

from .._reply.events import Reply
from .._transport.state import CallState, DecodedFrame
from .clean_chunks import CleanChunks
from .completion import CompletionParser, filtered, invalid_object


class OpenAIEvents:
    """The events of one stream."""

    def __init__(self, call: CallState, parser: CompletionParser) -> None:
        schema = parser.schema
        self._call = call
        self._parser = parser
        # The state cannot parse an answer that comes under "result".
        self._wrapped = schema if schema and schema.is_wrapped else None
        self.state: ChatCompletionStreamState[Any] = ChatCompletionStreamState(
            input_tools=parser.tools,
            response_format=openai.omit if self._wrapped or not schema else parser.response_format,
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
