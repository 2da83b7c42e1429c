"""Shrinks precontext to what a person would read."""

from typing import Any

from ._service import task_of

_GEOMETRY = ("bounds", "polygon", "mask", "lines", "words")
_FLAT_CORNERS = ("top_left_x", "top_left_y", "bottom_right_x", "bottom_right_y")
_BULKY = {
    "web_search": ("content", "snippets"),
    "scraper": ("scraped_elements",),
    "ocr": _GEOMETRY,
    "object_detection": _GEOMETRY + _FLAT_CORNERS,
    "gui_detection": _GEOMETRY + _FLAT_CORNERS,
}


def compact_precontext(entries: list[Any]) -> list[Any]:
    """Return entries with their texts, titles and URLs, but no boxes, masks or page bodies."""
    return [
        _without(entry, keys) if (keys := _BULKY.get(task_of(entry) or "")) else entry
        for entry in entries
    ]


def _without(value: Any, keys: tuple[str, ...]) -> Any:
    if isinstance(value, list):
        return [_without(item, keys) for item in value]
    if isinstance(value, dict):
        return {key: _without(item, keys) for key, item in value.items() if key not in keys}
    return value
