"""Reads a page without building its tree. A table's row stays on one line."""

import io
import re
from collections.abc import Mapping

from .styles import Look, Styles

NOT_SHOWN = ("title", "script", "style", "template")
_INLINE = ("a", "b", "code", "em", "font", "i", "small", "span", "strong", "u", "sub", "sup")
_STRUCK = ("s", "strike", "del")
_CELLS = ("td", "th")


def plain_text(markup: str, styles: Styles) -> str:
    """Return the text that a page shows."""
    from lxml import etree

    parser = etree.HTMLParser(target=_Lines(styles), huge_tree=True)
    parser.feed(markup)
    lines = parser.close().split("\n")
    return "\n".join(line.strip(" ").removeprefix("\t") for line in lines if line.strip())


class _Lines:
    """A target for lxml's parser, which ends every element that it starts."""

    def __init__(self, styles: Styles) -> None:
        self._styles = styles
        self._text = io.StringIO()
        self._open = [(styles.root, "")]

    def start(self, tag: str, attributes: Mapping[str, str]) -> None:
        look = self._styles.look(tag, attributes, self._open[-1][0])
        if tag in NOT_SHOWN:
            look = Look(is_gone=True)
        before, after = ("", "") if look.is_gone else _around(tag, look)
        self._text.write(before)
        self._open.append((look, after))

    def end(self, tag: str) -> None:
        self._text.write(self._open.pop()[1])

    def data(self, text: str) -> None:
        if not self._open[-1][0].hides_text:
            self._text.write(re.sub(r"\s+", " ", text))

    def close(self) -> str:
        return self._text.getvalue()


def _around(tag: str, look: Look) -> tuple[str, str]:
    if tag in _CELLS:
        return "\t", ""
    if tag == "sup" or look.is_raised:
        return "<sup>", "</sup>"
    if tag in _STRUCK or (look.is_struck and tag in _INLINE):
        return "~~", "~~"
    # A filing wraps each of its figures in a tag such as ix:nonfraction.
    return ("", "") if tag in _INLINE or ":" in tag else ("\n", "\n")
