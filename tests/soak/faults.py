"""What the server does for each fault, and how the call must end. Each call has its own token."""

import dataclasses
import itertools
import json
from collections.abc import Callable

import interfaze_core as core
from interfaze_core.testing import FakeError, FakeRaw, FakeReply, FakeToolCall
from tests.support.callers import Outcome
from tests.support.wire import DONE, frame, text, whole

KEY = "soak-key"
FAULT_SHARE = 0.2
MAX_RESPONSE_BYTES = 2**20
NOW = {"Retry-After": "0"}


def answer(token):
    number = int(token.strip("#"))
    return Outcome(
        f"Answer é\u2028🌊 {token}",
        f"Thinking of {token}",
        [{"name": "ocr", "result": token}],
        [(f"call{token}", "save", {"token": token})],
        {"prompt_tokens": number, "completion_tokens": 1, "total_tokens": number + 1},
        "tool_calls",
    )


def answer_with_a_cut_call(token):
    calls = [(f"call{token}", "save", '{"cents":12')]
    return dataclasses.replace(answer(token), calls=calls, finish_reason="length")


def reply(outcome, **faults):
    return FakeReply(
        outcome.text,
        reasoning=outcome.reasoning,
        precontext=outcome.precontext,
        tool_calls=[FakeToolCall(name, args, call_id) for call_id, name, args in outcome.calls],
        usage=outcome.usage,
        finish_reason=outcome.finish_reason,
        **faults,
    )


def wire_call(token):
    function = {"name": "save", "arguments": json.dumps({"token": token})}
    return {"id": f"call{token}", "function": function}


def frames(token, deltas=None, **last):
    """The right answer, by hand. Its tool call has no index."""
    right = answer(token)
    return [
        text(f"<precontext>{json.dumps(right.precontext)}</precontext>"),
        text(f"<think>{right.reasoning}</think>"),
        *map(text, deltas or [right.text]),
        frame({"tool_calls": [wire_call(token)]}),
        frame(finish="tool_calls", usage=right.usage, **last),
    ]


def as_json(token):
    right = answer(token)
    extras = {"reasoning": right.reasoning, "precontext": right.precontext, "usage": right.usage}
    return whole(right.text, "tool_calls", {"tool_calls": [wire_call(token)]}, **extras)


def noisy(token):
    noise = ": hi\n\nretry: 5\nid: 1\n\ndata:\n\n" + frame(choices=None)
    return FakeRaw([(noise + each).replace("\n", "\r\n") for each in frames(token)])


def repeated(token):
    early = frame(finish="tool_calls", usage={"prompt_tokens": 1, "completion_tokens": 0})
    *body, last = frames(token, precontext=answer(token).precontext)
    return FakeRaw([*body, early, last, DONE])


def split(token):
    body = "".join(frames(token, ["Answer é\u2028\ud83c", f"\udf0a {token}"]))
    before, after = body.replace("\\u00e9", "é").encode().split(b"\xa9")
    return FakeRaw([before, b"\xa9" + after], frame_delay=0.01)


def error(token):
    return json.dumps({"error": {"message": token}})


def endless(start, piece, **options):
    return FakeRaw(itertools.chain([start], itertools.repeat(piece)), **options)


def stalled(token):
    return endless(text(token), ": beat\n\n", frame_delay=0.2)


@dataclasses.dataclass(frozen=True)
class Fault:
    respond: Callable
    ending: Callable | type | None = answer
    """The right outcome for a token, or the right error. `None` if the consumer leaves."""
    needs_stream: bool = False
    once: bool = False
    """A second request gets a healthy reply."""
    shows_token: bool = True
    """Whether the error must hold the call's token."""


def in_a_stream(respond, ending=answer, **options):
    return Fault(respond, ending, needs_stream=True, **options)


def status(number, kind, **options):
    return Fault(lambda token: FakeError(number, token, headers=NOW, **options), kind)


def body(template, kind=core.InvalidResponseError, **options):
    def respond(token):
        return FakeRaw(template.replace("TOKEN", token), content_type="application/json")

    return Fault(respond, kind, **options)


HEALTHY = Fault(lambda token: reply(answer(token)))
FAULTS = {
    "no finish reason": in_a_stream(lambda t: FakeRaw([text(t), DONE]), core.IncompleteStreamError),
    "dropped socket": in_a_stream(
        lambda t: FakeRaw([text(t)], drop=True), core.IncompleteStreamError
    ),
    "dropped before output": Fault(lambda t: reply(answer(t), cut_after=0), once=True),
    "error frame": in_a_stream(
        lambda t: FakeRaw([text(t), f"data: {error(t)}\n\n"]), core.APIError
    ),
    "error event": in_a_stream(lambda t: reply(answer(t), error=t), core.APIError),
    "error body": body(error("TOKEN"), core.APIError),
    "HTML": body("<html>TOKEN</html>"),
    "empty body": body("", shows_token=False),
    "broken JSON": body('{"id": "TOKEN", "choi'),
    "deep JSON": body('{"precontext":' + "[" * 100_000 + "]" * 100_000 + "}", shows_token=False),
    "endless line": Fault(
        lambda _: endless("data: ", "x" * 2**16), core.InvalidResponseError, shows_token=False
    ),
    "whole JSON": in_a_stream(as_json),
    "400": status(400, core.BadRequestError),
    "overflow": status(400, core.ContextOverflowError, code="context_length_exceeded"),
    "401": status(401, core.AuthenticationError),
    "402": status(402, core.InsufficientCreditsError),
    "403": status(403, core.PermissionDeniedError),
    "404": status(404, core.NotFoundError),
    "413": status(413, core.RequestTooLargeError),
    "429": status(429, core.RateLimitError),
    "500": status(500, core.InternalServerError),
    "keyless limit": dataclasses.replace(
        status(429, core.RateLimitError, code="keyless_daily_limit_exceeded"), once=True
    ),
    "429 once": Fault(lambda t: FakeError(429, t, headers=NOW), once=True),
    "503 once": Fault(lambda t: FakeError(503, t), once=True),
    "noise": in_a_stream(noisy),
    "repeats": in_a_stream(repeated),
    "call with no index": in_a_stream(lambda t: FakeRaw(frames(t))),
    "cut arguments": Fault(lambda t: reply(answer_with_a_cut_call(t)), answer_with_a_cut_call),
    "split characters": in_a_stream(split),
    "heartbeats": in_a_stream(stalled, core.APITimeoutError, shows_token=False),
    "consumer breaks": in_a_stream(stalled, None),
    "consumer is cancelled": in_a_stream(stalled, None),
}
