"""Builds presentations and workbooks, and loads a file."""

import io
import time as clock
import warnings
from datetime import date
from pathlib import Path

import openpyxl
import pytest
import xlwt
from PIL import Image
from pptx import Presentation
from pptx.chart.data import CategoryChartData, XyChartData
from pptx.enum.chart import XL_CHART_TYPE

from interfaze_core.documents import Loader, LoadWarning
from tests.documents.office import (
    saved,
    zip_of,
)
from tests.support.samples import PNG

SAMPLES = Path(__file__).parent / "samples"


def result_of(source, **options):
    """Its warnings are in the result."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", LoadWarning)
        [result] = Loader(continue_on_error=True, max_retries=0, **options).results(source)
    return result


def texts(source, **options):
    return [passage.text for passage in Loader(**options).passages(source)]


def by_source(result):
    return {passage.metadata["source"]: passage.text for passage in result.passages}


def picture():
    Image.new("L", (9, 9)).save(file := io.BytesIO(), "PNG")
    return file


def scan(text):
    return PNG + f"#{text}".encode()


def deck():
    slides = (presentation := Presentation()).slides
    first, second, third = (slides.add_slide(presentation.slide_layouts[5]) for _ in range(3))
    first.shapes.title.text = "Rents"
    first.shapes.add_group_shape().shapes.add_textbox(0, 900, 9, 9).text = "Below"
    first.shapes.add_textbox(0, 100, 9, 9).text = "Above"
    first.notes_slide.notes_text_frame.text = "Speak slowly"
    table = second.shapes.add_table(2, 2, 0, 0, 99, 99).table
    for index, text in enumerate(["Flat", "Rent", "4B|C", "950"]):
        table.cell(*divmod(index, 2)).text = text
    bars, dots = CategoryChartData(), XyChartData()
    bars.categories = [date(2027, 1, 1), date(2027, 2, 1)]
    bars.add_series("Paid", [None, 2.5])
    dots.add_series("Size").add_data_point(3, 40)
    third.shapes.add_chart(XL_CHART_TYPE.COLUMN_CLUSTERED, 0, 0, 9, 9, bars)
    third.shapes.add_chart(XL_CHART_TYPE.XY_SCATTER, 0, 50, 9, 9, dots)
    return saved(presentation)


def workbook(kind, cells, merged=None):
    """`cells` maps a row and a column, counted from 1, to a value or a value and its format."""
    book = openpyxl.Workbook() if kind == "xlsx" else xlwt.Workbook()
    sheet = book.create_sheet("Rents") if kind == "xlsx" else book.add_sheet("Rents")
    for (row, column), given in cells.items():
        value, form = given if isinstance(given, tuple) else (given, "General")
        if kind == "xlsx":
            sheet.cell(row, column, value).number_format = form
        else:
            sheet.write(row - 1, column - 1, value, xlwt.easyxf(num_format_str=form))
    if merged:
        top, left, bottom, right = merged
        if kind == "xlsx":
            sheet.merge_cells(None, top, left, bottom, right)
        else:
            sheet.merge(top - 1, bottom - 1, left - 1, right - 1)
    return saved(book)


either_workbook = pytest.mark.parametrize("kind", ["xlsx", "xls"])


def open_document(kind, body, styles=""):
    """Return an OpenDocument `text`, `spreadsheet` or `presentation`."""
    names = {name: name for name in ("office", "text", "table", "style", "presentation")}
    spaces = " ".join(
        f'xmlns:{prefix}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for prefix, name in {**names, "draw": "drawing"}.items()
    )
    content = (
        f'<office:document-content {spaces} xmlns:xlink="http://www.w3.org/1999/xlink">'
        f"<office:automatic-styles>{styles}</office:automatic-styles>"
        f"<office:body><office:{kind}>{body}</office:{kind}></office:body>"
        "</office:document-content>"
    )
    manifest = '<manifest xmlns="urn:oasis:names:tc:opendocument:xmlns:manifest:1.0"/>'
    mime = f"application/vnd.oasis.opendocument.{kind}"
    return zip_of({"mimetype": mime, "content.xml": content, "META-INF/manifest.xml": manifest})


def text_style(name, properties):
    return (
        f'<style:style style:name="{name}" style:family="text">'
        f"<style:text-properties {properties}/></style:style>"
    )


def seconds_to_load(source):
    start = clock.process_time()
    assert result_of(source).passages
    return clock.process_time() - start
