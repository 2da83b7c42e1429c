"""`Interfaze` and `AsyncInterfaze`."""

import warnings
from collections.abc import Coroutine, Mapping
from contextlib import AbstractAsyncContextManager, AbstractContextManager
from dataclasses import dataclass
from typing import Any, Generic, NoReturn, Self, TypeVar, Unpack

import openai

from .._forks import cached_property
from .._options import SettingsOptions
from .._settings import Settings, clean_key
from .._transport.pool import Pool
from .backend import Backend
from .chat import AsyncCompletions, Completions
from .decoding import decoding_async_openai, decoding_openai, only_chat
from .models import AsyncModels, Models
from .raw import AsyncStreamingResponse, RawCompletions, RawResponse, StreamingResponse
from .tasks import AsyncTasks, Tasks
from .underlying import AsyncOpenAI, SyncOpenAI, async_openai, sync_openai

CompletionsT = TypeVar("CompletionsT")

_ONLY_FOR_OPENAI = ("organization", "project", "webhook_secret", "websocket_base_url")


class ClientOptions(SettingsOptions, total=False):
    """The settings, and the openai SDK's arguments that have no meaning here."""

    organization: str | None
    project: str | None
    webhook_secret: str | None
    websocket_base_url: Any


class CopyOptions(ClientOptions, total=False):
    """What `with_options` takes. These two replace the present values, and do not add to them."""

    set_default_headers: Mapping[str, Any] | None
    set_default_query: Mapping[str, Any] | None


@dataclass(frozen=True)
class Chat(Generic[CompletionsT]):
    """`client.chat`."""

    completions: CompletionsT


@dataclass(frozen=True)
class RawClient(Generic[CompletionsT]):
    """`client.with_raw_response` and `client.with_streaming_response`."""

    chat: Chat[CompletionsT]


class TextCompletions:
    """`client.completions`. The service has none, but LangSmith's `wrap_openai` looks for it."""

    def create(self, **arguments: Any) -> NoReturn:
        """Raise `InvalidInputError`, whatever the `arguments`."""
        raise only_chat("/completions")


class _Client:
    _http_client_setting: str

    def __init__(self, **settings: Unpack[ClientOptions]) -> None:
        checked = Settings(**self._translated(settings))
        self._backend = Backend(checked, Pool(checked.proxy))

    @property
    def api_key(self) -> str | None:
        """The key, unless there is none or it comes from a function."""
        key = self._backend.settings.api_key
        return None if callable(key) else clean_key(key) or None

    @property
    def base_url(self) -> str:
        """The service's URL."""
        return str(self._backend.settings.base_url)

    @property
    def timeout(self) -> Any:
        """The `timeout` setting."""
        return self._backend.settings.timeout

    @property
    def max_retries(self) -> int:
        """The `max_retries` setting."""
        return self._backend.settings.max_retries

    @cached_property
    def completions(self) -> TextCompletions:
        """Only for libraries that wrap it. Use `chat.completions`."""
        return TextCompletions()

    def with_options(self, **settings: Unpack[CopyOptions]) -> Self:
        """Return a client with other settings and the same connections.

        `default_headers` and `default_query` are added to the present ones.
        """
        present, changes = dict(self._backend.settings), self._translated(settings)
        for name in ("default_headers", "default_query"):
            if f"set_{name}" in changes:
                changes[name] = changes.pop(f"set_{name}")
            elif name in changes and isinstance(changes[name] or {}, Mapping):
                changes[name] = {**(present[name] or {}), **(changes[name] or {})}
        changed = Settings(**present | changes)
        pool = self._backend.pool if changed.proxy == present["proxy"] else Pool(changed.proxy)
        other = object.__new__(type(self))
        other._backend = Backend(changed, pool)
        return other

    copy = with_options

    def is_closed(self) -> bool:
        """Whether `close` has been called."""
        return self._backend.pool.closed

    def __getstate__(self) -> dict[str, Any]:
        # Without the connections, and without the parts that are made on first use.
        state = {
            name: value
            for name, value in vars(self).items()
            if not isinstance(getattr(type(self), name, None), cached_property)
        }
        state["_settings"] = state.pop("_backend").settings
        return state

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "_backend" not in state:  # Version 0.2 stored it whole.
            settings = state.pop("_settings")
            self._backend = Backend(settings, Pool(settings.proxy))
        vars(self).update(state)

    def _translated(self, settings: Mapping[str, Any]) -> dict[str, Any]:
        translated = {}
        for name, value in settings.items():
            if name in _ONLY_FOR_OPENAI:
                if value is not None:
                    warnings.warn(
                        f"{name} has no meaning for Interfaze, and is ignored.", stacklevel=3
                    )
            elif not isinstance(value, openai.NotGiven):
                translated[self._http_client_setting if name == "http_client" else name] = value
        return translated


