"""Keeps users' pickles working while classes gain fields and move between private modules."""

import pickle
import sys
import traceback
from collections.abc import Callable
from dataclasses import MISSING, fields, is_dataclass
from typing import Any, TypeVar

from pydantic import BaseModel
from pydantic_core import PydanticUndefined

ClassT = TypeVar("ClassT", bound=type)
MakerT = TypeVar("MakerT", bound=Callable[..., Any])

_MAKERS: dict[str, Callable[..., Any]] = {}


class RunTimeState:
    """The base of a private attribute that a pickle of its `Settings` leaves out."""


def restores(label: str) -> Callable[[MakerT], MakerT]:
    """Make a function the one that `restore` calls for a label. Both are kept for ever."""

    def register(maker: MakerT) -> MakerT:
        _MAKERS[label] = maker
        return maker

    return register


def restore(label: str, *args: Any) -> Any:
    """Make an object of a private class, which its pickle knows only by a label."""
    return _MAKERS[label](*args)


# The path that pickles name.
restore.__module__, restore.__qualname__ = "interfaze_core", "_restore"


def publish(package: str) -> None:
    """Make each class in a package's `__all__` fit to be stored.

    Its pickles name the package, and no private module. A dataclass also `opens_with_defaults`.
    """
    module = sys.modules[package]
    for name in module.__all__:
        if isinstance(cls := getattr(module, name), type):
            cls.__module__ = package
            if is_dataclass(cls):
                opens_with_defaults(cls)


def opens_with_defaults(cls: ClassT) -> ClassT:
    """Let a dataclass open pickles from before it gained a field. Put it above `@dataclass`.

    A new field needs a default, and must come last: a frozen class with slots is stored as a list.
    """
    cls.__setstate__ = _set_fields  # type: ignore[attr-defined]
    return cls


def _set_fields(self: Any, state: Any) -> None:
    stored = _by_name(self, state)
    for field in fields(self):
        if field.name in stored:
            continue
        if field.default_factory is not MISSING:
            object.__setattr__(self, field.name, field.default_factory())
        elif field.default is not MISSING:
            object.__setattr__(self, field.name, field.default)
    for name, value in stored.items():
        object.__setattr__(self, name, value)


def _by_name(instance: Any, state: Any) -> dict[str, Any]:
    """Return a dataclass's pickled state as a dict, whichever form it has."""
    if isinstance(state, list):
        return dict(zip((field.name for field in fields(instance)), state, strict=False))
    if isinstance(state, tuple):  # Its `__dict__`, if it has one, and its slots.
        return {**(state[0] or {}), **state[1]}
    return dict(state)


def with_defaults(model: type[BaseModel], state: dict[str, Any]) -> dict[str, Any]:
    """Return a Pydantic model's pickled state, with the fields and private attributes of today."""
    values = dict(state["__dict__"])
    for name, field in model.model_fields.items():
        if name not in values and not field.is_required():
            values[name] = field.get_default(call_default_factory=True, validated_data=values)
    private = _private_attributes(model, state.get("__pydantic_private__") or {})
    return state | {"__dict__": values, "__pydantic_private__": private}


def _private_attributes(model: type[BaseModel], stored: dict[str, Any]) -> dict[str, Any] | None:
    if not model.__private_attributes__:
        return None
    private = {}
    for name, attribute in model.__private_attributes__.items():
        if name in stored:
            private[name] = stored[name]
        elif attribute.default_factory:
            private[name] = attribute.default_factory()  # type: ignore[call-arg, unused-ignore]
        elif attribute.default is not PydanticUndefined:
            private[name] = attribute.get_default()
    return private


def can_pickle(value: object) -> bool:
    """Whether the pickler that is at work can store a value."""
    try:
        _dumps_in_use()(value)
    except (pickle.PicklingError, TypeError, AttributeError):
        return False
    return True


def _dumps_in_use() -> Callable[[object], bytes]:
    """Return the `dumps` of the pickler at work. cloudpickle, and Ray's copy, can keep a lambda."""
    # Only the stack tells which one has asked for an object's state.
    for frame, _ in traceback.walk_stack(None):
        names = frame.f_globals
        if names.get("__name__", "").endswith(".cloudpickle") and "dumps" in names:
            return names["dumps"]  # type: ignore[no-any-return]
    return pickle.dumps
