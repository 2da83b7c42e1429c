"""Extracted values as JSON and as text."""

import json
from typing import Any

from pydantic_core import to_jsonable_python

from .._pages import ranges as _page_ranges


def as_json(value: Any) -> Any:
    """Return plain data. Fields have the names that they have in the evidence's paths."""
    return to_jsonable_python(value, by_alias=False, inf_nan_mode="strings", fallback=_other)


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
    return count_rows([x for x in value if isinstance(x, dict)]) if isinstance(value, list) else 0


def pages_in_words(pages: list[int]) -> str:
    """Return `page 2`, or `pages 2-4, 7`."""
    return f"{'page' if len(pages) == 1 else 'pages'} {_page_ranges.as_text(pages)}"


def _other(value: Any) -> Any:
    return value.dict() if hasattr(value, "parse_obj") else str(value)  # Pydantic 1
