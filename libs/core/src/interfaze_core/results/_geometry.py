"""Boxes, in each form that the service gives them."""

from collections.abc import Iterable
from dataclasses import dataclass
from operator import itemgetter
from typing import Any, TypeAlias

from .._layout.model import Rect
from ._view import field, number

Point: TypeAlias = tuple[float, float]
_CORNERS = ("top_left", "top_right", "bottom_right", "bottom_left")
_ALL_CORNERS = itemgetter(*_CORNERS)
_FLAT_CORNERS = itemgetter("top_left_x", "top_left_y", "bottom_right_x", "bottom_right_y")
_FAR = 1e9
"""A bound on coordinates, which keeps infinities and huge integers off the fast path."""


@dataclass(frozen=True, slots=True)
class Box:
    """A region in the pixels of its page, from the top left. It may be tilted."""

    corners: tuple[Point, ...]
    """Four `(x, y)` points, clockwise from the top left."""

    def __post_init__(self) -> None:
        if isinstance(self.corners, list):  # A checkpoint gives tuples back as lists.
            object.__setattr__(self, "corners", tuple(map(tuple, self.corners)))

    @property
    def rect(self) -> tuple[float, float, float, float]:
        """The upright rectangle around it: left, top, right, bottom, as Pillow's `crop` takes."""
        xs, ys = zip(*self.corners, strict=True)
        return min(xs), min(ys), max(xs), max(ys)


def box_of(item: Any) -> Box | None:
    """Return the box of a line, a word or a detection."""
    bounds = field(item, "bounds") or item
    if not isinstance(bounds, dict):
        return None
    corners = [_corner(bounds, name) for name in _CORNERS]
    known = [corner for corner in corners if corner]
    if len(known) == len(_CORNERS):
        return Box(tuple(known))
    top_left, _, bottom_right, _ = corners
    if top_left and not bottom_right:
        known += _corner_from_size(top_left, bounds)
    return around(known) if len(known) > 1 else None


def outline_of(item: Any) -> tuple[Rect | None, tuple[Point, ...] | None]:
    """Return the rectangle around an item's box, and its corners if they are not upright."""
    try:
        # Nearly every word has one of these two forms, and a page has hundreds.
        if "bounds" in item:
            first, second, third, fourth = _ALL_CORNERS(item["bounds"])
            left, top, right, bottom = first["x"], first["y"], third["x"], third["y"]
            others = second["x"], second["y"], fourth["x"], fourth["y"]
            is_upright = others == (right, top, left, bottom)
        else:
            left, top, right, bottom = _FLAT_CORNERS(item)
            is_upright = "top_right_x" not in item
        if is_upright and -_FAR < left < right < _FAR and -_FAR < top < bottom < _FAR:
            return (float(left), float(top), float(right), float(bottom)), None
    except (KeyError, TypeError):
        pass
    if box := box_of(item):
        return box.rect, None if box == around(box.corners) else box.corners
    return None, None


def box_around(rects: Iterable[Rect]) -> Box:
    """Return the upright box that holds some rectangles."""
    return around(corner for rect in rects for corner in (rect[:2], rect[2:]))


def around(points: Iterable[Point]) -> Box:
    """Return the upright box that holds some points."""
    xs, ys = zip(*points, strict=True)
    left, top, right, bottom = min(xs), min(ys), max(xs), max(ys)
    return Box(((left, top), (right, top), (right, bottom), (left, bottom)))


def point(x: Any, y: Any) -> Point | None:
    """Return a point if both values are numbers."""
    x, y = number(x), number(y)
    return None if x is None or y is None else (x, y)


def _corner(bounds: dict[str, Any], name: str) -> Point | None:
    """Read a corner that is given as `top_left: {x, y}`, or as `top_left_x` and `top_left_y`."""
    nested = bounds.get(name)
    if isinstance(nested, dict) and (found := point(nested.get("x"), nested.get("y"))):
        return found
    x = bounds.get(f"{name}_x")
    return None if x is None else point(x, bounds.get(f"{name}_y"))


def _corner_from_size(top_left: Point, bounds: dict[str, Any]) -> list[Point]:
    """Return the bottom right corner, if the bounds have a width and a height."""
    size = point(bounds.get("width"), bounds.get("height"))
    if size is None:
        return []
    (left, top), (width, height) = top_left, size
    return [(left + width, top + height)]
