"""`client.tasks`: one built-in tool, run without the full model."""

from collections.abc import Coroutine
from typing import Any

from .._tasks.reader import task_result
from .._tasks.requests import ResultT, TaskMethods, TaskRequest
from .backend import Backend


class _ClientTasks(TaskMethods[ResultT]):
    def __init__(self, backend: Backend) -> None:
        self._backend = backend


class Tasks(_ClientTasks[Any]):
    """Runs tasks."""

    def _run(self, request: TaskRequest) -> Any:
        call = self._backend.call(request.messages, request.options)
        return task_result(request.task, call.reply())


class AsyncTasks(_ClientTasks[Coroutine[Any, Any, Any]]):
    """Runs tasks. Each method returns a coroutine."""

    async def _run(self, request: TaskRequest) -> Any:
        call = self._backend.call(request.messages, request.options)
        return task_result(request.task, await call.areply())
