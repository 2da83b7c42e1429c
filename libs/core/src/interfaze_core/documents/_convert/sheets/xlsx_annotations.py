"""What an XLSX sheet has beside its values, and which openpyxl's streaming reader leaves out."""

import io
import re
from collections.abc import Iterator
from typing import Any

from ..ooxml import Package, is_on, link_id, parse_xml
from .sheet import LAST_COLUMN, Sheet
from .xlsx_simplify import split_sheet

# A quick test, which spares most sheets a second parse of all their rows.
_HIDDEN = re.compile(rb"""\shidden=["'][1t]""")
# A formula that is a link to an address in quotes. One that is worked out is not known to us.
_HYPERLINK_FORMULA = re.compile(r'HYPERLINK\(\s*"(?P<address>[^"]+)"\s*,')
# For its older versions, Excel repeats a thread as a plain comment, behind a notice.
_NOTICE = re.compile(r"\A\[Threaded comment\].*?\bComment:", re.DOTALL)


def add_annotations(sheet: Sheet, package: Package, path: str) -> dict[str, str]:
    """Add its notes and what is hidden to a sheet. Return the addresses that its ranges link to."""
    markup = package.part(path)
    worksheet = parse_xml(split_sheet(markup).without_cells)
    sheet.hidden_columns.update(_hidden_columns(worksheet))
    if _HIDDEN.search(markup):
        sheet.hidden_rows.update(_hidden_rows(markup))
    sheet.notes += _comments(package, path)
    for drawing in package.linked(path, "drawing"):
        _add_drawing(sheet, parse_xml(package.part(drawing)))
    addresses: dict[str, str] = {}
    if b">HYPERLINK(" in markup:  # Other sheets are spared a second parse.
        addresses.update(_formula_links(markup))
    links = package.links(path)
    for found in worksheet.iterfind("{*}hyperlinks/{*}hyperlink"):
        if link_id(found) in links:
            addresses[found.get("ref")] = links[link_id(found)].target
    return addresses


def _add_drawing(sheet: Sheet, drawing: Any) -> None:
    """Add the text boxes that lie over a sheet, and note whether a picture does."""
    if drawing.find(".//{*}pic") is not None:
        sheet.has_picture = True
    for box in drawing.iterfind(".//{*}txBody"):
        sheet.notes.append(" ".join(map(_text, box.iterfind("{*}p"))))


def _hidden_columns(worksheet: Any) -> Iterator[int]:
    for group in worksheet.iterfind("{*}cols/{*}col"):
        if is_on(group.get("hidden")):
            first = max(1, int(group.get("min", 1)))
            last = min(int(group.get("max", 0)), LAST_COLUMN)
            yield from range(first, last + 1)


def _hidden_rows(markup: bytes) -> Iterator[int]:
    number = 0
    for row in _rows(markup):
        number = int(row.get("r") or number + 1)  # A row need not state its number.
        if is_on(row.get("hidden")):
            yield number


def _formula_links(markup: bytes) -> Iterator[tuple[str, str]]:
    """Yield the place and the address of each HYPERLINK formula, whose value is only its label."""
    for row in _rows(markup):
        for formula in row.iter("{*}f"):
            cell = formula.getparent()
            found = _HYPERLINK_FORMULA.match(formula.text or "")
            # A cell with no saved value shows its formula, which has the address already.
            if found and cell.findtext("{*}v"):
                yield cell.get("r"), found["address"]


def _rows(markup: bytes) -> Iterator[Any]:
    """Yield each row's element, and drop its cells afterwards to save memory."""
    from lxml import etree

    for _, row in etree.iterparse(io.BytesIO(markup), tag="{*}row", resolve_entities=False):
        yield row
        row.clear()


def _comments(package: Package, path: str) -> list[str]:
    threads = [
        (comment.get("ref"), comment.findtext("{*}text", ""))
        for part in package.linked(path, "threadedComment")
        for comment in parse_xml(package.part(part)).iterfind("{*}threadedComment")
    ]
    threaded = {place for place, _ in threads}
    plain = [
        (comment.get("ref"), _NOTICE.sub("", _text(comment)))
        for part in package.linked(path, "comments")
        for comment in parse_xml(package.part(part)).iterfind(".//{*}comment")
        if comment.get("ref") not in threaded
    ]
    return [f"{place}: {text}" for place, text in (*plain, *threads)]


def _text(element: Any) -> str:
    return "".join(run.text or "" for run in element.iterfind(".//{*}t"))
