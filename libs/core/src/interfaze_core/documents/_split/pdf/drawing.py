"""What a PDF's page draws besides its text. Rectangles are left, bottom, right and top."""

import ctypes
from dataclasses import dataclass, field
from typing import Any

from ...._layout.model import Rect

# In points.
_THICKEST_RULE, _SHORTEST_RULE = 3, 10
_DEEPEST_FORM = 15


@dataclass(slots=True)
class Drawing:
    """A page's pictures, lines and fields."""

    pictures: list[Rect] = field(default_factory=list)
    rules: list[Rect] = field(default_factory=list)
    """Horizontal lines, such as those between a table's rows."""
    segments: int = 0
    """Of all its paths."""
    has_fields: bool = False
    """Whether it has a form's fields or typed notes, whose text is no part of the page's."""


def drawing_of(page: Any) -> Drawing:
    """Return the drawing of a `pypdfium2.PdfPage`."""
    from pypdfium2 import raw

    drawing = Drawing()
    for index in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, index)
        kind = raw.FPDFAnnot_GetSubtype(annotation)
        raw.FPDFPage_CloseAnnot(annotation)
        drawing.has_fields |= kind in (raw.FPDF_ANNOT_WIDGET, raw.FPDF_ANNOT_FREETEXT)
    handle = page.raw
    objects = [raw.FPDFPage_GetObject(handle, n) for n in range(raw.FPDFPage_CountObjects(handle))]
    _add(drawing, objects, [])
    return drawing


def _add(drawing: Drawing, objects: list[Any], forms: list[Any]) -> None:
    """What is inside a form is measured in the form's own units, so `forms` has their matrices."""
    from pypdfium2 import PdfMatrix, raw

    sides = [ctypes.c_float() for _ in range(4)]
    for drawn in objects:
        kind = raw.FPDFPageObj_GetType(drawn)
        if kind == raw.FPDF_PAGEOBJ_TEXT:
            continue
        if kind == raw.FPDF_PAGEOBJ_FORM and len(forms) < _DEEPEST_FORM:
            raw.FPDFPageObj_GetMatrix(drawn, matrix := raw.FS_MATRIX())
            count = raw.FPDFFormObj_CountObjects(drawn)
            inner = [raw.FPDFFormObj_GetObject(drawn, index) for index in range(count)]
            _add(drawing, inner, [PdfMatrix.from_raw(matrix), *forms])
            continue
        raw.FPDFPageObj_GetBounds(drawn, *sides)
        rect: Rect = sides[0].value, sides[1].value, sides[2].value, sides[3].value
        for form in forms:
            rect = form.on_rect(*rect)
        if kind == raw.FPDF_PAGEOBJ_IMAGE:
            drawing.pictures.append(rect)
        elif kind == raw.FPDF_PAGEOBJ_PATH:
            drawing.segments += raw.FPDFPath_CountSegments(drawn)
            if rect[3] - rect[1] <= _THICKEST_RULE and rect[2] - rect[0] >= _SHORTEST_RULE:
                drawing.rules.append(rect)
