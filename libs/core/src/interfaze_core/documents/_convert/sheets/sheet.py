"""A sheet of any workbook, and its page."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import islice

from ..._sources import Skipped
from ..._sources.files import File
from ..._stages import Text
from ..job import Item, Job, Note, page, pictures_left
from ..markdown import blocks, section, table

Cells = dict[int, dict[int, str]]
"""Texts by row and then by column, each counted from 1."""

LAST_COLUMN = 16_384
# More empty rows or columns in a row are shown as one.
_LONGEST_GAP = 10
# A grid with more places than the first, and so many for each filled cell, would be all bars.
_LARGE_GRID, _SPARSEST = 10**6, 50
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


def pages_of(file: File, job: Job, sheets: list[Sheet]) -> Iterator[Item]:
    """Yield a page for each sheet that is shown, and tell what is left out."""
    bare = []
    for number, sheet in enumerate(sheets, 1):
        if sheet.is_hidden:
            yield Skipped(job.name_for(file.name, sheet.name), "hidden")
            continue
        yield from map(Note, sheet.warnings)
        cells, hidden = _shown(sheet)
        if hidden:
            yield Note(
                f"Sheet {sheet.name!r} has hidden rows or columns. Cells left out: {hidden:,}."
            )
        if sheet.has_picture and sum(map(len, cells.values())) <= _FEW_CELLS:
            bare.append(sheet.name)
        body = blocks(_grid(cells, sheet), section("Notes", sheet.notes))
        text = body and f"# {sheet.name}\n\n{body}"
        yield Text(file.name, page(text, number, len(sheets), title=sheet.name))
    yield from pictures_left("sheets", bare)


def _shown(sheet: Sheet) -> tuple[Cells, int]:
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
    filled = sum(map(len, cells.values()))
    if len(rows) * len(columns) > max(_LARGE_GRID, _SPARSEST * filled):
        return "\n".join(
            f"Row {row}, column {column}: {text}"
            for row in sorted(cells)
            for column, text in sorted(cells[row].items())
        )
    return table([cells.get(row, {}).get(column, "") for column in columns] for row in rows)


def _with_gaps(used: Iterable[int], hidden: set[int]) -> list[int]:
    """Return the rows or columns to show. A long run of empty ones is shown as one."""
    shown: list[int] = []
    for index in sorted(used):
        between = range(shown[-1] + 1 if shown else index, index)
        gap = list(islice((each for each in between if each not in hidden), _LONGEST_GAP + 1))
        shown += gap if len(gap) <= _LONGEST_GAP else gap[:1]
        shown.append(index)
    return shown
