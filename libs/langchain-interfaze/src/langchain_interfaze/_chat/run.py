"""One call of the model: all that its sync, async, whole and streamed forms share."""

import asyncio
import warnings
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, Self

from langchain_core.messages import AIMessage, BaseMessage
from langchain_core.outputs import ChatGeneration, ChatGenerationChunk, ChatResult
from langchain_core.utils.pydantic import is_basemodel_subclass

from interfaze_core import (
    Call,
    Event,
    InterfazeError,
    InvalidInputError,
    OutputSchema,
    Reply,
    ReplyDone,
    TextDelta,
    ToolCallError,
    compact_precontext,
    unread_pages,
)

from .._errors import to_model_error
from .citations import add_citations
from .evidence import FULL_PRECONTEXT, carrying
from .inbound import PROVIDER, MessageBuilder, raise_if_refused
from .openai_arguments import IGNORED_BY_SERVICE, call_arguments
from .outbound import to_core_messages
from .schemas import to_response_format
from .settings import ERRORS_ARE_KEPT, ChatSettings

NO_CALL_IS_A_MESSAGE = "_no_call_is_a_message"
"""Bound by `with_structured_output`, whose parser reports a missing call, with the raw message."""

_KEEP_PRECONTEXT: dict[str, Callable[[list[Any]], list[Any]]] = {
    "full": list,
    "compact": compact_precontext,
    "off": lambda _: [],
}


