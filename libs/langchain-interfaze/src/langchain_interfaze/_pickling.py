"""Lets pickles know a private class by a label, so that the class is free to move."""

from collections.abc import Callable
from typing import Any, TypeVar

from interfaze_core import InterfazeError

ClassT = TypeVar("ClassT", bound=type)

_CLASSES: dict[str, Any] = {}


def pickled_as(label: str) -> Callable[[ClassT], ClassT]:
    """Give a class the label that its pickles hold. It is kept for ever."""

    def reduce(self: Any) -> tuple[Any, ...]:
        if isinstance(self, InterfazeError):
            return restore, (label, *self.args), InterfazeError.__reduce__(self)[2]
        return restore, (label,), self.__getstate__()

    def register(cls: ClassT) -> ClassT:
        _CLASSES[label] = cls
        cls.__reduce__ = reduce  # type: ignore[method-assign, assignment]
        return cls

    return register


def restore(label: str, *args: Any) -> Any:
    """Return a blank object, to which a pickle then gives its state."""
    cls = _CLASSES[label]
    return cls.__new__(cls, *args)


# The path that pickles name.
restore.__module__, restore.__qualname__ = "langchain_interfaze", "_restore"
