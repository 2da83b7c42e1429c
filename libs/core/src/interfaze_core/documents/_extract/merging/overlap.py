"""Joins the readings of windows that overlap, each to the merged reading of those before it.

Objects are joined field by field. A field keeps every window's value, for `voting` to choose from.
Lists are joined in order, and a row that both sides have is joined like an object.
"""

from collections.abc import Sequence
from itertools import chain

from ..schema.shape import Shape
from ..windows.lines import PromptLine
from ..windows.window import Window
from .alignment import PlacedRow, align, place_rows
from .comparison import lacks_a_field, stitch, without_guesses
from .duplicates import DuplicateFinder, RowKeys
from .readings import FieldReadings, Node, Value, values_in
from .voting import to_json

# More of them would bury the doubts about single fields.
_MOST_DOUBTS = 10
_TOO_LITTLE_OVERLAP = (
    "Answers were cut off until only a few lines were asked at once, so a row of several lines may "
    "be missing. Raise max_tokens."
)


def merge(readings: Sequence[tuple[Window, Node]], shape: Shape) -> tuple[Node, list[str]]:
    """Return one reading for windows that come in order, and why it may lack a row."""
    whole: Node = None
    doubts: list[str] = []
    keys = RowKeys()
    end = 0
    for window, reading in readings:
        whole = _Overlap(window, end, doubts, keys).join(whole, reading, shape)
        end = window.end
    first_window, _ = readings[0]
    whole = _drop_running_rows(whole, shape, first_window.lines, doubts)
    return whole, list(dict.fromkeys(doubts))[:_MOST_DOUBTS]


class _Overlap:
    """Joins a window's reading to that of the windows before it, which go up to line `end`."""

    def __init__(self, window: Window, end: int, doubts: list[str], keys: RowKeys) -> None:
        self._window, self._doubts, self._keys = window, doubts, keys
        self._shared = range(window.start, end)
        # After a window that failed, nothing is shared, and a doubt says so already.
        self._is_too_short = window.start <= end and window.shares_little(end)
        self._words = len(window.text.split())

    def join(self, before: Node, after: Node, shape: Shape) -> Node:
        if before is None:
            return after
        if after is None:
            return before
        if isinstance(before, dict) and isinstance(after, dict):
            return {
                name: self.join(before.get(name), after.get(name), shape.field(name))
                for name in before | after
            }
        if isinstance(before, list) and isinstance(after, list):
            return self._join_lists(before, after, shape)
        if isinstance(before, FieldReadings) and isinstance(after, FieldReadings):
            return self._join_fields(before, after)
        # The windows chose different members of a union.
        return FieldReadings([Value(to_json(before, shape)), Value(to_json(after, shape))])

    def _join_fields(self, before: FieldReadings, after: FieldReadings) -> FieldReadings:
        positions = after.values[0].positions
        if positions and all(line in self._window.opening for line, _ in positions):
            return before  # An earlier window saw the opening too, and what follows it.
        if whole := stitch(before.values[-1], after.values[0]):
            return FieldReadings([*before.values[:-1], whole])
        return FieldReadings(before.values + after.values)

    def _join_lists(self, before: list[Node], after: list[Node], shape: Shape) -> list[Node]:
        if self._is_too_short and (before or after):
            self._doubts.append(_TOO_LITTLE_OVERLAP)
        if not before or not after:
            return before + after
        duplicates = DuplicateFinder(before, after, shape, self._window, self._keys)
        after = [row for row in after if not duplicates.is_from_the_opening(row)]
        if not after:
            return before
        return self._interleave(before, after, shape.item, duplicates)

    def _interleave(
        self, before: list[Node], after: list[Node], shape: Shape, duplicates: DuplicateFinder
    ) -> list[Node]:
        """Return the rows of both lists in the document's order, each once."""
        # Only the last rows can lie in the overlap, which has no more rows than it has words.
        first = max(0, len(before) - len(after) - self._words)
        old = place_rows(before[first:], self._window.opening)
        new = place_rows(after, self._window.opening)
        partners = align(old, new, self._shared, shape)
        last = len(old) - 1
        # A group for each old row: the new rows that stand before it, and then that row.
        groups: list[list[Node]] = [[node] for node in before]
        waiting: list[Node] = []
        for index, row in enumerate(new):
            if index in partners:
                at = partners[index]
                both = self._join_rows(old[at], row, shape, is_last=at == last, is_first=index == 0)
                groups[first + at] = [*waiting, both]
                waiting = []
            elif (original := duplicates.original_of(row.node)) is not None:
                groups[original][-1] = _add_missing_fields(groups[original][-1], row.node)
            elif index > 0 or not self._is_fragment(row, shape):
                waiting.append(row.node)
        if last not in partners.values() and self._is_fragment(old[last], shape):
            groups.pop()
        return [*chain.from_iterable(groups), *waiting]

    def _join_rows(
        self, old: PlacedRow, new: PlacedRow, shape: Shape, *, is_last: bool, is_first: bool
    ) -> Node:
        """Join two readings of a row. A window may have cut off its own last or first row."""
        before, after = old.node, new.node
        starts_earlier = any(line < self._shared.start for line in old.lines)
        ends_later = max(new.lines, default=0) >= self._shared.stop
        if is_first and starts_earlier and not ends_later:
            after = without_guesses(after, before)
        elif is_last and ends_later and not starts_earlier:
            before = without_guesses(before, after)
        return self.join(before, after, shape)

    def _is_fragment(self, row: PlacedRow, shape: Shape) -> bool:
        """Whether it is the cut end of something that the other window saw whole, as no row."""
        is_in_the_overlap = bool(row.positions) and row.is_within(self._shared)
        return is_in_the_overlap and lacks_a_field(row.node, shape)


def _add_missing_fields(original: Node, duplicate: Node) -> Node:
    """Return a row with the fields that only its duplicate has."""
    if not (isinstance(original, dict) and isinstance(duplicate, dict)):
        return original if any(values_in(original)) else duplicate
    return original | {
        name: _add_missing_fields(original.get(name), child) for name, child in duplicate.items()
    }


def _drop_running_rows(
    node: Node, shape: Shape, lines: Sequence[PromptLine], doubts: list[str]
) -> Node:
    """Drop a heading or a carried sum that the relaxed schema let the model give as a row."""
    if isinstance(node, dict):
        return {
            name: _drop_running_rows(child, shape.field(name), lines, doubts)
            for name, child in node.items()
        }
    if not isinstance(node, list):
        return node
    kept = []
    for row in node:
        if not (lacks_a_field(row, shape.item) and _is_from_running_lines(row, lines)):
            kept.append(_drop_running_rows(row, shape.item, lines, doubts))
        elif values := [str(value.value) for value in values_in(row)]:
            doubts.append(f"A row was left out as a page's header or footer: {', '.join(values)}.")
    return kept


def _is_from_running_lines(row: Node, lines: Sequence[PromptLine]) -> bool:
    return all(
        value.positions and all(lines[line].is_running for line, _ in value.positions)
        for value in values_in(row)
    )
