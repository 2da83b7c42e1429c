"""Aligns two windows' lists: says which rows both of them read from the lines that they share.

Two rows are one if they were read from the same words. So equal rows that stand apart stay two,
and the halves of a row that a window cut become one. Values decide only where positions cannot.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from ..schema.shape import Shape
from .comparison import contents, count_conflicts, differ, lacks_a_field
from .positions import Position
from .readings import Node, values_in


@dataclass(frozen=True, slots=True)
class PlacedRow:
    """A row of an answer, and where it stands in the document."""

    node: Node
    positions: frozenset[Position]
    """The words that it has to itself. A heading's date may serve many rows."""

    @property
    def lines(self) -> list[int]:
        """The line of each of those words."""
        return [line for line, _ in self.positions]

    def is_within(self, lines: range) -> bool:
        """Whether it may lie wholly in some lines. A row with no positions may lie anywhere."""
        return all(line in lines for line in self.lines)


def place_rows(nodes: list[Node], opening: range) -> list[PlacedRow]:
    """Give each row the words that no other row was read from, outside the document's opening."""
    positions = [_positions_in(node) for node in nodes]
    uses = Counter((line, start) for own in positions for line, start in own if line not in opening)
    return [
        PlacedRow(node, frozenset(position for position in own if uses[position] == 1))
        for node, own in zip(nodes, positions, strict=True)
    ]


def align(
    old: list[PlacedRow], new: list[PlacedRow], shared: range, shape: Shape
) -> dict[int, int]:
    """Return, by the index of each new row that was seen before, the index of the old one.

    Args:
        old: The last rows of the earlier windows.
        new: The rows of the next window.
        shared: The lines that both saw.
        shape: That of a row.
    """
    partners = _pair_by_position(old, new)
    partners |= _pair_by_value(old, new, shared, partners)
    if partners:
        return partners
    # A row may have nothing in the shared lines, which then lie between its two halves.
    last, following = old[-1].node, new[0].node
    is_half = lacks_a_field(last, shape) or lacks_a_field(following, shape)
    if is_half and not differ(last, following):
        return {0: len(old) - 1}
    return {}


def _positions_in(node: Node) -> set[Position]:
    return {position for value in values_in(node) for position in value.positions}


def _pair_by_position(old: list[PlacedRow], new: list[PlacedRow]) -> dict[int, int]:
    """Pair the rows that were read from the same words, those that share the most first."""
    owners = {position: at for at, row in enumerate(old) for position in row.positions}
    shared_words = Counter(
        (index, owners[position])
        for index, row in enumerate(new)
        for position in row.positions & owners.keys()
    )
    partners: dict[int, int] = {}
    for (index, at), words in shared_words.most_common():
        is_free = index not in partners and at not in partners.values()
        if is_free and words >= count_conflicts(old[at].node, new[index].node):
            partners[index] = at
    return partners


def _pair_by_value(
    old: list[PlacedRow], new: list[PlacedRow], shared: range, partners: dict[int, int]
) -> dict[int, int]:
    """Pair equal rows that both may lie in the shared lines, and have no partner yet."""
    left = _unpaired_at_the_end(old, shared, set(partners.values()))
    right = _unpaired_at_the_start(new, shared, set(partners))
    ends = [contents(old[at].node) for at in left]
    starts = [contents(new[index].node) for index in right]
    if all(old[at].positions for at in left) or all(new[index].positions for index in right):
        pairs = _equal_anywhere(ends, starts)
    else:
        pairs = _longest_overlap(ends, starts, most=len(shared))
    return {right[start]: left[end] for end, start in pairs}


def _unpaired_at_the_end(old: list[PlacedRow], shared: range, paired: set[int]) -> list[int]:
    tail = len(old)
    while tail and max(old[tail - 1].lines, default=shared.start) >= shared.start:
        tail -= 1
    return [at for at in range(tail, len(old)) if at not in paired and old[at].is_within(shared)]


def _unpaired_at_the_start(new: list[PlacedRow], shared: range, paired: set[int]) -> list[int]:
    head = 0
    while head < len(new) and min(new[head].lines, default=-1) < shared.stop:
        head += 1
    return [index for index in range(head) if index not in paired and new[index].is_within(shared)]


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
    """With no positions to go by, pair the longest end of one list that starts the other."""
    for size in range(min(len(ends), len(starts), most), 0, -1):
        if ends[-size:] == starts[:size]:
            return [(len(ends) - size + start, start) for start in range(size)]
    return []
