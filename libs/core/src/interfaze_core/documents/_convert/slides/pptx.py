"""PPTX files. anydoc does not say where a slide ends, so python-pptx reads them."""

from collections.abc import Iterable, Iterator
from typing import Any

from ...._extras import needing
from ..._sources.files import File
from ..job import Item, Job
from ..markdown import alt_text, blocks, link, table
from ..ooxml import is_on, open_package, parse_xml
from .charts import chart_blocks
from .paragraphs import address_in, paragraphs_text
from .slide import Slide, slide_pages

_DRAWN_TEXT = "{http://schemas.openxmlformats.org/drawingml/2006/main}t"
_ALTERNATIVES = "{http://schemas.openxmlformats.org/markup-compatibility/2006}AlternateContent"
_DIAGRAM_DATA = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}dm"


def read_pptx(file: File, job: Job) -> Iterator[Item]:
    """Yield each slide."""
    with needing("office", "Reading a presentation"):
        from pptx import Presentation

    with open_package(file, job) as package:
        slides = list(Presentation(package.copy({})).slides)
    yield from slide_pages(file, job, slides, _read_slide)


def _read_slide(slide: Any) -> Slide | None:
    if not is_on(slide.element.get("show", "1")):
        return None
    has_picture = bool(slide.element.xpath(".//p:pic | .//p:bg//a:blip"))
    _unwrap_alternatives(slide)
    heading = slide.shapes.title
    shapes = list(_visible_shapes(filter(_is_on_the_slide, slide.shapes)))
    title = _text(heading) if heading in shapes else ""
    others = [shape for shape in shapes if shape != heading]
    texts = [blocks(*_blocks(shape)) for shape in others]
    return Slide(
        title=" ".join(title.split()),
        body=blocks(*map(_with_link_or_alt_text, others, texts)),
        notes=_notes(slide),
        comments=list(_comments(slide)),
        may_be_a_scan=has_picture and not any(texts),
    )


def _unwrap_alternatives(slide: Any) -> None:
    """Take shapes out of `mc:AlternateContent`, which python-pptx skips.

    PowerPoint wraps the whole of a shape in that if it holds an equation.
    """
    for wrapper in list(slide.element.iter(_ALTERNATIVES)):
        for shape in wrapper.findall("{*}Choice/{*}sp"):
            wrapper.addprevious(shape)


def _is_on_the_slide(shape: Any) -> bool:
    """Whether a shape touches the slide. People park their drafts beside it."""
    presentation = shape.part.package.presentation_part.presentation
    left, top, width, height = shape.left, shape.top, shape.width, shape.height
    if None in (left, top, width, height, presentation.slide_width, presentation.slide_height):
        return True
    overlaps_across = -width <= left <= presentation.slide_width
    overlaps_down = -height <= top <= presentation.slide_height
    return bool(overlaps_across and overlaps_down)


def _visible_shapes(shapes: Iterable[Any]) -> Iterator[Any]:
    """Yield the shapes from the top down, with a group's own in its place."""
    for shape in sorted(shapes, key=lambda shape: (shape.top or 0, shape.left or 0)):
        if any(is_on(found.get("hidden")) for found in _properties(shape)):
            continue
        if hasattr(shape, "shapes"):
            yield from _visible_shapes(shape.shapes)
        else:
            yield shape


def _properties(shape: Any) -> list[Any]:
    """Return the element with a shape's description, link and `hidden` flag, if it has one."""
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
    return "" if body is None else paragraphs_text(body, shape.part, _list_styles(shape))


def _list_styles(shape: Any) -> list[Any]:
    """Return the list styles that a placeholder takes from the slide's layout."""
    if not shape.is_placeholder:
        return []
    layout = getattr(shape.part, "slide_layout", None)  # A page of notes has none.
    if not layout:
        return []
    template = layout.placeholders.get(idx=shape.placeholder_format.idx)
    if template is None:
        return []
    return list(template.element.iterfind("{*}txBody/{*}lstStyle"))


def _cell(cell: Any, part: Any) -> str:
    body = cell.find("{*}txBody")
    is_covered = is_on(cell.get("hMerge")) or is_on(cell.get("vMerge"))
    return "" if is_covered or body is None else paragraphs_text(body, part)


def _notes(slide: Any) -> str:
    if not slide.has_notes_slide:  # python-pptx would make one if it were asked for it.
        return ""
    shape = slide.notes_slide.notes_placeholder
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
