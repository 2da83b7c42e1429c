"""`client.as_openai()`: a real openai client, whose transport makes one of our calls per request.

The SDK gets the decoded reply in OpenAI's form. It lets our errors through, so retries are ours.
"""

import json
from collections.abc import AsyncIterator, Iterator
from typing import Any

import openai

from .._errors import InvalidInputError
from .._http import headers_to_copy, json_response, library
from .._reply.events import Reply, ReplyDone
from .._request.build import build_http_options
from .._request.options import CreateOptions
from .._transport import loop
from .._transport.protocols import HttpResponse
from .._transport.sender import Sender
from .._transport.state import CallState, DecodedFrame
from .backend import Backend
from .clean_chunks import CleanChunks
from .completion import CompletionParser, to_completion
from .types import InterfazeChatCompletion
from .underlying import NO_KEY, AsyncOpenAI, SyncOpenAI, openai_arguments

_CHAT = "/chat/completions"
_SDK = "interfaze_sdk"
_SET_BY_THE_POOL = ("host", "content-length", "accept-encoding", "connection", "x-stainless-")
_DONE = b"data: [DONE]\n\n"


def only_chat(path: str) -> InvalidInputError:
    """Make the error for an endpoint that the service lacks."""
    return InvalidInputError(
        f"Interfaze has no {path}. Use chat.completions, or your library's class for that API."
    )


def decoding_openai(backend: Backend) -> SyncOpenAI:
    """Return a client that makes its calls through a backend."""
    http_client = openai.DefaultHttpxClient(transport=_Transport(backend))
    return _Sync(http_client=http_client, **_arguments(backend))


def decoding_async_openai(backend: Backend) -> AsyncOpenAI:
    """Return an async client that makes its calls through a backend."""
    http_client = openai.DefaultAsyncHttpxClient(transport=_Transport(backend))
    return _Async(http_client=http_client, **_arguments(backend))


def _arguments(backend: Backend) -> dict[str, Any]:
    arguments = openai_arguments(backend.settings)
    # Our call asks a key function itself: it takes both kinds, and has an error for a failure.
    return arguments | {"api_key": NO_KEY} if callable(arguments["api_key"]) else arguments


# The transport serves a client's copies too, which may have another address or other retries.
class _Sync(SyncOpenAI):
    def _prepare_request(self, request: Any) -> None:
        request.extensions[_SDK] = (str(self.base_url), self.max_retries)


class _Async(AsyncOpenAI):
    async def _prepare_request(self, request: Any) -> None:
        request.extensions[_SDK] = (str(self.base_url), self.max_retries)


class _SDKRequest:
    """One of the SDK's requests, in our terms."""

    def __init__(self, backend: Backend, request: Any) -> None:
        base_url, max_retries = request.extensions[_SDK]
        base_url = base_url.rstrip("/")
        self._path = str(request.url).partition("?")[0].removeprefix(base_url)
        self.is_chat = request.method == "POST" and self._path == _CHAT
        is_models = request.method == "GET" and self._path.startswith("/models")
        if not (self.is_chat or is_models):
            raise only_chat(self._path)
        self._content = request.content

        headers = _headers_to_send(request)
        lacks_key = headers.get("authorization") == f"Bearer {NO_KEY}"
        if lacks_key:
            del headers["authorization"]
        # The request already has the headers and the query, and usually the key.
        changes = {
            "base_url": base_url,
            "keyless": backend.settings.keyless or not lacks_key,
            "default_headers": None,
            "default_query": None,
        }
        self._backend = Backend(backend.settings.model_copy(update=changes), backend.pool)
        query = request.url.params
        self._options = {
            "extra_headers": headers,
            "extra_query": {name: _one_or_all(query.get_list(name)) for name in query},
            "timeout": library.Timeout(**request.extensions["timeout"]),
            "max_retries": max_retries,
        }

    def sender(self) -> Sender:
        settings = self._backend.settings
        options = build_http_options(settings, self._options)
        return Sender(settings, self._path, options, self._backend.pool)

    def start(self) -> tuple[CallState, bool]:
        """Return the call, and whether it is a stream."""
        body = json.loads(self._content)
        messages = body.pop("messages", ())
        streams = bool(body.pop("stream", False))
        known = {name: body.pop(name) for name in CreateOptions.__annotations__ if name in body}
        options = {**self._options, **known, "extra_body": body}
        state, _ = self._backend.start("stream" if streams else "create", messages, options)
        return state, streams


