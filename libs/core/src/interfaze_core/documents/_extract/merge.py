"""Joins the readings of windows that overlap.

Two rows are one if they were read from the same words. So equal rows that stand apart stay two,
and the halves of a row that a window cut become one. Values decide only where places cannot.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from .readings import Leaf, Node, Spot, Value, values_in
from .schema import Shape
from .settling import comparable, plain
from .windows import Window


@dataclass(frozen=True, slots=True)
class _Row:
    node: Node
    spots: frozenset[Spot]
    """The words that it has to itself. A heading's date may serve many rows."""

    @property
    def lines(self) -> list[int]:
        return [line for line, _ in self.spots]


def merged(readings: Sequence[tuple[Window, Node]], shape: Shape) -> Node:
    """Return one reading for windows that come in order."""
    whole: Node = None
    end = 0
    for window, reading in readings:
        whole = _Seam(window, end).join(whole, reading, shape)
        end = window.end
    return whole


class _Seam:
    """The lines that a window shares with those before it."""

    def __init__(self, window: Window, end: int) -> None:
        self._start, self._end = window.start, end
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
        if isinstance(before, Leaf) and isinstance(after, Leaf):
            whole = _stitched(before.values[-1], after.values[0])
            return Leaf([*before.values[:-1], whole] if whole else before.values + after.values)
        return Leaf([Value(plain(before, shape)), Value(plain(after, shape))])

    def _join_lists(self, before: list[Node], after: list[Node], shape: Shape) -> list[Node]:
        if not before or not after:
            return before + after
        # The rows before the seam are settled. It cannot have more of them than it has words.
        reach = len(after) + self._words
        first, old, new = max(0, len(before) - reach), _rows(before[-reach:]), _rows(after)
        partners = self._partners(old, new, shape.item)
        joined: list[list[Node]] = [[row.node] for row in old]
        waiting: list[Node] = []
        named = set(map(_said, before)) if _names_things(before, after, shape) else None
        for index, row in enumerate(new):
            if (at := partners.get(index)) is not None:
                both = self._join_rows(old[at], row, shape.item, at == len(old) - 1, index == 0)
                joined[at], waiting = [*waiting, both], []
            elif not (index == 0 and self._is_scrap(row, shape.item)):
                waiting += [] if named and _said(row.node) in named else [row.node]
        if len(old) - 1 not in partners.values() and self._is_scrap(old[-1], shape.item):
            joined.pop()
        return [*before[:first], *(node for nodes in joined for node in nodes), *waiting]

    def _partners(self, old: list[_Row], new: list[_Row], shape: Shape) -> dict[int, int]:
        """Return, for each new row that was seen before, the index of the old one."""
        owners = {spot: at for at, row in enumerate(old) for spot in row.spots}
        shared = Counter(
            (index, owners[spot])
            for index, row in enumerate(new)
            for spot in row.spots & owners.keys()
        )
        partners: dict[int, int] = {}
        for (index, at), words in shared.most_common():
            is_free = index not in partners and at not in partners.values()
            if is_free and words >= _clashes(old[at].node, new[index].node):
                partners[index] = at
        self._pair_by_value(old, new, partners)
        # A row may have nothing in the seam, which then lies between its two halves.
        last, following = old[-1].node, new[0].node
        is_free = 0 not in partners and len(old) - 1 not in partners.values()
        is_half = _lacks_a_field(last, shape) or _lacks_a_field(following, shape)
        if is_free and is_half and not partners and not _differ(last, following):
            partners[0] = len(old) - 1
        return partners

    def _pair_by_value(self, old: list[_Row], new: list[_Row], partners: dict[int, int]) -> None:
        """Pair equal rows that both may lie in the seam."""
        tail, head = len(old), 0
        while tail and max(old[tail - 1].lines, default=self._start) >= self._start:
            tail -= 1
        while head < len(new) and min(new[head].lines, default=-1) < self._end:
            head += 1
        taken = set(partners.values())
        left = [at for at in range(tail, len(old)) if at not in taken and self._holds(old[at])]
        right = [
            index for index in range(head) if index not in partners and self._holds(new[index])
        ]
        ends = [_contents(old[at].node) for at in left]
        starts = [_contents(new[index].node) for index in right]
        if all(old[at].spots for at in left) or all(new[index].spots for index in right):
            for index, content in zip(right, starts, strict=True):
                if content in ends:
                    partners[index] = left.pop(ends.index(content))
                    ends.remove(content)
            return
        # With no places to go by, the seam is the longest end of one list that starts the other.
        for size in range(min(len(ends), len(starts), self._end - self._start), 0, -1):
            if ends[-size:] == starts[:size]:
                partners.update(zip(right[:size], left[-size:], strict=True))
                return

    def _holds(self, row: _Row) -> bool:
        return all(self._start <= line < self._end for line in row.lines)

    def _join_rows(self, old: _Row, new: _Row, shape: Shape, last: bool, first: bool) -> Node:
        before, after = old.node, new.node
        starts_earlier = min(old.lines, default=self._start) < self._start
        ends_later = max(new.lines, default=0) >= self._end
        if first and starts_earlier and not ends_later:
            after = _without_guesses(after, before)
        elif last and ends_later and not starts_earlier:
            before = _without_guesses(before, after)
        return self.join(before, after, shape)

    def _is_scrap(self, row: _Row, shape: Shape) -> bool:
        """Whether it is the cut end of something that the other window saw whole, as no row."""
        return bool(row.spots) and self._holds(row) and _lacks_a_field(row.node, shape)


