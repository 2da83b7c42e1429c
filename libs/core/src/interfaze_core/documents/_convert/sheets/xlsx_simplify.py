"""Cuts the parts of an XLSX file down to what is read.

openpyxl checks all that it meets against the schema, so a view or a fill that Excel takes would
fail the whole workbook.
"""

import re
from typing import Any, NamedTuple

from ..markdown import struck, superscript
from ..ooxml import is_on, link_id, parse_xml, write_xml

_ROOT = re.compile(rb"<(\w+:|)worksheet\b[^>]*>")
_CELLS_START = re.compile(rb"<(\w+:|)sheetData\s*>")
# Some programs give a cell an empty style number, which is not the integer that the schema wants.
_NO_STYLE = re.compile(rb' s=""(?=[^<>]*>)')
# openpyxl walks through all the empty rows before one that states its number. Cells state it too.
_FAR_ROW = re.compile(rb'(<(?:\w+:)?row\b[^>]*?) r="\d{7,}"')
# Its font 0 is plain, and its font 1 is struck out.
_PLAIN_STYLES = b"""<styleSheet xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main">
<numFmts/><fonts><font/><font><strike/></font></fonts><fills><fill><patternFill/></fill></fills>
<borders><border/></borders><cellStyleXfs><xf/></cellStyleXfs><cellXfs/>
<cellStyles><cellStyle name="Normal" xfId="0"/></cellStyles></styleSheet>"""


class SplitSheet(NamedTuple):
    """A sheet's markup, as two sheets."""

    only_cells: bytes
    without_cells: bytes


def split_sheet(markup: bytes) -> SplitSheet:
    """Part a sheet's cells from all else, with no parsing, since they may be millions."""
    # Group 1 of each is the prefix of the namespace, if the file uses one.
    root = _ROOT.search(markup)
    start = _CELLS_START.search(markup)
    if root is None:
        return SplitSheet(markup, markup)
    closing = b"</%sworksheet>" % root[1]
    if start is None:
        return SplitSheet(markup[: root.end()] + closing, markup)
    last_tag = b"</%ssheetData>" % start[1]
    end = markup.rindex(last_tag) + len(last_tag)
    only_cells = b"".join([markup[: root.end()], markup[start.start() : end], closing])
    return SplitSheet(only_cells, markup[: start.start()] + markup[end:])


def simplify_sheet(markup: bytes) -> bytes:
    """Keep the cells."""
    cells = split_sheet(markup).only_cells
    cells = _NO_STYLE.sub(b"", cells)
    cells = _FAR_ROW.sub(rb"\1", cells)
    return simplify_strings(cells)


def simplify_strings(markup: bytes) -> bytes:
    """Turn the styles inside a text into marks, where they carry meaning."""
    if b"rPr" not in markup:
        return markup
    root = parse_xml(markup)
    for style in list(root.iter("{*}rPr")):
        run = style.getparent()
        run.remove(style)
        for text in run.iterfind("{*}t"):
            if style.find("{*}vertAlign[@val='superscript']") is not None:
                text.text = superscript(text.text or "")
            if _is_struck(style):
                text.text = struck(text.text or "")
    return write_xml(root)


def simplify_styles(markup: bytes) -> bytes:
    """Keep each style's number format, and whether it is struck out."""
    given = parse_xml(markup)
    plain = parse_xml(_PLAIN_STYLES)
    for found in given.iterfind("{*}numFmts/{*}numFmt"):
        code = found.get("formatCode", "General")
        _add(plain.find("{*}numFmts"), "numFmt", numFmtId=found.get("numFmtId"), formatCode=code)
    fonts = enumerate(given.iterfind("{*}fonts//{*}font"))
    struck_fonts = {str(index) for index, font in fonts if _is_struck(font)}
    for style in given.iterfind("{*}cellXfs/{*}xf"):
        font = "1" if style.get("fontId") in struck_fonts else "0"
        _add(plain.find("{*}cellXfs"), "xf", numFmtId=style.get("numFmtId") or "0", fontId=font)
    return write_xml(plain)


def simplify_workbook(kept_links: set[str], markup: bytes) -> bytes:
    """Keep the calendar, and the sheets with these links."""
    root = parse_xml(markup)
    root.attrib.clear()
    root[:] = [*root.iterfind("{*}workbookPr"), *root.iterfind("{*}sheets")]
    for settings in root.iterfind("{*}workbookPr"):
        starts_in_1904 = is_on(settings.get("date1904"))
        settings.clear()
        settings.set("date1904", str(int(starts_in_1904)))
    for sheets in root.iterfind("{*}sheets"):
        sheets[:] = [sheet for sheet in sheets if link_id(sheet) in kept_links]
    return write_xml(root)


def _is_struck(font: Any) -> bool:
    return any(is_on(line.get("val", "1")) for line in font.iterfind("{*}strike"))


def _add(parent: Any, name: str, **attributes: str) -> None:
    namespace = parent.tag.partition("}")[0]
    parent.append(parent.makeelement(f"{namespace}}}{name}", attributes))
