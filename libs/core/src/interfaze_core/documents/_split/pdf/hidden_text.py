"""Finds text that a PDF's page has and does not show: white, invisible, or under a box.

Rendering a page is slow, so there are two steps:

1. Find suspects cheaply, from the colours and the order in which things are drawn.
2. If there are any, render the page with them and without. Those that change no pixel are hidden.
"""

import ctypes
import sys
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from ...._layout.model import Rect
from .drawing import Area, Colour, Drawing, bounds_of
from .rendering import set_active, unchanged_regions
from .trust import is_scan, shared_area

_PAPER: Colour = (255, 255, 255, 255)
# Two colours that differ by less than this, out of 255, in each channel may look alike.
_LEAST_CONTRAST = 32
# An area lies over or under a text if it overlaps this share of it.
_LEAST_OVERLAP = 0.8
# Ordinary files hide a few words, such as an old header. A page that hides a larger share of
# its words goes to OCR.
_MOST_LEFT_OUT = 0.05


class Suspect(NamedTuple):
    """A text object that may not be seen."""

    handle: Any
    region: Rect
    is_whole: bool = True
    """If not, the region is only a part of it."""


def hidden_text(page: Any, layer: Any, drawing: Drawing, has_hidden_layers: bool) -> list[Suspect]:
    """Return the text that a page does not show, apart from the earlier OCR of a scan.

    Args:
        page: A `pypdfium2.PdfPage`.
        layer: Its `PdfTextPage`.
        drawing: What it draws.
        has_hidden_layers: Whether its file has optional content that is switched off.
    """
    frame = page.get_bbox()
    # Any text may be in a layer that is switched off.
    found = _Texts(drawing).everything() if has_hidden_layers else _find_suspects(drawing)
    suspects = [suspect for suspect in found if shared_area(suspect.region, frame)]
    if suspects and is_scan(drawing, frame):
        suspects = _without_earlier_ocr(suspects, drawing)
    # Typesetters fill gaps with white dots and brackets, which do no harm.
    suspects = [suspect for suspect in suspects if any(map(str.isalnum, _text_of(suspect, layer)))]
    return _confirm_by_rendering(suspects, page, layer) if suspects else []


def leave_out(hidden: list[Suspect], layer: Any, word_count: int) -> bool:
    """Take hidden text off a page, and say whether that could be done.

    It cannot if there is too much of it, or if only a part of some text object is hidden.
    """
    whole = {_address(each.handle): each for each in hidden if each.is_whole}
    if any(_address(each.handle) not in whole for each in hidden):
        return False
    hidden_words = sum(len(_text_of(each, layer).split()) for each in whole.values())
    if hidden_words > _MOST_LEFT_OUT * word_count:
        return False
    set_active([each.handle for each in whole.values()], active=False)
    return True


def _confirm_by_rendering(suspects: list[Suspect], page: Any, layer: Any) -> list[Suspect]:
    """Return the suspects without which the page looks the same."""
    handles, regions, _ = zip(*suspects, strict=True)
    unchanged = unchanged_regions(page, handles, regions)
    unseen = [suspect for suspect in suspects if suspect.region in unchanged]
    if all(suspect.is_whole for suspect in unseen):
        return unseen
    # A part of a text object may be only a gap between its words.
    letters = _letters_of(layer)
    return [each for each in unseen if each.is_whole or _holds_a_letter(each, letters)]


class _Texts:
    """A page's text objects, by index. There may be thousands, so each fact has its list."""

    def __init__(self, drawing: Drawing) -> None:
        self.handles: list[Any] = []
        self.rects: list[Rect] = []
        self.groups: list[int] = []
        self.inks: list[Colour] = []
        for index, group in enumerate(drawing.texts):
            self.handles += group.objects
            self.rects += bounds_of(group.objects, group.forms)
            self.groups += [index] * len(group.objects)
            self.inks += [group.colour] * len(group.objects)
        middles = [(rect[1] + rect[3]) / 2 for rect in self.rects]
        self._upwards = sorted(range(len(middles)), key=middles.__getitem__)
        self._middles = sorted(middles)

    def everything(self) -> Iterator[Suspect]:
        """Return each text as a suspect."""
        return map(Suspect, self.handles, self.rects)

    def touching(self, area: Rect) -> list[int]:
        """Return those that are level with an area, and reach into it."""
        left, bottom, right, top = area
        level = self._upwards[bisect_left(self._middles, bottom) : bisect_right(self._middles, top)]
        rects = self.rects
        return [index for index in level if rects[index][0] < right and rects[index][2] > left]

    def part_in(self, index: int, area: Rect) -> Suspect | None:
        """Return what an area has of a text, if that is as large as a letter."""
        left, bottom, right, top = own = self.rects[index]
        part = max(left, area[0]), max(bottom, area[1]), min(right, area[2]), min(top, area[3])
        is_high_enough = part[3] - part[1] >= _LEAST_OVERLAP * (top - bottom)
        is_wide_enough = part[2] - part[0] >= _LEAST_OVERLAP * min(right - left, top - bottom)
        if is_high_enough and is_wide_enough:
            return Suspect(self.handles[index], part, is_whole=part == own)
        return None


