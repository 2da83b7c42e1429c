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
from .sheet import Sheet, pages_of

_PICTURE = re.compile(rb"\x89PNG\r\n|\xff\xd8\xff[\xe0\xe1]..(?:JFIF|Exif)", re.DOTALL)
_SUPERSCRIPT = 1
_DAYS_TO_YEAR_10000 = 2_958_466


def read_xls(file: File, job: Job) -> Iterator[Item]:
    """Yield each sheet."""
    data = file.read()
    try:
        sheets = _sheets(data, job)
    except InterfazeError:
        raise
    # calamine takes some files that xlrd refuses.
    except Exception:
        sheets = sheets_of_values(io.BytesIO(data), job)
        yield Note(BARE_VALUES)
    yield from pages_of(file, job, sheets)


def _sheets(data: bytes, job: Job) -> list[Sheet]:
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
        logfile=io.StringIO(),
    ) as book:
        for index in range(book.nsheets):
            found = book.sheet_by_index(index)
            sheet = Sheet(found.name, bool(found.visibility), has_picture=has_pictures)
            sheets.append(sheet)
            if not sheet.is_hidden:
                _fill(sheet, found, book, job)
            book.unload_sheet(index)
    return sheets


def _fill(sheet: Sheet, found: Any, book: Any, job: Job) -> None:
    from xlrd import cellname

    for row, cells in enumerate(found.get_rows()):
        for column, cell in enumerate(cells):
            if cell.value == "":
                continue
            runs = found.rich_text_runlist_map.get((row, column), [])
            text = _marked(cell, runs, book)
            if target := found.hyperlink_map.get((row, column)):
                text = link(text, target.url_or_path if target.type == "url" else None)
            sheet.put(row + 1, column + 1, text, job)
    sheet.hidden_rows = {row + 1 for row, about in found.rowinfo_map.items() if about.hidden}
    sheet.hidden_columns = {index + 1 for index, about in found.colinfo_map.items() if about.hidden}
    notes = sorted(found.cell_note_map.items())
    sheet.notes = [f"{cellname(*place)}: {note.text}" for place, note in notes]


def _marked(cell: Any, runs: list[tuple[int, int]], book: Any) -> str:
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
    import xlrd

    value = cell.value
    known = book.format_map.get(book.xf_list[cell.xf_index].format_key)
    number_format = (known and known.format_str) or ""
    if cell.ctype == xlrd.XL_CELL_BOOLEAN:
        value = bool(value)
    elif cell.ctype == xlrd.XL_CELL_ERROR:
        value = xlrd.error_text_from_code.get(value)
    elif cell.ctype == xlrd.XL_CELL_DATE and number_format.lower().startswith(("[h", "[m]")):
        value = timedelta(days=value)
    elif cell.ctype == xlrd.XL_CELL_DATE and 0 <= value < _DAYS_TO_YEAR_10000:
        moment = xlrd.xldate_as_datetime(value, book.datemode)
        value = moment.time() if value < 1 else moment
    return cell_text(value, number_format)
