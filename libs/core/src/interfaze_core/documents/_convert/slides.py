"""Presentations: a page for each slide, with its notes."""

from collections.abc import Iterable, Iterator
from itertools import zip_longest
from typing import Any

from ..._errors import InvalidInputError
from ..._extras import needing
from .._files import File
from .._page_ranges import page_ranges
from .._stages import Text
from .cells import cell_text
from .job import Item, Job, Note, page, pictures_left
from .tables import table
from .zips import markup_only

_DRAWN_TEXT = "{http://schemas.openxmlformats.org/drawingml/2006/main}t"
_ALTERNATIVES = "{http://schemas.openxmlformats.org/markup-compatibility/2006}AlternateContent"
_FORMULA_TEXT = "{http://schemas.openxmlformats.org/officeDocument/2006/math}t"
_DIAGRAM_DATA = "{http://schemas.openxmlformats.org/officeDocument/2006/relationships}dm"


def read_slides(file: File, job: Job) -> Iterator[Item]:
    """Yield each slide that `pages` asks for."""
    with needing("office", "Reading a presentation"):
        from pptx import Presentation

    with markup_only(file, job) as stream:
        slides = list(Presentation(stream).slides)
    ranges = page_ranges(job.options.pages or "1-")
    wanted = [n for n in range(1, len(slides) + 1) if any(n in pages for pages in ranges)]
    if slides and not wanted:
        yield Note(f"It has {len(slides)} slides, and pages={job.options.pages!r} names none.")
    unread = []
    for number in wanted:
        slide = slides[number - 1]
        has_picture = slide.element.xpath(".//p:pic | .//p:bg//a:blip")
        _unwrap(slide.element)
        heading = slide.shapes.title
        title = " ".join(heading.text.split()) if heading is not None else ""
        others = (shape for shape in slide.shapes if shape != heading)
        body = [block for block in _blocks(others) if block.strip()]
        if has_picture and not body:
            unread.append(number)
        text = "\n\n".join(filter(None, [title and f"# {title}", *body, _notes(slide)]))
        yield Text(file.name, page(text, number, len(slides), title=title))
    yield from pictures_left("slides", unread)


def _unwrap(slide: Any) -> None:
    """Bring out what python-pptx passes over: the whole of any shape that holds an equation."""
    for wrapper in list(slide.iter(_ALTERNATIVES)):
        for shape in wrapper.findall("{*}Choice/{*}sp"):
            wrapper.addprevious(shape)
    for formula in slide.findall(".//{*}p/{*}m"):
        formula.addprevious(run := formula.getparent().add_r())
        run.text = " ".join(part.text or "" for part in formula.iter(_FORMULA_TEXT))


def _notes(slide: Any) -> str:
    frame = slide.notes_slide.notes_text_frame if slide.has_notes_slide else None
    text = _paragraphs(frame) if frame is not None else ""
    return text and f"## Notes\n\n{text}"


def _blocks(shapes: Iterable[Any]) -> Iterator[str]:
    """Yield the text of each shape, from the top down."""
    for shape in sorted(shapes, key=lambda shape: (shape.top or 0, shape.left or 0)):
        if hasattr(shape, "shapes"):
            yield from _blocks(shape.shapes)
        elif shape.has_text_frame:
            yield _paragraphs(shape.text_frame)
        elif getattr(shape, "has_table", False):
            rows = shape.table.rows
            yield table(["" if c.is_spanned else c.text for c in row.cells] for row in rows)
        elif getattr(shape, "has_chart", False):
            yield from _chart(shape.chart)
        else:
            yield from _diagram(shape)


def _paragraphs(frame: Any) -> str:
    return "\n".join(
        ("  " * (p.level - 1) + "- " if p.level else "") + p.text.replace("\v", "\n")
        for p in frame.paragraphs
        if p.text.strip()
    )


def _chart(chart: Any) -> Iterator[str]:
    if chart.has_title and chart.chart_title.has_text_frame:
        yield _paragraphs(chart.chart_title.text_frame)
    # From the markup, since python-pptx knows only some kinds of chart, and no x values.
    columns: list[list[str]] = []
    labels = None
    for series in chart.part.chart.element.xpath(".//c:ser"):
        if (own := _points(series, "c:cat", "c:xVal")) != labels:
            columns.append(["", *(labels := own)])
        columns.append([" ".join(_points(series, "c:tx")), *_points(series, "c:val", "c:yVal")])
    yield table(zip_longest(*columns, fillvalue=""))


def _points(series: Any, *tags: str) -> list[str]:
    values: dict[int, list[str]] = {}
    for tag in tags:
        number_format = "".join(series.xpath(f"./{tag}//c:formatCode/text()")[:1])
        for value in series.xpath(f"./{tag}//c:v"):
            index = int(value.getparent().get("idx", 0))
            values.setdefault(index, []).insert(0, _point(value.text or "", number_format))
    if max(values, default=0) > 2**20:
        raise InvalidInputError("A chart in it is damaged.")
    return [" ".join(values.get(index, ())) for index in range(max(values, default=-1) + 1)]


def _point(text: str, number_format: str) -> str:
    from openpyxl.styles.numbers import is_date_format  # type: ignore[import-untyped, unused-ignore]
    from openpyxl.utils.datetime import from_excel  # type: ignore[import-untyped, unused-ignore]

    try:
        value = from_excel(float(text)) if is_date_format(number_format) else float(text)
        return cell_text(value, number_format) if number_format else text
    except (ValueError, ArithmeticError):
        return text


def _diagram(shape: Any) -> Iterator[str]:
    """Yield the text of SmartArt, which is kept in a part of its own."""
    from pptx.oxml import parse_xml

    for element in shape.element.iter():
        if link := element.get(_DIAGRAM_DATA):
            data: Any = parse_xml(shape.part.related_part(link).blob)
            yield "\n".join(run.text for run in data.iter(_DRAWN_TEXT) if run.text)
