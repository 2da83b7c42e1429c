"""How each task is asked for.

A task has no arguments of its own, so everything is asked for in the user's message.
"""

import asyncio
import json
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, TypeVar, Unpack

from .._call import Call
from .._errors import InvalidInputError
from .._media.attachment import Attachment
from .._media.source import MediaSource, is_url
from .._reply.echoes import scrubbed, secrets_in, without_echoes
from .._reply.events import Reply
from .._request.options import CallOptions
from .._service import MAX_OUTPUT_TOKENS
from .._settings import Settings
from .reader import Attempts, task_attempts

ResultT = TypeVar("ResultT")

WITH_SPEAKERS = "Write down what is said in this recording, with times, and label each speaker."


@dataclass(frozen=True, slots=True)
class TaskRequest:
    """A task to run, as plain data."""

    task: str
    content: list[str | Attachment] | str = field(repr=False)
    given_options: Mapping[str, Any] = field(default_factory=dict, repr=False)
    default_options: Mapping[str, Any] = field(default_factory=dict, repr=False)
    """Those that count only if neither the call nor the settings give them."""

    def call_arguments(self, settings: Settings) -> tuple[list[dict[str, Any]], dict[str, Any]]:
        """Return the messages and options of its call."""
        unset = {k: v for k, v in self.default_options.items() if getattr(settings, k) is None}
        options = {**unset, **self.given_options, "task": self.task}
        return [{"role": "user", "content": self.content}], options

    def run(self, settings: Settings) -> Attempts:
        """Make the call. A task that finds nothing has no results."""
        reply = Call(settings, *self.call_arguments(settings)).reply()
        return self._attempts(reply)

    async def arun(self, settings: Settings) -> Attempts:
        """Make the call. A task that finds nothing has no results."""
        call = await asyncio.to_thread(Call, settings, *self.call_arguments(settings))
        return self._attempts(await call.areply())

    def without_echoes(self, reply: Reply) -> Reply:
        """Return a reply without the secrets of this request's URLs."""
        secrets = self._secrets()
        return without_echoes(reply, secrets) if secrets else reply

    def fit_to_keep(self, results: list[Any]) -> list[Any]:
        """Return results that an earlier release cached, as `run` would give them."""
        secrets = self._secrets()
        return scrubbed(results, secrets) if secrets else results

    def _attempts(self, reply: Reply) -> Attempts:
        # Results go on into metadata, caches and a model's context.
        return task_attempts(self.task, self.without_echoes(reply), allow_empty=True)

    def _secrets(self) -> dict[str, str]:
        if self.task == "translate":
            return {}  # A link in the user's text is no source, and must work in the translation.
        parts = [self.content] if isinstance(self.content, str) else self.content
        return secrets_in([part if isinstance(part, str) else part.source for part in parts])


