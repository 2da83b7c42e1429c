"""What a page's CSS does to the meaning of its text: it hides, raises and strikes out.

Only a `style` attribute and rules for one tag, class or id are followed. Where another rule may
undo their work, the text counts as shown.
"""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

Declarations = dict[str, str]

_SIMPLE_SELECTOR = re.compile(r"[\w-]*(?:[.#][\w-]+)?")
_NAME = re.compile(r"[.#][\w-]+")
_ZERO = re.compile(r"0*\.?0+(?:[a-z]+|%)?")
_FAR_OFF = re.compile(r"-\d{3,}(?:\.\d+)?(?:px|pt|r?em)")
_UPWARDS = re.compile(r"super|0*\.?0*[1-9][\d.]*(?:px|pt|r?em|ex|%)")
_RELATIVE_SIZE = re.compile(r".*(?:(?<!r)em|%)|inherit|smaller|larger")
_INHERITED = ("color", "background", "background-image", "font-size", "visibility")
_SHOWING = {"display", "visibility", "opacity"}
_SYNONYMS = {
    "background-color": "background",
    "text-decoration-line": "text-decoration",
    "font": "font-size",
}
_WORD_TAGS = ("span", "font", "small", "a", "b", "i", "em", "strong")
_WHITE, _BLACK = (1.0, 1.0, 1.0), (0.0, 0.0, 0.0)
_FAINTEST = 0.03


class Look(NamedTuple):
    """How an element is shown. A colour is `None` if it is not known."""

    is_gone: bool = False
    """With all that is in it."""
    is_raised: bool = False
    is_struck: bool = False
    is_invisible: bool = False
    is_tiny: bool = False
    ink: tuple[float, ...] | None = None
    paper: tuple[float, ...] | None = None

    @property
    def hides_text(self) -> bool:
        """Whether its own text is not seen. An element in it may be."""
        if self.is_gone or self.is_invisible or self.is_tiny:
            return True
        if self.ink is None or self.paper is None:
            return False
        return all(abs(a - b) < _FAINTEST for a, b in zip(self.ink, self.paper, strict=True))


class Styles:
    """The style sheets of one page. `are_all` says that it has no others."""

    def __init__(self, sheets: Iterable[str], are_all: bool) -> None:
        self._rules: dict[str, list[tuple[int, Declarations]]] = {}
        self._may_be_shown: set[str] = set()
        self._is_inherited = are_all
        rules = (rule for sheet in sheets for rule in _rules_in(sheet))
        for order, (selector, said, always) in enumerate(rules):
            if always and _SIMPLE_SELECTOR.fullmatch(selector):
                self._rules.setdefault(selector, []).append((order, said))
                continue
            if any(name in said for name in _INHERITED):
                self._is_inherited = False
            if not _is_gone(said) and _SHOWING & said.keys():
                self._may_be_shown.update(_NAME.findall(selector))
        self.root = Look(ink=_BLACK, paper=_WHITE) if self._is_inherited else Look()

    def look(self, tag: str, attributes: Mapping[str, Any], parent: Look) -> Look:
        """Return how an element is shown."""
        if parent.is_gone:
            return parent
        if not self._is_inherited:
            parent = Look()
        said = self._declared(tag, attributes)
        # Pages hide all of themselves until a script has run.
        if tag in ("html", "body"):
            return parent._replace(ink=_ink(tag, said, parent), paper=_paper(said, parent))
        size = said.get("font-size", "inherit")
        visibility = said.get("visibility")
        return Look(
            is_gone=_is_gone(said),
            is_raised=tag in _WORD_TAGS and _is_raised(said),
            is_struck="line-through" in said.get("text-decoration", ""),
            is_invisible=visibility in ("hidden", "collapse")
            if visibility
            else parent.is_invisible,
            is_tiny=parent.is_tiny if _RELATIVE_SIZE.fullmatch(size) else _is_zero(size),
            ink=_ink(tag, said, parent),
            paper=_paper(said, parent),
        )

    def _declared(self, tag: str, attributes: Mapping[str, Any]) -> Declarations:
        said = _from_attributes(tag, attributes)
        if self._rules:
            classes = [f".{name}" for name in attributes.get("class", "").split()]
            ids = [f"#{attributes['id']}"] if "id" in attributes else []
            tagged_classes, tagged_ids = ([tag + name for name in each] for each in (classes, ids))
            # From the least specific to the most.
            for selectors in ([tag], classes, tagged_classes, ids, tagged_ids):
                found = (rule for selector in selectors for rule in self._rules.get(selector, ()))
                for _, more in sorted(found, key=lambda rule: rule[0]):
                    said |= more
            if self._may_be_shown.intersection(classes + ids):
                said = {name: said[name] for name in said.keys() - _SHOWING}
        return said | _declarations(attributes.get("style", ""))


