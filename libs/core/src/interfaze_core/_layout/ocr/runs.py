"""Turns a page until its text is level, and cuts its lines into runs at wide gaps.

OCR may put a price on the wrong line, or run a line across two columns. A run is what stays
together. Lengths in the constants are in heights of the text.
"""

import cmath
import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple, cast

from ..lines import OcrLine, OcrWord
from ..wording import is_figure, is_right_to_left

STEEPEST = 0.4
"""A run with more slope than this is a stamp, or a note along the margin."""
_NARROWEST_GAP = 0.33
_PLAIN_GAP = 0.5
"""From here on a gap parts two runs, if it is also wider than the line's own spaces."""
_WIDEST_SPACE = 0.9
_WIDEST_STRETCHED_SPACE = 2
"""In justified text, where all of a line's spaces are alike."""
_LEVEL = 0.001
"""In radians. A page that leans less is not turned."""
_SMALLEST, _LARGEST = 1e-6, 1e9
"""The sides of a box that says anything."""
_WIDER_THAN_A_SPACE = 1.4
"""Times the page's usual space."""
_ALIKE = (0.7, 1.4)
"""The ratio of two spaces of one justified line."""
_NEIGHBOURS = 3
"""The words on each side of a gap that show whether its line is justified."""
_TALL = 1.5
"""Times its width. A word of over `_SHORT_WORD` letters with such a box runs down the page."""
_SHORT_WORD = 3


class Extent(NamedTuple):
    """A box on the levelled page."""

    left: float
    right: float
    y: float
    height: float
    slope: float = 0


@dataclass(eq=False, slots=True)
class Run:
    """Words with no wide gap between them, placed on the levelled page."""

    words: list[OcrWord]
    """In reading order."""
    extents: list[Extent]
    """One for each word. A word with no box has its neighbour's."""
    is_bold: bool = False
    is_askew: bool = False
    followers: list[OcrLine] = field(default_factory=list)
    """The lines with no box that the service gave next."""
    left: float = field(init=False)
    right: float = field(init=False)
    y: float = field(init=False)
    height: float = field(init=False)
    text: str = field(init=False)

    def __post_init__(self) -> None:
        lefts, rights, ys, heights, _ = zip(*self.extents, strict=True)
        self.left, self.right = min(lefts), max(rights)
        self.y, self.height = middle(ys), middle(heights)
        self.text = " ".join([word.text for word in self.words])

    def joined_with(self, other: "Run") -> "Run":
        """Return one run for this one and the next."""
        words, extents = self.words + other.words, self.extents + other.extents
        is_bold = self.is_bold and other.is_bold
        return Run(words, extents, is_bold, followers=self.followers + other.followers)