def _names_things(before: list[Node], after: list[Node], shape: Shape) -> bool:
    """Whether a list has each thing once, however often it is mentioned, as with parties."""
    if shape.says("uniqueItems", "inferred") or all(v.inferred for v in values_in(after)):
        return True
    is_shown = any(
        values and all(value.is_often_mentioned for value in values)
        for row in (*before, *after)
        for values in [[v for v in values_in(row) if v.spots]]
    )
    return is_shown and all(len(set(map(_said, rows))) == len(rows) for rows in (before, after))


def _rows(nodes: list[Node]) -> list[_Row]:
    spots = [{spot for value in values_in(node) for spot in value.spots} for node in nodes]
    uses = Counter(spot for own in spots for spot in own)
    return [
        _Row(node, frozenset(spot for spot in own if uses[spot] == 1))
        for node, own in zip(nodes, spots, strict=True)
    ]


def _contents(node: Node) -> Any:
    if isinstance(node, Leaf):
        return None if node.values[0].inferred else comparable(node.values[0].value)
    if isinstance(node, dict):
        return {name: _contents(child) for name, child in node.items()}
    return [_contents(child) for child in node or ()]


def _said(row: Node) -> str:
    if isinstance(row, Leaf):
        return repr(comparable(row.values[0].value))
    if isinstance(row, dict):
        return repr(sorted((name, _said(child)) for name, child in row.items()))
    return repr([_said(child) for child in row or ()])


def _pairs(before: Node, after: Node) -> list[tuple[Value, Value]]:
    """Return the values that two rows give for the same field, if they differ."""
    if isinstance(before, dict) and isinstance(after, dict):
        return [pair for name in before for pair in _pairs(before[name], after.get(name))]
    if not (isinstance(before, Leaf) and isinstance(after, Leaf)):
        return []
    one, other = before.values[-1], after.values[0]
    return (
        [] if one.inferred or comparable(one.value) == comparable(other.value) else [(one, other)]
    )


def _differ(before: Node, after: Node) -> bool:
    return bool(_pairs(before, after))


def _clashes(before: Node, after: Node) -> int:
    """Count the fields that two rows read from different words."""
    pairs = _pairs(before, after)
    return sum(bool(a.spots and b.spots and not a.spots & b.spots) for a, b in pairs)


def _lacks_a_field(row: Node, shape: Shape) -> bool:
    return isinstance(row, dict) and any(
        name not in row and not shape.field(name).takes_null
        for name in shape.required(dict.fromkeys(row))
    )


def _without_guesses(cut: Node, whole: Node) -> Node:
    """Drop what a window said of a row that it saw in part, where another saw all of it."""
    if not (isinstance(cut, dict) and isinstance(whole, dict)):
        return cut
    return {
        name: _without_guesses(node, whole.get(name))
        for name, node in cut.items()
        if not (isinstance(node, Leaf) and name in whole and not node.values[0].spots)
    }


def _stitched(before: Value, after: Value) -> Value | None:
    """Return the one text of which two windows each saw a part."""
    are_texts = isinstance(before.value, str) and isinstance(after.value, str)
    if not are_texts or not before.spots & after.spots or before.spots == after.spots:
        return None
    one, other = before.value.split(), after.value.split()
    text = None
    if comparable(after.value) in comparable(before.value):
        text = before.value
    elif comparable(before.value) in comparable(after.value):
        text = after.value
    elif size := next((n for n in range(len(one), 0, -1) if one[-n:] == other[:n]), 0):
        text = f"{before.value.rstrip()} {after.value.split(None, size)[-1]}"
    verified = before.verified and after.verified
    return None if text is None else Value(text, before.spots | after.spots, verified)
