"""Shrinks precontext to what a person would read."""

from typing import Any

from .._service import TASKS
from .entries import named_task


def compact_precontext(entries: list[Any]) -> list[Any]:
    """Return entries with their texts, titles and URLs, but no boxes, masks or page bodies."""
    return [_compact(entry) for entry in entries]


def _compact(entry: Any) -> Any:
    task = named_task(entry)
    if task and TASKS[task].bulky_fields:
        return _without(entry, TASKS[task].bulky_fields)
    return entry


def _without(value: Any, keys: tuple[str, ...]) -> Any:
    if isinstance(value, list):
        return [_without(item, keys) for item in value]
    if isinstance(value, dict):
        return {key: _without(item, keys) for key, item in value.items() if key not in keys}
    return value
