"""Puts rows in reading order: columns of prose one after the other, and tables as they are."""

import re
import unicodedata
from collections.abc import Iterator
from itertools import islice, pairwise
from statistics import median
from typing import TypeAlias

from ...results._rows import Run

Row: TypeAlias = list[Run]
_Gutter: TypeAlias = tuple[float, float]

# Lengths are in heights of the text.
_NARROWEST_GUTTER = 0.6
_WIDEST_SPACE = 1.5
_WIDEST_LEADING = 3
_MOST_COLUMNS = 8
_LIST_MARK = re.compile(r"\W|\(?\w{1,3}[.)]|[\d.]+\.\d?")


def in_reading_order(rows: list[Row], *, right_to_left: bool, depth: int = 1) -> list[Row]:
    """Return the rows, cut in two wherever prose stands on both sides of a gutter."""
    ordered: list[Row] = []
    done = 0
    refused: list[tuple[_Gutter, int]] = []
    for index in range(len(rows) if depth < _MOST_COLUMNS else 0):
        refused = [(gutter, stop) for gutter, stop in refused if stop > index]
        for gap in islice(_gaps(rows[index : index + 2]), _MOST_COLUMNS) if index >= done else ():
            if any(gap[0] < right and left < gap[1] for (left, right), _ in refused):
                continue
            gutter, start, stop = _follow(rows, gap, index, done)
            sides = [_sides(row, gutter) for row in rows[start:stop]]
            kept = _trim(sides)
            columns = [[pair[side] for pair in sides[kept] if pair[side]] for side in (0, 1)]
            if not all(map(_is_prose, columns)):
                refused.append((gutter, stop))
                continue
            ordered += rows[done : start + kept.start]
            for column in columns[::-1] if right_to_left else columns:
                ordered += in_reading_order(column, right_to_left=right_to_left, depth=depth + 1)
            done = start + kept.stop
            break
    return ordered + rows[done:]


def _gaps(rows: list[Row]) -> Iterator[_Gutter]:
    """Yield the gaps between phrases. It takes two rows, as columns' lines need not be level."""
    cells = sorted((cell for row in rows for cell in _cells(row)), key=lambda cell: cell[0].left)
    edge = float("-inf")
    for before, after in pairwise(cells):
        edge = max(edge, before[-1].right)
        is_wide = after[0].left - edge >= _NARROWEST_GUTTER * after[0].height
        if is_wide and _is_phrase(before) and _is_phrase(after):
            yield edge, after[0].left


def _follow(rows: list[Row], gutter: _Gutter, index: int, first: int) -> tuple[_Gutter, int, int]:
    """Follow a gap down and up. Return what is left of it, and the rows that it passes."""
    start = stop = index
    while stop < len(rows) and (narrower := _through(rows[stop], gutter)):
        gutter, stop = narrower, stop + 1
    while start > first and (narrower := _through(rows[start - 1], gutter)):
        gutter, start = narrower, start - 1
    return gutter, start, stop


def _through(row: Row, gutter: _Gutter) -> _Gutter | None:
    left, right = gutter
    for run in row:
        if run.right > left and run.left < right:
            # A column's lines start level and end ragged, so the start of the next is the guide.
            if run.left - left > right - run.right:
                right = run.left
            else:
                left = run.right
            if right - left < _NARROWEST_GUTTER * run.height:
                return None
    before, after = _sides(row, (left, right))
    is_price = before and after and any(map(_is_figure, (before, after)))
    return None if is_price else (left, right)


def _sides(row: Row, gutter: _Gutter) -> tuple[Row, Row]:
    return [r for r in row if r.left < gutter[0]], [r for r in row if r.left >= gutter[0]]


def _trim(sides: list[tuple[Row, Row]]) -> slice:
    """Leave out what stands apart above and below the columns, such as a footer or a table."""
    phrases = [[_is_phrases(side) for side in pair] for pair in sides]
    paired = [
        index
        for index, (one, other) in enumerate(pairwise(phrases))
        if (one[0] and other[1]) or (one[1] and other[0])
    ]
    if not paired:
        return slice(0, 0)
    start, stop = paired[0], paired[-1] + 1
    while start > 0 and _are_close(sides[start - 1], sides[start]):
        start -= 1
    while stop < len(sides) and _are_close(sides[stop - 1], sides[stop]):
        stop += 1
    return slice(start, stop)


def _are_close(above: tuple[Row, Row], below: tuple[Row, Row]) -> bool:
    one, other = (above[0] or above[1])[0], (below[0] or below[1])[0]
    return other.y - one.y <= _WIDEST_LEADING * max(one.height, other.height)


def _is_prose(column: list[Row]) -> bool:
    """Prose fills its lines and runs on from one to the next, which a table's cells do not."""
    lines = [row for row in column if _is_phrases(row)]
    if len(lines) < max(2, len(column) / 2):
        return False
    widths = sorted(row[-1].right - row[0].left for row in lines)
    if median(widths) < 0.7 * widths[len(widths) * 9 // 10]:
        return False
    texts = [_text(row) for row in lines]
    running_on = sum(text[0].isalpha() and not text[0].isupper() for text in texts[1:])
    is_long = len(texts) > 2 and median(map(_length, texts)) >= 6
    return is_long or running_on >= 0.4 * (len(texts) - 1)


def _cells(row: Row) -> list[Row]:
    """Join the runs that only a stretched space or a list's indent parts."""
    cells = [[row[0]]]
    for before, run in pairwise(row):
        gap = (run.left - before.right) / run.height
        is_space = run.line is before.line and gap < _WIDEST_SPACE
        is_indent = gap < 2 * _WIDEST_SPACE and _LIST_MARK.fullmatch(_text([before]))
        if (is_space and not (_is_phrase([before]) and _is_phrase([run]))) or (
            is_indent and len(cells[-1]) == 1
        ):
            cells[-1].append(run)
        else:
            cells.append([run])
    return cells


def _is_phrases(row: Row) -> bool:
    return bool(row) and all(map(_is_phrase, _cells(row)))


def _is_phrase(cell: Row) -> bool:
    text = _text(cell)
    return _length(text) >= 3 and sum(map(str.isdigit, text)) < len(text) / 4


def _is_figure(side: Row) -> bool:
    text = _text(side)
    digits = sum(map(str.isdigit, text))
    return digits > 0 and digits >= sum(map(str.isalpha, text)) and not text.endswith((".", "。"))


def _length(text: str) -> float:
    """In words, also for scripts that leave no spaces."""
    if text.isascii():
        return len(text.split())
    wide = sum(unicodedata.east_asian_width(character) == "W" for character in text)
    thai = sum("\u0e00" <= character <= "\u0eff" for character in text)
    return wide / 2 if wide > len(text) / 3 else max(len(text.split()), thai / 5)


def _text(row: Row) -> str:
    return " ".join(item.text for run in row for item in run.items).strip()
