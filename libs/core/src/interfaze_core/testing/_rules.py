"""What the service refuses."""

import base64
from collections.abc import Iterator
from typing import Any

from ._script import FakeRequest, task_tags

_LITE_TASKS = (
    "ocr",
    "object_detection",
    "gui_detection",
    "translate",
    "speech_to_text",
    "forecast",
)
_TASKS = {
    "hosted": (*_LITE_TASKS, "web_search", "scraper", "classification"),
    "lite": (*_LITE_TASKS, "stt"),
}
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
    hosted = request.dialect == "hosted"
    if not any(m.get("content") or m.get("tool_calls") for m in request.messages):
        yield "Field 'messages' must hold a message that is not empty"
    for message in request.messages:
        role, content = message.get("role"), message.get("content")
        if role not in ("system", "developer", "user", "assistant", "tool"):
            yield f"Unknown role {role!r}"
        if content is None or isinstance(content, str):
            continue
        if hosted and role == "assistant":
            yield "The content of an assistant message must be a string"
        for part in content:
            if hosted and role == "tool" and part["type"] != "text":
                yield "A tool message can hold only text"
            yield from _part_faults(part)


def _part_faults(part: dict[str, Any]) -> Iterator[str]:
    kind = part["type"]
    if kind == "image_url":
        url = part[kind]["url"]
        if not url.startswith(("http://", "https://", "data:")):
            yield "An image must be an http(s) URL or a data URI"
        yield from _source_faults(url, None)
    elif kind == "file":
        if "file_data" in part[kind]:
            yield from _source_faults(part[kind]["file_data"], part[kind].get("format"))
        else:
            yield "A file needs file_data; file_id is not supported"
    elif kind == "input_audio":
        if "/" in part[kind]["format"]:
            yield "The format of input_audio is a subtype, such as wav"
        yield from _source_faults(part[kind]["data"], None)
    elif kind not in ("text", *_IGNORED_PARTS):
        yield f"Unknown content part {kind!r}"


def _source_faults(source: str, stated_type: str | None) -> Iterator[str]:
    header, _, payload = source.partition(",") if source.startswith("data:") else ("", "", "")
    for refused in ("image/gif", "image/avif"):
        if refused == stated_type or header.startswith(f"data:{refused}"):
            yield f"Unsupported type {refused}"
    if header.endswith(";base64"):
        try:
            if len(base64.b64decode(payload, validate=True)) > _MAX_FILE_BYTES:
                yield "The file is too large"
        except ValueError:
            yield "A data URI holds base64 that cannot be decoded"


def _task_faults(request: FakeRequest) -> Iterator[str]:
    if request.task is None:
        return
    if request.dialect == "lite" and len(task_tags(request)) > 1:
        yield "Only one task can be given"
    if request.task not in _TASKS[request.dialect]:
        yield f"Unknown task {request.task!r}"
    if (request.schema or {}).get("properties"):
        yield "A task cannot be combined with a schema"
