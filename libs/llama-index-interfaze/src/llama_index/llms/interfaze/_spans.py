"""Shows the requests that core makes to LlamaIndex's instrumentation, each as a span.

A span holds the task's name and the usage. The file, the prompt and the result stay out of it.
Each of our packages imports this module, which adds the tracer.
"""

import inspect
import uuid
from collections.abc import Callable
from typing import Any

from llama_index.core.base.llms.base import BaseLLM
from llama_index.core.base.llms.types import ChatMessage
from llama_index.core.instrumentation import get_dispatcher  # type: ignore[attr-defined]
from llama_index.core.instrumentation.events.llm import LLMChatEndEvent, LLMChatStartEvent
from llama_index.core.instrumentation.span import active_span_id
from llama_index.core.readers.base import BaseReader

from interfaze_core import Call, Reply, Settings

from ._inbound import to_response

_dispatcher = get_dispatcher(__package__)
# Handlers expect the arguments of a function.
_SIGNATURE = inspect.signature(lambda model, task: None)


class _RequestSpan:
    """One request. Tracers take the usage from the LLM's events, so it sends those too."""

    def __init__(self, model: str, task: str | None) -> None:
        name = f"Interfaze.{task or 'request'}"
        self._id = f"{name}-{uuid.uuid4()}"
        self._model = model
        self._task = task
        self._arguments = _SIGNATURE.bind(model, task)
        self._messages = [ChatMessage(f"[{name}]")]

    def enter(self) -> None:
        event = LLMChatStartEvent(
            span_id=self._id,
            messages=self._messages,
            additional_kwargs={"task": self._task},
            model_dict={"model": self._model},
        )
        _dispatcher.span_enter(self._id, self._arguments, parent_id=active_span_id.get())
        _dispatcher.event(event)

    def exit(self, usage: dict[str, Any] | None, error: Exception | None) -> None:
        if error and not usage:
            _dispatcher.span_drop(self._id, self._arguments, err=error)
            return
        response = to_response(Reply(model=self._model, usage=usage))
        _dispatcher.event(
            LLMChatEndEvent(span_id=self._id, messages=self._messages, response=response)
        )
        _dispatcher.span_exit(self._id, self._arguments, result=response)


def _trace(
    settings: Settings, model: str, task: str | None
) -> Callable[[dict[str, Any] | None, Exception | None], None] | None:
    if isinstance(settings, BaseLLM):  # That has a span of its own.
        return None
    if not (active_span_id.get() or isinstance(settings, BaseReader)):
        return None
    span = _RequestSpan(model, task)
    span.enter()
    return span.exit


Call.add_tracer(_trace)
