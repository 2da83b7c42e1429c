"""Gathers the built-in tools' results from a reply, in whichever framework's wrapping."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any

from pydantic import BaseModel

from .._errors import InvalidInputError
from .._tasks.entries import failure_of, search_hits, task_by_shape, task_of
from .._tasks.reader import entries_in_answer, runs_in, trusted_entries
from ._detections import Detections
from ._ocr import OcrResult, Page
from ._texts import Forecast, ScrapedPage, SearchHit, Transcript, Translation
from ._view import View, field, items, unique

# Core imports no framework, so their objects are known by these attributes or keys.
_PRECONTEXT = ("precontext", "response_metadata", "additional_kwargs", "raw")
_MESSAGE = ("choices", "message", "response")
_TEXT = ("content", "text")
_OTHER_REPLIES = ("messages", "artifact", "tool_calls", "tool_output", "raw_output")
_HOLDERS = (*_PRECONTEXT, *_MESSAGE, *_OTHER_REPLIES)
_NOT_THE_MODEL = ("human", "user", "system", "developer", "tool")
_MOST_PAGES = 100_000  # A malformed count must not fill the memory.


class Results(View):
    """All that the built-in tools returned. `raw` lists the entries, of every tool.

    Each list has one item for each run that succeeded, without exact repeats.
    """

    @cached_property
    def ocr(self) -> list[OcrResult]:
        """The images and documents that were read."""
        return [OcrResult(result) for result in self._results_of("ocr")]

    @property
    def unread_pages(self) -> list[int]:
        """The numbers of a PDF's pages that no OCR result holds: blank, or not read.

        Results with the same `total_pages` count as parts of one file. Where pages have no
        numbers, the last ones are taken to be missing.
        """
        unread: set[int] = set()
        for total in {scan.total_pages for scan in self.ocr if scan.total_pages}:
            pages = [page for scan in self.ocr if scan.total_pages == total for page in scan.pages]
            unread.update(_missing_numbers(pages, total))
        return sorted(unread)

    @cached_property
    def transcripts(self) -> list[Transcript]:
        """The recordings that were transcribed."""
        return [Transcript(result) for result in self._results_of("speech_to_text")]

    @cached_property
    def search_hits(self) -> list[SearchHit]:
        """The hits of all searches, in order."""
        return [
            SearchHit(hit)
            for found in self._results_of("web_search")
            for hit in items(search_hits(found))
        ]

    @cached_property
    def scraped(self) -> list[ScrapedPage]:
        """The web pages that were scraped."""
        return [ScrapedPage(result) for result in self._results_of("scraper")]

    @cached_property
    def detections(self) -> list[Detections]:
        """The searches for objects or screen elements."""
        return [
            Detections(result) for result in self._results_of("object_detection", "gui_detection")
        ]

    @cached_property
    def translations(self) -> list[Translation]:
        """The translations."""
        return [Translation(result) for result in self._results_of("translate")]

    @cached_property
    def forecasts(self) -> list[Forecast]:
        """The forecasts."""
        return [Forecast(result) for result in self._results_of("forecast")]

    @property
    def errors(self) -> list[str]:
        """What each run that failed said, after its tool's name."""
        failures = ((entry, failure_of(field(entry, "result"))) for entry in items(self.raw))
        return [f"{entry.get('name')}: {failure}" for entry, failure in failures if failure]

    def _results_of(self, *tasks: str) -> list[Any]:
        results = (field(e, "result") for e in items(self.raw) if task_of(e) in tasks)
        return unique(result for result in results if result and not failure_of(result))


