"""Follows each field from the data before a correction to the data after it."""

from collections import defaultdict, deque
from collections.abc import Hashable
from decimal import Decimal, InvalidOperation
from itertools import chain
from typing import Any

from ..schema.paths import Step, Steps, value_at


class RowTracker:
    """Rows move up when one is removed, and a validator may sort them."""

    def __init__(self, before: Any, after: Any, removed: set[Steps]) -> None:
        self._before, self._after, self._removed = before, after, removed
        self._pairs: dict[Steps, dict[int, int]] = {}

    def follow(self, steps: Steps) -> Steps | None:
        """Return where a field is now, or `None` if its row is gone."""
        moved: list[Step] = []
        for depth, step in enumerate(steps):
            now = step if isinstance(step, str) else self._rows(steps[:depth], moved).get(step)
            if now is None:
                return None
            moved.append(now)
        return tuple(moved)

    def _rows(self, steps: Steps, moved: list[Step]) -> dict[int, int]:
        if steps not in self._pairs:
            old = _as_list(value_at(self._before, steps))
            new = _as_list(value_at(self._after, tuple(moved)))
            kept = {n: row for n, row in enumerate(old) if (*steps, n) not in self._removed}
            self._pairs[steps] = _pair_rows(kept, new)
        return self._pairs[steps]


def is_same_but_for_types(read: Any, validated: Any) -> bool:
    """Whether validation has only given values their types, and added defaults."""
    if isinstance(read, dict) and isinstance(validated, dict):
        shared = read.keys() & validated.keys()
        return all(is_same_but_for_types(read[key], validated[key]) for key in shared)
    if isinstance(read, list) and isinstance(validated, list):
        return len(read) == len(validated) and all(map(is_same_but_for_types, read, validated))
    return _untyped(read) == _untyped(validated)


def _pair_rows(old: dict[int, Any], new: list[Any]) -> dict[int, int]:
    """Return the new index of each old row: equal rows first, and then edited ones in order."""
    old_keys = {index: _untyped(row) for index, row in old.items()}
    new_keys = list(map(_untyped, new))
    pairs = _pair_rows_in_place(old_keys, new_keys)
    taken = set(pairs.values())
    free: dict[Hashable, deque[int]] = defaultdict(deque)
    for new_index, key in enumerate(new_keys):
        if new_index not in taken:
            free[key].append(new_index)
    edited = []
    for index, key in old_keys.items():
        if index in pairs:
            continue
        if free[key]:
            pairs[index] = free[key].popleft()
        else:
            edited.append(index)
    left_over = sorted(chain.from_iterable(free.values()))
    return pairs | dict(zip(edited, left_over, strict=False))


def _pair_rows_in_place(old_keys: dict[int, Hashable], new_keys: list[Hashable]) -> dict[int, int]:
    """Pair the rows that are unchanged, and that only the removal of others has moved."""
    return {
        index: new_index
        for new_index, (index, key) in enumerate(old_keys.items())
        if new_index < len(new_keys) and key == new_keys[new_index]
    }


def _as_list(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def _untyped(value: Any) -> Hashable:
    """Return a key that `650`, `650.0` and `"650.00"` share."""
    if isinstance(value, dict):
        return frozenset((key, _untyped(item)) for key, item in value.items() if item is not None)
    if isinstance(value, list):
        return tuple(map(_untyped, value))
    try:
        number = Decimal(str(value))
    except InvalidOperation:
        return str(value).strip()
    return number if number.is_finite() else str(value)
