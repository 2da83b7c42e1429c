"""Opens the requests in a `Call` that was pickled by version 0.1."""

import re
from typing import Any

from .prepared import ChatRequest, HttpOptions


class _StoredFields:
    """Takes the place of a dataclass that was pickled as a list of its fields."""

    def __setstate__(self, fields: list[Any]) -> None:
        self.fields = fields


Plan = Request = Delivery = _StoredFields


def requests_in(plan: _StoredFields) -> list[ChatRequest]:
    """Return a stored plan's requests."""
    requests, delivery, stream, _ = plan.fields
    return [
        ChatRequest(
            body=body,
            http=HttpOptions(*delivery.fields),
            task=_task_in(body["messages"][0]),
            stream=stream,
            decoding=decoding,
            required=required,
        )
        for body, decoding, required in (request.fields for request in requests)
    ]


def _task_in(message: dict[str, Any]) -> str | None:
    tag = message["role"] == "system" and re.match(r"<task>(\w+)</task>", message["content"])
    return tag[1] if tag else None