class ModelCall:
    """As a context manager, it raises core's errors as LangChain's."""

    def __init__(
        self,
        model: ChatSettings,
        messages: list[BaseMessage],
        stop: list[str] | None,
        kwargs: dict[str, Any],
    ) -> None:
        self._reply: Reply | None = None
        self._for_the_caller: dict[str, Any] = {}
        self._call_was_missing = False
        self._model = model
        self._messages = messages
        self._options = call_arguments(kwargs)
        if stop is not None:
            self._options["stop"] = stop
        self._options.pop("stream", None)
        self._no_call_is_a_message = self._options.pop(NO_CALL_IS_A_MESSAGE, False)
        self._errors_are_kept = self._options.pop(ERRORS_ARE_KEPT, False)
        precontext = self._options.pop("precontext", model.precontext)
        if precontext not in _KEEP_PRECONTEXT:
            raise InvalidInputError(
                f"precontext must be 'full', 'compact' or 'off', not {precontext!r}."
            )
        self._needs_boxes = self._options.pop(FULL_PRECONTEXT, False)
        self._keeps_boxes = precontext == "full"
        self._cites = bool(self._options.pop("citations", model.citations))
        if precontext == "off" and model.show_additional_info is None:
            self._options.setdefault("show_additional_info", False)
        self._builder = MessageBuilder(
            _KEEP_PRECONTEXT[precontext],
            model.include_response_headers,
            bool(self._options.pop("server_tool_blocks", model.server_tool_blocks)),
        )

    def call(self, *, stream: bool) -> Call:
        """Return core's call."""
        model = self._model
        own = {name: getattr(model, name) for name in ("stop", "stream_usage", *IGNORED_BY_SERVICE)}
        options: dict[str, Any] = own | self._options
        if stream and (self._needs_boxes or self._cites):
            options["show_additional_info"] = True
        body = self._extra_body()
        for params in (options, body):
            if params.get("response_format"):
                params["response_format"] = to_response_format(params["response_format"])
        return Call(
            model, to_core_messages(self._messages), {**options, "extra_body": body}, stream=stream
        )

    async def acall(self, *, stream: bool) -> Call:
        """Do as `call`. Media is checked and converted in a thread, to leave the loop free."""
        if all(isinstance(message.content, str) for message in self._messages):
            return self.call(stream=stream)
        return await asyncio.to_thread(self.call, stream=stream)

    def _extra_body(self) -> dict[str, Any]:
        """Merge `model_kwargs`, the model's `extra_body` and the call's. The last one wins."""
        defaults = self._model.model_kwargs.items()
        body = {name: value for name, value in defaults if name not in self._options}
        body.update(self._model.extra_body or {})
        body.update(self._options.get("extra_body") or {})
        return body

    def finish(self, reply: Reply) -> None:
        """Take the whole reply, and check it against what the call asked for."""
        schema: Any = self._options.get("response_format")
        self._raise_if_unusable(reply, has_schema=bool(schema))
        if is_basemodel_subclass(schema) and not (reply.tool_calls or reply.refusal):
            self._for_the_caller["parsed"] = OutputSchema(schema).parse(reply)
        if not schema:
            _warn_if_cut_before_answer(reply)
        self._builder.unread_pages = unread_pages(reply)
        if self._needs_boxes and not self._keeps_boxes:
            self._for_the_caller[FULL_PRECONTEXT] = reply.precontext
        if self._cites and self._is_prose(reply):
            self._builder.cited = self._cited(reply)
        self._reply = reply

    async def afinish(self, reply: Reply) -> None:
        """Do as `finish`. Citing reads every source, so it is done in a thread."""
        if self._cites:
            await asyncio.to_thread(self.finish, reply)
        else:
            self.finish(reply)

    def _raise_if_unusable(self, reply: Reply, *, has_schema: bool) -> None:
        """Raise for a refusal that an agent would take for an answer."""
        forces_a_tool = self._options.get("tool_choice") not in (None, "auto", "none")
        if forces_a_tool and not self._no_call_is_a_message:
            # It would count as a miss, and the agent would ask again without end.
            reply.raise_if_blocked()
        if has_schema and reply.finish_reason == "content_filter" and not self._errors_are_kept:
            # The agent would go on to parse half an object.
            raise_if_refused(self._builder.message(reply))

    def _is_prose(self, reply: Reply) -> bool:
        """Whether it is an answer in words: no object, no refusal and no task's result."""
        if self._options.get("response_format") or reply.refusal:
            return False
        return not self._options.get("task", self._model.task)

    def _cited(self, reply: Reply) -> AIMessage:
        answer = AIMessage(reply.text, response_metadata={"model_provider": PROVIDER})
        sources = [{"precontext": reply.precontext}, *self._messages] if reply.text else []
        return add_citations(answer, sources)

    def chunks(self, event: Event) -> Iterator[ChatGenerationChunk]:
        """Return an event's chunks. The last event's reply must have been to `finish`."""
        if isinstance(event, ReplyDone):
            carried = carrying(self._messages) if self._needs_boxes else {}
            return self._builder.closing_chunks(event.reply, self._for_the_caller | carried)
        return self._builder.chunks(event)

    def result(self) -> ChatResult:
        """Return the result of a call that was not streamed."""
        assert self._reply
        message = self._builder.message(self._reply)
        message.additional_kwargs |= self._for_the_caller

        def picked(*names: str) -> dict[str, Any]:
            return {k: v for k, v in message.response_metadata.items() if k in names}

        generation = ChatGeneration(message=message, generation_info=picked("finish_reason"))
        return ChatResult(generations=[generation], llm_output=picked("token_usage", "model_name"))

    def unsent_chunks(self) -> Iterator[ChatGenerationChunk]:
        """End a stream whose missing tool call is left for the parser to report."""
        if self._reply and self._call_was_missing:
            yield from self._builder.chunks(TextDelta(self._reply.text))
            yield from self._builder.closing_chunks(self._reply, {})

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> bool:
        if isinstance(error, ToolCallError) and error.reply and self._no_call_is_a_message:
            self._reply = replace(error.reply, tool_calls=[])
            self._call_was_missing = True
            return True
        if isinstance(error, InterfazeError):
            raw_message = self._builder.message(error.reply) if error.reply else None
            raise to_model_error(error, raw_message) from error.__cause__
        return False


def _warn_if_cut_before_answer(reply: Reply) -> None:
    if reply.finish_reason == "length" and not (reply.text.strip() or reply.tool_calls):
        warnings.warn(
            "The token limit was reached before the answer began. Raise max_tokens.", stacklevel=3
        )
