"""The boxes and times of an attachment's words, packed for a checkpoint. It is a stored format.

It is JSON in zlib and base64: for each page its width, its height, the checksum of each line, how
many words that has, and then the words by column, each number as the step from the one before.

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
    placed = (word for word in page.words() if word.rect or None not in (word.times or [None]))
    checksums, counts, words = [], [], []
    for at, group in groupby(placed, lambda word: bisect_right(starts, word.start) - 1):
        own = [_stored(word, starts[at]) for word in group]
        checksums.append(_checksum(page, lines[at]))
        counts.append(len(own))
        words += own
    columns = [[b - a for a, b in pairwise((0, *column))] for column in zip(*words, strict=True)]
    record = [page.width, page.height, checksums, counts, columns]
    return json.dumps(record, separators=(",", ":")) if words else ""


def packed(records: Iterable[str]) -> str:
    """Return the stored form of a file's pages, or nothing if none has boxes or times."""
    joined = ",".join(filter(None, records))
    return base64.b64encode(zlib.compress(f"[{joined}]".encode())).decode() if joined else ""


class PackedBoxes:
    """Gives the pages of one file their boxes back, in order."""

    def __init__(self, stored: str) -> None:
        self._lines: dict[int, deque[_PackedLine]] = defaultdict(deque)
        try:
            for record in json.loads(zlib.decompress(base64.b64decode(stored))) if stored else ():
                self._add(*record)
        except (ValueError, TypeError, zlib.error):
            self._lines.clear()  # As for a passage's `boxes`: the text is still good.

    def take(self, page: PageModel, *, is_speech: bool) -> Unplaced:
        """Return the next page, with what is stored of its lines."""
        found = [
            (text, start, waiting.popleft())
            for text, start in (zip(*_lines(page), strict=False) if self._lines else ())
            if (waiting := self._lines.get(_checksum(page, text)))
        ]
        return Unplaced(page, partial(_placed, found, is_speech) if found else None)

    def _add(
        self, width: Any, height: Any, checksums: list[int], counts: list[int], steps: Any
    ) -> None:
        columns = [list(accumulate(column)) for column in steps]
        spans = pairwise(accumulate(counts, initial=0))
        for checksum, span in zip(checksums, spans, strict=True):
            self._lines[checksum].append(_PackedLine((width, height), columns, slice(*span)))


def _placed(
    lines: list[tuple[str, int, _PackedLine]], is_speech: bool, page: PageModel
) -> PageModel:
    words = [
        _word(_PackedWord(*stored), text, start, is_speech)
        for text, start, line in lines
        for stored in zip(*(column[line.words] for column in line.columns), strict=True)
    ]
    width, height = lines[0][2].size
    return _with_words(replace(page, width=width, height=height), words)


def _lines(page: PageModel) -> tuple[list[str], list[int]]:
    lines = page.markdown.split("\n")
    return lines, list(accumulate((len(line) + 1 for line in lines), initial=0))


def _checksum(page: PageModel, line: str) -> int:
    return zlib.crc32(f"{page.number} {line.rstrip()}".encode(errors="replace"))


def _stored(word: PlacedWord, line_start: int) -> _PackedWord:
    first, last = word.times or (0, 0)
    sides = word.rect or (first or 0, 0, last or 0, 0)
    left, top, right, bottom = (round(side * _HUNDREDTHS) for side in sides)
    score = _UNKNOWN if word.confidence is None else round(word.confidence * _TEN_THOUSANDTHS)
    return _PackedWord(
        word.start - line_start, word.end - line_start, left, top, right, bottom, score
    )


def _word(stored: _PackedWord, line: str, line_start: int, is_speech: bool) -> PlacedWord:
    start, end, left, top, right, bottom, score = stored
    text, span = line[start:end], (line_start + start, line_start + end)
    if is_speech:
        return PlacedWord(text, *span, times=(left / _HUNDREDTHS, right / _HUNDREDTHS))
    rect = left / _HUNDREDTHS, top / _HUNDREDTHS, right / _HUNDREDTHS, bottom / _HUNDREDTHS
    return PlacedWord(text, *span, rect, None if score == _UNKNOWN else score / _TEN_THOUSANDTHS)


def _with_words(page: PageModel, placed: list[PlacedWord]) -> PageModel:
    placed.sort(key=lambda word: word.start)
    ends = [word.end for word in placed]

    def parts(word: PlacedWord) -> Iterator[PlacedWord]:
        """A word may have been read as several, as when it was broken at a line's end."""
        own = placed[bisect_right(ends, word.start) : bisect_right(ends, word.end)]
        if len(own) > 1 and (own[0].start, own[-1].end) == (word.start, word.end):
            yield from own
        else:
            yield PlacedWord(word.text, word.start, word.end, *own[0][3:]) if own else word

    def cell(words: Cell) -> Cell:
        return tuple(part for word in words for part in parts(word))

    blocks = (
        block._replace(rows=tuple(r._replace(cells=tuple(map(cell, r.cells))) for r in block.rows))
        for block in page.blocks
    )
    return replace(page, blocks=tuple(blocks))
