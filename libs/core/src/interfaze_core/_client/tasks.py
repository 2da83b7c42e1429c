"""`client.tasks`: one built-in tool, run without the full model.

A task has no arguments of its own, so everything is asked for in the user's message.
"""

import json
from abc import ABC, abstractmethod
from collections.abc import Coroutine, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

from .._call import Call
from .._errors import InvalidInputError
from .._media.attachment import Attachment
from .._media.source import Source, is_url
from .._settings import Settings
from .._task_results import Attempts, task_attempts, task_result
from .operation import Backend

ResultT = TypeVar("ResultT")
Content = list[str | Attachment] | str

WITH_SPEAKERS = "Write down what is said in this recording, with times, and label each speaker."


class _Tasks(ABC, Generic[ResultT]):
    """Each method returns the tool's result as a dict, list or string, or raises `TaskError`.

    A source is a URL, a `Path`, bytes or a data URI. `options` are those of a chat call.
    """

    def ocr(
        self,
        source: Source | Attachment,
        *,
        prompt: str = "Read all the text in this file.",
        **options: Any,
    ) -> ResultT:
        """Read the text in an image or a document, with boxes."""
        return self._run("ocr", [prompt, _file(source)], options)

    def transcribe(
        self,
        source: Source | Attachment,
        *,
        prompt: str = "Write down what is said in this recording.",
        **options: Any,
    ) -> ResultT:
        """Transcribe speech. Ask for speakers or word times in `prompt`."""
        return self._run("speech_to_text", [prompt, _file(source)], options)

    def web_search(self, query: str, **options: Any) -> ResultT:
        """Search the web."""
        return self._run("web_search", _not_blank("query", query), options)

    def scrape(
        self, url: str, *, prompt: str = "Get the content of this page.", **options: Any
    ) -> ResultT:
        """Scrape a page. Name the fields that you want in `prompt`."""
        if not is_url(str(url)):
            raise InvalidInputError(f"Only an http(s) URL can be scraped, not {str(url)[:80]!r}.")
        # The service finds the URL in the text, where a space would end it.
        address = str(url).strip().replace(" ", "%20")
        return self._run("scraper", f"{prompt}\n{address}", options)

    def translate(self, text: str, *, to: str, **options: Any) -> ResultT:
        """Translate text into a language, given by name or ISO 639-1 code."""
        request = f"Translate into {_not_blank('to', to)}:\n\n{_not_blank('text', text)}"
        return self._run("translate", request, options)

    def object_detection(
        self, source: Source, *, prompt: str = "Find every object in this image.", **options: Any
    ) -> ResultT:
        """Find objects in an image or a PDF."""
        return self._run("object_detection", [prompt, _file(source)], options)

    def gui_detection(
        self, source: Source, *, prompt: str = "Find every element on this screen.", **options: Any
    ) -> ResultT:
        """Find the elements in a screenshot."""
        return self._run("gui_detection", [prompt, _file(source)], options)

    def forecast(
        self, source: Source, *, periods: int = 10, unit: str = "days", **options: Any
    ) -> ResultT:
        """Continue the time series in a CSV file."""
        if periods < 1:
            raise InvalidInputError(f"periods must be 1 or more, not {periods}.")
        request = f"Forecast the next {periods} {unit} of the series in this file."
        return self._run("forecast", [request, _file(source)], options)

    def classify(self, source: Source, *, labels: Sequence[str], **options: Any) -> ResultT:
        """Choose a label for a file, or for a string that is not a URL or a data URI."""
        if isinstance(labels, str) or not labels:
            raise InvalidInputError("labels must be a list of at least one string.")
        request = f"Classify this as one of {json.dumps(list(labels), ensure_ascii=False)}."
        if isinstance(source, str) and not (is_url(source) or source.startswith("data:")):
            return self._run(
                "classification", f"{request}\n\n{_not_blank('source', source)}", options
            )
        return self._run("classification", [request, _file(source)], options)

    @abstractmethod
    def _run(self, task: str, content: Content, options: dict[str, Any]) -> ResultT: ...


class _ClientTasks(_Tasks[ResultT]):
    def __init__(self, backend: Backend) -> None:
        self._backend = backend

    def _operation(self, task: str, content: Content, options: dict[str, Any]) -> Any:
        return self._backend.call(_messages(content), {**options, "task": task})


class Tasks(_ClientTasks[Any]):
    """Runs tasks."""

    def _run(self, task: str, content: Content, options: dict[str, Any]) -> Any:
        return task_result(task, self._operation(task, content, options).reply())


class AsyncTasks(_ClientTasks[Coroutine[Any, Any, Any]]):
    """Runs tasks. Each method returns a coroutine."""

    async def _run(self, task: str, content: Content, options: dict[str, Any]) -> Any:
        return task_result(task, await self._operation(task, content, options).areply())


@dataclass(frozen=True, slots=True)
class TaskCall:
    """A task that has been checked and built. One that finds nothing has no results."""

    task: str
    call: Call

    def run(self) -> Attempts:
        """Make the request."""
        return task_attempts(self.task, self.call.reply(), allow_empty=True)

    async def arun(self) -> Attempts:
        """Make the request."""
        return task_attempts(self.task, await self.call.areply(), allow_empty=True)


class TaskCalls(_Tasks[TaskCall]):
    """Builds tasks for the loaders, retrievers and tools, which have settings but no client."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    def _run(self, task: str, content: Content, options: dict[str, Any]) -> TaskCall:
        return TaskCall(task, Call(self._settings, _messages(content), {**options, "task": task}))


def _messages(content: Content) -> list[dict[str, Any]]:
    return [{"role": "user", "content": content}]


def _file(source: Source | Attachment) -> Attachment:
    return source if isinstance(source, Attachment) else Attachment("file", source)


def _not_blank(name: str, text: str) -> str:
    if not isinstance(text, str) or not text.strip():
        raise InvalidInputError(f"{name} must be a string that is not empty.")
    return text
