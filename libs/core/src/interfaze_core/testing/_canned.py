"""What the stand-in says when nothing is scripted."""

import json
import math
from dataclasses import dataclass
from typing import Any

from ._pdfs import pages_read
from ._script import FakeReply, FakeRequest, FakeToolCall, wants_json_object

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
    if request.task:
        return FakeReply(precontext=[_task_entry(request.task, request)])
    if function := _forced_function(request):
        arguments = example(function.get("parameters") or {"type": "object"})
        return FakeReply(tool_calls=[FakeToolCall(function["name"], arguments)])
    if request.schema:
        value = example(request.schema)
        return FakeReply(json.dumps(value if isinstance(value, dict) else {"result": value}))
    if wants_json_object(request):
        return FakeReply(json.dumps({"reply": CANNED}))
    thinks = request.body.get("reasoning_effort") in _THINKING_EFFORTS[request.dialect]
    return FakeReply(CANNED, reasoning="This reasoning is canned." if thinks else None)


def _task_entry(task: str, request: FakeRequest) -> dict[str, Any]:
    if task == "ocr":
        return {"name": task, "result": _ocr_result(request)}
    if task == "stt":
        task = "speech_to_text"
    name = "ai_scraper" if task == "scraper" else task
    return {"name": name, "result": _TASK_RESULTS[task]}


def _ocr_result(request: FakeRequest) -> dict[str, Any]:
    """Return one canned page, or for a longer PDF one for each page that would be read."""
    result = dict(_TASK_RESULTS["ocr"])
    pages, total = pages_read(request) or ((), 0)
    if total > 1:
        result["extracted_text"] = "\n\n".join([CANNED] * len(pages))
        result["sections"] = [{**_PAGE, "page": number} for number in pages]
        result["total_pages"] = total
    return result


def _forced_function(request: FakeRequest) -> dict[str, Any] | None:
    # Hosted ignores `tool_choice`. A self-hosted server applies it to the first step only.
    choice = request.body.get("tool_choice")
    if request.dialect == "hosted" or request.messages[-1]["role"] == "tool":
        return None
    name = choice["function"]["name"] if isinstance(choice, dict) else None
    functions = (tool["function"] for tool in request.body.get("tools") or ())
    return next((f for f in functions if choice == "required" or f["name"] == name), None)


def example(schema: Any) -> Any:
    """Return a value that fits a JSON Schema. A `pattern` is met only through `examples`."""
    return _ExampleMaker(schema).value(schema)


@dataclass(frozen=True)
class _ExampleMaker:
    """Walks a schema. It leaves out whatever would lead back into a `$ref` that it is inside."""

    root: Any
    open_refs: tuple[str, ...] = ()

    def value(self, schema: Any) -> Any:
        if not isinstance(schema, dict):
            return "canned"
        if "const" in schema:
            return schema["const"]
        if values := schema.get("enum") or schema.get("examples"):
            return values[0]
        if ref := schema.get("$ref"):
            return self._referenced(ref)
        if options := schema.get("anyOf") or schema.get("oneOf"):
            return self._one_of(options)
        if parts := schema.get("allOf"):
            return self._all_of(parts)
        return self._of_type(schema)

    def _recurs(self, schema: Any) -> bool:
        return isinstance(schema, dict) and schema.get("$ref") in self.open_refs

    def _referenced(self, ref: str) -> Any:
        if ref in self.open_refs:
            return None
        target = self.root
        for key in ref.split("/")[1:]:
            target = target[int(key) if isinstance(target, list) else key]
        return _ExampleMaker(self.root, (*self.open_refs, ref)).value(target)

    def _one_of(self, options: list[Any]) -> Any:
        for option in options:
            if not self._recurs(option):
                return self.value(option)
        return self.value(options[0])

    def _all_of(self, parts: list[Any]) -> Any:
        values = [self.value(part) for part in parts]
        if not all(isinstance(value, dict) for value in values):
            return values[0]
        merged: dict[str, Any] = {}
        for value in values:
            merged |= value
        return merged

    def _of_type(self, schema: dict[str, Any]) -> Any:
        kind = schema.get("type", "object" if "properties" in schema else "string")
        if isinstance(kind, list):
            kind = kind[0]
        match kind:
            case "object":
                return self._object(schema)
            case "array":
                return self._array(schema)
            case "integer" | "number":
                return _number(schema)
            case "boolean":
                return True
            case "null":
                return None
        return _string(schema)

    def _object(self, schema: dict[str, Any]) -> dict[str, Any]:
        fields = schema.get("properties", {}).items()
        return {name: self.value(field) for name, field in fields if not self._recurs(field)}

    def _array(self, schema: dict[str, Any]) -> list[Any]:
        """Return an array of one item, unless the schema asks for more or allows none."""
        items = schema.get("items")
        length = 0 if self._recurs(items) else min(1, schema.get("maxItems", 1))
        length = max(length, schema.get("minItems", 0))
        values = [self.value(item) for item in schema.get("prefixItems", ())]
        return values + [self.value(items) for _ in range(length - len(values))]


def _string(schema: dict[str, Any]) -> str:
    text = _FORMATS.get(schema.get("format", ""), "canned")
    return text.ljust(schema.get("minLength", 0), ".")[: schema.get("maxLength")]


def _number(schema: dict[str, Any]) -> float:
    """Return the number nearest to 1 that fits, or else the middle of the range."""
    low: float = schema.get("minimum", schema.get("exclusiveMinimum", -math.inf))
    high: float = schema.get("maximum", schema.get("exclusiveMaximum", math.inf))
    step: float = schema.get("multipleOf", 1)
    excluded = (schema.get("exclusiveMinimum"), schema.get("exclusiveMaximum"))
    nearest = round(min(max(1, low), high) / step) * step
    for number in (nearest, nearest + step, nearest - step):
        if low <= number <= high and number not in excluded:
            return number
    return (low + high) / 2
