"""HTML as Markdown. Nothing in it is run or fetched."""

import io
import re
from collections.abc import Iterator
from html.parser import HTMLParser
from typing import Any

from ..._extras import MissingExtraError, needing
from ..._media.text import charset_in, is_utf8
from .._files import File
from .._stages import Text
from .job import Item, Job, Note, page
from .text import text_of

_DECLARED = re.compile(
    rb"""<(?:meta\s[^<>]*?charset|\?xml\s[^<>]*?encoding)\s*=\s*["']?\s*([\w.:-]+)""", re.IGNORECASE
)
_NOT_SHOWN = ("title", "script", "style", "template")
# markdownify would run the words of these together.
_BLOCKS = (
    *("address", "aside", "center", "details", "fieldset", "figure", "footer", "form"),
    *("header", "legend", "main", "nav", "option", "summary", "textarea"),
)
_INLINE = ("a", "b", "code", "em", "font", "i", "small", "span", "strong", "u")
_WIDEST_SPAN = 100
# A parsed tag takes about a kilobyte.
_MOST_TAGS = 150_000


def read_html(file: File, job: Job) -> Iterator[Item]:
    """Yield a web page as one page."""
    data = file.read()
    label = charset_in(file.stated_type) or declared_charset(data)
    markup, notes = text_of(data, job.options.encoding, label)
    try:
        text, title, more = to_markdown(markup)
    except MissingExtraError as error:
        if file.in_folder:
            raise
        text, title, more = markup, "", [Note(f"It was loaded with its markup. {error}")]
    yield from (*notes, *more)
    yield Text(file.name, page(text, title=title))


def declared_charset(data: bytes) -> str | None:
    """Return the charset that a page says it is in, unless its bytes show that to be wrong."""
    found = _DECLARED.search(data[: 2**16])
    label = found[1].decode().lower() if found else None
    # An editor that saves a page as UTF-8 leaves its declaration as it was.
    is_stale = not data.isascii() and is_utf8(data)
    return None if is_stale or (label or "").startswith(("utf-16", "unicode")) else label


def to_markdown(markup: str) -> tuple[str, str, list[Note]]:
    """Return a page's text, its title, and any warning."""
    with needing("office", "Reading HTML"):
        # It closes tags as browsers do.
        import lxml  # type: ignore[import-untyped, unused-ignore]  # noqa: F401
        from bs4 import BeautifulSoup
        from markdownify import MarkdownConverter

    if markup.count("<") - markup.count("</") > _MOST_TAGS:
        said = f"It has over {_MOST_TAGS:,} tags, so it was read as plain text, not as Markdown."
        return _PlainText.of(markup), "", [Note(said)]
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
    _show_fields(soup)
    for element in soup.find_all(_BLOCKS):
        element.name = "div"
    spare_cells = _MOST_TAGS
    for table in soup.find_all("table"):
        spare_cells -= _straighten(table, soup, spare_cells)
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
        text = _PlainText.of(markup)
    return text.strip(), title, []


class _PlainText(HTMLParser):
    """Reads a page without building its tree. A table's row stays on one line."""

    def __init__(self) -> None:
        super().__init__()
        self._text = io.StringIO()
        self._is_shown = True

    @classmethod
    def of(cls, markup: str) -> str:
        parser = cls()
        parser.feed(markup)
        parser.close()
        return "\n".join(
            line.strip(" ").removeprefix("\t")
            for line in parser._text.getvalue().split("\n")
            if line.strip()
        )

    def handle_starttag(self, tag: str, attrs: object) -> None:
        self._is_shown = tag not in _NOT_SHOWN
        self._text.write("\t" if tag in ("td", "th") else "" if tag in _INLINE else "\n")

    def handle_endtag(self, tag: str) -> None:
        self._is_shown = True
        self._text.write("" if tag in ("td", "th", *_INLINE) else "\n")

    def handle_data(self, data: str) -> None:
        if self._is_shown:
            self._text.write(re.sub(r"\s+", " ", data))


def _show_fields(soup: Any) -> None:
    """Turn what was filled into a form into text."""
    for field in soup.find_all("input"):
        kind = field.get("type", "").lower()
        if kind in ("checkbox", "radio"):
            field.replace_with("[x] " if field.has_attr("checked") else "[ ] ")
        elif kind not in ("hidden", "password"):
            field.replace_with(f" {field.get('value', '')} ")
    for field in soup.find_all("select"):
        if chosen := field.find_all("option", selected=True):
            field.replace_with(f" {', '.join(option.get_text() for option in chosen)} ")


def _straighten(table: Any, soup: Any, spare_cells: int) -> int:
    """Give each row a cell for each column, so that a value stays under its heading.

    Return how many cells were added, since a few spans can stand for millions.
    """
    groups = [table, *table.find_all(["thead", "tbody", "tfoot"], recursive=False)]
    rows = [row for row in table.find_all("tr") if row.find_parent("table") is table]
    cells = [row.find_all(["td", "th"], recursive=False) for row in rows]
    if table.find("table") or max(map(len, cells), default=0) < 2:  # It only lays out the page.
        for element in (*groups, *rows, *(cell for row in cells for cell in row)):
            element.name = "div"
        return 0
    # markdownify takes a row for the header only if nothing comes before it.
    for element in table.find_all(["caption", "colgroup", "col"], recursive=False):
        element.name = "p"
        table.insert_before(element)
    for text in table.find_all(string=re.compile(r"\|")):
        if not text.PREFIX:  # A comment has one.
            text.replace_with(text.replace("|", r"\|"))
    taken_until: dict[int, int] = {}
    widths, added = [], 0
    for number, row in enumerate(cells):
        column = 0
        for cell in row:
            while taken_until.get(column, 0) > number and added < spare_cells:
                cell.insert_before(soup.new_tag("td"))
                column, added = column + 1, added + 1
            cell["colspan"] = str(width := min(_span(cell, "colspan"), _WIDEST_SPAN))
            until = number + _span(cell, "rowspan")
            taken_until |= dict.fromkeys(range(column, column + width), until)
            column += width
        widths.append(column)
    # Markdown drops the cells that lie beyond those of the header.
    missing = min(max(widths) - widths[0], spare_cells - added)
    rows[0].extend([soup.new_tag("td") for _ in range(missing)])
    return added + missing


def _span(cell: Any, attribute: str) -> int:
    value = cell.get(attribute, "").strip()
    return max(1, int(value[:6])) if value.isdecimal() else 1
