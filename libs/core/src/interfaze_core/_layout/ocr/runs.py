"""Deskews a page, and cuts its lines into runs at wide gaps.

OCR may put a price on the wrong line, or run a line across two columns. A run is a few words that
surely belong together. Points and directions are complex numbers, so that a product turns them.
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
ALIGNED = 0.25
"""Edges that are closer than this are in line: OCR's boxes are no more exact."""
_NARROWEST_GAP = 0.33
"""No narrower gap parts two runs, not even two figures."""
_PLAIN_GAP = 0.5
"""From here on a gap parts two words, if it is also twice the page's usual space."""
_WIDEST_SPACE = 0.9
"""A wider gap is no ordinary space, even in a fixed-width font."""
_WIDEST_STRETCHED_SPACE = 2
"""A wider gap is no space even in justified text."""
_WIDER_THAN_A_SPACE = 1.4
"""A gap must be this many times the page's usual space to part two runs."""
_SAMPLED_SPACES = 4
"""The page's usual space is taken from this many at the start of each line."""

# A gap is a stretched space of justified text if, among this many words on each side, enough gaps
# (itself too) are within these ratios of it, and enough words start in lower case.
_NEIGHBOURS = 3
_LEAST_RATIO, _MOST_RATIO = 0.7, 1.4
_FEWEST_ALIKE_GAPS = 3
_FEWEST_LOWER_CASE_WORDS = 2

_LEVEL = 0.001
"""In radians. A page that leans less is not turned."""
_UPRIGHT_BOX_DISCOUNT = 10
"""An upright box may hold tilted text, so it counts this many times less for the page's tilt."""
_SMALLEST, _LARGEST = 1e-6, 1e9
"""In pixels. A box with a side beyond these is nonsense, and is ignored."""
_TALL = 1.5
"""A word whose box is this many times as high as wide runs down the page, unless it is short."""
_SHORT_WORD = 3


class Extent(NamedTuple):
    """A box on the levelled page."""

    left: float
    right: float
    y: float
    """Its middle, from the top of the page."""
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
        # The corners, clockwise from the text's top left.
        a, b, c, d = (corner * (self._turn or 1) for corner in _corners(word))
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
    placed = [_fill_missing([levelling.extent(word) for word in line.words]) for line in lines]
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
            cuts = [0, *_run_starts(line.words, own_gaps, space), len(extents)]
            for start, stop in pairwise(cuts):
                runs.append(Run(list(line.words[start:stop]), extents[start:stop], line.is_bold))
    return unplaced, runs


def _corners(word: OcrWord) -> list[complex]:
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
    """Return the way from a line's first word to its last, or along the box that they share."""
    a, b, c, d = _corners(first)
    along = (b - a + c - d) / 2
    if first.rect == last.rect:
        return along if first.corners else along / _UPRIGHT_BOX_DISCOUNT
    way = (sum(_corners(last)) - (a + b + c + d)) / 4
    is_with_box = abs(cmath.phase(way * along.conjugate())) < math.pi / 4
    # In Arabic or Hebrew the last word is on the left, which does not make the page upside down.
    if not is_with_box and is_right_to_left(text):
        return -way
    return way


def _fill_missing(extents: list[Extent | None]) -> list[Extent]:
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
    for (left, right, y, height, _), (next_left, next_right, next_y, next_height, _) in pairwise(
        extents
    ):
        if next_height > height:  # Faster than `max`, and this runs for every word.
            height = next_height
        gap = next_left - right if next_left >= left else left - next_right
        gaps.append(gap / height if -height < next_y - y < height else math.inf)
    return gaps


def _usual_space(lines: Sequence[OcrLine], gaps: list[list[float]]) -> float:
    """Return the page's usual gap after a word of letters. In a fixed-width font it is wide."""
    spaces = [
        gap
        for line, own_gaps in zip(lines, gaps, strict=True)
        for word, gap in zip(line.words, own_gaps[:_SAMPLED_SPACES], strict=False)
        if 0 < gap < _WIDEST_SPACE and word.text.isalpha()
    ]
    return middle(spaces) if spaces else _PLAIN_GAP


def _is_askew(line: OcrLine, extents: list[Extent]) -> bool:
    """Whether a line runs across the page's other text, as a stamp or a side note does."""
    first, last = extents[0], extents[-1]
    if first.slope:
        return all(abs(extent.slope) > STEEPEST for extent in extents)
    # With upright boxes, text that runs down the page shows only in their shape.
    if len(extents) == 1:
        is_tall = first.height > _TALL * (first.right - first.left)
        return is_tall and len(line.words[0].text) > _SHORT_WORD
    runs_down = abs(last.y - first.y) > 2 * abs(last.left - first.left) + first.height / 2
    drift = abs(last.left - first.left) + abs(last.right - first.right)
    is_one_strip = drift < ALIGNED * first.height
    return runs_down and is_one_strip


def _run_starts(words: Sequence[OcrWord], gaps: list[float], space: float) -> list[int]:
    """Return the index of each word that starts a new run."""
    narrowest = min(max(_NARROWEST_GAP, _WIDER_THAN_A_SPACE * space), _WIDEST_SPACE)
    wide = [index for index, gap in enumerate(gaps) if gap > narrowest]
    return [index + 1 for index in wide if _is_run_break(words, gaps, index, space)]


def _is_run_break(words: Sequence[OcrWord], gaps: list[float], index: int, space: float) -> bool:
    """Whether the gap after a word parts two runs. Between figures, a narrower one does."""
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
    alike = sum(_LEAST_RATIO < other / gaps[index] < _MOST_RATIO for other in gaps[near])
    lower_case = sum(word.text[0].islower() for word in words[near])
    return alike >= _FEWEST_ALIKE_GAPS and lower_case >= _FEWEST_LOWER_CASE_WORDS