def _from_attributes(tag: str, attributes: Mapping[str, Any]) -> Declarations:
    said = {}
    if attributes.get("hidden", "until-found") != "until-found":
        said["display"] = "none"
    if "bgcolor" in attributes:
        said["background"] = attributes["bgcolor"]
    if "background" in attributes:
        said["background"] = "a picture"
    if colour := attributes.get({"font": "color", "body": "text"}.get(tag, "")):
        said["color"] = colour
    return said


def _is_zero(length: str | None) -> bool:
    return _ZERO.fullmatch(length or "") is not None


def _is_gone(said: Declarations) -> bool:
    if said.get("display") == "none":
        return True
    # Text that fades in starts so too.
    if _is_zero(said.get("opacity")) and not {"transition", "transform", "animation"} & said.keys():
        return True
    if said.get("overflow") == "hidden" and "transition" not in said:
        sizes = (said.get(name) for name in ("height", "max-height", "width", "max-width"))
        if any(map(_is_zero, sizes)) and not {"padding", "padding-bottom"} & said.keys():
            return True
    shifts = ["text-indent"]
    if said.get("position") in ("absolute", "fixed"):
        shifts += ["left", "top"]
    return any(_is_far_off(said.get(name, "")) for name in shifts)


def _is_far_off(shift: str) -> bool:
    found = _FAR_OFF.fullmatch(shift)
    return found is not None and float(shift.rstrip("pxtrem")) <= -999


def _is_raised(said: Declarations) -> bool:
    if _UPWARDS.fullmatch(said.get("vertical-align", "")):
        return True
    # As the programs that write company filings do it.
    is_shifted = said.get("position") == "relative" and said.get("top", "").startswith("-")
    return is_shifted and "font-size" in said


def _ink(tag: str, said: Declarations, parent: Look) -> tuple[float, ...] | None:
    if "text-shadow" in said:
        return None
    if said.get("color") == "transparent":
        return _paper(said, parent)
    if "color" in said:
        return _colour(said["color"])
    return None if tag == "a" else parent.ink


def _paper(said: Declarations, parent: Look) -> tuple[float, ...] | None:
    if "background-image" in said:
        return None
    if said.get("background", "transparent") not in ("transparent", "none"):
        return _colour(said["background"])
    # It may lie over a picture.
    return None if said.get("position") in ("absolute", "fixed") else parent.paper


@lru_cache(maxsize=256)
def _colour(value: str) -> tuple[float, ...] | None:
    from tinycss2.color3 import RGBA, parse_color

    found = parse_color(value)
    return tuple(found[:3]) if isinstance(found, RGBA) and found.alpha == 1 else None


@lru_cache(maxsize=8)
def _rules_in(sheet: str) -> list[tuple[str, Declarations, bool]]:
    """Return each selector with its declarations, and whether they apply on every screen."""
    import tinycss2

    return list(_rules(tinycss2.parse_stylesheet(sheet), always=True))


def _rules(nodes: Iterable[Any], always: bool) -> Iterator[tuple[str, Declarations, bool]]:
    import tinycss2

    for node in nodes:
        if node.type == "qualified-rule":
            said = _declarations(tinycss2.serialize(node.content))
            for selector in tinycss2.serialize(node.prelude).split(","):
                yield selector.strip(), said, always
        elif node.type == "at-rule" and node.content:
            condition = tinycss2.serialize(node.prelude).strip().lower()
            if condition != "print":
                inner = tinycss2.parse_rule_list(node.content)
                yield from _rules(inner, always and condition in ("screen", "all"))


@lru_cache(maxsize=1024)
def _declarations(text: str) -> Declarations:
    import tinycss2

    said = {}
    for found in tinycss2.parse_declaration_list(text):
        if found.type == "declaration":
            name = _SYNONYMS.get(found.lower_name, found.lower_name)
            said[name] = tinycss2.serialize(found.value).strip().lower()
    return said
