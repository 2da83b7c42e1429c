"""From a page's word boxes to its rows, allowing for tilt. No I/O.

The page is turned until its text is level. Lines are cut into runs at wide gaps, since OCR may
put a price on the wrong line. From left to right, each run then joins the row that points at it.
"""

import math
import unicodedata
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import product
from statistics import fmean, median

from ._geometry import Box
from ._ocr import Line, Page, Word

# Lengths are in heights of the text.
_WIDEST_SPACE = 0.9
_CELL = 4
_STIFFNESS = 10
"""How much level text a slope is averaged with, so that one short word cannot bend a row."""
_STEEPEST = 0.4
"""A run with more slope than this is a stamp or a note in the margin."""
_MOST_CANDIDATES = 8
"""Rows tried at one height, which keeps a heap of boxes from taking quadratic time."""


@dataclass(frozen=True, slots=True)
class _Place:
    """A box on the levelled page."""

    left: float
    right: float
    y: float
    height: float
    slope: float | None

    @property
    def x(self) -> float:
        return (self.left + self.right) / 2


@dataclass(eq=False)
class Run:
    """Words of one line with no wide gap between them, placed on the levelled page."""

    line: Line
    items: list[Word | Line]
    """In the line's order. A line with no words stands for itself."""
    places: list[_Place]
    followers: list[Line] = field(default_factory=list)
    """The lines with no box that the service gave next."""

    def __post_init__(self) -> None:
        self.places.sort(key=lambda place: place.left)
        self.left = self.places[0].left
        self.right = max(place.right for place in self.places)
        self.y = fmean(place.y for place in self.places)
        self.height = median(place.height for place in self.places)
        self.start, self.end = _middle(self.places[:3]), _middle(self.places[-3:])
        self.is_askew = all(abs(place.slope or 0) > _STEEPEST for place in self.places)


def rows_of(page: Page) -> list[list[Word | Line]]:
    """Return a page's words in rows, from the top, and each row's runs from the left.

    A line with no words stands for itself, and a line with no box is a row alone.
    """
    unplaced, placed = runs_in_rows(page)
    rows = [_items(line) for line in unplaced]
    for row in placed:
        rows.append([item for run in row for item in run.items])
        rows += [_items(line) for run in row for line in run.followers]
    return rows


def runs_in_rows(page: Page) -> tuple[list[Line], list[list[Run]]]:
    """Return the lines that come before any box, and the rows of runs."""
    boxed = [(line, _boxed_items(line)) for line in page.lines]
    boxes = [[box for _, box in items if box] for _, items in boxed]
    # A service that gives only upright boxes says nothing of slope by them.
    has_slopes = any(box.corners[0][1] != box.corners[1][1] for line in boxes for box in line)
    angle = _tilt(zip(page.lines, boxes, strict=True))
    unplaced: list[Line] = []
    runs: list[Run] = []
    for line, items in boxed:
        places = [(item, _place(box, angle, has_slopes) if box else None) for item, box in items]
        if found := _runs(line, places):
            runs += found
        else:
            (runs[-1].followers if runs else unplaced).append(line)
    return unplaced, _join(runs) if runs else []


def is_right_to_left(text: str) -> bool:
    """Say whether most letters are of a script such as Arabic or Hebrew."""
    if text.isascii():
        return False
    kinds = [unicodedata.bidirectional(character) for character in text]
    return kinds.count("R") + kinds.count("AL") > kinds.count("L")


def _items(line: Line) -> list[Word | Line]:
    return [*line.words] or [line]


def _boxed_items(line: Line) -> list[tuple[Word | Line, Box | None]]:
    items = [(item, _usable(item.box)) for item in _items(line)]
    if not any(box for _, box in items):
        items[0] = (items[0][0], _usable(line.box))
    return items


def _usable(box: Box | None) -> Box | None:
    return box if box and 1e-12 < _area(box) < 1e12 and max(map(abs, box.rect)) < 1e9 else None


def _area(box: Box) -> float:
    a, b, c, d = (complex(*corner) for corner in box.corners)
    return abs(((c - a).conjugate() * (d - b)).imag) / 2


def _centre(box: Box) -> complex:
    return sum(complex(*corner) for corner in box.corners) / 4


def _along(box: Box) -> complex:
    a, b, c, d = (complex(*corner) for corner in box.corners)
    return (b - a + c - d) / 2


def _tilt(lines: Iterable[tuple[Line, list[Box]]]) -> float:
    """Return the angle of the text: the median over the lines, where long ones count for more."""
    ways = [way for line, boxes in lines if boxes and (way := _direction(line, boxes))]
    # Angles are measured from the mean, because they wrap around on a page that is upside down.
    mean = sum(ways) or 1
    ways.sort(key=lambda way: _angle(way / mean))
    remaining = sum(map(abs, ways)) / 2
    for way in ways:
        remaining -= abs(way)
        if remaining <= 0:
            return _angle(way)
    return 0


