"""Extracted values as JSON and as text."""

import json
from typing import Any

from pydantic_core import to_jsonable_python

from ..._pages import ranges


def as_json(value: Any) -> Any:
    """Return plain data. Fields have the names that they have in the evidence's paths."""
    return to_jsonable_python(value, by_alias=False, inf_nan_mode="strings", fallback=_fallback)


def as_text(value: Any) -> str:
    """Return a field's value for people to read. Null is empty."""
    plain = as_json(value)
    if plain is None or isinstance(plain, str):
        return plain or ""
    return json.dumps(plain, ensure_ascii=False)


def count_rows(value: Any) -> int:
    """Return how many items the lists in some JSON have. A row's own list of tags adds none."""
    if isinstance(value, dict):
        return sum(map(count_rows, value.values()))
    if not isinstance(value, list):
        return 0
    return sum(max(1, _count_inner_rows(item)) for item in value)


def _count_inner_rows(value: Any) -> int:
    if isinstance(value, dict):
        return sum(map(_count_inner_rows, value.values()))
    if isinstance(value, list):
        return count_rows([item for item in value if isinstance(item, dict)])
    return 0


def describe_pages(pages: list[int]) -> str:
    """Return `page 2`, or `pages 2-4, 7`."""
    return f"{'page' if len(pages) == 1 else 'pages'} {ranges.as_text(pages)}"


def _fallback(value: Any) -> Any:
    return value.dict() if hasattr(value, "parse_obj") else str(value)  # Pydantic 1
