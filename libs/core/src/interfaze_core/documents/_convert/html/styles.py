"""What a page's styles do to the meaning of its text: they hide it, raise it and strike it out."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from .css import Cascade, Declarations

_ZERO = re.compile(r"0*\.?0+(?:[a-z]+|%)?")
# 999 units or more, which puts a text off any screen.
_FAR_OFF = re.compile(r"-(?:999|\d{4,})(?:\.\d+)?(?:px|pt|r?em)")
# A `vertical-align` that raises: "super", or a length above zero.
_UPWARDS = re.compile(r"super|0*\.?0*[1-9][\d.]*(?:px|pt|r?em|ex|%)")
# A `font-size` that depends on the parent's.
_RELATIVE_SIZE = re.compile(r".*(?:(?<!r)em|%)|inherit|smaller|larger")
# Only these can be a superscript. On a cell or a picture, `vertical-align` is for layout.
_WORD_TAGS = ("span", "font", "small", "a", "b", "i", "em", "strong")
_WHITE = (1.0, 1.0, 1.0)
_BLACK = (0.0, 0.0, 0.0)
# Colours look alike if each channel, from 0 to 1, differs by less than this.
_LEAST_CONTRAST = 0.03


class Appearance(NamedTuple):
    """How an element is shown. A colour is `None` if it is not known."""

    is_removed: bool = False
    """Whether it is hidden with all that is in it, as by `display: none`."""
    is_raised: bool = False
    is_struck: bool = False
    is_invisible: bool = False
    is_tiny: bool = False
    foreground: tuple[float, ...] | None = None
    background: tuple[float, ...] | None = None

    @property
    def hides_text(self) -> bool:
        """Whether its own text is not seen. An element in it may be."""
        if self.is_removed or self.is_invisible or self.is_tiny:
            return True
        if self.foreground is None or self.background is None:
            return False
        channels = zip(self.foreground, self.background, strict=True)
        return all(abs(a - b) < _LEAST_CONTRAST for a, b in channels)


class Styles:
    """The style sheets of one page. `has_every_sheet` says that it has no others."""

    def __init__(self, sheets: Iterable[str], has_every_sheet: bool) -> None:
        self._cascade = Cascade(sheets)
        # White text is hidden only if no rule that we miss could give it a dark background.
        self._can_inherit = has_every_sheet and self._cascade.knows_inherited
        self.root = (
            Appearance(foreground=_BLACK, background=_WHITE) if self._can_inherit else Appearance()
        )

    def appearance(self, tag: str, attributes: Mapping[str, Any], parent: Appearance) -> Appearance:
        """Return how an element is shown."""
        if parent.is_removed:
            return parent
        if not self._can_inherit:
            parent = Appearance()
        style = self._cascade.style_of(tag, attributes)
        foreground = _text_colour(tag, style, parent)
        background = _background_colour(style, parent)
        # Pages hide all of themselves until a script has run.
        if tag in ("html", "body"):
            return parent._replace(foreground=foreground, background=background)
        size = style.get("font-size", "inherit")
        visibility = style.get("visibility", "hidden" if parent.is_invisible else "visible")
        return Appearance(
            is_removed=_is_removed(style),
            is_raised=tag in _WORD_TAGS and _is_raised(style),
            is_struck="line-through" in style.get("text-decoration", ""),
            is_invisible=visibility in ("hidden", "collapse"),
            is_tiny=parent.is_tiny if _RELATIVE_SIZE.fullmatch(size) else _is_zero(size),
            foreground=foreground,
            background=background,
        )


def _is_zero(length: str | None) -> bool:
    return _ZERO.fullmatch(length or "") is not None


def _is_removed(style: Declarations) -> bool:
    if style.get("display") == "none" or _is_off_screen(style):
        return True
    # Text that fades or slides in starts out hidden too.
    if {"transition", "transform", "animation"} & style.keys():
        return False
    return _is_zero(style.get("opacity")) or _is_collapsed(style)


def _is_collapsed(style: Declarations) -> bool:
    """Whether it has no size, and clips what does not fit. Padding would give it a size."""
    if style.get("overflow") != "hidden":
        return False
    if "padding" in style or "padding-bottom" in style:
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


def _text_colour(tag: str, style: Declarations, parent: Appearance) -> tuple[float, ...] | None:
    if "text-shadow" in style:  # Its shadow may show a text of any colour.
        return None
    if style.get("color") == "transparent":
        return _background_colour(style, parent)
    if "color" in style:
        return _parse_colour(style["color"])
    # A link has the browser's own colour.
    return None if tag == "a" else parent.foreground


def _background_colour(style: Declarations, parent: Appearance) -> tuple[float, ...] | None:
    if "background-image" in style:
        return None
    if style.get("background", "transparent") not in ("transparent", "none"):
        return _parse_colour(style["background"])
    # It may lie over a picture.
    return None if style.get("position") in ("absolute", "fixed") else parent.background


@lru_cache(maxsize=256)
def _parse_colour(value: str) -> tuple[float, ...] | None:
    """Return red, green and blue, or `None` unless the value is one opaque colour."""
    from tinycss2.color3 import RGBA, parse_color

    found = parse_color(value)
    return tuple(found[:3]) if isinstance(found, RGBA) and found.alpha == 1 else None
