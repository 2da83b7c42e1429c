"""PPTX files. anydoc does not say where a slide ends, so python-pptx reads them."""

from collections.abc import Iterable, Iterator
from typing import Any

from ...._extras import needing
from ..._sources.files import File
from ..job import Item, Job
from ..markdown import alt_text, blocks, link, table
from ..ooxml import is_on, open_package, parse_xml
from .charts import chart_blocks
from .paragraphs import address_in, text_of
from .slide import Slide, pages_of

_DRAWN_TEXT = "{http://schemas.openxmlformats.org/drawingml/2006/main}t"
_ALTERNATIVES = "{http://schemas.openxmlformats.org/markup-compatibility/2006}AlternateContent"
_DIAGRAM_DATA = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}dm"


def read_pptx(file: File, job: Job) -> Iterator[Item]:
    """Yield each slide."""
    with needing("office", "Reading a presentation"):
        from pptx import Presentation

    with open_package(file, job) as package:
        slides = list(Presentation(package.copy({})).slides)
    yield from pages_of(file, job, slides, _slide)


def _slide(slide: Any) -> Slide | None:
    if not is_on(slide.element.get("show", "1")):
        return None
    has_picture = bool(slide.element.xpath(".//p:pic | .//p:bg//a:blip"))
    # python-pptx passes over the whole of any shape that holds an equation.
    for wrapper in list(slide.element.iter(_ALTERNATIVES)):
        for shape in wrapper.findall("{*}Choice/{*}sp"):
            wrapper.addprevious(shape)
    heading = slide.shapes.title
    shapes = list(_shown(filter(_is_on_the_slide, slide.shapes)))
    title = " ".join(_text(heading).split()) if heading in shapes else ""
    others = [shape for shape in shapes if shape != heading]
    texts = [blocks(*_blocks(shape)) for shape in others]
    body = blocks(*map(_with_link_or_alt_text, others, texts))
    return Slide(title, body, _notes(slide), list(_comments(slide)), has_picture and not any(texts))


def _is_on_the_slide(shape: Any) -> bool:
    """People park their drafts beside it."""
    presentation = shape.part.package.presentation_part.presentation
    sides = shape.left, shape.top, shape.width, shape.height
    if None in (*sides, presentation.slide_width, presentation.slide_height):
        return True
    left, top, width, height = sides
    is_across = -width <= left <= presentation.slide_width
    return bool(is_across and -height <= top <= presentation.slide_height)


def _shown(shapes: Iterable[Any]) -> Iterator[Any]:
    """Yield the shapes from the top down, with a group's own in its place."""
    for shape in sorted(shapes, key=lambda shape: (shape.top or 0, shape.left or 0)):
        if any(is_on(found.get("hidden")) for found in _properties(shape)):
            continue
        if hasattr(shape, "shapes"):
            yield from _shown(shape.shapes)
        else:
            yield shape


def _properties(shape: Any) -> list[Any]:
    return list(shape.element.iterfind("*/{*}cNvPr"))


def _blocks(shape: Any) -> Iterator[str]:
    if shape.has_text_frame:
        yield _text(shape)
    elif getattr(shape, "has_table", False):
        rows = shape.element.iterfind(".//{*}tr")
        yield table([_cell(cell, shape.part) for cell in row.iterfind("{*}tc")] for row in rows)
    elif getattr(shape, "has_chart", False):
        yield from chart_blocks(shape.chart)
    else:
        yield from _diagram(shape)


def _with_link_or_alt_text(shape: Any, text: str) -> str:
    """Add the address that a shape links to. A picture stands for what it is said to show."""
    for found in _properties(shape):
        text = text or alt_text(found.get("descr"))
        if address := address_in(found, shape.part):
            is_one_line = text and "\n" not in text and "](" not in text
            text = link(text, address) if is_one_line else blocks(text, address)
    return text


def _text(shape: Any) -> str:
    body = shape.element.find("{*}txBody")
    return "" if body is None else text_of(body, shape.part, _list_styles(shape))


def _list_styles(shape: Any) -> list[Any]:
    """Return those that a placeholder takes from the slide's layout."""
    layout = getattr(shape.part, "slide_layout", None) if shape.is_placeholder else None
    model = layout.placeholders.get(idx=shape.placeholder_format.idx) if layout else None
    return [] if model is None else list(model.element.iterfind("{*}txBody/{*}lstStyle"))


def _cell(cell: Any, part: Any) -> str:
    body = cell.find("{*}txBody")
    is_covered = is_on(cell.get("hMerge")) or is_on(cell.get("vMerge"))
    return "" if is_covered or body is None else text_of(body, part)


def _notes(slide: Any) -> str:
    shape = slide.notes_slide.notes_placeholder if slide.has_notes_slide else None
    return "" if shape is None else _text(shape)


def _comments(slide: Any) -> Iterator[str]:
    for related in slide.part.rels.values():
        if related.is_external or not related.reltype.endswith("/comments"):
            continue
        for comment in parse_xml(related.target_part.blob).iter("{*}cm", "{*}reply"):
            # Since 2021 a comment has paragraphs, and replies.
            lines = ("".join(line.itertext()) for line in comment.iterfind("{*}txBody/{*}p"))
            yield comment.findtext("{*}text") or " ".join(lines)


def _diagram(shape: Any) -> Iterator[str]:
    """Yield the text of SmartArt, which is kept in a part of its own."""
    for element in shape.element.iter():
        if related := element.get(_DIAGRAM_DATA):
            data = parse_xml(shape.part.related_part(related).blob)
            yield "\n".join(run.text for run in data.iter(_DRAWN_TEXT) if run.text)