def _angle(way: complex) -> float:
    return math.atan2(way.imag, way.real)


def _direction(line: Line, boxes: list[Box]) -> complex:
    along = _along(boxes[0])
    if len(boxes) == 1:
        # An upright box may hold tilted text, so it has a small say.
        return along if along.imag else along / 10
    way = _centre(boxes[-1]) - _centre(boxes[0])
    is_with_box = abs(_angle(way * along.conjugate())) < math.pi / 4
    return -way if not is_with_box and is_right_to_left(line.text) else way


def _place(box: Box, angle: float, has_slope: bool) -> _Place:
    turn = complex(math.cos(angle), -math.sin(angle))
    xs = [(complex(*corner) * turn).real for corner in box.corners]
    left, right = min(xs), max(xs)
    along = _along(box) * turn
    slope = math.tan(_angle(along)) if has_slope else None
    return _Place(left, right, (_centre(box) * turn).imag, _area(box) / (right - left), slope)


def _runs(line: Line, items: list[tuple[Word | Line, _Place | None]]) -> list[Run]:
    groups: list[tuple[list[Word | Line], list[_Place]]] = [([], [])]
    for item, place in items:
        if place and groups[-1][1] and _are_apart(groups[-1][1][-1], place):
            groups.append(([], []))
        groups[-1][0].append(item)
        groups[-1][1].extend([place] if place else [])
    return [Run(line, members, places) for members, places in groups if places]


def _are_apart(one: _Place, other: _Place) -> bool:
    gap = max(other.left - one.right, one.left - other.right)
    is_level = abs(one.slope or 0) <= _STEEPEST
    return is_level and gap > _WIDEST_SPACE * max(one.height, other.height)


def _middle(places: list[_Place]) -> complex:
    return complex(median(place.x for place in places), median(place.y for place in places))


class _Slopes:
    """The slope that is left in each part of a levelled page, as on curled paper."""

    def __init__(self, runs: list[Run], unit: float) -> None:
        self._unit = unit
        self._sums: defaultdict[tuple[int, int], complex] = defaultdict(complex)
        for place in (place for run in runs for place in run.places):
            if place.slope is not None and abs(place.slope) <= _STEEPEST:
                x, y = self._cell(complex(place.x, place.y))
                for near in product((x - 1, x, x + 1), (y - 1, y, y + 1)):
                    self._sums[near] += (place.right - place.left) * complex(1, place.slope)

    def at(self, point: complex) -> float:
        total = self._sums[self._cell(point)]
        return total.imag / (total.real + _STIFFNESS * self._unit)

    def _cell(self, point: complex) -> tuple[int, int]:
        size = _CELL * self._unit
        return int(point.real // size), int(point.imag // size)


def _join(runs: list[Run]) -> list[list[Run]]:
    unit = median(run.height for run in runs)
    slopes = _Slopes(runs, unit)
    rows: list[list[Run]] = []
    # For each height on the page, the runs there that end a row so far, and their rows.
    ends: defaultdict[int, list[tuple[Run, list[Run]]]] = defaultdict(list)
    for run in sorted(runs, key=lambda run: run.left):
        if run.is_askew:
            rows.append([run])
            continue
        level = int(run.start.imag // unit)
        near = [end for at in range(level - 2, level + 3) for end in ends[at][-_MOST_CANDIDATES:]]
        misses = [_miss(last, run, slopes) for last, _ in near]
        if misses and min(misses) < 1:
            last, row = near[misses.index(min(misses))]
            row.append(run)
            if run.right <= last.right:
                continue
            ends[int(last.end.imag // unit)].remove((last, row))
        else:
            rows.append(row := [run])
        ends[int(run.end.imag // unit)].append((run, row))
    return sorted(rows, key=lambda row: fmean(run.y for run in row))


def _miss(last: Run, run: Run, slopes: _Slopes) -> float:
    """Return how far a run is from where a row points. From 1 on it is not in that row."""
    small, large = sorted((last.height, run.height))
    # A tick box may lie over the words beside it.
    is_mark = any(len(r.items) == 1 and r.right - r.left < 2 * r.height for r in (last, run))
    overlaps = last.right - run.left > small / 2
    if overlaps and not is_mark:
        return math.inf
    step = run.start - last.end
    slope = (slopes.at(last.end) + slopes.at(run.start)) / 2
    allowed = small / 3 if overlaps else min(0.55 * large, small)
    return abs(step.imag - slope * step.real) / allowed
