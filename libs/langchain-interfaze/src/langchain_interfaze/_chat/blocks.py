"""Shows our messages as standard content blocks, in `.content_blocks` and v1 and v3 output."""

from typing import Any, cast

from langchain_core.messages import AIMessage, AIMessageChunk, ContentBlock
from langchain_core.messages.block_translators import register_translator

from .inbound import PROVIDER
from .sources import server_tool_blocks


def register() -> None:
    """Tell LangChain how to translate messages from this provider."""
    register_translator(PROVIDER, _message_blocks, _chunk_blocks)


def _message_blocks(message: AIMessage) -> list[ContentBlock]:
    calls = [*message.tool_calls, *message.invalid_tool_calls]
    return cast(list[ContentBlock], [*_content(message), *map(dict, calls)])


def _chunk_blocks(chunk: AIMessageChunk) -> list[ContentBlock]:
    if chunk.chunk_position == "last":
        return _message_blocks(chunk)
    # LangChain's own numbering would merge tool call 0 into text block 0.
    blocks = [{**block, "index": _index(block)} for block in _content(chunk)]
    blocks += [{**call, "index": f"lc_call_{call['index']}"} for call in chunk.tool_call_chunks]
    return cast(list[ContentBlock], blocks)


def _index(block: dict[str, Any]) -> str:
    return f"lc_{block['type']}{block.get('id') or block.get('tool_call_id') or ''}"


def _content(message: AIMessage) -> list[dict[str, Any]]:
    if not isinstance(message.content, str):
        raise NotImplementedError  # Someone else wrote these blocks, so LangChain reads them.
    extras = message.additional_kwargs
    blocks: list[dict[str, Any]] = []
    if ids := extras.get("server_tool_ids"):
        blocks += server_tool_blocks(extras.get("precontext", []), ids)
    if reasoning := extras.get("reasoning_content"):
        blocks.append({"type": "reasoning", "reasoning": reasoning})
    if cited := extras.get("citations"):
        blocks.append({"type": "text", "text": message.content, "annotations": cited})
    elif message.content:
        blocks.append({"type": "text", "text": message.content})
    if refusal := extras.get("refusal"):
        blocks.append(refusal_block(refusal, extras.get("guard") or {}))
    return blocks


def refusal_block(verdict: str, guard: dict[str, str]) -> dict[str, Any]:
    """Return the block for a guard's verdict and its codes."""
    extras = {"category": ", ".join(guard.values()), "guard": guard}
    return {"type": "refusal", "refusal": verdict, "extras": extras}
