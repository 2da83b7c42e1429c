"""Lists what a PDF's page draws, and in which order: text, pictures, rules and filled areas."""

import ctypes
import functools
import struct
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias

from ...._layout.model import Rect
from ...._media.pdfium import unchecked

# In points. A thicker shape is an area, and a shorter one a dot or a piece of a letter.
_THICKEST_RULE, _SHORTEST_RULE = 3, 10
# The line through a heading is thicker than a rule, and pdfium counts its width twice.
_THICKEST_STRIKE = 8
# A form is a group of objects (a form XObject), and may hold other forms.
_DEEPEST_FORM = 15
_FLOATS, _INTEGERS = struct.Struct("4f"), struct.Struct("4I")

Colour: TypeAlias = tuple[int, int, int, int]
"""Red, green, blue and opacity, each up to 255."""
TRANSPARENT: Colour = (0, 0, 0, 0)


class TextGroup(NamedTuple):
    """Text objects of one colour, with no area drawn between them."""

    objects: list[Any]
    colour: Colour
    forms: list[Any]
    """The matrices of the forms that they are in, from the inside out."""


class Area(NamedTuple):
    """A filled shape or a picture, which may lie under text or over it."""

    rect: Rect
    colour: Colour | None
    """A picture or a gradient has none."""
    groups_before: int
    """How many groups of text were drawn before it."""


@dataclass(slots=True)
class Drawing:
    """A page's pictures, lines, fields and runs of text."""

    pictures: list[Rect] = field(default_factory=list)
    rules: list[Rect] = field(default_factory=list)
    """Horizontal lines, such as those between a table's rows."""
    bars: list[Rect] = field(default_factory=list)
    """Horizontal lines that are too thick for rules, but may strike out a heading."""
    segments: int = 0
    """How many segments its paths have in all."""
    has_fields: bool = False
    """Whether it has a form's fields or typed notes, whose text is no part of the page's."""
    strike_outs: list[Rect] = field(default_factory=list)
    """What a reviewer has struck out."""
    texts: list[TextGroup] = field(default_factory=list)
    areas: list[Area] = field(default_factory=list)


def drawing_of(page: Any) -> Drawing:
    """Return the drawing of a `pypdfium2.PdfPage`."""
    from pypdfium2 import raw

    drawing, handle = Drawing(), page.raw
    for index in range(raw.FPDFPage_GetAnnotCount(handle)):
        annotation = raw.FPDFPage_GetAnnot(handle, index)
        kind = raw.FPDFAnnot_GetSubtype(annotation)
        drawing.has_fields |= kind in (raw.FPDF_ANNOT_WIDGET, raw.FPDF_ANNOT_FREETEXT)
        if kind == raw.FPDF_ANNOT_STRIKEOUT:
            drawing.strike_outs += _annotated_rects(annotation)
        raw.FPDFPage_CloseAnnot(annotation)
    object_at = unchecked("FPDFPage_GetObject")
    objects = [object_at(handle, index) for index in range(raw.FPDFPage_CountObjects(handle))]
    _add_objects(drawing, objects, [])
    return drawing


def bounds_of(objects: list[Any], forms: list[Any]) -> list[Rect]:
    """Return where objects lie on the page. Inside a form they are measured in its own units."""
    get_bounds = unchecked("FPDFPageObj_GetBounds")
    sides, (left, bottom, right, top) = _output_buffer(ctypes.c_float)
    rects: list[Any] = []
    for drawn in objects:
        get_bounds(drawn, left, bottom, right, top)
        rects.append(_FLOATS.unpack(sides))
    for form in forms:
        rects = [form.on_rect(*rect) for rect in rects]
    return rects


def _annotated_rects(annotation: Any) -> list[Rect]:
    from pypdfium2 import raw

    rects, quad = [], raw.FS_QUADPOINTSF()
    for index in range(raw.FPDFAnnot_CountAttachmentPoints(annotation)):
        raw.FPDFAnnot_GetAttachmentPoints(annotation, index, quad)
        xs, ys = (quad.x1, quad.x2, quad.x3, quad.x4), (quad.y1, quad.y2, quad.y3, quad.y4)
        rects.append((min(xs), min(ys), max(xs), max(ys)))
    return rects


