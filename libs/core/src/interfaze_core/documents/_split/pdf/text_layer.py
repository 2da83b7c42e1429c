"""Reads a PDF's own text into the shape of an OCR result, where that text can be trusted."""

import re
import unicodedata
from collections.abc import Iterable, Iterator
from contextlib import closing
from typing import Any, NamedTuple, TypeAlias

from ..._stages import Answer, Place
from .rendering import Viewer

Rect: TypeAlias = tuple[float, float, float, float]

# The service measures pages at 144 DPI.
_PIXELS_PER_POINT = 2
# pdfium marks a hyphen at the end of a line with one of these, and leaves out the line break.
_HYPHENS = "\x02\ufffe"
_WORD_OR_BREAK = re.compile(rf"[^\s{_HYPHENS}]+[{_HYPHENS}]?|\n")
# UTF-8 that was read as Latin-1, and a glyph's number in place of its letter.
_MISREAD = re.compile("[\xc2\xc3\xd0\xd1][\x80-\xbf]|\xe2\u20ac|\\(cid:\\d+\\)")
# Pictures over this share of a page may be a scan, unless text covers enough of them.
_SCAN_SHARE, _COVERED_SHARE, _COVERING_WORDS = 0.25, 0.08, 30
# Letters that were turned into outlines take some twenty segments each.
_OUTLINE_SEGMENTS, _SEGMENTS_PER_WORD = 1000, 50


class _Word(NamedTuple):
    text: str
    rect: Rect
    """Left, bottom, right and top, in the page's own points."""


def own_text(viewer: Viewer, pages: list[int]) -> Iterator[Answer]:
    """Yield an answer for each of the pages that has good text."""
    for number, section in zip(pages, viewer.each(pages, "text_layer=True", _section), strict=True):
        if section:
            result = {"extracted_text": section["text"], "sections": [section | {"page": number}]}
            yield Answer(Place((number,), viewer.total), [result])


def _section(page: Any) -> dict[str, Any] | None:
    with closing(page.get_textpage()) as layer:
        lines = list(_lines(layer, page.get_bbox()))
    words = [word for line in lines for word in line]
    if not words or _is_garbled([word.text for word in words]) or _shows_more(page, words):
        return None
    frame, rotation = page.get_bbox(), page.get_rotation()

    def placed(words: list[_Word]) -> dict[str, Any]:
        rect = _on_screen(_around(word.rect for word in words), frame, rotation)
        return {"text": " ".join(word.text for word in words), "bounds": _bounds(rect)}

    read: list[dict[str, Any]] = [
        placed(line)
        | {"average_confidence": 1, "words": [placed([w]) | {"confidence": 1} for w in line]}
        for line in lines
    ]
    width, height = (round(side * _PIXELS_PER_POINT) for side in page.get_size())
    text = "\n".join(line["text"] for line in read)
    return {"text": text, "width": width, "height": height, "lines": read}


def _lines(layer: Any, frame: Rect) -> Iterator[list[_Word]]:
    """Yield the words that are inside the frame, line by line."""
    from pypdfium2 import raw

    # One by one, since the text as a whole leaves some out, and no longer lines up with the boxes.
    codes = [raw.FPDFText_GetUnicode(layer.raw, index) for index in range(layer.count_chars())]
    characters = "".join(chr(code) if 0 < code < 0x110000 else "\ufffd" for code in codes)
    line: list[_Word] = []
    for found in _WORD_OR_BREAK.finditer(f"{characters}\n"):
        if found[0] != "\n":
            ends = {found.start(), found.end() - 1}
            rect = _around(layer.get_charbox(index, loose=True) for index in ends)
            is_mapped = raw.FPDFText_HasUnicodeMapError(layer.raw, found.start()) != 1
            if min(_overlap(rect, frame)) >= 0:
                line.append(_Word(_spelled(found[0]) if is_mapped else "\ufffd", rect))
        if line and found[0][-1] in f"\n{_HYPHENS}":
            yield line
            line = []


def _spelled(word: str) -> str:
    word = word[:-1] + "-" if word[-1] in _HYPHENS else word
    return word.encode("utf-16", "surrogatepass").decode("utf-16", "replace")


