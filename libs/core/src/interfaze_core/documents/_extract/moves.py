"""Follows each field from the data before a correction to the data after it."""

from collections import defaultdict, deque
from collections.abc import Hashable
from decimal import Decimal, InvalidOperation
from typing import Any

from .aliases import Step
from .paths import Steps, at


class Moves:
    """Rows move up when one is removed, and a validator may sort them."""

    def __init__(self, before: Any, after: Any, removed: set[Steps]) -> None:
        self._before, self._after, self._removed = before, after, removed
        self._pairs: dict[Steps, dict[int, int]] = {}

    def of(self, steps: Steps) -> Steps | None:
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
            old, new = _as_list(at(self._before, steps)), _as_list(at(self._after, tuple(moved)))
            kept = {n: row for n, row in enumerate(old) if (*steps, n) not in self._removed}
            self._pairs[steps] = _paired(kept, new)
        return self._pairs[steps]


def agree(read: Any, validated: Any) -> bool:
    """Whether validation has only given values their types, and added defaults."""
    if isinstance(read, dict) and isinstance(validated, dict):
        return all(agree(item, validated[key]) for key, item in read.items() if key in validated)
    if isinstance(read, list) and isinstance(validated, list):
        return len(read) == len(validated) and all(map(agree, read, validated))
    return _untyped(read) == _untyped(validated)


def _paired(old: dict[int, Any], new: list[Any]) -> dict[int, int]:
    """Pair equal rows, first those that are in place. The rest were edited, and go in order."""
    old_keys = {index: _untyped(row) for index, row in old.items()}
    new_keys = list(map(_untyped, new))
    pairs = {i: n for n, i in enumerate(old) if n < len(new) and old_keys[i] == new_keys[n]}
    free: dict[Hashable, deque[int]] = defaultdict(deque)
    for n in sorted(set(range(len(new))) - set(pairs.values())):
        free[new_keys[n]].append(n)
    for index, key in old_keys.items():
        if index not in pairs and free[key]:
            pairs[index] = free[key].popleft()
    left = sorted(n for indexes in free.values() for n in indexes)
    return pairs | dict(zip([i for i in old if i not in pairs], left, strict=False))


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
