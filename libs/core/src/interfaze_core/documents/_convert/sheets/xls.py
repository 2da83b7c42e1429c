"""XLS files, from before Excel 2007."""

import io
import re
from collections.abc import Iterator
from datetime import timedelta
from itertools import pairwise
from typing import Any

from ...._errors import InterfazeError
from ...._extras import needing
from ..._sources.files import File
from ..job import Item, Job, Note
from ..markdown import link, struck, superscript
from .calamine import BARE_VALUES, sheets_of_values
from .cells import cell_text
from .sheet import Sheet, sheet_pages

# The start of a PNG or a JPEG file. xlrd does not report pictures.
_PICTURE = re.compile(rb"\x89PNG\r\n|\xff\xd8\xff[\xe0\xe1]..(?:JFIF|Exif)", re.DOTALL)
# A value of xlrd's `Font.escapement`.
_SUPERSCRIPT = 1
# A later date is beyond both Excel and `datetime`, and stays a number.
_DAYS_TO_YEAR_10000 = 2_958_466
# How the number format of a duration begins, as in "[h]:mm".
_ELAPSED_TIME = ("[h", "[m]")


def read_xls(file: File, job: Job) -> Iterator[Item]:
    """Yield each sheet."""
    data = file.read()
    try:
        sheets = _read_sheets(data, job)
    except InterfazeError:
        raise
    # calamine takes some files that xlrd refuses.
    except Exception:
        sheets = sheets_of_values(io.BytesIO(data), job)
        yield Note(BARE_VALUES)
    yield from sheet_pages(file, job, sheets)


def _read_sheets(data: bytes, job: Job) -> list[Sheet]:
    with needing("office", "Reading a workbook"):
        import xlrd

    # The format keeps pictures apart from the sheets that show them.
    has_pictures = _PICTURE.search(data) is not None
    sheets = []
    with xlrd.open_workbook(
        file_contents=data,
        formatting_info=True,
        on_demand=True,
        ragged_rows=True,
        logfile=io.StringIO(),  # By default xlrd prints its warnings.
    ) as book:
        for index in range(book.nsheets):
            worksheet = book.sheet_by_index(index)
            sheet = Sheet(
                worksheet.name, is_hidden=bool(worksheet.visibility), has_picture=has_pictures
            )
            sheets.append(sheet)
            if not sheet.is_hidden:
                _add_values(sheet, worksheet, book, job)
                _add_annotations(sheet, worksheet)
            book.unload_sheet(index)
    return sheets


def _add_values(sheet: Sheet, worksheet: Any, book: Any, job: Job) -> None:
    # xlrd counts rows and columns from 0.
    for row, cells in enumerate(worksheet.get_rows()):
        for column, cell in enumerate(cells):
            if cell.value == "":
                continue
            runs = worksheet.rich_text_runlist_map.get((row, column), [])
            text = _styled_text(cell, runs, book)
            target = worksheet.hyperlink_map.get((row, column))
            if target and target.type == "url":
                text = link(text, target.url_or_path)
            sheet.put(row + 1, column + 1, text, job)


def _add_annotations(sheet: Sheet, worksheet: Any) -> None:
    """Add its comments, and which rows and columns are hidden."""
    from xlrd import cellname

    sheet.hidden_rows = _hidden(worksheet.rowinfo_map)
    sheet.hidden_columns = _hidden(worksheet.colinfo_map)
    notes = sorted(worksheet.cell_note_map.items())
    sheet.notes = [f"{cellname(*place)}: {note.text}" for place, note in notes]


def _hidden(rows_or_columns: dict[int, Any]) -> set[int]:
    return {index + 1 for index, about in rows_or_columns.items() if about.hidden}


def _styled_text(cell: Any, runs: list[tuple[int, int]], book: Any) -> str:
    """Return a cell's text. `runs` has the place of each change of font in it."""
    text = _text(cell, book)
    fonts = {0: book.xf_list[cell.xf_index].font_index, **dict(runs)}
    pieces = []
    for start, end in pairwise([*fonts, len(text)]):
        piece, font = text[start:end], book.font_list[fonts[start]]
        if runs and font.escapement == _SUPERSCRIPT:
            piece = superscript(piece)
        pieces.append(struck(piece) if font.struck_out else piece)
    return "".join(pieces)


def _text(cell: Any, book: Any) -> str:
    known = book.format_map.get(book.xf_list[cell.xf_index].format_key)
    number_format = (known and known.format_str) or ""
    return cell_text(_value(cell, number_format, book.datemode), number_format)


def _value(cell: Any, number_format: str, datemode: int) -> object:
    """Return a cell's value as a Python type. xlrd gives booleans, errors and dates as numbers."""
    import xlrd

    if cell.ctype == xlrd.XL_CELL_BOOLEAN:
        return bool(cell.value)
    if cell.ctype == xlrd.XL_CELL_ERROR:
        return xlrd.error_text_from_code.get(cell.value)
    if cell.ctype != xlrd.XL_CELL_DATE:
        return cell.value
    days = cell.value
    if number_format.lower().startswith(_ELAPSED_TIME):
        return timedelta(days=days)
    if not 0 <= days < _DAYS_TO_YEAR_10000:
        return days
    moment = xlrd.xldate_as_datetime(days, datemode)
    return moment.time() if days < 1 else moment