class TaskMethods(ABC, Generic[ResultT]):
    """Each method returns the tool's result as a dict, list or string, or raises `TaskError`.

    A source is a URL, a `Path`, bytes or a data URI. `options` are those of a chat call.
    """

    def ocr(
        self,
        source: MediaSource | Attachment,
        *,
        prompt: str = "Read all the text in this file.",
        **options: Unpack[CallOptions],
    ) -> ResultT:
        """Read the text in an image or a document, with boxes.

        Args:
            source: A URL, a `Path`, bytes or a data URI.
            prompt: What to read, such as certain pages.
            **options: Those of a chat call.
        """
        return self._run(TaskRequest("ocr", [prompt, _file(source)], options))

    def transcribe(
        self,
        source: MediaSource | Attachment,
        *,
        prompt: str = "Write down what is said in this recording.",
        **options: Unpack[CallOptions],
    ) -> ResultT:
        """Transcribe speech. Ask for speakers or word times in `prompt`.

        Args:
            source: A URL, a `Path`, bytes or a data URI.
            prompt: What to write down.
            **options: Those of a chat call.
        """
        return self._run(TaskRequest("speech_to_text", [prompt, _file(source)], options))

    def web_search(self, query: str, **options: Unpack[CallOptions]) -> ResultT:
        """Search the web.

        Args:
            query: What to search for.
            **options: Those of a chat call.
        """
        return self._run(TaskRequest("web_search", _not_blank("query", query), options))

    def scrape(
        self,
        url: str,
        *,
        prompt: str = "Get the content of this page.",
        **options: Unpack[CallOptions],
    ) -> ResultT:
        """Scrape a page. Name the fields that you want in `prompt`.

        Args:
            url: The page's address.
            prompt: What to take from it.
            **options: Those of a chat call.
        """
        if not is_url(str(url)):
            raise InvalidInputError(f"Only an http(s) URL can be scraped, not {str(url)[:80]!r}.")
        # The service finds the URL in the text, where a space would end it.
        address = str(url).strip().replace(" ", "%20")
        return self._run(TaskRequest("scraper", f"{prompt}\n{address}", options))

    def translate(self, text: str, *, to: str, **options: Unpack[CallOptions]) -> ResultT:
        """Translate text into a language, given by name or ISO 639-1 code.

        Args:
            text: What to translate.
            to: The language to translate it into.
            **options: Those of a chat call.
        """
        request = f"Translate into {_not_blank('to', to)}:\n\n{_not_blank('text', text)}"
        # A self-hosted model copies the text into a tool call, by default within 4,096 tokens.
        defaults = {"max_tokens": MAX_OUTPUT_TOKENS}
        return self._run(TaskRequest("translate", request, options, defaults))

    def object_detection(
        self,
        source: MediaSource,
        *,
        prompt: str = "Find every object in this image.",
        **options: Unpack[CallOptions],
    ) -> ResultT:
        """Find objects in an image or a PDF.

        Args:
            source: A URL, a `Path`, bytes or a data URI.
            prompt: Which objects to find.
            **options: Those of a chat call.
        """
        return self._run(TaskRequest("object_detection", [prompt, _file(source)], options))

    def gui_detection(
        self,
        source: MediaSource,
        *,
        prompt: str = "Find every element on this screen.",
        **options: Unpack[CallOptions],
    ) -> ResultT:
        """Find the elements in a screenshot.

        Args:
            source: A URL, a `Path`, bytes or a data URI.
            prompt: Which elements to find.
            **options: Those of a chat call.
        """
        return self._run(TaskRequest("gui_detection", [prompt, _file(source)], options))

    def forecast(
        self,
        source: MediaSource,
        *,
        periods: int = 10,
        unit: str = "days",
        **options: Unpack[CallOptions],
    ) -> ResultT:
        """Continue the time series in a CSV file.

        Args:
            source: A URL, a `Path`, bytes or a data URI.
            periods: How many steps to predict.
            unit: The length of a step, such as `days`.
            **options: Those of a chat call.
        """
        if periods < 1:
            raise InvalidInputError(f"periods must be 1 or more, not {periods}.")
        request = f"Forecast the next {periods} {unit} of the series in this file."
        return self._run(TaskRequest("forecast", [request, _file(source)], options))

    def classify(
        self, source: MediaSource, *, labels: Sequence[str], **options: Unpack[CallOptions]
    ) -> ResultT:
        """Choose a label for a file, or for a string that is not a URL or a data URI.

        Args:
            source: A URL, a `Path`, bytes, a data URI, or the text itself.
            labels: The labels to choose from.
            **options: Those of a chat call.
        """
        if isinstance(labels, str) or not labels:
            raise InvalidInputError("labels must be a list of at least one string.")
        request = f"Classify this as one of {json.dumps(list(labels), ensure_ascii=False)}."
        if isinstance(source, str) and not (is_url(source) or source.startswith("data:")):
            text = _not_blank("source", source)
            return self._run(TaskRequest("classification", f"{request}\n\n{text}", options))
        return self._run(TaskRequest("classification", [request, _file(source)], options))

    @abstractmethod
    def _run(self, request: TaskRequest) -> ResultT: ...


class _Requests(TaskMethods[TaskRequest]):
    def _run(self, request: TaskRequest) -> TaskRequest:
        return request


ask = _Requests()
"""Builds requests and sends none, for the loaders, retrievers and tools."""


def _file(source: MediaSource | Attachment) -> Attachment:
    return source if isinstance(source, Attachment) else Attachment("file", source)


def _not_blank(name: str, text: str) -> str:
    if not isinstance(text, str) or not text.strip():
        raise InvalidInputError(f"{name} must be a string that is not empty.")
    return text
