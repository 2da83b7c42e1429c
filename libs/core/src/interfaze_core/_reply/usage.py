"""Token counts, in OpenAI's form."""

from typing import Any


def read_usage(value: Any) -> dict[str, Any] | None:
    """Return a usage object whose three counts are integers and whose details are dicts."""
    if not isinstance(value, dict) or not value:
        return None
    usage = dict(value)
    for key in ("prompt_tokens", "completion_tokens"):
        if not isinstance(usage.get(key), int):
            usage[key] = 0
    if not isinstance(usage.get("total_tokens"), int):
        usage["total_tokens"] = usage["prompt_tokens"] + usage["completion_tokens"]
    for key in ("prompt_tokens_details", "completion_tokens_details"):
        if isinstance(details := usage.pop(key, None), dict):
            usage[key] = {name: count for name, count in details.items() if isinstance(count, int)}
    return usage


def add_usage(first: dict[str, Any] | None, second: dict[str, Any] | None) -> dict[str, Any] | None:
    """Sum the counts of two requests."""
    if first is None or second is None:
        return first or second
    total = {**first, **second}
    for key in first.keys() & second.keys():
        if isinstance(first[key], dict) and isinstance(second[key], dict):
            total[key] = add_usage(first[key], second[key]) or {}
        elif isinstance(first[key], int) and isinstance(second[key], int):
            total[key] = first[key] + second[key]
    return total
