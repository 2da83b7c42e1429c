"""Brings an HTML table into the form that Markdown has for one."""

import re
from itertools import chain
from typing import Any

# Each column that a cell spans becomes a cell of its own, so a wider span is cut to this.
_WIDEST_SPAN = 100


def normalize_table(table: Any, soup: Any, spare_cells: int) -> int:
    """Give each row a cell for each column, so that a value stays under its heading.

    Return how many cells were added, since a few spans can stand for millions.
    """
    rows = [row for row in table.find_all("tr") if row.find_parent("table") is table]
    cells = [row.find_all(["td", "th"], recursive=False) for row in rows]
    # A table with another in it, or with only one column, just lays out the page.
    if table.find("table") or max(map(len, cells), default=0) < 2:
        groups = table.find_all(["thead", "tbody", "tfoot"], recursive=False)
        for element in (table, *groups, *rows, *chain.from_iterable(cells)):
            element.name = "div"
        return 0
    _keep_only_rows(table, rows)
    _escape_bars(table)
    widths, added = _fill_spans(cells, soup, spare_cells)
    # Markdown drops the cells that lie beyond those of the header.
    missing = min(max(widths) - widths[0], spare_cells - added)
    rows[0].extend([soup.new_tag("td") for _ in range(missing)])
    return added + missing


def _keep_only_rows(table: Any, rows: list[Any]) -> None:
    # markdownify takes a row for the header only if nothing comes before it.
    for element in table.find_all(["caption", "colgroup", "col"], recursive=False):
        element.name = "p"
        table.insert_before(element)
    # It also searches the whole table for each group of rows, so those go.
    for row in rows:
        row.extract()
    table.clear()
    table.extend(rows)


def _escape_bars(table: Any) -> None:
    for text in table.find_all(string=re.compile(r"\|")):
        if not text.PREFIX:  # Beautiful Soup gives a comment the prefix "<!--", and text none.
            text.replace_with(text.replace("|", r"\|"))


def _fill_spans(cells: list[list[Any]], soup: Any, spare_cells: int) -> tuple[list[int], int]:
    """Put empty cells under one that spans rows. Return the rows' widths, and how many were put."""
    # For each column, the first row that no cell from above covers.
    taken_until: dict[int, int] = {}
    widths = []
    added = 0
    for number, row in enumerate(cells):
        column = 0
        for cell in row:
            while taken_until.get(column, 0) > number and added < spare_cells:
                cell.insert_before(soup.new_tag("td"))
                column += 1
                added += 1
            width = min(_span(cell, "colspan"), _WIDEST_SPAN)
            cell["colspan"] = str(width)
            until = number + _span(cell, "rowspan")
            taken_until |= dict.fromkeys(range(column, column + width), until)
            column += width
        widths.append(column)
    return widths, added


def _span(cell: Any, attribute: str) -> int:
    value = cell.get(attribute, "").strip()
    if not value.isdecimal():
        return 1
    return max(1, int(value[:6]))  # `int` refuses a text of thousands of digits.
