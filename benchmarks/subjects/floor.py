"""All that any client has to do: send JSON, read the socket and parse the JSON."""

from collections.abc import Iterator
from typing import Any

import httpx2
import jiter
import pydantic_core

from . import MODEL


class Floor:
    def __init__(self, url: str) -> None:
        self._url = f"{url}/chat/completions"
        self._client = httpx2.Client(timeout=120)

    def whole(self, messages: list[dict[str, Any]]) -> dict[str, Any]:
        body = pydantic_core.to_json({"model": MODEL, "messages": messages})
        return jiter.from_json(self._client.post(self._url, content=body).content)

    def deltas(self, messages: list[dict[str, Any]]) -> Iterator[str]:
        body = {"model": MODEL, "messages": messages, "stream": True}
        with self._client.stream("POST", self._url, json=body) as response:
            rest = b""
            for chunk in response.iter_bytes():
                *records, rest = (rest + chunk).split(b"\n\n")
                for record in records:
                    if record.startswith(b"data: {"):
                        delta = jiter.from_json(record[6:])["choices"][0]["delta"]
                        yield delta.get("content") or ""
