"""Finds text that a PDF's page has and does not show: white, invisible, or under a box.

To draw a page is slow. So colours and the order of drawing give the suspects, and only a page that
has some is drawn, with them and without. Where that makes no difference, nobody sees them.
"""

import ctypes
import sys
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from ...._layout.model import Rect
from .drawing import Area, Colour, Drawing, bounds_of
from .rendering import switch, unchanged_regions
from .trust import is_scan, shared_area

_PAPER: Colour = (255, 255, 255, 255)
# Of 255. Two colours that differ by less in each channel may look alike.
_LEAST_CONTRAST = 32
# An area lies over or under a text if it has this share of the text's height.
_MOST_OF_IT = 0.8
# Of a page's words. Ordinary files hide a few: a label that pads a caption, or an old header.
_MOST_LEFT_OUT = 0.05


class Suspect(NamedTuple):
    """A text object that may not be seen."""

    handle: Any
    region: Rect
    is_whole: bool = True
    """If not, the region is only a part of it."""


def hidden_text(page: Any, layer: Any, drawing: Drawing, has_hidden_layers: bool) -> list[Suspect]:
    """Return the letters and digits that a page does not show. A scan's earlier OCR is not such.

    Args:
        page: A `pypdfium2.PdfPage`.
        layer: Its `PdfTextPage`.
        drawing: What it draws.
        has_hidden_layers: Whether its file has optional content that is switched off.
    """
    frame = page.get_bbox()
    found = _Texts(drawing).everything() if has_hidden_layers else _suspects(drawing)
    suspects = [suspect for suspect in found if shared_area(suspect.region, frame)]
    if suspects and is_scan(drawing, frame):
        suspects = _without_earlier_ocr(suspects, drawing)
    # Typesetters fill gaps with white dots and brackets, which do no harm.
    suspects = [each for each in suspects if any(map(str.isalnum, _text_of(each, layer)))]
    if not suspects:
        return []
    handles, regions, _ = zip(*suspects, strict=True)
    unchanged = unchanged_regions(page, handles, regions)
    unseen = [suspect for suspect in suspects if suspect.region in unchanged]
    letters = {} if all(suspect.is_whole for suspect in unseen) else _letters_of(layer)
    return [each for each in unseen if each.is_whole or _has_one_of(each, letters)]


def leave_out(hidden: list[Suspect], layer: Any, words: int) -> bool:
    """Take hidden text off a page of so many words, if it is little and can be. Say if it was."""
    whole = {_address(each.handle): each for each in hidden if each.is_whole}
    if any(_address(each.handle) not in whole for each in hidden):
        return False
    if sum(len(_text_of(each, layer).split()) for each in whole.values()) > _MOST_LEFT_OUT * words:
        return False
    switch([each.handle for each in whole.values()], on=False)
    return True


class _Texts:
    """A page's text objects, by index. There may be thousands, so each fact has its list."""

    def __init__(self, drawing: Drawing) -> None:
        self.handles: list[Any] = []
        self.rects: list[Rect] = []
        self.groups: list[int] = []
        for index, group in enumerate(drawing.texts):
            self.handles += group.objects
            self.rects += bounds_of(group.objects, group.forms)
            self.groups += [index] * len(group.objects)
        middles = [(rect[1] + rect[3]) / 2 for rect in self.rects]
        self._upwards = sorted(range(len(middles)), key=middles.__getitem__)
        self._middles = sorted(middles)

    def everything(self) -> Iterator[Suspect]:
        return map(Suspect, self.handles, self.rects)

    def touching(self, area: Rect) -> list[int]:
        """Return those that are level with an area, and reach into it."""
        left, low, right, high = area
        level = self._upwards[bisect_left(self._middles, low) : bisect_right(self._middles, high)]
        rects = self.rects
        return [index for index in level if rects[index][0] < right and rects[index][2] > left]

    def part_in(self, index: int, area: Rect) -> Suspect | None:
        """Return what an area has of a text, if that is as large as a letter."""
        left, low, right, high = own = self.rects[index]
        part = max(left, area[0]), max(low, area[1]), min(right, area[2]), min(high, area[3])
        is_high_enough = part[3] - part[1] >= _MOST_OF_IT * (high - low)
        is_wide_enough = part[2] - part[0] >= _MOST_OF_IT * min(right - left, high - low)
        if is_high_enough and is_wide_enough:
            return Suspect(self.handles[index], part, is_whole=part == own)
        return None


