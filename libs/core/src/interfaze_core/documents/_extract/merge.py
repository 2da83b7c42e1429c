"""Joins the readings of windows that overlap.

Two rows are one if they were read from the same words. So equal rows that stand apart stay two,
and the halves of a row that a window cut become one. Values decide only where places cannot.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from .comparing import clashes, contents, differ, lacks_a_field, stitched, without_guesses
from .lines import PromptLine
from .readings import FieldReadings, Node, Value, values_in
from .repeats import Repeats, RowKeys
from .schema import Shape
from .settling import plain
from .spots import Spot
from .windows import Window

_MOST_DOUBTS = 10
_THIN = (
    "Answers were cut off until only a few lines were asked at once, so a row of several lines may "
    "be missing. Raise max_tokens."
)


@dataclass(frozen=True, slots=True)
class _PlacedRow:
    node: Node
    spots: frozenset[Spot]
    """The words that it has to itself. A heading's date may serve many rows."""

    @property
    def lines(self) -> list[int]:
        return [line for line, _ in self.spots]


def merged(readings: Sequence[tuple[Window, Node]], shape: Shape) -> tuple[Node, list[str]]:
    """Return one reading for windows that come in order, and why it may lack a row."""
    whole: Node = None
    end, doubts, keys = 0, list[str](), RowKeys()
    for window, reading in readings:
        whole = _Seam(window, end, doubts, keys).join(whole, reading, shape)
        end = window.end
    whole = _without_running_lines(whole, shape, readings[0][0].lines, doubts)
    return whole, list(dict.fromkeys(doubts))[:_MOST_DOUBTS]


def _left_out(row: Node, why: str) -> str:
    return f"A row was left out as {why}: {', '.join(str(v.value) for v in values_in(row))}."


def _without_running_lines(
    node: Node, shape: Shape, lines: Sequence[PromptLine], doubts: list[str]
) -> Node:
    """Drop a heading or a carried sum that the relaxed schema let the model give as a row."""
    if isinstance(node, dict):
        return {
            name: _without_running_lines(x, shape.field(name), lines, doubts)
            for name, x in node.items()
        }
    if not isinstance(node, list):
        return node

    def is_running(row: Node) -> bool:
        values = list(values_in(row))
        return all(v.spots and all(lines[n].is_running for n, _ in v.spots) for v in values)

    kept = []
    for row in node:
        if not (lacks_a_field(row, shape.item) and is_running(row)):
            kept.append(_without_running_lines(row, shape.item, lines, doubts))
        elif any(values_in(row)):
            doubts.append(_left_out(row, "a page's header or footer"))
    return kept


