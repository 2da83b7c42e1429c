"""Reading JSON from the service: fast, and safe to store or send on."""

import json
from typing import Any

import jiter

# Deeper values would raise RecursionError in whatever compares, pickles or dumps them later.
_MAX_DEPTH = 300


def loads(raw: str | bytes, *, keep_surrogates_in: str | None = None) -> Any:
    """Parse JSON, or raise `ValueError`. Lone surrogates become U+FFFD.

    `keep_surrogates_in` names a top-level key to leave alone, since a surrogate pair may be
    split over two frames of a stream.
    """
    try:
        data = raw.encode() if isinstance(raw, str) else raw
        return jiter.from_json(data, cache_mode="keys")
    except ValueError:
        pass  # jiter also refuses lone surrogates, and nesting beyond about 200.
    try:
        text = raw if isinstance(raw, str) else raw.decode("utf-8-sig")
        value = json.loads(text)
        cleaned = _clean(value, _MAX_DEPTH)
    except RecursionError:
        raise ValueError("JSON is nested too deeply") from None
    if isinstance(value, dict) and keep_surrogates_in in value:
        cleaned[keep_surrogates_in] = value[keep_surrogates_in]
    return cleaned


def well_formed(text: str) -> str:
    """Join surrogate pairs and replace lone surrogates, so that the text encodes as UTF-8."""
    if text.isascii():
        return text
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def without_surrogates(value: Any) -> Any:
    """Apply `well_formed` to every string in a value that `loads` returned."""
    return _clean(value, _MAX_DEPTH)


def _clean(value: Any, depth_left: int) -> Any:
    if depth_left < 0:
        raise RecursionError
    if isinstance(value, str):
        return well_formed(value)
    if isinstance(value, list):
        return [_clean(item, depth_left - 1) for item in value]
    if isinstance(value, dict):
        return {well_formed(key): _clean(item, depth_left - 1) for key, item in value.items()}
    return value
