"""The workbooks that calamine reads. It gives each value in full, but no format."""

import io
from collections.abc import Iterator
from typing import IO, Any

from ...._errors import InvalidInputError
from ...._extras import needing
from ..._sources.files import File
from ..anydoc_markdown import parse
from ..job import Item, Job, Note
from ..zips import open_archive
from .cells import cell_text
from .sheet import Sheet, pages_of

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
    yield from pages_of(file, job, sheets)


def _hides_cells(data: bytes, sheets: list[Sheet]) -> bool:
    """anydoc leaves out what is hidden, and calamine does not. But anydoc rounds the values."""
    try:
        tables = [block.table for block in parse(data, "xlsx").blocks if block.table]
    # The values are read, whatever it makes of the file.
    except Exception:
        return False
    slots = (slot for table in tables for row in table.grid for slot in row)
    shown = sum(bool(slot.cell and slot.cell.blocks) for slot in slots)
    texts = (text for sheet in sheets for row in sheet.cells.values() for text in row.values())
    return shown < sum(bool(text.strip()) for text in texts)


def sheets_of_values(stream: IO[bytes], job: Job) -> list[Sheet]:
    """Return a workbook's sheets, but for those that are charts."""
    with needing("office", "Reading a workbook"):
        import python_calamine as calamine

    sheets = []
    with calamine.load_workbook(stream) as book:
        for index, about in enumerate(book.sheets_metadata):
            if about.typ == calamine.SheetTypeEnum.ChartSheet:
                continue
            sheet = Sheet(about.name, about.visible != calamine.SheetVisibleEnum.Visible)
            sheets.append(sheet)
            if not sheet.is_hidden:
                _fill(sheet, _sheet_at(book, index), job)
    return sheets


def _sheet_at(book: Any, index: int) -> Any:
    from python_calamine import CalamineError

    try:
        return book.get_sheet_by_index(index)
    except CalamineError as error:
        # It makes room for every cell between the first and the last, up to a limit.
        if "limit" not in str(error):
            raise
        raise InvalidInputError(
            f"The cells of sheet {book.sheet_names[index]!r} lie too far apart. Save it as XLSX."
        ) from None


def _fill(sheet: Sheet, found: Any, job: Job) -> None:
    # Its rows start at the sheet's first, but its columns at the first that is used.
    _, left = found.start or (0, 0)
    for row, values in enumerate(found.iter_rows(), 1):
        for column, value in enumerate(values, left + 1):
            if value != "":
                sheet.put(row, column, cell_text(value, None), job)