def _is_garbled(words: list[str]) -> bool:
    """A font with a wrong table of letters looks right, and gives nonsense.

    A mistake towards `True` costs only a request.
    """
    broken = [
        word
        for word in words
        if _MISREAD.search(word)
        or any(c == "\ufffd" or unicodedata.category(c) in ("Cc", "Cn", "Co") for c in word)
    ]
    # Dots lead to the numbers in a table of contents, and lines mark the gaps in a form.
    text = re.sub(r"[._-]{3,}", "", "".join(words))
    letters = [c for c in text if c.isalpha()]
    # Each word once, since a table repeats its few.
    latin = re.sub("[^a-z]", "", unicodedata.normalize("NFD", "".join(set(words))).lower())
    return (
        len(broken) > 0.05 * len(words)
        or sum(unicodedata.category(c)[0] in "LNM" for c in text) <= 0.5 * len(text)
        or sum("\xc0" <= c <= "\xff" for c in letters) > 0.5 * len(letters)
        or (len(latin) >= 30 and sum(map(latin.count, "aeiouy")) < 0.26 * len(latin))
    )


def _shows_more(page: Any, words: list[_Word]) -> bool:
    """Say whether the page may show writing that its text lacks, as a stamped scan does."""
    from pypdfium2 import raw

    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, index)
        kind = raw.FPDFAnnot_GetSubtype(annotation)
        raw.FPDFPage_CloseAnnot(annotation)
        if kind in (raw.FPDF_ANNOT_WIDGET, raw.FPDF_ANNOT_FREETEXT):
            return True
    pictures, segments = [], 0
    for drawn in page.get_objects([raw.FPDF_PAGEOBJ_IMAGE, raw.FPDF_PAGEOBJ_PATH]):
        if drawn.type == raw.FPDF_PAGEOBJ_PATH:
            segments += raw.FPDFPath_CountSegments(drawn)
        else:
            pictures.append(_on_page(drawn))
    if segments > max(_OUTLINE_SEGMENTS, _SEGMENTS_PER_WORD * len(words)):
        return True
    frame = page.get_bbox()
    pictured = sum(_shared_area(picture, frame) for picture in pictures)
    if pictured < _SCAN_SHARE * _shared_area(frame, frame):
        return False
    region = _around(pictures)
    covering = [area for word in words if (area := _shared_area(word.rect, region))]
    enough = _COVERED_SHARE * min(pictured, _shared_area(region, frame))
    return len(covering) < _COVERING_WORDS or sum(covering) < enough


def _on_page(drawn: Any) -> Rect:
    """What is inside a form is measured in the form's own units."""
    rect: Rect = drawn.get_bounds()
    while drawn := drawn.container:
        rect = drawn.get_matrix().on_rect(*rect)
    return rect


def _around(rects: Iterable[Rect]) -> Rect:
    lefts, lows, rights, highs = zip(*rects, strict=True)
    return min(lefts), min(lows), max(rights), max(highs)


def _overlap(a: Rect, b: Rect) -> tuple[float, float]:
    return min(a[2], b[2]) - max(a[0], b[0]), min(a[3], b[3]) - max(a[1], b[1])


def _shared_area(a: Rect, b: Rect) -> float:
    width, height = _overlap(a, b)
    return max(width, 0) * max(height, 0)


def _on_screen(rect: Rect, frame: Rect, rotation: int) -> Rect:
    """Return left, top, right and bottom, in points, as a viewer shows the page."""
    width, height = frame[2] - frame[0], frame[3] - frame[1]
    left, right = rect[0] - frame[0], rect[2] - frame[0]
    top, bottom = frame[3] - rect[3], frame[3] - rect[1]
    for _ in range(rotation // 90):
        left, top, right, bottom = height - bottom, left, height - top, right
        width, height = height, width
    return left, top, right, bottom


def _bounds(rect: Rect) -> dict[str, Any]:
    left, top, right, bottom = (round(side * _PIXELS_PER_POINT) for side in rect)
    return {
        "top_left": {"x": left, "y": top},
        "top_right": {"x": right, "y": top},
        "bottom_right": {"x": right, "y": bottom},
        "bottom_left": {"x": left, "y": bottom},
        "width": right - left,
        "height": bottom - top,
    }
