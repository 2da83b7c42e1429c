"""OpenDocument spreadsheets. What calamine would pass over is first written into their cells."""

import io
import unicodedata
from collections.abc import Iterator
from typing import Any

from ..._sources.files import File
from ..job import Item, Job
from ..markdown import link, struck
from ..opendocument import OFFICE, TABLE, OpenDocument, open_document, take_comments, text_in
from .calamine import sheets_of_values
from .cells import cell_text
from .sheet import LAST_COLUMN, LONGEST_GAP, Sheet, sheet_pages

_ADDRESS = "{http://www.w3.org/1999/xlink}href"
_CELLS = (f"{TABLE}table-cell", f"{TABLE}covered-table-cell")
# OpenDocument writes a run of equal rows or cells once, with one of these attributes.
_ROWS = f"{TABLE}number-rows-repeated"
_COLUMNS = f"{TABLE}number-columns-repeated"
# calamine makes room for every empty row, and a longer run is shown as one anyway.
_MOST_EMPTY_ROWS = LONGEST_GAP + 1


def read_ods(file: File, job: Job) -> Iterator[Item]:
    """Yield each sheet."""
    with open_document(file, job) as document:
        tables = document.body.findall(f"{TABLE}table")
        sheets = [_prepare_table(table, document, job) for table in tables]
        values = sheets_of_values(io.BytesIO(document.packed()), job)
    for sheet, read in zip(sheets, values, strict=True):
        sheet.name = read.name
        sheet.is_hidden = read.is_hidden
        sheet.cells = read.cells
    yield from sheet_pages(file, job, sheets)


def _prepare_table(table: Any, document: OpenDocument, job: Job) -> Sheet:
    """Make a table ready for calamine, and return what it has beside its values."""
    sheet = Sheet("", has_picture=table.find(".//{*}image") is not None)
    for columns, found in _numbered(table.iter(f"{TABLE}table-column"), _COLUMNS):
        if _is_hidden(found):
            sheet.hidden_columns.update(columns[:LAST_COLUMN])
    boxes = _take_text_boxes(table)
    skipped = 0  # Empty rows that were cut, by which calamine's numbers fall behind the file's.
    for rows, row in _numbered(table.iter(f"{TABLE}table-row"), _ROWS):
        kept = rows if any(map(_is_filled, row)) else rows[:_MOST_EMPTY_ROWS]
        row.set(_ROWS, str(len(kept)))
        sheet.notes += _prepare_row(row, kept, document, job)
        if _is_hidden(row):
            sheet.hidden_rows.update(number - skipped for number in kept)
        skipped += len(rows) - len(kept)
    sheet.notes += boxes
    return sheet


def _take_text_boxes(table: Any) -> list[str]:
    boxes = [" ".join(map(text_in, box)) for box in table.iterfind(".//{*}text-box")]
    for shapes in [*table.iterfind(".//{*}frame"), *table.iterfind(f"{TABLE}shapes")]:
        shapes.getparent().remove(shapes)
    return boxes


def _prepare_row(row: Any, numbers: range, document: OpenDocument, job: Job) -> list[str]:
    """Write out a row's cells, and return their comments."""
    from openpyxl.utils.cell import get_column_letter

    comments = []
    for columns, cell in _numbered(row.iterchildren(*_CELLS), _COLUMNS):
        for comment in take_comments(cell):
            comments.append(f"{get_column_letter(columns.start)}{numbers.start}: {comment}")
        if _is_filled(cell):
            # Now, since calamine would make all the copies before any is counted.
            copies = len(numbers) * len(columns) - 1
            job.count_text(copies * max(1, len(text_in(cell))))
            _store_as_string(cell, document)
    return comments


def _is_filled(cell: Any) -> bool:
    return bool(len(cell) or cell.get(f"{OFFICE}value-type"))


def _numbered(elements: Iterator[Any], repeated: str) -> Iterator[tuple[range, Any]]:
    """Yield each row, column or cell with the numbers that it stands for."""
    start = 1
    for element in elements:
        numbers = range(start, start + int(element.get(repeated, 1)))
        yield numbers, element
        start = numbers.stop


def _is_hidden(line: Any) -> bool:
    """Whether a row or a column was hidden, by hand or by a filter."""
    return line.get(f"{TABLE}visibility") in ("collapse", "filter")


def _store_as_string(cell: Any, document: OpenDocument) -> None:
    """Give a cell as a string, if it shows more than its bare value."""
    for anchor in cell.iterfind(".//{*}a"):
        words = link(text_in(anchor), anchor.get(_ADDRESS))
        anchor.clear(keep_tail=True)
        anchor.text = words
    shown = "\n".join(map(text_in, cell.iterfind("{*}p")))
    is_struck = document.effects_of(cell.get(f"{TABLE}style-name")).is_struck
    is_string = cell.get(f"{OFFICE}value-type", "string") == "string"
    if cell.get(f"{OFFICE}value"):
        text = _number_text(cell, shown)
    elif shown and (is_struck or is_string):
        text = shown
    else:
        return
    repeats = cell.get(_COLUMNS, "1")
    cell.clear()
    cell.set(_COLUMNS, repeats)
    cell.set(f"{OFFICE}value-type", "string")
    cell.set(f"{OFFICE}string-value", struck(text) if is_struck else text)


def _number_text(cell: Any, shown: str) -> str:
    """Return a number in full, with the zeros and the signs that it is shown with."""
    kind = cell.get(f"{OFFICE}value-type")
    value = float(cell.get(f"{OFFICE}value"))
    if kind == "percentage":
        return cell_text(value, "0%")
    if kind == "currency":
        code = cell.get(f"{OFFICE}currency", "")
        return f"{cell_text(value, '0.00')} {code}".strip()
    if shown in ("TRUE", "FALSE"):
        return shown
    if shown.isdecimal() and int(shown) == value:  # It may have leading zeros, as a postcode does.
        return shown
    return cell_text(value, _currency_format(shown))


def _currency_format(shown: str) -> str | None:
    """Return a number format with the currency sign that a cell shows, if it shows one."""
    currency = "".join(sign for sign in shown if unicodedata.category(sign) == "Sc")
    if not currency:
        return None
    if shown.endswith(currency):
        return f'0.00 "{currency}"'
    return f'"{currency}"0.00'
