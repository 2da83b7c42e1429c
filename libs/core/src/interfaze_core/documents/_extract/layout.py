"""Finds the words of a window from which each value of its answer was read."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Mapping
from typing import TypeAlias

from ...results import Evidence, Page
from .windows import Window

Spot: TypeAlias = tuple[int, int]
"""A word of the document: the number of its line, and where it starts in that."""

_MARKUP = re.compile(r"(?i)</?(?:table|thead|tbody|tr|td|th|br)\b[^<>]*>|\*\*|\|")
# Some scripts put no space between words.
_WORD = re.compile(r"[\u3000-\u9fff]|[^\s\u3000-\u9fff]+")
_CHAR_WIDTH, _LINE_HEIGHT, _LINE_STEP = 8, 14, 20


class Layout:
    """A window's text set as one `page`, so that a match's box tells which words it covers."""

    def __init__(self, window: Window) -> None:
        self._words: list[str] = []
        self._spots: list[Spot] = []
        self._rows: list[range] = []
        lines = []
        for row, number in enumerate(window.numbers):
            text = _MARKUP.sub(lambda mark: " " * len(mark[0]), window.lines[number].text)
            words = list(_WORD.finditer(text))
            self._rows.append(range(len(self._words), len(self._words) + len(words)))
            self._words += [word[0] for word in words]
            self._spots += [(number, word.start()) for word in words]
            if words:
                boxed = [{"text": word[0], **_box(row, *word.span())} for word in words]
                box = _box(row, words[0].start(), words[-1].end())
                lines.append({"text": " ".join(text.split()), "words": boxed, **box})
        self.page = Page({"lines": lines}, 1)

    def spots(self, evidence: Mapping[str, Evidence]) -> dict[str, frozenset[Spot]]:
        """Return the words of each value, by its path."""
        places = {path: self._under(found) for path, found in evidence.items()}
        places |= _counted_out(self._runs(evidence))
        return {path: frozenset(self._spots[at] for at in run) for path, run in places.items()}

    def _under(self, found: Evidence) -> list[int]:
        if not (found.match and found.match.box) or found.status == "misplaced":
            return []
        left, top, right, bottom = found.match.box.rect
        return [
            at
            for row in self._rows[int(top // _LINE_STEP) : int(bottom // _LINE_STEP) + 1]
            for at in row
            if left <= self._spots[at][1] * _CHAR_WIDTH < right
        ]

    def _runs(self, evidence: Mapping[str, Evidence]) -> dict[str, list[range]]:
        """Return every place that has the words of a value in a list. Equal words share a list."""
        starts = defaultdict(list)
        for at, word in enumerate(self._words):
            starts[word].append(at)
        texts = {path: x.match.text for path, x in evidence.items() if x.match and "]" in path}
        runs = {
            text: [
                range(at, at + len(words))
                for at in starts[words[0]]
                if self._words[at : at + len(words)] == words
            ]
            for text in set(texts.values())
            if (words := text.split())
        }
        return {path: runs[text] for path, text in texts.items() if text in runs}


def _counted_out(runs: dict[str, list[range]]) -> dict[str, list[int]]:
    """Place the values for which counting leaves no doubt, as evidence may among equal rows."""
    alike = defaultdict(list)
    for path, places in runs.items():
        alike[_column(path), id(places)].append(path)
    # If a column has a value as often as the text does, the order alone says which is which.
    sure = {
        path: run
        for paths in alike.values()
        if len(paths) == len(runs[paths[0]])
        for path, run in zip(paths, runs[paths[0]], strict=True)
    }
    # The row's other values then stand next to that one, short of the next row's.
    order = {path: index for index, path in enumerate(runs)}
    anchors = {_row(path): path for path in sure}
    fences = defaultdict(list)
    for row, path in sorted(anchors.items(), key=lambda pair: sure[pair[1]].start):
        fences[_column(row)].append(sure[path].start)
    for path in runs.keys() - sure.keys():
        if anchor := anchors.get(_row(path)):
            at, posts = sure[anchor].start, fences[_column(_row(path))]
            low, high = bisect_left(posts, at), bisect_right(posts, at)
            if order[path] < order[anchor]:
                near = [r for r in runs[path] if (posts[low - 1] if low else -1) < r.start < at][
                    -1:
                ]
            else:
                near = [r for r in runs[path] if at < r.start < (posts[high:] or [r.stop])[0]][:1]
            if near:
                sure[path] = near[0]
    return {path: list(run) for path, run in sure.items()}


def _row(path: str) -> str:
    return path[: path.rindex("]") + 1]


def _column(path: str) -> str:
    return re.sub(r"\[\d+\]", "[]", path)


def _box(row: int, start: int, end: int) -> dict[str, int]:
    return {
        "top_left_x": start * _CHAR_WIDTH,
        "top_left_y": row * _LINE_STEP,
        "bottom_right_x": end * _CHAR_WIDTH,
        "bottom_right_y": row * _LINE_STEP + _LINE_HEIGHT,
    }
