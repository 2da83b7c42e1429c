"""Gathers the built-in tools' results from a reply, in whichever framework's wrapping."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any

from .. import _json
from .._client.types import Precontext
from .._errors import InvalidInputError
from .._service import task_of
from .._task_results import failure_of
from ._detections import Detections
from ._ocr import OcrResult
from ._texts import Forecast, ScrapedPage, SearchHit, Transcript, Translation, hits_in
from ._view import View, field, items, unique

# Core imports no framework, so their objects are known by these attributes or keys.
_HOLDERS = (
    *("precontext", "response_metadata", "additional_kwargs", "raw"),
    *("messages", "choices", "message", "response"),
    *("artifact", "tool_calls", "tool_output", "raw_output"),
)
_ANSWERS = ("content", "text")
_NOT_THE_MODEL = ("human", "user", "system", "developer", "tool")
_TASK_BY_FIELD = {
    "extracted_text": "ocr",
    "chunks": "speech_to_text",
    "scraped_content": "scraper",
    "translated_text": "translate",
    "detected_objects": "object_detection",
    "gui_elements": "gui_detection",
    "predictions": "forecast",
}


class Results(View):
    """All that the built-in tools returned. `raw` lists the entries, of every tool.

    Each list has one item for each run that succeeded, without exact repeats.
    """

    @cached_property
    def ocr(self) -> list[OcrResult]:
        """The images and documents that were read."""
        return [OcrResult(result) for result in self._of("ocr")]

    @cached_property
    def transcripts(self) -> list[Transcript]:
        """The recordings that were transcribed."""
        return [Transcript(result) for result in self._of("speech_to_text")]

    @cached_property
    def search_hits(self) -> list[SearchHit]:
        """The hits of all searches, in order."""
        return [hit for result in self._of("web_search") for hit in hits_in(result)]

    @cached_property
    def scraped(self) -> list[ScrapedPage]:
        """The web pages that were scraped."""
        return [ScrapedPage(result) for result in self._of("scraper")]

    @cached_property
    def detections(self) -> list[Detections]:
        """The searches for objects or screen elements."""
        return [Detections(result) for result in self._of("object_detection", "gui_detection")]

    @cached_property
    def translations(self) -> list[Translation]:
        """The translations."""
        return [Translation(result) for result in self._of("translate")]

    @cached_property
    def forecasts(self) -> list[Forecast]:
        """The forecasts."""
        return [Forecast(result) for result in self._of("forecast")]

    @property
    def errors(self) -> list[str]:
        """What each run that failed said, after its tool's name."""
        failures = ((entry, failure_of(field(entry, "result"))) for entry in items(self.raw))
        return [f"{entry.get('name')}: {failure}" for entry, failure in failures if failure]

    def _of(self, *tasks: str) -> list[Any]:
        results = (field(e, "result") for e in items(self.raw) if _task(e) in tasks)
        return unique(result for result in results if result and not failure_of(result))


def get_results(reply: object) -> Results:
    """Return the results of the built-in tools behind a reply.

    Args:
        reply: A completion, a LangChain message, a LlamaIndex response, an agent's result, the
            output of one of our tools or of `client.tasks`, precontext, or a list of those.
    """
    if task := _task_by_shape(reply):
        return Results([{"name": task, "result": reply}])
    if hasattr(reply, "source_nodes"):
        raise InvalidInputError(
            "An engine's response does not keep the results of built-in tools. "
            "Give the replies from llama_index.llms.interfaze.capture(), or read source_nodes."
        )
    known = isinstance(reply, str | list | tuple | Mapping | Precontext)
    if not known and not any(hasattr(reply, name) for name in (*_HOLDERS, *_ANSWERS)):
        raise InvalidInputError(
            f"A {type(reply).__name__} holds no results. "
            "Give a completion, a LangChain message or a LlamaIndex response."
        )
    # A framework may keep the same entries in two places, and Lite sends a task's result twice.
    return Results(unique(_entries(reply)))


def web_sources(reply: object) -> list[SearchHit]:
    """Return the pages that searches found for a reply: each URL once, in order.

    `reply` is anything that `get_results` takes.
    """
    by_url: dict[str, SearchHit] = {}
    for hit in get_results(reply).search_hits:
        if hit.url and (hit.url not in by_url or len(hit.text) > len(by_url[hit.url].text)):
            by_url[hit.url] = hit
    return list(by_url.values())


def _entries(value: Any) -> Iterator[Any]:
    if isinstance(value, Precontext):
        value = {name: item for name, item in value if item is not None}
    if isinstance(value, str):
        yield from _entries_in_answer(value)
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _entries(item)
    elif isinstance(value, Mapping) and "result" in value:
        # With several attempts, `result` is just the first.
        attempts = items(value.get("results")) or [dict(value)]
        yield from (_as_entry(attempt, value.get("name")) for attempt in attempts)
    elif value is not None:
        speaker = _get(value, "role") or _get(value, "type")
        for name in _HOLDERS if speaker in _NOT_THE_MODEL else (*_HOLDERS, *_ANSWERS):
            yield from _entries(_get(value, name))


def _entries_in_answer(text: str) -> Iterator[Any]:
    """A task's result comes as JSON in the answer itself."""
    try:
        answer = _json.loads(str(text)) if text.lstrip().startswith("{") else None
    except ValueError:
        return
    if isinstance(answer, dict) and "result" in answer and _task(answer):
        yield from _entries(answer)


def _as_entry(attempt: Any, name: object) -> Any:
    named = isinstance(attempt, dict) and "result" in attempt
    return attempt if named else {"name": name, "result": attempt}


def _get(value: Any, name: str) -> Any:
    return value.get(name) if isinstance(value, Mapping) else getattr(value, name, None)


def _task(entry: Any) -> str | None:
    # The service has renamed its tools before.
    return task_of(entry) or _task_by_shape(field(entry, "result"))


def _task_by_shape(result: Any) -> str | None:
    if isinstance(result, dict):
        return next((task for key, task in _TASK_BY_FIELD.items() if key in result), None)
    is_hits = isinstance(result, list) and result and all(field(hit, "url") for hit in result)
    return "web_search" if is_hits else None