class _Transport(library.BaseTransport, library.AsyncBaseTransport):  # type: ignore[misc]
    def __init__(self, backend: Backend) -> None:
        self._backend = backend

    def handle_request(self, request: Any) -> Any:
        ours = _SDKRequest(self._backend, request)
        if not ours.is_chat:
            return _copy(*loop.get(ours.sender()))
        state, streams = ours.start()
        if not streams:
            return _completion_response(loop.read_reply(state))
        frames = loop.run(state)
        next(frames)
        return _EventStream(state, frames).response()

    async def handle_async_request(self, request: Any) -> Any:
        ours = _SDKRequest(self._backend, request)
        if not ours.is_chat:
            return _copy(*await loop.aget(ours.sender()))
        state, streams = ours.start()
        if not streams:
            return _completion_response(await loop.aread_reply(state))
        frames = loop.arun(state)
        await anext(frames)
        return _EventStream(state, frames).response()


class _EventStream(library.SyncByteStream, library.AsyncByteStream):  # type: ignore[misc]
    """A decoded stream, as server-sent events."""

    def __init__(self, state: CallState, frames: Any) -> None:
        self._state = state
        self._frames = frames
        self._chunks = CleanChunks(CompletionParser(None, [], parses=False))

    def response(self) -> Any:
        assert self._state.response is not None
        headers = headers_to_copy(self._state.response.headers)
        return library.Response(
            200, headers=headers | {"content-type": "text/event-stream"}, stream=self
        )

    def __iter__(self) -> Iterator[bytes]:
        for decoded in self._frames:
            yield self._encode(decoded)
        yield _DONE

    async def __aiter__(self) -> AsyncIterator[bytes]:
        async for decoded in self._frames:
            yield self._encode(decoded)
        yield _DONE

    def close(self) -> None:
        loop.abandon(self._state, self._frames)

    async def aclose(self) -> None:
        await loop.aabandon(self._state, self._frames)

    def _encode(self, decoded: DecodedFrame) -> bytes:
        chunks = list(self._chunks.feed(decoded))
        if decoded.events and isinstance(done := decoded.events[-1], ReplyDone):
            chunks[-1] |= _extras(done.reply)
            if context := done.reply.interfaze_context:
                choices = [choice for chunk in chunks for choice in chunk["choices"]]
                choices[-1]["delta"]["interfaze_context"] = context
        return "".join(f"data: {json.dumps(chunk)}\n\n" for chunk in chunks).encode()


def _extras(reply: Reply) -> dict[str, Any]:
    extras = {"reasoning": reply.reasoning, "precontext": reply.precontext}
    return {name: value for name, value in extras.items() if value}


def _completion_response(reply: Reply) -> Any:
    completion = to_completion(reply, InterfazeChatCompletion)
    fields = completion.model_dump(exclude={"precontext"}, exclude_unset=True, warnings=False)
    return json_response(fields | _extras(reply), reply.headers)


def _copy(response: HttpResponse, content: bytes) -> Any:
    headers = headers_to_copy(response.headers)
    return library.Response(response.status_code, headers=headers, content=content)


def _headers_to_send(request: Any) -> dict[str, str]:
    headers = request.headers.items()
    return {name: value for name, value in headers if not name.startswith(_SET_BY_THE_POOL)}


def _one_or_all(values: list[str]) -> str | list[str]:
    return values[0] if len(values) == 1 else values
