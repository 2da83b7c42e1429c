"""XLSX files. openpyxl reads them, since it gives each cell's format."""

import re
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from typing import Any, NamedTuple

from ...._errors import InterfazeError
from ...._extras import needing
from ..._sources.files import File
from ..job import Item, Job, Note
from ..markdown import link, struck
from ..ooxml import Package, link_id, open_package, parse_xml
from .calamine import BARE_VALUES, sheets_of_values
from .cells import cell_text
from .sheet import Sheet, sheet_pages
from .xlsx_annotations import add_annotations
from .xlsx_simplify import simplify_sheet, simplify_strings, simplify_styles, simplify_workbook

# XML cannot hold control characters, so ECMA-376 writes them like "_x000D_".
_ESCAPED_CONTROL = re.compile(r"_x(00[01][0-9A-F])_")
# The column and the row with which a range such as "$B$2:C4" begins.
_FIRST_CELL = re.compile(r"\$?([A-Z]{1,3})\$?(\d+)")


class _ListedSheet(NamedTuple):
    """A sheet as the workbook's own part lists it."""

    name: str
    link_id: str
    path: str
    is_hidden: bool


def read_xlsx(file: File, job: Job) -> Iterator[Item]:
    """Yield each sheet."""
    with needing("office", "Reading a workbook"):
        # With it, openpyxl refuses XML entities.
        import defusedxml  # noqa: F401
        import openpyxl  # noqa: F401

    with open_package(file, job) as package:
        try:
            sheets = _read_sheets(package, job)
        except InterfazeError:
            raise
        # calamine takes files that break the schema in ways that nobody has listed.
        except Exception:
            sheets = sheets_of_values(package.copy({}), job)
            if not any(sheet.cells for sheet in sheets):
                raise
            yield Note(BARE_VALUES)
    yield from sheet_pages(file, job, sheets)


def _read_sheets(package: Package, job: Job) -> list[Sheet]:
    from openpyxl import load_workbook

    [workbook] = package.linked("", "officeDocument")
    listed = _list_sheets(package, workbook)
    stream = package.copy(_simplifications(package, workbook, listed))
    options: dict[str, Any] = {"read_only": True, "keep_links": False}
    sheets = []
    # openpyxl gives either the saved values or the formulas, so the file is opened twice.
    with (
        closing(load_workbook(stream, data_only=True, **options)) as values,
        closing(load_workbook(stream, **options)) as formulas,
    ):
        for entry in listed:
            name = entry.name
            sheet = Sheet(name, is_hidden=entry.is_hidden)
            sheets.append(sheet)
            if sheet.is_hidden:
                continue
            if entry.path not in package:
                sheet.warnings.append(f"It lists a sheet {name!r}, but does not hold it.")
                continue
            has_blanks = _add_values(sheet, values[name], job)
            if has_blanks and _add_formulas(sheet, formulas[name], job):
                sheet.warnings.append(f"Sheet {name!r} has formulas that were saved with no value.")
            addresses = add_annotations(sheet, package, entry.path)
            _add_links(sheet, addresses, job)
    return sheets


def _list_sheets(package: Package, workbook: str) -> list[_ListedSheet]:
    """Return the sheets in the order of their tabs, but for those that are only a chart."""
    links = package.links(workbook)
    listed = []
    for entry in parse_xml(package.part(workbook)).iterfind("{*}sheets/{*}sheet"):
        key = link_id(entry)
        if key and links[key].kind != "chartsheet":
            is_hidden = entry.get("state") in ("hidden", "veryHidden")
            listed.append(_ListedSheet(entry.get("name"), key, links[key].target, is_hidden))
    return listed


def _simplifications(
    package: Package, workbook: str, sheets: list[_ListedSheet]
) -> dict[str, Callable[[bytes], bytes]]:
    """Return, under each part's path, the function that cuts it down for openpyxl."""
    return {
        workbook: partial(simplify_workbook, {sheet.link_id for sheet in sheets}),
        **{sheet.path: simplify_sheet for sheet in sheets},
        **dict.fromkeys(package.linked(workbook, "styles"), simplify_styles),
        **dict.fromkeys(package.linked(workbook, "sharedStrings"), simplify_strings),
    }


def _stored_cells(worksheet: Any) -> Iterator[Any]:
    """Return the cells that the file holds, without those with which openpyxl pads a row."""
    from openpyxl.cell.read_only import EMPTY_CELL

    worksheet.reset_dimensions()  # Many programs state them wrongly.
    return (cell for row in worksheet.iter_rows() for cell in row if cell is not EMPTY_CELL)


def _add_values(sheet: Sheet, worksheet: Any, job: Job) -> bool:
    """Fill the cells, and return whether any was blank."""
    has_blanks = False
    for cell in _stored_cells(worksheet):
        # A formula whose value is an empty string has been worked out.
        if cell.value is None and cell.data_type == "n":
            has_blanks = True
            continue
        text = cell_text(cell.value, cell.number_format)
        if "_x" in text:  # Such as the first half of a Windows line break.
            text = _ESCAPED_CONTROL.sub(lambda found: chr(int(found[1], 16)), text)
        # A text whose runs have styles of their own is marked already.
        if cell.font.strike and "~~" not in text:
            text = struck(text)
        sheet.put(cell.row, cell.column, text, job)
    return has_blanks


def _add_formulas(sheet: Sheet, worksheet: Any, job: Job) -> bool:
    """Show the formulas that have no value, as in a file that a script wrote."""
    added = False
    for cell in _stored_cells(worksheet):
        if cell.data_type == "f" and cell.column not in sheet.cells.get(cell.row, ()):
            sheet.put(cell.row, cell.column, str(getattr(cell.value, "text", cell.value)), job)
            added = True
    return added


def _add_links(sheet: Sheet, addresses: dict[str, str], job: Job) -> None:
    from openpyxl.utils.cell import column_index_from_string

    for cells, address in addresses.items():
        if first := _FIRST_CELL.match(cells or ""):
            row, column = int(first[2]), column_index_from_string(first[1])
            sheet.put(row, column, link(sheet.cells.get(row, {}).get(column, ""), address), job)
