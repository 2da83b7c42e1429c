"""From core's events and replies to LangChain's messages."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any, assert_never

from langchain_core.messages import AIMessage, AIMessageChunk, BaseMessage
from langchain_core.messages.ai import InputTokenDetails, OutputTokenDetails, UsageMetadata
from langchain_core.messages.tool import invalid_tool_call, tool_call, tool_call_chunk
from langchain_core.outputs import ChatGenerationChunk

from interfaze_core import (
    GuardError,
    PrecontextDelta,
    ReasoningDelta,
    Reply,
    TextDelta,
    ToolCall,
    ToolCallDelta,
)

from .._errors import to_model_error
from .sources import citations, server_tool_ids

PROVIDER = "interfaze"
INVALID_ARGUMENTS = "[invalid JSON] "
"""Goes before arguments that do not parse. LangChain would repair `{"cents":12` and run it."""

_FINISH_REASONS = {
    "stop": "stop",
    "length": "length",
    "tool_calls": "tool_call",
    "content_filter": "content_filter",
}


@dataclass(slots=True)
class MessageBuilder:
    """Builds a whole message, or chunks that add up to the same message."""

    keep_precontext: Callable[[list[Any]], list[Any]]
    include_headers: bool
    shows_server_tools: bool
    unread_pages: list[int] = field(default_factory=list)
    cited: AIMessage | None = None
    """The answer from `add_citations`, if they were asked for."""
    _entries_streamed: int = 0

    def message(self, reply: Reply) -> AIMessage:
        """Return the message for a reply."""
        precontext = self.keep_precontext(reply.precontext)
        extras = {"reasoning_content": reply.reasoning, **self._tool_results(precontext, 0)}
        valid, invalid = [], []
        for call in reply.tool_calls:
            if (args := call.parse_arguments()) is None:
                invalid.append(invalid_tool_call(name=call.name, args=_arguments(call), id=call.id))
            else:
                valid.append(tool_call(name=call.name, args=args, id=call.id))
        return AIMessage(
            content=reply.text,
            additional_kwargs={k: v for k, v in extras.items() if v}
            | self._closing_kwargs(reply, precontext),
            response_metadata=self._metadata(reply, precontext),
            tool_calls=valid,
            invalid_tool_calls=invalid,
            usage_metadata=to_usage_metadata(reply.usage),
        )

    def chunks(
        self, event: TextDelta | ReasoningDelta | PrecontextDelta | ToolCallDelta
    ) -> Iterator[ChatGenerationChunk]:
        """Yield an event's chunks. Each holds one kind of content, as v3 streams need."""
        if isinstance(event, TextDelta):
            yield _chunk(event.text)
        elif isinstance(event, ReasoningDelta):
            yield _chunk(additional_kwargs={"reasoning_content": event.text})
        elif isinstance(event, PrecontextDelta):
            if entries := self.keep_precontext(event.entries):
                yield _chunk(additional_kwargs=self._tool_results(entries, self._entries_streamed))
                self._entries_streamed += len(entries)
        elif isinstance(event, ToolCallDelta):
            # The arguments wait for the end, when it is known whether they are whole.
            if event.id:
                opening = tool_call_chunk(name=event.name, id=event.id, args="", index=event.index)
                yield _chunk(tool_call_chunks=[opening])
        else:
            assert_never(event)

    def closing_chunks(self, reply: Reply, more: dict[str, Any]) -> Iterator[ChatGenerationChunk]:
        """Yield the last chunks of a stream, with `more` for its `additional_kwargs`."""
        for index, call in enumerate(reply.tool_calls):
            yield _chunk(tool_call_chunks=[tool_call_chunk(args=_arguments(call), index=index)])
        precontext = self.keep_precontext(reply.precontext)
        if kwargs := self._closing_kwargs(reply, precontext) | more:
            yield _chunk(additional_kwargs=kwargs)
        # Merging joins strings and adds numbers, so each of these is sent once.
        yield _chunk(
            response_metadata=self._metadata(reply, precontext),
            usage_metadata=to_usage_metadata(reply.usage),
            chunk_position="last",
        )

    def _tool_results(self, entries: list[Any], start: int) -> dict[str, Any]:
        extras: dict[str, Any] = {"precontext": [_unmergeable(entry) for entry in entries]}
        if self.shows_server_tools:
            extras["server_tool_ids"] = server_tool_ids(entries, start)
        return extras

    def _closing_kwargs(self, reply: Reply, precontext: list[Any]) -> dict[str, Any]:
        if self.cited:
            annotations = self.cited.additional_kwargs.get("citations")
        else:
            annotations = citations(precontext) if reply.text else None
        kwargs = {
            "citations": annotations,
            "refusal": reply.refusal,
            "guard": reply.guard_categories,
            "interfaze_context": reply.interfaze_context,
        }
        return {key: value for key, value in kwargs.items() if value}

    def _metadata(self, reply: Reply, precontext: list[Any]) -> dict[str, Any]:
        metadata = {
            "model_provider": PROVIDER,
            "model_name": reply.model,
            "id": reply.id,
            "request_id": reply.request_id,
            "system_fingerprint": reply.system_fingerprint,
            "finish_reason": reply.finish_reason,
            "normalized_finish_reason": _normalized_finish_reason(reply),
            "token_usage": reply.usage,
            "vcache": reply.vcache,
            "reasoning": reply.reasoning,
            "precontext": precontext or None,
            "unread_pages": self.unread_pages or None,
            "unverified": self.cited.response_metadata["unverified"] if self.cited else None,
            "guard": reply.guard_categories or None,
            "debug": reply.debug,
            "headers": reply.headers if self.include_headers else None,
        }
        return {key: value for key, value in metadata.items() if value is not None}


