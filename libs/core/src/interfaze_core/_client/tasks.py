"""`client.tasks`: one built-in tool, run without the full model."""

import asyncio
from collections.abc import Coroutine, Iterable, Sequence
from typing import Any, Unpack

from .._request.options import CallOptions
from .._tasks.guard import Verdict, guard_calls, verdict_of
from .._tasks.reader import task_result
from .._tasks.requests import ResultT, TaskMethods, TaskRequest
from .backend import Backend


class _ClientTasks(TaskMethods[ResultT]):
    def __init__(self, backend: Backend) -> None:
        self._backend = backend


class Tasks(_ClientTasks[Any]):
    """Runs tasks."""

    def guard(
        self,
        text_or_parts: str | Iterable[Any],
        codes: str | Sequence[str] = "ALL",
        **options: Unpack[CallOptions],
    ) -> Verdict:
        """Check content without having it answered. If the check fails, its error is raised.

        Args:
            text_or_parts: A text of any length, or content parts. Their text is checked, and with
                an image code their images. The service checks no document or recording.
            codes: The categories to check, from `GUARD_CODES`.
            **options: Those of a chat call.
        """
        for call in guard_calls(text_or_parts, codes, options):
            if not (verdict := verdict_of(self._backend.call(*call).reply())):
                return verdict
        return Verdict(safe=True)

    def _run(self, request: TaskRequest) -> Any:
        call = self._backend.call(*request.call_arguments(self._backend.settings))
        return task_result(request.task, request.without_echoes(call.reply()))


class AsyncTasks(_ClientTasks[Coroutine[Any, Any, Any]]):
    """Runs tasks. Each method returns a coroutine."""

    async def guard(
        self,
        text_or_parts: str | Iterable[Any],
        codes: str | Sequence[str] = "ALL",
        **options: Unpack[CallOptions],
    ) -> Verdict:
        """Do as `Tasks.guard`."""
        for arguments in await asyncio.to_thread(guard_calls, text_or_parts, codes, options):
            call = await asyncio.to_thread(self._backend.call, *arguments)
            if not (verdict := verdict_of(await call.areply())):
                return verdict
        return Verdict(safe=True)

    async def _run(self, request: TaskRequest) -> Any:
        call = self._backend.call(*request.call_arguments(self._backend.settings))
        return task_result(request.task, request.without_echoes(await call.areply()))
