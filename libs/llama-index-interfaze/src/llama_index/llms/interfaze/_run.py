"""One call of the LLM: all that its sync, async, whole and streamed forms share."""

from collections.abc import Sequence
from contextlib import aclosing, closing
from dataclasses import replace
from typing import Any

from llama_index.core.base.llms.types import (
    ChatMessage,
    ChatResponse,
    ChatResponseAsyncGen,
    ChatResponseGen,
)

from interfaze_core import Call, Event, Reply, ReplyDone

from ._capture import open_captures
from ._inbound import ResponseStream, to_response
from ._outbound import to_core_messages
from ._settings import LLMSettings


class Run:
    """Checks its input when it is made, so a stream's method raises before it is iterated."""

    def __init__(
        self,
        llm: LLMSettings,
        messages: Sequence[ChatMessage],
        kwargs: dict[str, Any],
        *,
        stream: bool = False,
    ) -> None:
        defaults = {k: v for k, v in llm.additional_kwargs.items() if k not in kwargs}
        body = {**defaults, **(kwargs.get("extra_body") or {})}
        options = {"stop": llm.stop, **kwargs, "extra_body": body}
        self._call = Call(llm, to_core_messages(messages), options, stream=stream)
        self._one_call_only = kwargs.get("parallel_tool_calls") is False
        self._stream = ResponseStream()
        # Taken now, since another thread may read the stream.
        self._captures = open_captures.get()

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
        async with aclosing(self._call.aevents()) as events:
            async for event in events:
                if chunk := self._chunk(event):
                    yield chunk

    def _chunk(self, event: Event) -> ChatResponse | None:
        if isinstance(event, ReplyDone):
            event = ReplyDone(self._finished(event.reply))
        return self._stream.chunk(event)

    def _finished(self, reply: Reply) -> Reply:
        for replies in self._captures:
            replies.append(reply)
        # The service may ignore the parameter, and LlamaIndex expects the LLM to hold to it.
        return replace(reply, tool_calls=reply.tool_calls[:1]) if self._one_call_only else reply
