"""Writes a scripted reply as the hosted service or a self-hosted server would."""

import json
import re
import time
import uuid
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from ._pdfs import within_page_limit
from ._script import FakeError, FakeRaw, FakeReply, FakeRequest, text_of

_ERROR_TYPES = {400: "validation_error", 401: "permission_error", 429: "rate_limit_error"}


def as_json(value: Any, status: int = 200, headers: Any = None) -> FakeRaw:
    """Return a JSON response."""
    return FakeRaw(
        _dumps(value), status=status, content_type="application/json", headers=headers or {}
    )


def render_error(error: FakeError, request: FakeRequest) -> FakeRaw:
    """Return an error response."""
    return as_json(_error_body(error, request), error.status, error.headers)


def render_reply(reply: FakeReply, request: FakeRequest) -> FakeRaw:
    """Return a completion, or a stream if the request asked for one."""
    reply = _as_the_service_would(within_page_limit(reply, request), request)
    head = {
        "id": f"req-{uuid.uuid4()}",
        "created": int(time.time()),
        "model": request.body["model"] if request.dialect == "hosted" else "interfaze-lite",
    }
    cut = reply.cut_after is not None
    if request.body.get("stream"):
        records = list(_stream(reply, request, head))[: reply.cut_after]
        return FakeRaw(records, frame_delay=reply.frame_delay, drop=cut)
    if reply.error:
        return render_error(FakeError(500, reply.error), request)
    body = _dumps(_completion(reply, request, head))
    return FakeRaw(
        [body[: len(body) // 2]] if cut else body, content_type="application/json", drop=cut
    )


def _as_the_service_would(reply: FakeReply, request: FakeRequest) -> FakeReply:
    hosted, body = request.dialect == "hosted", request.body
    asked = [
        code
        for code in map(str.upper, reply.unsafe)
        if code in request.guard or request.guard == ["ALL"]
    ]
    in_text = [code for code in asked if not code.endswith("_IMAGE")]
    checks = [{"name": "text_guardrail_classifier", "result": in_text or "safe"}]
    if asked:
        verdict = " ".join(["unsafe", *in_text, *(code for code in asked if code not in in_text)])
        return FakeReply([verdict], precontext=checks, usage=reply.usage)

    if request.task and reply.precontext and not reply.text:
        several = {"results": list(reply.precontext)} if len(reply.precontext) > 1 else {}
        result = _dumps({**reply.precontext[0], **several})
        reply = replace(reply, text=[result], precontext=() if hosted else reply.precontext)
    if request.guard:
        reply = replace(reply, precontext=[*checks, *reply.precontext])
    if not hosted and body.get("tool_choice") == "none":
        reply = replace(reply, tool_calls=())

    pieces = re.findall(r"\s*\S+|\s+", reply.text) if isinstance(reply.text, str) else reply.text
    json_object = (body.get("response_format") or {}).get("type") == "json_object"
    if hosted and json_object and pieces and not "".join(pieces).startswith("```"):
        pieces = ["``", "`json\n", *pieces, "\n`", "``"]
    if not hosted and request.schema and isinstance(reply.text, str):
        pieces = [reply.text]
    return replace(reply, text=pieces)


def _completion(reply: FakeReply, request: FakeRequest, head: dict[str, Any]) -> dict[str, Any]:
    lite = request.dialect == "lite"
    message: dict[str, Any] = {"role": "assistant", "content": "".join(reply.text)}
    if reply.tool_calls:
        message |= {"content": message["content"] or None, "tool_calls": _tool_calls(reply)}
    if lite and reply.interfaze_context:
        message["interfaze_context"] = list(reply.interfaze_context)
    choice = {"index": 0, "message": message, "finish_reason": _finish_reason(reply)}
    body = {
        **head,
        "object": "chat.completion",
        "choices": [choice],
        "usage": _usage(reply, request),
    }
    if lite or not request.task:
        body["vcache"] = bool(reply.vcache) and not lite
    if reply.reasoning:
        body["reasoning"] = reply.reasoning
    if lite or reply.precontext:
        body["precontext"] = list(reply.precontext)
    if lite and _shows_more(request):
        body["debug"] = {"stand_in": True}
    return body


def _stream(reply: FakeReply, request: FakeRequest, head: dict[str, Any]) -> Iterator[str]:
    hosted = request.dialect == "hosted"
    head = {**head, "object": "chat.completion.chunk", **({"type": "text-delta"} if hosted else {})}

    def frame(delta: dict[str, Any], finish_reason: str | None = None, **extra: Any) -> str:
        choice = {"index": 0, "delta": delta, "finish_reason": finish_reason}
        return f"data: {_dumps({**head, 'choices': [choice], **extra})}\n\n"

    if not hosted:
        yield frame({"role": "assistant", "content": ""})
    if reply.precontext and _shows_more(request):
        yield frame({"content": f"<precontext> {_dumps(list(reply.precontext))} </precontext>"})
    if reply.reasoning:
        for piece in ("<think>", *re.findall(r"\s*\S+|\s+", reply.reasoning), "</think>"):
            yield frame({"content": piece})
    for piece in reply.text:
        yield frame({"content": piece})
    for index, call in enumerate(_tool_calls(reply)):
        for fragment in _fragments(call) if hosted else [call]:
            yield frame({"tool_calls": [{"index": index, **fragment}]})

    if reply.error:
        body = _dumps(_error_body(FakeError(500, reply.error), request))
        yield f"event: error\ndata: {body}\n\n" if hosted else f"data: {body}\n\n"
    elif hosted:
        yield frame({}, _finish_reason(reply))
        if (request.body.get("stream_options") or {}).get("include_usage"):
            vcache = {} if reply.vcache is None else {"vcache": reply.vcache}
            yield frame({}, None, choices=[], usage=_usage(reply, request), **vcache)
    else:
        context = list(reply.interfaze_context)
        extra = {"interfaze_context": context} if context else {}
        yield frame({}, _finish_reason(reply), usage=_usage(reply, request), **extra)
    yield "data: [DONE]\n\n"


def _fragments(call: dict[str, Any]) -> Iterator[dict[str, Any]]:
    # No hosted stream with tool calls is on record, so this is OpenAI's form.
    arguments = call["function"]["arguments"]
    yield {**call, "function": {**call["function"], "arguments": ""}}
    for start in range(0, len(arguments), 8):
        yield {"function": {"arguments": arguments[start : start + 8]}}


def _tool_calls(reply: FakeReply) -> list[dict[str, Any]]:
    return [
        {
            "id": call.id or f"call_{uuid.uuid4().hex[:12]}",
            "type": "function",
            "function": {
                "name": call.name,
                "arguments": call.arguments
                if isinstance(call.arguments, str)
                else _dumps(dict(call.arguments)),
            },
        }
        for call in reply.tool_calls
    ]


def _finish_reason(reply: FakeReply) -> str:
    return reply.finish_reason or ("tool_calls" if reply.tool_calls else "stop")


def _usage(reply: FakeReply, request: FakeRequest) -> dict[str, Any]:
    if reply.usage is not None:
        return dict(reply.usage)
    prompt = sum(len(text_of(message)) for message in request.messages) // 4 + 1
    reasoning = len(reply.reasoning or "") // 4
    completion = sum(map(len, reply.text)) // 4 + reasoning + 1
    return {
        "prompt_tokens": prompt,
        "completion_tokens": completion,
        "total_tokens": prompt + completion,
        "prompt_tokens_details": {"cached_tokens": 0},
        "completion_tokens_details": {"reasoning_tokens": reasoning, "cached_tokens": 0},
    }


def _error_body(error: FakeError, request: FakeRequest) -> dict[str, Any]:
    usual = "server_error" if error.status >= 500 else "invalid_request_error"
    details = {
        "message": error.message,
        "type": error.type or _ERROR_TYPES.get(error.status, usual),
        "code": error.code if request.dialect == "hosted" else None,
        "request_id": f"req-{uuid.uuid4()}",
    }
    return {"error": details}


def _shows_more(request: FakeRequest) -> bool:
    return request.headers.get("x-show-additional-info") == "true"


def _dumps(value: Any) -> str:
    text = json.dumps(value, separators=(",", ":"), ensure_ascii=False)
    # Half a surrogate pair can travel only as an escape.
    return text.encode(errors="backslashreplace").decode()
