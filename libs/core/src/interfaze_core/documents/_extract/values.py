"""Extracted values as JSON and as text."""

import json
from typing import Any

from pydantic_core import to_jsonable_python

from .. import _page_ranges


def as_json(value: Any) -> Any:
    """Return plain data. Fields have the names that they have in the evidence's paths."""
    return to_jsonable_python(value, by_alias=False, inf_nan_mode="strings", fallback=_other)


def as_text(value: Any) -> str:
    """Return a field's value for people to read. Null is empty."""
    plain = as_json(value)
    if plain is None or isinstance(plain, str):
        return plain or ""
    return json.dumps(plain, ensure_ascii=False)


def pages_in_words(pages: list[int]) -> str:
    """Return `page 2`, or `pages 2-4, 7`."""
    return f"{'page' if len(pages) == 1 else 'pages'} {_page_ranges.as_text(pages)}"


def _other(value: Any) -> Any:
    return value.dict() if hasattr(value, "parse_obj") else str(value)  # Pydantic 1
