"""Finds a task's result in its reply. A failed task still comes under HTTP 200."""

import warnings
from typing import Any, NamedTuple

from . import _json
from ._errors import TaskError
from ._reply.events import Reply
from ._service import task_of

# How the service reports a search with no hits.
_NO_HITS = "no results found"
# A result is empty if it has such a field and all are blank. Detecting nothing is an answer.
_CONTENT_FIELDS = {
    "ocr": ("extracted_text", "sections"),
    "speech_to_text": ("text", "chunks"),
    "scraper": ("scraped_content", "scraped_elements"),
    "translate": ("translated_text",),
    "forecast": ("predictions",),
}
_DETECTIONS = ("object_detection", "gui_detection")


class Attempts(NamedTuple):
    """What came of a task, which the service may run several times."""

    results: list[Any]
    """The result of each run that succeeded."""
    warning: str | None = None
    """Set if a run failed after the last success, so that no retry mended it."""


def task_result(task: str, reply: Reply) -> Any:
    """Return a task's one result. The hits of several searches are joined."""
    results, warning = task_attempts(task, reply)
    if warning:
        warnings.warn(warning, stacklevel=4)
    first, *others = results
    if task == "web_search" and all(isinstance(result, list) for result in results):
        return [hit for result in results for hit in result]
    if any(other != first for other in others):
        warnings.warn(
            f"The {task} task gave {len(results)} results, and this is the first. For all of them, "
            f"call chat.completions.create(task={task!r}) and use results.get_results.",
            stacklevel=4,
        )
    return first


def task_attempts(task: str, reply: Reply, *, allow_empty: bool = False) -> Attempts:
    """Return a task's results. With none, raise `TaskError`.

    With `allow_empty`, a tool that ran and found nothing gives no results.
    """
    reply.raise_if_blocked()
    attempts = _attempts_in_text(task, reply.text) or [
        entry.get("result") for entry in reply.precontext if task_of(entry) == task
    ]
    if task == "web_search":
        attempts = list(map(_without_wrapper, attempts))
    if results := [r for r in attempts if not failure_of(r) and not _is_empty(task, r)]:
        if _found_nothing(attempts[-1]) or not (late := failure_of(attempts[-1])):
            return Attempts(results)
        return Attempts(results, f"The last run of {task} failed, so a part may be missing: {late}")
    if allow_empty and attempts and all(map(_found_nothing, attempts)):
        return Attempts([])
    if failures := [failure for result in attempts if (failure := failure_of(result))]:
        problem = f"failed: {'; '.join(dict.fromkeys(failures))}"
    elif attempts or not reply.text.strip():
        problem = "came back empty."
    elif reply.finish_reason == "length":
        problem = "was cut off by the token limit."
    else:
        problem = f"did not run. The service said: {reply.text[:500]}"
    raise TaskError(f"The {task} task {problem}", reply=reply)


def _attempts_in_text(task: str, text: str) -> list[Any]:
    try:
        answer = _json.loads(text)
    except ValueError:
        return []
    if not isinstance(answer, dict) or not ("result" in answer or "results" in answer):
        return [answer]
    # With several attempts, `result` is just the first, which may have failed.
    listed = answer.get("results")
    entries = listed if isinstance(listed, list) and listed else [answer]
    entries = [e if isinstance(e, dict) and "result" in e else {"result": e} for e in entries]
    if "result" not in answer and not any(map(task_of, entries)):
        return [answer]
    names = (None, *(_DETECTIONS if task in _DETECTIONS else [task]))
    return [entry["result"] for entry in entries if task_of(entry) in names]


def _without_wrapper(hits: Any) -> Any:
    is_wrapped = isinstance(hits, dict) and isinstance(hits.get("results"), list)
    return hits["results"] if is_wrapped and not failure_of(hits) else hits


def failure_of(result: object) -> str | None:
    """Return what a tool said, if its result is a failure."""
    if not isinstance(result, dict) or not (error := result.get("error")):
        return None
    if isinstance(error, dict):
        error = error.get("message", error)
    return f"{error} ({result['message']})" if result.get("message") else str(error)


def _found_nothing(result: object) -> bool:
    if failure := failure_of(result):
        return failure.lower().startswith(_NO_HITS)
    return result is not None


def _is_empty(task: str, result: object) -> bool:
    if not isinstance(result, dict):
        return _is_blank(result)
    if task in _DETECTIONS:
        return not result
    content = [result[name] for name in _CONTENT_FIELDS.get(task, ()) if name in result]
    return bool(result.get("should_not_return_to_user")) or _is_blank(content or result)


def _is_blank(value: object) -> bool:
    if isinstance(value, dict | list):
        return all(map(_is_blank, value.values() if isinstance(value, dict) else value))
    return value is None or (isinstance(value, str) and not value.strip())
