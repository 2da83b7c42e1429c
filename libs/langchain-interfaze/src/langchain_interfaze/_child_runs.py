"""Shows the requests that core makes for us to LangChain's callbacks, each as a model's run.

A run holds the task's name and the usage. The file, the prompt and the result stay out of it.
"""

import asyncio
from collections.abc import AsyncGenerator, AsyncIterator, Callable, Coroutine, Generator, Iterator
from concurrent.futures import Future
from contextlib import aclosing, asynccontextmanager, closing, contextmanager, suppress
from contextvars import ContextVar
from typing import Any, TypeAlias, TypeVar

from langchain_core.callbacks import AsyncCallbackManager, CallbackManager, Callbacks
from langchain_core.language_models import BaseChatModel
from langchain_core.messages import AIMessage, HumanMessage
from langchain_core.outputs import ChatGeneration, LLMResult
from langchain_core.runnables import RunnableConfig, ensure_config

from interfaze_core import Call, Settings

from ._chat.inbound import PROVIDER, to_usage_metadata

T = TypeVar("T")
TokenUsage: TypeAlias = dict[str, Any] | None
OnEnd: TypeAlias = Callable[[TokenUsage, Exception | None], None]
OnStart: TypeAlias = Callable[[str, str | None], OnEnd]

# LangGraph leaves a run with this tag out of `stream_mode="messages"`.
_NO_STREAM = "nostream"

_on_start: ContextVar[OnStart | None] = ContextVar("interfaze_child_runs", default=None)


@contextmanager
def child_runs(callbacks: Callbacks = None) -> Iterator[None]:
    """Report the block's requests to a run's child callbacks, or else to the run around it."""
    with _reporting_to(_SyncRuns(callbacks).start):
        yield


@asynccontextmanager
async def achild_runs(callbacks: Callbacks = None) -> AsyncIterator[None]:
    """Do as `child_runs`, with the handlers in the caller's event loop."""
    runs = _AsyncRuns(callbacks)
    try:
        with _reporting_to(runs.start):
            yield
    finally:
        await runs.reported()


def with_child_runs(items: Generator[T, None, None]) -> Generator[T, None, None]:
    """Do as `child_runs` for a generator, but not for what its caller does between the items."""
    runs = _SyncRuns(None)
    with closing(items):
        while True:
            with _reporting_to(runs.start):
                try:
                    item = next(items)
                except StopIteration:
                    return
            yield item


async def awith_child_runs(items: AsyncGenerator[T, None]) -> AsyncGenerator[T, None]:
    """Do as `with_child_runs`, for `async for`."""
    runs = _AsyncRuns(None)
    try:
        async with aclosing(items):
            while True:
                with _reporting_to(runs.start):
                    try:
                        item = await anext(items)
                    except StopAsyncIteration:
                        return
                yield item
    finally:
        await runs.reported()


class _SyncRuns:
    def __init__(self, callbacks: Callbacks) -> None:
        self._config = _config(callbacks)

    def start(self, model: str, task: str | None) -> OnEnd:
        manager = CallbackManager.configure(**_manager_arguments(self._config, model, task))
        [run] = manager.on_chat_model_start(**_start_arguments(model, task))

        def end(usage: TokenUsage, error: Exception | None) -> None:
            if error and not usage:
                run.on_llm_error(error)
            else:
                run.on_llm_end(_result(model, usage))

        return end


class _AsyncRuns:
    """Core cannot await a tracer, so each event is a task."""

    def __init__(self, callbacks: Callbacks) -> None:
        self._config = _config(callbacks)
        with suppress(RuntimeError):  # Under trio, core says why it can send nothing.
            self._loop = asyncio.get_running_loop()
        self._pending: set[Future[Any]] = set()

    def start(self, model: str, task: str | None) -> OnEnd:
        manager = AsyncCallbackManager.configure(**_manager_arguments(self._config, model, task))
        started = self._schedule(manager.on_chat_model_start(**_start_arguments(model, task)))

        async def finish(usage: TokenUsage, error: Exception | None) -> None:
            [run] = await asyncio.wrap_future(started)
            if error and not usage:
                await run.on_llm_error(error)
            else:
                await run.on_llm_end(_result(model, usage))

        def end(usage: TokenUsage, error: Exception | None) -> None:
            self._schedule(finish(usage, error))

        return end

    async def reported(self) -> None:
        """Wait until the handlers have had every event, and raise what one of them raised."""
        if self._pending:
            await asyncio.gather(*map(asyncio.wrap_future, self._pending.copy()))

    def _schedule(self, event: Coroutine[Any, Any, T]) -> Future[T]:
        # A converter of the user's may make a request in a worker thread.
        future = asyncio.run_coroutine_threadsafe(event, self._loop)
        self._pending.add(future)
        future.add_done_callback(self._forget_unless_failed)
        return future

    def _forget_unless_failed(self, future: Future[Any]) -> None:
        if future.cancelled() or not future.exception():
            self._pending.discard(future)


@contextmanager
def _reporting_to(on_start: OnStart) -> Iterator[None]:
    token = _on_start.set(on_start)
    try:
        yield
    finally:
        _on_start.reset(token)


def _config(callbacks: Callbacks) -> RunnableConfig:
    return ensure_config({"callbacks": callbacks} if callbacks else None)


def _manager_arguments(config: RunnableConfig, model: str, task: str | None) -> dict[str, Any]:
    about = {"ls_provider": PROVIDER, "ls_model_name": model, "ls_model_type": "chat"}
    return {
        "inheritable_callbacks": config.get("callbacks"),
        "inheritable_tags": config.get("tags"),
        "inheritable_metadata": config.get("metadata"),
        "local_tags": [_NO_STREAM],
        "local_metadata": about,
    }


def _start_arguments(model: str, task: str | None) -> dict[str, Any]:
    name = f"Interfaze {task or 'chat'}"
    return {
        "serialized": {"name": name},
        "messages": [[HumanMessage(f"[{name} request]")]],
        "name": name,
        "invocation_params": {"model": model, "task": task},
    }


def _result(model: str, usage: TokenUsage) -> LLMResult:
    about = {"model_provider": PROVIDER, "model_name": model}
    message = AIMessage("", usage_metadata=to_usage_metadata(usage), response_metadata=about)
    return LLMResult(
        generations=[[ChatGeneration(message=message)]],
        llm_output={"token_usage": usage or {}, "model_name": model},
    )


def _trace(settings: Settings, model: str, task: str | None) -> OnEnd | None:
    on_start = _on_start.get()
    if on_start is None or isinstance(settings, BaseChatModel):  # That has a run of its own.
        return None
    return on_start(model, task)


Call.add_tracer(_trace)
