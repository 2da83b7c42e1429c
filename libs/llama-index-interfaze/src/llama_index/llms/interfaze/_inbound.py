"""From core's events and replies to LlamaIndex's responses."""

from typing import Any, assert_never

from llama_index.core.base.llms.types import (
    ChatMessage,
    ChatResponse,
    CompletionResponse,
    ContentBlock,
    MessageRole,
    TextBlock,
    ThinkingBlock,
    ToolCallBlock,
)

from interfaze_core import (
    Event,
    PrecontextDelta,
    ReasoningDelta,
    Reply,
    ReplyDone,
    TextDelta,
    ToolCall,
    ToolCallDelta,
    unread_pages,
)


def to_response(reply: Reply, delta: str | None = None) -> ChatResponse:
    """Return the response for a reply, or a stream's last chunk.

    Extras stay off the message: memory stores it, and counts its `additional_kwargs` as tokens.
    """
    extras = {
        "reasoning": reply.reasoning,
        "precontext": reply.precontext or None,
        "unread_pages": unread_pages(reply) or None,
        "vcache": reply.vcache,
        "guard": reply.guard_categories or None,
        "refusal": reply.refusal,
        "finish_reason": reply.finish_reason,
    }
    raw = {
        "id": reply.id,
        "request_id": reply.request_id,
        "model": reply.model,
        "system_fingerprint": reply.system_fingerprint,
        "usage": reply.usage,
        "debug": reply.debug,
        **extras,
    }
    counts = {key: count for key, count in (reply.usage or {}).items() if isinstance(count, int)}
    return ChatResponse(
        message=_message(reply),
        delta=delta,
        raw=_known(raw),
        additional_kwargs=_known(extras) | counts,
    )


def _message(reply: Reply) -> ChatMessage:
    blocks: list[ContentBlock] = []
    if reply.reasoning or reply.interfaze_context:
        replay = {"interfaze_context": reply.interfaze_context} if reply.interfaze_context else {}
        blocks.append(ThinkingBlock(content=reply.reasoning, additional_information=replay))
    if reply.text or not reply.tool_calls:
        blocks.append(TextBlock(text=reply.text))
    blocks += map(_call_block, reply.tool_calls)
    extras = {}
    if reply.tool_calls:  # Parts of LlamaIndex still look for calls here.
        extras["tool_calls"] = [call.to_dict() for call in reply.tool_calls]
    return ChatMessage(role=MessageRole.ASSISTANT, blocks=blocks, additional_kwargs=extras)


def _call_block(call: ToolCall) -> ToolCallBlock:
    parsed = call.parse_arguments()
    arguments = call.arguments if parsed is None else parsed
    return ToolCallBlock(tool_call_id=call.id, tool_name=call.name, tool_kwargs=arguments)


def to_reply(response: ChatResponse) -> Reply:
    """Return the reply behind a whole response, without its tool calls."""
    extras = response.additional_kwargs
    return Reply(
        text=response.message.content or "",
        reasoning=extras.get("reasoning"),
        precontext=extras.get("precontext", []),
        guard_codes=list(extras.get("guard", ())),
        refusal=extras.get("refusal"),
        finish_reason=extras.get("finish_reason"),
        usage=response.raw.get("usage") if isinstance(response.raw, dict) else None,
    )


def to_completion(response: ChatResponse) -> CompletionResponse:
    """Return a chat response as a completion."""
    return CompletionResponse(
        text=response.message.content or "",
        delta=response.delta,
        raw=response.raw,
        additional_kwargs=response.additional_kwargs,
    )


class ResponseStream:
    """Builds a stream's chunks. Each holds the answer so far, and the last holds everything."""

    def __init__(self) -> None:
        self._text = ""
        self._reasoning: list[str] = []
        self._thinking: list[ContentBlock] = []

    def chunk(self, event: Event) -> ChatResponse | None:
        """Return the chunk for an event, if it has one."""
        if isinstance(event, TextDelta):
            self._text += event.text
            # The block waits for the answer: a copy for each delta would take quadratic time.
            if self._reasoning and not self._thinking:
                self._thinking = [ThinkingBlock(content="".join(self._reasoning))]
            return self._so_far(event.text, {})
        if isinstance(event, ReasoningDelta):
            self._reasoning.append(event.text)
            self._thinking = []
            return self._so_far("", {"thinking_delta": event.text})
        if isinstance(event, PrecontextDelta):
            return self._so_far("", {"precontext_delta": event.entries})
        if isinstance(event, ToolCallDelta):
            return None  # Calls come whole, in the last chunk.
        if isinstance(event, ReplyDone):
            return to_response(event.reply, delta="")
        assert_never(event)

    def _so_far(self, delta: str, extras: dict[str, Any]) -> ChatResponse:
        blocks = [*self._thinking, TextBlock(text=self._text)]
        message = ChatMessage(role=MessageRole.ASSISTANT, blocks=blocks)
        return ChatResponse(message=message, delta=delta, raw={}, additional_kwargs=extras)


def _known(values: dict[str, Any]) -> dict[str, Any]:
    return {key: value for key, value in values.items() if value is not None}
