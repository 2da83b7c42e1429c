"""A page as OCR or a text layer gives it: lines of words, with their boxes."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

from .model import PrintedLine, Rect

Corners: TypeAlias = tuple[tuple[float, float], ...]
"""Four points, clockwise from the text's top left."""


class OcrWord(NamedTuple):
    """A word, before it has a place in the Markdown."""

    text: str
    rect: Rect | None
    confidence: float | None
    line: int | None
    corners: Corners | None = None
    """Only of a box that is not upright."""
    joined: bool = False
    """Whether its line has no space before it."""


class OcrLine(NamedTuple):
    """A line, and its words in its own order."""

    printed: PrintedLine
    words: Sequence[OcrWord]
    is_bold: bool = False


class OcrPage(NamedTuple):
    """All that is known of a page."""

    text: str
    lines: Sequence[OcrLine]
    markdown: str | None = None
    """The service's own, if it gave any."""
    number: int | None = None
    width: float | None = None
    height: float | None = None
    rules: Sequence[Rect] = ()
    """The horizontal lines that are drawn on it. Only a PDF's own page tells them."""


def spelled_as(text: str, words: Sequence[OcrWord], whole: OcrWord) -> list[OcrWord]:
    """Share a line's text out among its words, so that nothing of the text is lost.

    Args:
        text: The line's text, whose spelling and spacing count.
        words: Those that OCR listed, which may be some, all or none.
        whole: The line as one word, whose box serves if no word has any.
    """
    tokens = text.split()
    if tokens != [word.text for word in words]:
        words = _match_in_order(text, words, whole.line) or _match_tokens(tokens, words, whole.line)
    if any(word.rect for word in words):
        return list(words)
    boxed = []
    for word in words:
        confidence = whole.confidence if word.confidence is None else word.confidence
        boxed.append(word._replace(rect=whole.rect, corners=whole.corners, confidence=confidence))
    return boxed


def _match_in_order(text: str, words: Sequence[OcrWord], line: int | None) -> list[OcrWord]:
    """Return the words with what stands between them, or none if the text does not have them."""
    found: list[OcrWord] = []
    position = 0

    def add(word: OcrWord) -> None:
        nonlocal position
        start = text.index(word.text, position)
        found.append(word._replace(joined=bool(found) and start == position))
        position = start + len(word.text)

    for word in words:
        start = text.find(word.text, position)
        if start < 0:
            return []
        for token in text[position:start].split():
            add(OcrWord(token, None, None, line))
        add(word)
    for token in text[position:].split():
        add(OcrWord(token, None, None, line))
    return found


def _match_tokens(tokens: list[str], words: Sequence[OcrWord], line: int | None) -> list[OcrWord]:
    """Return a word for each token, where the listed words are in another order or spelling."""
    is_respelled = len(tokens) == len(words) and sorted(tokens) != sorted(w.text for w in words)
    if is_respelled:
        return [word._replace(text=token) for token, word in zip(tokens, words, strict=True)]
    unused = defaultdict(list)
    for word in reversed(words):
        unused[word.text].append(word)
    matched = []
    for token in tokens:
        same = unused[token]
        matched.append(same.pop() if same else OcrWord(token, None, None, line))
    return matched