class Interfaze(_Client):
    """A client with the openai SDK's interface. Its arguments are the fields of `Settings`."""

    _http_client_setting = "http_client"

    @cached_property
    def chat(self) -> Chat[Completions]:
        """Chat completions."""
        return Chat(Completions(self._backend))

    @cached_property
    def models(self) -> Models:
        """The service's models."""
        return Models(self._backend)

    @cached_property
    def tasks(self) -> Tasks:
        """OCR, transcription, search and the other built-in tools, each run alone."""
        return Tasks(self._backend)

    @property
    def with_raw_response(self) -> RawClient[RawCompletions[RawResponse]]:
        """Another way to `chat.completions.with_raw_response`."""
        return RawClient(Chat(self.chat.completions.with_raw_response))

    @property
    def with_streaming_response(
        self,
    ) -> RawClient[RawCompletions[AbstractContextManager[StreamingResponse]]]:
        """Another way to `chat.completions.with_streaming_response`."""
        return RawClient(Chat(self.chat.completions.with_streaming_response))

    @cached_property
    def openai(self) -> SyncOpenAI:
        """A plain openai client for the same service. It adds no model and removes no tag."""
        return sync_openai(self._backend.settings)

    def as_openai(self) -> SyncOpenAI:
        """Return a real `openai.OpenAI` that decodes replies, for libraries that demand one."""
        return decoding_openai(self._backend)

    def close(self) -> None:
        """Close the connections, and with them any `http_client` that was given."""
        self._backend.pool.close()
        for client in (self._backend.settings.http_client, vars(self).get("openai")):
            if client:
                client.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exc_info: object) -> None:
        self.close()


class AsyncInterfaze(_Client):
    """The async form of `Interfaze`. One client can be used in several event loops."""

    _http_client_setting = "http_async_client"

    @cached_property
    def chat(self) -> Chat[AsyncCompletions]:
        """Chat completions."""
        return Chat(AsyncCompletions(self._backend))

    @cached_property
    def models(self) -> AsyncModels:
        """The service's models."""
        return AsyncModels(self._backend)

    @cached_property
    def tasks(self) -> AsyncTasks:
        """OCR, transcription, search and the other built-in tools, each run alone."""
        return AsyncTasks(self._backend)

    @property
    def with_raw_response(self) -> RawClient[RawCompletions[Coroutine[Any, Any, RawResponse]]]:
        """Another way to `chat.completions.with_raw_response`."""
        return RawClient(Chat(self.chat.completions.with_raw_response))

    @property
    def with_streaming_response(
        self,
    ) -> RawClient[RawCompletions[AbstractAsyncContextManager[AsyncStreamingResponse]]]:
        """Another way to `chat.completions.with_streaming_response`."""
        return RawClient(Chat(self.chat.completions.with_streaming_response))

    @cached_property
    def openai(self) -> AsyncOpenAI:
        """A plain openai client for the same service. It adds no model and removes no tag."""
        return async_openai(self._backend.settings)

    def as_openai(self) -> AsyncOpenAI:
        """Return a real `openai.AsyncOpenAI` that decodes replies, for libraries that need one."""
        return decoding_async_openai(self._backend)

    async def close(self) -> None:
        """Close the connections, and with them any `http_client` that was given."""
        await self._backend.pool.aclose()
        if http_client := self._backend.settings.http_async_client:
            await http_client.aclose()
        if underlying := vars(self).get("openai"):
            await underlying.close()

    async def __aenter__(self) -> Self:
        return self

    async def __aexit__(self, *exc_info: object) -> None:
        await self.close()
