"""Lets a stored extraction name its schema, and find it again in another process.

Stored data must not choose which class is built. So a label is never imported: it finds only a
schema that this process has given to an extractor or to `from_dict`.
"""

import hashlib
import json
import sys
from collections.abc import Mapping
from types import GenericAlias
from typing import Any, TypeAlias, get_origin

from ..._run.recent import Recent
from . import Schema

SchemaLabel: TypeAlias = str | dict[str, Any] | None
"""The name of a class or a type. A JSON Schema is its own label."""

# A service may make a model for each of its requests.
_MOST_SCHEMAS = 1024

_known: Recent[Any] = Recent(_MOST_SCHEMAS)


def remember(schema: Any) -> SchemaLabel:
    """Return a schema's label, by which `find` knows it from now on. A label stays as it is."""
    if schema is None or isinstance(schema, str):
        return schema
    if isinstance(schema, Mapping):
        return dict(schema)
    label = _name_of(schema)
    if _known.get(label) is not schema:
        _known.put(label, schema)
    return label


def find(label: Any, data: Any) -> Any:
    """Return the schema of a label, or `None`. If `data` is of that schema, its class will do."""
    if not isinstance(label, str):
        return label
    if known := _known.get(label):
        return known
    schema = _type_of(data)
    return schema if label.partition("#")[0] == _path_of(schema) else None


def _type_of(data: Any) -> Any:
    if isinstance(data, list) and data:
        return GenericAlias(list, type(data[0]))
    return type(data)


def _name_of(schema: Any) -> str:
    path = _path_of(schema)
    if get_origin(schema) or _is_at_top_of_module(schema):
        return path
    # Classes that are made at run time may share a name.
    asked = json.dumps(Schema(schema).for_windows.response_format, sort_keys=True, default=str)
    return f"{path}#{hashlib.sha256(asked.encode()).hexdigest()[:12]}"


def _path_of(schema: Any) -> str:
    return repr(schema) if get_origin(schema) else f"{schema.__module__}.{schema.__qualname__}"


def _is_at_top_of_module(cls: type) -> bool:
    return getattr(sys.modules.get(cls.__module__), cls.__qualname__, None) is cls
