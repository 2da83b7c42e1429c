"""The `boxes` of a passage's metadata, written and read. It is a stored format.

`docs/page-text.md` describes it. Version 0.2 wrote no `words`, so each has its line's box.
"""

import json
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Any, NamedTuple

from .lines import OcrLine, OcrWord, spelled_as
from .model import PageModel, PlacedWord, PrintedLine, Rect, around, text_of
from .speech import from_speech
from .text import from_text
from .text.alignment import with_boxes

_WORD_FIELDS = 6
"""A stored word is a list: its text, the four sides of its box, and its confidence."""


class _Turn(NamedTuple):
    text: str
    start: float | None
    end: float | None
    speaker: None = None


def from_document(text: str, metadata: Mapping[str, Any]) -> PageModel:
    """Return the model of a passage, a LangChain document or a LlamaIndex node."""
    name = metadata.get("source") or metadata.get("file_path") or metadata.get("file_name")
    source = str(name) if name else None
    if "start_seconds" in metadata:
        times = _number(metadata["start_seconds"]), _number(metadata.get("end_seconds"))
        speech = from_speech([_Turn(turn, *times) for turn in text.split("\n")])
        return replace(speech, source=source)
    page = with_boxes(from_text(text, source), lines_in(metadata.get("boxes")))
    return replace(
        page,
        source=source,
        number=page_number(metadata),
        width=_number(metadata.get("page_width")),
        height=_number(metadata.get("page_height")),
    )


def page_number(metadata: Mapping[str, Any]) -> int | None:
    """Return the number of a document's page. LangChain's PDF loaders count `page` from 0."""
    label = str(metadata.get("page_label", "")).removesuffix(".0")
    if label.isdecimal():
        return int(label) or None
    index = metadata.get("page")
    return index + 1 if isinstance(index, int) else None


def boxes_of(page: PageModel, parts: Iterable[PageModel] | None = None) -> Iterator[str]:
    """Yield the `boxes` of some excerpts of a page, or else that of the whole page."""
    word_counts = Counter(word.line for word in page.words())
    for part in [page] if parts is None else parts:
        entries = list(_entries(part, page.lines, word_counts))
        if parts is None:
            # Lines of which the Markdown has no word are still part of the whole page.
            entries += [_entry(line, []) for n, line in enumerate(page.lines) if not word_counts[n]]
        yield as_json([entry for entry in entries if entry["box"]])


def as_json(entries: list[Any]) -> str:
    """Return some lines in the stored form."""
    return json.dumps(entries, ensure_ascii=False, separators=(",", ":"))


def entries_in(boxes: Any) -> list[dict[str, Any]]:
    """Return the lines of stored `boxes`. What is not of this format has none."""
    try:
        entries = json.loads(boxes) if isinstance(boxes, str) else boxes
    except ValueError:
        return []
    if not isinstance(entries, list):
        return []
    return [entry for entry in entries if isinstance(entry, dict)]


def lines_in(boxes: Any) -> list[OcrLine]:
    """Return the lines of stored `boxes`, with their words."""
    lines = []
    for index, entry in enumerate(entries_in(boxes)):
        text, rect = str(entry.get("text") or ""), _rect(entry.get("box"))
        printed = PrintedLine(text, rect, _number(entry.get("confidence")))
        words = _stored_words(entry, index)
        lines.append(OcrLine(printed, spelled_as(text, words, OcrWord(*printed, index))))
    return lines


def _stored_words(entry: dict[str, Any], line: int) -> list[OcrWord]:
    words = []
    for word in entry.get("words") or ():
        if not isinstance(word, list) or len(word) != _WORD_FIELDS:
            continue
        text, *box, confidence = word
        if text:
            words.append(OcrWord(str(text), _rect(box), _number(confidence), line))
    return words


def _entries(
    part: PageModel, lines: Sequence[PrintedLine], word_counts: Counter[int | None]
) -> Iterator[dict[str, Any]]:
    """Yield one for each printed line, or for as much of it as the part has."""
    for line, group in groupby(_on_lines(part), _line_of):
        words = list(group)
        is_whole = len(words) == word_counts[line]
        yield _entry(lines[line] if is_whole else _partial_line(words), words)


def _on_lines(page: PageModel) -> Iterator[PlacedWord]:
    return (word for word in page.words() if word.line is not None)


def _line_of(word: PlacedWord) -> int:
    return word.line or 0


def _partial_line(words: list[PlacedWord]) -> PrintedLine:
    rects = [word.rect for word in words if word.rect]
    scores = [word.confidence for word in words if word.confidence is not None]
    confidence = round(sum(scores) / len(scores), 4) if scores else None
    return PrintedLine(text_of(words), around(rects) if rects else None, confidence)


def _entry(line: PrintedLine, words: list[PlacedWord]) -> dict[str, Any]:
    rects = [word.rect for word in words if word.rect]
    rect = line.rect or (around(rects) if rects else None)
    entry: dict[str, Any] = {"text": line.text, "box": rect, "confidence": line.confidence}
    # Words that only have their line's box add nothing.
    if any(own != line.rect for own in rects):
        entry["words"] = [[w.text, *map(_compact, w.rect), w.confidence] for w in words if w.rect]
    return entry


def _compact(value: float) -> float:
    """Return a whole number as an `int`, so that JSON writes no ".0"."""
    return int(value) if value == int(value) else value


def _rect(box: Any) -> Rect | None:
    if not isinstance(box, list | tuple) or len(box) != 4:
        return None
    try:
        left, top, right, bottom = map(float, box)
    except (TypeError, ValueError):
        return None
    return left, top, right, bottom


def _number(value: Any) -> float | None:
    try:
        return float(value)
    except (TypeError, ValueError):
        return None
