"""Writes a scripted reply as the hosted service or a self-hosted server would."""

import json
import re
import time
import uuid
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

from ._pdfs import within_page_limit
from ._script import (
    FakeError,
    FakeRaw,
    FakeReply,
    FakeRequest,
    FakeToolCall,
    text_of,
    wants_json_object,
)

_ERROR_TYPES = {400: "validation_error", 401: "permission_error", 429: "rate_limit_error"}
# The usual rule of thumb for English.
_CHARACTERS_PER_TOKEN = 4
# Short, so that even small arguments come in several fragments.
_FRAGMENT_LENGTH = 8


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
    reply = _in_dialect(within_page_limit(reply, request), request)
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


def _in_dialect(reply: FakeReply, request: FakeRequest) -> FakeReply:
    """Do to a scripted reply what the service would: guard it, run its task, and cut its text."""
    if codes := _blocking_codes(reply, request):
        return _blocked(reply, codes)
    if request.task and reply.precontext and not reply.text:
        reply = _as_task_answer(reply, request)
    if request.guard:
        reply = replace(reply, precontext=[_guard_entry([]), *reply.precontext])
    # Only a self-hosted server obeys `tool_choice`.
    if request.dialect == "lite" and request.body.get("tool_choice") == "none":
        reply = replace(reply, tool_calls=())
    return replace(reply, text=_pieces(reply.text, request))


def _blocking_codes(reply: FakeReply, request: FakeRequest) -> list[str]:
    """Return the codes that the input matches and that the request asked to have checked."""
    matched = [code.upper() for code in reply.unsafe]
    if request.guard == ["ALL"]:
        return matched
    return [code for code in matched if code in request.guard]


def _blocked(reply: FakeReply, codes: list[str]) -> FakeReply:
    text_codes = [code for code in codes if not code.endswith("_IMAGE")]
    image_codes = [code for code in codes if code.endswith("_IMAGE")]
    verdict = " ".join(["unsafe", *text_codes, *image_codes])
    return FakeReply([verdict], precontext=[_guard_entry(text_codes)], usage=reply.usage)


def _guard_entry(text_codes: list[str]) -> dict[str, Any]:
    return {"name": "text_guardrail_classifier", "result": text_codes or "safe"}


def _as_task_answer(reply: FakeReply, request: FakeRequest) -> FakeReply:
    """Make the results the answer. Only a self-hosted server also gives them as precontext."""
    answer = {**reply.precontext[0]}
    if len(reply.precontext) > 1:
        answer["results"] = list(reply.precontext)
    precontext = reply.precontext if request.dialect == "lite" else ()
    return replace(reply, text=[_dumps(answer)], precontext=precontext)


def _pieces(text: str | Sequence[str], request: FakeRequest) -> Sequence[str]:
    """Return the pieces in which a stream brings the answer."""
    hosted = request.dialect == "hosted"
    if not isinstance(text, str):
        pieces = text
    elif not hosted and request.schema:
        pieces = [text]
    else:
        pieces = _words(text)
    if hosted and wants_json_object(request) and pieces and not "".join(pieces).startswith("```"):
        # The hosted service fences its JSON, and a frame may end inside the backticks.
        return ["``", "`json\n", *pieces, "\n`", "``"]
    return pieces


def _words(text: str) -> list[str]:
    return re.findall(r"\s*\S+|\s+", text)


def _completion(reply: FakeReply, request: FakeRequest, head: dict[str, Any]) -> dict[str, Any]:
    lite = request.dialect == "lite"
    message = _message(reply, request)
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


def _message(reply: FakeReply, request: FakeRequest) -> dict[str, Any]:
    message: dict[str, Any] = {"role": "assistant", "content": "".join(reply.text)}
    if reply.tool_calls:
        message["content"] = message["content"] or None
        message["tool_calls"] = [_tool_call(call) for call in reply.tool_calls]
    if request.dialect == "lite" and reply.interfaze_context:
        message["interfaze_context"] = list(reply.interfaze_context)
    return message


