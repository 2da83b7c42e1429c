"""From LangChain's messages to the OpenAI-style ones that core takes."""

from collections.abc import Iterator, Sequence
from typing import Any

from langchain_core.messages import (
    AIMessage,
    BaseMessage,
    ChatMessage,
    HumanMessage,
    SystemMessage,
    ToolMessage,
)

from interfaze_core import ToolCall

from .inbound import INVALID_ARGUMENTS
from .parts import MEDIA_TYPES, to_part
from .tool_results import dumps, tool_content


def to_core_messages(messages: Sequence[BaseMessage]) -> Iterator[dict[str, Any]]:
    """Translate a conversation."""
    for message in messages:
        content = message.content
        if isinstance(message, HumanMessage):
            yield from _user_turns(message)
        elif isinstance(message, AIMessage):
            yield _assistant_turn(message)
        elif isinstance(message, ToolMessage):
            yield _tool_turn(message.tool_call_id, content)
        elif isinstance(message, SystemMessage):
            yield {"role": "system", "content": _content(content)}
        else:
            role = message.role if isinstance(message, ChatMessage) else message.type
            yield {"role": role, "name": _name(message), "content": _content(content)}


def with_image_types(message: BaseMessage) -> BaseMessage:
    """Give untyped base64 images a MIME type that says nothing, so that core reads their bytes.

    LangChain's tracing refuses such a block before a model sees it.
    """
    if isinstance(message.content, str) or not any(map(_is_untyped_image, message.content)):
        return message
    content: list[Any] = list(message.content)
    for position, block in enumerate(content):
        if _is_untyped_image(block):
            content[position] = {**block, "mime_type": "application/octet-stream"}
    return message.model_copy(update={"content": content})


def _is_untyped_image(block: object) -> bool:
    if not isinstance(block, dict) or block.get("type") != "image" or "mime_type" in block:
        return False
    return "base64" in block or block.get("source_type") == "base64"


def _user_turns(message: HumanMessage) -> Iterator[dict[str, Any]]:
    content = message.content
    # Anthropic-style histories carry tool results in the user's message.
    if isinstance(content, list) and (results := _of_type(content, "tool_result")):
        for result in results:
            yield _tool_turn(result.get("tool_use_id"), result.get("content") or "")
        content = [block for block in content if block not in results]
        if not content:
            return
    yield {"role": "user", "name": _name(message), "content": _content(content)}


def _assistant_turn(message: AIMessage) -> dict[str, Any]:
    content: str | list[Any] = message.content
    if isinstance(content, list):
        # Reasoning and other providers' own blocks are not sent back.
        media = [
            block for block in _of_type(content, *MEDIA_TYPES, "image_url") if _has_data(block)
        ]
        content = [str(message.text), *map(to_part, media)]
    return {
        "role": "assistant",
        "name": _name(message),
        "content": content,
        "refusal": message.additional_kwargs.get("refusal"),
        "tool_calls": _calls(message) or message.additional_kwargs.get("tool_calls"),
        "interfaze_context": message.additional_kwargs.get("interfaze_context"),
    }


def _calls(message: AIMessage) -> list[dict[str, Any]]:
    """Return a message's calls, which another provider may have left in its content."""
    calls = [_call(call["id"], call["name"], call["args"]) for call in message.tool_calls]
    for invalid in message.invalid_tool_calls:
        arguments = (invalid["args"] or "").removeprefix(INVALID_ARGUMENTS)
        calls.append(_call(invalid["id"], invalid["name"], arguments))
    if calls or isinstance(message.content, str):
        return calls
    return [
        _call(block.get("id"), block.get("name"), block.get("input", block.get("args")))
        for block in _of_type(message.content, "tool_use", "tool_call")
    ]


def _name(message: BaseMessage) -> str | None:
    return message.name or message.additional_kwargs.get("name")


def _call(call_id: str | None, name: str | None, arguments: object) -> dict[str, Any]:
    text = arguments if isinstance(arguments, str) else dumps(arguments or {})
    return ToolCall(call_id or "", name or "", text).to_dict()


def _tool_turn(call_id: str | None, content: str | list[Any]) -> dict[str, Any]:
    return {"role": "tool", "tool_call_id": call_id, "content": tool_content(content)}


def _content(content: str | list[Any]) -> str | list[Any]:
    return content if isinstance(content, str) else [to_part(block) for block in content]


def _of_type(content: list[Any], *types: str) -> list[dict[str, Any]]:
    return [block for block in content if isinstance(block, dict) and block.get("type") in types]


def _has_data(block: dict[str, Any]) -> bool:
    keys = ("text", "url", "base64", "source", "data", "file_id", block["type"])
    return any(key in block for key in keys)
