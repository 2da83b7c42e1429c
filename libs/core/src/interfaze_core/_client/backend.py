"""Turns the arguments of a client's methods into calls over its connections."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from .._call import Call
from .._request.build import build_requests
from .._settings import Settings
from .._transport.pool import Pool
from .._transport.state import CallState
from .completion import CompletionParser

Method = Literal["create", "parse", "stream"]


@dataclass(frozen=True, slots=True)
class Backend:
    """A client's settings and connections."""

    settings: Settings
    pool: Pool

    def call(self, messages: Iterable[Any], options: Mapping[str, Any]) -> Call:
        """Return the call that `create` would make."""
        return self._prepare("create", messages, options)[0]

    def start(
        self, method: Method, messages: Iterable[Any], options: Mapping[str, Any]
    ) -> tuple[CallState, CompletionParser]:
        """Return a method's call, with nothing sent yet, and what makes a completion of it."""
        call, parser = self._prepare(method, messages, options)
        return call._start(), parser

    def _prepare(
        self, method: Method, messages: Iterable[Any], options: Mapping[str, Any]
    ) -> tuple[Call, CompletionParser]:
        tools = list(options.get("tools") or ())
        parser = CompletionParser(options.get("response_format"), tools, parses=method != "create")
        options = {**options, "tools": tools or None}
        if parser.schema:
            options["response_format"] = parser.schema.response_format
        raw_chunks = bool(options.pop("stream", False)) and method == "create"
        stream = raw_chunks or method == "stream"
        requests = build_requests(
            self.settings, messages, options, stream=stream, raw_chunks=raw_chunks
        )
        return Call._over(self.pool, self.settings, requests), parser