def _stream(reply: FakeReply, request: FakeRequest, head: dict[str, Any]) -> Iterator[str]:
    """Yield each server-sent event of a stream."""
    hosted = request.dialect == "hosted"
    head = {**head, "object": "chat.completion.chunk"}
    if hosted:
        head["type"] = "text-delta"
    for delta in _deltas(reply, request):
        yield _event({**head, "choices": [_choice(delta)]})
    if reply.error:
        event = _event(_error_body(FakeError(500, reply.error), request))
        yield f"event: error\n{event}" if hosted else event
    else:
        for fields in _last_frames(reply, request):
            yield _event({**head, **fields})
    yield "data: [DONE]\n\n"


def _deltas(reply: FakeReply, request: FakeRequest) -> Iterator[dict[str, Any]]:
    hosted = request.dialect == "hosted"
    if not hosted:
        yield {"role": "assistant", "content": ""}
    if reply.precontext and _shows_more(request):
        yield {"content": f"<precontext> {_dumps(list(reply.precontext))} </precontext>"}
    if reply.reasoning:
        for piece in ("<think>", *_words(reply.reasoning), "</think>"):
            yield {"content": piece}
    for piece in reply.text:
        yield {"content": piece}
    for index, call in enumerate(map(_tool_call, reply.tool_calls)):
        fragments = _fragments(call) if hosted else [call]
        for fragment in fragments:
            yield {"tool_calls": [{"index": index, **fragment}]}


def _last_frames(reply: FakeReply, request: FakeRequest) -> list[dict[str, Any]]:
    """Return the fields of the frames that bring the finish reason and the usage."""
    finish: dict[str, Any] = {"choices": [_choice({}, _finish_reason(reply))]}
    if request.dialect == "lite":
        finish["usage"] = _usage(reply, request)
        if reply.interfaze_context:
            finish["interfaze_context"] = list(reply.interfaze_context)
        return [finish]
    stream_options = request.body.get("stream_options") or {}
    if not stream_options.get("include_usage"):
        return [finish]
    usage: dict[str, Any] = {"choices": [], "usage": _usage(reply, request)}
    if reply.vcache is not None:
        usage["vcache"] = reply.vcache
    return [finish, usage]


def _choice(delta: dict[str, Any], finish_reason: str | None = None) -> dict[str, Any]:
    return {"index": 0, "delta": delta, "finish_reason": finish_reason}


def _event(data: dict[str, Any]) -> str:
    return f"data: {_dumps(data)}\n\n"


def _fragments(call: dict[str, Any]) -> Iterator[dict[str, Any]]:
    # No hosted stream with tool calls is on record, so this is OpenAI's form.
    arguments = call["function"]["arguments"]
    yield {**call, "function": {**call["function"], "arguments": ""}}
    for start in range(0, len(arguments), _FRAGMENT_LENGTH):
        yield {"function": {"arguments": arguments[start : start + _FRAGMENT_LENGTH]}}


def _tool_call(call: FakeToolCall) -> dict[str, Any]:
    arguments = call.arguments
    if not isinstance(arguments, str):
        arguments = _dumps(dict(arguments))
    return {
        "id": call.id or f"call_{uuid.uuid4().hex[:12]}",
        "type": "function",
        "function": {"name": call.name, "arguments": arguments},
    }


def _finish_reason(reply: FakeReply) -> str:
    return reply.finish_reason or ("tool_calls" if reply.tool_calls else "stop")


def _usage(reply: FakeReply, request: FakeRequest) -> dict[str, Any]:
    if reply.usage is not None:
        return dict(reply.usage)
    prompt_length = sum(len(text_of(message)) for message in request.messages)
    prompt = prompt_length // _CHARACTERS_PER_TOKEN + 1
    reasoning = len(reply.reasoning or "") // _CHARACTERS_PER_TOKEN
    completion = sum(map(len, reply.text)) // _CHARACTERS_PER_TOKEN + reasoning + 1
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
