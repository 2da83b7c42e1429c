"""Finds the printed lines of a table's header, and joins them into its rows.

A header may have several levels, as "2024" stands over "Q1" and "Q2". Each level is one row,
however many lines its names wrap over.
"""

from ...headers import has_values, header_size
from ...wording import is_figure
from ..rows import Runs
from .grid import GridLine, TableRow
from .next_header import is_fields


def count_header_lines(lines: list[GridLine], texts: list[list[str]]) -> int:
    """Return how many printed lines the header has, given the text of each of their cells."""
    size = header_size(texts)
    if size <= 1 or _is_wrapped_header(lines[:size], texts):
        return size
    return 0 if is_fields(_runs(lines[0])) else 1


def holds_a_figure(cell: str) -> bool:
    """Say whether a cell, which may be empty, is a figure."""
    return bool(cell) and is_figure(cell)


def _runs(line: GridLine) -> Runs:
    return [run for cell in line.cells for run in cell]


def _is_wrapped_header(lines: list[GridLine], texts: list[list[str]]) -> bool:
    """Whether the lines above the first value are names, and not rows that happen to lack one."""
    names, body = texts[: len(lines)], texts[len(lines) :]
    if any(is_fields(_runs(line)[1:] or _runs(line)) for line in lines[:-1]):
        return False
    if any(holds_a_figure(row[0]) for row in names):
        return False
    if any(0 in line.spans for line in lines[1:]):
        return False
    # Lines with every cell filled look like rows, unless the table is wide and has more values.
    is_full = all(map(all, names))
    valued = sum(map(has_values, body))
    return not is_full or (len(names[0]) > 2 and valued > len(names))


def join_header_lines(lines: list[GridLine]) -> list[TableRow]:
    """Return a row for each level of names over several columns, and one for the columns' own."""
    levels: list[GridLine] = []
    own: TableRow = [[] for _ in lines[0].cells]
    for index, line in enumerate(lines):
        # The last line has only the columns' own names, however wide they are.
        spans = line.spans if index < len(lines) - 1 else {}
        spanning = _split_names(line, spans, own)
        if not spans:
            continue
        if levels and _is_same_level(levels[-1], spans):
            for cell, more in zip(levels[-1].cells, spanning, strict=True):
                cell += more
        else:
            levels.append(line._replace(cells=spanning))
    rows = [level.cells for level in levels]
    return [*rows, own] if any(own) else rows


def _split_names(line: GridLine, spans: dict[int, int], own: TableRow) -> TableRow:
    """Return a line's names over several columns, and add the others to the columns' `own`."""
    spanning: TableRow = [[] for _ in own]
    for column, cell in enumerate(line.cells):
        row = spanning if column in spans else own
        row[column] += cell
    return spanning


def _is_same_level(above: GridLine, spans: dict[int, int]) -> bool:
    """Whether each name is either the rest of the one above it, or has none above."""
    for first, last in spans.items():
        for above_first, above_last in above.spans.items():
            overlaps = first <= above_last and above_first <= last
            if overlaps and (first, last) != (above_first, above_last):
                return False
    return True
