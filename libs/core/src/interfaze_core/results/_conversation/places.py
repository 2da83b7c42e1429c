"""The boxes and times of an attachment's words, packed for a checkpoint. It is a stored format.

It is JSON in zlib and base64, with one record for each page: its width, its height, the checksum of
each line, the number of words in each line, and the words. Those are stored by column and delta
encoded, which compresses well: each number is the difference from the one before.

It holds none of the text, so what a redaction takes out of the text is gone. A line that was
changed since has no boxes.
"""

import base64
import json
import zlib
from bisect import bisect_right
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from itertools import accumulate, groupby, pairwise
from typing import Any, NamedTuple

from ..._layout.model import Cell, PageModel, PlacedWord
from .._page_models import Unplaced

# Whole numbers are stored: pixels and seconds in hundredths, and confidences in ten-thousandths.
_HUNDREDTHS, _TEN_THOUSANDTHS = 100, 10_000
_UNKNOWN = -1


class _PackedWord(NamedTuple):
    """One word. Its span is within its line. In speech, `left` and `right` are seconds."""

    start: int
    end: int
    left: int
    top: int
    right: int
    bottom: int
    confidence: int


class _PackedLine(NamedTuple):
    size: tuple[float | None, float | None]
    columns: list[list[int]]
    """Of all the page's words."""
    words: slice


def record_of(page: PageModel) -> str:
    """Return one page's part of `packed`. It is empty if no word has a box or times."""
    lines, starts = _lines(page)
    placed = filter(_has_box_or_times, page.words())
    checksums, counts, words = [], [], []
    for at, group in groupby(placed, lambda word: bisect_right(starts, word.start) - 1):
        own = [_pack_word(word, starts[at]) for word in group]
        checksums.append(_checksum(page, lines[at]))
        counts.append(len(own))
        words += own
    if not words:
        return ""
    columns = [_deltas(column) for column in zip(*words, strict=True)]
    record = [page.width, page.height, checksums, counts, columns]
    return json.dumps(record, separators=(",", ":"))


def _has_box_or_times(word: PlacedWord) -> bool:
    if word.rect:
        return True
    return word.times is not None and None not in word.times


def _deltas(numbers: Iterable[int]) -> list[int]:
    return [number - previous for previous, number in pairwise((0, *numbers))]


def packed(records: Iterable[str]) -> str:
    """Return the stored form of a file's pages, or nothing if none has boxes or times."""
    joined = ",".join(filter(None, records))
    return base64.b64encode(zlib.compress(f"[{joined}]".encode())).decode() if joined else ""


class PackedBoxes:
    """Gives the pages of one file their boxes back, in order."""

    def __init__(self, stored: str) -> None:
        self._lines: dict[int, deque[_PackedLine]] = defaultdict(deque)
        """By checksum, the lines that no page has taken yet."""
        if not stored:
            return
        try:
            for record in json.loads(zlib.decompress(base64.b64decode(stored))):
                self._add(*record)
        except (ValueError, TypeError, zlib.error):
            self._lines.clear()  # Damaged boxes are dropped, since the text is still good.

    def take(self, page: PageModel, *, is_speech: bool) -> Unplaced:
        """Return the next page, with what is stored of its lines."""
        if not self._lines:
            return Unplaced(page)
        found = []
        for text, start in zip(*_lines(page), strict=False):
            if waiting := self._lines.get(_checksum(page, text)):
                found.append((text, start, waiting.popleft()))
        return Unplaced(page, partial(_with_stored_lines, found, is_speech) if found else None)

    def _add(
        self, width: Any, height: Any, checksums: list[int], counts: list[int], deltas: Any
    ) -> None:
        columns = [list(accumulate(column)) for column in deltas]
        spans = pairwise(accumulate(counts, initial=0))
        for checksum, span in zip(checksums, spans, strict=True):
            self._lines[checksum].append(_PackedLine((width, height), columns, slice(*span)))


def _with_stored_lines(
    lines: list[tuple[str, int, _PackedLine]], is_speech: bool, page: PageModel
) -> PageModel:
    words = []
    for text, start, line in lines:
        columns = [column[line.words] for column in line.columns]
        for stored in zip(*columns, strict=True):
            words.append(_unpack_word(_PackedWord(*stored), text, start, is_speech))
    _, _, first_line = lines[0]
    width, height = first_line.size
    return _with_words(replace(page, width=width, height=height), words)


def _lines(page: PageModel) -> tuple[list[str], list[int]]:
    """Return the lines of a page's Markdown, and where each starts."""
    lines = page.markdown.split("\n")
    return lines, list(accumulate((len(line) + 1 for line in lines), initial=0))


def _checksum(page: PageModel, line: str) -> int:
    return zlib.crc32(f"{page.number} {line.rstrip()}".encode(errors="replace"))


def _pack_word(word: PlacedWord, line_start: int) -> _PackedWord:
    first, last = word.times or (0, 0)
    sides = word.rect or (first or 0, 0, last or 0, 0)
    left, top, right, bottom = (round(side * _HUNDREDTHS) for side in sides)
    score = _UNKNOWN if word.confidence is None else round(word.confidence * _TEN_THOUSANDTHS)
    return _PackedWord(
        word.start - line_start, word.end - line_start, left, top, right, bottom, score
    )


def _unpack_word(stored: _PackedWord, line: str, line_start: int, is_speech: bool) -> PlacedWord:
    start, end, left, top, right, bottom, score = stored
    text, span = line[start:end], (line_start + start, line_start + end)
    if is_speech:
        return PlacedWord(text, *span, times=(left / _HUNDREDTHS, right / _HUNDREDTHS))
    rect = left / _HUNDREDTHS, top / _HUNDREDTHS, right / _HUNDREDTHS, bottom / _HUNDREDTHS
    return PlacedWord(text, *span, rect, None if score == _UNKNOWN else score / _TEN_THOUSANDTHS)


def _with_words(page: PageModel, placed: list[PlacedWord]) -> PageModel:
    """Return a page whose words have the boxes or times of the placed words at the same spans."""
    placed.sort(key=lambda word: word.start)
    ends = [word.end for word in placed]

    def parts(word: PlacedWord) -> Iterator[PlacedWord]:
        """A word may have been read as several, as when it was broken at a line's end."""
        own = placed[bisect_right(ends, word.start) : bisect_right(ends, word.end)]
        if len(own) > 1 and (own[0].start, own[-1].end) == (word.start, word.end):
            yield from own
        elif own:
            yield own[0]._replace(text=word.text, start=word.start, end=word.end)
        else:
            yield word

    def cell(words: Cell) -> Cell:
        return tuple(part for word in words for part in parts(word))

    blocks = []
    for block in page.blocks:
        rows = (row._replace(cells=tuple(map(cell, row.cells))) for row in block.rows)
        blocks.append(block._replace(rows=tuple(rows)))
    return replace(page, blocks=tuple(blocks))
