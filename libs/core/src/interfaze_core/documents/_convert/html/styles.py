"""What a page's styles do to the meaning of its text: they hide it, raise it and strike it out."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from .css import Cascade, Declarations

_ZERO = re.compile(r"0*\.?0+(?:[a-z]+|%)?")
# 999 units or more, which puts a text off any screen.
_FAR_OFF = re.compile(r"-(?:999|\d{4,})(?:\.\d+)?(?:px|pt|r?em)")
_UPWARDS = re.compile(r"super|0*\.?0*[1-9][\d.]*(?:px|pt|r?em|ex|%)")
_RELATIVE_SIZE = re.compile(r".*(?:(?<!r)em|%)|inherit|smaller|larger")
_WORD_TAGS = ("span", "font", "small", "a", "b", "i", "em", "strong")
_WHITE, _BLACK = (1.0, 1.0, 1.0), (0.0, 0.0, 0.0)
# Of 1. Colours that differ by less in each channel look alike.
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
        self._cascade = Cascade(sheets)
        self._is_inherited = are_all and self._cascade.knows_inherited
        self.root = Look(ink=_BLACK, paper=_WHITE) if self._is_inherited else Look()

    def look(self, tag: str, attributes: Mapping[str, Any], parent: Look) -> Look:
        """Return how an element is shown."""
        if parent.is_gone:
            return parent
        if not self._is_inherited:
            parent = Look()
        style = self._cascade.style_of(tag, attributes)
        ink, paper = _ink(tag, style, parent), _paper(style, parent)
        # Pages hide all of themselves until a script has run.
        if tag in ("html", "body"):
            return parent._replace(ink=ink, paper=paper)
        size = style.get("font-size", "inherit")
        visibility = style.get("visibility", "hidden" if parent.is_invisible else "visible")
        return Look(
            is_gone=_is_gone(style),
            is_raised=tag in _WORD_TAGS and _is_raised(style),
            is_struck="line-through" in style.get("text-decoration", ""),
            is_invisible=visibility in ("hidden", "collapse"),
            is_tiny=parent.is_tiny if _RELATIVE_SIZE.fullmatch(size) else _is_zero(size),
            ink=ink,
            paper=paper,
        )


def _is_zero(length: str | None) -> bool:
    return _ZERO.fullmatch(length or "") is not None


def _is_gone(style: Declarations) -> bool:
    if style.get("display") == "none" or _is_off_screen(style):
        return True
    # Text that fades or slides in starts out hidden too.
    if {"transition", "transform", "animation"} & style.keys():
        return False
    return _is_zero(style.get("opacity")) or _is_collapsed(style)


def _is_collapsed(style: Declarations) -> bool:
    if style.get("overflow") != "hidden" or {"padding", "padding-bottom"} & style.keys():
        return False
    return any(_is_zero(style.get(name)) for name in ("height", "max-height", "width", "max-width"))


def _is_off_screen(style: Declarations) -> bool:
    shifts = ["text-indent"]
    if style.get("position") in ("absolute", "fixed"):
        shifts += ["left", "top"]
    return any(_FAR_OFF.fullmatch(style.get(name, "")) for name in shifts)


def _is_raised(style: Declarations) -> bool:
    if _UPWARDS.fullmatch(style.get("vertical-align", "")):
        return True
    # As the programs that write company filings do it.
    is_shifted = style.get("position") == "relative" and style.get("top", "").startswith("-")
    is_at_the_top = style.get("vertical-align") in ("top", "text-top")
    return (is_shifted or is_at_the_top) and "font-size" in style


def _ink(tag: str, style: Declarations, parent: Look) -> tuple[float, ...] | None:
    if "text-shadow" in style:
        return None
    if style.get("color") == "transparent":
        return _paper(style, parent)
    if "color" in style:
        return _colour(style["color"])
    return None if tag == "a" else parent.ink


def _paper(style: Declarations, parent: Look) -> tuple[float, ...] | None:
    if "background-image" in style:
        return None
    if style.get("background", "transparent") not in ("transparent", "none"):
        return _colour(style["background"])
    # It may lie over a picture.
    return None if style.get("position") in ("absolute", "fixed") else parent.paper


@lru_cache(maxsize=256)
def _colour(value: str) -> tuple[float, ...] | None:
    from tinycss2.color3 import RGBA, parse_color

    found = parse_color(value)
    return tuple(found[:3]) if isinstance(found, RGBA) and found.alpha == 1 else None
