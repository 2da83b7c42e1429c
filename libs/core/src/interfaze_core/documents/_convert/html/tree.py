"""A page's tree, changed until markdownify writes what a reader sees."""

from typing import Any

from ..markdown import list_item, numeral
from .plain import NOT_SHOWN
from .styles import Look, Styles
from .tables import straighten

# markdownify would run the words of these together.
_BLOCKS = (
    *("address", "aside", "center", "details", "fieldset", "figure", "footer", "form"),
    *("header", "legend", "main", "nav", "option", "summary", "textarea"),
)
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
        self._apply(styles)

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
            _number(element)
        for table in soup.find_all("table"):
            spare_cells -= straighten(table, soup, spare_cells)
        return str(_converter().convert_soup(soup).strip())

    def _apply(self, styles: Styles) -> None:
        waiting = [(self._soup, styles.root, False)]
        while waiting:
            parent, outer, is_struck = waiting.pop()
            for child in list(parent.children):
                if child.name is None:
                    self._show(child, outer, is_struck)
                    continue
                look = styles.look(child.name, child.attrs, outer)
                if look.is_gone:
                    self.hidden_characters += len("".join(child.get_text().split()))
                    _empty(child)
                    continue
                if look.is_raised and child.name == "a":
                    child.wrap(self._soup.new_tag("sup"))
                elif look.is_raised and parent.name != "sup":
                    child.name = "sup"
                is_marked = child.name in ("s", "strike", "del")
                waiting.append((child, look, (is_struck or look.is_struck) and not is_marked))

    def _show(self, text: Any, look: Look, is_struck: bool) -> None:
        if text.PREFIX or not text.strip():  # A comment has one.
            return
        if look.hides_text:
            self.hidden_characters += len(text.strip())
            text.extract()
        elif is_struck:
            text.wrap(self._soup.new_tag("s"))


def _empty(element: Any) -> None:
    """Take an element out. To remove it would take a walk through all before it."""
    element.clear()
    element.name, element.attrs = "span", {}


def _drop_media(soup: Any) -> None:
    """A picture stands for its description, and an address that holds data or code goes."""
    for element in soup.find_all(["img", "video", "source", "a"]):
        if element.name == "img":
            element.name, element.string = "span", element.get("alt", "")
        for link in ("href", "src", "poster"):
            if element.get(link, "").lstrip().lower().startswith(("data:", "javascript:")):
                del element[link]


def _number(items: Any) -> None:
    """Give each item its marker, for which markdownify would count all the items before it."""
    found = items.find_all("li", recursive=False)
    step = -1 if items.has_attr("reversed") else 1
    number = _integer(items.get("start"), len(found) if step < 0 else 1)
    for item in found:
        number = _integer(item.get("value"), number)
        item[_MARKER] = f"{numeral(number, item.get('type') or items.get('type'))}."
        number += step


def _integer(value: str | None, otherwise: int) -> int:
    return int(value[:9]) if value and value.isdecimal() else otherwise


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
            field.replace_with("[x] " if field.has_attr("checked") else "[ ] ")
        elif kind not in ("hidden", "password"):
            field.replace_with(f" {field.get('value', '')} ")
    for field in soup.find_all("select"):
        if chosen := field.find_all("option", selected=True):
            field.replace_with(f" {', '.join(option.get_text() for option in chosen)} ")
