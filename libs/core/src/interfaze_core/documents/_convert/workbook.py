"""Workbooks: a table for each sheet. No formula is worked out: a cell has the value last saved."""

import io
import re
from collections.abc import Iterable, Iterator
from contextlib import closing
from datetime import timedelta
from typing import Any
from zipfile import ZipFile

from ..._extras import needing
from .._files import File
from .._stages import Text
from .cells import cell_text
from .job import Item, Job, Note, page, pictures_left
from .sheet_notes import Beside, beside_the_cells
from .tables import table
from .zips import markup_only

Cells = dict[int, dict[int, str]]
"""The cells that hold something, by row and then by column, each counted from 1."""

_LONGEST_GAP = 10
_SPARSEST = 50
_FEW_CELLS = 3
_PICTURE = re.compile(rb"\x89PNG\r\n|\xff\xd8\xff[\xe0\xe1]..(?:JFIF|Exif)", re.DOTALL)
_ESCAPED_CONTROL = re.compile(r"_x(00[01][0-9A-F])_")


def read_xlsx(file: File, job: Job) -> Iterator[Item]:
    """Yield each sheet of an XLSX file."""
    with needing("office", "Reading a workbook"):
        # With it, openpyxl refuses XML entities.
        import defusedxml  # type: ignore[import-untyped, unused-ignore]  # noqa: F401
        from openpyxl import load_workbook  # type: ignore[import-untyped, unused-ignore]

    with markup_only(file, job) as stream:
        with ZipFile(stream) as archive:
            beside = beside_the_cells(archive)
        bare = []
        options: dict[str, Any] = {"read_only": True, "keep_links": False}
        with (
            closing(load_workbook(stream, data_only=True, **options)) as values,
            closing(load_workbook(stream, **options)) as formulas,
        ):
            total = len(values.worksheets)
            for number, sheet in enumerate(values.worksheets, 1):
                cells, has_blanks = _xlsx_cells(sheet)
                if has_blanks and _add_formulas(cells, formulas[sheet.title]):
                    yield Note(f"Sheet {sheet.title!r} has formulas that were saved with no value.")
                notes, has_picture = beside.get(sheet.title, Beside([], False))
                if has_picture and _is_bare(cells):
                    bare.append(sheet.title)
                yield _sheet(file, sheet.title, cells, notes, number, total)
    yield from pictures_left("sheets", bare)


def _is_bare(cells: Cells) -> bool:
    return sum(map(len, cells.values())) <= _FEW_CELLS


def _stored(sheet: Any) -> Iterator[Any]:
    from openpyxl.cell.read_only import EMPTY_CELL  # type: ignore[import-untyped, unused-ignore]

    sheet.reset_dimensions()  # Many programs state them wrongly.
    return (cell for row in sheet.iter_rows() for cell in row if cell is not EMPTY_CELL)


def _xlsx_cells(sheet: Any) -> tuple[Cells, bool]:
    cells: Cells = {}
    has_blanks = False
    for cell in _stored(sheet):
        # A formula whose value is an empty string has been worked out.
        if cell.value is None and cell.data_type != "n":
            cells.setdefault(cell.row, {})[cell.column] = ""
        elif cell.value is None:
            has_blanks = True
        else:
            text = cell_text(cell.value, cell.number_format)
            if "_x" in text:  # Such as the first half of a Windows line break.
                text = _ESCAPED_CONTROL.sub(lambda found: chr(int(found[1], 16)), text)
            cells.setdefault(cell.row, {})[cell.column] = text
    return cells, has_blanks


def _add_formulas(cells: Cells, sheet: Any) -> bool:
    """Show the formulas that have no value, as in a file that a script wrote."""
    added = False
    for cell in _stored(sheet):
        if cell.data_type == "f" and cell.column not in cells.get(cell.row, ()):
            cells.setdefault(cell.row, {})[cell.column] = str(
                getattr(cell.value, "text", cell.value)
            )
            added = True
    return added


def read_xls(file: File, job: Job) -> Iterator[Item]:
    """Yield each sheet of an XLS file."""
    with needing("office", "Reading a workbook"):
        import xlrd  # type: ignore[import-untyped, unused-ignore]

    data, bare = file.read(), []
    has_pictures = _PICTURE.search(data)
    with xlrd.open_workbook(
        file_contents=data,
        formatting_info=True,
        on_demand=True,
        ragged_rows=True,
        logfile=io.StringIO(),
    ) as book:
        for index in range(book.nsheets):
            sheet = book.sheet_by_index(index)
            cells = {
                row: {
                    column: _xls_text(cell, book)
                    for column, cell in enumerate(found, 1)
                    if cell.value != ""
                }
                for row, found in enumerate(sheet.get_rows(), 1)
            }
            book.unload_sheet(index)
            notes = [
                f"{xlrd.cellname(*place)}: {note.text}"
                for place, note in sorted(sheet.cell_note_map.items())
            ]
            # The format keeps pictures apart from the sheets that show them.
            if has_pictures and _is_bare(cells):
                bare.append(sheet.name)
            yield _sheet(file, sheet.name, cells, notes, index + 1, book.nsheets)
    yield from pictures_left("sheets", bare)


def _xls_text(cell: Any, book: Any) -> str:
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
    elif cell.ctype == xlrd.XL_CELL_DATE and 0 <= value < 2958466:  # Up to the year 9999.
        moment = xlrd.xldate_as_datetime(value, book.datemode)
        value = moment.time() if value < 1 else moment
    return cell_text(value, number_format)


def _sheet(file: File, name: str, cells: Cells, notes: list[str], number: int, total: int) -> Text:
    cells = {
        row: filled
        for row, found in cells.items()
        if (filled := {column: text for column, text in found.items() if text.strip()})
    }
    listed = "\n".join(f"- {' '.join(note.split())}" for note in notes if note.strip())
    body = f"{_grid(cells)}\n\n## Notes\n\n{listed}".strip() if listed else _grid(cells)
    text = body and f"# {name}\n\n{body}"
    return Text(file.name, page(text, number, total, title=name))


def _grid(cells: Cells) -> str:
    rows = _with_gaps(cells)
    columns = _with_gaps({column for found in cells.values() for column in found})
    filled = sum(map(len, cells.values()))
    if len(rows) * len(columns) > max(10**6, _SPARSEST * filled):  # A table would be all bars.
        return "\n".join(
            f"Row {row}, column {column}: {text}"
            for row in sorted(cells)
            for column, text in sorted(cells[row].items())
        )
    return table([cells.get(row, {}).get(column, "") for column in columns] for row in rows)


def _with_gaps(used: Iterable[int]) -> list[int]:
    """Return the rows or columns to show. A long run of empty ones is shown as one."""
    shown: list[int] = []
    for index in sorted(used):
        gap = range(shown[-1] + 1 if shown else index, index)
        shown += [*(gap if len(gap) <= _LONGEST_GAP else gap[:1]), index]
    return shown
