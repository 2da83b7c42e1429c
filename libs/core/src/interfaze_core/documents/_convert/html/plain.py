"""Reads a page without building its tree. A table's row stays on one line."""

import io
import re
from collections.abc import Mapping
from typing import NamedTuple

from .styles import Appearance, Styles

NOT_SHOWN = ("title", "script", "style", "template")
_INLINE = ("a", "b", "code", "em", "font", "i", "small", "span", "strong", "u", "sub", "sup")
STRUCK_TAGS = ("s", "strike", "del")
_CELLS = ("td", "th")


def plain_text(markup: str, styles: Styles) -> str:
    """Return the text that a page shows."""
    from lxml import etree

    parser = etree.HTMLParser(target=_TextWriter(styles), huge_tree=True)
    parser.feed(markup)
    lines = parser.close().split("\n")
    return "\n".join(line.strip(" ").removeprefix("\t") for line in lines if line.strip())


class _OpenElement(NamedTuple):
    appearance: Appearance
    closing_mark: str


class _TextWriter:
    """A target for lxml's parser, which ends every element that it starts."""

    def __init__(self, styles: Styles) -> None:
        self._styles = styles
        self._text = io.StringIO()
        self._open = [_OpenElement(styles.root, "")]

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        appearance = self._styles.appearance(tag, attributes, self._open[-1].appearance)
        if tag in NOT_SHOWN:
            appearance = Appearance(is_removed=True)
        opening_mark, closing_mark = _marks_around(tag, appearance)
        self._text.write(opening_mark)
        self._open.append(_OpenElement(appearance, closing_mark))

    def end(self, tag: str) -> None:
        self._text.write(self._open.pop().closing_mark)

    def data(self, text: str) -> None:
        if not self._open[-1].appearance.hides_text:
            self._text.write(re.sub(r"\s+", " ", text))

    def close(self) -> str:
        return self._text.getvalue()


def _marks_around(tag: str, appearance: Appearance) -> tuple[str, str]:
    """Return what to write before and after an element's text."""
    if appearance.is_removed:
        return "", ""
    if tag in _CELLS:
        return "\t", ""
    if tag == "sup" or appearance.is_raised:
        return "<sup>", "</sup>"
    if tag in STRUCK_TAGS or (appearance.is_struck and tag in _INLINE):
        return "~~", "~~"
    # A company's filing wraps each of its figures in an Inline XBRL tag, such as ix:nonfraction.
    if tag in _INLINE or ":" in tag:
        return "", ""
    return "\n", "\n"
