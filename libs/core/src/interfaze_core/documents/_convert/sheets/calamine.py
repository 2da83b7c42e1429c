"""The workbooks that calamine reads. It gives each value in full, but no format."""

import io
from collections.abc import Iterator
from typing import IO

from ...._errors import InvalidInputError
from ...._extras import needing
from ..._files import File
from ..job import Item, Job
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
        sheets = sheets_of_values(io.BytesIO(file.read()), job)
    yield from pages_of(file, job, sheets, len(sheets))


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
            if sheet.is_hidden:
                continue
            try:
                found = book.get_sheet_by_index(index)
            except calamine.CalamineError as error:
                if "limit" not in str(error):
                    raise
                raise InvalidInputError(
                    f"The cells of sheet {about.name!r} lie too far apart. Save it as XLSX."
                ) from None
            # Its rows start at the sheet's first, but its columns at the first that is used.
            _, left = found.start or (0, 0)
            for row, values in enumerate(found.iter_rows(), 1):
                for column, value in enumerate(values, left + 1):
                    if value != "":
                        sheet.put(row, column, cell_text(value, None), job)
    return sheets
