"""Keeps the secrets among a call's arguments out of LlamaIndex's events, callbacks and spans."""

import inspect
from collections.abc import Callable, Mapping
from functools import wraps
from typing import Any, TypeVar

from pydantic import SecretStr

Class = TypeVar("Class", bound=type)

# A call takes only the first two. The others are refused, but only after the event was sent.
_SECRET_ARGUMENTS = {
    "extra_headers",
    "extra_query",
    "api_key",
    "default_headers",
    "default_query",
    "proxy",
    "base_url",
    "api_base",
}
_METHODS = (
    *("chat", "achat", "stream_chat", "astream_chat"),
    *("complete", "acomplete", "stream_complete", "astream_complete"),
    *("structured_predict", "astructured_predict"),
    *("stream_structured_predict", "astream_structured_predict"),
    *("predict_and_call", "apredict_and_call", "_prepare_chat_with_tools"),
)


def hiding_secrets(cls: Class) -> Class:
    """Wrap each method that takes a call's arguments and has a span.

    A decorator on the method would not do: LlamaIndex puts a span around it as the class is made.
    """
    for name in _METHODS:
        if method := inspect.getattr_static(cls, name, None):
            setattr(cls, name, _hiding(method))
    return cls


def _hiding(method: Any) -> Callable[..., Any]:
    def call(self: Any, /, *args: Any, **kwargs: Any) -> Any:
        # `structured_predict` takes a call's arguments as a dict, by position or as `llm_kwargs`.
        hidden = [_hidden(each) if isinstance(each, dict) else each for each in args]
        return method.__get__(self, type(self))(*hidden, **_hidden(kwargs))

    async def acall(self: Any, /, *args: Any, **kwargs: Any) -> Any:
        return await call(self, *args, **kwargs)

    return wraps(method)(acall if inspect.iscoroutinefunction(method) else call)


def _hidden(arguments: dict[str, Any]) -> dict[str, Any]:
    hidden = {name: _secret(arguments[name]) for name in arguments.keys() & _SECRET_ARGUMENTS}
    if isinstance(inner := arguments.get("llm_kwargs"), dict):
        hidden["llm_kwargs"] = _hidden(inner)
    return arguments | hidden


def _secret(value: Any) -> Any:
    if isinstance(value, Mapping):
        return {key: _secret(item) for key, item in value.items()}
    return SecretStr(value) if isinstance(value, str) else value
