"""What the server does for each fault of a file, and how the file must end.

A file's text is its token, the request that meets a fault (`ocr` or `fill`), and that fault.
"""

import json
import re
from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import interfaze_core as core
from interfaze_core.testing import FakeError, FakeRaw, FakeReply
from tests.documents.service import bytes_in, ocr, ran, section

from .faults import NOW, answer

TEXT = re.compile(r"(#\d+#) (ocr|fill) (\w+)")


class FileFault(NamedTuple):
    respond: Callable
    """From the healthy reply to the response."""
    billing: str
    cause: type | None = None
    """Of the file's error. With none, a second request gets the healthy reply."""


FILE_FAULTS = {
    "busy": FileFault(lambda _: FakeError(429, headers=NOW), "refused"),
    "unavailable": FileFault(lambda _: FakeError(503, headers=NOW), "refused"),
    "dropped": FileFault(lambda reply: replace(reply, cut_after=0), "lost"),
    "invalid": FileFault(lambda _: FakeError(400), "refused", core.BadRequestError),
    "down": FileFault(lambda _: FakeError(500, headers=NOW), "refused", core.InternalServerError),
    "html": FileFault(
        lambda _: FakeRaw("<html>", content_type="text/html"), "lost", core.InvalidResponseError
    ),
    "prose": FileFault(
        lambda reply: FakeReply("Sorry.", usage=reply.usage), "reported", core.InterfazeError
    ),
}


def respond_about_a_file(request, seen, bill):
    text = bytes_in(request).decode("latin-1") if request.task else request.text
    found = TEXT.search(text)
    (token, faulty_step, name), step = found.groups(), "ocr" if request.task else "fill"
    usage = answer(token).usage
    if request.task:
        reply = ran("ocr", ocr(section(found[0])), usage=usage)
    else:
        reply = FakeReply(json.dumps({"token": token}), usage=usage)
    fault = FILE_FAULTS.get(name) if step == faulty_step else None
    if fault is None or (fault.cause is None and (token, step) in seen):
        bill.add("reported", usage)
        return reply
    seen.add((token, step))
    bill.add(fault.billing, usage)
    return fault.respond(reply)