class _Seam:
    """The lines that a window shares with those before it."""

    def __init__(self, window: Window, end: int, doubts: list[str], keys: RowKeys) -> None:
        self._start, self._end, self._doubts = window.start, end, doubts
        self._window, self._keys = window, keys
        # After a window that failed, nothing is shared, and a doubt says so already.
        self._is_thin = window.start <= end and window.shares_little(end)
        self._words = len(window.text.split())

    def join(self, before: Node, after: Node, shape: Shape) -> Node:
        if before is None or after is None:
            return after if before is None else before
        if isinstance(before, dict) and isinstance(after, dict):
            return {
                name: self.join(before.get(name), after.get(name), shape.field(name))
                for name in before | after
            }
        if isinstance(before, list) and isinstance(after, list):
            return self._join_lists(before, after, shape)
        if isinstance(before, FieldReadings) and isinstance(after, FieldReadings):
            return self._join_leaves(before, after)
        return FieldReadings([Value(plain(before, shape)), Value(plain(after, shape))])

    def _join_leaves(self, before: FieldReadings, after: FieldReadings) -> FieldReadings:
        spots = after.values[0].spots
        if spots and all(line in self._window.opening for line, _ in spots):
            return before  # An earlier window saw the opening too, and what follows it.
        whole = stitched(before.values[-1], after.values[0])
        return FieldReadings(
            [*before.values[:-1], whole] if whole else before.values + after.values
        )

    def _join_lists(self, before: list[Node], after: list[Node], shape: Shape) -> list[Node]:
        if self._is_thin and (before or after):
            self._doubts.append(_THIN)
        if not before or not after:
            return before + after
        repeats = Repeats(before, after, shape, self._window, self._keys)
        if not (after := [row for row in after if not repeats.is_from_the_opening(row)]):
            return before
        return self._interleaved(before, after, shape, repeats)

    def _interleaved(
        self, before: list[Node], after: list[Node], shape: Shape, repeats: Repeats
    ) -> list[Node]:
        # The rows before the seam are settled. It cannot have more of them than it has words.
        first = max(0, len(before) - len(after) - self._words)
        old, new = self._rows(before[first:]), self._rows(after)
        partners = self._partners(old, new, shape.item)
        # Each old row, after the new rows that stand before it.
        joined: list[list[Node]] = [[node] for node in before]
        waiting: list[Node] = []
        for index, row in enumerate(new):
            if (at := partners.get(index)) is not None:
                both = self._join_rows(old[at], row, shape.item, at == len(old) - 1, index == 0)
                joined[first + at], waiting = [*waiting, both], []
            elif (original := repeats.original_of(row.node)) is not None:
                joined[original][-1] = _completed(joined[original][-1], row.node)
            elif not (index == 0 and self._is_scrap(row, shape.item)):
                waiting.append(row.node)
        if len(old) - 1 not in partners.values() and self._is_scrap(old[-1], shape.item):
            joined.pop()
        return [*(node for nodes in joined for node in nodes), *waiting]

    def _partners(
        self, old: list[_PlacedRow], new: list[_PlacedRow], shape: Shape
    ) -> dict[int, int]:
        """Return, for each new row that was seen before, the index of the old one."""
        partners = _paired_by_place(old, new)
        partners |= self._paired_by_value(old, new, partners)
        # A row may have nothing in the seam, which then lies between its two halves.
        last, following = old[-1].node, new[0].node
        is_half = lacks_a_field(last, shape) or lacks_a_field(following, shape)
        if not partners and is_half and not differ(last, following):
            return {0: len(old) - 1}
        return partners

    def _paired_by_value(
        self, old: list[_PlacedRow], new: list[_PlacedRow], partners: dict[int, int]
    ) -> dict[int, int]:
        """Pair equal rows that both may lie in the seam, and have no partner yet."""
        left = self._unpaired_at_the_end(old, set(partners.values()))
        right = self._unpaired_at_the_start(new, set(partners))
        ends = [contents(old[at].node) for at in left]
        starts = [contents(new[index].node) for index in right]
        if all(old[at].spots for at in left) or all(new[index].spots for index in right):
            pairs = _equal_anywhere(ends, starts)
        else:
            pairs = _longest_overlap(ends, starts, most=self._end - self._start)
        return {right[start]: left[end] for end, start in pairs}

    def _unpaired_at_the_end(self, old: list[_PlacedRow], paired: set[int]) -> list[int]:
        tail = len(old)
        while tail and max(old[tail - 1].lines, default=self._start) >= self._start:
            tail -= 1
        return [at for at in range(tail, len(old)) if at not in paired and self._holds(old[at])]

    def _unpaired_at_the_start(self, new: list[_PlacedRow], paired: set[int]) -> list[int]:
        head = 0
        while head < len(new) and min(new[head].lines, default=-1) < self._end:
            head += 1
        return [index for index in range(head) if index not in paired and self._holds(new[index])]

    def _holds(self, row: _PlacedRow) -> bool:
        return all(self._start <= line < self._end for line in row.lines)

    def _join_rows(
        self, old: _PlacedRow, new: _PlacedRow, shape: Shape, last: bool, first: bool
    ) -> Node:
        before, after = old.node, new.node
        starts_earlier = min(old.lines, default=self._start) < self._start
        ends_later = max(new.lines, default=0) >= self._end
        if first and starts_earlier and not ends_later:
            after = without_guesses(after, before)
        elif last and ends_later and not starts_earlier:
            before = without_guesses(before, after)
        return self.join(before, after, shape)

    def _is_scrap(self, row: _PlacedRow, shape: Shape) -> bool:
        """Whether it is the cut end of something that the other window saw whole, as no row."""
        return bool(row.spots) and self._holds(row) and lacks_a_field(row.node, shape)

    def _rows(self, nodes: list[Node]) -> list[_PlacedRow]:
        spots = [{spot for value in values_in(node) for spot in value.spots} for node in nodes]
        uses = Counter(spot for own in spots for spot in own if spot[0] not in self._window.opening)
        return [
            _PlacedRow(node, frozenset(spot for spot in own if uses[spot] == 1))
            for node, own in zip(nodes, spots, strict=True)
        ]


def _paired_by_place(old: list[_PlacedRow], new: list[_PlacedRow]) -> dict[int, int]:
    """Pair the rows that were read from the same words, those that share the most first."""
    owners = {spot: at for at, row in enumerate(old) for spot in row.spots}
    shared = Counter(
        (index, owners[spot]) for index, row in enumerate(new) for spot in row.spots & owners.keys()
    )
    partners: dict[int, int] = {}
    for (index, at), words in shared.most_common():
        is_free = index not in partners and at not in partners.values()
        if is_free and words >= clashes(old[at].node, new[index].node):
            partners[index] = at
    return partners


def _equal_anywhere(ends: Sequence[object], starts: Sequence[object]) -> list[tuple[int, int]]:
    pairs, free = [], list(range(len(ends)))
    for start, content in enumerate(starts):
        end = next((end for end in free if ends[end] == content), None)
        if end is not None:
            free.remove(end)
            pairs.append((end, start))
    return pairs


def _longest_overlap(
    ends: Sequence[object], starts: Sequence[object], most: int
) -> list[tuple[int, int]]:
    """With no places to go by, the seam is the longest end of one list that starts the other."""
    for size in range(min(len(ends), len(starts), most), 0, -1):
        if ends[-size:] == starts[:size]:
            return [(len(ends) - size + start, start) for start in range(size)]
    return []


def _completed(original: Node, repeat: Node) -> Node:
    """Return a row with the fields that only its repeat has."""
    if not (isinstance(original, dict) and isinstance(repeat, dict)):
        return original if any(values_in(original)) else repeat
    added = {name: _completed(original.get(name), child) for name, child in repeat.items()}
    return original | added
