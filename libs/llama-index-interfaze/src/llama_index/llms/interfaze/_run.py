"""One call of the LLM: all that its sync, async, whole and streamed forms share."""

import warnings
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from typing import Any

from llama_index.core.base.llms.types import (
    ChatMessage,
    ChatResponse,
    ChatResponseAsyncGen,
    ChatResponseGen,
)

from interfaze_core import Call, Event, LengthFinishReasonError, Reply, ReplyDone

from ._capture import open_captures
from ._inbound import ResponseStream, to_response
from ._outbound import to_core_messages
from ._settings import LLMSettings


class PromptMessages(list[ChatMessage]):
    """Messages from a template, as an engine sends them. Its caller sees only the text."""


class LLMCall:
    """Checks its input when it is made, so a stream's method raises before it is iterated."""

    def __init__(
        self,
        llm: LLMSettings,
        messages: Sequence[ChatMessage],
        kwargs: dict[str, Any],
        *,
        stream: bool = False,
    ) -> None:
        settings, defaults = llm._sort_additional(llm.additional_kwargs)
        body = {k: v for k, v in defaults.items() if k not in kwargs}
        body |= kwargs.get("extra_body") or {}
        options = {"stop": llm.stop, **settings, **kwargs, "extra_body": body}
        self._needs_text = isinstance(messages, PromptMessages)
        self._has_schema = "response_format" in kwargs
        self._call = Call(llm, to_core_messages(messages), options, stream=stream)
        self._one_call_only = kwargs.get("parallel_tool_calls") is False
        self._stream = ResponseStream()
        # Taken now, since another thread may read the stream.
        self._captures = open_captures()

    def response(self) -> ChatResponse:
        """Make the call."""
        return to_response(self._finished(self._call.reply()))

    async def aresponse(self) -> ChatResponse:
        """Make the call."""
        return to_response(self._finished(await self._call.areply()))

    def chunks(self) -> ChatResponseGen:
        """Make the call."""
        with closing(self._call.events()) as events:
            for event in events:
                if chunk := self._chunk(event):
                    yield chunk

    async def achunks(self) -> ChatResponseAsyncGen:
        """Make the call."""
        async for event in self._call.aevents():
            if chunk := self._chunk(event):
                yield chunk

    def _chunk(self, event: Event) -> ChatResponse | None:
        if isinstance(event, ReplyDone):
            event = ReplyDone(self._finished(event.reply))
        return self._stream.chunk(event)

    def _finished(self, reply: Reply) -> Reply:
        for replies in self._captures:
            replies.append(reply)
        if reply.finish_reason == "length" and not reply.text.strip():
            problem = "The token limit was reached before the answer began. Raise max_tokens."
            if self._needs_text:  # An engine would answer "Empty Response".
                raise LengthFinishReasonError(problem, reply=reply)
            if not (reply.tool_calls or self._has_schema):  # Those raise when they are read.
                warnings.warn(problem, stacklevel=2)
        # The service may ignore the parameter, and LlamaIndex expects the LLM to hold to it.
        return replace(reply, tool_calls=reply.tool_calls[:1]) if self._one_call_only else reply
