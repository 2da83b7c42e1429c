"""Finds the words of a window from which each value of its answer was read."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Sequence
from typing import Any, TypeAlias

from ..._layout.model import PlacedWord
from ...results import Evidence
from ...results._grounding import trace
from .paths import column_of, row_of
from .windows import Window

Spot: TypeAlias = tuple[int, int]
"""A word of the document: the number of its line, and where it starts on its page."""


def located(
    answer: Any, window: Window, schema: Any
) -> tuple[dict[str, Evidence], dict[str, frozenset[Spot]]]:
    """Return the evidence for each value of a window's answer, and its words, by its path."""
    pages, numbers = zip(*window.pages(), strict=True)

    def spot(page: int, word: PlacedWord) -> Spot:
        at = bisect_right(numbers[page], word.start, key=lambda n: window.lines[n].span[0])
        return numbers[page][at - 1], word.start

    traced = trace(answer, pages, schema)
    words = [(index, word) for index, page in enumerate(pages) for word in page.words()]
    places = {
        path: found
        for path, found in traced.words.items()
        if traced.evidence[path].status != "misplaced"
    }
    listed = {path: _texts(found) for path, found in traced.words.items() if "]" in path}
    for path, run in _counted_out(_runs(listed, _texts(words))).items():
        places[path] = [words[at] for at in run]
    spots = {
        path: frozenset(spot(*word) for word in places.get(path, ())) for path in traced.evidence
    }
    return traced.evidence, spots


def _texts(words: Iterable[tuple[int, PlacedWord]]) -> tuple[str, ...]:
    return tuple(word.text for _, word in words)


def _runs(values: dict[str, tuple[str, ...]], words: Sequence[str]) -> dict[str, list[range]]:
    """Return every place that has the words of a value. Equal values share a list."""
    starts = defaultdict(list)
    for at, word in enumerate(words):
        starts[word].append(at)
    runs = {
        own: [range(at, at + len(own)) for at in starts[own[0]] if words[at : at + len(own)] == own]
        for own in set(values.values())
    }
    return {path: runs[own] for path, own in values.items()}


def _counted_out(runs: dict[str, list[range]]) -> dict[str, list[int]]:
    """Place the values for which counting leaves no doubt, as evidence may among equal rows."""
    sure = _placed_by_order(runs)
    # The row's other values then stand next to that one, short of the next row's.
    order = {path: index for index, path in enumerate(runs)}
    anchors = {row_of(path): path for path in sure}
    starts = defaultdict(list)
    for row, path in sorted(anchors.items(), key=lambda pair: sure[pair[1]].start):
        starts[column_of(row)].append(sure[path].start)
    for path in runs.keys() - sure.keys():
        if anchor := anchors.get(row_of(path)):
            nearest = _last_before if order[path] < order[anchor] else _first_after
            if run := nearest(runs[path], sure[anchor].start, starts[column_of(row_of(path))]):
                sure[path] = run
    return {path: list(run) for path, run in sure.items()}


def _placed_by_order(runs: dict[str, list[range]]) -> dict[str, range]:
    """If a column has a value as often as the text does, the order alone says which is which."""
    alike = defaultdict(list)
    for path, places in runs.items():
        alike[column_of(path), id(places)].append(path)
    placed: dict[str, range] = {}
    for paths in alike.values():
        if len(paths) == len(runs[paths[0]]):
            placed.update(zip(paths, runs[paths[0]], strict=True))
    return placed


def _last_before(runs: list[range], anchor: int, all_anchors: list[int]) -> range | None:
    index = bisect_left(all_anchors, anchor)
    limit = all_anchors[index - 1] if index else -1
    return next((run for run in reversed(runs) if limit < run.start < anchor), None)


def _first_after(runs: list[range], anchor: int, all_anchors: list[int]) -> range | None:
    index = bisect_right(all_anchors, anchor)
    limit = all_anchors[index] if index < len(all_anchors) else float("inf")
    return next((run for run in runs if anchor < run.start < limit), None)
