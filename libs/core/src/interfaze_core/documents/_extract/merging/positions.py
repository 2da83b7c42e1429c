"""Finds the words of a window from which each value of its answer was read.

Grounding places most values. Among equal rows it cannot say which is which, so there the
occurrences are counted: the third `5.00` in a column is the third `5.00` in the text.
"""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple, TypeAlias

from ...._layout.model import PlacedWord
from ....results import Evidence
from ....results._grounding import trace
from ..schema.paths import column_of, row_of
from ..windows.window import Window

Position: TypeAlias = tuple[int, int]
"""A word of the document: the number of its line, and where it starts on its page."""


class Located(NamedTuple):
    """What is known of each value of an answer, by its path."""

    evidence: dict[str, Evidence]
    positions: dict[str, frozenset[Position]]


def locate_values(answer: Any, window: Window, schema: Any) -> Located:
    """Return the evidence for each value of a window's answer, and the positions of its words."""
    pages, numbers = zip(*window.pages(), strict=True)

    def position(page: int, word: PlacedWord) -> Position:
        at = bisect_right(numbers[page], word.start, key=lambda n: window.lines[n].span[0])
        return numbers[page][at - 1], word.start

    traced = trace(answer, pages, schema)
    places = {
        path: found
        for path, found in traced.words.items()
        if traced.evidence[path].status != "misplaced"
    }
    words = [(index, word) for index, page in enumerate(pages) for word in page.words()]
    in_lists = {path: _texts(found) for path, found in traced.words.items() if "]" in path}
    for path, run in _place_by_counting(_occurrences(in_lists, _texts(words))).items():
        places[path] = words[run.start : run.stop]
    positions = {
        path: frozenset(position(*word) for word in places.get(path, ()))
        for path in traced.evidence
    }
    return Located(traced.evidence, positions)


def _texts(words: Iterable[tuple[int, PlacedWord]]) -> tuple[str, ...]:
    return tuple(word.text for _, word in words)


def _occurrences(
    values: dict[str, tuple[str, ...]], words: Sequence[str]
) -> dict[str, list[range]]:
    """Return, by path, every run of words that equals the value. Equal values share a list."""
    starts = defaultdict(list)
    for at, word in enumerate(words):
        starts[word].append(at)
    runs = {}
    for value in set(values.values()):
        size = len(value)
        runs[value] = [
            range(at, at + size) for at in starts[value[0]] if words[at : at + size] == value
        ]
    return {path: runs[value] for path, value in values.items()}


def _place_by_counting(occurrences: dict[str, list[range]]) -> dict[str, range]:
    """Place the values for which counting leaves no doubt, and then the others in their rows."""
    placed = _place_by_order(occurrences)
    # One placed value is a row's anchor. The others stand next to it, short of the next anchor.
    anchors = {row_of(path): path for path in placed}
    anchor_starts = defaultdict(list)
    for row, path in sorted(anchors.items(), key=lambda pair: placed[pair[1]].start):
        anchor_starts[column_of(row)].append(placed[path].start)
    order = {path: index for index, path in enumerate(occurrences)}
    for path in occurrences.keys() - placed.keys():
        row = row_of(path)
        if anchor := anchors.get(row):
            nearest = _last_before if order[path] < order[anchor] else _first_after
            run = nearest(occurrences[path], placed[anchor].start, anchor_starts[column_of(row)])
            if run:
                placed[path] = run
    return placed


def _place_by_order(occurrences: dict[str, list[range]]) -> dict[str, range]:
    """If a column has a value as often as the text does, the order alone says which is which."""
    alike = defaultdict(list)
    for path, runs in occurrences.items():
        alike[column_of(path), id(runs)].append(path)
    placed: dict[str, range] = {}
    for paths in alike.values():
        runs = occurrences[paths[0]]
        if len(paths) == len(runs):
            placed.update(zip(paths, runs, strict=True))
    return placed


def _last_before(runs: list[range], anchor: int, all_anchors: list[int]) -> range | None:
    index = bisect_left(all_anchors, anchor)
    limit = all_anchors[index - 1] if index else -1
    return next((run for run in reversed(runs) if limit < run.start < anchor), None)


def _first_after(runs: list[range], anchor: int, all_anchors: list[int]) -> range | None:
    index = bisect_right(all_anchors, anchor)
    limit = all_anchors[index] if index < len(all_anchors) else float("inf")
    return next((run for run in runs if anchor < run.start < limit), None)