def to_reply(message: BaseMessage, text: str) -> Reply:
    """Return as much of the reply behind a message as tells how it ended."""
    return Reply(
        text=text,
        finish_reason=message.response_metadata.get("finish_reason"),
        refusal=message.additional_kwargs.get("refusal"),
        guard_codes=list(message.additional_kwargs.get("guard", ())),
    )


def raise_if_refused(message: BaseMessage) -> None:
    """Raise `ModelRefusalError` for a guard's verdict, a refusal or a filtered answer."""
    assert isinstance(message, AIMessage)
    reply = to_reply(message, str(message.text))
    try:
        reply.raise_if_blocked()
    except GuardError as error:
        raise to_model_error(error, message) from None


def _chunk(content: str = "", **fields: Any) -> ChatGenerationChunk:
    fields.setdefault("response_metadata", {"model_provider": PROVIDER})
    # By default each chunk draws a random id, which LangChain then replaces with the run's.
    return ChatGenerationChunk(message=AIMessageChunk(content=content, id=None, **fields))


def _arguments(call: ToolCall) -> str:
    if call.parse_arguments() is None:
        return INVALID_ARGUMENTS + call.arguments
    return call.arguments


def _unmergeable(entry: Any) -> Any:
    """Rename an entry's "index". LangChain's `merge_lists` fuses items that have the same one."""
    if not (isinstance(entry, dict) and "index" in entry):
        return entry
    return {"index_" if key == "index" else key: value for key, value in entry.items()}


def _normalized_finish_reason(reply: Reply) -> str | None:
    if reply.refusal:
        return "refusal"
    if reply.finish_reason == "stop" and reply.tool_calls:
        return "tool_call"
    return _FINISH_REASONS.get(reply.finish_reason, "other") if reply.finish_reason else None


def to_usage_metadata(usage: dict[str, Any] | None) -> UsageMetadata | None:
    """Return OpenAI's token counts as LangChain's."""
    if usage is None:
        return None
    input_details, output_details = InputTokenDetails(), OutputTokenDetails()
    prompt = usage.get("prompt_tokens_details", {})
    completion = usage.get("completion_tokens_details", {})
    if "cached_tokens" in prompt:
        input_details["cache_read"] = prompt["cached_tokens"]
    if "audio_tokens" in prompt:
        input_details["audio"] = prompt["audio_tokens"]
    if "reasoning_tokens" in completion:
        output_details["reasoning"] = completion["reasoning_tokens"]
    metadata = UsageMetadata(
        input_tokens=usage["prompt_tokens"],
        output_tokens=usage["completion_tokens"],
        total_tokens=usage["total_tokens"],
    )
    # Merging drops empty details, and the merged stream has to equal the whole message.
    if input_details:
        metadata["input_token_details"] = input_details
    if output_details:
        metadata["output_token_details"] = output_details
    return metadata
