"""The base of all views, and lenient readers for JSON whose shape is not promised."""

import math
import reprlib
from collections.abc import Hashable, Iterable
from dataclasses import dataclass, fields
from typing import Any, TypeVar

T = TypeVar("T")

# One OCR result can be megabytes.
_SHORT = reprlib.Repr()
_SHORT.maxlevel = 1
_SHORT.maxstring = 60


@dataclass(frozen=True, repr=False)
class View:
    """A typed way to read one JSON value."""

    raw: Any
    """The value as the service sent it, with any fields that the view does not know."""

    def __getstate__(self) -> dict[str, Any]:
        # What was worked out from `raw` is not stored.
        return {part.name: getattr(self, part.name) for part in fields(self)}

    def __repr__(self) -> str:
        return f"{type(self).__name__}({_SHORT.repr(self.raw)})"


def field(value: Any, key: str) -> Any:
    """Return a field of what should be an object."""
    return value.get(key) if isinstance(value, dict) else None


def items(value: Any) -> list[Any]:
    """Return what should be a list. A lone value is a list of one."""
    listed = value if isinstance(value, list) else [value]
    return [item for item in listed if item is not None]


def string(value: Any) -> str:
    """Return what should be a string."""
    return str(value) if isinstance(value, str | int | float) else ""


def text_in(value: Any, key: str = "text") -> str:
    """Return an object's text, or the value itself if a bare string stands for the object."""
    if not isinstance(value, dict):
        return value if isinstance(value, str) else ""
    text = value.get(key)
    return text if isinstance(text, str) else string(text)


def number(value: Any) -> float | None:
    """Return what should be a finite number."""
    try:
        parsed = float(value)
    except (TypeError, ValueError, OverflowError):
        return None
    return parsed if math.isfinite(parsed) and not isinstance(value, bool) else None


def count(value: Any) -> int | None:
    """Return what should be a whole number from 1 up."""
    parsed = number(value)
    if parsed is None or parsed < 1 or not parsed.is_integer():
        return None
    return int(parsed)


def unique(values: Iterable[T]) -> list[T]:
    """Drop exact repeats of values that cannot be hashed."""
    kept: list[T] = []
    alike: dict[Hashable, list[T]] = {}
    for value in values:
        others = alike.setdefault(_rough_hash(value, depth=5), [])
        if value not in others:
            others.append(value)
            kept.append(value)
    return kept


def _rough_hash(value: Any, depth: int) -> Hashable:
    """Return a key that equal values share and others seldom do, without reading every word."""
    if isinstance(value, dict) and depth:
        return frozenset((key, _rough_hash(item, depth - 1)) for key, item in value.items())
    if isinstance(value, list) and depth:
        return len(value), *(_rough_hash(item, depth - 1) for item in value[:2] + value[-1:])
    return value if isinstance(value, str | int | float) else None
