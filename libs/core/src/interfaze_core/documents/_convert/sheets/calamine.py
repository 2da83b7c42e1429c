"""The workbooks that calamine reads. It gives each value in full, but no format."""

import io
from collections.abc import Iterator
from itertools import chain
from typing import IO, Any

from ...._errors import InvalidInputError
from ...._extras import needing
from ..._sources.files import File
from ..anydoc_markdown import parse
from ..job import Item, Job, Note
from ..zips import open_archive
from .cells import cell_text
from .sheet import Sheet, sheet_pages

BARE_VALUES = (
    "It is not in the standard's form, so only its bare values were read: "
    "with no formats or comments, and with any hidden rows."
)


def read_xlsb(file: File, job: Job) -> Iterator[Item]:
    """Yield each sheet of Excel's binary workbook."""
    with open_archive(file, job, is_document=True):
        data = file.read()
    sheets = sheets_of_values(io.BytesIO(data), job)
    if _hides_cells(data, sheets):
        yield Note("It seems to have hidden rows or columns, which were read too. Save it as XLSX.")
    yield from sheet_pages(file, job, sheets)


def _hides_cells(data: bytes, sheets: list[Sheet]) -> bool:
    """Whether calamine gave more cells than anydoc, which leaves out those that are hidden.

    anydoc rounds the values, so it cannot be the reader itself.
    """
    try:
        document = parse(data, "xlsx")
    # The values have been read, whatever anydoc makes of the file.
    except Exception:
        return False
    visible = sum(_count_slots(block.table) for block in document.blocks if block.table)
    return visible < sum(map(_count_cells, sheets))


def _count_slots(table: Any) -> int:
    """Count the filled cells in one of anydoc's tables."""
    slots = chain.from_iterable(table.grid)
    return sum(1 for slot in slots if slot.cell and slot.cell.blocks)


def _count_cells(sheet: Sheet) -> int:
    return sum(1 for row in sheet.cells.values() for text in row.values() if text.strip())


def sheets_of_values(stream: IO[bytes], job: Job) -> list[Sheet]:
    """Return a workbook's sheets, but for those that are charts."""
    with needing("office", "Reading a workbook"):
        import python_calamine as calamine

    sheets = []
    with calamine.load_workbook(stream) as book:
        for index, about in enumerate(book.sheets_metadata):
            if about.typ == calamine.SheetTypeEnum.ChartSheet:
                continue
            sheet = Sheet(about.name, is_hidden=about.visible != calamine.SheetVisibleEnum.Visible)
            sheets.append(sheet)
            if not sheet.is_hidden:
                _fill(sheet, _sheet_at(book, index), job)
    return sheets


def _sheet_at(book: Any, index: int) -> Any:
    from python_calamine import CalamineError

    try:
        return book.get_sheet_by_index(index)
    except CalamineError as error:
        # calamine makes room for every cell between the first and the last, up to a limit.
        if "limit" not in str(error):
            raise
        raise InvalidInputError(
            f"The cells of sheet {book.sheet_names[index]!r} lie too far apart. Save it as XLSX."
        ) from None


def _fill(sheet: Sheet, worksheet: Any, job: Job) -> None:
    # calamine's rows start at the sheet's first, but its columns at the first that is used.
    _, left = worksheet.start or (0, 0)
    for row, values in enumerate(worksheet.iter_rows(), 1):
        for column, value in enumerate(values, left + 1):
            if value != "":
                sheet.put(row, column, cell_text(value, None), job)
