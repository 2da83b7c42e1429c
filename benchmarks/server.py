"""The stand-in, in its own process. A prompt like `words 4000` names the reply and its size."""

import functools
import json
import sys
import threading
from typing import Any

from interfaze_core.testing import FakeInterfaze, FakeRaw, FakeReply, FakeRequest

DELTA = 64
BYTES_PER_OCR_LINE = 1800
BARRIERS: dict[str, threading.Barrier] = {}


def pieces(text: str) -> list[str]:
    return [text[at : at + DELTA] for at in range(0, len(text), DELTA)]


def box(x: int, y: int) -> dict[str, Any]:
    corners = {"top_left": (0, 0), "top_right": (70, 0)}
    corners |= {"bottom_right": (70, 20), "bottom_left": (0, 20)}
    points = {name: {"x": x + dx, "y": y + dy} for name, (dx, dy) in corners.items()}
    return {**points, "width": 70, "height": 20}


def ocr(size: int) -> list[dict[str, Any]]:
    """Return an OCR result of 50 pages, with about `size` bytes of JSON."""

    def line(y: int) -> dict[str, Any]:
        words = [
            {"text": f"word{x}", "confidence": 0.98, "bounds": box(80 * x, y)} for x in range(8)
        ]
        text = " ".join(word["text"] for word in words)
        return {"text": text, "average_confidence": 0.98, "bounds": box(0, y), "words": words}

    lines = [line(25 * number) for number in range(size // BYTES_PER_OCR_LINE // 50)]
    page = {"text": "\n".join(each["text"] for each in lines), "lines": lines}
    result = {"extracted_text": page["text"] * 50, "sections": [page] * 50, "total_pages": 50}
    return [{"name": "ocr", "result": result}]


def tool_call(arguments: str) -> FakeRaw:
    calls = [{"id": "a", "function": {"name": "save"}}]
    calls += [{"function": {"arguments": piece}} for piece in pieces(arguments)]
    choices = [{"delta": {"tool_calls": [{"index": 0, **call}]}} for call in calls]
    choices += [{"delta": {}, "finish_reason": "tool_calls"}]
    return FakeRaw([f"data: {json.dumps({'choices': [choice]})}\n\n" for choice in choices])


@functools.cache
def scripted(kind: str, size: int) -> FakeReply | FakeRaw:
    match kind:
        case "words":
            return FakeReply([" word"] * size)
        case "ocr":
            return FakeReply(" word", precontext=ocr(size))
        case "precontext":
            return FakeReply(pieces(f"<precontext>{json.dumps(ocr(size))}</precontext>word"))
        case "think":
            return FakeReply(pieces(f"<think>{'step ' * (size // 5)}</think>word"))
        case "angles":
            return FakeReply(pieces("a<b <t <<p" * (size // 10)))
        case "object":
            return FakeReply(pieces(json.dumps({"items": ["sixteen letters."] * (size // 20)})))
        case "arguments":
            return tool_call(json.dumps({"text": "x" * size}))
    raise ValueError(f"No reply is named {kind!r}.")


def answer(request: FakeRequest) -> FakeReply | FakeRaw:
    kind, size = request.text.split()
    if kind != "together":
        return scripted(kind, int(size))
    # No stream begins until all are open.
    BARRIERS.setdefault(size, threading.Barrier(int(size), timeout=120)).wait()
    return FakeReply([" word"] * 20, frame_delay=0.02)


if __name__ == "__main__":
    with FakeInterfaze(answer, record=False) as fake:
        print(fake.base_url, flush=True)
        sys.stdin.read()