def _find_suspects(drawing: Drawing) -> Iterator[Suspect]:
    """Yield the text that an area was drawn over, or that has the colour of what it lies on."""
    inks = {group.colour for group in drawing.texts}
    pale = _blending(inks, _PAPER)
    fills = {area.colour for area in drawing.areas}
    blending = {fill: _blending(inks, fill) for fill in fills}
    areas = [area for area in drawing.areas if pale or area.groups_before or blending[area.colour]]
    # Most pages end here, before any text is measured.
    if not (areas or pale):
        return iter(())
    return _check_areas(_Texts(drawing), areas, pale, blending)


def _check_areas(
    texts: _Texts, areas: list[Area], pale: set[Colour], blending: dict[Colour | None, set[Colour]]
) -> Iterator[Suspect]:
    """Yield the text that the areas may hide, and then the pale text that lies on none.

    Args:
        texts: Those of the page.
        areas: Those that may hide text, or make pale text visible.
        pale: The inks that may not show on paper.
        blending: For each colour of an area, the inks that may not show on it.
    """
    pale_on_paper = {index for index, ink in enumerate(texts.inks) if ink in pale}
    for area in areas:
        for index in texts.touching(area.rect):
            is_covered = texts.groups[index] < area.groups_before
            if is_covered or texts.inks[index] in blending[area.colour]:
                if part := texts.part_in(index, area.rect):
                    yield part
            elif index in pale_on_paper and _is_background(area, texts.part_in(index, area.rect)):
                pale_on_paper.remove(index)
    for index in sorted(pale_on_paper):
        yield Suspect(texts.handles[index], texts.rects[index])


def _blending(inks: set[Colour], background: Colour | None) -> set[Colour]:
    return {ink for ink in inks if _blends(ink, background)}


def _is_background(area: Area, part: Suspect | None) -> bool:
    """Whether a text lies on a known colour with all its length."""
    return area.colour is not None and part is not None and part.is_whole


def _blends(ink: Colour, background: Colour | None) -> bool:
    """Whether ink may not show on a background. Of a picture nothing is known."""
    if background is None:
        return False
    difference = max(abs(a - b) for a, b in zip(ink[:3], background[:3], strict=True))
    return difference * ink[3] / 255 < _LEAST_CONTRAST


def _without_earlier_ocr(suspects: list[Suspect], drawing: Drawing) -> list[Suspect]:
    """Drop the suspects that lie on pictures, if they are most of the page's text.

    OCR programs hide their text behind the scan, or make it invisible.
    """
    others = [
        suspect
        for suspect in suspects
        if not any(shared_area(suspect.region, picture) for picture in drawing.pictures)
    ]
    total = sum(len(group.objects) for group in drawing.texts)
    return others if 2 * (len(suspects) - len(others)) > total else suspects


def _text_of(suspect: Suspect, layer: Any) -> str:
    from pypdfium2 import raw

    # The first call gives the size in bytes, and the second the text in UTF-16.
    size = raw.FPDFTextObj_GetText(suspect.handle, layer, None, 0)
    text = (ctypes.c_ushort * (size // 2))()
    raw.FPDFTextObj_GetText(suspect.handle, layer, text, size)
    return bytes(text).decode("utf-16-le", "replace").rstrip("\0")


def _holds_a_letter(part: Suspect, letters: dict[int, list[Rect]]) -> bool:
    boxes = letters.get(_address(part.handle), ())
    return any(
        shared_area(box, part.region) > _LEAST_OVERLAP * shared_area(box, box) for box in boxes
    )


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
