"""What the stand-in says when nothing is scripted."""

import json
import math
from typing import Any

from ._pdfs import pages_read
from ._script import FakeReply, FakeRequest, FakeToolCall

CANNED = "This is a canned reply from FakeInterfaze, not from a model."

_CORNERS = {
    "top_left": (0, 0),
    "top_right": (90, 0),
    "bottom_right": (90, 9),
    "bottom_left": (0, 9),
}
_BOX = {"bounds": {name: {"x": x, "y": y} for name, (x, y) in _CORNERS.items()}}
_PAGE = {
    "page": 1,
    "width": 100,
    "height": 100,
    "text": CANNED,
    "lines": [{"text": CANNED, **_BOX}],
}
_TASK_RESULTS: dict[str, Any] = {
    "ocr": {"extracted_text": CANNED, "sections": [_PAGE], "width": 100, "height": 100},
    "speech_to_text": {"text": CANNED, "chunks": [{"text": CANNED, "timestamp": [0, 1]}]},
    "web_search": [{"title": "Canned", "description": CANNED, "url": "https://example.com/"}],
    "scraper": {"scraped_content": {"text": [CANNED]}, "meta": {"title": "Canned"}},
    "translate": {"translated_text": CANNED, "source_language": "auto-detected"},
    "object_detection": {"detected_objects": [{"label": "canned", **_BOX}]},
    "gui_detection": {"gui_elements": [{"type": "canned", **_BOX}]},
    "forecast": {"predictions": [{"date": "2000-01-01 00:00:00", "value": 0}]},
    "classification": {"label": "canned"},
}
_HOSTED_ONLY = {"web_search", "scraper", "classification"}
TASKS = {"hosted": {*_TASK_RESULTS}, "lite": {*_TASK_RESULTS, "stt"} - _HOSTED_ONLY}
_FORMATS = {
    "date": "2000-01-01",
    "date-time": "2000-01-01T00:00:00Z",
    "time": "00:00:00Z",
    "duration": "PT1S",
    "email": "canned@example.com",
    "ipv4": "127.0.0.1",
    "uri": "https://example.com/",
    "uuid": "00000000-0000-4000-8000-000000000000",
}
_THINKING_EFFORTS = {
    "hosted": ("minimal", "low", "medium", "high", "on", "auto"),
    "lite": ("low", "medium", "high", "xhigh"),
}


def canned_reply(request: FakeRequest) -> FakeReply:
    """Return a reply that says that it is canned, in whatever form was asked for."""
    if (read := pages_read(request)) and read[1] > 1:
        sections = [{**_PAGE, "page": number} for number in read[0]]
        text = "\n\n".join([CANNED] * len(sections))
        pages = {"extracted_text": text, "sections": sections, "total_pages": read[1]}
        return FakeReply(precontext=[{"name": "ocr", "result": _TASK_RESULTS["ocr"] | pages}])
    if request.task:
        task = "speech_to_text" if request.task == "stt" else request.task
        name = "ai_scraper" if task == "scraper" else task
        return FakeReply(precontext=[{"name": name, "result": _TASK_RESULTS[task]}])
    if function := _forced_function(request):
        arguments = example(function.get("parameters") or {"type": "object"})
        return FakeReply(tool_calls=[FakeToolCall(function["name"], arguments)])
    if request.schema:
        value = example(request.schema)
        return FakeReply(json.dumps(value if isinstance(value, dict) else {"result": value}))
    if (request.body.get("response_format") or {}).get("type") == "json_object":
        return FakeReply(json.dumps({"reply": CANNED}))
    thinks = request.body.get("reasoning_effort") in _THINKING_EFFORTS[request.dialect]
    return FakeReply(CANNED, reasoning="This reasoning is canned." if thinks else None)


def _forced_function(request: FakeRequest) -> dict[str, Any] | None:
    # Hosted ignores `tool_choice`. A self-hosted server applies it to the first step only.
    choice = request.body.get("tool_choice")
    if request.dialect == "hosted" or request.messages[-1]["role"] == "tool":
        return None
    name = choice["function"]["name"] if isinstance(choice, dict) else None
    functions = (tool["function"] for tool in request.body.get("tools") or ())
    return next((f for f in functions if choice == "required" or f["name"] == name), None)


def example(schema: Any, root: Any = None, open_refs: tuple[str, ...] = ()) -> Any:
    """Return a value that fits a JSON Schema. A `pattern` is met only through `examples`."""
    if not isinstance(schema, dict):
        return "canned"
    root = root or schema

    def inner(child: Any) -> Any:
        return example(child, root, open_refs)

    def recurs(child: Any) -> bool:
        return isinstance(child, dict) and child.get("$ref") in open_refs

    if "const" in schema:
        return schema["const"]
    if values := schema.get("enum") or schema.get("examples"):
        return values[0]
    if ref := schema.get("$ref"):
        target = root
        for key in ref.split("/")[1:]:
            target = target[int(key) if isinstance(target, list) else key]
        return None if recurs(schema) else example(target, root, (*open_refs, ref))
    if options := schema.get("anyOf") or schema.get("oneOf"):
        return inner(next((option for option in options if not recurs(option)), options[0]))
    if parts := schema.get("allOf"):
        values = [inner(part) for part in parts]
        merges = all(isinstance(value, dict) for value in values)
        return {k: v for value in values for k, v in value.items()} if merges else values[0]

    kind = schema.get("type", "object" if "properties" in schema else "string")
    match kind[0] if isinstance(kind, list) else kind:
        case "object":
            fields = schema.get("properties", {}).items()
            return {name: inner(child) for name, child in fields if not recurs(child)}
        case "array":
            first = [inner(child) for child in schema.get("prefixItems", ())]
            wanted = 0 if recurs(schema.get("items")) else min(1, schema.get("maxItems", 1))
            count = max(wanted, schema.get("minItems", 0)) - len(first)
            return first + [inner(schema.get("items")) for _ in range(count)]
        case "integer" | "number":
            return _number(schema)
        case "boolean":
            return True
        case "null":
            return None
    text = _FORMATS.get(schema.get("format", ""), "canned")
    return text.ljust(schema.get("minLength", 0), ".")[: schema.get("maxLength")]


def _number(schema: dict[str, Any]) -> float:
    low = schema.get("minimum", schema.get("exclusiveMinimum", -math.inf))
    high = schema.get("maximum", schema.get("exclusiveMaximum", math.inf))
    step = schema.get("multipleOf", 1)
    near = round(min(max(1, low), high) / step) * step
    excluded = (schema.get("exclusiveMinimum"), schema.get("exclusiveMaximum"))
    fitting = (
        n for n in (near, near + step, near - step) if low <= n <= high and n not in excluded
    )
    number: float = next(fitting, (low + high) / 2)
    return number
