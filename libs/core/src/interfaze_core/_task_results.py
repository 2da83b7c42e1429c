"""Finds a task's result in its reply. A failed task still comes under HTTP 200."""

from typing import Any

from . import _json
from ._errors import TaskError
from ._reply.events import Reply
from ._service import task_of

# How the service reports a search with no hits.
_NO_HITS = "no results found"


def task_results(task: str, reply: Reply, *, allow_empty: bool = False) -> list[Any]:
    """Return the result of each attempt that succeeded. With none, raise `TaskError`.

    With `allow_empty`, a tool that ran and found nothing gives an empty list.
    """
    reply.raise_if_blocked()
    attempts = _attempts_in_text(task, reply.text) or [
        entry.get("result") for entry in reply.precontext if task_of(entry) == task
    ]
    if results := [r for r in attempts if not failure_of(r) and not _is_empty(r)]:
        return results
    if allow_empty and attempts and all(map(_found_nothing, attempts)):
        return []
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
    own = [entry for entry in entries if task_of(entry) in (task, None)]
    return [entry["result"] for entry in own or entries]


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


def _is_empty(result: object) -> bool:
    if isinstance(result, dict) and "extracted_text" in result:
        blank = not str(result["extracted_text"] or "").strip() and not result.get("sections")
        return blank or bool(result.get("should_not_return_to_user"))
    return result in (None, "", [], {})
