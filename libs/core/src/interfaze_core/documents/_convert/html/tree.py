"""A page's tree, changed until markdownify writes what a reader sees."""

from typing import Any

from ..markdown import checkbox, list_item, numeral
from .plain import NOT_SHOWN, STRUCK_TAGS
from .styles import Appearance, Styles
from .tables import normalize_table

# markdownify would run the words of these together.
_BLOCKS = (
    *("address", "aside", "center", "details", "fieldset", "figure", "footer", "form"),
    *("header", "legend", "main", "nav", "option", "summary", "textarea"),
)
# Our own attribute, which carries an item's number from `_number_items` to the converter.
_MARKER = "data-marker"


class Tree:
    """A parsed page, without the text that it hides."""

    def __init__(self, markup: str, styles: Styles) -> None:
        from bs4 import BeautifulSoup

        # lxml closes tags as browsers do. The doctype keeps Beautiful Soup from warning of what
        # looks like XML, a URL or a path.
        self._soup: Any = BeautifulSoup(
            f"<!DOCTYPE html>{markup}", "lxml", multi_valued_attributes=None
        )
        self.title = " ".join(self._soup.title.get_text().split()) if self._soup.title else ""
        self.hidden_characters = 0
        for element in self._soup.find_all(NOT_SHOWN):
            _empty(element)
        self._apply_styles(styles)

    def markdown(self, spare_cells: int) -> str:
        """Return its text. Its tables' spans may add so many cells."""
        soup = self._soup
        _drop_media(soup)
        _show_fields(soup)
        for element in soup.find_all(_BLOCKS):
            element.name = "div"
        for element in soup.find_all("strike"):
            element.name = "s"
        for element in soup.find_all("ol"):
            _number_items(element)
        for table in soup.find_all("table"):
            spare_cells -= normalize_table(table, soup, spare_cells)
        return str(_converter().convert_soup(soup).strip())

    def _apply_styles(self, styles: Styles) -> None:
        """Take out what is hidden, and wrap what is raised or struck out in the tag for that."""
        # With a stack, since a page may be nested deeper than Python's calls can be.
        stack = [(self._soup, styles.root, False)]
        while stack:
            parent, parent_appearance, needs_strike = stack.pop()
            for child in list(parent.children):
                if child.name is None:
                    self._style_text(child, parent_appearance, needs_strike)
                    continue
                appearance = styles.appearance(child.name, child.attrs, parent_appearance)
                if appearance.is_removed:
                    self.hidden_characters += len("".join(child.get_text().split()))
                    _empty(child)
                    continue
                if appearance.is_raised:
                    self._make_superscript(child, parent)
                is_struck = needs_strike or appearance.is_struck
                stack.append((child, appearance, is_struck and child.name not in STRUCK_TAGS))

    def _make_superscript(self, element: Any, parent: Any) -> None:
        if element.name == "a":  # It has to stay a link.
            element.wrap(self._soup.new_tag("sup"))
        elif parent.name != "sup":
            element.name = "sup"

    def _style_text(self, text: Any, appearance: Appearance, is_struck: bool) -> None:
        is_comment = bool(text.PREFIX)
        if is_comment or not text.strip():
            return
        if appearance.hides_text:
            self.hidden_characters += len(text.strip())
            text.extract()
        elif is_struck:
            text.wrap(self._soup.new_tag("s"))


def _empty(element: Any) -> None:
    """Make an element an empty span. Beautiful Soup would search its siblings to remove it."""
    element.clear()
    element.name, element.attrs = "span", {}


def _drop_media(soup: Any) -> None:
    """Put its description in place of each picture, and drop addresses that hold data or code."""
    for element in soup.find_all(["img", "video", "source", "a"]):
        if element.name == "img":
            element.name = "span"
            element.string = element.get("alt", "")
        for link in ("href", "src", "poster"):
            if element.get(link, "").lstrip().lower().startswith(("data:", "javascript:")):
                del element[link]


def _number_items(items: Any) -> None:
    """Give each item its marker, for which markdownify would count all the items before it."""
    found = items.find_all("li", recursive=False)
    if items.has_attr("reversed"):
        first, step = len(found), -1
    else:
        first, step = 1, 1
    number = _integer(items.get("start"), first)
    for item in found:
        number = _integer(item.get("value"), number)
        item[_MARKER] = f"{numeral(number, item.get('type') or items.get('type'))}."
        number += step


def _integer(value: str | None, default: int) -> int:
    if not value or not value.isdecimal():
        return default
    return int(value[:9])  # `int` refuses a text of thousands of digits.


def _converter() -> Any:
    from markdownify import MarkdownConverter

    class Converter(MarkdownConverter):  # type: ignore[misc, unused-ignore]
        def convert_li(self, el: Any, text: str, parent_tags: Any) -> str:
            if not text.strip():
                return "\n"
            return list_item(el.get(_MARKER, "-"), text.strip()) + "\n"

    return Converter(
        heading_style="ATX",
        escape_asterisks=False,
        escape_underscores=False,
        sup_symbol="<sup>",
        table_infer_header=True,
    )


def _show_fields(soup: Any) -> None:
    """Turn what was filled into a form into text."""
    for field in soup.find_all("input"):
        kind = field.get("type", "").lower()
        if kind in ("checkbox", "radio"):
            field.replace_with(checkbox(field.has_attr("checked")))
        elif kind not in ("hidden", "password"):
            field.replace_with(f" {field.get('value', '')} ")
    for field in soup.find_all("select"):
        if chosen := field.find_all("option", selected=True):
            field.replace_with(f" {', '.join(option.get_text() for option in chosen)} ")
