"""What one `{"name", "result"}` entry is: whose result, and whether a failed or an empty one."""

from typing import Any

from .._service import TASKS

_BY_NAME = {name: task.name for task in TASKS.values() for name in (task.name, *task.other_names)}
# How the service reports a search with no hits.
_NO_HITS = "no results found"


class TaskText(str):
    """A result that is a bare string. It has no shape to tell its task by, so it keeps the name."""

    task: str


def named_task(entry: object) -> str | None:
    """Return the task that an entry's name stands for."""
    name = entry.get("name") if isinstance(entry, dict) else None
    return _BY_NAME.get(name) if isinstance(name, str) else None


def task_of(entry: object) -> str | None:
    """Return the task whose tool made an entry. The service has renamed its tools before."""
    if not isinstance(entry, dict):
        return None
    return named_task(entry) or task_by_shape(entry.get("result"))


def task_by_shape(result: object, *, loosely: bool = False) -> str | None:
    """Return the task that gives such a result. `loosely` lets common fields count too."""
    if isinstance(result, TaskText):
        return result.task
    if isinstance(result, list):
        return "web_search" if _are_search_hits(result) else None
    if not isinstance(result, dict):
        return None
    for task in TASKS.values():
        fields = task.common_fields if loosely else task.own_fields
        if any(name in result for name in fields):
            return task.name
    return None


def _are_search_hits(items: list[Any]) -> bool:
    return bool(items) and all(isinstance(item, dict) and item.get("url") for item in items)


def search_hits(result: Any) -> Any:
    """Return a search's result without the object that may be wrapped around its hits."""
    is_wrapped = isinstance(result, dict) and "results" in result and not failure_of(result)
    return result["results"] if is_wrapped else result


def failure_of(result: object) -> str | None:
    """Return what a tool said, if its result is a failure."""
    if not isinstance(result, dict) or not (error := result.get("error")):
        return None
    if isinstance(error, dict):
        error = error.get("message", error)
    return f"{error} ({result['message']})" if result.get("message") else str(error)


def is_an_answer(result: object) -> bool:
    """Whether the tool ran to its end, though it may have found nothing."""
    if failure := failure_of(result):
        return failure.lower().startswith(_NO_HITS)
    return result is not None


def is_empty(task: str, result: object) -> bool:
    """Whether a result has no content."""
    if not isinstance(result, dict):
        return _is_blank(result)
    facts = TASKS[task]
    if facts.detects:
        return not result
    content = [result[name] for name in (*facts.own_fields, *facts.common_fields) if name in result]
    return bool(result.get("should_not_return_to_user")) or _is_blank(content or result)


def _is_blank(value: object) -> bool:
    if isinstance(value, dict):
        return all(map(_is_blank, value.values()))
    if isinstance(value, list):
        return all(map(_is_blank, value))
    return value is None or (isinstance(value, str) and not value.strip())
