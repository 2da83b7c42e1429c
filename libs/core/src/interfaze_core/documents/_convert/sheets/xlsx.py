"""XLSX files. openpyxl reads them, since it gives each cell's format."""

import re
from collections.abc import Callable, Iterator
from contextlib import closing
from functools import partial
from typing import Any

from ...._errors import InterfazeError
from ...._extras import needing
from ..._sources.files import File
from ..job import Item, Job, Note
from ..markdown import link, struck
from ..ooxml import Package, link_id, open_package, parse_xml
from .calamine import BARE_VALUES, sheets_of_values
from .cells import cell_text
from .sheet import Sheet, pages_of
from .xlsx_annotations import add_annotations
from .xlsx_simplify import simple_sheet, simple_strings, simple_styles, simple_workbook

_ESCAPED_CONTROL = re.compile(r"_x(00[01][0-9A-F])_")
_FIRST_CELL = re.compile(r"\$?([A-Z]{1,3})\$?(\d+)")


def read_xlsx(file: File, job: Job) -> Iterator[Item]:
    """Yield each sheet."""
    with needing("office", "Reading a workbook"):
        # With it, openpyxl refuses XML entities.
        import defusedxml  # noqa: F401
        import openpyxl  # noqa: F401

    with open_package(file, job) as package:
        try:
            sheets = _sheets(package, job)
        except InterfazeError:
            raise
        # calamine takes files that break the schema in ways that nobody has listed.
        except Exception:
            sheets = sheets_of_values(package.copy({}), job)
            if not any(sheet.cells for sheet in sheets):
                raise
            yield Note(BARE_VALUES)
    yield from pages_of(file, job, sheets)


def _sheets(package: Package, job: Job) -> list[Sheet]:
    from openpyxl import load_workbook

    [workbook] = package.linked("", "officeDocument")
    links = package.links(workbook)
    listed = [
        entry
        for entry in parse_xml(package.part(workbook)).iterfind("{*}sheets/{*}sheet")
        if link_id(entry) and links[link_id(entry)].kind != "chartsheet"
    ]
    paths = {link_id(entry): links[link_id(entry)].target for entry in listed}
    stream = package.copy(_changes(package, workbook, paths))
    options: dict[str, Any] = {"read_only": True, "keep_links": False}
    sheets = []
    with (
        closing(load_workbook(stream, data_only=True, **options)) as values,
        closing(load_workbook(stream, **options)) as formulas,
    ):
        for entry in listed:
            name, path = entry.get("name"), paths[link_id(entry)]
            sheet = Sheet(name, is_hidden=entry.get("state") in ("hidden", "veryHidden"))
            sheets.append(sheet)
            if sheet.is_hidden:
                continue
            if path not in package:
                sheet.warnings.append(f"It lists a sheet {name!r}, but does not hold it.")
                continue
            has_blanks = _add_values(sheet, values[name], job)
            if has_blanks and _add_formulas(sheet, formulas[name], job):
                sheet.warnings.append(f"Sheet {name!r} has formulas that were saved with no value.")
            _add_links(sheet, add_annotations(sheet, package, path), job)
    return sheets


def _changes(
    package: Package, workbook: str, sheets: dict[str, str]
) -> dict[str, Callable[[bytes], bytes]]:
    return {
        workbook: partial(simple_workbook, set(sheets)),
        **dict.fromkeys(sheets.values(), simple_sheet),
        **dict.fromkeys(package.linked(workbook, "styles"), simple_styles),
        **dict.fromkeys(package.linked(workbook, "sharedStrings"), simple_strings),
    }


def _stored(worksheet: Any) -> Iterator[Any]:
    from openpyxl.cell.read_only import EMPTY_CELL

    worksheet.reset_dimensions()  # Many programs state them wrongly.
    return (cell for row in worksheet.iter_rows() for cell in row if cell is not EMPTY_CELL)


def _add_values(sheet: Sheet, worksheet: Any, job: Job) -> bool:
    """Fill the cells, and return whether any was blank."""
    has_blanks = False
    for cell in _stored(worksheet):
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
    for cell in _stored(worksheet):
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
