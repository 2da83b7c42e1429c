"""What the service refuses."""

import base64
from collections.abc import Iterator
from typing import Any
from urllib.parse import urlsplit

from ._canned import TASKS
from ._script import FakeRequest, task_tags, text_of

_HOSTED_EFFORTS = (None, "minimal", "low", "medium", "high", "on", "off", "auto")
_IGNORED_PARTS = ("audio_url", "video_url", "file_url", "input_image")
_MAX_FILE_BYTES = 20 * 1024 * 1024


def first_fault(request: FakeRequest) -> tuple[int, str] | None:
    """Return the status and message with which the service would refuse a chat request."""
    try:
        for message in (*_parameter_faults(request), *_message_faults(request)):
            return (413 if "too large" in message else 400), message
        for message in _task_faults(request):
            return 400, message
    except (AttributeError, KeyError, TypeError):
        return 400, "The body does not have the shape of a chat request"
    return None


def _parameter_faults(request: FakeRequest) -> Iterator[str]:
    hosted, body = request.dialect == "hosted", request.body
    if hosted and not body.get("model"):
        yield "Field 'model' is required"
    if hosted and body.get("reasoning_effort") not in _HOSTED_EFFORTS:
        yield "Field 'reasoning_effort' has an unknown value"
    ranges = {"temperature": (0, 1 if hosted else 2), "top_p": (0, 1)}
    ranges |= dict.fromkeys(("max_tokens", "max_completion_tokens"), (1, 32_000))
    if not hosted:
        ranges |= dict.fromkeys(("presence_penalty", "frequency_penalty"), (-2, 2))
    for name, (lowest, highest) in ranges.items():
        if body.get(name) is not None and not lowest <= body[name] <= highest:
            yield f"Field '{name}' is out of range"


def _message_faults(request: FakeRequest) -> Iterator[str]:
    if not any(map(_has_content, request.messages)):
        yield "Field 'messages' must hold a message that is not empty"
    for message in request.messages:
        role, content = message.get("role"), message.get("content")
        if role not in ("system", "developer", "user", "assistant", "tool"):
            yield f"Unknown role {role!r}"
        if content is not None and not isinstance(content, str):
            yield from _content_faults(content, role, hosted=request.dialect == "hosted")


def _content_faults(parts: list[dict[str, Any]], role: object, *, hosted: bool) -> Iterator[str]:
    if hosted and role == "assistant":
        yield "The content of an assistant message must be a string"
    for part in parts:
        if hosted and role == "tool" and part["type"] != "text":
            yield "A tool message can hold only text"
        yield from _part_faults(part)


def _has_content(message: dict[str, Any]) -> bool:
    content = message.get("content")
    has_media = isinstance(content, list) and any(part["type"] != "text" for part in content)
    return bool(text_of(message).strip("\n") or has_media or message.get("tool_calls"))


def _part_faults(part: dict[str, Any]) -> Iterator[str]:
    kind = part["type"]
    if kind == "image_url":
        url = part[kind]["url"]
        if not url.startswith(("http://", "https://", "data:")):
            yield "An image must be an http(s) URL or a data URI"
        yield from _source_faults(url)
    elif kind == "file":
        file = part[kind]
        if "file_data" in file:
            yield from _source_faults(file["file_data"], file.get("format"), file.get("filename"))
        else:
            yield "A file needs file_data; file_id is not supported"
    elif kind == "input_audio":
        if "/" in part[kind]["format"]:
            yield "The format of input_audio is a subtype, such as wav"
        yield from _source_faults(part[kind]["data"])
    elif kind not in ("text", *_IGNORED_PARTS):
        yield f"Unknown content part {kind!r}"


def _source_faults(source: str, mime: str | None = None, name: str | None = None) -> Iterator[str]:
    encoded = source
    if source.startswith(("http://", "https://")):
        encoded, name = "", name or urlsplit(source).path
    elif source.startswith("data:"):
        header, _, payload = source.partition(",")
        mime = mime or header.removeprefix("data:").partition(";")[0]
        encoded = payload if header.endswith(";base64") else ""
    if (mime or name or "").lower().endswith(("/gif", "/avif", ".gif", ".avif")):
        yield "GIF and AVIF are not supported"
    yield from _base64_faults(encoded)


def _base64_faults(encoded: str) -> Iterator[str]:
    try:
        if len(base64.b64decode(encoded, validate=True)) > _MAX_FILE_BYTES:
            yield "The file is too large"
    except ValueError:
        yield "An attachment holds base64 that cannot be decoded"


def _task_faults(request: FakeRequest) -> Iterator[str]:
    if request.task is None:
        return
    if request.dialect == "lite" and len(task_tags(request)) > 1:
        yield "Only one task can be given"
    if request.task not in TASKS[request.dialect]:
        yield f"Unknown task {request.task!r}"
    if (request.schema or {}).get("properties"):
        yield "A task cannot be combined with a schema"
