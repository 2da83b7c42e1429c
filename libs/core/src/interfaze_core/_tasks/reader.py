"""The one reader of results: `client.tasks`, the loaders and `get_results` all go through it.

A task's result comes as JSON in the answer, as top-level precontext, or as both. A failed task
still comes under HTTP 200.
"""

import json
import warnings
from collections.abc import Mapping
from typing import Any, NamedTuple

from .. import _json
from .._errors import TaskError
from .._reply.events import Reply
from .._service import TASKS
from .compact import compact_precontext
from .entries import (
    TaskText,
    failure_of,
    is_an_answer,
    is_empty,
    named_task,
    search_hits,
    task_by_shape,
    task_of,
)

# The service may run either detector, whichever was asked for.
_DETECTORS = [task.name for task in TASKS.values() if task.detects]


class Attempts(NamedTuple):
    """What came of a task, which the service may run several times."""

    results: list[Any]
    """The result of each run that succeeded."""
    warning: str | None = None
    """Set if a run failed after the last success, so that no retry mended it."""


class FoundNothing(Attempts):
    """No results, since the tool said in its usual form that there is nothing."""


class OnTrial(Attempts):
    """Results that must not be cached until they are known to be valid."""


def runs_in(entry: Mapping[str, Any]) -> list[dict[str, Any]]:
    """Return an entry for each run. With several, `result` is just the first."""
    listed = entry.get("results")
    if not (isinstance(listed, list) and listed):
        return [{"result": None, **entry}]
    runs = []
    for run in listed:
        is_entry = isinstance(run, dict) and "result" in run
        runs.append(run if is_entry else {"name": entry.get("name"), "result": run})
    return runs


def entries_in_answer(text: str, asked: str | None = None) -> list[dict[str, Any]]:
    """Return the entries that an answer's JSON holds.

    Any JSON is the result of a task that was `asked` for. Otherwise it has to name a tool.
    """
    if not (asked or text.lstrip().startswith("{")):
        return []
    try:
        answer = _json.loads(str(text))
    except ValueError:
        return []
    runs = _runs_in_answer(answer)
    if not asked:
        return runs if any(map(task_of, runs)) else []
    if not runs:
        return [{"name": asked, "result": answer}]
    return [run if named_task(run) else {**run, "name": asked} for run in runs]


def _runs_in_answer(answer: object) -> list[dict[str, Any]]:
    """Return the runs of an answer that has the form of an entry, perhaps under `output`."""
    if not isinstance(answer, dict):
        return []
    output = answer.get("output")
    if isinstance(output, dict) and "result" in output:
        return runs_in(output)
    runs = runs_in(answer)
    # A tool's own result may have `results` too, so that counts only beside a tool's name.
    if "result" in answer or ("results" in answer and any(map(named_task, runs))):
        return runs
    return []


def trusted_entries(precontext: list[Any], in_answer: list[Any]) -> list[Any]:
    """Return the precontext, and what only the answer has.

    If its model skips the tool, a self-hosted server answers with the first precontext entry, such
    as a guard's "safe", under the task's name.
    """
    if not (precontext and in_answer):
        return precontext or in_answer
    unmatched = _with_other_results(in_answer, precontext)
    if not unmatched:
        return precontext
    # A message may keep its precontext compact, and then the answer still has the boxes.
    whole = dict(zip(map(_key, compact_precontext(unmatched)), unmatched, strict=True))
    ran = set(map(task_of, precontext))
    kept = [whole.get(_key(entry), entry) for entry in precontext]
    return kept + [entry for entry in unmatched if task_of(entry) not in ran]


def _with_other_results(entries: list[Any], known: list[Any]) -> list[Any]:
    results = {_key(entry.get("result")) for entry in known if isinstance(entry, dict)}
    return [entry for entry in entries if _key(entry.get("result")) not in results]


def _key(value: Any) -> str:
    return json.dumps(value, sort_keys=True, default=repr)


def task_attempts(task: str, reply: Reply, *, allow_empty: bool = False) -> Attempts:
    """Return a task's results. With none, raise `TaskError`.

    With `allow_empty`, a tool that ran and found nothing gives no results.
    """
    if reply.guard_codes or reply.refusal:  # A filter ends only the answer, not the results.
        reply.raise_if_blocked()
    attempts = _all_results(task, reply)
    if results := [result for result in attempts if _has_content(task, result)]:
        return Attempts(results, _late_failure(task, attempts[-1]))
    if allow_empty and attempts and all(map(is_an_answer, attempts)):
        return _no_results(task, attempts)
    raise TaskError(f"The {task} task {_problem(attempts, reply)}", reply=reply)


def _all_results(task: str, reply: Reply) -> list[Any]:
    """Return the result of each of a task's runs, with the failed and the empty ones."""
    tools = _DETECTORS if TASKS[task].detects else [task]
    entries = trusted_entries(reply.precontext, entries_in_answer(reply.text, task))
    results = [entry.get("result") for entry in entries if task_of(entry) in tools]
    if task == "web_search":
        return [search_hits(result) for result in results]
    return results


def _has_content(task: str, result: object) -> bool:
    return not failure_of(result) and not is_empty(task, result)


def _late_failure(task: str, last_result: object) -> str | None:
    """Return a warning if the last run failed."""
    failure = failure_of(last_result)
    if not failure or is_an_answer(last_result):
        return None
    return f"The last run of {task} failed, so a part may be missing: {failure}"


def _no_results(task: str, attempts: list[Any]) -> Attempts:
    is_usual = all(task_by_shape(attempt) == task for attempt in attempts)
    return FoundNothing([]) if is_usual else Attempts([])


def _problem(attempts: list[Any], reply: Reply) -> str:
    """Say why a task has no results."""
    if failures := [failure for failure in map(failure_of, attempts) if failure]:
        return f"failed: {'; '.join(dict.fromkeys(failures))}"
    if attempts or not reply.text.strip():
        return "came back empty."
    if reply.finish_reason == "length":
        return "was cut off by the token limit."
    return f"did not run. The service said: {reply.text[:500]}"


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
    if isinstance(first, str):
        first = TaskText(first)
        first.task = task
    return first
