"""OpenDocument spreadsheets. What calamine would pass over is first written into their cells."""

import io
from collections.abc import Iterator
from typing import Any

from ..._files import File
from ..job import Item, Job
from ..markdown import link, struck
from ..opendocument import OFFICE, TABLE, OpenDocument, open_document, take_comments, text_in
from .calamine import sheets_of_values
from .cells import cell_text
from .sheet import Sheet, pages_of

_ADDRESS = "{http://www.w3.org/1999/xlink}href"
_CELLS = (f"{TABLE}table-cell", f"{TABLE}covered-table-cell")
_ROWS, _COLUMNS = f"{TABLE}number-rows-repeated", f"{TABLE}number-columns-repeated"
_LAST_COLUMN = 16_384
# calamine makes room for every empty row, and more than ten are shown as one anyway.
_MOST_EMPTY_ROWS = 11


def read_ods(file: File, job: Job) -> Iterator[Item]:
    """Yield each sheet."""
    with open_document(file, job) as document:
        tables = document.body.findall(f"{TABLE}table")
        besides = [_prepare(table, document, job) for table in tables]
        sheets = sheets_of_values(io.BytesIO(document.packed()), job)
    for sheet, beside in zip(sheets, besides, strict=True):
        beside.name, beside.is_hidden, beside.cells = sheet.name, sheet.is_hidden, sheet.cells
    yield from pages_of(file, job, besides, len(besides))


def _prepare(table: Any, document: OpenDocument, job: Job) -> Sheet:
    """Make a table ready for calamine, and return what it has beside its values."""
    from openpyxl.utils.cell import get_column_letter

    sheet = Sheet("", has_picture=table.find(".//{*}image") is not None)
    for columns, found in _numbered(table.iter(f"{TABLE}table-column"), _COLUMNS):
        if _is_hidden(found):
            sheet.hidden_columns.update(columns[:_LAST_COLUMN])
    boxes = [" ".join(map(text_in, box)) for box in table.iterfind(".//{*}text-box")]
    for shapes in [*table.iterfind(".//{*}frame"), *table.iterfind(f"{TABLE}shapes")]:
        shapes.getparent().remove(shapes)
    skipped = 0
    for rows, row in _numbered(table.iter(f"{TABLE}table-row"), _ROWS):
        is_empty = not any(len(cell) or cell.get(f"{OFFICE}value-type") for cell in row)
        kept = rows[:_MOST_EMPTY_ROWS] if is_empty else rows
        row.set(_ROWS, str(len(kept)))
        for columns, cell in _numbered(row.iterchildren(*_CELLS), _COLUMNS):
            for comment in take_comments(cell):
                sheet.notes.append(f"{get_column_letter(columns.start)}{rows.start}: {comment}")
            if len(cell) or cell.get(f"{OFFICE}value-type"):
                _write_out(cell, document)
                repeats = len(kept) * len(columns) - 1
                job.count_text(repeats * max(1, len(text_in(cell))))
        if _is_hidden(row):
            sheet.hidden_rows.update(number - skipped for number in kept)
        skipped += len(rows) - len(kept)
    sheet.notes += boxes
    return sheet


def _numbered(elements: Iterator[Any], repeated: str) -> Iterator[tuple[range, Any]]:
    """Yield each row, column or cell with the numbers that it stands for."""
    start = 1
    for element in elements:
        numbers = range(start, start + int(element.get(repeated, 1)))
        yield numbers, element
        start = numbers.stop


def _is_hidden(line: Any) -> bool:
    return line.get(f"{TABLE}visibility") in ("collapse", "filter")


def _write_out(cell: Any, document: OpenDocument) -> None:
    """Give a cell as a string, if it shows more than its bare value."""
    kind, value = cell.get(f"{OFFICE}value-type"), cell.get(f"{OFFICE}value")
    for anchor in cell.iterfind(".//{*}a"):
        words, tail = link(text_in(anchor), anchor.get(_ADDRESS)), anchor.tail
        anchor.clear()
        anchor.text, anchor.tail = words, tail
    shown = "\n".join(map(text_in, cell.iterfind("{*}p")))
    is_struck = document.look(cell.get(f"{TABLE}style-name")).is_struck
    if kind == "percentage" and value:
        text = cell_text(float(value), "0%")
    elif kind == "currency" and value:
        text = f"{cell_text(float(value), '0.00')} {cell.get(f'{OFFICE}currency', '')}"
    elif kind == "float" and value:
        has_zeros = shown.isdecimal() and int(shown) == float(value)
        text = shown if has_zeros or shown in ("TRUE", "FALSE") else cell_text(float(value), None)
    elif shown and (kind in ("string", None) or is_struck):
        text = shown
    else:
        return
    repeats = cell.get(_COLUMNS, "1")
    cell.clear()
    cell.set(_COLUMNS, repeats)
    cell.set(f"{OFFICE}value-type", "string")
    cell.set(f"{OFFICE}string-value", struck(text) if is_struck else text)