def get_results(reply: object) -> Results:
    """Return the results of the built-in tools behind a reply.

    Args:
        reply: A completion, a LangChain message, a LlamaIndex response, an agent's result, the
            output of one of our tools or of `client.tasks`, precontext, or a list of those.
    """
    if hasattr(reply, "source_nodes"):
        raise InvalidInputError(
            "An engine's response does not keep the results of built-in tools. "
            "Give the replies from llama_index.llms.interfaze.capture(), or read source_nodes."
        )
    known = isinstance(reply, str | list | tuple | Mapping) or _is_typed_entry(reply)
    if not known and not any(hasattr(reply, name) for name in (*_HOLDERS, *_TEXT)):
        raise InvalidInputError(
            f"A {type(reply).__name__} holds no results. "
            "Give a completion, a LangChain message or a LlamaIndex response."
        )
    # A framework may keep the same entries in two places, and a self-hosted server sends a task's
    # result twice.
    return Results(unique(_top_level_entries(reply)))


def web_sources(reply: object) -> list[SearchHit]:
    """Return the pages that searches found for a reply: each URL once, in order.

    `reply` is anything that `get_results` takes.
    """
    by_url: dict[str, SearchHit] = {}
    for hit in get_results(reply).search_hits:
        if hit.url and (hit.url not in by_url or len(hit.text) > len(by_url[hit.url].text)):
            by_url[hit.url] = hit
    return list(by_url.values())


def _missing_numbers(pages: list[Page], total: int) -> list[int]:
    """Return the numbers up to `total` that no page has. Pages with none take the first ones."""
    numbers = [page.number for page in pages]
    read = set(numbers)
    missing = [number for number in range(1, min(total, _MOST_PAGES) + 1) if number not in read]
    return missing[numbers.count(None) :]


def _top_level_entries(reply: object) -> Iterator[Any]:
    """Yield the entries in what the caller gave. Only at this level may a result be bare."""
    if task := _task_of_bare_result(reply):
        yield {"name": task, "result": reply}
    elif isinstance(reply, list | tuple):
        for item in reply:
            yield from _top_level_entries(item)
    else:
        yield from _entries(reply)


def _entries(value: Any) -> Iterator[Any]:
    """Yield the entries anywhere in a value. An entry is a tool's `name` with its `result`."""
    if _is_typed_entry(value):
        value = {name: item for name, item in value if item is not None}
    if isinstance(value, str):
        yield from entries_in_answer(value)
    elif isinstance(value, list | tuple):
        for item in value:
            yield from _entries(item)
    elif isinstance(value, Mapping) and "result" in value:
        yield from runs_in(value)
    elif value is not None:
        yield from _entries_in_reply(value)


def _entries_in_reply(reply: Any) -> Iterator[Any]:
    """Yield the entries of a completion, a message or a response, and of the replies within it."""
    # Only the model's own text counts, since anyone can write what looks like a result.
    holders = _MESSAGE if role_of(reply) in _NOT_THE_MODEL else (*_MESSAGE, *_TEXT)
    in_answer = _entries_under(reply, holders)
    yield from trusted_entries(_entries_under(reply, _PRECONTEXT), in_answer)
    yield from _entries_under(reply, _OTHER_REPLIES)


def _entries_under(value: Any, names: tuple[str, ...]) -> list[Any]:
    return [entry for name in names for entry in _entries(attribute(value, name))]


def attribute(value: Any, name: str) -> Any:
    """Return an attribute of a framework's object, or the same of its form as a dict."""
    return value.get(name) if isinstance(value, Mapping) else getattr(value, name, None)


def role_of(message: Any) -> Any:
    """Return who a message is from, which LangChain calls its `type`."""
    return attribute(message, "role") or attribute(message, "type")


def _is_typed_entry(value: object) -> bool:
    """Whether it is one of a completion's `Precontext` objects."""
    return isinstance(value, BaseModel) and {"name", "result"} == type(value).model_fields.keys()


def _task_of_bare_result(value: object) -> str | None:
    """Return the task of what `client.tasks` returned, which has no name beside it."""
    if task := task_by_shape(value):
        return task
    if not isinstance(value, dict):
        return None
    has_reply_keys = value.keys() & {*_HOLDERS, "role", "type", "content", "result"}
    if has_reply_keys or entries_in_answer(str(value.get("text"))):
        return None
    return task_by_shape(value, loosely=True)
