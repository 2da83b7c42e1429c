"""Reads back the texts that `AttachmentReader` puts in the place of files."""

import html
import re
from collections.abc import Iterator
from typing import Any, NamedTuple, Self

from ..._layout import from_document
from .._page_models import Unplaced
from .places import PackedBoxes

_FRAME = re.compile(
    r'<attachment name="([^"]*)" id="(\w+)"( cut="true")?>\n(.*?)\n</attachment>', re.DOTALL
)
# A line that starts a file, a page or a stretch of speech, or that shows where a text was cut.
_MARK = re.compile(
    r"^\[(?:File (?P<file>.*)|Page (?P<page>\d+)|(?P<start>\d+)-(?P<end>\d+) s|Cut here, .*)\]$",
    re.MULTILINE,
)
# The sentences in brackets with which a text may open.
_NOTES = re.compile(r"(?:\[[^\n]*\.\](?:\n|\Z))*")
# What was escaped in a file's own text, so that it cannot pass for a mark or a frame.
_ESCAPED = re.compile(r"(?i)&#91;(?=\s*(?:page|file|cut here|\d))|&lt;(?=[\s/]*attachment)")


class PlacedText(str):
    """An attachment's text, with the packed places of its words. It is stored as a plain string."""

    boxes: str

    def __new__(cls, text: str, boxes: str) -> Self:
        """Join the two."""
        joined = super().__new__(cls, text)
        joined.boxes = boxes
        return joined

    def __reduce__(self) -> tuple[Any, ...]:
        return str, (str(self),)

    def __deepcopy__(self, memo: object) -> Self:
        return self


class Frame(NamedTuple):
    """One attachment's text."""

    name: str
    id: str
    is_cut: bool
    body: str


def frames_in(text: str) -> Iterator[Frame]:
    """Yield the attachments in a message's text."""
    for name, key, cut, body in _FRAME.findall(text):
        yield Frame(html.unescape(name), key, bool(cut), body)


def pages_in(frame: Frame, boxes: str) -> Iterator[Unplaced]:
    """Yield an attachment's pages, without our notes and marks."""
    places = PackedBoxes(boxes)
    notes = _NOTES.match(frame.body)
    assert notes  # It may be empty.
    for text, metadata in _sections(frame.body[notes.end() :], frame.name):
        if text.strip():
            page = from_document(_ESCAPED.sub(lambda one: html.unescape(one[0]), text), metadata)
            yield places.take(page, is_speech="start_seconds" in metadata)


def _sections(body: str, source: str) -> Iterator[tuple[str, dict[str, str]]]:
    """Yield the text after each mark, with the metadata that its passage had."""
    metadata = {"source": source}
    position = 0
    for mark in _MARK.finditer(body):
        yield body[position : mark.start()].removesuffix("\n"), metadata
        position = mark.end() + 1
        metadata = {"source": mark["file"] or metadata["source"]}
        if mark["page"]:
            metadata["page_label"] = mark["page"]
        elif mark["start"]:
            metadata |= {"start_seconds": mark["start"], "end_seconds": mark["end"]}
    yield body[position:], metadata
