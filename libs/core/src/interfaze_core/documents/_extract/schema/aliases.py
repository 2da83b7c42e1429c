"""A model's object has field names, where the JSON that it is made from has their aliases."""

import re
from collections.abc import Iterable, Mapping
from functools import reduce
from typing import Any

import pydantic

from . import Schema
from .paths import INDEX, Step, Steps, value_at
from .shape import Shape

_PLAIN_KEY = re.compile(r"[^.\[]+")


class Aliases:
    """Translates one value of a schema between its keys and its field names."""

    def __init__(self, by_key: Shape, by_name: Shape) -> None:
        self.shape = by_key
        self._by_name = by_name
        # The two schemas list their fields in the same order.
        self._names = dict(zip(by_key.names, by_name.names, strict=False))
        self._keys = {name: key for key, name in self._names.items()}
        self._fields: dict[str, Aliases] = {}
        self._item: Aliases | None = None

    @classmethod
    def of(cls, schema: Schema) -> "Aliases":
        """Return the aliases of a whole schema."""
        if isinstance(schema.given, Mapping):
            return cls(schema.shape, schema.shape)
        if schema.is_pydantic_v1:
            named = schema.given.schema(by_alias=False)
        else:
            named = pydantic.TypeAdapter(schema.given).json_schema(by_alias=False)
        return cls(schema.shape, Shape([named], named))

    @classmethod
    def of_unknown_schema(cls) -> "Aliases":
        """Return aliases that change nothing."""
        return cls(Shape([], {}), Shape([], {}))

    @property
    def names(self) -> list[str]:
        """The names of an object's fields."""
        return list(self._keys)

    def name_of(self, key: str) -> str:
        """Return a field's name, given its key or its name."""
        return self._names.get(key, key)

    def below(self, step: Step) -> "Aliases":
        """Return the aliases of a row, or of a field by its name."""
        if isinstance(step, int):
            self._item = self._item or Aliases(self.shape.item, self._by_name.item)
            return self._item
        if step not in self._fields:
            by_key = self.shape.field(self._keys.get(step, step))
            self._fields[step] = Aliases(by_key, self._by_name.field(step))
        return self._fields[step]

    def at(self, steps: Iterable[Step]) -> "Aliases":
        """Return the aliases of what some steps lead to."""
        return reduce(Aliases.below, steps, self)

    def parse_path(self, path: str, tree: Any) -> Steps:
        """Return a path's steps through some JSON, with field names. They may lead nowhere."""
        steps: list[Step] = []
        aliases = self
        while path:
            step: Step
            index = None if isinstance(tree, dict) else INDEX.match(path)
            if index:
                step, path = int(index[1]), path[index.end() :]
            else:
                path = path.removeprefix(".") if steps else path
                key = aliases._first_key(path, tree)
                step, path = aliases.name_of(key), path[len(key) :]
            steps.append(step)
            tree, aliases = value_at(tree, (step,)), aliases.below(step)
        return tuple(steps)

    def _first_key(self, path: str, tree: Any) -> str:
        """Return the key that a path starts with. It may hold a `.` or a `[`, as `Inv. no` does."""
        known = [*self.shape.names, *(tree if isinstance(tree, dict) else ())]
        fitting = [key for key in known if path == key or path.startswith((f"{key}.", f"{key}["))]
        if longest := max(fitting, key=len, default=""):
            return longest
        plain = _PLAIN_KEY.match(path)
        return plain[0] if plain else path

    def with_names(self, value: Any) -> Any:
        """Return a copy of some JSON, with field names as its keys."""
        if isinstance(value, list):
            return [self.below(0).with_names(item) for item in value]
        if not isinstance(value, dict):
            return value
        named = {self.name_of(key): item for key, item in value.items()}
        return {name: self.below(name).with_names(item) for name, item in named.items()}

    def with_keys(self, value: Any) -> Any:
        """Undo `with_names`."""
        if isinstance(value, list):
            return [self.below(0).with_keys(item) for item in value]
        if not isinstance(value, dict):
            return value
        return {self._keys.get(n, n): self.below(n).with_keys(item) for n, item in value.items()}