def _add_objects(drawing: Drawing, objects: list[Any], forms: list[Any]) -> None:
    from pypdfium2 import raw

    # A page may have an object for each letter, so a text object gets only two calls.
    mode_of = unchecked("FPDFTextObj_GetTextRenderMode")
    get_fill = unchecked("FPDFPageObj_GetFillColor")
    no_text = raw.FPDF_TEXTRENDERMODE_UNKNOWN  # The mode of any other kind of object.
    unpainted = (raw.FPDF_TEXTRENDERMODE_INVISIBLE, raw.FPDF_TEXTRENDERMODE_CLIP)
    fill, (red, green, blue, opacity) = _output_buffer(ctypes.c_uint)
    group = None
    for drawn in objects:
        mode = mode_of(drawn)
        if mode == no_text:
            _add_graphic(drawing, drawn, forms)
            group = None
            continue
        get_fill(drawn, red, green, blue, opacity)
        colour: Any = TRANSPARENT if mode in unpainted else _INTEGERS.unpack(fill)
        if group is None or colour != group.colour:
            group = TextGroup([], colour, forms)
            drawing.texts.append(group)
        group.objects.append(drawn)


def _add_graphic(drawing: Drawing, drawn: Any, forms: list[Any]) -> None:
    from pypdfium2 import PdfMatrix, raw

    kind = raw.FPDFPageObj_GetType(drawn)
    if kind == raw.FPDF_PAGEOBJ_FORM and len(forms) < _DEEPEST_FORM:
        matrix = raw.FS_MATRIX()
        raw.FPDFPageObj_GetMatrix(drawn, matrix)
        count = raw.FPDFFormObj_CountObjects(drawn)
        inner = [raw.FPDFFormObj_GetObject(drawn, index) for index in range(count)]
        _add_objects(drawing, inner, [PdfMatrix.from_raw(matrix), *forms])
        return
    [rect] = bounds_of([drawn], forms)
    if kind == raw.FPDF_PAGEOBJ_PATH:
        _add_path(drawing, drawn, rect)
        return
    drawing.areas.append(Area(rect, None, len(drawing.texts)))
    if kind == raw.FPDF_PAGEOBJ_IMAGE:
        drawing.pictures.append(rect)


def _add_path(drawing: Drawing, path: Any, rect: Rect) -> None:
    from pypdfium2 import raw

    drawing.segments += raw.FPDFPath_CountSegments(path)
    left, bottom, right, top = rect
    width, height = right - left, top - bottom
    if height <= _THICKEST_RULE and width >= _SHORTEST_RULE:
        drawing.rules.append(rect)
    elif height <= _THICKEST_STRIKE and width >= _SHORTEST_RULE:
        drawing.bars.append(rect)
    if min(width, height) > _THICKEST_RULE and (colour := _fill_of(path)):
        drawing.areas.append(Area(rect, colour, len(drawing.texts)))


def _fill_of(path: Any) -> Colour | None:
    from pypdfium2 import raw

    fill_mode, is_stroked = ctypes.c_int(), ctypes.c_int()
    raw.FPDFPath_GetDrawMode(path, fill_mode, is_stroked)
    if fill_mode.value == raw.FPDF_FILLMODE_NONE:
        return None
    fill, channels = _output_buffer(ctypes.c_uint)
    unchecked("FPDFPageObj_GetFillColor")(path, *channels)
    return _INTEGERS.unpack(fill)


@functools.cache
def _output_buffer(kind: Any) -> tuple[Any, list[Any]]:
    """Return an array for four results of a pdfium function, and a pointer to each.

    All callers can share it, because only one thread is ever in pdfium.
    """
    values = (kind * 4)()
    places = (kind.from_buffer(values, index * ctypes.sizeof(kind)) for index in range(4))
    return values, list(map(ctypes.byref, places))
