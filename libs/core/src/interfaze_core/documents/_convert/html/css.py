"""Which CSS declarations apply to an element. tinycss2 parses them.

Only a `style` attribute and rules for one tag, class or id are followed. Where another rule may
undo their work, the text counts as shown.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from itertools import chain
from typing import Any, NamedTuple

Declarations = dict[str, str]

_SIMPLE_SELECTOR = re.compile(r"[\w-]*(?:[.#][\w-]+)?")
_CLASS_OR_ID = re.compile(r"[.#][\w-]+")
# Properties whose effect reaches into an element's children.
_INHERITED = {"color", "background", "background-image", "font-size", "visibility"}
# Properties that can hide an element, and so can also show it again.
_SHOWING = {"display", "visibility", "opacity"}
# A shorthand and its longhand count as one property.
_SYNONYMS = {
    "background-color": "background",
    "text-decoration-line": "text-decoration",
    "font": "font-size",
}


class _CssRule(NamedTuple):
    selector: str
    style: Declarations
    is_for_every_screen: bool


class Cascade:
    """The rules of one page's style sheets."""

    def __init__(self, sheets: Iterable[str]) -> None:
        self.knows_inherited = True
        """Whether each rule that sets a colour, a size or visibility is followed."""
        self._rules: dict[str, list[tuple[int, Declarations]]] = {}
        self._may_be_shown: set[str] = set()
        rules = chain.from_iterable(map(_parse_sheet, sheets))
        for order, rule in enumerate(rules):
            if rule.is_for_every_screen and _SIMPLE_SELECTOR.fullmatch(rule.selector):
                self._rules.setdefault(rule.selector, []).append((order, rule.style))
            else:
                self._note_ignored(rule)

    def _note_ignored(self, rule: _CssRule) -> None:
        """Note what a rule that is not followed might change, so that no text is wrongly hidden."""
        if _INHERITED & rule.style.keys():
            self.knows_inherited = False
        if _SHOWING & rule.style.keys() and rule.style.get("display") != "none":
            self._may_be_shown.update(_CLASS_OR_ID.findall(rule.selector))

    def style_of(self, tag: str, attributes: Mapping[str, Any]) -> Declarations:
        """Return an element's own style, with nothing inherited."""
        style = _from_attributes(tag, attributes)
        classes = [f".{name}" for name in attributes.get("class", "").split()]
        ids = [f"#{attributes['id']}"] if "id" in attributes else []
        if self._rules:
            for declarations in self._matching(tag, classes, ids):
                style |= declarations
        if self._may_be_shown.intersection(classes + ids):
            style = {name: style[name] for name in style.keys() - _SHOWING}
        return style | _declarations(attributes.get("style", ""))

    def _matching(self, tag: str, classes: list[str], ids: list[str]) -> Iterator[Declarations]:
        """Yield in the order of CSS's cascade: by specificity, and then by place in the sheets."""
        tagged_classes = [tag + name for name in classes]
        tagged_ids = [tag + name for name in ids]
        for selectors in ([tag], classes, tagged_classes, ids, tagged_ids):
            by_order: dict[int, Declarations] = {}
            for selector in selectors:
                by_order.update(self._rules.get(selector, ()))
            for order in sorted(by_order):
                yield by_order[order]


def _from_attributes(tag: str, attributes: Mapping[str, Any]) -> Declarations:
    """Return what HTML's older attributes say, as CSS."""
    style = {}
    # With "until-found", a browser shows the element to a reader who searches the page.
    if "hidden" in attributes and attributes["hidden"] != "until-found":
        style["display"] = "none"
    if "bgcolor" in attributes:
        style["background"] = attributes["bgcolor"]
    if "background" in attributes:
        style["background-image"] = attributes["background"]
    if tag == "font" and attributes.get("color"):
        style["color"] = attributes["color"]
    if tag == "body" and attributes.get("text"):
        style["color"] = attributes["text"]
    return style


@lru_cache(maxsize=8)
def _parse_sheet(sheet: str) -> list[_CssRule]:
    """Return a style sheet's rules. They are cached, since a book's chapters share their sheets."""
    import tinycss2

    return list(_rules(tinycss2.parse_stylesheet(sheet), is_for_every_screen=True))


def _rules(nodes: Iterable[Any], is_for_every_screen: bool) -> Iterator[_CssRule]:
    import tinycss2

    for node in nodes:
        if node.type == "qualified-rule":
            style = _declarations(tinycss2.serialize(node.content))
            for selector in tinycss2.serialize(node.prelude).split(","):
                yield _CssRule(selector.strip(), style, is_for_every_screen)
        elif node.type == "at-rule" and node.content:
            condition = tinycss2.serialize(node.prelude).strip().lower()
            if condition != "print":
                inner = tinycss2.parse_rule_list(node.content)
                yield from _rules(inner, is_for_every_screen and condition in ("screen", "all"))


@lru_cache(maxsize=1024)
def _declarations(text: str) -> Declarations:
    import tinycss2

    style = {}
    for found in tinycss2.parse_declaration_list(text):
        if found.type == "declaration":
            name = _SYNONYMS.get(found.lower_name, found.lower_name)
            style[name] = tinycss2.serialize(found.value).strip().lower()
    return style
