"""HTML as Markdown. Nothing in it is run or fetched."""

import re
from collections.abc import Iterator
from typing import Any

from ..._extras import MissingExtraError, needing
from ..._media.text import charset_in
from .._files import File
from .._stages import Text
from .job import Item, Job, Note, page
from .text import text_of

_DECLARED = re.compile(
    rb"""<(?:meta\s[^<>]*?charset|\?xml\s[^<>]*?encoding)\s*=\s*["']?\s*([\w.:-]+)""", re.IGNORECASE
)
_NOT_SHOWN = ("title", "script", "style", "template")
_WIDEST_SPAN = 100


def read_html(file: File, job: Job) -> Iterator[Item]:
    """Yield a web page as one page."""
    data = file.read()
    label = charset_in(file.stated_type) or declared_charset(data)
    markup, notes = text_of(data, job.options.encoding, label)
    yield from notes
    try:
        text, title = to_markdown(markup)
    except MissingExtraError as error:
        if file.in_folder:
            raise
        text, title = markup, ""
        yield Note(f"It was loaded with its markup. {error}")
    yield Text(file.name, page(text, title=title))


def declared_charset(data: bytes) -> str | None:
    """Return the charset that a page says it is in, unless its bytes show that to be wrong."""
    found = _DECLARED.search(data[: 2**16])
    label = found[1].decode().lower() if found else None
    # An editor that saves a page as UTF-8 leaves its declaration as it was.
    is_utf8 = not data.isascii() and data.decode(errors="ignore").encode() == data
    return None if is_utf8 or (label or "").startswith(("utf-16", "unicode")) else label


def to_markdown(markup: str) -> tuple[str, str]:
    """Return a page's text and its title."""
    with needing("office", "Reading HTML"):
        # It closes tags as browsers do.
        import lxml  # type: ignore[import-untyped, unused-ignore]  # noqa: F401
        from bs4 import BeautifulSoup
        from markdownify import MarkdownConverter

    # The doctype keeps Beautiful Soup from warning of what looks like XML, a URL or a path.
    soup: Any = BeautifulSoup("<!DOCTYPE html>" + re.sub(r"<\?xml[^>]*>|\0", "", markup), "lxml")
    title = " ".join(soup.title.get_text().split()) if soup.title else ""
    for element in soup.find_all(_NOT_SHOWN):
        element.extract()
    for element in soup.find_all(["img", "video", "source", "a"]):
        if element.name == "img":
            element.name, element.string = "span", element.get("alt", "")
        for link in ("href", "src", "poster"):
            if element.get(link, "").lstrip().lower().startswith(("data:", "javascript:")):
                del element[link]
    for table in soup.find_all("table"):
        _straighten(table, soup)
    converter = MarkdownConverter(
        heading_style="ATX",
        bullets="-",
        escape_asterisks=False,
        escape_underscores=False,
        sup_symbol="<sup>",
        table_infer_header=True,
    )
    try:
        text = converter.convert_soup(soup)
    except RecursionError:
        text = soup.get_text("\n", strip=True)
    return text.strip(), title


def _straighten(table: Any, soup: Any) -> None:
    """Give each row a cell for each column, so that a value stays under its heading."""
    groups = [table, *table.find_all(["thead", "tbody", "tfoot"], recursive=False)]
    rows = [row for row in table.find_all("tr") if row.find_parent("table") is table]
    cells = [row.find_all(["td", "th"], recursive=False) for row in rows]
    if table.find("table") or max(map(len, cells), default=0) < 2:  # It only lays out the page.
        for element in (*groups, *rows, *(cell for row in cells for cell in row)):
            element.name = "div"
        return
    for text in table.find_all(string=re.compile(r"\|")):
        if not text.PREFIX:  # A comment has one.
            text.replace_with(text.replace("|", r"\|"))
    taken_until: dict[int, int] = {}
    widths = []
    for number, row in enumerate(cells):
        column = 0
        for cell in row:
            while taken_until.get(column, 0) > number:
                cell.insert_before(soup.new_tag("td"))
                column += 1
            cell["colspan"] = str(width := min(_span(cell, "colspan"), _WIDEST_SPAN))
            until = number + _span(cell, "rowspan")
            taken_until |= dict.fromkeys(range(column, column + width), until)
            column += width
        widths.append(column)
    # Markdown drops the cells that lie beyond those of the header.
    rows[0].extend([soup.new_tag("td") for _ in range(max(widths) - widths[0])])


def _span(cell: Any, attribute: str) -> int:
    value = cell.get(attribute, "").strip()
    return max(1, int(value[:6])) if value.isdecimal() else 1
