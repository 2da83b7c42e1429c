"""A small memory of what an object read last, for those that have no `cache_dir`."""

from typing import Any, Generic, TypeVar

from ..._pickling import RunTimeState

T = TypeVar("T")


class Recent(RunTimeState, Generic[T]):
    """The latest values by key. They are no part of their owner: a copy or a pickle has none."""

    def __init__(self, most: int) -> None:
        self._most = most
        self._values: dict[str, T] = {}

    def get(self, key: str) -> T | None:
        """Return a value, if it is still kept."""
        return self._values.get(key)

    def put(self, key: str, value: T) -> None:
        """Keep a value, and forget the oldest."""
        # A new dict each time, so that threads need no lock.
        kept = [item for item in self._values.items() if item[0] != key]
        self._values = dict([*kept, (key, value)][-self._most :])

    def __reduce__(self) -> tuple[Any, ...]:
        return type(self), (self._most,)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Recent)
