"""A sheet of any workbook, and its page."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice

from ..._sources import Skipped
from ..._sources.files import File
from ..._stages import Text
from ..job import Item, Job, Note, page, warn_of_scans
from ..markdown import blocks, section, table

Cells = dict[int, dict[int, str]]
"""Texts by row and then by column, each counted from 1."""

LAST_COLUMN = 16_384
"""Excel's column XFD."""
LONGEST_GAP = 10
"""A longer run of empty rows or columns is shown as one."""
# A table would be nearly all bars if it had over `_LARGE_GRID` places, and over `_SPARSEST` for
# each filled cell. Such a sheet is written as a list of its cells.
_LARGE_GRID = 10**6
_SPARSEST = 50
# Beside a picture, so few cells may be only the caption of a scan.
_FEW_CELLS = 3


@dataclass(slots=True)
class Sheet:
    """What a sheet holds."""

    name: str
    is_hidden: bool = False
    cells: Cells = field(default_factory=dict)
    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: set[int] = field(default_factory=set)
    notes: list[str] = field(default_factory=list)
    """Its comments and text boxes."""
    has_picture: bool = False
    warnings: list[str] = field(default_factory=list)

    def put(self, row: int, column: int, text: str, job: Job) -> None:
        """Fill a cell. It is counted now, since one string may stand in any number of them."""
        job.count_text(len(text))
        self.cells.setdefault(row, {})[column] = text


def sheet_pages(file: File, job: Job, sheets: list[Sheet]) -> Iterator[Item]:
    """Yield a page for each sheet that is shown, and tell what is left out."""
    scans = []
    for number, sheet in enumerate(sheets, 1):
        if sheet.is_hidden:
            yield Skipped(job.name_for(file.name, sheet.name), "hidden")
            continue
        yield from map(Note, sheet.warnings)
        cells, hidden = _visible_cells(sheet)
        if hidden:
            yield Note(
                f"Sheet {sheet.name!r} has hidden rows or columns. Cells left out: {hidden:,}."
            )
        if sheet.has_picture and _count(cells) <= _FEW_CELLS:
            scans.append(sheet.name)
        body = blocks(_grid(cells, sheet), section("Notes", sheet.notes))
        text = f"# {sheet.name}\n\n{body}" if body else ""
        yield Text(file.name, page(text, number, len(sheets), title=sheet.name))
    yield from warn_of_scans("sheets", scans)


def _visible_cells(sheet: Sheet) -> tuple[Cells, int]:
    """Return the cells in which a reader sees something, and how many others are hidden."""
    shown: Cells = {}
    hidden = 0
    for row, found in sheet.cells.items():
        for column, text in found.items():
            if not text.strip():
                continue
            if row in sheet.hidden_rows or column in sheet.hidden_columns:
                hidden += 1
            else:
                shown.setdefault(row, {})[column] = text
    return shown, hidden


def _grid(cells: Cells, sheet: Sheet) -> str:
    rows = _with_gaps(cells, sheet.hidden_rows)
    used = {column for found in cells.values() for column in found}
    columns = _with_gaps(used, sheet.hidden_columns)
    if len(rows) * len(columns) > max(_LARGE_GRID, _SPARSEST * _count(cells)):
        return "\n".join(_list_cells(cells))
    return table([cells.get(row, {}).get(column, "") for column in columns] for row in rows)


def _count(cells: Cells) -> int:
    return sum(map(len, cells.values()))


def _list_cells(cells: Cells) -> Iterator[str]:
    for row in sorted(cells):
        for column, text in sorted(cells[row].items()):
            yield f"Row {row}, column {column}: {text}"


def _with_gaps(used: Iterable[int], hidden: set[int]) -> list[int]:
    """Return the rows or columns to show. A long run of empty ones is shown as one."""
    shown: list[int] = []
    for index in sorted(used):
        if shown:
            empty = (each for each in range(shown[-1] + 1, index) if each not in hidden)
            gap = list(islice(empty, LONGEST_GAP + 1))
            shown += gap if len(gap) <= LONGEST_GAP else gap[:1]
        shown.append(index)
    return shown