def _suspects(drawing: Drawing) -> Iterator[Suspect]:
    """Yield the text that an area was drawn over, or that has the colour of what it lies on."""
    inks = {group.colour for group in drawing.texts}
    pale = _blending(inks, _PAPER)
    alike = {fill: _blending(inks, fill) for fill in {area.colour for area in drawing.areas}}
    areas = [area for area in drawing.areas if pale or area.groups_before or alike[area.colour]]
    if areas or pale:
        yield from _suspects_among(drawing, areas, pale, alike)


def _suspects_among(
    drawing: Drawing, areas: list[Area], pale: set[Colour], alike: dict[Colour | None, set[Colour]]
) -> Iterator[Suspect]:
    """`pale` inks may not show on paper, and those `alike` not on an area's colour."""
    texts = _Texts(drawing)
    inks = [drawing.texts[group].colour for group in texts.groups]
    on_paper = {index for index, ink in enumerate(inks) if ink in pale}
    for area in areas:
        for index in texts.touching(area.rect):
            is_covered = texts.groups[index] < area.groups_before
            is_doubtful = is_covered or inks[index] in alike[area.colour]
            if is_doubtful and (part := texts.part_in(index, area.rect)):
                yield part
            elif index in on_paper and _backs(area, texts.part_in(index, area.rect)):
                on_paper.remove(index)
    for index in sorted(on_paper):
        yield Suspect(texts.handles[index], texts.rects[index])


def _blending(inks: set[Colour], background: Colour | None) -> set[Colour]:
    return {ink for ink in inks if _blends(ink, background)}


def _backs(area: Area, part: Suspect | None) -> bool:
    """Whether a text lies on a known colour with all its length."""
    return area.colour is not None and part is not None and part.is_whole


def _blends(ink: Colour, background: Colour | None) -> bool:
    """Whether ink may not show on a background. Of a picture nothing is known."""
    if background is None:
        return False
    difference = max(abs(a - b) for a, b in zip(ink[:3], background[:3], strict=True))
    return difference * ink[3] / 255 < _LEAST_CONTRAST


def _without_earlier_ocr(suspects: list[Suspect], drawing: Drawing) -> list[Suspect]:
    """OCR hides its text behind the scan, or makes it invisible. That is then most of the text."""
    others = [
        suspect
        for suspect in suspects
        if not any(shared_area(suspect.region, picture) for picture in drawing.pictures)
    ]
    total = sum(len(group.objects) for group in drawing.texts)
    return others if 2 * (len(suspects) - len(others)) > total else suspects


def _text_of(suspect: Suspect, layer: Any) -> str:
    from pypdfium2 import raw

    size = raw.FPDFTextObj_GetText(suspect.handle, layer, None, 0)
    text = (ctypes.c_ushort * (size // 2))()
    raw.FPDFTextObj_GetText(suspect.handle, layer, text, size)
    return bytes(text).decode("utf-16-le", "replace").rstrip("\0")


def _has_one_of(part: Suspect, letters: dict[int, list[Rect]]) -> bool:
    """A part of a text may be only a gap between its words."""
    boxes = letters.get(_address(part.handle), ())
    return any(shared_area(box, part.region) > _MOST_OF_IT * shared_area(box, box) for box in boxes)


def _letters_of(layer: Any) -> dict[int, list[Rect]]:
    """Return the boxes of each text object's letters and digits, under its address."""
    from pypdfium2 import raw

    letters = defaultdict(list)
    for index in range(layer.count_chars()):
        owner = raw.FPDFText_GetTextObject(layer, index)
        if owner and chr(min(raw.FPDFText_GetUnicode(layer, index), sys.maxunicode)).isalnum():
            letters[_address(owner)].append(layer.get_charbox(index))
    return letters


def _address(handle: Any) -> int:
    return ctypes.addressof(handle.contents)