def middle(values: Iterable[float]) -> float:
    """Return the upper median, which `statistics` takes several times as long for."""
    ordered = sorted(values)
    return ordered[len(ordered) // 2]


class Levelling:
    """Places boxes on the page as it would be with no tilt.

    A page that is read from the right is also mirrored, so that the next stages need not know.
    """

    def __init__(self, lines: Sequence[OcrLine], *, right_to_left: bool) -> None:
        angle = _tilt(lines)
        self._turn = cmath.rect(1, -angle) if abs(angle) > _LEVEL else None
        self._mirrored = right_to_left
        self.is_upright = self._turn is None and not right_to_left

    def extent(self, word: OcrWord) -> Extent | None:
        """Return where a word stands, if it has a box that says anything."""
        if not word.rect:
            return None
        left, top, right, bottom = word.rect
        if not (_SMALLEST < right - left < _LARGEST and _SMALLEST < bottom - top < _LARGEST):
            return None
        if self.is_upright and not word.corners:
            return Extent(left, right, (top + bottom) / 2, bottom - top)
        return self._turned(word)

    def _turned(self, word: OcrWord) -> Extent | None:
        a, b, c, d = (corner * (self._turn or 1) for corner in _points(word))
        left, right = min(a.real, b.real, c.real, d.real), max(a.real, b.real, c.real, d.real)
        # A quadrilateral's area is half the cross product of its diagonals.
        area = abs(((c - a).conjugate() * (d - b)).imag) / 2
        if not area:
            return None
        y, height = (a + b + c + d).imag / 4, area / (right - left)
        # An upright box says nothing of the slope of its text.
        slope = math.tan(cmath.phase(b - a + c - d)) if word.corners else 0
        if self._mirrored:
            return Extent(-right, -left, y, height, -slope)
        return Extent(left, right, y, height, slope)


def runs_of(lines: Sequence[OcrLine], levelling: Levelling) -> tuple[list[OcrLine], list[Run]]:
    """Return the lines that come before any box, and the runs of all the others."""
    placed = [_filled([levelling.extent(word) for word in line.words]) for line in lines]
    gaps = [_gaps(extents) for extents in placed]
    space = _usual_space(lines, gaps)
    unplaced: list[OcrLine] = []
    runs: list[Run] = []
    for line, extents, own_gaps in zip(lines, placed, gaps, strict=True):
        if not extents:
            (runs[-1].followers if runs else unplaced).append(line)
        elif _is_askew(line, extents):
            runs.append(Run(list(line.words), extents, is_askew=True))
        else:
            cuts = [0, *_cuts(line.words, own_gaps, space), len(extents)]
            for start, stop in pairwise(cuts):
                runs.append(Run(list(line.words[start:stop]), extents[start:stop], line.is_bold))
    return unplaced, runs


def _points(word: OcrWord) -> list[complex]:
    assert word.rect
    left, top, right, bottom = word.rect
    corners = word.corners or ((left, top), (right, top), (right, bottom), (left, bottom))
    return [complex(x, y) for x, y in corners]


def _tilt(lines: Sequence[OcrLine]) -> float:
    """Return the angle of the text: the median over the lines, where long ones count for more."""
    ways = [way for line in lines if (way := _direction(line))]
    # Angles are measured from the mean, because they wrap around on a page that is upside down.
    mean = sum(ways) or 1
    ways.sort(key=lambda way: cmath.phase(way / mean))
    remaining = sum(map(abs, ways)) / 2
    for way in ways:
        remaining -= abs(way)
        if remaining <= 0:
            return cmath.phase(way)
    return 0


def _direction(line: OcrLine) -> complex:
    """Return the way that a line runs. Its length is how much it counts."""
    boxed = [word for word in line.words if word.rect]
    if not boxed:
        return 0
    first, last = boxed[0], boxed[-1]
    assert first.rect
    assert last.rect
    if not max(map(abs, first.rect + last.rect)) < _LARGEST:
        return 0
    advance = last.rect[0] - first.rect[0]
    is_level = first.rect[1] == last.rect[1] and not first.corners
    if is_level and advance > 0:
        return advance
    return _tilted_direction(first, last, line.printed.text)


def _tilted_direction(first: OcrWord, last: OcrWord, text: str) -> complex:
    a, b, c, d = _points(first)
    along = (b - a + c - d) / 2
    if first.rect == last.rect:
        # An upright box may hold tilted text, so it has a small say.
        return along if first.corners else along / 10
    way = (sum(_points(last)) - (a + b + c + d)) / 4
    is_with_box = abs(cmath.phase(way * along.conjugate())) < math.pi / 4
    return -way if not is_with_box and is_right_to_left(text) else way


def _filled(extents: list[Extent | None]) -> list[Extent]:
    """Give each word with no box the extent before it. With no box at all, there are none."""
    if all(extents):
        return cast("list[Extent]", extents)
    last = next(filter(None, extents), None)
    if last is None:
        return []
    filled = []
    for extent in extents:
        last = extent or last
        filled.append(last)
    return filled


def _gaps(extents: list[Extent]) -> list[float]:
    """Return the gap after each word but the last. A word on another level is far away."""
    gaps = []
    for (left, right, y, height, _), (next_left, next_right, next_y, tall, _) in pairwise(extents):
        if tall > height:
            height = tall
        gap = next_left - right if next_left >= left else left - next_right
        gaps.append(gap / height if -height < next_y - y < height else math.inf)
    return gaps


def _usual_space(lines: Sequence[OcrLine], gaps: list[list[float]]) -> float:
    """Return the page's usual gap after a word of letters. In a fixed-width font it is wide."""
    spaces = [
        gap
        for line, own_gaps in zip(lines, gaps, strict=True)
        for word, gap in zip(line.words, own_gaps[:4], strict=False)
        if 0 < gap < _WIDEST_SPACE and word.text.isalpha()
    ]
    return middle(spaces) if spaces else _PLAIN_GAP


def _is_askew(line: OcrLine, extents: list[Extent]) -> bool:
    first, last = extents[0], extents[-1]
    if first.slope:
        return all(abs(extent.slope) > STEEPEST for extent in extents)
    # With upright boxes, text that runs down the page shows only in their shape.
    is_tall = first.height > _TALL * (first.right - first.left)
    is_tall = is_tall and len(line.words[0].text) > _SHORT_WORD
    runs_down = abs(last.y - first.y) > 2 * abs(last.left - first.left) + first.height / 2
    is_one_strip = abs(last.left - first.left) + abs(last.right - first.right) < first.height / 4
    return (is_tall and len(extents) == 1) or (runs_down and is_one_strip)


def _cuts(words: Sequence[OcrWord], gaps: list[float], space: float) -> list[int]:
    """Return the index of each word that starts a new run."""
    narrowest = min(max(_NARROWEST_GAP, _WIDER_THAN_A_SPACE * space), _WIDEST_SPACE)
    wide = [index for index, gap in enumerate(gaps) if gap > narrowest]
    return [index + 1 for index in wide if _parts(words, gaps, index, space)]


def _parts(words: Sequence[OcrWord], gaps: list[float], index: int, space: float) -> bool:
    gap = gaps[index]
    if gap > _WIDEST_STRETCHED_SPACE:
        return True
    if is_figure(words[index].text) and is_figure(words[index + 1].text):
        return gap > _WIDEST_SPACE or not _is_stretched(words, gaps, index)
    if gap < min(max(_PLAIN_GAP, 2 * space), _WIDEST_SPACE):
        return False
    return not _is_stretched(words, gaps, index)


def _is_stretched(words: Sequence[OcrWord], gaps: list[float], index: int) -> bool:
    """Whether a gap is like the spaces around it, among words such as a sentence has."""
    near = slice(max(0, index - _NEIGHBOURS), index + _NEIGHBOURS + 1)
    alike = sum(_ALIKE[0] < other / gaps[index] < _ALIKE[1] for other in gaps[near])
    small = sum(word.text[0].islower() for word in words[near])
    return alike >= 3 and small >= 2
