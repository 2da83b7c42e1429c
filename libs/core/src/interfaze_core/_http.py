"""The HTTP library: openai 2 is built on `httpx`, and openai 3 on `httpx2`."""

import importlib
import json
from collections.abc import Mapping
from typing import Any

import openai

library: Any = importlib.import_module("httpx" if openai.__version__[:2] == "2." else "httpx2")
"""The library that the installed SDK is built on."""

_NOT_COPIED = ("content-encoding", "content-length", "transfer-encoding", "set-cookie")


def headers_to_copy(headers: Mapping[str, str]) -> dict[str, str]:
    """Return those of a response's headers that are no secret, and hold for its decoded body."""
    return {
        name: value
        for name, value in headers.items()
        if name not in _NOT_COPIED and value.isascii()
    }


def json_response(body: object, headers: Mapping[str, str]) -> Any:
    """Return a response with status 200, to stand for one that has been decoded."""
    return library.Response(
        200,
        headers={**headers_to_copy(headers), "content-type": "application/json"},
        content=json.dumps(body).encode(),
        request=library.Request("POST", "/chat/completions"),
    )
