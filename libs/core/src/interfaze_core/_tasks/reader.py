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


class Attempts(NamedTuple):
    """What came of a task, which the service may run several times."""

    results: list[Any]
    """The result of each run that succeeded."""
    warning: str | None = None
    """Set if a run failed after the last success, so that no retry mended it."""


class FoundNothing(Attempts):
    """No results, since the tool said in its usual form that there is nothing."""


def runs_in(entry: Mapping[str, Any]) -> list[dict[str, Any]]:
    """Return an entry for each run. With several, `result` is just the first."""
    listed = entry.get("results")
    return [
        run
        if isinstance(run, dict) and "result" in run
        else {"name": entry.get("name"), "result": run}
        for run in (listed if isinstance(listed, list) and listed else [{"result": None, **entry}])
    ]


def entries_in_answer(text: str, asked: str | None = None) -> list[dict[str, Any]]:
    """Return the entries that an answer's JSON holds.

    Any JSON is the result of a task that was `asked` for. Otherwise it has to name a tool.
    """
    try:
        answer = _json.loads(str(text)) if asked or text.lstrip().startswith("{") else None
    except ValueError:
        return []
    whole = answer if isinstance(answer, dict) else {}
    if isinstance(output := whole.get("output"), dict) and "result" in output:
        whole = output
    runs = runs_in(whole)
    if "result" not in whole and not ("results" in whole and any(map(named_task, runs))):
        runs = [{"name": asked, "result": answer}] if asked else []
    if asked:
        return [run if named_task(run) else {**run, "name": asked} for run in runs]
    return runs if any(map(task_of, runs)) else []


def trusted_entries(precontext: list[Any], in_answer: list[Any]) -> list[Any]:
    """Return the precontext, and what only the answer has.

    If its model skips the tool, a self-hosted server answers with the first precontext entry, such
    as a guard's "safe", under the task's name.
    """
    if not (precontext and in_answer):
        return precontext or in_answer
    results = {_key(entry.get("result")) for entry in precontext if isinstance(entry, dict)}
    unmatched = [entry for entry in in_answer if _key(entry.get("result")) not in results]
    if not unmatched:
        return precontext
    # A message may keep its precontext compact, and then the answer still has the boxes.
    whole = dict(zip(map(_key, compact_precontext(unmatched)), unmatched, strict=True))
    ran = set(map(task_of, precontext))
    kept = [whole.get(_key(entry), entry) for entry in precontext]
    return kept + [entry for entry in unmatched if task_of(entry) not in ran]


def _key(value: Any) -> str:
    return json.dumps(value, sort_keys=True, default=repr)


def task_attempts(task: str, reply: Reply, *, allow_empty: bool = False) -> Attempts:
    """Return a task's results. With none, raise `TaskError`.

    With `allow_empty`, a tool that ran and found nothing gives no results.
    """
    if reply.guard_codes or reply.refusal:  # A filter ends only the answer, not the results.
        reply.raise_if_blocked()
    alike = (
        [other.name for other in TASKS.values() if other.detects] if TASKS[task].detects else [task]
    )
    entries = trusted_entries(reply.precontext, entries_in_answer(reply.text, task))
    attempts = [entry.get("result") for entry in entries if task_of(entry) in alike]
    if task == "web_search":
        attempts = list(map(search_hits, attempts))
    if results := [r for r in attempts if not failure_of(r) and not is_empty(task, r)]:
        if is_an_answer(attempts[-1]) or not (late := failure_of(attempts[-1])):
            return Attempts(results)
        return Attempts(results, f"The last run of {task} failed, so a part may be missing: {late}")
    if allow_empty and attempts and all(map(is_an_answer, attempts)):
        is_usual = all(task_by_shape(attempt) == task for attempt in attempts)
        return FoundNothing([]) if is_usual else Attempts([])
    if failures := [failure for result in attempts if (failure := failure_of(result))]:
        problem = f"failed: {'; '.join(dict.fromkeys(failures))}"
    elif attempts or not reply.text.strip():
        problem = "came back empty."
    elif reply.finish_reason == "length":
        problem = "was cut off by the token limit."
    else:
        problem = f"did not run. The service said: {reply.text[:500]}"
    raise TaskError(f"The {task} task {problem}", reply=reply)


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
