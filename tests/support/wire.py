"""Hand-made streams, and shortcuts for calling core."""

import json

from interfaze_core import Call, Settings
from interfaze_core.testing import FakeRaw

DONE = "data: [DONE]\n\n"
USAGE = {
    "prompt_tokens": 90,
    "completion_tokens": 12,
    "total_tokens": 102,
    "prompt_tokens_details": {"cached_tokens": 30},
    "completion_tokens_details": {"reasoning_tokens": 5},
}
OCR = {"name": "ocr", "result": {"extracted_text": "Rent 950"}}
HI = [{"role": "user", "content": "Hi"}]


def frame(delta=None, finish=None, **top):
    choices = [{"index": 0, "delta": delta or {}, "finish_reason": finish}]
    head = {"id": "req-1", "object": "chat.completion.chunk", "created": 1, "model": "m"}
    return f"data: {json.dumps({**head, 'choices': choices, **top})}\n\n"


def text(content):
    return frame({"content": content})


def stream_of(deltas, finish="stop"):
    return FakeRaw("".join([*map(text, deltas), frame(finish=finish), DONE]))


def whole(content, finish="stop", message=None, **top):
    message = {"role": "assistant", "content": content, **(message or {})}
    choices = [{"index": 0, "message": message, "finish_reason": finish}]
    head = {"id": "req-1", "object": "chat.completion", "created": 1, "model": "m"}
    return FakeRaw(json.dumps({**head, "choices": choices, **top}), content_type="application/json")


def function(name, **properties):
    parameters = {"type": "object", "properties": properties, "required": list(properties)}
    return {"type": "function", "function": {"name": name, "parameters": parameters}}


def ask(messages=HI, *, stream=False, **options):
    return Call(Settings(), messages, options, stream=stream).reply()


def events(messages=HI, **options):
    return list(Call(Settings(), messages, options, stream=True).events())
